"""Claims, and the repairs, rentals and reimbursements that follow them."""

from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import compared
from twentyfold_insurance.models.base import Base
from twentyfold_insurance.terms import (
    Cause,
    Coverage,
    State,
)


class ClaimStatus(StrEnum):
    OPEN = "open"
    TOTAL_LOSS = "total_loss"
    CLOSED = "closed"


class Trade(StrEnum):
    BODY = "body"
    GLASS = "glass"


class Claim(Base):
    __tablename__ = "claims"
    __system__ = "claims"
    __prefix__ = "CL"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    policy_id: Mapped[str] = mapped_column(ForeignKey("policies.id"))
    vehicle_id: Mapped[str] = mapped_column(ForeignKey("vehicles.id"))
    driver_id: Mapped[str | None] = mapped_column(ForeignKey("drivers.id"))
    loss_date: Mapped[date]
    cause: Mapped[Cause]
    coverage: Mapped[Coverage]
    deductible: Mapped[Decimal]
    description: Mapped[str] = mapped_column(info=compared("ignore"))
    status: Mapped[ClaimStatus]
    ready_on: Mapped[date | None]
    settlement_offered_on: Mapped[date | None]


class Shop(Base):
    """A repair shop."""

    __tablename__ = "shops"
    __system__ = "claims"
    __prefix__ = "SH"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    state: Mapped[State]
    trade: Mapped[Trade]
    in_network: Mapped[bool]
    ev_certified: Mapped[bool]
    calibration: Mapped[bool]


class Slot(Base):
    """An appointment at a shop. It is taken once it has a claim."""

    __tablename__ = "repair_slots"
    __system__ = "claims"
    __prefix__ = "SL"

    id: Mapped[str] = mapped_column(primary_key=True)
    shop_id: Mapped[str] = mapped_column(ForeignKey("shops.id"))
    starts_at: Mapped[datetime]
    ready_on: Mapped[date]
    claim_id: Mapped[str | None] = mapped_column(ForeignKey("claims.id"))


class Rental(Base):
    """A rental car booked under a claim."""

    __tablename__ = "rentals"
    __system__ = "claims"
    __prefix__ = "RN"

    id: Mapped[str] = mapped_column(primary_key=True)
    claim_id: Mapped[str] = mapped_column(ForeignKey("claims.id"))
    first_day: Mapped[date]
    last_day: Mapped[date]


class Reimbursement(Base):
    """Money paid back for a roadside receipt."""

    __tablename__ = "reimbursements"
    __system__ = "claims"
    __prefix__ = "RB"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    vehicle_id: Mapped[str] = mapped_column(ForeignKey("vehicles.id"))
    upload_id: Mapped[str] = mapped_column(ForeignKey("uploads.id"))
    service_date: Mapped[date]
    amount: Mapped[Decimal]
