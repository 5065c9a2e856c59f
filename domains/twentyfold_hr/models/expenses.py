"""Expenses: trips, claimed lines, city rates and the corporate card feed."""

from datetime import date
from decimal import Decimal
from enum import StrEnum, auto

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold_hr.models.base import Base


class TripStatus(StrEnum):
    PLANNED = auto()
    COMPLETED = auto()
    CANCELLED = auto()


class Category(StrEnum):
    PER_DIEM = auto()
    LODGING = auto()
    GROUND = auto()
    AIRFARE = auto()
    MILEAGE = auto()
    EXAM_FEE = auto()


class ExpenseStatus(StrEnum):
    SUBMITTED = auto()
    PAID = auto()
    VOID = auto()


class TravelRate(Base):
    """A city's daily meals rate and nightly lodging rate."""

    __tablename__ = "travel_rates"
    __system__ = "expenses"
    __prefix__ = "RATE"

    id: Mapped[str] = mapped_column(primary_key=True)
    city: Mapped[str]
    state: Mapped[str]
    meals: Mapped[Decimal]
    lodging: Mapped[Decimal]


class Trip(Base):
    __tablename__ = "trips"
    __system__ = "expenses"
    __prefix__ = "TRIP"

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"), index=True)
    project_id: Mapped[str] = mapped_column(ForeignKey("projects.id"))
    city: Mapped[str]
    state: Mapped[str]
    departs_on: Mapped[date]
    returns_on: Mapped[date]
    status: Mapped[TripStatus]
    notes: Mapped[str]


class Expense(Base):
    """A void line has an amount of zero. What was paid is kept apart, so that a correction shows what is owed."""

    __tablename__ = "expenses"
    __system__ = "expenses"
    __prefix__ = "EXP"

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"), index=True)
    trip_id: Mapped[str | None] = mapped_column(ForeignKey("trips.id"))
    category: Mapped[Category]
    amount: Mapped[Decimal]
    paid_amount: Mapped[Decimal]
    status: Mapped[ExpenseStatus]
    submitted_on: Mapped[date]


class CardCharge(Base):
    """A charge on an employee's company card."""

    __tablename__ = "card_charges"
    __system__ = "expenses"
    __prefix__ = "CARD"

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"), index=True)
    day: Mapped[date]
    merchant: Mapped[str]
    amount: Mapped[Decimal]
