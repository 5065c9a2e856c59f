"""Cards, vouchers and points. `booking_id` names a stay, a ticket or a group block, so it is no foreign key."""

from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import compared
from twentyfold_booking.models.base import Base


class VoucherKind(StrEnum):
    CREDIT = "credit"
    COMPENSATION = "compensation"


class PointsKind(StrEnum):
    EARNED = "earned"
    RETURNED = "returned"
    GOODWILL = "goodwill"
    REDEEMED = "redeemed"
    BROUGHT_FORWARD = "brought_forward"


class Card(Base):
    __tablename__ = "cards"
    __system__ = "payments"
    __prefix__ = "CD"

    id: Mapped[str] = mapped_column(primary_key=True)
    traveller_id: Mapped[str] = mapped_column(ForeignKey("travellers.id"))
    brand: Mapped[str]
    last4: Mapped[str]
    company_card: Mapped[bool]
    is_default: Mapped[bool]
    closed: Mapped[bool]


class Charge(Base):
    __tablename__ = "charges"
    __system__ = "payments"
    __prefix__ = "CH"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    booking_id: Mapped[str]
    card_id: Mapped[str] = mapped_column(ForeignKey("cards.id"))
    amount: Mapped[Decimal]
    made_at: Mapped[datetime] = mapped_column(info=compared("ignore"))


class Refund(Base):
    __tablename__ = "refunds"
    __system__ = "payments"
    __prefix__ = "RF"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    charge_id: Mapped[str] = mapped_column(ForeignKey("charges.id"))
    amount: Mapped[Decimal]
    made_at: Mapped[datetime] = mapped_column(info=compared("ignore"))


class CardHold(Base):
    """An amount reserved on a card and not taken."""

    __tablename__ = "card_holds"
    __system__ = "payments"
    __prefix__ = "HD"

    id: Mapped[str] = mapped_column(primary_key=True)
    booking_id: Mapped[str]
    card_id: Mapped[str] = mapped_column(ForeignKey("cards.id"))
    amount: Mapped[Decimal]
    active: Mapped[bool]


class Chargeback(Base):
    """A charge that the traveller has disputed with their bank."""

    __tablename__ = "chargebacks"
    __system__ = "payments"
    __prefix__ = "CB"

    id: Mapped[str] = mapped_column(primary_key=True)
    charge_id: Mapped[str] = mapped_column(ForeignKey("charges.id"))
    opened_on: Mapped[date]
    withdrawn_on: Mapped[date | None]

    @property
    def status(self) -> str:
        return "withdrawn" if self.withdrawn_on else "open"


class Voucher(Base):
    __tablename__ = "vouchers"
    __system__ = "vouchers"
    __prefix__ = "VC"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    traveller_id: Mapped[str] = mapped_column(ForeignKey("travellers.id"))
    booking_id: Mapped[str]
    kind: Mapped[VoucherKind]
    amount: Mapped[Decimal]
    expires_on: Mapped[date]


class VoucherUse(Base):
    """Part of a voucher spent on a booking."""

    __tablename__ = "voucher_uses"
    __system__ = "vouchers"
    __prefix__ = "VU"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    voucher_id: Mapped[str] = mapped_column(ForeignKey("vouchers.id"))
    booking_id: Mapped[str]
    amount: Mapped[Decimal]


class PointsEntry(Base):
    """One change to a traveller's points. Their balance is the sum."""

    __tablename__ = "points_entries"
    __system__ = "loyalty"
    __prefix__ = "PT"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    traveller_id: Mapped[str] = mapped_column(ForeignKey("travellers.id"))
    booking_id: Mapped[str | None]
    kind: Mapped[PointsKind]
    points: Mapped[int]
    posted_on: Mapped[date]
