"""What the term premium would be after a change, before anything is changed."""

from collections.abc import Mapping
from decimal import Decimal

from twentyfold import Context, Refusal, View
from twentyfold_insurance import queries, rates
from twentyfold_insurance.domain import domain
from twentyfold_insurance.models import Driver, Licence, Policy, Vehicle
from twentyfold_insurance.terms import Deductible, Discount, Liability, Role, Tier
from twentyfold_insurance.tools.vehicles import checked


class Quote(View):
    old_term_premium: Decimal
    new_term_premium: Decimal


def _covers(ctx: Context, policy: Policy, without_id: str | None = None) -> dict[str, rates.Cover]:
    vehicles = queries.vehicles_on(ctx, policy)
    without = None if without_id is None else ctx.require(Vehicle, without_id)
    if without is not None and without not in vehicles:
        raise Refusal(f"Vehicle {without.id} is not on policy {policy.id}.")
    return {vehicle.vin: queries.cover_of(vehicle) for vehicle in vehicles if vehicle is not without}


def _quote(
    ctx: Context,
    policy: Policy,
    covers: Mapping[str, rates.Cover],
    liability: Liability | None = None,
    uninsured: bool | None = None,
    zip_code: str | None = None,
) -> Quote:
    territory = queries.territory_of(ctx, policy.zip_code if zip_code is None else zip_code)
    if territory.state is not policy.state:
        raise Refusal(f"ZIP {territory.zip_code} is in {territory.state}, and this policy is rated for {policy.state}.")
    if not covers:
        raise Refusal("A policy cannot be rated with no vehicle. To quote a swap, use quote_vehicle.")
    limits = liability or policy.liability, policy.uninsured_motorist if uninsured is None else uninsured
    premium = policy.term_premium
    for vin, cover in _covers(ctx, policy).items():
        premium -= queries.price(ctx, policy, vin, cover) - rates.MULTI_CAR_DISCOUNT
    for vin, cover in covers.items():
        value = queries.title_of(ctx, vin).value
        premium += rates.vehicle_premium(value, cover, *limits, territory.rate_percent) - rates.MULTI_CAR_DISCOUNT
    return Quote(old_term_premium=policy.term_premium, new_term_premium=premium)


@domain.tool(read_only=True)
def quote_vehicle(
    ctx: Context,
    policy_id: str,
    vin: str,
    collision: Deductible,
    comprehensive: Deductible,
    rental: bool = False,
    roadside: bool = False,
    rideshare: bool = False,
    replaces_vehicle_id: str | None = None,
    liability: Liability | None = None,
) -> Quote:
    """Quote the policy's term premium if this vehicle, new or already on it, had this coverage. Changes nothing.

    The quote can also take another vehicle off, and change the policy's liability limit.
    """
    policy, title = ctx.require(Policy, policy_id), queries.title_of(ctx, vin)
    cover = checked(rates.Cover(collision, comprehensive, rental, roadside, rideshare))
    return _quote(ctx, policy, _covers(ctx, policy, replaces_vehicle_id) | {title.vin: cover}, liability)


@domain.tool(read_only=True)
def quote_policy(
    ctx: Context,
    policy_id: str,
    liability: Liability | None = None,
    uninsured_motorist: bool | None = None,
    zip_code: str | None = None,
    without_vehicle_id: str | None = None,
) -> Quote:
    """Quote the term premium with other limits, at another garaging ZIP, or without a vehicle. Changes nothing."""
    policy = ctx.require(Policy, policy_id)
    return _quote(ctx, policy, _covers(ctx, policy, without_vehicle_id), liability, uninsured_motorist, zip_code)


@domain.tool(read_only=True)
def quote_driver(
    ctx: Context, policy_id: str, driver_id_or_licence_number: str, discounts: list[Discount], tier: Tier | None = None
) -> Quote:
    """Quote the term premium if this driver, new or already on it, had this tier and these discounts in all.

    Leave out `tier` to quote taking the driver off. Changes nothing.
    """
    policy, key = ctx.require(Policy, policy_id), driver_id_or_licence_number.strip().upper()
    known = ctx.all(Driver, Driver.policy_id == policy.id, (Driver.id == key) | (Driver.licence_number == key))
    people: list[Driver | Licence] = [*known, *ctx.all(Licence, Licence.number == key)]
    if not people:
        raise Refusal(f"{driver_id_or_licence_number} is neither a driver on {policy.id} nor a licence number.")
    born, premium = people[0].date_of_birth, policy.term_premium
    for driver in known:
        if driver.role in (Role.NAMED_INSURED, Role.LISTED):
            premium -= rates.driver_premium(born, policy.term_start, driver.tier, driver.discounts)
    if tier is not None:
        premium += rates.driver_premium(born, policy.term_start, tier, sorted({one.value for one in discounts}))
    return Quote(old_term_premium=policy.term_premium, new_term_premium=premium)
