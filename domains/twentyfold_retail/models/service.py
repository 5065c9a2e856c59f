"""Protection plans, warranty claims, and the crews' visits."""

from datetime import date
from decimal import Decimal
from enum import StrEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold_retail.models.base import Base


class Coverage(StrEnum):
    MANUFACTURER = "manufacturer"
    PLAN = "plan"
    PLAN_ACCIDENT = "plan_accident"
    RECALL = "recall"


class Remedy(StrEnum):
    REPAIR = "repair"
    REPLACE = "replace"
    CREDIT = "credit"


class Crew(StrEnum):
    GENERAL = "general"
    GAS = "gas"
    PLUMBING = "plumbing"


class VisitStatus(StrEnum):
    BOOKED = "booked"
    COMPLETED = "completed"
    CANCELLED = "cancelled"


class Plan(Base):
    """A protection plan bought with a line."""

    __tablename__ = "protection_plans"
    __system__ = "warranty"
    __prefix__ = "PP"

    id: Mapped[str] = mapped_column(primary_key=True)
    line_id: Mapped[str] = mapped_column(ForeignKey("order_lines.id"))
    price: Mapped[Decimal]
    ends_on: Mapped[date]
    cancelled: Mapped[bool]


class WarrantyClaim(Base):
    __tablename__ = "warranty_claims"
    __system__ = "warranty"
    __prefix__ = "WC"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    line_id: Mapped[str] = mapped_column(ForeignKey("order_lines.id"))
    coverage: Mapped[Coverage]
    remedy: Mapped[Remedy]
    status: Mapped[str]
    opened_on: Mapped[date]


class Slot(Base):
    """A morning or afternoon in a crew's diary."""

    __tablename__ = "slots"
    __system__ = "installation"
    __prefix__ = "SL"

    id: Mapped[str] = mapped_column(primary_key=True)
    state: Mapped[str]
    crew: Mapped[Crew]
    day: Mapped[date]
    morning: Mapped[bool]


class Visit(Base):
    """A crew's job on a line, booked into a slot."""

    __tablename__ = "visits"
    __system__ = "installation"
    __prefix__ = "VS"

    id: Mapped[str] = mapped_column(primary_key=True)
    line_id: Mapped[str] = mapped_column(ForeignKey("order_lines.id"))
    slot_id: Mapped[str] = mapped_column(ForeignKey("slots.id"))
    job: Mapped[str]
    price: Mapped[Decimal]
    status: Mapped[VisitStatus]
