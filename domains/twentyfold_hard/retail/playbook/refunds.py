"""What an order's returns come to in all."""

from collections.abc import Collection, Iterator, Mapping
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from twentyfold_hard.retail.builders import Account
from twentyfold_hard.retail.rules import returns
from twentyfold_hard.retail.rules.places import AREAS, STATE_SHEETS
from twentyfold_retail.builders.purchase import Item, Purchase
from twentyfold_retail.models import Promotion, PromotionKind, ReturnMethod
from twentyfold_retail.rules import ZERO, threshold_claw_back


class Back(NamedTuple):
    """How an item came back. `waived` means that a promise lifts its fees."""

    day: date
    method: ReturnMethod
    opened: bool
    faulty: bool = False
    waived: bool = False


def sale_of(me: Account, item: Item) -> returns.Sale:
    """A delivered item, as the rules see it."""
    bought = item.purchase
    ordered, city = bought.order.placed_on, me.cities[bought]
    return returns.Sale(item.word, item.line.net, ordered, item.delivered_on, city, bought.plus)


def refund_terms(
    me: Account, bought: Purchase, backs: Mapping[Item, Back], missed: Collection[str], pickups: int = 1
) -> Iterator[tuple[Decimal, str]]:
    """Each amount that is due or deducted for those of `backs` that are on an order, with what it is for."""
    mail = ZERO
    own = {item: back for item, back in backs.items() if item.purchase is bought}
    for item, back in own.items():
        sale = sale_of(me, item)
        yield item.line.paid, f"paid for the {item}"
        yield -item.adjusted, "for its price match"
        if item.plan:
            yield item.plan.price, "for its plan"
        if item.visit:
            yield item.visit.price, "for its installation"
        if back.faulty or back.waived:
            continue
        if back.opened:
            yield -returns.restocking_fee(sale, back.day, missed), "for restocking it"
        if back.method is ReturnMethod.PICKUP:
            yield -returns.pickup_fee(sale, missed, pickups), "for its pickup"
        if back.method is ReturnMethod.MAIL:
            mail = max(mail, returns.mail_fee(sale, back.day, missed))
    yield -mail, "for mail"
    yield -_claw_back(bought, own, missed), "of discount on what is kept"
    if AREAS[me.cities[bought]].state == "CO" and len(own) == len(bought.items) and STATE_SHEETS["CO"] not in missed:
        yield bought.order.shipping_fee, "of shipping"


def _claw_back(bought: Purchase, backs: Mapping[Item, Back], missed: Collection[str]) -> Decimal:
    unwanted = [item for item, back in backs.items() if not back.faulty]
    if bought.order.promotion_id is None or not unwanted:
        return ZERO
    promotion = bought.world.require(Promotion, bought.order.promotion_id)
    counted = [item for item in bought.items if item not in unwanted]
    kept = [(item.line.price, ZERO if item in backs else item.line.discount) for item in counted]
    if promotion.minimum is not None:
        first, last = returns.HOLIDAY_ORDERS
        is_safe = first <= bought.order.placed_on <= last and "CB-2546" not in missed
        return ZERO if is_safe else threshold_claw_back(promotion.minimum, kept)
    is_broken = promotion.kind is PromotionKind.BUNDLE and any(item.line.discount for item in unwanted)
    return sum((discount for _, discount in kept), ZERO) if is_broken else ZERO
