"""Section 4 of the policy: orders that have not arrived."""

from twentyfold_retail import rules
from twentyfold_retail.builders.purchase import Item, Purchase
from twentyfold_retail.models import Address, Product
from twentyfold_retail.playbook.desk import RetailDesk
from twentyfold_retail.playbook.plan import Action
from twentyfold_retail.playbook.returns import in_stock


def cancel(desk: RetailDesk, *items: Item) -> None:
    """Cancel unshipped items of one order and refund them, with the shipping fee if nothing is left (R4.1)."""
    purchase = items[0].purchase
    what = f"cancel the {' and the '.join(item.word for item in items)}"
    desk.plan_write("cancel_items", what, line_ids=[item.line.id for item in items])
    for item in items:
        desk.till.refund_item(item, claw_back=True)
    if all(item.gone and not item.parcel for item in purchase.items):
        desk.till.add(purchase, purchase.order.shipping_fee, "for shipping")
    desk.s.cite("R4.1")


def intercept(desk: RetailDesk, *items: Item) -> None:
    """Have a parcel turned round and refund it, less the fee (R4.3). `items` are all that it holds."""
    assert items[0].parcel
    desk.plan_write("intercept_shipment", "have the parcel turned round", shipment_id=items[0].parcel.id)
    for item in items:
        desk.till.refund_item(item, claw_back=True)
    desk.till.add(items[0].purchase, -rules.INTERCEPT_FEE, "for the intercept")
    desk.s.cite("R4.3")


def swap(desk: RetailDesk, item: Item, wanted: Product) -> None:
    """Change an unshipped item to another variant, and settle the difference (R4.2)."""
    desk.s.cite("R4.2")
    if not in_stock(desk, item, wanted):
        return
    desk.plan_write(
        "swap_item", f"change the {item.word} to {wanted.variant}", line_id=item.line.id, product_id=wanted.id
    )
    paid = rules.with_tax(wanted.price - item.line.discount, item.purchase.order.tax_percent)
    desk.till.add(item.purchase, item.line.paid - paid, f"for the swap (paid goes from {item.line.paid} to {paid})")
    desk.till.prices[item] = wanted.price


def redirect(desk: RetailDesk, purchase: Purchase, address: Address | Action) -> None:
    """Send an order to a saved address, or to one that the plan saves first."""
    target = address.id if isinstance(address, Address) else address
    desk.plan_write(
        "change_order_address", f"redirect {purchase.order.id}", order_id=purchase.order.id, address_id=target
    )
    desk.say(f"{purchase.order.id} will go to that address.")
