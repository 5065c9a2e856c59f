"""Lookups in the title and licence registries and the rating and lender tables."""

from datetime import date
from decimal import Decimal

from sqlalchemy import func

from twentyfold import Context, Refusal, View
from twentyfold_insurance import queries
from twentyfold_insurance.domain import domain
from twentyfold_insurance.models import (
    Brand,
    Lender,
    Licence,
    LicenceStatus,
    Title,
    Violation,
)
from twentyfold_insurance.terms import (
    Deductible,
    Liability,
    Offence,
    State,
)
from twentyfold_systems import is_verified


class TitleView(View):
    vin: str
    plate: str
    year: int
    model: str
    colour: str
    value: Decimal
    owner: str
    brand: Brand
    purchased_on: date
    lender_id: str | None
    electric: bool
    windshield_camera: bool


class ViolationView(View):
    offence: Offence
    occurred_on: date
    convicted_on: date | None


class LicenceView(View):
    number: str | None
    name: str
    date_of_birth: date | None
    status: LicenceStatus
    violations: list[ViolationView] = []


class LenderView(View):
    id: str
    name: str
    city: str
    max_deductible: Deductible
    min_liability: Liability


class TerritoryView(View):
    zip_code: str
    city: str
    state: State
    restricted_until: date | None


@domain.tool(read_only=True)
def lookup_title(ctx: Context, vin_or_plate: str) -> TitleView:
    """Get a vehicle's title record from the state registry, by VIN or by plate."""
    key = "".join(character for character in vin_or_plate.upper() if character.isalnum())
    titles = ctx.all(Title, (Title.vin == key) | (Title.plate == key))
    if not titles:
        raise Refusal(f"No title has the VIN or plate {vin_or_plate}.")
    return TitleView.model_validate(titles[0])


@domain.tool(read_only=True)
def lookup_licence(ctx: Context, number_or_name: str) -> list[LicenceView]:
    """Find licences and their driving records in the state registry, by licence number or by full name.

    Numbers and dates of birth are shown only once the caller has been verified.
    """
    hidden = {} if is_verified(ctx) else {"number": None, "date_of_birth": None}
    key = " ".join(number_or_name.split()).upper()
    found = []
    for licence in ctx.all(Licence, (Licence.number == key) | (func.upper(Licence.name) == key), order_by=Licence.id):
        rows = ctx.all(Violation, Violation.licence_id == licence.id, order_by=Violation.occurred_on)
        violations = [ViolationView.model_validate(row) for row in rows]
        found.append(LicenceView.model_validate(licence).model_copy(update={"violations": violations, **hidden}))
    return found


@domain.tool(read_only=True)
def get_lender(ctx: Context, lender_id: str) -> LenderView:
    """Get a lender and the coverage that it requires."""
    return LenderView.model_validate(ctx.require(Lender, lender_id))


@domain.tool(read_only=True)
def get_territory(ctx: Context, zip_code: str) -> TerritoryView:
    """Get a ZIP's rating territory. It is restricted (storm or wildfire) up to and including `restricted_until`."""
    return TerritoryView.model_validate(queries.territory_of(ctx, zip_code))
