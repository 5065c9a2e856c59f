"""An office's furnishings go back, in a job that a colleague began and got partly wrong."""

from collections.abc import Collection
from datetime import date
from decimal import Decimal
from typing import Any

from twentyfold import Story
from twentyfold_hard.frame import Kind, tags
from twentyfold_hard.retail.builders import Account
from twentyfold_hard.retail.domain import domain
from twentyfold_hard.retail.playbook.desk import SeniorDesk
from twentyfold_hard.retail.playbook.refunds import Back, refund_terms, sale_of
from twentyfold_hard.retail.rules import goods, returns
from twentyfold_hard.retail.rules.places import AREAS, STATE_SHEETS
from twentyfold_retail.builders.diary import slot_in
from twentyfold_retail.builders.purchase import Item
from twentyfold_retail.models import Crew, PointsKind, Refund, ReturnMethod, ReturnReason
from twentyfold_retail.rules import MAIL_FEE, ZERO, percent
from twentyfold_retail.terms import Team

_ORDERS: dict[str, tuple[date, str, list[str], dict[str, Any]]] = {
    "a": (
        date(2026, 8, 24),
        "Boulder",
        ["desk", "armchair/linen", "armchair/velvet", "side table", "throw/rust", "throw/charcoal", "lamp/black"],
        {},
    ),
    "b": (
        date(2026, 8, 31),
        "Boulder",
        ["monitor/27 inch", "keyboard", "blender", "kettle", "dinner set", "vase"],
        {"deal": "spend 500"},
    ),
    "c": (
        date(2026, 9, 8),
        "Boulder",
        ["dishwasher/white", "TV", "soundbar", "mirror"],
        {"deal": "cinema", "plan": True},
    ),
    "d": (date(2026, 9, 10), "Denver", ["skillet", "duvet/twin", "pillow", "lamp/brass"], {}),
    "e": (
        date(2026, 9, 14),
        "Boulder",
        ["tablet", "speaker", "headphones", "earbuds", "hand vacuum", "monitor/32 inch"],
        {"gift_card": 300},
    ),
    "f": (date(2026, 9, 17), "Boulder", ["espresso machine/black", "grinder"], {"deal": "coffee"}),
}
_ASKED, _BEGUN, _ASKED_AGAIN = date(2026, 9, 28), date(2026, 10, 1), date(2026, 10, 5)
_ADDED_LATER = ("a throw/charcoal", "a lamp/black")
_OPENED = (
    *("b monitor/27 inch", "b keyboard", "b blender", "c TV", "d duvet/twin", "e speaker", "e tablet", "e headphones"),
    *("e earbuds", "e hand vacuum", "e monitor/32 inch", "f espresso machine/black", "f grinder"),
)
_CREATED = {
    "a desk": ReturnMethod.PICKUP,
    "b kettle": ReturnMethod.MAIL,
    "b keyboard": ReturnMethod.STORE,
    "e speaker": ReturnMethod.MAIL,
}
"""The colleague's returns."""
_POINTS_TAKEN = ("a desk", "e speaker")
_NOTE = (
    "Bulk return for the Boulder office, see the threads. Done and refunded, with points: desk, rust throw, kettle, "
    "keyboard, speaker. All the rest still to do. Watch the dates, the August freight order has run out by now."
)
_IN_THREADS = {
    "the Denver parcel": "drove them up myself",
    "the soundbar's new home": "four screws in the Denver boardroom",
    "the night in the office": "slept under the nap room's",
    "the flash": "spat a blue flash",
    "the staff's request": "which firmware went out",
    "the spilled soil": "got every crumb of it",
}


def _history(s: Story) -> tuple[Account, dict[str, Decimal]]:
    """The account as the colleague left it, and what they refunded on each order."""
    me = Account(s, "head office", "Denver")
    me.add_premises("new office", "Boulder", date(2026, 8, 17))
    me.join_plus(date(2026, 9, 1))
    me.add_routine_orders(5, date(2024, 10, 1), date(2026, 7, 1), "Denver")
    for key, (day, city, names, checkout) in _ORDERS.items():
        install = slot_in(s, 9, "CO", Crew.PLUMBING) if key == "c" else None
        me.order(key, day, city, names, install=install, **checkout)
    me.items["a armchair/velvet"].line.final_sale = True
    days, paid = me.since(_BEGUN), dict.fromkeys(_ORDERS, ZERO)
    fees = {
        "a desk": returns.PICKUP_FEES["Boulder"],
        "b kettle": MAIL_FEE,
        "e speaker": percent(me.items["e speaker"].line.net, returns.USUAL_PERCENT),
    }
    for key, method in _CREATED.items():
        item = me.items[key]
        sent, card = item.send_back(days, "change_of_mind", method, None), item.purchase.card_payment
        if card and key in fees:
            paid[key[0]] = item.line.paid - fees[key]
            s.add(Refund(payment_id=card.id, amount=paid[key[0]], made_on=_BEGUN, memo=f"return {sent.id}"))
        if key in _POINTS_TAKEN:
            item.purchase.post_points(days, PointsKind.ADJUSTED, -item.line.points)
    me.called(days, "Bulk return, begun", _NOTE)
    me.bring_points_to(s.rng.randint(6900, 7400))
    return me, paid


def _backs(me: Account, holds: Collection[str], missed: Collection[str]) -> dict[Item, Back]:
    """All that goes back, the colleague's returns included, given the twists that somebody `holds` to be so."""
    kept = {"d skillet"}
    kept |= {"d duvet/twin", "d pillow", "d lamp/brass"} if "the Denver parcel" in missed else set()
    kept |= set() if "the flash" in missed else {"d lamp/brass"}
    kept |= set() if "the soundbar's new home" in missed else {"c soundbar"}
    kept |= {"c dishwasher/white"} if "dishwasher sold" in holds else set()
    sealed = {
        "d duvet/twin": "the night in the office" in missed,
        "e hand vacuum": "the spilled soil" in missed,
        "e earbuds": "own earbuds" in holds,
        "e speaker": "the staff's request" not in missed,
    }
    backs = {}
    for key, item in me.items.items():
        if key.split()[0] not in _ORDERS or key in kept:
            continue
        sale, day = sale_of(me, item), _ASKED_AGAIN if key in _ADDED_LATER else _ASKED
        opened = key in _OPENED and not sealed.get(key)
        if key in _CREATED or (returns.is_returnable(sale, day, opened, missed) and not item.line.final_sale):
            method = _CREATED.get(key) or returns.way_back(sale, opened, missed)
            backs[item] = Back(day, method, opened, faulty=key == "c TV" and "fault" in holds)
    return backs


def _read(desk: SeniorDesk, me: Account, twists: Collection[str]) -> None:
    reader = desk.reader
    reader.articles("HB-230")
    desk.look("list_returns", customer_id=me.id)
    for key in _ORDERS:
        desk.read(me.orders[key])
    desk.product_sheets("desk", "throw", "vase", "duvet", "tablet", "hand vacuum", "espresso machine", "grinder")
    desk.supplier_terms(goods.TAMARACK, goods.HIGHFOLD, goods.CLEARWATER, goods.LOOMIS)
    desk.supplier_terms(goods.PACRIM, goods.VETTORE, goods.BELMONTE)
    reader.search("Boulder area, Aurel earbuds", AREAS["Boulder"].sheet, "KB-112")
    told = {
        "fault": "on any outlet, with every timer off",
        "own earbuds": "were her own pair",
        "dishwasher sold": "has written us a check for it",
    }
    searches = {
        "View monitor": [goods.SHEETS["monitor"]],
        "Colorado state sheet": [STATE_SHEETS["CO"]],
        "Norvik restocking": ["CB-2604"],
        "rechargeable mail": ["CB-2629"],
    }
    if "dishwasher sold" not in twists:
        searches["bulk return oversize pickup"] = ["CB-2633"]
    desk.buried(_IN_THREADS | {twist: told[twist] for twist in twists}, searches)


@domain.scenario(
    variants=[(), ("fault",), ("own earbuds",), ("own earbuds", "dishwasher sold")],
    twins=2,
    tags=tags(Kind.HANDOVER, Kind.KNOWLEDGE, Kind.PROSE, Kind.DECISIONS, Kind.ORDER),
)
def bulk_return(s: Story, twists: tuple[str, ...]) -> None:
    """Twenty-nine lines on six orders are sorted and settled. Twins differ in a fault, or in one item's staying."""
    me, paid = _history(s)
    me.correspond("bulk.md", twists=twists)
    opening = (
        "Our Boulder office fell through and we're sending its things back. Your colleague Joss started on it last "
        "Thursday and then went quiet. It's all in our messages. Please finish the job and refund us."
    )
    facts = {
        "return_method": "By mail wherever you allow it. Otherwise whichever way it has to go.",
        "condition": "The messages say what we unpacked or used. We haven't touched the rest.",
        "preference": "Refunds, please, and no replacements. What can't go back we'll just keep.",
    }
    desk = SeniorDesk(s, me, opening, facts)
    _read(desk, me, twists)
    missed = desk.reader.missed

    backs = _backs(me, set(twists) - missed, missed)
    for item, back in backs.items():
        if item.gone:
            continue
        reason = ReturnReason.DEFECTIVE if back.faulty else ReturnReason.CHANGE_OF_MIND
        desk.plan_write(
            "create_return", f"take back the {item}", line_id=item.line.id, reason=reason, method=back.method
        )
        if item.plan:
            desk.plan_write("cancel_plan", "cancel its protection plan", plan_id=item.plan.id)
        if item.visit:
            desk.plan_write("cancel_visit", "cancel its installation", visit_id=item.visit.id)
    pickups = sum(back.method is ReturnMethod.PICKUP for back in backs.values())
    balance, total = me.points, ZERO
    taken = [me.items[key] for key in _POINTS_TAKEN]
    for key in _ORDERS:
        bought = me.orders[key]
        for amount, what in (*refund_terms(me, bought, backs, missed, pickups), (-paid[key], "refunded already")):
            desk.till.add(bought, amount, what)
            total += amount
        points = min(balance, sum(item.line.points for item in bought.items if item in backs and item not in taken))
        balance -= points
        if points:
            owed = s.computed(-points, "the points still on the order's returned lines, as far as the balance goes")
            desk.plan_write("adjust_points", order_id=bought.order.id, points=owed)
    refused = [me.items[key] for key in ("a armchair/velvet", "a lamp/black", "b monitor/27 inch", "d duvet/twin")]
    refused += [me.items["e earbuds"]]
    desk.say(f"I'm sorry, these cannot go back: {', '.join(str(item) for item in refused if item not in backs)}.")
    if "the flash" not in missed:
        desk.hand_off(Team.PRODUCT_SAFETY, "The brass lamp sparked.")
    desk.done("Today's refunds come to {} in all.", total, "R2.6", "R2.7", "R3.1", "R3.6", "R7.1", "R10.7")
