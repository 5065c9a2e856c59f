"""Long lists in pages, and the senior queue's own records."""

from typing import Any

from twentyfold import Context
from twentyfold_hard.frame import PageNumber, page_of
from twentyfold_hard.retail.domain import domain
from twentyfold_hard.retail.models import ReplacementSerial
from twentyfold_retail.models import Customer, Line, Order, Product, Replacement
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
