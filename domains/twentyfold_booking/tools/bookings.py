"""Finding and reading bookings of any kind."""

from datetime import datetime

from twentyfold import Context, View
from twentyfold_booking.domain import domain
from twentyfold_booking.models import Flight, GroupBlock, Stay, Ticket, Traveller
from twentyfold_booking.queries import hotel_of
from twentyfold_booking.terms import Status
from twentyfold_booking.tools.views import WEEKDAYS, GroupView, StayView, TicketView, show_group, show_stay, show_ticket


class Clock(View):
    now_utc: datetime
    weekday: str


class BookingLine(View):
    id: str
    status: Status
    summary: str


@domain.tool(read_only=True)
def get_time(ctx: Context) -> Clock:
    """The desk clock, in UTC."""
    return Clock(now_utc=ctx.now, weekday=WEEKDAYS[ctx.today.weekday()])


@domain.tool(read_only=True)
def list_bookings(ctx: Context, traveller_id: str) -> list[BookingLine]:
    """Every stay, ticket and group block in a traveller's name, latest travel date first."""
    ctx.require(Traveller, traveller_id)
    lines = []
    for stay in ctx.all(Stay, Stay.traveller_id == traveller_id):
        hotel = hotel_of(ctx, stay)
        lines.append(
            (
                stay.check_in,
                stay.id,
                stay.status,
                f"stay: {hotel.name}, {hotel.city}, {stay.check_in} to {stay.check_out}",
            )
        )
    for ticket in ctx.all(Ticket, Ticket.traveller_id == traveller_id):
        flight = ctx.require(Flight, ticket.flight_id)
        day = flight.departs.date()
        lines.append((day, ticket.id, ticket.status, f"ticket: {flight.origin} to {flight.destination}, {day}"))
    for block in ctx.all(GroupBlock, GroupBlock.traveller_id == traveller_id):
        lines.append(
            (
                block.check_in,
                block.id,
                block.status,
                f"group block: {block.name}, {block.check_in} to {block.check_out}",
            )
        )
    return [BookingLine(id=key, status=status, summary=text) for _, key, status, text in sorted(lines, reverse=True)]


@domain.tool(read_only=True)
def get_stay(ctx: Context, stay_id: str) -> StayView:
    """A hotel stay: room, rate plan, dates, prices and the hotel's time zone."""
    return show_stay(ctx, ctx.require(Stay, stay_id))


@domain.tool(read_only=True)
def get_ticket(ctx: Context, ticket_id: str) -> TicketView:
    """A ticket and the present state of its flight. Flight times are local."""
    return show_ticket(ctx, ctx.require(Ticket, ticket_id))


@domain.tool(read_only=True)
def get_group_block(ctx: Context, block_id: str) -> GroupView:
    """A group block: the rooms first contracted, the rooms held now, and the price."""
    return show_group(ctx, ctx.require(GroupBlock, block_id))
