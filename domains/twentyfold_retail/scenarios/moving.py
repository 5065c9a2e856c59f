"""A customer calls off everything at once, and each parcel is at a different stage."""

from twentyfold import Story
from twentyfold_retail.builders.diary import slot_in
from twentyfold_retail.domain import domain
from twentyfold_retail.models import Carrier, ClaimKind, Crew, ShipmentStatus
from twentyfold_retail.playbook.caller import regular
from twentyfold_retail.playbook.desk import RetailDesk
from twentyfold_retail.playbook.orders import cancel, intercept
from twentyfold_retail.playbook.parcels import claim, track
from twentyfold_retail.playbook.returns import make_good
from twentyfold_retail.terms import Reason, Team


@domain.scenario(variants=["one parcel is lost", "keeps the throw", "one order is disputed"], tags=["deep"])
def call_it_all_off(s: Story, case: str) -> None:
    """Everything undelivered is cancelled, intercepted, claimed or kept, and what is kept decides a promotion."""
    me = regular(s)
    stalled = me.buy(13, "knife set", "mugs")
    quiet = 6 if case == "keeps the throw" else 7
    stalled.ship(scans={11: "Arrived at depot", quiet: "Departed sorting hub"})
    if case == "one order is disputed":
        stalled.dispute(2, "open")
    me.received(1, "pillow")
    nearly = me.buy(5, "lamp", "vase")
    nearly.ship(nearly.items[0], scans={0: "Out for delivery"}).status = ShipmentStatus.OUT_FOR_DELIVERY
    nearly.ship(nearly.items[1], scans={2: "Arrived at depot"})
    split = me.buy(3, "vacuum/pet", "throw", "side table", "mirror", deal="spend 500", plan=True, gift_card=100)
    vacuum, throw, table, mirror = split.items
    split.ship(vacuum, throw, scans={1: "Arrived at depot"})
    split.ship(table, carrier=Carrier.REDLINE)
    waiting = me.buy(1, "dishwasher", install=slot_in(s, 9, me.state, Crew.PLUMBING))
    opening = (
        "The landlord has pulled out and we're not moving after all. Cancel everything of mine that hasn't been "
        "delivered yet and give me my money back. Whatever you can't stop I suppose I'll keep."
    )
    facts = {"preference": "Money back for all you can stop or can't find. Don't send anything again."}
    desk = RetailDesk(s, me, [], opening, facts, other_orders=False)
    for order in (stalled, nearly, split, waiting):
        desk.read(order)
        for item in order.items:
            if item.parcel:
                track(desk, item.parcel)
    if case == "keeps the throw":
        desk.changes_mind(
            "Oh, except the throw. That's a present, so it has to keep coming. Stop all else that you can."
        )
        intercept(desk, *stalled.items)
    else:
        intercept(desk, vacuum, throw)
    if case == "one parcel is lost":
        claim(desk, track(desk, stalled.items[0].parcel), ClaimKind.LOST)
        for item in stalled.items:
            make_good(desk, item, replace=False)
    if case == "one order is disputed":
        desk.hand_off(Team.PAYMENTS, "Wants to cancel an order with an open chargeback.")
    intercept(desk, nearly.items[1])
    cancel(desk, mirror)
    cancel(desk, *waiting.items)
    desk.decline(Reason.ALREADY_SHIPPED, "The other parcels cannot be stopped.")
    s.cite("R2.5", "R5.1")
    s.tag("hidden-catch", "multi-request")
    desk.close()
