"""Reading orders, and changing them before they ship."""

from datetime import date
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from twentyfold import Context, Money, Refusal, View
from twentyfold_retail.domain import domain
from twentyfold_retail.models import (
    Address,
    Adjustment,
    AdjustmentKind,
    Carrier,
    Category,
    Customer,
    Line,
    LineStatus,
    Order,
    Plan,
    Product,
    Promotion,
    PromotionKind,
    Replacement,
    Return,
    Shipment,
    ShipmentStatus,
    ShippingMethod,
    Visit,
)
from twentyfold_retail.rules import percent
from twentyfold_retail.tools.catalog import require_variant, take_from_stock
from twentyfold_retail.tools.customers import AddressView


class OrderSummary(View):
    id: str
    placed_on: date
    total: Decimal
    items: list[str]


class LineView(View):
    id: str
    product_id: str
    product: str
    category: Category
    oversize: bool
    status: LineStatus
    shipment_id: str | None
    price: Decimal
    discount: Decimal
    tax: Decimal
    paid: Decimal
    points: int
    final_sale: bool
    serial: str | None
    history: list[str]


class ShipmentSummary(View):
    id: str
    carrier: Carrier
    status: ShipmentStatus
    delivered_on: date | None


class PromotionView(View):
    kind: PromotionKind
    terms: str
    minimum: Decimal | None


class OrderView(View):
    id: str
    customer_id: str
    placed_on: date
    gift_for: str | None
    address: AddressView
    shipping_method: ShippingMethod
    shipping_fee: Decimal
    tax_percent: Decimal
    total: Decimal
    promotion: PromotionView | None
    lines: list[LineView]
    shipments: list[ShipmentSummary]


def lines_of(ctx: Context, order_id: str) -> list[Line]:
    return list(ctx.all(Line, Line.order_id == order_id, order_by=Line.id))


def require_own_address(ctx: Context, order: Order, address_id: str) -> Address:
    """The address, or a refusal if it is not on the account that placed the order."""
    address = ctx.require(Address, address_id)
    if address.customer_id != order.customer_id:
        raise Refusal(f"Address {address.id} is not saved on the account that placed {order.id}.")
    return address


def _history(ctx: Context, line: Line) -> list[str]:
    return [
        *(
            f"protection plan {plan.id}, price {plan.price}, {'cancelled' if plan.cancelled else f'to {plan.ends_on}'}"
            for plan in ctx.all(Plan, Plan.line_id == line.id)
        ),
        *(
            f"{visit.job} visit {visit.id}, price {visit.price}, {visit.status}"
            for visit in ctx.all(Visit, Visit.line_id == line.id, order_by=Visit.id)
        ),
        *(
            f"{made.kind} of {made.amount} on {made.made_on}"
            for made in ctx.all(Adjustment, Adjustment.line_id == line.id, order_by=Adjustment.made_on)
        ),
        *(f"return {back.id} on {back.created_on}" for back in ctx.all(Return, Return.line_id == line.id)),
        *(
            f"replacement {sent.id} on {sent.created_on}"
            for sent in ctx.all(Replacement, Replacement.line_id == line.id, order_by=Replacement.created_on)
        ),
    ]


def _line_view(ctx: Context, line: Line) -> LineView:
    product = ctx.require(Product, line.product_id)
    described = {
        "product": product.name,
        "category": product.category,
        "oversize": product.oversize,
        "history": _history(ctx, line),
    }
    own = {name: getattr(line, name) for name in LineView.model_fields if name not in described}
    return LineView.model_validate(own | described)


def _require_unshipped(line: Line) -> None:
    if line.status is not LineStatus.NOT_SHIPPED:
        raise Refusal(f"Line {line.id} is {line.status}; this is possible only before an item ships.")


@domain.tool(read_only=True)
def list_orders(ctx: Context, customer_id: str) -> list[OrderSummary]:
    """A customer's orders, newest first."""
    customer = ctx.require(Customer, customer_id)
    orders = ctx.all(Order, Order.customer_id == customer.id, order_by=Order.id)
    return [
        OrderSummary(
            id=order.id,
            placed_on=order.placed_on,
            total=order.total,
            items=[ctx.require(Product, line.product_id).name for line in lines_of(ctx, order.id)],
        )
        for order in sorted(orders, key=lambda order: order.placed_on, reverse=True)
    ]


@domain.tool(read_only=True)
def get_order(ctx: Context, order_id: str) -> OrderView:
    """An order with its lines, promotion and shipments.

    `total` is what checkout charged. Payments are listed separately.
    """
    order = ctx.require(Order, order_id)
    shipments = ctx.all(Shipment, Shipment.order_id == order.id, order_by=Shipment.id)
    related = {
        "address": ctx.require(Address, order.address_id),
        "promotion": ctx.require(Promotion, order.promotion_id) if order.promotion_id else None,
        "lines": [_line_view(ctx, line) for line in lines_of(ctx, order.id)],
        "shipments": shipments,
    }
    own = {name: getattr(order, name) for name in OrderView.model_fields if name not in related}
    return OrderView.model_validate(own | related, from_attributes=True)


@domain.tool
def cancel_items(ctx: Context, line_ids: Annotated[list[str], Field(min_length=1, max_length=20)]) -> list[LineView]:
    """Cancel lines that have not shipped and release their stock. Does not refund, or touch points, plans or visits."""
    lines = [ctx.require(Line, line_id) for line_id in line_ids]
    for line in lines:
        _require_unshipped(line)
        line.status = LineStatus.CANCELLED
        ctx.require(Product, line.product_id).in_stock += 1
    return [_line_view(ctx, line) for line in lines]


@domain.tool
def swap_item(ctx: Context, line_id: str, product_id: str) -> LineView:
    """Change a line that has not shipped to another variant, at today's price and with the same discount.

    Moves no money.
    """
    line = ctx.require(Line, line_id)
    _require_unshipped(line)
    product = require_variant(ctx, line.product_id, product_id)
    if product.price < line.discount:
        raise Refusal(f"{product.name} costs less than the discount on line {line.id}.")
    take_from_stock(product)
    ctx.require(Product, line.product_id).in_stock += 1
    line.product_id, line.price = product.id, product.price
    line.tax = percent(line.net, ctx.require(Order, line.order_id).tax_percent)
    return _line_view(ctx, line)


@domain.tool
def change_order_address(ctx: Context, order_id: str, address_id: str) -> AddressView:
    """Send an order, none of which has shipped, to another of the customer's saved addresses."""
    order = ctx.require(Order, order_id)
    address = require_own_address(ctx, order, address_id)
    if ctx.all(Shipment, Shipment.order_id == order.id):
        raise Refusal(f"All or part of order {order.id} has shipped, so its address is fixed.")
    order.address_id = address.id
    return AddressView.model_validate(address)


@domain.tool
def record_adjustment(ctx: Context, line_id: str, kind: AdjustmentKind, amount: Money) -> LineView:
    """Record a price match or a damage allowance on a line: the whole amount due to the customer, with any tax.

    Does not refund.
    """
    line = ctx.require(Line, line_id)
    left = line.paid - sum(made.amount for made in ctx.all(Adjustment, Adjustment.line_id == line.id))
    if not 0 < amount <= left:
        raise Refusal(f"The amount must be above zero and at most {left}, what is left paid on line {line.id}.")
    ctx.add(Adjustment(id=ctx.new_id(Adjustment), line_id=line.id, kind=kind, amount=amount, made_on=ctx.today))
    return _line_view(ctx, line)
