"""How callers name dates, flights, hotels and cards."""

from datetime import date

from twentyfold import Context
from twentyfold_booking.models import Card, Flight, Hotel, Room, Stay
from twentyfold_booking.queries import hotel_of


def day(when: date) -> str:
    """A date as "May 4"."""
    return f"{when:%B} {when.day}"


def span(check_in: date, check_out: date) -> str:
    """A stay's dates as "in May 4, out May 7"."""
    return f"in {day(check_in)}, out {day(check_out)}"


def departure(flight: Flight) -> str:
    """A flight as "the 19:25 on May 4"."""
    return f"the {flight.departs:%H:%M} on {day(flight.departs.date())}"


def hotel(ctx: Context, of: Stay | Room) -> str:
    """The name of a stay's or a room's hotel."""
    return (hotel_of(ctx, of) if isinstance(of, Stay) else ctx.require(Hotel, of.hotel_id)).name


def card(row: Card) -> str:
    """A card as "Visa ending 1234"."""
    return f"{row.brand} ending {row.last4}"


def mistyped(key: str) -> str:
    """An id with a digit left out, which no row has."""
    return key[:-3] + key[-2:]
