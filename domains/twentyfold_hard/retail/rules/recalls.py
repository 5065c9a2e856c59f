"""Which units are recalled, with what remedy, and what is added to a credit."""

from collections.abc import Collection
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from twentyfold_hard.retail.rules import goods
from twentyfold_hard.retail.rules.places import AREAS
from twentyfold_retail.models import Remedy
from twentyfold_retail.rules import ZERO

KETTLES, LATER_KETTLES = range(410_000, 465_000), range(471_000, 474_000)
BLENDERS, MORE_BLENDERS = range(520_000, 560_000), range(520_000, 572_000)
PACKS, MIXERS, GRINDERS = range(600_000, 650_000), range(650_000, 700_000), range(700_000, 750_000)
CORDS = (date(2025, 5, 1), date(2025, 11, 30))
CLEATS = (date(2025, 3, 1), date(2025, 9, 30))
KETTLE_BONUSES = 4
STROUD_EXTRA, DISPOSAL = Decimal("20.00"), Decimal("8.00")
NO_KITS_IN, DISPOSAL_IN = "Cook", "Buncombe"


class Unit(NamedTuple):
    """What the customer has now, and the city in which it is kept. The serial is 0 if it has none."""

    word: str
    variant: str
    serial: int
    ordered: date
    city: str


def remedy(unit: Unit, missed: Collection[str]) -> Remedy | None:
    """The remedy of the recall that covers a unit, whatever the stock."""
    word, variant, serial, ordered, city = unit
    if word == "kettle":
        is_later = serial in LATER_KETTLES and variant != "steel" and "CB-2541" not in missed
        return Remedy.CREDIT if serial in KETTLES or is_later else None
    if word == "blender" and serial in (BLENDERS if "CB-2637" in missed else MORE_BLENDERS):
        return Remedy.REPLACE
    if goods.has_part(word, variant, goods.CORD) and CORDS[0] <= ordered <= CORDS[1]:
        return Remedy.REPLACE if AREAS[city].county == NO_KITS_IN and "CB-2627" not in missed else Remedy.REPAIR
    if goods.has_part(word, variant, goods.PACK) and serial in PACKS:
        return None if word in goods.CHARGED_BY_USB and "CB-2631" not in missed else Remedy.CREDIT
    if word == "mixer" and serial in MIXERS and "CB-2619" in missed:
        return Remedy.REPAIR
    if word == "grinder" and serial in GRINDERS and goods.supplier(word, ordered, missed) == goods.VETTORE:
        return Remedy.REPLACE
    if goods.has_part(word, variant, goods.CLEAT) and CLEATS[0] <= ordered <= CLEATS[1] and "RN-36" not in missed:
        return Remedy.REPAIR
    return None


def extras(unit: Unit, missed: Collection[str]) -> Decimal:
    """What its supplier and its county add to a unit's credit."""
    added = STROUD_EXTRA if goods.has_term(goods.STROUD, unit.word, unit.ordered, missed) else ZERO
    is_taken_free = unit.word in goods.RECHARGEABLE and "CB-2634" not in missed
    if AREAS[unit.city].county == DISPOSAL_IN and "CB-2622" not in missed and not is_taken_free:
        added += DISPOSAL
    return added
