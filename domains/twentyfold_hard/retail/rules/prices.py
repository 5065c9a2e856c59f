"""The price review: how long a line is watched, which prices count, and the limits."""

from collections.abc import Collection
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from twentyfold_hard.frame import Amendment
from twentyfold_hard.retail.rules import goods
from twentyfold_hard.retail.rules.places import AREAS
from twentyfold_retail.catalogue import FAMILIES
from twentyfold_retail.models import Category
from twentyfold_retail.rules import ZERO, percent

REVIEWED_DAYS, WATCHED_DAYS, PORTUGAL_DAYS = 120, 30, 45
SUPPLIER_DAYS = {goods.CALLOWAY: 60, goods.MARROW: 14}
EISEN_PERCENT = 10
LEAST, LIMIT = Decimal("3.00"), Decimal("500.00")
HIGHER_LIMIT = Amendment("CB-2636", Decimal("600.00"), date(2026, 1, 1))
"""By the day on which the Plus term began."""
BRANDTS_HANDLING, BRANDTS_POUNDS = Decimal("9.00"), 20
VOLTWAY_NARROWED = date(2026, 7, 1)
NEW_ADDRESS_DAYS, OLD_FRIENDS_BEFORE = 60, date(2022, 1, 1)
NO_HOMEHARBOR_IN = "Buncombe"
COMPETITORS = {
    name: f"CP-{number}"
    for number, name in enumerate(("Brandt's", "HomeHarbor", "Voltway", "MegaCart", "Dealpost", "Hearthside"), 81)
}


class Campaign(NamedTuple):
    """One of our own sales."""

    sheet: str
    first: date
    last: date


_CAMPAIGNS = {
    "Winter Whites": ((1, 12), (1, 25)),
    "Fresh Start": ((3, 9), (3, 22)),
    "Open Windows": ((4, 20), (5, 3)),
    "Long Weekend": ((5, 22), (5, 25)),
    "Midsummer": ((6, 22), (6, 28)),
    "First Look": ((7, 1), (7, 5)),
    "Summer Table": ((7, 6), (7, 19)),
    "Night Owl": ((7, 9), (7, 10)),
    "Blue Days": ((7, 20), (7, 26)),
    "Old Friends": ((7, 27), (8, 2)),
    "Bright Ideas": ((8, 3), (8, 16)),
    "High Country": ((8, 10), (8, 23)),
    "Settling In": ((8, 24), (9, 6)),
    "Last Light": ((9, 4), (9, 7)),
    "Second Act": ((9, 8), (9, 20)),
    "Harvest": ((9, 21), (9, 30)),
}
CAMPAIGNS = {
    name: Campaign(f"PT-{number}", date(2026, *first), date(2026, *last))
    for number, (name, (first, last)) in enumerate(_CAMPAIGNS.items(), 301)
}


def watched_days(word: str, ordered: date, missed: Collection[str]) -> int:
    """For how many days after its order a lower price counts for a line."""
    if goods.GOODS[word].origin == "Portugal" and "CB-2621" not in missed:
        return PORTUGAL_DAYS
    terms = [days for name, days in SUPPLIER_DAYS.items() if goods.has_term(name, word, ordered, missed)]
    return terms[0] if terms else WATCHED_DAYS


def rival_charge(seller: str, word: str, city: str, first: date, missed: Collection[str]) -> Decimal | None:
    """What a competitor adds to its listed price, or None if a price that it began on `first` does not count."""
    is_read = COMPETITORS[seller] not in missed
    if seller == "Brandt's":
        return BRANDTS_HANDLING if is_read and goods.GOODS[word].pounds > BRANDTS_POUNDS else ZERO
    if seller == "HomeHarbor":
        return None if is_read and AREAS[city].county == NO_HOMEHARBOR_IN else ZERO
    if seller == "Voltway":
        is_narrowed = first >= VOLTWAY_NARROWED and "CB-2623" not in missed
        return None if is_narrowed and FAMILIES[word].category is not Category.ELECTRONICS else ZERO
    return None


def difference(word: str, ordered: date, net: Decimal, lowest: Decimal, missed: Collection[str]) -> Decimal:
    """What a line's net price comes down by, before tax."""
    most = percent(net, EISEN_PERCENT) if goods.has_term(goods.EISEN, word, ordered, missed) else net
    return min(max(net - lowest, ZERO), most)
