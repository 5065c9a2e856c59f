"""The hotels' districts, codes and operators, and who ran which hotel when."""

from collections.abc import Collection
from datetime import date, datetime, timedelta
from typing import NamedTuple

from twentyfold_booking.catalogue import DESTINATIONS, HOTELS
from twentyfold_hard.frame import Amendment, in_force

NOW = datetime(2026, 11, 17, 14, 20)
"""The library's dates are fixed, so every task has this clock on every seed."""


def on(month: int, day: int) -> date:
    """A day of the year in which the tasks are set."""
    return date(NOW.year, month, day)


CIRCULAR_DAYS = {week: on(1, 5) + timedelta(weeks=week - 1) for week in range(1, 47)}

ASHGROVE, BRIGHTWATER, CORVANE = "Ashgrove Hospitality", "Brightwater Lodging", "Corvane Management"
DUNMORE, ELMSTEAD, FENWICK = "Dunmore Pacific", "Elmstead Estates", "Fenwick Rao"
GREYLING, HIGHMOOR = "Greyling Shaw", "Highmoor Partners"
OPERATORS = (ASHGROVE, BRIGHTWATER, CORVANE, DUNMORE, ELMSTEAD, FENWICK, GREYLING, HIGHMOOR)
AGREEMENTS = {name: f"SA-{number}" for number, name in enumerate(OPERATORS, 301)}

DISTRICTS = {
    "Delhi": ("Karol Bagh", "Saket", "Yamuna Bank"),
    "Honolulu": ("Kakaako", "Kahala", "Waikiki"),
    "Lisbon": ("Baixa", "Alfama", "Belem"),
    "London": ("Bloomsbury", "Southwark", "Wapping"),
    "New York": ("Midtown", "Chelsea", "Tribeca"),
    "San Francisco": ("Nob Hill", "Presidio", "Embarcadero"),
    "Singapore": ("Bugis", "Tanjong Pagar", "Marina Bay"),
    "Tokyo": ("Ueno", "Shinjuku", "Odaiba"),
}
_INITIALS = ("DFABHE", "CHGDFB", "FBCAHG", "BGEHAD", "ADHCGF", "HEDFBC", "GCBEDA", "EAFGCH")
"""For each city, the initials of its hotels' operators in January, in the catalogue's order."""


class Property(NamedTuple):
    """A hotel, as its sheet describes it."""

    name: str
    city: str
    stars: int
    sheet: str
    code: str
    district: str
    operator: str


def _property(row: int, column: int) -> Property:
    city, (pattern, stars) = DESTINATIONS[row], list(HOTELS.items())[column]
    number = row * len(HOTELS) + column
    operator = next(name for name in OPERATORS if name[0] == _INITIALS[row][column])
    code = f"P{4100 + number * 137 % 811}"
    return Property(
        pattern.format(city), city, stars, f"HS-{1001 + number}", code, DISTRICTS[city][column % 3], operator
    )


_ALL = [_property(row, column) for row in range(len(DESTINATIONS)) for column in range(len(HOTELS))]
PROPERTIES = {one.name: one for one in _ALL}

TRANSFERS = {
    "The Quillon Delhi": [Amendment("SC-2615", ELMSTEAD, on(5, 1))],
    "Ternhouse San Francisco": [Amendment("SC-2618", ELMSTEAD, on(6, 1)), Amendment("SC-2621", HIGHMOOR, on(6, 1))],
    "Alcove Honolulu Central": [Amendment("SC-2629", CORVANE, on(8, 1))],
    "Ternhouse Singapore": [Amendment("SC-2638", ASHGROVE, on(11, 1))],
    "Alcove London Central": [Amendment("SC-2641", CORVANE, on(12, 1))],
}


def operator_of(hotel: str, check_in: date, missed: Collection[str] = ()) -> str | None:
    """Whose terms govern a booking. None for somebody who has missed that operator's agreement."""
    operator = in_force(PROPERTIES[hotel].operator, TRANSFERS.get(hotel, ()), check_in, missed)
    return None if AGREEMENTS[operator] in missed else operator
