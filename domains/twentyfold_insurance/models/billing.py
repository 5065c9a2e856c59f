"""What each policy is charged, and what has been paid and refunded."""

from datetime import date
from decimal import Decimal
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import compared
from twentyfold_insurance.models.base import Base
from twentyfold_insurance.terms import (
    Direction,
    FeeKind,
)


class MethodKind(StrEnum):
    CARD = "card"
    BANK_ACCOUNT = "bank_account"


class InstalmentStatus(StrEnum):
    OPEN = "open"
    PAID = "paid"
    VOID = "void"


class FeeStatus(StrEnum):
    OPEN = "open"
    PAID = "paid"
    WAIVED = "waived"


class PaymentStatus(StrEnum):
    SETTLED = "settled"
    RETURNED = "returned"


class PaymentMethod(Base):
    __tablename__ = "payment_methods"
    __system__ = "billing"
    __prefix__ = "PM"

    id: Mapped[str] = mapped_column(primary_key=True)
    customer_id: Mapped[str] = mapped_column(ForeignKey("customers.id"))
    kind: Mapped[MethodKind]
    label: Mapped[str]
    closed: Mapped[bool]
    declines: Mapped[bool]  # Known only to the processor, so no lookup shows it.


class PremiumEntry(Base):
    """A charge or credit of premium on a policy's account."""

    __tablename__ = "premium_entries"
    __system__ = "billing"
    __prefix__ = "PE"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    policy_id: Mapped[str] = mapped_column(ForeignKey("policies.id"))
    direction: Mapped[Direction]
    amount: Mapped[Decimal]
    effective_date: Mapped[date]


class Instalment(Base):
    """One monthly part of the premium."""

    __tablename__ = "instalments"
    __system__ = "billing"
    __prefix__ = "IN"

    id: Mapped[str] = mapped_column(primary_key=True)
    policy_id: Mapped[str] = mapped_column(ForeignKey("policies.id"))
    due_on: Mapped[date]
    amount: Mapped[Decimal]
    status: Mapped[InstalmentStatus]


class Fee(Base):
    __tablename__ = "fees"
    __system__ = "billing"
    __prefix__ = "FE"

    id: Mapped[str] = mapped_column(primary_key=True)
    policy_id: Mapped[str] = mapped_column(ForeignKey("policies.id"))
    kind: Mapped[FeeKind]
    amount: Mapped[Decimal]
    charged_on: Mapped[date]
    status: Mapped[FeeStatus]
    waived_on: Mapped[date | None]


class Payment(Base):
    __tablename__ = "payments"
    __system__ = "billing"
    __prefix__ = "PY"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    policy_id: Mapped[str] = mapped_column(ForeignKey("policies.id"))
    method_id: Mapped[str] = mapped_column(ForeignKey("payment_methods.id"))
    amount: Mapped[Decimal]
    paid_on: Mapped[date]
    status: Mapped[PaymentStatus]
    instalment_ids: Mapped[list[str]] = mapped_column(info=compared("unordered"))


class Refund(Base):
    __tablename__ = "refunds"
    __system__ = "billing"
    __prefix__ = "RF"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    policy_id: Mapped[str] = mapped_column(ForeignKey("policies.id"))
    method_id: Mapped[str | None] = mapped_column(ForeignKey("payment_methods.id"))
    amount: Mapped[Decimal]
    refunded_on: Mapped[date]


class Extension(Base):
    """An instalment's due date that was moved."""

    __tablename__ = "extensions"
    __system__ = "billing"
    __prefix__ = "EX"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    policy_id: Mapped[str] = mapped_column(ForeignKey("policies.id"))
    granted_on: Mapped[date]
    moved_from: Mapped[date]
    moved_to: Mapped[date]
