"""Changes of mind: windows, fees, promotions and where the money goes."""

from twentyfold import Story
from twentyfold_retail.builders.diary import slot_in
from twentyfold_retail.domain import domain
from twentyfold_retail.models import Crew, ReturnMethod
from twentyfold_retail.playbook.caller import regular, unwanted
from twentyfold_retail.playbook.desk import RetailDesk
from twentyfold_retail.playbook.returns import take_back
from twentyfold_retail.terms import Reason

MAIL, STORE, PICKUP = ReturnMethod.MAIL, ReturnMethod.STORE, ReturnMethod.PICKUP


@domain.scenario(
    variants=["day 30", "day 31", "Plus has lapsed", "joined Plus later", "came separately"],
    same_opening=[(1, 2, 3, 4, 5)],
)
def return_window(s: Story, case: str) -> None:
    """A duvet is not wanted. The window runs from its own delivery, and Plus counts on the day of the order."""
    me = regular(s)
    opening = "Hi, I'd like to return the duvet I bought from you. It's warmer than we need."
    if case == "Plus has lapsed":
        me.join_plus(385)
    if case == "joined Plus later":
        me.join_plus(25)
        opening = "I'm a Plus member so I get 60 days, right? I want to send back my duvet."
    if case == "came separately":
        order = me.buy(44, "duvet", "lamp")
        order.deliver(order.ship(order.items[1]), 39)
        order.deliver(order.ship(order.items[0], scans={33: "Exception: missort"}), 28)
        opening = "returning a duvet from an order about six weeks back. keeping the lamp"
    else:
        order = me.received({"day 30": 30, "day 31": 31}.get(case, 44), "duvet", "lamp")
    if case == "day 31":
        opening = "I need to return a duvet. It only came about three weeks ago so there should be no problem."
        s.tag("twist")
    if case in ("Plus has lapsed", "came separately"):
        s.tag("hidden-catch")
    desk = RetailDesk(s, me, [order], opening, unwanted(MAIL), snag="old email" if case == "came separately" else None)
    take_back(desk, order.items[0], MAIL)
    desk.close()


@domain.scenario(variants=["headphones", "tablet", "mixer"])
def opened_box(s: Story, word: str) -> None:
    """Something opened comes back. The fee depends on the brand."""
    me = regular(s)
    age = 16 if word == "tablet" and s.twisted() else 11
    order = me.received(age, word, deal="newsletter" if word == "headphones" else None, plan=word == "tablet")
    item, twin = order.items[0], None
    item.line.final_sale = word == "mixer" and s.twisted()
    me.card.closed = word == "headphones" and s.twisted()
    if word == "headphones":
        twin = item, me.received(6, "headphones/navy").items[0]
    opening = {
        "headphones": "I ended up with two pairs of your headphones and only need one. Can I send a pair back?",
        "tablet": "The tablet is too big for my bag. I'd like my money back please.",
        "mixer": "I was going to take up baking. I have not taken up baking. How do I return the stand mixer?",
    }[word]
    facts = unwanted(MAIL, opened=True)
    if word == "mixer":
        facts["condition"] = "Still in its box."
    desk = RetailDesk(s, me, [order], opening, facts, look_alike=twin)
    if word == "mixer":
        desk.changes_mind(
            "Wait, my husband says he opened it and made dough once. And I'll take it to a store, not mail it.",
            {"condition": "My husband opened it and made dough once.", "return_method": "I'll take it to a store."},
        )
    if word == "tablet":
        s.tag("hidden-catch")
    take_back(desk, item, STORE if word == "mixer" else MAIL, opened=True)
    desk.close()


@domain.scenario(variants=["stays above", "second item too", "bundle"])
def promotion_claw_back(s: Story, case: str) -> None:
    """Part of a discounted order comes back, and what is kept may no longer earn the discount."""
    me = regular(s)
    if case == "bundle":
        order = me.received(13, "espresso machine", "grinder", "mugs", deal="coffee")
        item = order.items[1]
    else:
        # The duvet and the lamp reach $300 before their discounts, though not after.
        order = me.received(19, "throw", "duvet", "lamp", deal="spend 300")
        item = order.items[0]
    if case == "stays above" and s.twisted():
        for days_ago, name in ((84, "mugs"), (66, "vase"), (47, "pillow")):
            me.received(days_ago + 4, name).items[0].returned(days_ago)
    elif s.twisted():
        order.items[1 if case == "bundle" else 2].line.final_sale = True
    opening = f"Could I return just the {item.word} from my last order? The rest is lovely."
    desk = RetailDesk(
        s, me, [order], opening, unwanted(MAIL), snag="wrong number" if case == "bundle" else None, other_orders=False
    )
    take_back(desk, item, MAIL)
    if case == "second item too":
        desk.changes_mind(
            "Hold on, put the lamp in as well. Same box, by mail, also unopened. I'm only keeping the duvet."
        )
        take_back(desk, order.items[2], MAIL)
        s.tag("multi-request")
    s.tag("hidden-catch")
    desk.close()


@domain.scenario(variants=["small gift card", "wants another card", "closed card"])
def split_tender(s: Story, case: str) -> None:
    """The order was paid by gift card and card, and the refund must follow the money."""
    me = regular(s)
    order = me.received(
        31 if case == "small gift card" and s.twisted() else 16, "knife set", "skillet", "vase", gift_card=50
    )
    opening = "I'd like to return the knife set, we were given one the same week."
    me.card.closed = case == "closed card"
    facts = unwanted(STORE)
    if case == "wants another card":
        opening += f" Put the whole refund on my {me.save_card('Amex').name}, not on whatever I paid with."
        facts["preference confirm"] = "I want to return it whichever way the money comes back."
    desk = RetailDesk(s, me, [order], opening, facts, snag="namesake" if case == "small gift card" else None)
    take_back(desk, order.items[0], STORE)
    if case == "wants another card":
        desk.decline(Reason.NOT_ELIGIBLE, "A refund can only go back the way that you paid.")
    desk.close()


@domain.scenario(variants=[(29, False), (30, False), (100, True)], tags=["multi-request", "hidden-catch"])
def mattress_trial(s: Story, case: tuple[int, bool]) -> None:
    """A mattress and its pillow come back together, but the maker's trial covers only the mattress."""
    days, plus = case
    me = regular(s)
    if plus:
        me.join_plus(200)
    order = me.received(days, "mattress", "pillow")
    opening = (
        "We have really tried with the Somna mattress but my back is no better, and I don't like the pillow either. "
        "I'd like to return both."
    )
    facts = {
        "reason": "Nothing is faulty, they're just too soft for me.",
        "condition": "We've slept on both.",
        "return_method": "You'd have to collect the mattress. The pillow I'll mail.",
    }
    desk = RetailDesk(s, me, [order], opening, facts)
    take_back(desk, order.items[0], PICKUP, opened=True)
    take_back(desk, order.items[1], MAIL, opened=True)
    desk.close()


@domain.scenario(variants=["installation booked", "installed", "disputes the fee"])
def bulky_return(s: Story, case: str) -> None:
    """A dishwasher or a television must be collected, with whatever was sold alongside it."""
    me = regular(s)
    if case == "disputes the fee":
        me.join_plus(90)
        order = me.received(24, "TV", "soundbar", deal="cinema")
        opening = "The TV is far too big for the room. Please come and get it. I'm keeping the soundbar."
    else:
        slot = slot_in(s, 1 if case == "installation booked" else -4, me.state, Crew.PLUMBING)
        order = me.received(8, "dishwasher", plan=True, install=slot)
        opening = "Our kitchen plans have changed and we don't want the dishwasher after all. Can you take it back?"
    opened = case != "installation booked"
    desk = RetailDesk(s, me, [order], opening, unwanted(PICKUP, opened=opened))
    if case == "disputes the fee":
        desk.changes_mind(
            "I'm a Plus member and my packing slip says pickup is free for Plus. Waive the pickup fee or get me a "
            "manager. Either way the TV goes back."
        )
        desk.decline(Reason.FEE_STANDS, "The pickup fee applies to members too.")
    if case == "installed":
        s.tag("hidden-catch")
    take_back(desk, order.items[0], PICKUP, opened=opened)
    desk.close()
