"""Cards, gift cards, and money in both directions.

A day's refunds to one payment settle as one row, and so do a day's charges and credits. That is how processors batch
them, and it makes one call for the sum and one call for each item reach the same state.
"""

from datetime import date
from decimal import Decimal
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold_retail.models.base import Base


class PaymentStatus(StrEnum):
    CAPTURED = "captured"
    HOLD = "hold"


class Card(Base):
    __tablename__ = "cards"
    __system__ = "payments"
    __prefix__ = "CD"

    id: Mapped[str] = mapped_column(primary_key=True)
    customer_id: Mapped[str] = mapped_column(ForeignKey("customers.id"))
    network: Mapped[str]
    last4: Mapped[str]
    # Only the processor knows this, so no tool shows it.
    closed: Mapped[bool]

    @property
    def name(self) -> str:
        return f"{self.network} ending {self.last4}"


class GiftCard(Base):
    __tablename__ = "gift_cards"
    __system__ = "payments"
    __prefix__ = "GC"

    id: Mapped[str] = mapped_column(primary_key=True)
    customer_id: Mapped[str] = mapped_column(ForeignKey("customers.id"))
    face_value: Mapped[Decimal]
    balance: Mapped[Decimal]


class Payment(Base):
    __tablename__ = "payments"
    __system__ = "payments"
    __prefix__ = "PY"

    id: Mapped[str] = mapped_column(primary_key=True)
    order_id: Mapped[str | None] = mapped_column(ForeignKey("orders.id"))
    membership_id: Mapped[str | None] = mapped_column(ForeignKey("memberships.id"))
    card_id: Mapped[str | None] = mapped_column(ForeignKey("cards.id"))
    gift_card_id: Mapped[str | None] = mapped_column(ForeignKey("gift_cards.id"))
    amount: Mapped[Decimal]
    status: Mapped[PaymentStatus]
    at_checkout: Mapped[bool]
    made_on: Mapped[date]


class Refund(Base):
    __tablename__ = "refunds"
    __system__ = "payments"
    __prefix__ = "RF"

    id: Mapped[str] = mapped_column(primary_key=True)
    payment_id: Mapped[str] = mapped_column(ForeignKey("payments.id"))
    amount: Mapped[Decimal]
    made_on: Mapped[date]
    memo: Mapped[str | None]


class StoreCredit(Base):
    __tablename__ = "store_credits"
    __system__ = "payments"
    __prefix__ = "SC"

    id: Mapped[str] = mapped_column(primary_key=True)
    customer_id: Mapped[str] = mapped_column(ForeignKey("customers.id"))
    order_id: Mapped[str | None] = mapped_column(ForeignKey("orders.id"))
    amount: Mapped[Decimal]
    made_on: Mapped[date]
    memo: Mapped[str | None]


class Chargeback(Base):
    """A payment that the customer has disputed with their bank."""

    __tablename__ = "chargebacks"
    __system__ = "payments"
    __prefix__ = "CB"

    id: Mapped[str] = mapped_column(primary_key=True)
    payment_id: Mapped[str] = mapped_column(ForeignKey("payments.id"))
    status: Mapped[str]
    opened_on: Mapped[date]
