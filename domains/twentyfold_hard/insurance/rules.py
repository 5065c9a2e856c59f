"""The figures, dates and directories that the library prints and the scenarios compute with."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from twentyfold import cents
from twentyfold_hard.frame import Amendment
from twentyfold_insurance import catalogue
from twentyfold_insurance.terms import Deductible, Liability, State


def on(month: int, day: int) -> date:
    """A day of the year that ends in June 2026."""
    return date(2026 if month <= 6 else 2025, month, day)


def days_from(first: date, last: date) -> int:
    """How many days a span has, with both ends."""
    return (last - first).days + 1


STATE_NAMES = {State.AZ: "Arizona", State.CO: "Colorado", State.GA: "Georgia", State.OH: "Ohio", State.OR: "Oregon"}
MODELS = [*catalogue.MODELS, catalogue.ELECTRIC_MODEL]
LENDERS = catalogue.LENDERS
STAFF = {
    "odile": "Odile Brandt",
    "wendell": "Wendell Pike",
    "corinne": "Corinne Vale",
    "hollis": "Hollis Crane",
    "lyle": "Lyle Fenner",
    "maeve": "Maeve Sterling",
    "gwen": "Gwen Tolliver",
    "bart": "Bart Oakes",
}

# Places and vendors.


@dataclass(frozen=True)
class County:
    """A county's towns, its towing tariff and its sales tax."""

    state: State
    towns: list[str]
    hook_up: Decimal
    per_mile: Decimal
    storage: Decimal
    tax_percent: float


_TOWNS = {
    State.AZ: "Mesquital: Tucson, Palo Seco; Ocotal: Dry Fork, Sabino Wells; Tinaja: Cholla Flat, Vado",
    State.CO: "Arroyo: Pueblo, Salt Gap; Bascom: Larkfield, Yarrow; Kettle: Wrenford, Sable; Ordway: Teller Gap",
    State.GA: "Ocmere: Macon, Pinder; Tolbert: Sweetgum, Harlow; Wexley: Cane Ridge, Dabney",
    State.OH: "Tamber: Dayton, Linwick; Hallock: Fallow Creek, Gault; Corbin: Ashgrove, Verity; Dunmere: Stroud Mill",
    State.OR: "Alsek: Eugene, Fernhollow; Brill: Cedar Landing, Moss Point; Nehal: Otter Bend, Skye",
}
_COUNTIES = [(state, one.split(": ")) for state, text in _TOWNS.items() for one in text.split("; ")]
COUNTIES = {
    name: County(
        state,
        towns.split(", "),
        hook_up=cents(115 + n * 15 % 55),
        per_mile=cents(Decimal(14 + n * 3 % 7) / 4),
        storage=cents(24 + n * 5 % 13),
        tax_percent=4 + n * 3 % 8 / 2,
    )
    for n, (state, (name, towns)) in enumerate(_COUNTIES)
}
TOWNS = {town: county for county in COUNTIES.values() for town in county.towns}
_SHOP_KINDS = ("Collision", "Auto Body", "Panel and Paint")
LABOUR_RATES = {f"{town} {_SHOP_KINDS[n % 3]}": (town, cents(54 + n * 7 % 13)) for n, town in enumerate(TOWNS)}
"""Each body shop's town and hourly rate."""
SHOP_IN = {town: name for name, (town, _) in LABOUR_RATES.items()}
RENTAL_RATES = {
    f"{firm} {city}": cents(rate + n)
    for n, (city, _) in enumerate(catalogue.CITIES.values())
    for firm, rate in (("Wayline", 39), ("Keystop", 29), ("Pronto Hire", 35))
}

# Invoices.

SUPPLEMENT_LIMITS = {"wendell": cents(500), "corinne": cents(1500)}
ACTING_SUPERVISOR = Amendment("CB-2614", "wendell", on(4, 6), on(4, 17))
NEW_CAR_YEARS = 2
ORIGINAL_PARTS_YEARS = {2021: 10, 2024: 5}
"""By the edition of form M-21."""
GROUP_DISCOUNT_PERCENT = 7
GROUP_UPLIFT = Amendment("CB-2609", cents(4), on(3, 16))
UPLIFT_PUT_OFF_TO = on(4, 15)
SHOP_BOUGHT_ON = on(4, 1)
CALIBRATION_LIMIT, TWO_STAGE_LIMIT = cents(300), cents(425)
RENTAL_LIMITS = {2018: cents(30), 2021: cents(36), 2024: cents(45)}
"""A day, by the edition of form M-30."""
YOUNG_RENTER_LIMIT = cents(10)
RENTAL_DAYS, BACK_ORDER_DAYS, DAYS_AFTER_OFFER = 24, 28, 5
WINCHING_LIMIT = cents(75)
DAYS_TO_RELEASE = 3
NEW_HOOK_UP = Amendment("CB-2607", cents(172), on(3, 1))
"""In Hallock County."""

# Storms.

TOTAL_LOSS_PERCENT = 80
LOWER_TOTAL_LOSS = Amendment("CB-2606", 75, on(3, 1))
"""In Colorado."""
NEW_SALES_TAX = Amendment("CB-2611", 5.25, on(4, 1))
"""In Arroyo County."""
TITLE_FEE = cents(48)
JOINT_ABOVE, CREDIT_UNION_JOINT_ABOVE = cents(2500), cents(6000)
HAIL_PERCENT = 4
EQUIPMENT_LIMIT = cents(1500)
YEARLY_REWARD = cents(100)
RELIEF_DAYS = 21

# Billing audits.

GRACE_DAYS = 2
DAYS_TO_REPORT_A_SALE = 30
SMALLEST_CORRECTION = cents(2)
DAYS_TO_COLLECT, GEORGIA_DAYS_TO_COLLECT = 90, 60
APOLOGY, APOLOGY_ABOVE = cents(25), cents(80)

# Reviews after a renewal.

FIVE_POINT_GPA = 3.75
SMALL_ACCIDENT, ARIZONA_SMALL_ACCIDENT = cents(1000), cents(1500)
DAYS_TO_BE_RESIDENT = 60
DAYS_FOR_TRAFFIC_SCHOOL = 90
CAMRY_RIDESHARE_YEARS = 15

# Splitting a policy.

WILDFIRE_DEDUCTIBLE = Amendment("UB-2612", Deductible.D500, on(4, 15))
"""The lowest comprehensive deductible on a new policy in Alsek County."""
NEW_LEASE_LIMIT = Amendment("UB-2607", Liability.L250, date(2025, 1, 1))
