"""Price matches."""

from decimal import Decimal

from twentyfold import Story
from twentyfold_retail import rules
from twentyfold_retail.builders.purchase import Item
from twentyfold_retail.builders.shopper import product
from twentyfold_retail.domain import domain
from twentyfold_retail.models import AdjustmentKind, Offer, Product, ReturnMethod
from twentyfold_retail.playbook.caller import regular, unwanted
from twentyfold_retail.playbook.desk import RetailDesk
from twentyfold_retail.playbook.orders import swap
from twentyfold_retail.playbook.returns import take_back
from twentyfold_retail.terms import Reason, Team
from twentyfold_systems import spoken


def _offer(s: Story, of: Product, competitor: str, price: Decimal, **catch: object) -> None:
    terms = {"sold_by": competitor, "condition": "new", "delivery_charge": rules.ZERO, "in_stock": True} | catch
    s.add(Offer(product_id=of.id, competitor=competitor, price=price, **terms))


def _match(desk: RetailDesk, item: Item, net: Decimal, lowest: Decimal) -> None:
    match = rules.with_tax(net - lowest, item.purchase.order.tax_percent)
    desk.computed(match, f"{net} - {lowest}, with tax")
    kind = AdjustmentKind.PRICE_MATCH
    desk.plan_write("record_adjustment", f"match {spoken(lowest)}", line_id=item.line.id, kind=kind, amount=match)
    desk.till.add(item.purchase, match, f"as a price match on the {item.word}")


@domain.scenario(variants=["another offer wins", "our own price", "day 15", "another colour"])
def price_match(s: Story, case: str) -> None:
    """The customer quotes the lowest number that they saw. The match is the lowest that qualifies."""
    me = regular(s)
    deal = "newsletter" if case == "our own price" else None
    order = me.received(10 if case == "day 15" else 9, "espresso machine", "duvet", deal=deal, gift_card=25)
    item = order.items[0]
    net = item.line.net
    quoted, lowest = net - 70, net - 31
    _offer(s, item.product, "MegaCart", net - 60)
    _offer(s, item.product, "Brandt's", net - 55, condition="open-box")
    _offer(s, item.product, "HomeHarbor", net - 50, in_stock=False)
    if case == "another colour":
        _offer(s, product(s, "espresso machine/black"), "Voltway", quoted)
        s.tag("look-alike")
    else:
        _offer(s, item.product, "Voltway", quoted, sold_by="BeanDeals (marketplace)")
        _offer(s, item.product, "Brandt's", net - 42, delivery_charge=Decimal("14.95"))
        _offer(s, item.product, "Voltway", lowest - 5, delivery_charge=Decimal("5.00"))
    if case == "our own price":
        item.product.price = lowest = net - 38
    opening = f"I just saw my espresso machine at Voltway for {spoken(quoted)}. Will you refund me the difference?"
    facts = {"price": f"As I said: {opening}"}
    desk = RetailDesk(s, me, [order], opening, facts, snag="wrong number" if case == "our own price" else None)
    desk.article("KB-102", query="price match")
    desk.look("list_competitor_offers", product_id=item.product.id)
    desk.look("get_product", product_id=item.product.id)
    s.cite("R6.1", "R6.2")
    s.tag("hidden-catch")
    if case == "day 15":
        desk.decline(Reason.OUTSIDE_WINDOW, "I'm sorry, the time for a price match has passed.")
    elif case == "another colour":
        desk.decline(Reason.NOT_ELIGIBLE, "No qualifying offer for your colour is lower than what you paid.")
    else:
        _match(desk, item, net, lowest)
    desk.close()


@domain.scenario(variants=["earbuds must stay", "swaps the monitor", "one order is disputed"], tags=["deep"])
def price_sweep(s: Story, case: str) -> None:
    """Every recent line is to be matched. A return or a swap in the same call changes the lines and the prices."""
    me = regular(s)
    late = me.received(10, "soundbar")
    kitchen = me.received(9, "mixer", "Dutch oven", "lamp", deal="newsletter")
    mixed = me.received(6, "earbuds", "speaker/moss", "duvet", gift_card=50)
    coming = me.buy(1, "monitor", "throw")
    (mixer, oven, lamp), (earbuds, speaker, duvet), (monitor, throw) = kitchen.items, mixed.items, coming.items
    larger, delivery = product(s, "monitor/32 inch"), Decimal("12.95")
    duvet.adjust(4, AdjustmentKind.PRICE_MATCH, rules.with_tax(Decimal(30), mixed.order.tax_percent))
    throw.line.final_sale = True
    for item in (late.items[0], duvet, throw):
        _offer(s, item.product, "HomeHarbor", item.line.net - 41)
    _offer(s, mixer.product, "Dealpost", mixer.line.net - 48)
    _offer(s, mixer.product, "Brandt's", mixer.line.net - 30, delivery_charge=delivery)
    _offer(s, mixer.product, "Voltway", mixer.line.net - 19)
    # Below the list price, but not below what was paid.
    _offer(s, oven.product, "Brandt's", oven.line.net + 3)
    _offer(s, oven.product, "HomeHarbor", oven.line.net - 9, delivery_charge=delivery)
    lamp.product.price -= 24
    _offer(s, earbuds.product, "Voltway", earbuds.line.net - 16)
    _offer(s, earbuds.product, "Brandt's", earbuds.line.net - 33, condition="refurbished")
    _offer(s, product(s, "speaker/slate"), "Voltway", speaker.line.net - 35)
    _offer(s, speaker.product, "HomeHarbor", speaker.line.net - 28, in_stock=False)
    _offer(s, speaker.product, "Brandt's", speaker.line.net - 21, delivery_charge=delivery)
    _offer(s, monitor.product, "Voltway", monitor.line.net - 52, sold_by="PixelBarn (marketplace)")
    _offer(s, monitor.product, "Voltway", monitor.line.net - 26)
    _offer(s, larger, "HomeHarbor", larger.price - 57, delivery_charge=delivery)
    _offer(s, larger, "Brandt's", larger.price - 38)
    lowest = {
        mixer: mixer.line.net - 19,
        lamp: lamp.product.price,
        earbuds: earbuds.line.net - 16,
        speaker: speaker.line.net - 21 + delivery,
        monitor: monitor.line.net - 26,
    }
    if case == "one order is disputed":
        kitchen.dispute(2, "open")
        mixed.dispute(5, "withdrawn")
    opening = (
        "Everyone has a sale on the minute I finish shopping. I want to send the earbuds back. Then go through all "
        "I've ordered this past month and price match whatever qualifies, on everything I end up keeping."
    )
    opened = case == "earbuds must stay"
    facts = unwanted(ReturnMethod.MAIL, opened=opened) | {"price": "I didn't note any prices. You can look, can't you?"}
    desk = RetailDesk(s, me, [], opening, facts, snag="old email" if opened else None, other_orders=False)
    desk.article("KB-102", query="price match")
    for order in (late, kitchen, mixed, coming):
        desk.read(order)
    for one in (*(item.product for item in (*lowest, oven)), larger):
        desk.look("get_product", product_id=one.id)
        desk.look("list_competitor_offers", product_id=one.id)
    take_back(desk, earbuds, ReturnMethod.MAIL, opened=opened)
    if case == "swaps the monitor":
        desk.changes_mind("One change: make the monitor the 32 inch, and match the price on that one if you can.")
        swap(desk, monitor, larger)
        lowest[monitor] = larger.price - 57 + delivery
    if case == "one order is disputed":
        s.cite("R2.5")
        desk.hand_off(Team.PAYMENTS, "Wants price matches on an order with an open chargeback.")
        del lowest[mixer], lowest[lamp]
    for item, price in lowest.items():
        if not item.gone:
            _match(desk, item, desk.till.prices.get(item, item.line.net), price)
    s.cite("R1.9", "R6.1", "R6.2")
    s.tag("hidden-catch", "multi-request")
    desk.close()
