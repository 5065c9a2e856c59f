"""The delivery areas, and the sheets of the states."""

from typing import NamedTuple

from twentyfold_retail.catalogue import CITIES


class Area(NamedTuple):
    """A city that we deliver to."""

    sheet: str
    state: str
    county: str


_COUNTIES = {
    "Evanston": "Cook",
    "Urbana": "Champaign",
    "Raleigh": "Wake",
    "Asheville": "Buncombe",
    "Tacoma": "Pierce",
    "Olympia": "Thurston",
}
_STATE_OF = {city: state for state, cities in CITIES.items() for city in cities}
AREAS = {
    city: Area(f"DA-{number}", state, _COUNTIES.get(city, city))
    for number, (city, state) in enumerate(_STATE_OF.items(), 51)
}
STATES = {"CO": "Colorado", "IL": "Illinois", "NC": "North Carolina", "WA": "Washington"}
STATE_SHEETS = {state: f"ST-{number}" for number, state in enumerate(STATES, 71)}
