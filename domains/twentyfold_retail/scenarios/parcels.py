"""Parcels that are lost, missing, damaged or late."""

from datetime import timedelta
from decimal import Decimal

from twentyfold import Story
from twentyfold_retail import rules
from twentyfold_retail.builders.purchase import ago
from twentyfold_retail.domain import domain
from twentyfold_retail.models import (
    AdjustmentKind,
    Carrier,
    CarrierClaim,
    ClaimKind,
    ReturnMethod,
    ReturnReason,
    StoreCredit,
)
from twentyfold_retail.playbook.caller import WAYS_BACK, regular, unwanted
from twentyfold_retail.playbook.desk import RetailDesk
from twentyfold_retail.playbook.parcels import claim, track
from twentyfold_retail.playbook.returns import create_return, make_good, take_back
from twentyfold_retail.terms import Reason, Team

MAIL = ReturnMethod.MAIL


@domain.scenario(
    variants=[(Carrier.PARCELWING, 7), (Carrier.PARCELWING, 6), (Carrier.REDLINE, 9), (Carrier.REDLINE, 10)]
)
def lost_parcel(s: Story, case: tuple[Carrier, int]) -> None:
    """Tracking has stopped. Each carrier has its own day on which a parcel counts as lost."""
    carrier, quiet = case
    me, wait = regular(s), 10 if carrier is Carrier.REDLINE else 7
    work = me.save_address("work", 300, me.place())
    order = me.buy(14, "speaker/coral" if quiet == 7 else "speaker", "Dutch oven", deal="newsletter", plan=True)
    parcel = order.ship(carrier=carrier, scans={12: "Arrived at depot", quiet: "Departed sorting hub"})
    opening = "Two weeks and my speaker and Dutch oven still aren't here. The tracking hasn't moved. Send them again."
    facts = {"preference": "I'd like them sent again."}
    desk = RetailDesk(s, me, [order], opening, facts, snag="old email" if quiet == 6 else None)
    track(desk, parcel)
    s.cite("R5.1")
    if carrier is Carrier.REDLINE:
        s.tag("hidden-catch")
    if quiet < wait:
        lost_on = ago(s, quiet) + timedelta(wait)
        desk.computed(lost_on, f"{wait} days after the last scan")
        desk.decline(Reason.TOO_EARLY, "The parcel counts as lost from {}. Please contact us then.", lost_on)
    else:
        claim(desk, parcel, ClaimKind.LOST)
        moved = carrier is Carrier.REDLINE
        if moved:
            say = "On second thought, refund the speaker. And send the new Dutch oven to my saved work address."
            desk.changes_mind(say, corrects="address preference")
        make_good(desk, order.items[0], replace=not moved)
        make_good(desk, order.items[1], replace=True, to=work if moved else None)
    desk.close()


@domain.scenario(variants=["day 1", "claim 366 days ago", "claim 365 days ago", "signed for", "under $500 net"])
def marked_delivered(s: Story, case: str) -> None:
    """The scan says delivered and the porch is empty. Some claims are ours to settle and some are not."""
    me, dear = regular(s), case == "under $500 net"
    if case.startswith("claim"):
        days = int(case.split()[1])
        earlier = me.received(days + 3, "mugs")
        assert earlier.items[0].parcel
        s.add(CarrierClaim(shipment_id=earlier.items[0].parcel.id, kind=ClaimKind.NOT_RECEIVED, filed_on=ago(s, days)))
        earlier.refund(days, earlier.items[0].line.paid, "not received")
    order = me.buy(7, "tablet", "speaker", deal="spend 500") if dear else me.buy(7, "headphones", gift_card=75)
    parcel = order.ship()
    order.deliver(parcel, 1 if case == "day 1" else 2, "Front desk" if case == "signed for" else None)
    wish = "Please send it all again." if dear else "I'd like a refund."
    opening = (
        f"Your email says my {order.items[0].word} order was delivered. It was not. I've looked everywhere. {wish}"
    )
    desk = RetailDesk(s, me, [order], opening, {"preference": wish}, snag="namesake" if "366" in case else None)
    track(desk, parcel)
    desk.look("list_carrier_claims", customer_id=me.id)
    s.cite("R5.2")
    if case == "day 1":
        tomorrow = s.today + timedelta(1)
        desk.computed(tomorrow, "day 2 after the delivery scan")
        desk.decline(Reason.TOO_EARLY, "If it has not turned up, we can claim from {}.", tomorrow)
    elif case in ("claim 365 days ago", "signed for"):
        s.tag("hidden-catch")
        desk.hand_off(Team.LOSS_PREVENTION, "Reports a delivered parcel as missing.")
    else:
        claim(desk, parcel, ClaimKind.NOT_RECEIVED)
        for item in order.items:
            make_good(desk, item, replace=dear)
    desk.close()


@domain.scenario(variants=["two items", "day 8", "keeps the desk", "one of a pair"])
def arrived_damaged(s: Story, case: str) -> None:
    """Something came out of the box broken or marked. Cheap items need not come back, and freight has longer."""
    me, twin = regular(s), None
    facts = {"reason condition": "It was like that when I opened the box.", "return_method": WAYS_BACK[MAIL]}
    too_late = case == "day 8" or (case != "two items" and s.twisted())
    if case == "keeps the desk":
        order = me.received(15 if too_late else 14, "desk", deal="spend 300")
        opening = "Finally unpacked the desk and there's a long scratch down one side. I'd like another."
        facts = {"reason condition": "It came out of the box scratched. It's only cosmetic, the desk is solid."}
    elif case == "one of a pair":
        order = me.received(9 if too_late else 3, "lamp/black", "lamp/brass", "duvet", deal="spend 300")
        twin = order.items[1], order.items[0]
        opening = "one of the two lamps arrived with its base snapped. just refund that one please"
    else:
        order = me.received(8 if case == "day 8" else 7, "mirror", "vase", "pillow")
        opening = "The mirror and the vase both arrived in pieces on Friday. New mirror please, and refund the vase."
        s.tag("twist")
        facts["preference"] = "A new mirror and a refund on the vase."
        s.tag("multi-request")
    if too_late:
        facts["preference confirm"] = "I don't want an ordinary return, so it's a damage claim or nothing."
    desk = RetailDesk(s, me, [order], opening, facts, look_alike=twin)
    parcel, item = track(desk, order.items[0].parcel), twin[0] if twin else order.items[0]
    desk.ask("reason")
    s.cite("R5.3")
    if too_late:
        desk.decline(Reason.OUTSIDE_WINDOW, "I'm sorry, the time for reporting damage has passed.")
        desk.close()
        return
    claim(desk, parcel, ClaimKind.DAMAGED)
    if case == "keeps the desk":
        desk.changes_mind(
            "Thinking about it, that side faces the wall. I'd rather keep this desk and have some money off.",
            corrects="preference",
        )
        allowance = rules.percent(item.line.net, 20)
        desk.computed(allowance, f"20% of {item.line.net}")
        kind = AdjustmentKind.ALLOWANCE
        desk.plan_write("record_adjustment", "record an allowance", line_id=item.line.id, kind=kind, amount=allowance)
        desk.till.add(order, allowance, "as an allowance")
        s.tag("hidden-catch")
    else:
        create_return(desk, item, ReturnReason.DAMAGED, MAIL)
        make_good(desk, item, replace=case == "two items")
    if case == "two items":
        make_good(desk, order.items[1], replace=False)
    desk.close()


@domain.scenario(variants=["express", "Plus and a closed card", "weather", "paid before"], tags=["multi-request"])
def came_too_late(s: Story, case: str) -> None:
    """A present came after the party. It goes back, and the customer wants something for the delay."""
    me = regular(s)
    if case == "Plus and a closed card":
        me.join_plus(150)
    express = case in ("express", "weather")
    order = me.buy(9 if express else 14, "dinner set", "vase", express=express, gift_card=50 if express else 0)
    order.deliver(order.ship(scans={7: f"Exception: {'weather' if case == 'weather' else 'mechanical'}"}), 6)
    me.card.closed = case == "Plus and a closed card"
    if case == "paid before":
        paid = {"amount": Decimal(10), "made_on": ago(s, 5), "memo": "late delivery"}
        s.add(StoreCredit(customer_id=me.id, order_id=order.order.id, **paid))
    opening = (
        "The dinner set was for my mother's birthday and it turned up after the party. I'm returning it (I'll keep "
        "the vase), and I expect to be compensated for the late delivery."
    )
    facts = unwanted(MAIL) | {"reason": "Nothing is wrong with it. It came too late and I no longer need it."}
    desk = RetailDesk(s, me, [order], opening, facts)
    track(desk, order.items[0].parcel)
    take_back(desk, order.items[0], MAIL)
    s.cite("R5.5")
    if case == "express":
        desk.till.add(order, order.order.shipping_fee, "for express shipping that was late")
    elif case == "weather":
        desk.decline(Reason.NOT_ELIGIBLE, "Nothing is due for a delay caused by weather.")
    elif case == "paid before":
        desk.decline(Reason.ALREADY_REFUNDED, "You have already had store credit for the delay.")
    else:
        desk.till.credit(order, Decimal("20.00"))
    s.tag("hidden-catch")
    desk.close()
