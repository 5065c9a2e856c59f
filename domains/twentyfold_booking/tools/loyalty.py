"""The points ledger."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from twentyfold import Context, Refusal, View
from twentyfold_booking.domain import domain
from twentyfold_booking.models import Booking, PointsEntry, PointsKind, Stay, Traveller
from twentyfold_booking.queries import find_booking, points_balance

Points = Annotated[int, Field(ge=1, le=1_000_000)]


class PointsView(View):
    booking_id: str | None
    kind: PointsKind
    points: int
    posted_on: date


class Posted(View):
    entry: PointsView
    balance: int


def _post(ctx: Context, booking: Booking, kind: PointsKind, points: int) -> Posted:
    entry = PointsEntry(
        id=ctx.new_id(PointsEntry),
        traveller_id=booking.traveller_id,
        booking_id=booking.id,
        kind=kind,
        points=points,
        posted_on=ctx.today,
    )
    return Posted(entry=PointsView.model_validate(ctx.add(entry)), balance=points_balance(ctx, booking.traveller_id))


@domain.tool(read_only=True)
def list_points(ctx: Context, traveller_id: str) -> list[PointsView]:
    """A traveller's points entries, oldest first. Redemptions are negative."""
    ctx.require(Traveller, traveller_id)
    entries = ctx.all(PointsEntry, PointsEntry.traveller_id == traveller_id, order_by=PointsEntry.posted_on)
    return [PointsView.model_validate(entry) for entry in entries]


@domain.tool
def credit_points(
    ctx: Context, booking_id: str, kind: Literal["earned", "returned", "goodwill"], points: Points
) -> Posted:
    """Credit points to the traveller of a booking. Cannot be undone."""
    return _post(ctx, find_booking(ctx, booking_id), PointsKind(kind), points)


@domain.tool
def redeem_points(ctx: Context, stay_id: str, points: Points) -> Posted:
    """Pay toward a stay with its traveller's points. Cannot be undone."""
    stay = ctx.require(Stay, stay_id)
    if points > (balance := points_balance(ctx, stay.traveller_id)):
        raise Refusal(f"{stay.traveller_id} has only {balance} points.")
    return _post(ctx, stay, PointsKind.REDEEMED, -points)
