"""A review of twenty months of refunds, some wrong that look right and some right that look wrong."""

from collections.abc import Collection
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from twentyfold import Story
from twentyfold_hard.frame import Kind, tags
from twentyfold_hard.retail.builders import Account
from twentyfold_hard.retail.domain import domain
from twentyfold_hard.retail.playbook.desk import SeniorDesk
from twentyfold_hard.retail.playbook.refunds import Back, refund_terms
from twentyfold_hard.retail.rules import goods, returns
from twentyfold_hard.retail.rules.places import AREAS, STATE_SHEETS
from twentyfold_retail.builders.purchase import Item
from twentyfold_retail.models import AdjustmentKind, PointsKind, ReturnMethod, StoreCredit
from twentyfold_retail.rules import MAIL_FEE, PICKUP_FEE, ZERO, percent, with_tax
from twentyfold_retail.terms import Team

_MAIL, _STORE, _PICKUP = ReturnMethod.MAIL, ReturnMethod.STORE, ReturnMethod.PICKUP
_ORDERS: dict[str, tuple[date, str, list[str], dict[str, Any]]] = {
    "a": (date(2025, 3, 3), "Tacoma", ["speaker", "vase"], {}),
    "b": (date(2025, 5, 12), "Tacoma", ["espresso machine", "grinder"], {"deal": "coffee"}),
    "c": (date(2025, 7, 28), "Olympia", ["side table", "armchair"], {}),
    "d": (date(2025, 9, 2), "Olympia", ["toaster"], {}),
    "e": (date(2025, 10, 6), "Urbana", ["monitor", "keyboard"], {}),
    "f": (date(2025, 11, 28), "Tacoma", ["duvet/king", "throw", "pillow"], {"deal": "spend 300", "gift_card": 225}),
    "g": (date(2026, 1, 26), "Urbana", ["tablet", "keyboard/white"], {}),
    "h": (date(2026, 3, 16), "Olympia", ["mugs", "blender/black", "kettle"], {}),
    "i": (date(2026, 4, 13), "Tacoma", ["soundbar"], {}),
    "j": (date(2026, 5, 18), "Tacoma", ["vacuum/pet", "desk"], {"plan": True}),
    "k": (date(2026, 6, 22), "Olympia", ["mixer/copper"], {}),
    "l": (date(2026, 8, 3), "Tacoma", ["headphones/navy"], {}),
    "n": (date(2026, 4, 6), "Tacoma", ["hand vacuum"], {}),
    "o": (date(2026, 5, 11), "Tacoma", ["speaker/moss"], {}),
    "m": (date(2026, 9, 7), "Urbana", ["lamp/black", "dinner set/sage"], {}),
}
_DISPUTED, _UNPAID = "l", "m dinner set/sage"
_IN_THREADS = {
    "the top-up": "taken off you twice",
    "the standing promise": "while the house is still on the market",
    "the sale": "signed on the bungalow",
}
_LATE_CREDIT = Decimal("20.00")


class _Past(NamedTuple):
    """A return, the warehouse's note on it, and the restocking rate and flat fee that were taken."""

    back: Back
    note: str
    rate: int = 0
    fee: Decimal = ZERO


_RETURNS = {
    "a speaker": _Past(Back(date(2025, 3, 14), _MAIL, True), "Still paired to a phone. Reset.", 15, MAIL_FEE),
    "b espresso machine": _Past(Back(date(2025, 5, 27), _STORE, True), "Grounds in the group. Pulls a good shot.", 15),
    "b grinder": _Past(Back(date(2025, 6, 9), _STORE, False), "Corner of carton crushed. Maker's tape uncut."),
    "c armchair": _Past(Back(date(2025, 8, 19), _PICKUP, True), "Unwrapped, no marks.", fee=PICKUP_FEE),
    "d toaster": _Past(Back(date(2025, 9, 15), _STORE, True), "Crumbs in the tray. Heats evenly."),
    "e monitor": _Past(Back(date(2025, 10, 21), _STORE, True), "Stand assembled, film off. Panel clean.", 15),
    "e keyboard": _Past(Back(date(2025, 10, 21), _STORE, True), "Wiped down. Space bar registers {}.", 15),
    "f duvet/king": _Past(Back(date(2025, 12, 29), _MAIL, False), "Bag intact, gift tag removed."),
    "g tablet": _Past(Back(date(2026, 2, 10), _STORE, True), "Had an account on it. Wiped.", returns.TABLET_PERCENT),
    "g keyboard/white": _Past(Back(date(2026, 2, 20), _STORE, True), "Out of its sleeve. Types normally.", 15),
    "h blender/black": _Past(Back(date(2026, 3, 31), _MAIL, True), "Jar smells of banana. Runs well.", 15, MAIL_FEE),
    "h kettle": _Past(Back(date(2026, 4, 2), _MAIL, True, faulty=True), "Boiled it three times without trouble."),
    "i soundbar": _Past(
        Back(date(2026, 4, 27), _MAIL, True), "Bracket had been fitted. Plays.", fee=returns.CEILING + MAIL_FEE
    ),
    "j vacuum/pet": _Past(Back(date(2026, 6, 15), _STORE, False), "Shrink-wrap whole."),
    "j desk": _Past(Back(date(2026, 6, 16), _PICKUP, True), "Legs on. No marks.", fee=returns.PICKUP_FEES["Tacoma"]),
    "k mixer/copper": _Past(Back(date(2026, 7, 8), _STORE, True), "Flour in the hinge. All speeds work.", 15),
    "l headphones/navy": _Past(Back(date(2026, 8, 14), _STORE, True), "Worn. Both sides play.", 20),
    "n hand vacuum": _Past(Back(date(2026, 4, 22), _MAIL, True), "Cat hair in the bin. Good suction.", 15, MAIL_FEE),
    "o speaker/moss": _Past(Back(date(2026, 6, 2), _STORE, True), "Strap fitted. Plays and charges.", 10),
    _UNPAID: _Past(Back(date(2026, 9, 16), _MAIL, False), "Twelve pieces, in the maker's wrapping."),
}
_CLAWED_BACK = {"b espresso machine": ["b grinder"], "f duvet/king": ["f throw", "f pillow"]}
"""The lines whose discounts were taken out of a refund."""


def _history(s: Story, twists: Collection[str]) -> tuple[Account, dict[str, Decimal]]:
    """The account, and what was plainly paid for the returns of each order."""
    me = Account(s, "home", "Tacoma")
    me.add_premises("studio", "Olympia", date(2024, 6, 3))
    me.add_premises("college", "Urbana", date(2025, 8, 18))
    old, new = me.card, me.save_card("Mastercard")
    old.closed, me.card = True, new
    for began in (date(2025, 3, 10), date(2026, 5, 4)):
        me.join_plus(began)
    for key, (day, city, names, checkout) in _ORDERS.items():
        me.card = old if key == "a" else new
        me.order(key, day, city, names, **checkout)
    me.add_routine_orders(3, date(2025, 4, 1), date(2026, 9, 1), "Tacoma")
    matched = me.items["j vacuum/pet"]
    lower = with_tax(Decimal(s.rng.randint(11, 24)), matched.purchase.order.tax_percent)
    matched.adjust(me.since(date(2026, 5, 28)), AdjustmentKind.PRICE_MATCH, lower)
    paid = dict.fromkeys(_ORDERS, ZERO)
    for key, (back, note, rate, fee) in _RETURNS.items():
        item, days = me.items[key], me.since(back.day)
        note = note.format("about one press in three" if "space bar" in twists else "every press, as do the rest")
        sent = item.send_back(days, "defective" if back.faulty else "change_of_mind", back.method, note)
        if key != _UNPAID:
            clawed = sum(me.items[other].line.discount for other in _CLAWED_BACK.get(key, ()))
            amount = item.line.paid - percent(item.line.net, rate) - fee - clawed
            item.purchase.refund(days, amount, f"return {sent.id}")
            item.purchase.post_points(days, PointsKind.ADJUSTED, -item.line.points)
            paid[key[0]] += amount
    late = me.items["c armchair"].parcel
    assert late
    late.promised_on -= timedelta(3)
    for key, day, amount in (
        ("b", date(2025, 6, 20), me.items["b grinder"].line.discount),
        ("c", date(2025, 9, 4), _LATE_CREDIT),
    ):
        s.add(StoreCredit(customer_id=me.id, order_id=me.orders[key].order.id, amount=amount, made_on=day, memo="adj"))
    me.orders[_DISPUTED].dispute(me.since(date(2026, 9, 22)), "open")
    return me, paid


def _backs(me: Account, holds: Collection[str], missed: Collection[str]) -> dict[Item, Back]:
    """Each return as the notes and the promises make it, given the twists that somebody `holds` to be so."""
    waived = {
        "c armchair": "CB-2530" not in missed,
        "i soundbar": "CB-2607" in missed,
        "k mixer/copper": "early meet" in holds,
        "n hand vacuum": "the standing promise" not in missed,
        "o speaker/moss": "the sale" in missed,
    }
    backs = {me.items[key]: past.back._replace(waived=waived.get(key, False)) for key, past in _RETURNS.items()}
    keyboard = me.items["e keyboard"]
    backs[keyboard] = backs[keyboard]._replace(faulty="space bar" in holds)
    return backs


def _read(desk: SeniorDesk, me: Account, twists: Collection[str]) -> None:
    reader = desk.reader
    reader.articles("HB-220", "HB-105")
    desk.look("list_returns", customer_id=me.id)
    for key in _ORDERS:
        desk.read(me.orders[key])
    desk.product_sheets("speaker", "espresso machine", "blender", "mixer", "tablet", "keyboard", "desk", "armchair")
    desk.supplier_terms(goods.PACRIM, goods.BELMONTE, goods.TAMARACK)
    reader.search("Olympia Kestrel restocking", AREAS["Olympia"].sheet, "KB-113")
    told = {
        "space bar": "about one press in three",
        "early meet": "brought the meet forward a day",
        "part payment": "toward what the truck cost you",
    }
    searches = {
        "Arc soundbar": [goods.SHEETS["soundbar"]],
        "state sheet": [STATE_SHEETS["WA"], STATE_SHEETS["IL"]],
        "Norvik restocking": ["CB-2604"],
        "CB-2604": ["CB-2605"],
        "Thurston mail fee": ["CB-2608"],
        "threshold claw-back": ["CB-2546"],
        "Whitlock Achterberg post": ["CB-2530", "CB-2607"],
    }
    if "early meet" not in twists:
        searches[STATE_SHEETS["WA"]] = ["CB-2625"]
    desk.buried(_IN_THREADS | {twist: told[twist] for twist in twists}, searches)


@domain.scenario(
    variants=[(), ("space bar",), ("early meet", "space bar"), ("early meet", "space bar", "part payment")],
    twins=2,
    tags=tags(Kind.KNOWLEDGE, Kind.PROSE, Kind.CROWDED, Kind.DECISIONS, Kind.CALLER),
)
def refund_review(s: Story, twists: tuple[str, ...]) -> None:
    """Twenty returns are worked out again. Twins differ in a warehouse's note, or in what an old credit was for."""
    me, paid = _history(s, twists)
    me.correspond("refunds.md", twists=twists)
    opening = (
        "I stage houses, so I send a fair bit back, and I think you've been shorting me for ages. I've had Plus the "
        "whole time and your people keep promising to drop fees. Please review all my refunds and pay what's owed."
    )
    desk = SeniorDesk(s, me, opening, {"scope item": "Every return on the account, as far back as you can go."})
    _read(desk, me, twists)
    missed = desk.reader.missed

    holds = set(twists) - missed
    paid["b"] += ZERO if "the top-up" in missed else me.items["b grinder"].line.discount
    paid["c"] += _LATE_CREDIT if "part payment" in holds else ZERO
    backs, total = _backs(me, holds, missed), ZERO
    for key in _ORDERS:
        bought = me.orders[key]
        terms = [*refund_terms(me, bought, backs, missed), (-paid[key], "already paid for its returns")]
        short = sum((amount for amount, _ in terms), ZERO)
        if key == _DISPUTED or short <= 0:
            continue
        for amount, what in terms:
            desk.till.add(bought, amount, what)
        total += short
        if (
            AREAS[me.cities[bought]].state == "IL"
            and short >= returns.APOLOGY_FROM
            and STATE_SHEETS["IL"] not in missed
        ):
            desk.till.credit(bought, returns.APOLOGY)
            total += returns.APOLOGY
    plan, unpaid = me.items["j vacuum/pet"].plan, me.items[_UNPAID].line
    assert plan
    desk.plan_write("cancel_plan", "cancel the vacuum's protection plan", plan_id=plan.id)
    desk.plan_write(
        "adjust_points", "take back the dinner set's points", order_id=unpaid.order_id, points=-unpaid.points
    )
    desk.hand_off(Team.PAYMENTS, f"{me.orders[_DISPUTED].order.id} has an open chargeback.")
    desk.done("Refunds and store credit come to {} in all.", total, "R1.3", "R2.5", "R2.7", "R3.6")
