"""The shop as every task finds it: the catalogue, the crews' diary, and other customers with their histories."""

from datetime import timedelta
from decimal import Decimal
from itertools import product as combinations

from twentyfold import World
from twentyfold_retail import rules
from twentyfold_retail.builders.diary import crew_for, slot_in
from twentyfold_retail.builders.purchase import ago
from twentyfold_retail.builders.shopper import Shopper, product
from twentyfold_retail.catalogue import CITIES, DEALS, DISCONTINUED, FAMILIES, UNAVAILABLE
from twentyfold_retail.domain import domain
from twentyfold_retail.models import (
    AdjustmentKind,
    Carrier,
    CarrierClaim,
    ClaimKind,
    Crew,
    Offer,
    Product,
    Promotion,
    Slot,
    StoreCredit,
)

CUSTOMERS = 56
DIARY_DAYS = 28
SUNDAY = 6
SMALL = [
    f"{word}/{variant}"
    for word, family in FAMILIES.items()
    for variant in family.variants
    if not family.oversize and (word, variant) not in UNAVAILABLE
]
INSTALLED = ["dishwasher", "washer", "dryer/gas", "dryer/electric", "range/gas", "TV"]
QUESTIONS = [
    "Asked for a copy of a receipt",
    "Asked about store hours",
    "Could not sign in",
    "Asked how to clean an item",
]


@domain.seed
def write_seed(world: World) -> None:
    """Write the catalogue, the crews' diary and the other customers."""
    _catalogue(world)
    _diary(world)
    for number in range(CUSTOMERS):
        _customer(world, number)


def _catalogue(world: World) -> None:
    rng = world.rng
    for word, family in FAMILIES.items():
        markup = rng.randint(0, 6) + Decimal("0.99")
        for variant, dollars in family.variants.items():
            missing = UNAVAILABLE.get((word, variant))
            added = Product(
                brand=family.brand,
                family=family.name,
                variant=variant,
                category=family.category,
                price=dollars + markup,
                oversize=family.oversize,
                warranty_months=family.warranty_months,
                in_stock=0 if missing else rng.randint(6, 80),
                discontinued=missing == DISCONTINUED,
                successor_id=product(world, word).id if missing == DISCONTINUED else None,
            )
            world.add(added)
            # No offer in the seed undercuts us, so a scenario's own offers decide a match.
            for rival in rng.sample(["Brandt's", "HomeHarbor", "Voltway", "MegaCart"], rng.randint(0, 2)):
                terms = {"condition": "new", "delivery_charge": rules.ZERO, "in_stock": rng.random() < 0.8}
                price = added.price + rng.randint(1, 15)
                world.add(Offer(product_id=added.id, competitor=rival, sold_by=rival, price=price, **terms))
    for deal in DEALS.values():
        world.add(Promotion(kind=deal.kind, terms=deal.terms, minimum=deal.minimum))


def _diary(world: World) -> None:
    for state, crew, days, morning in combinations(CITIES, Crew, range(1, DIARY_DAYS + 1), (True, False)):
        day = world.today + timedelta(days)
        # The last week is wholly open, so every customer's constraint can be met.
        if day.weekday() != SUNDAY and (days > DIARY_DAYS - 7 or world.rng.random() < 0.5):
            world.add(Slot(state=state, crew=crew, day=day, morning=morning))


def _customer(world: World, number: int) -> None:
    rng = world.rng
    me = Shopper(world, network=rng.choice(["Visa", "Mastercard", "Amex"]))
    if rng.random() < 0.35:
        me.join_plus(rng.randint(20, 600))
    if rng.random() < 0.3:
        me.save_address("work", rng.randint(40, 900), me.place())
    for _ in range(rng.randint(1, 3)):
        deal = "newsletter" if rng.random() < 0.2 else None
        gift_card = 25 if rng.random() < 0.15 else 0
        me.received(rng.randint(5, 700), *rng.sample(SMALL, rng.randint(1, 3)), deal=deal, gift_card=gift_card)
    if rng.random() < 0.4:
        me.called(rng.randint(3, 500), rng.choice(QUESTIONS))
    _episode(me, number % 8)


def _episode(me: Shopper, kind: int) -> None:
    """One of the things that keep a care desk busy."""
    world, rng = me.world, me.world.rng
    days, name = rng.randint(20, 300), rng.choice(SMALL)
    if kind == 0:
        me.received(days, name, "throw").items[1].returned(days - 6)
    elif kind == 1:
        me.buy(rng.randint(0, 1), name)
    elif kind == 2:
        me.buy(3, name).ship(carrier=rng.choice([Carrier.PARCELWING, Carrier.REDLINE]), scans={1: "Arrived at depot"})
    elif kind == 3:
        name = rng.choice(INSTALLED)
        me.buy(2, name, install=slot_in(world, rng.choice([7, 8, 9, 10]), me.state, crew_for(name))).ship()
    elif kind == 4:
        me.received(days + 40, rng.choice(["mixer", "vacuum", "monitor"]), plan=True).items[0].repaired(days - 10)
    elif kind == 5:
        item = me.received(days, "mirror").items[0]
        assert item.parcel
        world.add(CarrierClaim(shipment_id=item.parcel.id, kind=ClaimKind.DAMAGED, filed_on=ago(world, days - 1)))
        item.adjust(days - 1, AdjustmentKind.ALLOWANCE, rules.percent(item.line.net, 20))
    elif kind == 6:
        late = me.buy(days + 9, name)
        late.deliver(late.ship(scans={days + 3: "Exception: missort"}), days)
        credit = {"amount": Decimal(20 if late.plus else 10), "made_on": ago(world, days - 1), "memo": "late delivery"}
        world.add(StoreCredit(customer_id=me.id, order_id=late.order.id, **credit))
    else:
        me.received(days, name).dispute(days - 10, "withdrawn")
