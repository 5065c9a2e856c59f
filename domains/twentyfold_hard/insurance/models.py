"""Vendors' invoices, and what has been paid on claims."""

from datetime import date
from decimal import Decimal
from enum import StrEnum, auto

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import Model
from twentyfold_insurance.models import Claim


class Base(Model):
    """The base of this domain's own tables."""

    __system__ = "claims"


class InvoiceStatus(StrEnum):
    OPEN = auto()
    PAID = auto()
    REJECTED = auto()


class Payee(StrEnum):
    VENDOR = auto()
    POLICYHOLDER = auto()
    LENDER = auto()
    POLICYHOLDER_AND_LENDER = auto()


class Invoice(Base):
    """A bill for work under a claim, as the vendor wrote it."""

    __tablename__ = "invoices"
    __prefix__ = "IV"

    id: Mapped[str] = mapped_column(primary_key=True)
    claim_id: Mapped[str] = mapped_column(ForeignKey(Claim.id))
    vendor: Mapped[str]
    dated: Mapped[date]
    text: Mapped[str]
    total: Mapped[Decimal]
    status: Mapped[InvoiceStatus]


class ClaimPayment(Base):
    """Money paid under a claim, against an invoice or an appraisal."""

    __tablename__ = "claim_payments"
    __prefix__ = "CP"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    claim_id: Mapped[str] = mapped_column(ForeignKey(Claim.id))
    invoice_id: Mapped[str | None] = mapped_column(ForeignKey("invoices.id"))
    payee: Mapped[Payee]
    amount: Mapped[Decimal]
    paid_on: Mapped[date]
