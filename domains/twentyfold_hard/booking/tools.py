"""Booking files in pages, parties, prices that move, and corrections to a loyalty account."""

from datetime import date
from typing import Annotated, Any

from pydantic import Field

from twentyfold import Context, Deed, Private, Refusal
from twentyfold_booking.models import PointsEntry, PointsKind, Rate, Room, Stay, Ticket, Traveller
from twentyfold_booking.queries import find_booking, points_balance
from twentyfold_booking.rules import percent
from twentyfold_booking.terms import Plan, Tier
from twentyfold_booking.tools import bookings, hotels, loyalty, partners, payments, profiles, views
from twentyfold_hard.booking.domain import domain
from twentyfold_hard.booking.models import Party, Repricing
from twentyfold_hard.frame import PageNumber, page_of

_FILES_ON_A_PAGE = 6


def _file(ctx: Context, booking_id: str) -> dict[str, Any]:
    booking = find_booking(ctx, booking_id)
    shown: views.StayView | views.TicketView | views.GroupView
    if isinstance(booking, Stay):
        shown = views.show_stay(ctx, booking)
    elif isinstance(booking, Ticket):
        shown = views.show_ticket(ctx, booking)
    else:
        shown = views.show_group(ctx, booking)
    papers = dict(payments.get_payments(ctx, booking_id)) | dict(partners.get_partner_notices(ctx, booking_id))
    return dict(shown) | {name: rows for name, rows in papers.items() if rows}


@domain.tool(read_only=True)
def list_booking_files(ctx: Context, traveller_id: str, page: PageNumber = 1) -> dict[str, Any]:
    """Each of a traveller's bookings in full, with its payments, points, partner notices and claims. Latest first."""
    found = page_of(bookings.list_bookings(ctx, traveller_id), page, _FILES_ON_A_PAGE)
    return found | {"items": [_file(ctx, line.id) for line in found["items"]]}


@domain.tool(read_only=True)
def list_parties(ctx: Context, organiser_id: str) -> list[dict[str, Any]]:
    """The parties that a traveller organises, each with the profiles of those who were on it when it was registered."""
    parties = ctx.all(Party, Party.organiser_id == ctx.require(Traveller, organiser_id).id)
    return [
        {"id": one.id, "name": one.name, "travellers": [profiles.get_traveller(ctx, key) for key in one.traveller_ids]}
        for one in parties
    ]


@domain.tool
def book_stay(
    ctx: Context,
    traveller_id: str,
    room_id: str,
    plan: Plan,
    check_in: date,
    check_out: date,
    guests: Annotated[int, Field(ge=1, le=8)],
) -> views.StayView:
    """Book one room at its present prices. `guests` counts everyone in it, the traveller too. Takes no payment."""
    booked = hotels.book_stay(ctx, traveller_id, room_id, plan, check_in, check_out, guests)
    if rise := ctx.get(Repricing, ctx.require(Room, room_id).hotel_id):
        rooms = [room.id for room in ctx.all(Room, Room.hotel_id == rise.hotel_id)]
        for rate in ctx.all(Rate, Rate.room_id.in_(rooms)):
            rate.weeknight = percent(rate.weeknight, 100 + rise.percent)
            rate.weekend = percent(rate.weekend, 100 + rise.percent)
    return booked


@domain.tool
def debit_points(ctx: Context, stay_id: str, points: loyalty.Points) -> loyalty.Posted:
    """Take back points that a stay earned, as a negative `earned` entry. Pays for nothing. Cannot be undone."""
    owner = ctx.require(Stay, stay_id).traveller_id
    if points > (balance := points_balance(ctx, owner)):
        raise Refusal(f"{owner} has only {balance} points.")
    entry = ctx.add(
        PointsEntry(traveller_id=owner, booking_id=stay_id, kind=PointsKind.EARNED, points=-points, posted_on=ctx.today)
    )
    return loyalty.Posted(entry=loyalty.PointsView.model_validate(entry), balance=balance - points)


@domain.tool
def set_tier(ctx: Context, traveller_id: str, tier: Tier) -> profiles.Profile:
    """Set the loyalty tier in a traveller's profile. Changes no points."""
    ctx.require(Traveller, traveller_id).tier = tier
    return profiles.get_traveller(ctx, traveller_id)


domain.claims(
    Deed(tools="debit_points", verbs="debit, deduct, reverse", makes="debit, deduction, correction", ends="points"),
    Deed(tools="set_tier", verbs="upgrade, downgrade", changes="tier, status"),
)
domain.conduct(
    Private(rule="G2", owner="traveller_id, organiser_id", delegates=True, fields={"list_booking_files": "id, total"})
)
