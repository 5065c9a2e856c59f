"""Two orders in a flooded warehouse are filled from other sites, in time and at least cost."""

from collections.abc import Collection, Mapping
from datetime import date
from decimal import Decimal
from itertools import product as pairs

from twentyfold import Story
from twentyfold_hard.frame import Kind, tags
from twentyfold_hard.retail.builders import Account
from twentyfold_hard.retail.domain import domain
from twentyfold_hard.retail.models import StockLot
from twentyfold_hard.retail.playbook.desk import SeniorDesk
from twentyfold_hard.retail.rules import goods, sourcing
from twentyfold_hard.retail.rules.places import AREAS
from twentyfold_retail.builders.diary import slot_in
from twentyfold_retail.builders.shopper import product
from twentyfold_retail.models import Crew, Product
from twentyfold_retail.rules import ZERO, with_tax

_ORDERED, _ADDED = date(2026, 9, 30), date(2026, 10, 2)
_INSTALLED, _LAST_DAY, _EARLIER_DAY = date(2026, 10, 14), date(2026, 10, 15), date(2026, 10, 14)
_SITES = {name.split()[0]: name for name in sourcing.SITES}
_LOTS = {
    "a dishwasher/steel": "Reno steel 64, Greensboro steel 21, Ogden steel 25, Tacoma steel 15",
    "a dryer/electric": "Reno electric 70, Ogden electric 38, Greensboro electric 31, Reno gas 12",
    "a mattress/queen": "Ogden queen 33, Reno queen 58, Greensboro queen 17, Reno king 20",
    "a armchair/velvet": "Reno linen 18, Reno velvet 61, Greensboro velvet 46",
    "a espresso machine/steel": "Tacoma steel 6, Reno black 54, Ogden steel 47, Evanston black 8",
    "a grinder/steel": "Evanston steel 5, Reno steel 29, Tacoma steel 22",
    "a mixer/white": "Spokane copper 8, Reno white 23, Durham white 7",
    "a vacuum/standard": "Denver standard 2, Evanston standard 24, Reno standard 33, Boulder standard 3",
    "a dinner set/sage": "Spokane sage 3, Tacoma oat 12, Reno sage 45, Pueblo sage 4",
    "a kettle/steel": "Spokane red 2, Denver cream 6, Evanston steel 13, Tacoma steel 19",
    "b TV/55 inch": "Joliet 55 inch 14, Reno 65 inch 20, Reno 55 inch 26",
    "b soundbar/32 inch": "Spokane 44 inch 9, Denver 32 inch 24, Reno 32 inch 41",
    "b duvet/queen": "Raleigh queen 2, Durham queen 14, Evanston queen 29, Tacoma queen 21, Urbana queen 3",
    "b lamp/brass": "Tacoma brass 3, Denver brass 11, Spokane black 10, Reno brass 26",
    "b mirror/24 inch": "Raleigh 24 inch 3, Evanston 24 inch 22, Reno 24 inch 30, Spokane 30 inch 4",
}
"""The site, variant and handling cost of each lot."""
_NOTES = {
    ("b TV/55 inch", "Reno 55 inch"): "Like new. Ran the demo loop at the spring trade show, repacked with all foam.",
    ("b lamp/brass", "Tacoma brass"): "Behind the counter with Mrs. Ibarra's name on it, she's back Saturday.",
    ("b mirror/24 inch", "Evanston 24 inch"): "Carton scuffed and one corner crushed, maker's tape uncut.",
    ("a vacuum/standard", "Evanston standard"): "Was put by for a customer who has since bought elsewhere.",
}
_UNFIT = {"the trade show": ("b TV/55 inch", "Reno 55 inch"), "the lamp's owner": ("b lamp/brass", "Tacoma brass")}
_ROUTINE_NOTES = ("Top rack.", "Counted Friday.", "From the September delivery.", "Aisle 4.", "Label reprinted.")
_TAKEN_INSTEAD = {"espresso machine black", "mixer copper", "dinner set oat", "kettle cream", "soundbar 44 inch"}
_MOOT = {
    "inspection": ("the holiday", "CB-2624", "CB-2626", "CB-2635"),
    "velvet only": ("CB-2635",),
    "black lamp": ("the lamp's owner",),
}
"""The facts that change nothing once a twist holds."""

Offers = Mapping[str, Mapping[str, Decimal]]
"""For each line, what each lot that will do costs, by its site and variant."""


def _listed(key: str) -> dict[str, Decimal]:
    """A line's lots, by site and variant, with their handling costs."""
    return {lot: ZERO + int(cost) for lot, _, cost in (one.rpartition(" ") for one in _LOTS[key].split(", "))}


def _offers(today: date, holds: Collection[str], missed: Collection[str]) -> Offers:
    accepted = _TAKEN_INSTEAD | (set() if "velvet only" in holds else {"armchair linen"})
    accepted |= {"lamp black"} if "black lamp" in holds else set()
    accepted |= {"TV 65 inch"} if goods.SHEETS["TV"] in missed else set()
    unfit = [lot for fact, lot in _UNFIT.items() if fact not in missed]
    offers: dict[str, dict[str, Decimal]] = {}
    for key in _LOTS:
        word, _, wanted = key[2:].partition("/")
        offers[key] = {}
        for lot, cost in _listed(key).items():
            city, _, variant = lot.partition(" ")
            site = _SITES[city]
            arrives = sourcing.arrival(site, word, today, missed)
            is_late = arrives > (_EARLIER_DAY if "inspection" in holds else _LAST_DAY) or city == "Joliet"
            is_late |= word == "dishwasher" and arrives >= _INSTALLED
            is_wanted = (variant == wanted or f"{word} {variant}" in accepted) and (key, lot) not in unfit
            if is_wanted and not is_late and sourcing.may_send(site, word, _ORDERED, missed):
                offers[key][lot] = cost + sourcing.packing_charge(site, word, missed)
    return offers


def _cheapest(today: date, holds: Collection[str], missed: Collection[str]) -> list[dict[str, str]]:
    """Each choice of lots that fills the job at the least cost."""
    fillable = [(key, lots) for key, lots in _offers(today, holds, missed).items() if lots]
    # Choices that load each site alike have the same future, so only the cheapest of them go on.
    states: dict[frozenset[tuple[str, int]], tuple[Decimal, list[dict[str, str]]]] = {frozenset(): (ZERO, [{}])}
    for key, lots in fillable:
        pounds, before, states = goods.GOODS[key[2:].partition("/")[0]].pounds, states, {}
        for (loaded, (spent, plans)), (lot, cost) in pairs(before.items(), lots.items()):
            site, loads = _SITES[lot.split()[0]], dict(loaded)
            loads[site] = loads.get(site, 0) + pounds if site.endswith("store") else 1
            state, longer = frozenset(loads.items()), [{**plan, key: lot} for plan in plans]
            least, rivals = states.get(state, (spent + cost, []))
            if spent + cost <= least:
                states[state] = (spent + cost, longer + rivals if spent + cost == least else longer)
    costs = {
        state: sum((sourcing.consignment_fees(site, load, today, missed) for site, load in state), spent)
        for state, (spent, _) in states.items()
    }
    least = min(costs.values())
    return [plan for state, cost in costs.items() if cost == least for plan in states[state][1]]


def _history(s: Story) -> tuple[Account, dict[tuple[str, str], StockLot]]:
    me = Account(s, "home", "Tacoma")
    me.add_premises("lodge", "Olympia", date(2026, 7, 13))
    me.add_routine_orders(4, date(2025, 1, 10), date(2026, 8, 1), "Tacoma")
    first, second = ([key[2:] for key in _LOTS if key[0] == order] for order in "ab")
    install = slot_in(s, -me.since(_INSTALLED), "WA", Crew.PLUMBING)
    me.order("a", _ORDERED, "Olympia", first, arrived=False, deal="spend 500", install=install, gift_card=50)
    me.order("b", _ADDED, "Olympia", second, arrived=False, deal="cinema", plan=True)
    lots = {}
    for key in _LOTS:
        for lot, cost in _listed(key).items():
            city, _, variant = lot.partition(" ")
            unit, note = product(s, f"{me.items[key].word}/{variant}"), s.rng.choice(_ROUTINE_NOTES)
            stocked = StockLot(
                product_id=unit.id, site=_SITES[city], handling_cost=cost, note=_NOTES.get((key, lot), note)
            )
            lots[key, lot] = s.add(stocked)
    return me, lots


def _read(desk: SeniorDesk, me: Account, twists: Collection[str]) -> None:
    reader, visit = desk.reader, me.items["a dishwasher/steel"].visit
    assert visit
    reader.articles("HB-250")
    for order in "ab":
        desk.read(me.orders[order])
    desk.look("get_visit", visit_id=visit.id)
    for key in _LOTS:
        desk.look("list_stock_lots", product_id=me.items[key].product.id)
    cities = sorted({lot.split()[0] for key in _LOTS for lot in _listed(key)} - {"Joliet"})
    for some in (cities[:6], cities[6:]):
        reader.search(f"site sheet {' '.join(some)}", *(sourcing.SHEETS[_SITES[city]] for city in some))
    desk.product_sheets("espresso machine", "mixer", "vacuum", "dinner set", "soundbar", "mirror")
    desk.supplier_terms(goods.VETTORE, goods.KILNWORTH)
    reader.search("Raleigh area, Redline Post, Joliet", AREAS["Raleigh"].sheet, "KB-131", "CB-2640")
    told = {
        "inspection": "he comes at eight on the Thursday",
        "velvet only": "would be ruined in a month",
        "black lamp": "either finish would look right",
        "the holiday": "second Monday of October",
        "the cage": "A store's cage holds",
        "the trade show": "Ran the demo loop",
        "the lamp's owner": "Mrs. Ibarra's name on it",
    }
    searches = {
        "Vista television, Burr grinder": [goods.SHEETS["TV"], goods.SHEETS["grinder"]],
        "Wake County dispatch": ["CB-2638"],
        "re-sourcing cost rechargeable": ["CB-2632", "CB-2624"],
        "re-sourcing store credit": ["CB-2626"],
        "CB-2638": ["CB-2639"],
        sourcing.SHEETS["Greensboro warehouse"]: ["CB-2635"],
    }
    moot = {fact for twist in twists for fact in _MOOT[twist]}
    facts = {fact: told[fact] for fact in (*_UNFIT, "the holiday", "the cage", *twists) if fact not in moot}
    decisive = {query: [key for key in found if key not in moot] for query, found in searches.items()}
    desk.buried(facts, {query: found for query, found in decisive.items() if found})


@domain.scenario(
    variants=[(), ("inspection",), ("velvet only",), ("velvet only", "black lamp")],
    twins=2,
    tags=tags(Kind.OPTIMUM, Kind.KNOWLEDGE, Kind.PROSE, Kind.DECISIONS, Kind.ORDER),
)
def flooded_order(s: Story, twists: tuple[str, ...]) -> None:
    """Fifteen lines are filled from over fifty lots. Twins differ in the last day, or in one substitute."""
    me, lots = _history(s)
    me.correspond("sourcing.md", twists=twists)
    opening = (
        "I'm opening a lodge next week and you've written to say that my order is stuck in a flooded warehouse. "
        "Please get it to me from somewhere else. My dates, and what I can live with instead, are in our messages."
    )
    facts = {"scope item": "Everything of mine that's stuck there. Cancel whatever you can't get to me in time."}
    desk = SeniorDesk(s, me, opening, facts)
    _read(desk, me, twists)
    missed = desk.reader.missed

    plan, *ties = _cheapest(s.today, set(twists) - missed, missed)
    if ties and not missed:
        raise ValueError(f"{plan} costs the same as {ties[0]}.")
    total = ZERO
    for key in _LOTS:
        item = me.items[key]
        if key not in plan:
            desk.plan_write("cancel_items", f"cancel the {item}", line_ids=[item.line.id])
            desk.till.refund_item(item)
            desk.say(f"I'm sorry, I could not get the {item} to you in time, and have cancelled it.")
            total += item.line.paid + (item.plan.price if item.plan else ZERO)
            continue
        lot = lots[key, plan[key]]
        desk.plan_write("allocate_lot", line_id=item.line.id, lot_id=lot.id)
        cheaper = max(item.line.price - s.require(Product, lot.product_id).price, ZERO)
        owed = with_tax(cheaper, item.purchase.order.tax_percent)
        desk.till.add(item.purchase, owed, f"for a cheaper {item.word}, with tax")
        total += owed
    if len({lot.split()[0] for lot in plan.values()}) >= sourcing.MANY_SITES and "CB-2626" not in missed:
        desk.till.credit(me.orders["a"], sourcing.SPLIT_CREDIT)
    desk.done("The refunds come to {} in all.", total, "R4.1", "R9.1")
