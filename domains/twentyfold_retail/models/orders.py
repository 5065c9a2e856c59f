"""Orders, their lines, and what happens to a line afterwards: adjustments, returns and replacements."""

from datetime import date
from decimal import Decimal
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold_retail.models.base import Base


class ShippingMethod(StrEnum):
    STANDARD = "standard"
    EXPRESS = "express"
    FREIGHT = "freight"


class LineStatus(StrEnum):
    NOT_SHIPPED = "not_shipped"
    SHIPPED = "shipped"
    DELIVERED = "delivered"
    CANCELLED = "cancelled"


class AdjustmentKind(StrEnum):
    PRICE_MATCH = "price_match"
    ALLOWANCE = "allowance"


class ReturnReason(StrEnum):
    CHANGE_OF_MIND = "change_of_mind"
    DEFECTIVE = "defective"
    DAMAGED = "damaged"
    WRONG_ITEM = "wrong_item"


class ReturnMethod(StrEnum):
    MAIL = "mail"
    STORE = "store"
    PICKUP = "pickup"


class Order(Base):
    __tablename__ = "orders"
    __system__ = "orders"
    __prefix__ = "OR"

    id: Mapped[str] = mapped_column(primary_key=True)
    customer_id: Mapped[str] = mapped_column(ForeignKey("customers.id"))
    address_id: Mapped[str] = mapped_column(ForeignKey("addresses.id"))
    promotion_id: Mapped[str | None] = mapped_column(ForeignKey("promotions.id"))
    placed_on: Mapped[date]
    shipping_method: Mapped[ShippingMethod]
    shipping_fee: Mapped[Decimal]
    tax_percent: Mapped[Decimal]
    # What checkout charged. Later changes are payments and refunds of their own.
    total: Mapped[Decimal]
    gift_for: Mapped[str | None]


class Line(Base):
    """One item of an order."""

    __tablename__ = "order_lines"
    __system__ = "orders"
    __prefix__ = "LN"

    id: Mapped[str] = mapped_column(primary_key=True)
    order_id: Mapped[str] = mapped_column(ForeignKey("orders.id"))
    product_id: Mapped[str] = mapped_column(ForeignKey("products.id"))
    shipment_id: Mapped[str | None] = mapped_column(ForeignKey("shipments.id"))
    status: Mapped[LineStatus]
    price: Mapped[Decimal]
    discount: Mapped[Decimal]
    tax: Mapped[Decimal]
    points: Mapped[int]
    final_sale: Mapped[bool]
    serial: Mapped[str | None]

    @property
    def net(self) -> Decimal:
        """The price after the discount, before tax."""
        return self.price - self.discount

    @property
    def paid(self) -> Decimal:
        """What the customer paid for it, with tax."""
        return self.net + self.tax


class Adjustment(Base):
    """Money paid back on a line that the customer keeps."""

    __tablename__ = "adjustments"
    __system__ = "pricing"
    __prefix__ = "AJ"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    line_id: Mapped[str] = mapped_column(ForeignKey("order_lines.id"))
    kind: Mapped[AdjustmentKind]
    amount: Mapped[Decimal]
    made_on: Mapped[date]


class Return(Base):
    __tablename__ = "returns"
    __system__ = "returns"
    __prefix__ = "RT"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    line_id: Mapped[str] = mapped_column(ForeignKey("order_lines.id"))
    # "exchange", or a ReturnReason: only the exchange tool may write the first.
    reason: Mapped[str]
    method: Mapped[ReturnMethod]
    created_on: Mapped[date]
    received_on: Mapped[date | None]
    warehouse_note: Mapped[str | None]


class Replacement(Base):
    """An item sent in place of a line."""

    __tablename__ = "replacements"
    __system__ = "shipping"
    __prefix__ = "RP"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    line_id: Mapped[str] = mapped_column(ForeignKey("order_lines.id"))
    product_id: Mapped[str] = mapped_column(ForeignKey("products.id"))
    address_id: Mapped[str] = mapped_column(ForeignKey("addresses.id"))
    created_on: Mapped[date]
