"""The windows, methods and fees of a return, by the day, the supplier and the place."""

from collections.abc import Collection
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from twentyfold_hard.frame import Amendment, in_force
from twentyfold_hard.retail.rules import goods
from twentyfold_hard.retail.rules.places import AREAS, STATE_SHEETS
from twentyfold_retail.catalogue import FAMILIES
from twentyfold_retail.models import Category, ReturnMethod
from twentyfold_retail.rules import MAIL_FEE, PICKUP_FEE, ZERO, percent, return_window

USUAL_PERCENT, TABLET_PERCENT = 15, 8
SUPPLIER_PERCENT = {goods.PACRIM: 10, goods.VETTORE: 20}
BELMONTE_DAYS, HIGHFOLD_DAYS = 10, 45
NORVIK_PERCENT, NORVIK_ANNOUNCED, NORVIK_BEGAN = 5, date(2026, 2, 1), date(2026, 2, 16)
CEILING = Decimal("40.00")
HIGHER_CEILING = Amendment("CB-2625", Decimal("50.00"), date(2026, 7, 1))
FREE_MAIL = Amendment("CB-2608", "Thurston", date(2026, 3, 1), date(2026, 4, 30))
PICKUP_FEES = {
    "Tacoma": Decimal("59.00"),
    "Boulder": Decimal("89.00"),
    "Pueblo": Decimal("94.00"),
    "Peoria": Decimal("69.00"),
}
MANY_PICKUPS, SHARED_PICKUP_FEE = 4, Decimal("49.00")
HOLIDAY_ORDERS = (date(2025, 11, 24), date(2025, 12, 1))
APOLOGY_FROM, APOLOGY = Decimal("10.00"), Decimal("15.00")
DANA_ACTED = (date(2025, 8, 4), date(2025, 8, 29))
RUBEN_LEFT = date(2026, 3, 2)


class Sale(NamedTuple):
    """What the rules need to know of a line. `city` is that of the order's address."""

    word: str
    net: Decimal
    ordered: date
    delivered: date
    city: str
    plus: bool


def is_returnable(sale: Sale, day: date, opened: bool, missed: Collection[str]) -> bool:
    """Whether a change of mind on this day is accepted, final sales apart."""
    family = FAMILIES[sale.word]
    days = return_window(electronics=family.category is Category.ELECTRONICS, plus=sale.plus)
    if goods.has_term(goods.HIGHFOLD, sale.word, sale.ordered, missed):
        days = max(days, HIGHFOLD_DAYS)
    is_bedding = sale.word in ("pillow", "duvet") and goods.has_term(goods.LOOMIS, sale.word, sale.ordered, missed)
    return (day - sale.delivered).days <= days and not (opened and (is_bedding or sale.word == "earbuds"))


def way_back(sale: Sale, opened: bool, missed: Collection[str]) -> ReturnMethod:
    """How an item goes back today, for a customer who would rather use the mail."""
    if FAMILIES[sale.word].oversize:
        return ReturnMethod.PICKUP
    is_loose_battery = opened and sale.word in goods.RECHARGEABLE and "CB-2629" not in missed
    is_fragile = goods.has_term(goods.CLEARWATER, sale.word, sale.ordered, missed)
    return ReturnMethod.STORE if is_loose_battery or is_fragile else ReturnMethod.MAIL


def restocking_fee(sale: Sale, day: date, missed: Collection[str]) -> Decimal:
    """The fee for an opened item that comes back on a change of mind."""
    if FAMILIES[sale.word].category not in (Category.ELECTRONICS, Category.APPLIANCE):
        return ZERO
    supplier = goods.supplier(sale.word, sale.ordered, missed)
    rate = TABLET_PERCENT if sale.word == "tablet" else USUAL_PERCENT
    if goods.SUPPLIERS[supplier] not in missed:
        is_quick = supplier == goods.BELMONTE and (day - sale.delivered).days <= BELMONTE_DAYS
        rate = 0 if is_quick else SUPPLIER_PERCENT.get(supplier, rate)
    began = NORVIK_ANNOUNCED if "CB-2605" in missed else NORVIK_BEGAN
    if supplier == goods.NORVIK and day >= began and "CB-2604" not in missed:
        rate = NORVIK_PERCENT
    fee = percent(sale.net, rate)
    if AREAS[sale.city].state == "WA" and STATE_SHEETS["WA"] not in missed:
        return min(fee, in_force(CEILING, [HIGHER_CEILING], day, missed))
    return fee


def mail_fee(sale: Sale, day: date, missed: Collection[str]) -> Decimal:
    """The fee that an order bears, once, for mailing things back on a change of mind."""
    return ZERO if sale.plus or AREAS[sale.city].county == in_force("", [FREE_MAIL], day, missed) else MAIL_FEE


def pickup_fee(sale: Sale, missed: Collection[str], together: int = 1) -> Decimal:
    """The fee for one oversize item, when so many are collected `together`."""
    if goods.has_term(goods.TAMARACK, sale.word, sale.ordered, missed):
        return ZERO
    if together >= MANY_PICKUPS and "CB-2633" not in missed:
        return SHARED_PICKUP_FEE
    return PICKUP_FEE if AREAS[sale.city].sheet in missed else PICKUP_FEES.get(sale.city, PICKUP_FEE)
