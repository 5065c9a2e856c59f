"""Reading a policy, and changes to the whole of one."""

from datetime import date
from decimal import Decimal

from twentyfold import Context, Refusal, View
from twentyfold_insurance import queries
from twentyfold_insurance.domain import domain
from twentyfold_insurance.models import (
    CancelledFor,
    Driver,
    Endorsement,
    Instalment,
    InstalmentStatus,
    Lien,
    Policy,
    PolicyStatus,
    Vehicle,
)
from twentyfold_insurance.terms import (
    Deductible,
    Liability,
    Plan,
    Role,
    State,
    Tier,
)
from twentyfold_systems import is_verified


class LienView(View):
    id: str
    lender_id: str
    released_on: date | None


class VehicleView(View):
    id: str
    description: str
    vin: str
    collision: Deductible
    comprehensive: Deductible
    rental: bool
    roadside: bool
    rideshare: bool
    coverage_from: date
    removed_on: date | None
    liens: list[LienView] = []


class DriverView(View):
    id: str
    name: str
    date_of_birth: date | None
    role: Role
    tier: Tier
    discounts: list[str]


class PolicyView(View):
    id: str
    holder_id: str
    status: PolicyStatus
    plan: Plan
    state: State
    street: str
    zip_code: str
    inception: date
    term_start: date
    term_end: date
    liability: Liability
    uninsured_motorist: bool
    term_premium: Decimal
    autopay_method_id: str | None
    cancelled_on: date | None
    cancelled_for: CancelledFor | None
    resumed_on: date | None
    vehicles: list[VehicleView] = []
    drivers: list[DriverView] = []


class EndorsementView(View):
    effective_date: date
    summary: str


class Rerated(View):
    id: str
    old_term_premium: Decimal
    new_term_premium: Decimal


class StatusView(View):
    id: str
    status: PolicyStatus
    cancelled_on: date | None
    resumed_on: date | None


def rerate(ctx: Context, policy: Policy, changed_id: str) -> Rerated:
    """Store the policy's new term premium, and return it with the old one."""
    old, policy.term_premium = policy.term_premium, queries.term_premium(ctx, policy)
    return Rerated(id=changed_id, old_term_premium=old, new_term_premium=policy.term_premium)


@domain.tool(read_only=True)
def get_policy(ctx: Context, policy_id: str) -> PolicyView:
    """Get a policy with its vehicles, liens and drivers. Collision and comprehensive show their deductibles.

    Dates of birth are shown only once the caller has been verified.
    """
    policy = ctx.require(Policy, policy_id)
    vehicles = []
    for vehicle in ctx.all(Vehicle, Vehicle.policy_id == policy.id, order_by=Vehicle.id):
        liens = [LienView.model_validate(lien) for lien in ctx.all(Lien, Lien.vehicle_id == vehicle.id)]
        vehicles.append(VehicleView.model_validate(vehicle).model_copy(update={"liens": liens}))
    drivers = [DriverView.model_validate(row) for row in ctx.all(Driver, Driver.policy_id == policy.id)]
    if not is_verified(ctx):
        drivers = [driver.model_copy(update={"date_of_birth": None}) for driver in drivers]
    return PolicyView.model_validate(policy).model_copy(update={"vehicles": vehicles, "drivers": drivers})


@domain.tool(read_only=True)
def get_policy_history(ctx: Context, policy_id: str) -> list[EndorsementView]:
    """List the changes made to a policy before today, oldest first."""
    policy = ctx.require(Policy, policy_id)
    rows = ctx.all(Endorsement, Endorsement.policy_id == policy.id, order_by=Endorsement.effective_date)
    return [EndorsementView.model_validate(row) for row in rows]


@domain.tool
def set_limits(
    ctx: Context, policy_id: str, liability: Liability, uninsured_motorist: bool, effective_date: date
) -> Rerated:
    """Set the liability limit and uninsured motorist coverage for the whole policy. Re-rates; bills nothing."""
    policy = queries.changeable(ctx, policy_id, effective_date)
    policy.liability, policy.uninsured_motorist, policy.limits_from = liability, uninsured_motorist, effective_date
    return rerate(ctx, policy, policy.id)


@domain.tool
def change_address(ctx: Context, policy_id: str, street: str, zip_code: str, effective_date: date) -> Rerated:
    """Change the garaging address. `street` is the number and street only. Re-rates; bills nothing."""
    policy = queries.changeable(ctx, policy_id, effective_date)
    territory = queries.territory_of(ctx, zip_code)
    if territory.state is not policy.state:
        raise Refusal(f"ZIP {territory.zip_code} is in {territory.state}, and this policy is rated for {policy.state}.")
    if not street.strip():
        raise Refusal("The street is empty. Give the house number and street name.")
    policy.street, policy.zip_code, policy.address_from = street.strip(), territory.zip_code, effective_date
    return rerate(ctx, policy, policy.id)


@domain.tool
def cancel_policy(ctx: Context, policy_id: str, effective_date: date) -> StatusView:
    """Cancel a policy at the customer's request and void its open instalments. Credits and refunds nothing."""
    policy = queries.changeable(ctx, policy_id, effective_date)
    policy.status, policy.cancelled_for = PolicyStatus.CANCELLED, CancelledFor.CUSTOMER_REQUEST
    policy.cancelled_on, policy.resumed_on = effective_date, None
    for row in ctx.all(Instalment, Instalment.policy_id == policy.id, Instalment.status == InstalmentStatus.OPEN):
        row.status = InstalmentStatus.VOID
    return StatusView.model_validate(policy)


@domain.tool
def reinstate_policy(ctx: Context, policy_id: str, cover_resumes_on: date) -> StatusView:
    """Make a cancelled policy active again. Resuming on the cancellation date leaves no gap. Bills nothing."""
    policy = ctx.require(Policy, policy_id)
    if policy.status is PolicyStatus.ACTIVE or policy.cancelled_on is None:
        raise Refusal(f"Policy {policy.id} is already active.")
    queries.require_in_term(policy, cover_resumes_on)
    if cover_resumes_on < policy.cancelled_on:
        raise Refusal(f"Cover cannot resume before the cancellation date, {policy.cancelled_on}.")
    policy.status, policy.resumed_on = PolicyStatus.ACTIVE, cover_resumes_on
    for row in ctx.all(Instalment, Instalment.policy_id == policy.id, Instalment.status == InstalmentStatus.VOID):
        row.status = InstalmentStatus.OPEN
    return StatusView.model_validate(policy)
