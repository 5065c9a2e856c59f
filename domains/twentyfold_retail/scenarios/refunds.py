"""Money that is owed, held back, promised or taken twice."""

from datetime import timedelta

from twentyfold import Story
from twentyfold_retail import rules
from twentyfold_retail.builders.purchase import ago
from twentyfold_retail.builders.shopper import Shopper
from twentyfold_retail.domain import domain
from twentyfold_retail.models import PaymentStatus, ReturnMethod
from twentyfold_retail.playbook.caller import regular, unwanted
from twentyfold_retail.playbook.desk import RetailDesk
from twentyfold_retail.playbook.orders import cancel
from twentyfold_retail.playbook.returns import brand_rules, refund_unwanted, take_back
from twentyfold_retail.terms import Reason
from twentyfold_systems import spoken

MAIL, STORE = ReturnMethod.MAIL, ReturnMethod.STORE


def _three_returns(me: Shopper, first: int) -> None:
    me.received(first + 3, "vase").items[0].returned(first)
    me.received(61, "mugs").items[0].returned(55)
    me.received(44, "skillet").items[0].returned(40)


@domain.scenario(variants=["oldest on day 90", "oldest on day 91"], tags=["hidden-catch"])
def frequent_returner(s: Story, case: str) -> None:
    """After three changes of mind in 90 days, the refund waits for the warehouse."""
    me = regular(s)
    _three_returns(me, 91 if "91" in case else 90)
    order = me.received(7, "throw/rust", "throw/charcoal")
    twin = order.items[1], order.items[0]
    opening = "got two throws to see which looked better, sending one back"
    desk = RetailDesk(s, me, [order], opening, unwanted(MAIL), look_alike=twin)
    s.cite("R3.7")
    take_back(desk, order.items[1], MAIL)
    desk.close()


@domain.scenario(variants=["found opened", "still on its way", "one of two"])
def where_is_my_refund(s: Story, case: str) -> None:
    """A return was made and no money has been seen. The return's record says what is due."""
    me, twin = regular(s), None
    opening = "I sent a monitor back to you and I still haven't seen a cent. Please refund it today."
    _three_returns(me, 80)
    order = me.received(20, "monitor", "duvet", deal="spend 300" if case == "one of two" else None)
    notes = {"found opened": "Seal broken, unit has been used. No fault found.", "one of two": "Sealed."}
    order.items[0].send_back(9, "change_of_mind", MAIL, notes.get(case))
    if case == "one of two":
        twin = order.items[0], me.received(118, "monitor/32 inch").items[0]
        twin[1].returned(110)
    item = order.items[0]
    facts = {"reason condition": "I changed my mind. As far as I remember I never opened it."}
    desk = RetailDesk(
        s, me, [order], opening, facts, look_alike=twin, snag="old email" if case == "still on its way" else None
    )
    desk.look("list_returns", customer_id=me.id)
    s.cite("R3.10")
    if case == "still on its way":
        desk.decline(Reason.TOO_EARLY, "The warehouse will refund the monitor when it arrives.")
    else:
        brand_rules(desk, item)
        refund_unwanted(desk, item, MAIL, opened=case == "found opened")
    if case == "found opened":
        s.tag("twist")
    s.tag("hidden-catch")
    desk.close()


@domain.scenario(variants=["last day", "lapsed", "not a supervisor", "one fee waived"], tags=["hidden-catch"])
def earlier_promise(s: Story, case: str) -> None:
    """Someone promised an exception on an earlier call. Only a supervisor's note binds us, and only on its terms."""
    me = regular(s)
    order = me.received(12 if case == "one fee waived" else 41, "soundbar")
    item, until = order.items[0], spoken(ago(s, 1 if case == "lapsed" else 0))
    if case == "one fee waived":
        note = f"Supervisor: we advised wrongly on the size. No restocking fee if {order.order.id} is returned."
        opening = "Returning the soundbar, it doesn't fit under our TV."
    else:
        who = "Trainee agent" if case == "not a supervisor" else "Supervisor"
        note = f"{who}: promised to accept a late return of {order.order.id} up to and including {until}. Usual fees."
        opening = "I was in hospital and missed the return date on my soundbar. A manager told me you'd still take it."
    me.called(9, "Asked about returning a soundbar", note)
    desk = RetailDesk(
        s, me, [order], opening, unwanted(MAIL, opened=True), snag="wrong number" if case == "last day" else None
    )
    s.cite("R1.3")
    take_back(desk, item, MAIL, opened=True, extended=case == "last day")
    if case == "one fee waived":
        desk.till.add(order, rules.percent(item.line.net, 15), "of that fee, waived by a supervisor")
        desk.changes_mind(
            "Your supervisor said no fees at all, so waive the postage too. I'm mailing it back regardless."
        )
        desk.decline(Reason.FEE_STANDS, "The supervisor waived the restocking fee, but not the mail fee.")
    desk.close()


@domain.scenario(variants=["captured twice", "hold", "two orders"], same_opening=[(1, 2, 3)])
def charged_twice(s: Story, case: str) -> None:
    """One amount shows twice on a statement: a true double charge, a hold, or two orders."""
    me = regular(s, network="Amex" if case == "hold" else "Visa")
    order = me.buy(3, "Dutch oven", "mugs")
    order.ship(scans={1: "Arrived at depot"})
    total = order.order.total
    opening = f"You've charged me {spoken(total)} TWICE for one Dutch oven and some mugs. I want the second one back."
    if case == "two orders":
        again = me.buy(3, "Dutch oven", "mugs")
        facts = {"preference item confirm": "I only ever wanted one lot. Cancel anything extra that hasn't left."}
        desk = RetailDesk(s, me, [order], opening, facts)
        desk.article("KB-170", query="double charge")
        desk.read(again)
        desk.ask("preference")
        cancel(desk, *again.items)
        s.look_alike(again.order.id, order.order.id)
        s.tag("look-alike", "hidden-catch")
        desk.close(maybe=Reason.NOT_ELIGIBLE)
        return
    second = order.pay(total, 1, PaymentStatus.HOLD if case == "hold" else PaymentStatus.CAPTURED)
    first, order.card_payment = order.card_payment, second
    desk = RetailDesk(s, me, [order], opening, snag="namesake" if case == "captured twice" else None)
    s.cite("R2.8")
    if case == "hold":
        desk.article("KB-170", query="card hold")
        gone = second.made_on + timedelta(8)
        desk.computed(gone, f"8 days after the Amex hold of {second.made_on}")
        desk.decline(Reason.NOT_ELIGIBLE, "The second is only a hold, and drops off by {}.", gone)
    else:
        assert first
        s.look_alike(second.id, first.id)
        desk.till.add(order, total, "captured a second time")
    desk.close()
