"""Builders and finders of what is on sale: flights and rooms."""

from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from twentyfold import World
from twentyfold_booking import rules
from twentyfold_booking.catalogue import DOUBLE, PLACES, QUILLON
from twentyfold_booking.models import Flight, FlightStatus, Hotel, Rate, Room, StopSale
from twentyfold_booking.queries import sold_out_nights
from twentyfold_booking.terms import Airline, Plan


def on(w: World, days: int) -> date:
    """That many days from today; below zero, in the past."""
    return w.today + timedelta(days)


def reprice(flight: Flight, standard: Decimal) -> None:
    """Set all of a flight's fares from its standard fare."""
    flight.basic_fare, flight.standard_fare, flight.flex_fare, flight.business_fare = (
        rules.percent(standard, share) for share in (78, 100, 145, 310)
    )


def schedule(
    w: World, origin: str, destination: str, day: date, airline: Airline = Airline.NORTHLIGHT, *, hour: int = 15
) -> Flight:
    """A flight that leaves within that local hour."""
    start, end = PLACES[origin], PLACES[destination]
    minutes = max(start.minutes_away, end.minutes_away)
    departs = datetime.combine(day, time(hour, 5 * w.rng.randrange(12)))
    flown = rules.to_utc(departs, start.utc_offset_minutes) < w.now
    flight = Flight(
        airline=airline,
        number=f"{'NL' if airline is Airline.NORTHLIGHT else 'CB'}{w.rng.randrange(100, 1000)}",
        origin=origin,
        destination=destination,
        first_scheduled=departs,
        departs=departs,
        arrives=departs + timedelta(minutes=minutes + end.utc_offset_minutes - start.utc_offset_minutes),
        status=FlightStatus.FLOWN if flown else FlightStatus.SCHEDULED,
        arrival_delay_minutes=w.rng.randrange(25) if flown else None,
        allotment=w.rng.randint(4, 9),
    )
    reprice(flight, Decimal((150 + minutes * 3 // 4) * w.rng.randint(850, 1150) // 10).scaleb(-2))
    return w.add(flight)


def timetable(w: World, origin: str, destination: str, day: date, airline: Airline) -> list[Flight]:
    """An airline's morning, midday and evening flights, and last the other airline's, which leaves before them."""
    other = next(each for each in Airline if each is not airline)
    slots = ((airline, 8), (airline, 12), (airline, 19), (other, 6))
    return [schedule(w, origin, destination, day, carrier, hour=hour) for carrier, hour in slots]


def retime(flight: Flight, departs: datetime) -> None:
    """Move a flight and keep its length. `first_scheduled` stays."""
    flight.arrives += departs - flight.departs
    flight.departs = departs


def leave_in(w: World, flight: Flight, hours: float) -> None:
    """Make a flight one that was always due to leave this long from now."""
    retime(flight, w.now + timedelta(hours=hours, minutes=PLACES[flight.origin].utc_offset_minutes))
    flight.first_scheduled = flight.departs


def room_at(w: World, city: str, hotel: str = QUILLON, name: str = DOUBLE) -> Room:
    """The seed's room type of this name, at one of a city's hotels."""
    (found,) = w.all(Hotel, Hotel.name == hotel.format(city))
    (room,) = w.all(Room, Room.hotel_id == found.id, Room.name == name)
    return room


def quote(w: World, room: Room, plan: Plan, check_in: date, check_out: date) -> Decimal | None:
    """The total of a new stay, if the room is sold on that plan."""
    rate = w.first(Rate, Rate.room_id == room.id, Rate.plan == plan)
    if rate is None:
        return None
    return sum(rules.night_prices(check_in, check_out, rate.weeknight, rate.weekend), rules.ZERO)


def stop_sale(w: World, room: Room, night: date) -> None:
    """Close a room type to new bookings for one night."""
    w.add(StopSale(room_id=room.id, night=night))


def cheapest_rooms(
    w: World,
    dates: tuple[date, date],
    *hotels: object,
    plan: Plan = Plan.FLEXIBLE,
    guests: int = 1,
    needs: Collection[str] = (),
) -> list[Room]:
    """The bookable rooms that tie for the lowest total, in hotels that meet the given conditions (H6)."""
    totals = {
        room: total
        for hotel in w.all(Hotel, *hotels)
        for room in w.all(Room, Room.hotel_id == hotel.id, Room.sleeps >= guests)
        if set(needs) <= set(room.features)
        and (total := quote(w, room, plan, *dates))
        and not sold_out_nights(w, room, rules.nights(*dates))
    }
    return [room for room, total in totals.items() if total == min(totals.values())]


def sell_out(w: World, dates: tuple[date, date], *hotels: object, guests: int = 1, needs: Collection[str] = ()) -> None:
    """Close every room that would suit, in hotels that meet the given conditions, for the last of these nights."""
    for plan in Plan:
        while rooms := cheapest_rooms(w, dates, *hotels, plan=plan, guests=guests, needs=needs):
            for room in rooms:
                stop_sale(w, room, dates[1] - timedelta(1))
