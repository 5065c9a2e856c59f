"""Searching for flights, and selling and changing tickets. None of these moves money."""

from datetime import date, datetime, time, timedelta
from typing import Annotated

from pydantic import Field

from twentyfold import Context, Refusal
from twentyfold_booking.domain import domain
from twentyfold_booking.models import Assistance, Flight, FlightStatus, Ticket, Traveller
from twentyfold_booking.queries import departs_utc, seats_left
from twentyfold_booking.terms import Fare, Status
from twentyfold_booking.tools.guards import require_city, require_confirmed, require_on_sale
from twentyfold_booking.tools.views import FlightOffer, TicketView, show_offer, show_ticket


def _require_seat(ctx: Context, flight: Flight) -> None:
    if flight.status is not FlightStatus.SCHEDULED or departs_utc(ctx, flight) <= ctx.now:
        raise Refusal(f"Flight {flight.id} has been cancelled or has left. Choose another.")
    if seats_left(ctx, flight) < 1:
        raise Refusal(f"Flight {flight.id} is sold out. Choose another.")


def _open_ticket(ctx: Context, ticket_id: str) -> Ticket:
    ticket = ctx.require(Ticket, ticket_id)
    require_confirmed(ticket)
    return ticket


@domain.tool(read_only=True)
def search_flights(ctx: Context, origin: str, destination: str, day: date) -> list[FlightOffer]:
    """Flights between two cities that leave on one local day, with seats left and each fare. Times are local."""
    require_on_sale(ctx, day)
    start = datetime.combine(day, time())
    flights = ctx.all(
        Flight,
        Flight.origin == require_city(ctx, origin).name,
        Flight.destination == require_city(ctx, destination).name,
        Flight.departs >= start,
        Flight.departs < start + timedelta(days=1),
        order_by=Flight.departs,
    )
    return [show_offer(ctx, flight) for flight in flights]


@domain.tool
def book_ticket(ctx: Context, traveller_id: str, flight_id: str, fare: Fare) -> TicketView:
    """Issue a ticket, with no bags, in the name on the traveller's profile. Takes no payment."""
    traveller, flight = ctx.require(Traveller, traveller_id), ctx.require(Flight, flight_id)
    _require_seat(ctx, flight)
    ticket = Ticket(
        id=ctx.new_id(Ticket),
        traveller_id=traveller_id,
        flight_id=flight_id,
        passenger_name=traveller.name,
        fare=fare,
        total=flight.fares[fare],
        bags=0,
        status=Status.CONFIRMED,
        booked_at=ctx.now,
    )
    return show_ticket(ctx, ctx.add(ticket))


@domain.tool
def change_ticket(ctx: Context, ticket_id: str, flight_id: str) -> TicketView:
    """Move a ticket to another flight of the same airline and route. Its price becomes that flight's fare, so note the
    old price first. Adds no fee and moves no money."""
    ticket = _open_ticket(ctx, ticket_id)
    old, new = ctx.require(Flight, ticket.flight_id), ctx.require(Flight, flight_id)
    if new is old:
        raise Refusal(f"{ticket_id} is already on {flight_id}.")
    if (new.airline, new.origin, new.destination) != (old.airline, old.origin, old.destination):
        raise Refusal(f"{ticket_id} can move only to a {old.airline} flight from {old.origin} to {old.destination}.")
    _require_seat(ctx, new)
    ticket.flight_id, ticket.total = new.id, new.fares[ticket.fare]
    return show_ticket(ctx, ticket)


@domain.tool
def cancel_ticket(ctx: Context, ticket_id: str) -> TicketView:
    """Cancel an unflown ticket and release its seat. Cannot be undone. Refunds nothing."""
    ticket = _open_ticket(ctx, ticket_id)
    ticket.status = Status.CANCELLED
    return show_ticket(ctx, ticket)


@domain.tool
def set_bags(ctx: Context, ticket_id: str, bags: Annotated[int, Field(ge=0, le=2)]) -> TicketView:
    """Set the total number of checked bags on a ticket. Takes no payment."""
    ticket = _open_ticket(ctx, ticket_id)
    ticket.bags = bags
    return show_ticket(ctx, ticket)


@domain.tool
def set_passenger_name(
    ctx: Context, ticket_id: str, name: Annotated[str, Field(min_length=2, max_length=80)]
) -> TicketView:
    """Reissue a ticket with another spelling of the passenger's name. Takes no payment."""
    ticket = _open_ticket(ctx, ticket_id)
    ticket.passenger_name = name
    return show_ticket(ctx, ticket)


@domain.tool
def request_wheelchair(ctx: Context, ticket_id: str) -> TicketView:
    """Ask the airline for wheelchair assistance on the flight that the ticket is on now. Cannot be withdrawn."""
    ticket = _open_ticket(ctx, ticket_id)
    if ctx.all(Assistance, Assistance.ticket_id == ticket_id, Assistance.flight_id == ticket.flight_id):
        raise Refusal(f"{ticket_id} already has wheelchair assistance on its flight.")
    ctx.add(Assistance(id=ctx.new_id(Assistance), ticket_id=ticket_id, flight_id=ticket.flight_id))
    return show_ticket(ctx, ticket)
