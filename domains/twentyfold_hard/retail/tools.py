"""Long lists in pages, and the senior queue's own records."""

from typing import Any

from twentyfold import Context, Refusal
from twentyfold_hard.frame import PageNumber, page_of
from twentyfold_hard.retail.domain import domain
from twentyfold_hard.retail.models import Allocation, PastPrice, ReplacementSerial, StockLot
from twentyfold_retail.models import Customer, Line, LineStatus, Order, Product, Replacement
from twentyfold_retail.tools import orders, returns


@domain.tool(read_only=True)
def list_orders(ctx: Context, customer_id: str, page: PageNumber = 1) -> dict[str, Any]:
    """A customer's orders, newest first."""
    return page_of(orders.list_orders(ctx, customer_id), page, 10)


@domain.tool(read_only=True)
def list_returns(ctx: Context, customer_id: str, page: PageNumber = 1) -> dict[str, Any]:
    """Every return and exchange on a customer's orders, oldest first."""
    return page_of(returns.list_returns(ctx, customer_id), page, 10)


@domain.tool(read_only=True)
def list_replacements(ctx: Context, customer_id: str) -> list[dict[str, Any]]:
    """Every unit that was sent in place of one of a customer's lines, oldest first."""
    customer = ctx.require(Customer, customer_id)
    joins = (Replacement.line_id == Line.id, Line.order_id == Order.id, Order.customer_id == customer.id)
    units = []
    for sent in ctx.all(Replacement, *joins, order_by=Replacement.created_on):
        numbered = ctx.get(ReplacementSerial, sent.id)
        units.append(
            {
                **returns.ReplacementView.model_validate(sent).model_dump(),
                "product": ctx.require(Product, sent.product_id).name,
                "serial": numbered.serial if numbered else None,
                "sent_on": sent.created_on,
            }
        )
    return units


@domain.tool(read_only=True)
def list_price_history(ctx: Context, product_id: str) -> list[dict[str, Any]]:
    """Every price below our usual one at which we or a competitor offered exactly this product, oldest first."""
    product = ctx.require(Product, product_id)
    shown = ("seller", "listing", "first_day", "last_day", "price", "delivery_charge")
    prices = ctx.all(PastPrice, PastPrice.product_id == product.id, order_by=(PastPrice.first_day, PastPrice.id))
    return [{name: getattr(price, name) for name in shown} for price in prices]


@domain.tool(read_only=True)
def list_stock_lots(ctx: Context, product_id: str) -> list[dict[str, Any]]:
    """The single units that sites offer for re-sourcing, in every variant of this product's family."""
    family = (StockLot.product_id == Product.id, Product.family == ctx.require(Product, product_id).family)
    lots = []
    for lot in ctx.all(StockLot, *family, order_by=StockLot.id):
        product = ctx.require(Product, lot.product_id)
        if not ctx.first(Allocation, Allocation.lot_id == lot.id):
            terms = {"site": lot.site, "handling_cost": lot.handling_cost, "note": lot.note}
            lots.append({"id": lot.id, "product": product.name, "price": product.price, **terms})
    return lots


@domain.tool
def allocate_lot(ctx: Context, line_id: str, lot_id: str) -> dict[str, Any]:
    """Have a site send a unit for a line that has not shipped, in whichever variant the lot is.

    Cannot be undone. Moves no money, and does not check dates or whether the site may send it.
    """
    line, lot = ctx.require(Line, line_id), ctx.require(StockLot, lot_id)
    ordered, offered = ctx.require(Product, line.product_id), ctx.require(Product, lot.product_id)
    if line.status is not LineStatus.NOT_SHIPPED:
        raise Refusal(f"Line {line.id} is {line.status}; only an item that has not shipped can be re-sourced.")
    if ordered.family != offered.family:
        raise Refusal(f"Lot {lot.id} is a {offered.name}, which is no variant of {ordered.name}.")
    for earlier in ctx.all(Allocation, (Allocation.line_id == line.id) | (Allocation.lot_id == lot.id)):
        raise Refusal(f"Lot {earlier.lot_id} is already allocated to line {earlier.line_id}.")
    ctx.add(Allocation(line_id=line.id, lot_id=lot.id))
    return {"line_id": line.id, "lot_id": lot.id, "product": offered.name, "site": lot.site}
