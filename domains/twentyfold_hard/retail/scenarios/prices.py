"""A member's price review, in which most of the lowest prices do not count, each for a reason of its own."""

from collections.abc import Collection
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from twentyfold import Story
from twentyfold_hard.frame import Kind, in_force, tags
from twentyfold_hard.retail.builders import Account
from twentyfold_hard.retail.domain import domain
from twentyfold_hard.retail.models import PastPrice
from twentyfold_hard.retail.playbook.desk import SeniorDesk
from twentyfold_hard.retail.rules import goods, prices
from twentyfold_hard.retail.rules.places import AREAS
from twentyfold_hard.retail.rules.prices import CAMPAIGNS, COMPETITORS
from twentyfold_retail.builders.purchase import Item
from twentyfold_retail.models import AdjustmentKind, Category
from twentyfold_retail.rules import ZERO, percent, with_tax

_TERM_BEGAN = date(2026, 2, 2)
_EARLIER: dict[str, tuple[date, str, list[str], dict[str, Any]]] = {
    "winter": (date(2026, 1, 19), "Durham", ["washer"], {}),
    "spring": (date(2026, 3, 2), "Durham", ["vase", "espresso machine"], {}),
    "april": (date(2026, 4, 13), "Durham", ["mirror"], {}),
    "june": (date(2026, 6, 5), "Durham", ["headphones"], {}),
}
_REVIEWED: dict[str, tuple[date, str, list[str], dict[str, Any]]] = {
    "a": (date(2026, 6, 8), "Durham", ["TV", "Dutch oven/7 quart", "dinner set"], {}),
    "b": (date(2026, 6, 29), "Durham", ["duvet", "blender", "mugs", "knife set/8 piece"], {"deal": "newsletter"}),
    "c": (date(2026, 7, 15), "Asheville", ["vacuum", "lamp", "throw", "side table"], {}),
    "d": (date(2026, 8, 6), "Durham", ["monitor", "skillet/12 inch", "speaker", "armchair"], {"gift_card": 40}),
    "e": (date(2026, 9, 10), "Asheville", ["mirror/30 inch", "mixer", "soundbar/44 inch"], {}),
}
_BY_AMEX = ("b", "d")
_NEW = "new, in stock, sold by the retailer"
_OURS = {
    "june headphones": {"Midsummer": 20},
    "a TV": {"Long Weekend": 18, "Midsummer": 5, "Old Friends": 16},
    "a Dutch oven/7 quart": {"Midsummer": 10, "First Look": 20},
    "a dinner set": {"Summer Table": 12, "Night Owl": 50},
    "b duvet": {"First Look": 14, "Night Owl": 30},
    "b blender": {"Midsummer": 26, "Night Owl": 45, "Blue Days": 22},
    "b mugs": {"Summer Table": 15},
    "b knife set/8 piece": {"First Look": 25},
    "c vacuum": {"Blue Days": 25, "High Country": 12},
    "c lamp": {"Old Friends": 30, "Bright Ideas": 25},
    "c throw": {"High Country": 10, "Settling In": 20},
    "c side table": {"High Country": 20},
    "d monitor": {"Bright Ideas": 15, "High Country": 18},
    "d speaker": {"Blue Days": 30},
    "d armchair": {"Settling In": 15, "Last Light": 40},
    "e mirror/30 inch": {"Settling In": 25, "Harvest": 14},
    "e mixer": {"Second Act": 30, "Harvest": 15},
}
"""The percentage that each of our campaigns took off."""
_RIVALS = (
    ("a TV", "Brandt's", date(2026, 8, 5), 12, 0, _NEW),
    ("a TV", "Voltway", date(2026, 8, 8), 20, 0, _NEW),
    ("a dinner set", "HomeHarbor", date(2026, 7, 22), 20, 5, _NEW),
    ("b duvet", "Dealpost", date(2026, 7, 14), 42, 0, _NEW),
    ("b blender", "Voltway", date(2026, 7, 10), 28, 0, _NEW),
    ("b mugs", "Brandt's", date(2026, 8, 5), 35, 0, _NEW),
    ("b knife set/8 piece", "Hearthside", date(2026, 7, 17), 30, 0, _NEW),
    ("c vacuum", "Voltway", date(2026, 8, 3), 17, 0, _NEW),
    ("c vacuum", "Brandt's", date(2026, 7, 20), 4, 0, _NEW),
    ("c vacuum", "HomeHarbor", date(2026, 7, 28), 20, 0, _NEW),
    ("c lamp", "Brandt's", date(2026, 7, 30), 8, 0, _NEW),
    ("c lamp", "MegaCart", date(2026, 7, 21), 35, 0, _NEW),
    ("d monitor", "Brandt's", date(2026, 8, 18), 11, 0, _NEW),
    ("d monitor", "Voltway", date(2026, 8, 25), 9, 0, _NEW),
    ("d skillet/12 inch", "Brandt's", date(2026, 8, 26), 25, 0, _NEW),
    ("d speaker", "Voltway", date(2026, 8, 12), 20, 0, _NEW),
    ("d armchair", "Brandt's", date(2026, 8, 28), 11, 29, _NEW),
    ("d armchair", "HomeHarbor", date(2026, 8, 14), 19, 0, "new, on back order, sold by the retailer"),
    ("e soundbar/44 inch", "Voltway", date(2026, 9, 14), 30, 0, "open-box, in stock, sold by the retailer"),
    ("e soundbar/44 inch", "Voltway", date(2026, 9, 19), 22, 0, "new, in stock, sold by AudioBarn"),
    ("e soundbar/44 inch", "Voltway", date(2026, 9, 27), 14, 0, _NEW),
)
"""The first day, the percentage off, the delivery charge and the listing of each competitor's sale."""
_SALE_DAYS = 4


def _history(s: Story) -> tuple[Account, dict[str, list[PastPrice]]]:
    me = Account(s, "home", "Durham")
    me.customer.joined_on = me.home.saved_on = date(2022, 2, 14)
    me.add_premises("cabin", "Asheville", date(2026, 7, 6))
    visa, amex = me.card, me.save_card("Amex")
    for began in (date(2025, 2, 2), _TERM_BEGAN):
        me.join_plus(began)
    me.add_routine_orders(4, date(2024, 3, 1), date(2025, 12, 1), "Durham")
    for key, (day, city, names, checkout) in (_EARLIER | _REVIEWED).items():
        me.card = amex if key in _BY_AMEX else visa
        me.order(key, day, city, names, **checkout)
    me.items["d speaker"].line.final_sale = True
    for key, day, dollars in (
        ("winter washer", date(2026, 1, 29), s.rng.randint(70, 95)),
        ("spring espresso machine", date(2026, 3, 11), s.rng.randint(142, 150)),
        ("c vacuum", date(2026, 7, 21), 12),
    ):
        item = me.items[key]
        item.adjust(
            me.since(day), AdjustmentKind.PRICE_MATCH, with_tax(Decimal(dollars), item.purchase.order.tax_percent)
        )
    chipped = me.items["april mirror"]
    chipped.adjust(me.since(date(2026, 4, 21)), AdjustmentKind.ALLOWANCE, percent(chipped.line.net, 20))

    history: dict[str, list[PastPrice]] = {key: [] for key in me.items}

    def offer(key: str, off: int, **terms: Any) -> None:
        product = me.items[key].product
        price = int(product.price * (100 - off) / 100) - Decimal("0.01")
        history[key].append(s.add(PastPrice(product_id=product.id, price=price, **terms)))

    for key, sales in _OURS.items():
        for name, off in sales.items():
            _, first, last = CAMPAIGNS[name]
            offer(key, off, seller="Larkspur Home", listing=name, first_day=first, last_day=last, delivery_charge=ZERO)
    for key, seller, first, off, delivery, listing in _RIVALS:
        days = {"first_day": first, "last_day": first + timedelta(_SALE_DAYS)}
        offer(key, off, seller=seller, listing=listing, delivery_charge=ZERO + delivery, **days)
    return me, history


def _is_open_to(
    campaign: str, key: str, item: Item, city: str, holds: Collection[str], missed: Collection[str]
) -> bool:
    """Whether the customer could have had a campaign's price for a line."""
    is_bedding = item.product.category is Category.BEDDING
    is_open = {
        "Night Owl": "CB-2628" in missed or (is_bedding and "CB-2630" not in missed),
        "Blue Days": key.split()[0] in _BY_AMEX,
        "Bright Ideas": "teaches" in holds,
        "High Country": city == "Asheville",
        "Settling In": city == "Asheville",
        **dict.fromkeys(("Old Friends", "Last Light", "Second Act"), False),
    }
    return is_open.get(campaign, True) or CAMPAIGNS[campaign].sheet in missed


def _due(me: Account, key: str, offers: list[PastPrice], holds: Collection[str], missed: Collection[str]) -> Decimal:
    """What a line is due, the limit apart."""
    item = me.items[key]
    order, city = item.purchase.order, me.cities[item.purchase]
    last = order.placed_on + timedelta(prices.watched_days(item.word, order.placed_on, missed))
    lowest = item.line.net
    for offer in offers:
        if offer.first_day > last or offer.last_day < order.placed_on:
            continue
        if offer.listing in CAMPAIGNS and _is_open_to(offer.listing, key, item, city, holds, missed):
            lowest = min(lowest, offer.price)
        elif offer.listing == _NEW:
            added = prices.rival_charge(offer.seller, item.word, city, offer.first_day, missed)
            lowest = lowest if added is None else min(lowest, offer.price + offer.delivery_charge + added)
    difference = prices.difference(item.word, order.placed_on, item.line.net, lowest, missed)
    return ZERO if difference < prices.LEAST else max(with_tax(difference, order.tax_percent) - item.adjusted, ZERO)


def _read(desk: SeniorDesk, me: Account, twists: Collection[str]) -> None:
    reader = desk.reader
    reader.articles("HB-240", "KB-102")
    for key in _EARLIER:
        desk.look("get_order", order_id=me.orders[key].order.id)
    for key in _REVIEWED:
        desk.read(me.orders[key])
        for item in me.orders[key].items:
            if not item.line.final_sale:
                desk.look("list_price_history", product_id=item.product.id)
    desk.product_sheets("TV", "Dutch oven", "dinner set", "knife set", "throw", "armchair")
    desk.supplier_terms(goods.CALLOWAY, goods.MARROW, goods.EISEN)
    named = ("Night Owl", "Blue Days", "Old Friends", "Bright Ideas", "High Country", "Settling In", "Last Light")
    reader.search(" ".join(named), *(CAMPAIGNS[name].sheet for name in named))
    reader.search("Asheville area, Second Act", AREAS["Asheville"].sheet, CAMPAIGNS["Second Act"].sheet)
    told = {
        "teaches": "twenty-six seven-year-olds",
        "table kept": "handed her the money back",
        "blender repaid": "check from the parents' association",
    }
    searches = {
        "Cast iron skillet": [goods.SHEETS["skillet"]],
        "Brandt's HomeHarbor": [COMPETITORS["Brandt's"], COMPETITORS["HomeHarbor"]],
        "Portugal Voltway HB-240": ["CB-2621", "CB-2623", "CB-2636"],
        CAMPAIGNS["Night Owl"].sheet: ["CB-2628"],
        "CB-2628": ["CB-2630"],
    }
    facts = {"the spring match": "price_match of", "the loft": "getting it up the ladder"} | {
        twist: told[twist] for twist in twists
    }
    desk.buried(facts, searches)


@domain.scenario(
    variants=[(), ("teaches",), ("table kept", "teaches"), ("table kept", "teaches", "blender repaid")],
    twins=2,
    tags=tags(Kind.KNOWLEDGE, Kind.PROSE, Kind.DECISIONS, Kind.OPTIMUM, Kind.CALLER),
)
def price_review(s: Story, twists: tuple[str, ...]) -> None:
    """Eighteen lines are held against fifty past prices. Twins differ in the caller's job, or in who paid for one."""
    me, history = _history(s)
    me.correspond("prices.md", twists=twists)
    opening = (
        "I'd like the Plus price review on my account, please. I've been with you since 2020 and I've seen nearly "
        "everything I bought this summer going cheaper, the television by hundreds. Pay me whatever is due."
    )
    desk = SeniorDesk(s, me, opening, {"scope item": "Every order that the review can cover."})
    _read(desk, me, twists)
    missed = desk.reader.missed

    holds = set(twists) - missed
    left_out = {"d speaker"} | ({"b blender"} if "blender repaid" in holds else set())
    left_out |= set() if "table kept" in holds else {"c side table"}
    left_out |= set() if "the loft" in missed else {"e soundbar/44 inch"}
    used = me.items["c vacuum"].adjusted
    used += ZERO if "the spring match" in missed else me.items["spring espresso machine"].adjusted
    room, total = in_force(prices.LIMIT, [prices.HIGHER_LIMIT], _TERM_BEGAN, missed) - used, ZERO
    for order, (_, _, names, _) in _REVIEWED.items():
        keys = [f"{order} {name}" for name in names if f"{order} {name}" not in left_out]
        amounts = {key: _due(me, key, history[key], holds, missed) for key in keys}
        for key in sorted(keys, key=amounts.__getitem__, reverse=True):
            item, amount = me.items[key], min(amounts[key], room - total)
            if amount:
                how = f"the {item}'s net price less the lowest that counts, with tax, less any match, up to the limit"
                match = {"line_id": item.line.id, "kind": AdjustmentKind.PRICE_MATCH, "amount": s.computed(amount, how)}
                desk.plan_write("record_adjustment", **match)
                desk.till.add(item.purchase, amount, f"for the {item}")
                total += amount
    desk.done("The review comes to {} in all.", total, "R2.1")
