"""One order's past, written so that it adds up: checkout, parcels, and what happened to each item."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal

from twentyfold import World
from twentyfold_retail.models import (
    Adjustment,
    AdjustmentKind,
    Card,
    Carrier,
    Chargeback,
    Coverage,
    GiftCard,
    Line,
    LineStatus,
    Order,
    Payment,
    PaymentStatus,
    Plan,
    PointsEntry,
    PointsKind,
    Product,
    Refund,
    Remedy,
    Return,
    ReturnMethod,
    Scan,
    Shipment,
    ShipmentStatus,
    ShippingMethod,
    Visit,
    WarrantyClaim,
)
from twentyfold_retail.rules import ZERO, split_refund

DAYS_PROMISED = {ShippingMethod.EXPRESS: 2, ShippingMethod.STANDARD: 5, ShippingMethod.FREIGHT: 7}


def ago(world: World, days: int) -> date:
    """The date so many days before today."""
    return world.today - timedelta(days)


@dataclass(eq=False)
class Item:
    """One line of an order, with its parcel, plan and visit, and what has happened to it."""

    purchase: "Purchase"
    word: str
    """What the customer calls it."""
    product: Product
    line: Line
    plan: Plan | None = None
    visit: Visit | None = None
    parcel: Shipment | None = None
    adjusted: Decimal = ZERO
    gone: bool = False
    """Returned or cancelled, before the conversation or in it."""
    our_fault: bool = False
    """Refunded as faulty, damaged, lost or wrong."""
    clawed_back: bool = False
    """An earlier refund deducted its discount."""

    def __str__(self) -> str:
        return f"{self.product.variant} {self.word}"

    @property
    def delivered_on(self) -> date:
        """The day its parcel arrived, which it must have."""
        assert self.parcel and self.parcel.delivered_on
        return self.parcel.delivered_on

    @property
    def age(self) -> int:
        """Days since it was delivered."""
        return (self.purchase.world.today - self.delivered_on).days

    def adjust(self, days_ago: int, kind: AdjustmentKind, amount: Decimal) -> None:
        """Record an earlier price adjustment on it, with the refund."""
        world = self.purchase.world
        world.add(Adjustment(line_id=self.line.id, kind=kind, amount=amount, made_on=ago(world, days_ago)))
        self.purchase.refund(days_ago, amount, kind.replace("_", " "))
        self.adjusted += amount

    def send_back(self, days_ago: int, reason: str, method: ReturnMethod, note: str | None) -> Return:
        """A return with no refund yet. With a `note`, the warehouse has received it."""
        world, self.gone = self.purchase.world, True
        received = ago(world, max(days_ago - 5, 1)) if note else None
        dates = {"created_on": ago(world, days_ago), "received_on": received}
        return world.add(Return(line_id=self.line.id, reason=reason, method=method, warehouse_note=note, **dates))

    def returned(self, days_ago: int, reason: str = "change_of_mind") -> Return:
        """Taken to a store and settled, with no fee due."""
        note = "Fault confirmed." if reason == "defective" else "Sealed."
        back = self.send_back(days_ago, reason, ReturnMethod.STORE, note)
        self.our_fault = reason == "defective"
        self.purchase.refund(days_ago, self.line.paid, f"return {back.id}")
        self.purchase.post_points(days_ago, PointsKind.ADJUSTED, -self.line.points)
        return back

    def repaired(self, days_ago: int, coverage: Coverage = Coverage.MANUFACTURER, status: str = "completed") -> None:
        """Record an earlier warranty claim for a repair."""
        world = self.purchase.world
        opened = ago(world, days_ago)
        world.add(
            WarrantyClaim(
                line_id=self.line.id, coverage=coverage, remedy=Remedy.REPAIR, status=status, opened_on=opened
            )
        )


@dataclass(eq=False)
class Purchase:
    """An order with its items and payments. Its methods add to the order's history."""

    world: World
    order: Order
    card: Card
    plus: bool
    items: list[Item] = field(default_factory=list)
    card_payment: Payment | None = None
    gift_payment: Payment | None = None
    gift_card_left: Decimal = ZERO
    """What has not been refunded of the gift card payment."""

    def pay(self, amount: Decimal, days_later: int = 0, status: PaymentStatus = PaymentStatus.CAPTURED) -> Payment:
        """Record a checkout payment by card, `days_later` than the order."""
        day = self.order.placed_on + timedelta(days_later)
        return self.world.add(
            Payment(
                order_id=self.order.id,
                card_id=self.card.id,
                amount=amount,
                status=status,
                at_checkout=True,
                made_on=day,
            )
        )

    def pay_by_gift_card(self, amount: Decimal) -> None:
        """Record a checkout payment that used up a gift card."""
        gift = self.world.add(GiftCard(customer_id=self.order.customer_id, face_value=amount, balance=ZERO))
        self.gift_payment = self.pay(amount)
        self.gift_payment.card_id, self.gift_payment.gift_card_id = None, gift.id
        self.gift_card_left = amount

    def refund(self, days_ago: int, amount: Decimal, memo: str) -> None:
        """Record an earlier refund: to the gift card first, and the rest to the card."""
        parts = split_refund(amount, self.gift_card_left)
        self.gift_card_left -= parts[0]
        for payment, part in zip((self.gift_payment, self.card_payment), parts, strict=True):
            if payment and part:
                self.world.add(Refund(payment_id=payment.id, amount=part, made_on=ago(self.world, days_ago), memo=memo))
                if payment.gift_card_id:
                    self.world.require(GiftCard, payment.gift_card_id).balance += part

    def dispute(self, days_ago: int, status: str) -> None:
        """Record a chargeback on the card payment."""
        assert self.card_payment
        self.world.add(Chargeback(payment_id=self.card_payment.id, status=status, opened_on=ago(self.world, days_ago)))

    def post_points(self, days_ago: int, kind: PointsKind, points: int) -> None:
        """Record a loyalty entry for this order."""
        owner = {"customer_id": self.order.customer_id, "order_id": self.order.id}
        self.world.add(PointsEntry(kind=kind, points=points, made_on=ago(self.world, days_ago), **owner))

    def ship(
        self,
        *items: Item,
        carrier: Carrier = Carrier.PARCELWING,
        scans: Mapping[int, str] | None = None,
        expected_in: int | None = None,
    ) -> Shipment:
        """Hand these items, or all, to a carrier the day after the order. `scans` are later events, by days ago."""
        world, order = self.world, self.order
        promised = order.placed_on + timedelta(DAYS_PROMISED[order.shipping_method])
        parcel = world.add(
            Shipment(
                order_id=order.id,
                carrier=Carrier.HAULMARK if order.shipping_method is ShippingMethod.FREIGHT else carrier,
                status=ShipmentStatus.IN_TRANSIT,
                promised_on=promised,
                expected_on=promised if expected_in is None else ago(world, -expected_in),
            )
        )
        world.add(Scan(shipment_id=parcel.id, scanned_on=order.placed_on + timedelta(1), event="Left our warehouse"))
        for days_ago, event in (scans or {}).items():
            world.add(Scan(shipment_id=parcel.id, scanned_on=ago(world, days_ago), event=event))
        for item in items or self.items:
            item.parcel, item.line.shipment_id, item.line.status = parcel, parcel.id, LineStatus.SHIPPED
        return parcel

    def deliver(self, parcel: Shipment, days_ago: int, signed_by: str | None = None) -> None:
        """Mark a parcel and its items as delivered."""
        day = ago(self.world, days_ago)
        parcel.status, parcel.expected_on, parcel.delivered_on = ShipmentStatus.DELIVERED, None, day
        parcel.signed_by = signed_by
        self.world.add(Scan(shipment_id=parcel.id, scanned_on=day, event="Delivered"))
        for item in self.items:
            if item.parcel is parcel:
                item.line.status = LineStatus.DELIVERED
