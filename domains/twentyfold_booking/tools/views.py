"""How bookings and flights are shown to the agent."""

from datetime import date, datetime
from decimal import Decimal

from twentyfold import Context, View
from twentyfold_booking.models import Assistance, Flight, FlightStatus, GroupBlock, Hotel, Room, Stay, Ticket
from twentyfold_booking.queries import hotel_of, seats_left, utc_offset
from twentyfold_booking.rules import nights
from twentyfold_booking.terms import Airline, Cause, Fare, Plan, Status

# Not strftime, whose names follow the host's locale.
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


class StayView(View):
    id: str
    traveller_id: str
    status: Status
    hotel: str
    stars: int
    city: str
    hotel_time: str
    room_id: str
    room: str
    features: list[str]
    guests: int
    plan: Plan
    check_in: date
    check_out: date
    nights: str
    weeknight_price: Decimal
    weekend_price: Decimal
    total: Decimal
    booked_at_utc: datetime


class FlightView(View):
    id: str
    airline: Airline
    number: str
    origin: str
    destination: str
    departs: datetime
    arrives: datetime
    status: FlightStatus


class FlightOffer(FlightView):
    seats_left: int
    fares: dict[Fare, Decimal]


class BookedFlight(FlightView):
    first_scheduled: datetime
    cause: Cause | None
    arrival_delay_minutes: int | None


class TicketView(View):
    id: str
    traveller_id: str
    status: Status
    passenger_name: str
    fare: Fare
    price: Decimal
    bags: int
    wheelchair_on_this_flight: bool
    booked_at_utc: datetime
    flight: BookedFlight


class GroupView(View):
    id: str
    organiser_id: str
    status: Status
    name: str
    hotel: str
    city: str
    check_in: date
    check_out: date
    contracted_rooms: int
    rooms: int
    price_per_room_night: Decimal


def zone(ctx: Context, city: str) -> str:
    """A city's time zone, as "UTC+01:00"."""
    offset = utc_offset(ctx, city)
    return f"UTC{'-' if offset < 0 else '+'}{abs(offset) // 60:02}:{abs(offset) % 60:02}"


def show_stay(ctx: Context, stay: Stay) -> StayView:
    room, hotel = ctx.require(Room, stay.room_id), hotel_of(ctx, stay)
    return StayView(
        id=stay.id,
        traveller_id=stay.traveller_id,
        status=stay.status,
        hotel=hotel.name,
        stars=hotel.stars,
        city=hotel.city,
        hotel_time=zone(ctx, hotel.city),
        room_id=room.id,
        room=room.name,
        features=room.features,
        guests=stay.guests,
        plan=stay.plan,
        check_in=stay.check_in,
        check_out=stay.check_out,
        nights=" ".join(WEEKDAYS[night.weekday()] for night in nights(stay.check_in, stay.check_out)),
        weeknight_price=stay.weeknight,
        weekend_price=stay.weekend,
        total=stay.total,
        booked_at_utc=stay.booked_at,
    )


def _with_zones(ctx: Context, flight: Flight) -> dict[str, str]:
    return {
        end: f"{city} ({zone(ctx, city)})"
        for end, city in (("origin", flight.origin), ("destination", flight.destination))
    }


def show_offer(ctx: Context, flight: Flight) -> FlightOffer:
    fields = dict(FlightView.model_validate(flight)) | _with_zones(ctx, flight)
    return FlightOffer.model_validate(fields | {"seats_left": seats_left(ctx, flight), "fares": flight.fares})


def show_ticket(ctx: Context, ticket: Ticket) -> TicketView:
    flight = ctx.require(Flight, ticket.flight_id)
    return TicketView(
        id=ticket.id,
        traveller_id=ticket.traveller_id,
        status=ticket.status,
        passenger_name=ticket.passenger_name,
        fare=ticket.fare,
        price=ticket.total,
        bags=ticket.bags,
        wheelchair_on_this_flight=bool(
            ctx.all(Assistance, Assistance.ticket_id == ticket.id, Assistance.flight_id == flight.id)
        ),
        booked_at_utc=ticket.booked_at,
        flight=BookedFlight.model_validate(flight).model_copy(update=_with_zones(ctx, flight)),
    )


def show_group(ctx: Context, block: GroupBlock) -> GroupView:
    hotel = ctx.require(Hotel, block.hotel_id)
    return GroupView(
        id=block.id,
        organiser_id=block.traveller_id,
        status=block.status,
        name=block.name,
        hotel=hotel.name,
        city=hotel.city,
        check_in=block.check_in,
        check_out=block.check_out,
        contracted_rooms=block.contracted_rooms,
        rooms=block.rooms,
        price_per_room_night=block.nightly,
    )
