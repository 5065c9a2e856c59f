"""Section 3 of the policy: returns and exchanges."""

from datetime import date, timedelta

from twentyfold_retail import rules
from twentyfold_retail.builders.purchase import Item
from twentyfold_retail.models import Address, Category, Product, ReturnMethod, ReturnReason, VisitStatus
from twentyfold_retail.playbook.desk import RetailDesk
from twentyfold_retail.terms import Reason

BRAND_RULES = {"mattress": "KB-111", "earbuds": "KB-112", "tablet": "KB-113", "kettle": "KB-121", "vacuum": "KB-122"}
TRIAL = range(30, 101)


def brand_rules(desk: RetailDesk, item: Item) -> None:
    """Search for the item's brand, and read its article if it has one."""
    articles = [BRAND_RULES[item.word]] if item.word in BRAND_RULES else []
    desk.article(*articles, query=item.product.brand)


def returnable(desk: RetailDesk, item: Item, *, opened: bool = False, extended: bool = False) -> bool:
    """Whether a change of mind is accepted. If not, the request is declined. A supervisor may have `extended` it."""
    desk.ask("reason", "condition", "return_method")
    brand_rules(desk, item)
    desk.s.cite("R3.1", "R3.2")
    window = rules.return_window(electronics=item.product.category is Category.ELECTRONICS, plus=item.purchase.plus)
    installed = item.visit is not None and item.visit.status is VisitStatus.COMPLETED
    if item.word == "mattress" and item.age < TRIAL.start:
        first = item.delivered_on + timedelta(TRIAL.start)
        desk.computed(first, f"day {TRIAL.start} after the delivery on {item.delivered_on}")
        desk.decline(Reason.TOO_EARLY, "The mattress can be returned from {}.", first)
    elif item.age > (TRIAL[-1] if item.word == "mattress" else window) and not extended:
        desk.decline(Reason.OUTSIDE_WINDOW, f"I'm sorry, the time for returning the {item.word} has passed.")
    elif item.line.final_sale or installed or (opened and item.word == "earbuds"):
        desk.decline(Reason.NOT_RETURNABLE, f"I'm sorry, we cannot take the {item.word} back for a change of mind.")
    else:
        return True
    return False


def create_return(desk: RetailDesk, item: Item, reason: ReturnReason, method: ReturnMethod) -> None:
    """Plan the return of an item, with no refund yet."""
    desk.ask("return_method")
    tell = {"id": f"The return number for the {item.word} is {{}}."}
    desk.plan_write(
        "create_return", f"take back the {item.word}", tell, line_id=item.line.id, reason=reason, method=method
    )


def refund_unwanted(desk: RetailDesk, item: Item, method: ReturnMethod, *, opened: bool = False) -> None:
    """The refund for a change of mind, less its fees."""
    till, purchase = desk.till, item.purchase
    till.refund_item(item, claw_back=True)
    desk.s.cite("R3.3", "R3.5")
    if opened and item.product.category in (Category.ELECTRONICS, Category.APPLIANCE):
        rate = 8 if item.word == "tablet" else 15
        till.add(purchase, -rules.percent(item.line.net, rate), f"restocking fee ({rate}% of {item.line.net})")
        desk.s.cite("R3.4")
    if method is ReturnMethod.MAIL and not purchase.plus:
        till.add(purchase, -rules.MAIL_FEE, "for mail", once=True)
    if method is ReturnMethod.PICKUP and item.word != "mattress":
        till.add(purchase, -rules.PICKUP_FEE, "for pickup")


def take_back(
    desk: RetailDesk, item: Item, method: ReturnMethod, *, opened: bool = False, extended: bool = False
) -> None:
    """A change of mind, from the request to the refund."""
    if not returnable(desk, item, opened=opened, extended=extended):
        return
    earlier = desk.look("list_returns", customer_id=desk.me.id)
    since = desk.s.today - timedelta(90)
    recent = [r for r in earlier if r["reason"] == "change_of_mind" and date.fromisoformat(r["created_on"]) >= since]
    create_return(desk, item, ReturnReason.CHANGE_OF_MIND, method)
    if len(recent) < 3:
        refund_unwanted(desk, item, method, opened=opened)
    else:
        desk.say("The warehouse will refund it on receipt.")


def in_stock(desk: RetailDesk, item: Item, wanted: Product) -> bool:
    """Whether the variant that the customer wants can be had. If not, that is declined and they are asked again."""
    desk.look("get_product", product_id=item.product.id)
    if not wanted.in_stock:
        desk.decline(Reason.OUT_OF_STOCK, f"The {item.word} is out of stock in {wanted.variant}.")
        desk.ask("preference")
    return wanted.in_stock > 0


def exchange(desk: RetailDesk, item: Item, wanted: Product, method: ReturnMethod, *, opened: bool = False) -> None:
    """Exchange an item for another variant if the rules and the stock allow, and settle the difference (R3.9)."""
    desk.s.cite("R3.9")
    if not returnable(desk, item, opened=opened) or not in_stock(desk, item, wanted):
        return
    tell = {"return_id": f"Send the {item} back under {{}}.", "replacement_id": "The new one ships as {}."}
    what = f"exchange the {item.word} for {wanted.variant}"
    desk.plan_write("create_exchange", what, tell, line_id=item.line.id, product_id=wanted.id, method=method)
    difference = rules.with_tax(item.line.price - wanted.price, item.purchase.order.tax_percent)
    desk.till.add(item.purchase, difference, f"for the exchange ({item.line.price} - {wanted.price}, with tax)")
    if difference:
        desk.s.tag("computed")


def make_good(desk: RetailDesk, item: Item, *, replace: bool, to: Address | None = None) -> None:
    """Replace or refund an item that was lost, damaged, faulty or wrong (R5.4)."""
    desk.ask("preference")
    desk.s.cite("R5.4")
    if replace and desk.look("get_product", product_id=item.product.id)["in_stock"]:
        send_replacement(desk, item, item.product, to)
        return
    if replace:
        desk.say(f"The {item} is out of stock, so I have refunded it.")
        desk.s.tag("hidden-catch")
    desk.till.refund_item(item)


def send_replacement(desk: RetailDesk, item: Item, product: Product, to: Address | None = None) -> None:
    """Plan a replacement for an item, to the order's address unless `to` is given."""
    arguments = {"line_id": item.line.id, "product_id": product.id}
    if to:
        desk.look("get_customer", customer_id=desk.me.id)
        arguments["address_id"] = to.id
    desk.plan_write(
        "send_replacement", f"replace the {item.word}", {"id": f"The new {item.word} ships as {{}}."}, **arguments
    )
