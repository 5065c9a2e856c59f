"""Leave: office holidays, bookings, and the entries that fund them."""

from datetime import date
from decimal import Decimal
from enum import StrEnum, auto

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold_hr.models.base import Base
from twentyfold_hr.models.records import Office


class LeaveKind(StrEnum):
    VACATION = auto()
    SICK = auto()
    BEREAVEMENT = auto()
    PARENTAL = auto()
    UNPAID = auto()


class LeaveStatus(StrEnum):
    BOOKED = auto()
    CANCELLED = auto()


class EntryReason(StrEnum):
    CARRYOVER = auto()
    ACCRUAL = auto()
    YEARLY_GRANT = auto()
    TIME_IN_LIEU = auto()
    CORRECTION = auto()


class Holiday(Base):
    __tablename__ = "holidays"
    __system__ = "leave"
    __prefix__ = "HOL"

    id: Mapped[str] = mapped_column(primary_key=True)
    office: Mapped[Office]
    day: Mapped[date]
    name: Mapped[str]


class Leave(Base):
    """A booking of days off."""

    __tablename__ = "leave_bookings"
    __system__ = "leave"
    __prefix__ = "LV"

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"), index=True)
    kind: Mapped[LeaveKind]
    first_day: Mapped[date]
    last_day: Mapped[date]
    hours: Mapped[int]
    status: Mapped[LeaveStatus]


class LeaveEntry(Base):
    """A balance is the sum of these, less the hours booked."""

    __tablename__ = "leave_entries"
    __system__ = "leave"
    __prefix__ = "LE"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"), index=True)
    kind: Mapped[LeaveKind]
    reason: Mapped[EntryReason]
    hours: Mapped[Decimal]
    posted_on: Mapped[date]
