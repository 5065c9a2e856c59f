"""An invented customer, and the checkout that writes their orders. The seed and the scenarios both use it."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from twentyfold import World
from twentyfold_retail import rules
from twentyfold_retail.builders.purchase import DAYS_PROMISED, Item, Purchase, ago
from twentyfold_retail.catalogue import CITIES, DEALS, FAMILIES, TAX_PERCENT
from twentyfold_retail.models import (
    Address,
    Card,
    Category,
    Customer,
    Line,
    LineStatus,
    Membership,
    Order,
    Payment,
    PaymentStatus,
    Plan,
    PointsEntry,
    PointsKind,
    Product,
    Promotion,
    PromotionKind,
    ShippingMethod,
    Slot,
    StoreCredit,
    Visit,
    VisitStatus,
)
from twentyfold_retail.queries import points_balance
from twentyfold_systems import Case, past_case

SHIPPING_FEES = {
    ShippingMethod.STANDARD: Decimal("6.50"),
    ShippingMethod.EXPRESS: Decimal("16.50"),
    ShippingMethod.FREIGHT: Decimal("49.00"),
}
INSTALLATION = Decimal("119.00")
PLAN_MONTHS = 48


def product(world: World, name: str) -> Product:
    """By what a customer calls it, with any variant after a slash: "duvet" or "duvet/king"."""
    word, _, variant = name.partition("/")
    family = FAMILIES[word]
    found = world.first(
        Product, Product.family == family.name, Product.variant == (variant or next(iter(family.variants)))
    )
    assert found, name
    return found


class Shopper:
    """A new customer with a home address and a card. Its methods give them a history."""

    def __init__(self, world: World, *, name: str = "", surname: str | None = None, network: str = "Visa") -> None:
        self.world = world
        person = world.person(*name.split()) if name else world.person(last_name=surname)
        self.state = world.rng.choice(list(CITIES))
        place = self.place()
        joined = world.rng.randint(1300, 2200)
        contact = {"email": person.email, "phone": person.phone, "zip_code": place["zip_code"]}
        self.customer = world.add(Customer(name=person.name, joined_on=ago(world, joined), **contact))
        self.id, self.name = self.customer.id, person.name
        self.home = self.save_address("home", joined, place)
        self.cards: list[Card] = []
        self.card = self.save_card(network)
        self.terms: list[tuple[Membership, Payment]] = []

    def place(self, state: str | None = None) -> dict[str, str]:
        """The fields of a new address, in their own state by default."""
        state = state or self.state
        city, area = self.world.rng.choice(list(CITIES[state].items()))
        zip_code = f"{area}{self.world.rng.randint(1, 39):02}"
        return {"street": self.world.address().street, "city": city, "state": state, "zip_code": zip_code}

    def save_address(self, label: str, days_ago: int, place: dict[str, str]) -> Address:
        """Add an address to their account."""
        return self.world.add(Address(customer_id=self.id, label=label, saved_on=ago(self.world, days_ago), **place))

    def save_card(self, network: str) -> Card:
        """Add a card to their account."""
        last4 = str(self.world.rng.randint(3000, 9999))
        self.cards.append(self.world.add(Card(customer_id=self.id, network=network, last4=last4, closed=False)))
        return self.cards[-1]

    def join_plus(self, began: date | int) -> Membership:
        """A year of Plus from this day, or from so many days ago. Orders written afterwards take it into account."""
        day = ago(self.world, began) if isinstance(began, int) else began
        ends = rules.add_months(day, 12) - timedelta(1)
        running = ends >= self.world.today
        term = self.world.add(
            Membership(customer_id=self.id, began_on=day, ends_on=ends, auto_renew=running, cancelled=False)
        )
        paid = {"amount": rules.PLUS_FEE, "status": PaymentStatus.CAPTURED, "at_checkout": True, "made_on": day}
        self.terms.append((term, self.world.add(Payment(membership_id=term.id, card_id=self.card.id, **paid))))
        return term

    @property
    def points(self) -> int:
        """Their loyalty balance."""
        return points_balance(self.world, self.id)

    def bring_points_to(self, balance: int) -> None:
        """By an old award that belongs to no order, followed by a redemption if they have too many."""
        blocks = max(0, -((balance - self.points) // rules.POINTS_BLOCK))
        spent, world = blocks * rules.POINTS_BLOCK, self.world
        if award := balance - self.points + spent:
            world.add(PointsEntry(customer_id=self.id, kind=PointsKind.EARNED, points=award, made_on=ago(world, 700)))
        if spent:
            world.add(PointsEntry(customer_id=self.id, kind=PointsKind.REDEEMED, points=-spent, made_on=ago(world, 1)))
            world.add(StoreCredit(customer_id=self.id, amount=blocks * rules.BLOCK_VALUE, made_on=ago(world, 1)))

    def called(self, days_ago: int, summary: str, *notes: str) -> Case:
        """Record an earlier, closed case."""
        return past_case(
            self.world, self.id, datetime.combine(ago(self.world, days_ago), time(14)), summary, notes=notes
        )

    def buy(
        self,
        days_ago: int,
        *names: str,
        deal: str | None = None,
        gift_card: int = 0,
        express: bool = False,
        plan: bool = False,
        install: Slot | None = None,
        gift_for: str | None = None,
        points_missed: int = 0,
    ) -> Purchase:
        """An order that has not shipped. A plan, an installation and missed points are for its first item."""
        world, day = self.world, ago(self.world, days_ago)
        products = [product(world, name) for name in names]
        words = [name.partition("/")[0] for name in names]
        method = ShippingMethod.EXPRESS if express else ShippingMethod.STANDARD
        method = ShippingMethod.FREIGHT if any(one.oversize for one in products) else method
        promotion = world.first(Promotion, Promotion.terms == DEALS[deal].terms) if deal else None
        order = Order(
            customer_id=self.id,
            address_id=self.home.id,
            promotion_id=promotion and promotion.id,
            placed_on=day,
            shipping_method=method,
            shipping_fee=SHIPPING_FEES[method],
            tax_percent=TAX_PERCENT[self.state],
            total=rules.ZERO,
            gift_for=gift_for,
        )
        plus = any(term.began_on <= day <= term.ends_on for term, _ in self.terms)
        bought = Purchase(world, world.add(order), self.card, plus)
        for word, one, discount in zip(words, products, _discounts(deal, words, products), strict=True):
            bought.items.append(Item(bought, word, one, self._line(bought, one, discount)))
        bought.items[0].line.points -= points_missed
        extras = self._extras(bought.items[0], plan, install)
        order.total = sum((item.line.paid for item in bought.items), order.shipping_fee + extras)
        if gift_card:
            bought.pay_by_gift_card(Decimal(f"{gift_card}.00"))
        bought.card_payment = bought.pay(order.total - gift_card)
        bought.post_points(days_ago, PointsKind.EARNED, sum(item.line.points for item in bought.items))
        return bought

    def received(self, days_ago: int, *names: str, **options: Any) -> Purchase:
        """An order that arrived on its promised date, so many days ago."""
        freight = any(FAMILIES[name.partition("/")[0]].oversize for name in names)
        method = ShippingMethod.FREIGHT if freight else ShippingMethod.STANDARD
        bought = self.buy(days_ago + DAYS_PROMISED[method], *names, **options)
        bought.deliver(bought.ship(), days_ago, self.name if freight else None)
        return bought

    def _line(self, bought: Purchase, one: Product, discount: Decimal) -> Line:
        net, numbered = one.price - discount, one.category in (Category.ELECTRONICS, Category.APPLIANCE)
        line = Line(
            order_id=bought.order.id,
            product_id=one.id,
            status=LineStatus.NOT_SHIPPED,
            price=one.price,
            discount=discount,
            tax=rules.percent(net, bought.order.tax_percent),
            points=rules.points_for(net, plus=bought.plus, brand=one.brand),
            final_sale=False,
            serial=str(self.world.rng.randint(500_000, 799_999)) if numbered else None,
        )
        return self.world.add(line)

    def _extras(self, item: Item, plan: bool, install: Slot | None) -> Decimal:
        total = rules.ZERO
        if plan:
            price = int(item.line.price) // 9 + Decimal("0.50")
            ends = rules.add_months(item.purchase.order.placed_on, PLAN_MONTHS)
            item.plan = self.world.add(Plan(line_id=item.line.id, price=price, ends_on=ends, cancelled=False))
            total += price
        if install:
            status = VisitStatus.BOOKED if install.day >= self.world.today else VisitStatus.COMPLETED
            item.visit = self.world.add(
                Visit(line_id=item.line.id, slot_id=install.id, job="installation", price=INSTALLATION, status=status)
            )
            total += INSTALLATION
        return total


def _discounts(name: str | None, words: Sequence[str], products: Sequence[Product]) -> list[Decimal]:
    if name is None:
        return [rules.ZERO for _ in products]
    deal = DEALS[name]
    if deal.kind is PromotionKind.PERCENT:
        return [rules.percent(one.price, deal.off) for one in products]
    assert sum(one.price for one in products) >= (deal.minimum or 0), f"{words} do not reach {name}"
    sharing = [at for at, word in enumerate(words) if not deal.only or word in deal.only]
    shares = dict(zip(sharing, rules.spread(Decimal(deal.off), [products[at].price for at in sharing]), strict=True))
    return [shares.get(at, rules.ZERO) for at in range(len(products))]
