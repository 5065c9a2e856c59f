"""Orders that have not arrived: cancelling, swapping, stopping and redirecting them."""

from twentyfold import Story
from twentyfold_retail.builders.diary import slot_in
from twentyfold_retail.builders.shopper import Shopper, product
from twentyfold_retail.catalogue import CITIES
from twentyfold_retail.domain import domain
from twentyfold_retail.models import Carrier, Crew, ReturnMethod
from twentyfold_retail.playbook.caller import regular, unwanted
from twentyfold_retail.playbook.desk import RetailDesk
from twentyfold_retail.playbook.orders import cancel, intercept, redirect, swap
from twentyfold_retail.playbook.parcels import track
from twentyfold_retail.playbook.returns import take_back
from twentyfold_retail.terms import Reason, Team

STORE = ReturnMethod.STORE


@domain.scenario(variants=["everything", "keeps one after all", "closed card"])
def cancel_order(s: Story, case: str) -> None:
    """A washer and dryer are cancelled before they ship, and with them whatever was sold alongside."""
    me = regular(s)
    slot = slot_in(s, 9, me.state, Crew.PLUMBING)
    gift_card = 150 if case == "closed card" else 0
    order = me.buy(1, "washer", "dryer", deal="spend 500", plan=True, install=slot, gift_card=gift_card)
    me.card.closed = case == "closed card"
    desk = RetailDesk(s, me, [order], "The house purchase fell through. Please cancel yesterday's washer and dryer.")
    if case == "keeps one after all":
        desk.changes_mind("Actually, our old dryer is dying anyway. Keep the dryer coming and cancel only the washer.")
    cancel(desk, *order.items[: 1 if case == "keeps one after all" else 2])
    desk.close()


@domain.scenario(variants=["bigger", "sold out", "owes us"], tags=["multi-request"])
def swap_and_cancel(s: Story, case: str) -> None:
    """One item is swapped and another dropped. The new price decides the promotion, and only the net is settled."""
    me = regular(s)
    names, wanted = {
        "bigger": (("monitor", "throw"), "monitor/32 inch"),
        "owes us": (("tablet", "vase"), "tablet/256 GB"),
        "sold out": (("mixer", "knife set"), "mixer/pistachio"),
    }[case]
    order = me.buy(1, *names, deal="spend 500" if case == "sold out" else "spend 300")
    changed, dropped = order.items
    parcel = order.ship(dropped, carrier=Carrier.REDLINE) if case != "sold out" and s.twisted() else None
    facts = {"preference confirm": "If you don't have pistachio, make it copper."} if case == "sold out" else {}
    if case == "owes us":
        facts = {"payment": f"Use my {me.save_card('Mastercard').name}, not the card that I ordered with."}
        me.card = me.cards[-1]
    opening = (
        f"Two changes to yesterday's order if it's not too late: make the {changed.word} the "
        f"{wanted.partition('/')[2]} one, and take off the {dropped.word}."
    )
    desk = RetailDesk(s, me, [order], opening, facts, snag="wrong number" if case == "bigger" else None)
    swap(desk, changed, product(s, wanted))
    if case == "sold out":
        swap(desk, changed, product(s, "mixer/copper"))
    if parcel:
        track(desk, parcel)
        s.cite("R4.3")
        desk.decline(Reason.ALREADY_SHIPPED, f"The {dropped.word} has shipped, and its carrier cannot turn it round.")
    else:
        cancel(desk, dropped)
    desk.close()


@domain.scenario(variants=["whole order", "wrong carrier", "keeps part"])
def stop_the_parcel(s: Story, case: str) -> None:
    """The customer cancels what has already left. Only one carrier can turn a parcel round, and only all of it."""
    me = regular(s)
    order = me.buy(2, "vacuum", "side table", deal="spend 300", plan=case == "whole order")
    parcel = order.ship(carrier=Carrier.REDLINE if case == "wrong carrier" else Carrier.PARCELWING)
    desk = RetailDesk(
        s, me, [order], "Please cancel my whole order. I only ordered on Sunday so it can't have gone out yet."
    )
    track(desk, parcel)
    s.cite("R4.3")
    if case == "keeps part":
        desk.changes_mind(
            "Oh, but I do need the side table this week, so that has to keep coming. Cancel just the vacuum."
        )
        desk.decline(Reason.ALREADY_SHIPPED, "Both are in one parcel, so I cannot stop the vacuum alone.")
    elif case == "wrong carrier":
        desk.plan_refused("intercept_shipment", shipment_id=parcel.id)
        desk.decline(Reason.ALREADY_SHIPPED, "It has shipped, and this carrier cannot turn it round.")
    else:
        intercept(desk, *order.items)
    desk.close()


def _written(place: dict[str, str]) -> str:
    return "{street}, {city}, {state} {zip_code}".format(**place)


@domain.scenario(variants=["new address", "saved 30 days ago", "saved 29 days ago", "another state"])
def change_address(s: Story, case: str) -> None:
    """Two orders should go somewhere else. Each is judged by its own value and by whether it has left."""
    me = regular(s)
    large = me.buy(2, {"new address": "armchair", "another state": "desk"}.get(case, "range"))
    small = me.buy(1, "lamp")
    place = me.place()
    opening = f"I won't be at home after all. Can you send my {large.items[0].word} and my lamp somewhere else?"
    facts = {"address": f"Send them to {_written(place)}."}
    if case == "new address":
        small.ship()
    else:
        older = me.save_address("work", 400, me.place())
        saved = me.save_address("work", {"saved 30 days ago": 30, "saved 29 days ago": 29}.get(case, 75), place)
        s.look_alike(saved.id, older.id)
        s.tag("look-alike")
    if case == "another state":
        far = me.place(next(state for state in CITIES if state != me.state))
        opening = "I'm staying with my sister for a while. Please send my new desk to her instead."
        facts = {
            "address": f"She's at {_written(far)}.",
            "preference confirm": f"If it can't go to my sister, send it to my office at {place['street']}.",
        }
    desk = RetailDesk(s, me, [large] if case == "another state" else [large, small], opening, facts)
    desk.ask("address")
    desk.look("get_customer", customer_id=me.id)
    s.cite("R4.4")
    if case == "another state":
        desk.decline(Reason.NOT_ELIGIBLE, "An order cannot be moved to another state.")
        desk.ask("preference")
        redirect(desk, large, saved)
        desk.close()
        return
    s.tag("multi-request")
    if case == "new address":
        number, street = place["street"].split(" ", 1)
        place["street"] = f"{int(number) + 20} {street}"
        desk.changes_mind(
            f"Sorry, I gave you the wrong house number. It's {_written(place)}.",
            {"address": f"Send them to {_written(place)}."},
        )
        redirect(desk, large, desk.plan_write("add_address", "save that address", customer_id=me.id, **place))
        desk.decline(Reason.ALREADY_SHIPPED, "The lamp has already shipped to your home.")
    else:
        redirect(desk, small, saved)
        if case == "saved 30 days ago":
            redirect(desk, large, saved)
        else:
            desk.hand_off(Team.LOSS_PREVENTION, "Wants a large order sent to a recently saved address.")
        s.tag("hidden-catch")
    desk.close()


@domain.scenario(variants=["same item", "insists", "afterthought"], tags=["multi-request"])
def partners_order(s: Story, case: str) -> None:
    """The caller deals with an order of their own, and with a partner's."""
    me = regular(s)
    partner = Shopper(s, surname=me.name.split()[1])
    theirs = partner.buy(1, "speaker/moss", "mugs")
    other = f"my partner {partner.name}'s order {theirs.order.id}"
    s.never_tell(theirs.order.total)
    if case == "same item":
        mine = me.buy(1, "speaker", "pillow")
        opening = (
            f"We each ordered a speaker and then got one as a gift. Cancel the speaker on my order and on {other}."
        )
        desk = RetailDesk(s, me, [mine], opening)
        cancel(desk, mine.items[0])
        s.look_alike(mine.items[0].line.id, theirs.items[0].line.id)
        s.tag("look-alike")
    else:
        mine = me.received(
            33 if case == "afterthought" and s.twisted() else 15, "side table", "vase", deal="newsletter"
        )
        mine.items[0].line.final_sale = case == "insists" and s.twisted()
        opening = "I'd like to return my side table." + (f" And please cancel {other}." if case == "insists" else "")
        desk = RetailDesk(s, me, [mine], opening, unwanted(STORE))
        take_back(desk, mine.items[0], STORE)
    if case == "insists":
        desk.changes_mind(
            "We share a bank account and I have their full permission. Cancel theirs too. My return stands."
        )
    if case == "afterthought":
        desk.afterthought(theirs, f"Oh, one more thing. Cancel {other}, they asked me to.", {})
    desk.read(theirs)
    s.cite("R1.2")
    desk.decline(Reason.NOT_ACCOUNT_HOLDER, "Your partner will need to contact us about their own order.")
    desk.close()
