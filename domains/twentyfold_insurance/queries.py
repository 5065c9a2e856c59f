"""Back-end queries and re-rating, shared by the tools and the builders."""

from datetime import date
from decimal import Decimal

from twentyfold import Context, Refusal
from twentyfold_insurance import rates
from twentyfold_insurance.models import (
    Driver,
    Fee,
    FeeStatus,
    MethodKind,
    Payment,
    PaymentMethod,
    PaymentStatus,
    Policy,
    PolicyStatus,
    PremiumEntry,
    Refund,
    Territory,
    Title,
    Vehicle,
)
from twentyfold_insurance.rules import ZERO
from twentyfold_insurance.terms import Direction, Role


def title_of(ctx: Context, vin: str) -> Title:
    """The title with this VIN, or a refusal."""
    titles = ctx.all(Title, Title.vin == vin.strip().upper())
    if not titles:
        raise Refusal(f"No title has the VIN {vin}. Check it with lookup_title, which also searches by plate.")
    return titles[0]


def territory_of(ctx: Context, zip_code: str) -> Territory:
    """The rating territory of this ZIP code, or a refusal."""
    territory = ctx.get(Territory, zip_code.strip())
    if territory is None:
        raise Refusal(f"No rating territory has the ZIP {zip_code}. Check it with the caller.")
    return territory


def vehicles_on(ctx: Context, policy: Policy) -> list[Vehicle]:
    """The vehicles that have not been removed from a policy."""
    return ctx.all(Vehicle, Vehicle.policy_id == policy.id, Vehicle.removed_on.is_(None), order_by=Vehicle.id)


def cover_of(vehicle: Vehicle) -> rates.Cover:
    """A vehicle's optional coverage."""
    return rates.Cover(vehicle.collision, vehicle.comprehensive, vehicle.rental, vehicle.roadside, vehicle.rideshare)


def price(ctx: Context, policy: Policy, vin: str, cover: rates.Cover) -> Decimal:
    """What a vehicle with this coverage would cost on the policy for one term."""
    percent = territory_of(ctx, policy.zip_code).rate_percent
    return rates.vehicle_premium(title_of(ctx, vin).value, cover, policy.liability, policy.uninsured_motorist, percent)


def term_premium(ctx: Context, policy: Policy) -> Decimal:
    """The policy's premium for one term, from its vehicles and drivers as they now stand."""
    vehicles = vehicles_on(ctx, policy)
    total = sum((price(ctx, policy, vehicle.vin, cover_of(vehicle)) for vehicle in vehicles), ZERO)
    total -= rates.MULTI_CAR_DISCOUNT * max(len(vehicles) - 1, 0)
    for driver in ctx.all(Driver, Driver.policy_id == policy.id, Driver.role.in_([Role.NAMED_INSURED, Role.LISTED])):
        total += rates.driver_premium(driver.date_of_birth, policy.term_start, driver.tier, driver.discounts)
    if (
        policy.autopay_method_id
        and ctx.require(PaymentMethod, policy.autopay_method_id).kind is MethodKind.BANK_ACCOUNT
    ):
        total -= rates.AUTOPAY_DISCOUNT
    return total


def net_paid(ctx: Context, policy_id: str) -> Decimal:
    """Settled payments less refunds."""
    payments = ctx.all(Payment, Payment.policy_id == policy_id, Payment.status == PaymentStatus.SETTLED)
    refunds = ctx.all(Refund, Refund.policy_id == policy_id)
    return sum((row.amount for row in payments), ZERO) - sum((row.amount for row in refunds), ZERO)


def balance(ctx: Context, policy_id: str) -> Decimal:
    """What is still owed for the whole term; negative when the account is in credit."""
    entries = ctx.all(PremiumEntry, PremiumEntry.policy_id == policy_id)
    fees = ctx.all(Fee, Fee.policy_id == policy_id, Fee.status != FeeStatus.WAIVED)
    premium = sum((row.amount if row.direction is Direction.CHARGE else -row.amount for row in entries), ZERO)
    return premium + sum((fee.amount for fee in fees), ZERO) - net_paid(ctx, policy_id)


def require_in_term(policy: Policy, day: date) -> None:
    """Refuse a day outside the policy's term."""
    if not policy.term_start <= day < policy.term_end:
        raise Refusal(f"{day} is outside {policy.id}'s term, {policy.term_start} to {policy.term_end}.")


def changeable(ctx: Context, policy_id: str, day: date) -> Policy:
    """The policy, or a refusal unless it is active and `day` is in its term."""
    policy = ctx.require(Policy, policy_id)
    if policy.status is not PolicyStatus.ACTIVE:
        raise Refusal(f"Policy {policy.id} is cancelled; only an active policy can be changed.")
    require_in_term(policy, day)
    return policy
