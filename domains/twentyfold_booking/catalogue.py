"""The places, hotels and companies that every seed has."""

from typing import NamedTuple

from twentyfold_booking.terms import Feature, Plan


class Place(NamedTuple):
    """A city's airport, time zone, prices and flying time."""

    airport: str
    utc_offset_minutes: int
    price_level: int
    """Hotel prices as a percentage of the usual; 0 where we sell no hotels."""
    minutes_away: int = 0
    """Flying time from the cities that travellers start in."""


PLACES = {
    "Boston": Place("BOS", -300, 0),
    "Chicago": Place("ORD", -360, 0),
    "Dallas": Place("DFW", -360, 0),
    "Denver": Place("DEN", -420, 0),
    "Delhi": Place("DEL", 330, 70, 880),
    "Honolulu": Place("HNL", -600, 120, 500),
    "Lisbon": Place("LIS", 0, 85, 475),
    "London": Place("LHR", 0, 125, 490),
    "New York": Place("JFK", -300, 135, 150),
    "San Francisco": Place("SFO", -480, 120, 260),
    "Singapore": Place("SIN", 480, 105, 1090),
    "Tokyo": Place("HND", 540, 100, 770),
}
DESTINATIONS = [name for name, place in PLACES.items() if place.price_level]
# The seed's flights touch only these, so a scenario that starts elsewhere decides all that is on sale on its route.
SEED_ORIGINS = ("Boston", "Dallas")

WATERFRONT, CENTRAL = "Alcove {} Waterfront", "Alcove {} Central"
QUILLON, GRAND = "The Quillon {}", "Pembry Grand {}"
HOTELS = {"Ternhouse {}": 3, "Larkmoor Inn {}": 3, WATERFRONT: 4, CENTRAL: 4, QUILLON: 4, GRAND: 5}
PRICE_BY_STARS = {3: 125, 4: 195, 5: 340}

DOUBLE, FAMILY, QUEEN, KING, SUITE = "Standard Double", "Family Room", "Garden Queen", "Terrace King", "Courtyard Suite"
ROOMS = {  # sleeps, features, and price as a percentage of the hotel's double
    DOUBLE: (2, [], 100),
    QUEEN: (2, [Feature.STEP_FREE], 110),
    KING: (2, [Feature.STEP_FREE, Feature.ROLL_IN_SHOWER], 124),
    FAMILY: (4, [], 142),
    SUITE: (3, list(Feature), 160),
}
PLAN_PRICES = {Plan.FLEXIBLE: 100, Plan.SEMI_FLEX: 91, Plan.SAVER: 80}

HALDEN, ORRERY, TIDEWATER = "Halden Pryce Consulting", "Orrery Robotics", "Tidewater Health Trust"
AGREEMENTS = {HALDEN: "KB-150", ORRERY: "KB-151", TIDEWATER: "KB-153"}
