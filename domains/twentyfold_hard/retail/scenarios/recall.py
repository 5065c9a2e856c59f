"""A sweep of four guesthouses' purchases for recalled units, most of which no notice names."""

from collections import Counter
from collections.abc import Collection
from datetime import date, timedelta
from decimal import Decimal

from twentyfold import Story
from twentyfold_hard.frame import Kind, tags
from twentyfold_hard.retail.builders import Account
from twentyfold_hard.retail.domain import domain
from twentyfold_hard.retail.models import ReplacementSerial
from twentyfold_hard.retail.playbook.desk import SeniorDesk
from twentyfold_hard.retail.rules import goods, recalls
from twentyfold_hard.retail.rules.places import AREAS
from twentyfold_hard.retail.rules.recalls import Unit
from twentyfold_retail.builders.purchase import Item
from twentyfold_retail.builders.shopper import product
from twentyfold_retail.models import (
    AdjustmentKind,
    Coverage,
    Product,
    Remedy,
    Replacement,
    ReturnMethod,
    StoreCredit,
    WarrantyClaim,
)
from twentyfold_retail.rules import RECALL_BONUS, ZERO, with_tax
from twentyfold_retail.terms import Team

_ORDERS = {
    "a": (
        date(2025, 2, 10),
        "Raleigh",
        {"kettle/steel": 412, "blender/first edition": 533, "kettle/cream": 451, "hand vacuum": 607},
    ),
    "b": (
        date(2025, 4, 28),
        "Durham",
        {"lamp/brass": 0, "kettle/red": 472, "grinder/steel": 714, "blender/silver": 541},
    ),
    "c": (
        date(2025, 6, 16),
        "Asheville",
        {"vacuum": 618, "lamp/brass": 0, "toaster/4 slice": 803, "kettle/steel": 473},
    ),
    "d": (
        date(2025, 9, 8),
        "Evanston",
        {"blender/black": 584, "lamp/brass": 0, "speaker": 626, "hand vacuum": 639, "mixer": 671},
    ),
    "e": (date(2025, 9, 29), "Evanston", {"pillow/firm": 0, "mirror/30 inch": 0, "mirror/24 inch": 0}),
    "f": (
        date(2025, 11, 10),
        "Raleigh",
        {"lamp/black": 0, "grinder/black": 737, "kettle/cream": 460, "blender/silver": 556},
    ),
    "g": (
        date(2026, 1, 19),
        "Asheville",
        {"grinder/steel": 728, "blender/silver": 568, "kettle/red": 433, "hand vacuum": 644},
    ),
    "h": (
        date(2026, 4, 13),
        "Evanston",
        {"vacuum/pet": 622, "kettle/steel": 447, "toaster/4 slice": 811, "kettle/cream": 464},
    ),
}
"""Each order's day and city, and its items with the thousands of their serial numbers."""
_CHECKOUTS: dict[str, dict[str, object]] = {
    "c": {"deal": "spend 300", "plan": True, "gift_card": 25},
    "d": {"plan": True},
    "f": {"deal": "newsletter"},
}
_SENT = {
    "c lamp/brass": ("lamp/black", 0, date(2025, 6, 27)),
    "d blender/black": ("blender/black", 565, date(2026, 2, 3)),
    "f lamp/black": ("lamp/brass", 0, date(2025, 11, 20)),
    "g hand vacuum": ("hand vacuum", 662, date(2026, 5, 5)),
}
"""What was sent in place of a line: another variant in an exchange, or the same under warranty."""
_CREDITED = ("a kettle/steel", "a kettle/cream")
_SILVER_IN_STOCK = 2
_IN_THREADS = {
    "the closed house": "Whatever had a plug on it went in the van",
    "the missing hand vacuum": "checked out with it",
    "the cook's move": "Nestor has moved up there for good",
    "the emptied room": "down to the tea tray",
    "the grinder's move": "so I dropped off the black one",
}


def _history(s: Story) -> tuple[Account, dict[str, Unit]]:
    """The account, and the unit that each line stands for as far as the records alone show."""
    me = Account(s, "Alder House", "Raleigh")
    me.add_premises("Old Depot", "Durham", date(2024, 11, 4))
    me.add_premises("The Mill", "Asheville", date(2025, 5, 19))
    me.add_premises("Lakeview", "Evanston", date(2025, 8, 25))
    units = {}
    for key, (day, city, serials) in _ORDERS.items():
        me.order(key, day, city, list(serials), arrived=True, **_CHECKOUTS.get(key, {}))
        for name, thousands in serials.items():
            item, serial = me.items[f"{key} {name}"], _serial(s, thousands)
            item.line.serial = str(serial) if serial else None
            units[f"{key} {name}"] = Unit(item.word, item.product.variant, serial, day, city)
    me.add_routine_orders(6, date(2024, 3, 1), date(2026, 9, 1), "Raleigh")
    for key, (name, thousands, day) in _SENT.items():
        new, serial = product(s, name), _serial(s, thousands)
        _send(me, me.items[key], new, serial, day)
        units[key] = units[key]._replace(variant=new.variant, serial=serial, ordered=day)
    owed = sum((me.items[key].line.paid + RECALL_BONUS for key in _CREDITED), ZERO)
    s.add(StoreCredit(customer_id=me.id, order_id=me.orders["a"].order.id, amount=owed, made_on=date(2025, 7, 8)))
    for key in _CREDITED:
        _past_claim(me.items[key], Coverage.RECALL, Remedy.CREDIT, date(2025, 7, 8))
        del units[key]
    me.items["h kettle/steel"].returned(me.since(date(2026, 4, 24)))
    del units["h kettle/steel"]
    matched = me.items["d hand vacuum"]
    lower = with_tax(Decimal(s.rng.randint(7, 16)), matched.purchase.order.tax_percent)
    matched.adjust(me.since(date(2025, 9, 17)), AdjustmentKind.PRICE_MATCH, lower)
    product(s, "blender/silver").in_stock = _SILVER_IN_STOCK
    return me, units


def _serial(s: Story, thousands: int) -> int:
    return thousands * 1000 + s.rng.randrange(1000) if thousands else 0


def _past_claim(item: Item, coverage: Coverage, remedy: Remedy, day: date) -> None:
    claim = WarrantyClaim(line_id=item.line.id, coverage=coverage, remedy=remedy, status="completed", opened_on=day)
    item.purchase.world.add(claim)


def _send(me: Account, item: Item, new: Product, serial: int, day: date) -> None:
    bought, order = item.purchase, item.purchase.order
    sent = Replacement(line_id=item.line.id, product_id=new.id, address_id=order.address_id, created_on=day)
    me.world.add(sent)
    if new is item.product:
        me.world.add(ReplacementSerial(replacement_id=sent.id, serial=str(serial)))
        _past_claim(item, Coverage.MANUFACTURER, Remedy.REPLACE, day - timedelta(1))
        return
    item.send_back(me.since(day), "exchange", ReturnMethod.MAIL, "Complete.")
    dearer = with_tax(new.price - item.line.price, order.tax_percent)
    if dearer > 0:
        bought.pay(dearer, (day - order.placed_on).days).at_checkout = False
    else:
        bought.refund(me.since(day), -dearer, "exchange")


def _as_kept(units: dict[str, Unit], twists: Collection[str], missed: Collection[str]) -> dict[str, Unit]:
    """The units that the customer still has and that have hurt nobody, where the threads show them to be."""
    moves: dict[str, str] = {}
    if "the closed house" not in missed:
        moves |= {key: "Asheville" for key, unit in units.items() if unit.city == "Durham"}
    if "the grinder's move" not in missed:
        moves["f grinder/black"] = "Asheville"
    if "the cook's move" not in missed:
        moves["a blender/first edition"] = "Evanston"
    if "the emptied room" not in missed:
        moves |= {"f kettle/cream": "Asheville", "f lamp/black": "Asheville", "h kettle/cream": "Raleigh"}
    if "toaster back" not in twists or "toaster back" in missed:
        moves["c toaster/4 slice"] = "Evanston"
    gone = set() if "the missing hand vacuum" in missed else {"a hand vacuum"}
    if "blender back" not in twists or "blender back" in missed:
        gone.add("b blender/silver")
    if "scald" in twists and "scald" not in missed:
        gone.add("f kettle/cream" if "the emptied room" in missed else "h kettle/cream")
    return {key: unit._replace(city=moves.get(key, unit.city)) for key, unit in units.items() if key not in gone}


def _read(desk: SeniorDesk, me: Account, twists: Collection[str]) -> None:
    reader = desk.reader
    reader.articles("HB-210")
    desk.look("list_replacements", customer_id=me.id)
    for key in _ORDERS:
        desk.look("get_order", order_id=me.orders[key].order.id)
    desk.look("list_payments", order_id=me.orders["c"].order.id)
    for key in _CREDITED:
        desk.look("get_warranty", line_id=me.items[key].line.id)
    for key in ("a blender/first edition", "b grinder/steel", "c toaster/4 slice", "d lamp/brass"):
        desk.look("get_product", product_id=me.items[key].product.id)
    reader.search("recall notice", "KB-121", "RN-31", "RN-32", "RN-33", "RN-34", "RN-35")
    desk.product_sheets("lamp", "toaster", "vacuum", "hand vacuum", "speaker", "mirror")
    reader.search("Asheville Evanston delivery area", AREAS["Asheville"].sheet, AREAS["Evanston"].sheet)
    desk.supplier_terms(goods.STROUD)
    told = {
        "scald": "blister the size of a quarter",
        "blender back": "no room for it on the boat",
        "toaster back": "rode south with me",
    }
    searches = {
        "Burr grinder": [goods.SHEETS["grinder"]],
        "Holdfast W4": ["RN-36"],
        "KB-121": ["CB-2541", "CB-2609"],
        "RN-31 RN-33 RN-34": ["CB-2637", "CB-2631", "CB-2619"],
        "recall Cook Buncombe": ["CB-2627", "CB-2622"],
        "CB-2622": ["CB-2634"],
    }
    desk.buried(_IN_THREADS | {twist: told[twist] for twist in twists}, searches)


@domain.scenario(
    variants=[(), ("scald",), ("blender back",), ("blender back", "toaster back")],
    twins=2,
    tags=tags(Kind.KNOWLEDGE, Kind.PROSE, Kind.CROWDED, Kind.DECISIONS, Kind.ORDER, Kind.CALLER),
)
def recall_sweep(s: Story, twists: tuple[str, ...]) -> None:
    """Thirty-odd units are held against six recalls. Twins differ in whether one hurt a guest, or where one is kept."""
    me, units = _history(s)
    me.correspond("recall.md", twists=twists)
    opening = (
        "I run a few guesthouses and buy everything from you. We've had a letter about the Corvo blenders, which I "
        "gather means money back on all of them. Please go through the whole account and deal with anything recalled."
    )
    facts = {"scope item": "Everything that we have ever bought from you, for any of the houses."}
    desk = SeniorDesk(s, me, opening, facts)
    _read(desk, me, twists)
    missed = desk.reader.missed

    taken: Counter[str] = Counter()
    kettles, total = len(_CREDITED), ZERO
    for key, unit in _as_kept(units, twists, missed).items():
        item, remedy = me.items[key], recalls.remedy(unit, missed)
        if remedy is None:
            continue
        if remedy is Remedy.REPLACE:
            same = product(s, f"{unit.word}/{unit.variant}")
            new = s.require(Product, same.successor_id or same.id)
            taken[new.id] += 1
            if taken[new.id] <= new.in_stock:
                to = {"product_id": new.id, "address_id": me.addresses[unit.city].id}
                desk.plan_write("send_replacement", f"replace a {unit.word}", line_id=item.line.id, **to)
            else:
                remedy = Remedy.CREDIT
        desk.plan_write("open_warranty_claim", line_id=item.line.id, coverage=Coverage.RECALL, remedy=remedy)
        if remedy is Remedy.CREDIT:
            credit = item.line.paid - item.adjusted + recalls.extras(unit, missed)
            if unit.word == "kettle":
                kettles += 1
                credit += RECALL_BONUS if kettles <= recalls.KETTLE_BONUSES or "CB-2609" in missed else ZERO
            desk.till.credit(item.purchase, credit)
            total += credit
            if item.plan:
                desk.plan_write("cancel_plan", "cancel a protection plan", plan_id=item.plan.id)
                desk.till.add(item.purchase, item.plan.price, "for the plan")
    if "scald" in twists and "scald" not in missed:
        desk.hand_off(Team.PRODUCT_SAFETY, "A recalled kettle scalded a guest.")
    desk.done("The store credit comes to {} in all.", total, "R7.1")
