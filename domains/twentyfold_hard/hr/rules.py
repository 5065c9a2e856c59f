"""The rules of the library. Its documents take their figures from here, and so do the scenarios.

`missed` names the documents that a careless solution has not read.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from twentyfold import cents
from twentyfold_hard.frame import Amendment, in_force
from twentyfold_hr import catalogue
from twentyfold_hr import rules as general
from twentyfold_hr.catalogue import AIRLINE, BANK, BANKS_SISTER, CITIES, CLIENTS, GROCER, HOSPITAL, UTILITY

TRUST, HAULIER = "Corvane Trust", "Ambrel Logistics"
OFFICE_DAYS, COURSES = catalogue.OFFICE_DAYS, catalogue.COURSES


def on(month: int, day: int) -> date:
    """A day of the domain's year."""
    return date(catalogue.YEAR, month, day)


# Travel.


@dataclass(frozen=True)
class Hotel:
    """A hotel with which the firm has a rate, and the number of its sheet."""

    sheet: str
    name: str
    place: str
    has_breakfast: bool
    nightly_fee: Decimal = general.ZERO


_INDEPENDENTS = {
    "Atlanta, GA": ("Peachtree Commons", True, 0),
    "Boston, MA": ("Beacon Court", False, 0),
    "Columbus, GA": ("Riverwalk Rooms", True, 0),
    "Columbus, OH": ("Scioto House", False, 12),
    "Denver, CO": ("Larimer Lodge", False, 25),
    "Madison, WI": ("Isthmus Inn", False, 0),
    "Minneapolis, MN": ("Stone Arch Suites", True, 0),
    "Portland, ME": ("Casco Landing", False, 15),
    "Portland, OR": ("Burnside Yard", True, 0),
    "Seattle, WA": ("Pike Terrace", False, 30),
}
WAYFARERS = {
    place: Hotel(f"HS-{410 + 2 * number}", f"Wayfarer Hotel {place}", place, True)
    for number, place in enumerate(CITIES)
}
INDEPENDENTS = {
    place: Hotel(f"HS-{411 + 2 * number}", name, place, has_breakfast, cents(fee))
    for number, (place, (name, has_breakfast, fee)) in enumerate(_INDEPENDENTS.items())
}
CITY_GUIDES = {place: f"CG-{310 + number}" for number, place in enumerate(CITIES)}
ACCOUNT_GUIDES = {client: f"AG-{210 + number}" for number, client in enumerate(CLIENTS)}

MEAL_RATES = {
    "Atlanta, GA": [Amendment("FB-2709", cents(84), on(3, 1)), Amendment("FB-2713", cents(77), last=on(4, 30))],
    "Portland, ME": [Amendment("FB-2709", cents(76), on(3, 1))],
    "Seattle, WA": [Amendment("FB-2722", cents(97), on(4, 1))],
    "Columbus, GA": [Amendment("FB-2722", cents(64), on(4, 1))],
}
LODGING_RATES = {
    "Boston, MA": [Amendment("FB-2714", cents(329), on(3, 8), on(3, 26)), Amendment("FB-2718", cents(284), on(3, 18))],
    "Denver, CO": [Amendment("FB-2727", cents(224), on(4, 5), on(4, 16))],
    "Minneapolis, MN": [Amendment("FB-2722", cents(179), on(4, 1))],
}
MEAL_CAPS = {TRUST: [Amendment("AN-5127", cents(78), on(3, 29))]}
CAP_WAIVED_IN = {GROCER: ("Boston, MA", "Seattle, WA")}
WAYFARER_BREAKFAST = Amendment("FB-2725", False, on(4, 1))
BREAKFAST_KEPT_IN = Amendment("FB-2729", ("Denver, CO", "Madison, WI"))
CANTEENS = {HAULIER: "Minneapolis, MN", HOSPITAL: "Atlanta, GA"}
CANTEEN_OPEN = {HAULIER: [Amendment("AN-5122", False, on(3, 29), on(4, 16)), Amendment("AN-5134", True, on(4, 7))]}
LATE_LANDING_HOUR = [Amendment("FB-2711", 21, on(3, 1)), Amendment("FB-2731", 22, on(4, 5))]
TIP_PERCENT = Amendment("FB-2706", 20, on(2, 15))
FEES_ARE_ROOM_RATE = Amendment("FB-2703", True, on(2, 1))
MILEAGE_RATES = [Amendment("FB-2716", Decimal("0.69"), on(3, 15)), Amendment("FB-2720", Decimal("0.71"), on(3, 15))]
NO_PARKING_FOR, NO_BAGS_FOR = UTILITY, AIRLINE
DAYS_TO_CLAIM = {TRUST: 30}
AUDIT_TOLERANCE = cents(5)
WIDER_TOLERANCE = Amendment("FB-2733", cents(10), on(4, 12))


@dataclass(frozen=True)
class Visit:
    """What decides a trip's allowances. `meals` are those that a host provided, by day."""

    client: str
    hotel: Hotel
    first: date
    last: date
    meals: Collection[tuple[date, str]] = ()
    vacation: Collection[date] = ()
    landing_hour: int = 0
    level: str = "consultant"


def _daily_rate(visit: Visit, day: date, missed: Collection[str]) -> Decimal:
    place, client = visit.hotel.place, visit.client
    rate = in_force(cents(CITIES[place][0]), MEAL_RATES.get(place, ()), day, missed)
    cap = CLIENTS[client][2]
    if cap is None or (place in CAP_WAIVED_IN.get(client, ()) and ACCOUNT_GUIDES[client] not in missed):
        return rate
    return min(rate, in_force(cents(cap), MEAL_CAPS.get(client, ()), day, missed))


def _has_breakfast(hotel: Hotel, day: date, missed: Collection[str]) -> bool:
    included = hotel.has_breakfast and hotel.sheet not in missed
    is_kept = hotel.place in BREAKFAST_KEPT_IN.value and BREAKFAST_KEPT_IN.source not in missed
    if hotel in WAYFARERS.values() and not is_kept:
        return in_force(included, [WAYFARER_BREAKFAST], day, missed)
    return included


def _provided(visit: Visit, day: date, missed: Collection[str]) -> set[str]:
    meals = {meal for when, meal in visit.meals if when == day}
    if day > visit.first and _has_breakfast(visit.hotel, day, missed):
        meals.add("breakfast")
    has_canteen = CANTEENS.get(visit.client) == visit.hotel.place and ACCOUNT_GUIDES[visit.client] not in missed
    is_day_on_site = visit.first < day < visit.last and day.weekday() < 5
    if has_canteen and is_day_on_site and in_force(True, CANTEEN_OPEN.get(visit.client, ()), day, missed):
        meals.add("lunch")
    return meals


def per_diem(visit: Visit, missed: Collection[str] = ()) -> Decimal:
    """KB-401, day by day, with all that the library adds to it."""
    landed_late = visit.landing_hour >= in_force(24, LATE_LANDING_HOUR, visit.last, missed)
    is_last_day_whole = landed_late and visit.level in ("analyst", "consultant")
    total = general.ZERO
    for day in general.span(visit.first, visit.last):
        if day not in visit.vacation:
            is_part_day = day == visit.first or (day == visit.last and not is_last_day_whole)
            deducted = sum(general.MEAL_SHARES[meal] for meal in _provided(visit, day, missed))
            total += _daily_rate(visit, day, missed) * (Decimal("0.75" if is_part_day else 1) - deducted)
    return cents(total)


def lodging(visit: Visit, room: Decimal, taxes: Decimal, missed: Collection[str] = ()) -> Decimal:
    """KB-402, night by night. Somebody who has missed the bulletin on fees takes them for taxes."""
    place, fee, total = visit.hotel.place, visit.hotel.nightly_fee, taxes
    for night in general.span(visit.first, visit.last)[:-1]:
        cap = in_force(cents(CITIES[place][1]), LODGING_RATES.get(place, ()), night, missed)
        total += min(room + fee, cap) if in_force(False, [FEES_ARE_ROOM_RATE], night, missed) else min(room, cap) + fee
    return total


def taxi(fare: Decimal, tip: Decimal, day: date, missed: Collection[str] = ()) -> Decimal:
    """A fare, with as much of its tip as is paid."""
    return fare + min(tip, cents(fare * in_force(100, [TIP_PERCENT], day, missed) / 100))


def mileage(miles: int, commute: int, departure: date, missed: Collection[str] = ()) -> Decimal:
    """KB-402, at the rate of the day of departure."""
    rate = in_force(None, MILEAGE_RATES, departure, missed)
    return general.mileage(miles, commute) if rate is None else cents(rate * (miles - commute))


# Overtime.

LEAVE_THAT_COUNTS: list[Amendment[tuple[str, ...]]] = [
    Amendment("PB-3108", ("vacation", "sick"), on(3, 15)),
    Amendment("PB-3119", ("sick",), on(4, 5)),
]
"""The leave that counts towards a New York week, by its Monday."""
COLORADO_DAY = Amendment("PB-3112", 10, on(3, 1))
SUNDAY_PERCENT = Amendment("OH-602", 50)


@dataclass(frozen=True)
class Week:
    """The approved hours of each day from Monday, and the kind of each day of leave."""

    monday: date
    hours: Sequence[int]
    leave: Sequence[str] = ()
    in_colorado: bool = False


def overtime_units(week: Week, office: str, missed: Collection[str] = ()) -> Decimal:
    """KB-202 with what the library adds: how many times the hourly rate a week earns."""
    counted = in_force((), LEAVE_THAT_COUNTS, week.monday, missed) if office == "NYC" else ()
    credit = general.DAY_HOURS * sum(kind in counted for kind in week.leave)
    units = general.overtime_units([*week.hours, credit], daily=office == "SFO")
    if week.in_colorado and office != "SFO":
        long_day = in_force(24, [COLORADO_DAY], week.monday, missed)
        units = max(units, Decimal("1.5") * sum(max(hours - long_day, 0) for hours in week.hours))
    if office == "CHI":
        units += Decimal(sum(week.hours[6:]) * in_force(0, [SUNDAY_PERCENT], week.monday, missed)) / 100
    return units


# Staffing.

MOST_DAYS_AWAY = 10
MOST_ANALYSTS = {TRUST: 1, BANK: 2, HOSPITAL: 2}
USUAL_COOLING_OFF = 180
LONGER_COOLING_OFF = Amendment("AN-5109", 270, on(3, 1))
ANALYSTS_EXEMPT = Amendment("AN-5131", True, on(4, 12))
NEW_RIVAL = Amendment("AN-5116", BANKS_SISTER, on(3, 15))
HOME_OFFICES = dict(zip(CLIENTS, ("NYC", "NYC", "CHI", "AUS", "CHI", "SFO", "SFO", "AUS", "CHI"), strict=True))
LOADINGS = {"NYC": cents(140), "CHI": cents(120), "AUS": cents(110), "SFO": cents(180)}
NEW_LOADINGS = {"AUS": [Amendment("FB-2736", cents(190), on(5, 1))]}


def bars_from_trust(client: str, ended: date, level: str, start: date, missed: Collection[str] = ()) -> bool:
    """Whether earlier work for `client` keeps somebody off an assignment with Corvane Trust."""
    is_exempt = level == "analyst" and in_force(False, [ANALYSTS_EXEMPT], start, missed)
    wait = in_force(USUAL_COOLING_OFF, [] if is_exempt else [LONGER_COOLING_OFF], start, missed)
    return client in (BANK, in_force(BANK, [NEW_RIVAL], start, missed)) and (start - ended).days < wait


def daily_cost(day_rate: Decimal, office: str, client: str, start: date, missed: Collection[str] = ()) -> Decimal:
    """HB-130: somebody's day rate, with the travel loading if they are not in the account's home office."""
    loading = in_force(LOADINGS[office], NEW_LOADINGS.get(office, ()), start, missed)
    return day_rate if office == HOME_OFFICES[client] else day_rate + loading


# The vacation ceiling, and shared leave.

USUAL_CEILING = 160
CEILINGS = [Amendment("PB-3106", 136, on(3, 1)), Amendment("PB-3116", 148, on(4, 1))]
USUAL_RESERVE = 40
RESERVES = [Amendment("PB-3107", 64, on(2, 15)), Amendment("PB-3118", 24, on(4, 14))]
USUAL_MOST_DAYS_GIVEN = 5
MOST_DAYS_GIVEN = Amendment("PB-3113", 7, on(3, 22))


# Required courses.

REQUIRED_COURSE, REQUIRED_COURSE_FEE = "Model Risk Review", cents(960)
DAYS_BEFORE_STARTING = [Amendment("AN-5111", 10, on(4, 1)), Amendment("AN-5125", 4, on(5, 1))]
"""The days from the end of that course to the start of an assignment with Halvard Bank, by that start."""
