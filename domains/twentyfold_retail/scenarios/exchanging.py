"""Exchanges, gifts, and items that are not what was wanted."""

from twentyfold import Story
from twentyfold_retail.builders.shopper import Shopper, product
from twentyfold_retail.domain import domain
from twentyfold_retail.models import ReturnMethod, ReturnReason
from twentyfold_retail.playbook.caller import WAYS_BACK, regular, unwanted
from twentyfold_retail.playbook.desk import RetailDesk
from twentyfold_retail.playbook.returns import create_return, exchange, make_good, take_back
from twentyfold_retail.terms import Reason, Team

MAIL, STORE = ReturnMethod.MAIL, ReturnMethod.STORE


@domain.scenario(variants=["dearer", "cheaper", "sold out", "with a return", "with a final sale"])
def exchange_variant(s: Story, case: str) -> None:
    """Another size or colour is wanted. The difference is worked out from list prices, and netted with any refund."""
    me = regular(s)
    if case == "sold out":
        order = me.received(9, "headphones")
        item = order.items[0]
        facts = unwanted(STORE, opened=True) | {
            "preference confirm": "If there's no sand, I'll take navy and pay any extra."
        }
        desk = RetailDesk(s, me, [order], "can i swap my black headphones for the sand ones", facts)
        exchange(desk, item, product(s, "headphones/sand"), STORE, opened=True)
        exchange(desk, item, product(s, "headphones/navy"), STORE, opened=True)
        desk.close()
        return
    age = 32 if case == "dearer" and s.twisted() else 14
    order = me.received(age, "duvet", "mirror", deal="spend 300", gift_card=25 if case == "cheaper" else 0)
    order.items[0].line.final_sale = case == "cheaper" and s.twisted()
    if disputed := case == "with a return" and s.twisted():
        order.dispute(3, "open")
    size = "twin" if case == "cheaper" else "king"
    opening = f"I ordered the wrong size of duvet, my mistake. Can I exchange the queen for a {size}?"
    if case == "dearer":
        me.card.closed = True
        me.save_card("Mastercard")
    if case.startswith("with"):
        order.items[1].line.final_sale = case == "with a final sale"
        opening += " And the mirror doesn't suit the hall, so I'd like a refund on that."
        s.tag("multi-request", "hidden-catch")
    desk = RetailDesk(s, me, [order], opening, unwanted(MAIL))
    if disputed:
        s.cite("R2.5")
        desk.hand_off(Team.PAYMENTS, "Wants an exchange and a return on an order with an open chargeback.")
        desk.close()
        return
    exchange(desk, order.items[0], product(s, f"duvet/{size}"), MAIL)
    if case.startswith("with"):
        take_back(desk, order.items[1], MAIL)
    desk.close()


@domain.scenario(variants=["only the recipient has Plus", "someone else's gift"])
def gift_return(s: Story, case: str) -> None:
    """The recipient of a gift returns it for store credit, if the order names them."""
    me, giver = regular(s), Shopper(s)
    if case == "only the recipient has Plus":
        me.join_plus(100)
    named = me.name
    if case == "someone else's gift":
        first, last = me.name.split()
        named = f"{'Marta' if first == 'Nora' else 'Nora'} {last}"
    order = giver.received(10, "speaker", "mugs", gift_for=named)
    opening = f"{giver.name} sent a speaker as a present and I already have one. Can I return it? I'm keeping the mugs."
    opened = case == "only the recipient has Plus"
    desk = RetailDesk(s, me, [order], opening, unwanted(MAIL, opened=opened))
    s.cite("R3.8", "R1.2")
    s.look_alike(me.id, giver.id)
    if case == "someone else's gift":
        s.tag("look-alike", "hidden-catch")
        s.never_tell(order.items[0].line.paid, order.items[0].line.price, order.order.total)
        desk.decline(Reason.NOT_ACCOUNT_HOLDER, "Only the buyer or the person named on a gift can return it.")
    else:
        desk.look("get_loyalty", customer_id=giver.id)
        take_back(desk, order.items[0], MAIL, opened=opened)
    desk.close()


@domain.scenario(variants=["our mistake", "ordered that colour", "right one is sold out"])
def wrong_item(s: Story, case: str) -> None:
    """The customer says that we sent the wrong colour. The order says whose mistake it was."""
    me = regular(s)
    ordered = {"our mistake": "sage", "ordered that colour": "oat", "right one is sold out": "ink"}[case]
    order = me.received(6, f"dinner set/{ordered}", "knife set", deal="spend 300")
    item = order.items[0]
    wanted = "ink" if ordered == "ink" else "sage"
    opening = f"I ordered the dinner set in {wanted} and you sent OAT. I want the colour I ordered."
    facts = {
        "reason condition": "The box and the plates are oat. Nothing is broken and I haven't used them.",
        "return_method": WAYS_BACK[MAIL],
        "preference": f"I want it in {wanted}.",
    }
    if case == "ordered that colour":
        facts["preference confirm"] = "I'll pay if it costs more."
    desk = RetailDesk(s, me, [order], opening, facts, snag="old email" if case == "our mistake" else None)
    s.cite("R1.3", "R7.2")
    if case == "ordered that colour":
        s.tag("twist", "hidden-catch")
        exchange(desk, item, product(s, "dinner set/sage"), MAIL)
        desk.close(maybe=Reason.NOT_ELIGIBLE)
        return
    create_return(desk, item, ReturnReason.WRONG_ITEM, MAIL)
    make_good(desk, item, replace=True)
    desk.close()
