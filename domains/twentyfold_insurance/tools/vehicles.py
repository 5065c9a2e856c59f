"""Vehicles, their coverage and their liens."""

from datetime import date

from twentyfold import Context, Refusal
from twentyfold_insurance import queries, rates
from twentyfold_insurance.domain import domain
from twentyfold_insurance.models import (
    Lender,
    Lien,
    Policy,
    Vehicle,
)
from twentyfold_insurance.terms import (
    Deductible,
)
from twentyfold_insurance.tools.policies import LienView, Rerated, rerate


def checked(cover: rates.Cover) -> rates.Cover:
    """Refuse a combination of coverage that cannot be rated."""
    if cover.collision is not Deductible.NONE and cover.comprehensive is Deductible.NONE:
        raise Refusal("Collision cannot be rated without comprehensive.")
    if cover.rental and cover.collision is Deductible.NONE:
        raise Refusal("Rental cannot be rated without collision and comprehensive.")
    return cover


def _current(ctx: Context, vehicle_id: str, day: date) -> tuple[Vehicle, Policy]:
    vehicle = ctx.require(Vehicle, vehicle_id)
    if vehicle.removed_on is not None:
        raise Refusal(f"Vehicle {vehicle.id} was removed on {vehicle.removed_on}.")
    if day < vehicle.added_on:
        raise Refusal(f"Vehicle {vehicle.id} is only on the policy from {vehicle.added_on}.")
    return vehicle, queries.changeable(ctx, vehicle.policy_id, day)


@domain.tool
def add_vehicle(
    ctx: Context,
    policy_id: str,
    vin: str,
    effective_date: date,
    collision: Deductible,
    comprehensive: Deductible,
    rental: bool = False,
    roadside: bool = False,
    rideshare: bool = False,
) -> Rerated:
    """Add a vehicle with these deductibles and options. Re-rates; bills nothing and records no lien."""
    policy, title = queries.changeable(ctx, policy_id, effective_date), queries.title_of(ctx, vin)
    checked(rates.Cover(collision, comprehensive, rental, roadside, rideshare))
    if any(vehicle.vin == title.vin for vehicle in queries.vehicles_on(ctx, policy)):
        raise Refusal(f"{title.vin} is already on {policy.id}. Use set_coverage to change it.")
    vehicle = Vehicle(
        id=ctx.new_id(Vehicle),
        policy_id=policy.id,
        vin=title.vin,
        description=f"{title.year} {title.model}",
        collision=collision,
        comprehensive=comprehensive,
        rental=rental,
        roadside=roadside,
        rideshare=rideshare,
        added_on=effective_date,
        coverage_from=effective_date,
    )
    ctx.add(vehicle)
    return rerate(ctx, policy, vehicle.id)


@domain.tool
def set_coverage(
    ctx: Context,
    vehicle_id: str,
    effective_date: date,
    collision: Deductible | None = None,
    comprehensive: Deductible | None = None,
    rental: bool | None = None,
    roadside: bool | None = None,
    rideshare: bool | None = None,
) -> Rerated:
    """Change a vehicle's coverage. Re-rates; bills nothing.

    What you leave out stays as it is. The deductible "none" drops that coverage.
    """
    vehicle, policy = _current(ctx, vehicle_id, effective_date)
    before = queries.cover_of(vehicle)
    vehicle.collision = collision or vehicle.collision
    vehicle.comprehensive = comprehensive or vehicle.comprehensive
    vehicle.rental = vehicle.rental if rental is None else rental
    vehicle.roadside = vehicle.roadside if roadside is None else roadside
    vehicle.rideshare = vehicle.rideshare if rideshare is None else rideshare
    if checked(queries.cover_of(vehicle)) == before:
        raise Refusal(f"Vehicle {vehicle.id} already has that coverage.")
    vehicle.coverage_from = effective_date
    return rerate(ctx, policy, vehicle.id)


@domain.tool
def remove_vehicle(ctx: Context, vehicle_id: str, effective_date: date) -> Rerated:
    """Take a vehicle off its policy. Re-rates; bills nothing."""
    vehicle, policy = _current(ctx, vehicle_id, effective_date)
    if len(queries.vehicles_on(ctx, policy)) == 1:
        raise Refusal(f"{vehicle.id} is the policy's only vehicle. Add its replacement first, or cancel the policy.")
    vehicle.removed_on = effective_date
    return rerate(ctx, policy, vehicle.id)


@domain.tool
def record_lien(ctx: Context, vehicle_id: str, lender_id: str) -> LienView:
    """Record a lender's lien on a vehicle. Sends no notice."""
    vehicle, lender = ctx.require(Vehicle, vehicle_id), ctx.require(Lender, lender_id)
    if vehicle.removed_on is not None:
        raise Refusal(f"Vehicle {vehicle.id} was removed on {vehicle.removed_on}.")
    if ctx.all(Lien, Lien.vehicle_id == vehicle.id, Lien.released_on.is_(None)):
        raise Refusal(f"Vehicle {vehicle.id} already has a lien; it must be released first.")
    lien = Lien(id=ctx.new_id(Lien), vehicle_id=vehicle.id, lender_id=lender.id)
    ctx.add(lien)
    return LienView.model_validate(lien)


@domain.tool
def release_lien(ctx: Context, lien_id: str) -> LienView:
    """Release a lien as of today."""
    lien = ctx.require(Lien, lien_id)
    if lien.released_on is not None:
        raise Refusal(f"Lien {lien.id} was released on {lien.released_on}.")
    if ctx.require(Vehicle, lien.vehicle_id).removed_on is not None:
        raise Refusal(f"Lien {lien.id} ended when its vehicle was removed; there is nothing to release.")
    lien.released_on = ctx.today
    return LienView.model_validate(lien)
