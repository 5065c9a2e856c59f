"""Drivers and their discounts."""

from datetime import date

from twentyfold import Context, Refusal
from twentyfold_insurance import queries
from twentyfold_insurance.domain import domain
from twentyfold_insurance.models import (
    Customer,
    Driver,
    Licence,
    Policy,
)
from twentyfold_insurance.terms import (
    Discount,
    Role,
    Tier,
)
from twentyfold_insurance.tools.policies import Rerated, rerate


def _change(ctx: Context, driver_id: str, day: date) -> tuple[Driver, Policy]:
    driver = ctx.require(Driver, driver_id)
    if driver.role is Role.REMOVED:
        raise Refusal(f"{driver.name} has been removed from the policy.")
    policy = queries.changeable(ctx, driver.policy_id, day)
    driver.changed_on = day
    return driver, policy


def _take_off(ctx: Context, driver_id: str, day: date, role: Role) -> Rerated:
    driver, policy = _change(ctx, driver_id, day)
    if driver.licence_number == ctx.require(Customer, policy.holder_id).licence_number:
        raise Refusal(f"{driver.name} holds the policy and cannot be taken off it.")
    if driver.role is role:
        raise Refusal(f"{driver.name} is already {role}.")
    driver.role = role
    return rerate(ctx, policy, driver.id)


@domain.tool
def add_driver(ctx: Context, policy_id: str, licence_number: str, tier: Tier, effective_date: date) -> Rerated:
    """Add a listed driver in the tier that you give. Re-rates; bills nothing."""
    policy = queries.changeable(ctx, policy_id, effective_date)
    licences = ctx.all(Licence, Licence.number == licence_number.strip().upper())
    if not licences:
        raise Refusal(f"No licence has the number {licence_number}. Check it with lookup_licence.")
    licence = licences[0]
    if ctx.all(
        Driver, Driver.policy_id == policy.id, Driver.licence_number == licence.number, Driver.role != Role.REMOVED
    ):
        raise Refusal(f"{licence.name} is already on {policy.id}.")
    driver = Driver(
        id=ctx.new_id(Driver),
        policy_id=policy.id,
        name=licence.name,
        date_of_birth=licence.date_of_birth,
        licence_number=licence.number,
        role=Role.LISTED,
        tier=tier,
        discounts=[],
        changed_on=effective_date,
    )
    ctx.add(driver)
    return rerate(ctx, policy, driver.id)


@domain.tool
def remove_driver(ctx: Context, driver_id: str, effective_date: date) -> Rerated:
    """Take a driver off the policy. Re-rates; bills nothing."""
    return _take_off(ctx, driver_id, effective_date, Role.REMOVED)


@domain.tool
def exclude_driver(ctx: Context, driver_id: str, effective_date: date) -> Rerated:
    """Keep a household member on the policy as excluded: neither rated nor covered. Re-rates; bills nothing."""
    return _take_off(ctx, driver_id, effective_date, Role.EXCLUDED)


@domain.tool
def apply_discount(ctx: Context, driver_id: str, discount: Discount, effective_date: date) -> Rerated:
    """Give a driver a discount. Checks no eligibility. Re-rates; bills nothing."""
    driver, policy = _change(ctx, driver_id, effective_date)
    if discount in driver.discounts:
        raise Refusal(f"{driver.name} already has the {discount} discount.")
    driver.discounts = sorted([*driver.discounts, discount.value])
    return rerate(ctx, policy, driver.id)
