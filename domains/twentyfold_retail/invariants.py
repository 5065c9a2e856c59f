"""What must hold of the records before and after every task."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from sqlalchemy import func, select

from twentyfold import Context
from twentyfold_retail.domain import domain
from twentyfold_retail.models import (
    GiftCard,
    Line,
    LineStatus,
    Order,
    Payment,
    PaymentStatus,
    Plan,
    PointsEntry,
    Product,
    Refund,
    Return,
    Visit,
    VisitStatus,
)
from twentyfold_retail.rules import percent


def _totals(rows: Iterable[Any]) -> defaultdict[str, Decimal]:
    totals: defaultdict[str, Decimal] = defaultdict(Decimal)
    for key, amount in rows:
        totals[key] += amount
    return totals


@domain.invariant
def refunds_stay_within_their_payment(ctx: Context) -> Iterator[str]:
    refunded = _totals(ctx.db.execute(select(Refund.payment_id, Refund.amount)))
    query = select(Payment.id, Payment.amount, Payment.status).where(Payment.id.in_(select(Refund.payment_id)))
    for payment_id, amount, status in ctx.db.execute(query):
        if refunded[payment_id] > (amount if status is PaymentStatus.CAPTURED else 0):
            yield f"Payment {payment_id} of {amount} ({status}) has refunds of {refunded[payment_id]}."


@domain.invariant
def checkout_covered_each_order(ctx: Context) -> Iterator[str]:
    query = select(Payment.order_id, Payment.amount).where(
        Payment.at_checkout, Payment.status == PaymentStatus.CAPTURED
    )
    paid = _totals(ctx.db.execute(query))
    for order_id, total in ctx.db.execute(select(Order.id, Order.total)):
        if paid[order_id] not in (total, 2 * total):
            yield f"Order {order_id} came to {total}, but checkout took {paid[order_id]}."


@domain.invariant
def lines_are_taxed_at_their_orders_rate(ctx: Context) -> Iterator[str]:
    query = select(Line.id, Line.price, Line.discount, Line.tax, Order.tax_percent).join(Order)
    for line_id, price, discount, tax, rate in ctx.db.execute(query):
        if tax != percent(price - discount, rate):
            yield f"Line {line_id} carries a tax of {tax}, which is not {rate}% of {price - discount}."


@domain.invariant
def gift_cards_add_up(ctx: Context) -> Iterator[str]:
    gift = Payment.gift_card_id.is_not(None)
    spent = _totals(ctx.db.execute(select(Payment.gift_card_id, Payment.amount).where(gift)))
    back = _totals(ctx.db.execute(select(Payment.gift_card_id, Refund.amount).join(Refund).where(gift)))
    for card_id, face_value, balance in ctx.db.execute(select(GiftCard.id, GiftCard.face_value, GiftCard.balance)):
        if balance != face_value - spent[card_id] + back[card_id] or balance < 0:
            yield f"Gift card {card_id} has a balance of {balance}, which its payments and refunds do not explain."


@domain.invariant
def nothing_goes_below_zero(ctx: Context) -> Iterator[str]:
    owing = select(PointsEntry.customer_id).group_by(PointsEntry.customer_id).having(func.sum(PointsEntry.points) < 0)
    for customer_id in ctx.db.scalars(owing):
        yield f"Customer {customer_id} has a negative points balance."
    for product_id in ctx.db.scalars(select(Product.id).where(Product.in_stock < 0)):
        yield f"Product {product_id} has negative stock."


@domain.invariant
def a_slot_holds_one_visit(ctx: Context) -> Iterator[str]:
    live = select(Visit.slot_id).where(Visit.status != VisitStatus.CANCELLED)
    for slot_id in ctx.db.scalars(live.group_by(Visit.slot_id).having(func.count() > 1)):
        yield f"Slot {slot_id} holds more than one visit."


@domain.invariant
def only_delivered_items_are_returned(ctx: Context) -> Iterator[str]:
    for return_id in ctx.db.scalars(select(Return.id).join(Line).where(Line.status != LineStatus.DELIVERED)):
        yield f"Return {return_id} is for an item that was never delivered."


@domain.invariant
def cancelled_items_have_no_services(ctx: Context) -> Iterator[str]:
    cancelled = Line.status == LineStatus.CANCELLED
    for plan_id in ctx.db.scalars(select(Plan.id).join(Line).where(cancelled, Plan.cancelled.is_(False))):
        yield f"Plan {plan_id} still covers a cancelled item."
    for visit_id in ctx.db.scalars(select(Visit.id).join(Line).where(cancelled, Visit.status == VisitStatus.BOOKED)):
        yield f"Visit {visit_id} is still booked for a cancelled item."
