"""The sites that can ship a disrupted order to Washington: when, at what cost, and what each may not send."""

from collections.abc import Collection
from datetime import date, timedelta
from decimal import Decimal
from math import ceil
from typing import NamedTuple

from twentyfold_hard.frame import Amendment, in_force
from twentyfold_hard.retail.rules import goods
from twentyfold_hard.retail.rules.places import AREAS
from twentyfold_retail.catalogue import FAMILIES
from twentyfold_retail.models import Carrier
from twentyfold_retail.rules import ZERO

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
_DAILY = (0, 1, 2, 3, 4)


class Site(NamedTuple):
    """A store or warehouse. `days` are working days in transit to each state, in the order of `places.STATES`."""

    fee: Decimal
    dispatches: tuple[int, ...]
    days: tuple[int, int, int, int]
    carrier: Carrier = Carrier.PARCELWING
    flies: bool = False
    """Whether its parcels for other states go by air."""


SITES = {
    "Joliet warehouse": Site(Decimal(35), _DAILY, (3, 1, 3, 4)),
    "Reno warehouse": Site(Decimal(55), _DAILY, (2, 4, 5, 3)),
    "Ogden warehouse": Site(Decimal(40), (1, 4), (2, 3, 5, 4)),
    "Greensboro warehouse": Site(Decimal(45), _DAILY, (4, 3, 1, 5)),
    "Denver store": Site(Decimal(26), _DAILY, (1, 2, 2, 2), flies=True),
    "Boulder store": Site(Decimal(12), (0,), (1, 3, 4, 4)),
    "Pueblo store": Site(Decimal(14), (2,), (2, 5, 6, 7), Carrier.REDLINE),
    "Peoria store": Site(Decimal(16), (1, 3), (5, 2, 5, 7), Carrier.REDLINE),
    "Evanston store": Site(Decimal(20), _DAILY, (3, 1, 3, 4)),
    "Urbana store": Site(Decimal(17), (0, 4), (4, 1, 3, 5)),
    "Durham store": Site(Decimal(19), (0, 2), (4, 3, 1, 6)),
    "Raleigh store": Site(Decimal(15), _DAILY, (2, 2, 1, 3), flies=True),
    "Asheville store": Site(Decimal(13), (3,), (6, 5, 2, 8), Carrier.REDLINE),
    "Tacoma store": Site(Decimal(22), (0, 3), (3, 4, 5, 1)),
    "Spokane store": Site(Decimal(18), _DAILY, (4, 6, 7, 2), Carrier.REDLINE),
    "Olympia store": Site(Decimal(21), (1, 4), (3, 4, 5, 1)),
}
SHEETS = {name: f"LS-{number}" for number, name in enumerate(SITES, 401)}
STOCKTAKE = (date(2026, 10, 5), date(2026, 10, 13))
COUNTED, PUT_OFF = "Wake", "Cook"
DEARER = Amendment("CB-2635", Decimal(85), date(2026, 9, 1))
HEAVY_POUNDS, HEAVY_CHARGE = 20, Decimal(24)
CAGE_POUNDS = 40
_HOLIDAY = date(2026, 10, 12)
MANY_SITES, SPLIT_CREDIT = 4, Decimal("25.00")


def arrival(name: str, word: str, today: date, missed: Collection[str]) -> date:
    """When a unit that is allocated today reaches Washington."""
    site, city = SITES[name], name.split()[0]
    counties = () if "CB-2638" in missed else (COUNTED, PUT_OFF) if "CB-2639" in missed else (COUNTED,)
    day = STOCKTAKE[1] if city in AREAS and AREAS[city].county in counties else today
    day += timedelta(1)
    while day.weekday() not in site.dispatches:
        day += timedelta(1)
    rests = (FAMILIES[word].oversize or site.carrier is Carrier.REDLINE) and "the holiday" not in missed
    for _ in range(site.days[-1]):
        day += timedelta(1)
        while day.weekday() not in _DAILY or (rests and day == _HOLIDAY):
            day += timedelta(1)
    return day


def may_send(name: str, word: str, ordered: date, missed: Collection[str]) -> bool:
    """Whether a site may send a product to Washington."""
    site = SITES[name]
    if name.endswith("store") and (FAMILIES[word].oversize or goods.has_term(goods.VETTORE, word, ordered, missed)):
        return False
    if site.flies and word in goods.RECHARGEABLE and "CB-2632" not in missed:
        return False
    return not (site.carrier is Carrier.REDLINE and goods.has_term(goods.KILNWORTH, word, ordered, missed))


def consignment_fees(name: str, pounds: int, today: date, missed: Collection[str]) -> Decimal:
    """A site's fees for sending so many pounds."""
    cages = ceil(pounds / CAGE_POUNDS) if name.endswith("store") and "the cage" not in missed else min(pounds, 1)
    return cages * in_force(SITES[name].fee, [DEARER] if name == "Greensboro warehouse" else [], today, missed)


def packing_charge(name: str, word: str, missed: Collection[str]) -> Decimal:
    """What a site adds to a unit's handling cost."""
    is_heavy = name.endswith("store") and goods.GOODS[word].pounds > HEAVY_POUNDS
    return HEAVY_CHARGE if is_heavy and "CB-2624" not in missed else ZERO
