"""Payroll: the calendar of runs, payslips, adjustments, time entries and pay settings."""

from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum, auto

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import compared
from twentyfold_hr.models.base import Base


class AdjustmentKind(StrEnum):
    BACK_PAY = auto()
    OVERTIME = auto()
    BONUS = auto()
    RELOCATION = auto()
    PREMIUM_REFUND = auto()
    EXPENSE_TOP_UP = auto()
    VACATION_PAYOUT = auto()
    UNPAID_LEAVE = auto()
    OVERPAYMENT = auto()
    PREMIUM_CATCH_UP = auto()
    EXPENSE_RECOVERY = auto()
    TRAINING_SHARE = auto()
    TRAINING_CLAWBACK = auto()
    EQUIPMENT_CHARGE = auto()


class TimeStatus(StrEnum):
    APPROVED = auto()
    REJECTED = auto()


class PayRun(Base):
    """One pay period. It can be changed until its cutoff."""

    __tablename__ = "pay_runs"
    __system__ = "payroll"
    __prefix__ = "RUN"

    id: Mapped[str] = mapped_column(primary_key=True)
    period_start: Mapped[date]
    period_end: Mapped[date]
    cutoff: Mapped[datetime]
    pay_date: Mapped[date]


class Payslip(Base):
    __tablename__ = "payslips"
    __system__ = "payroll"
    __prefix__ = "PS"

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"), index=True)
    pay_run_id: Mapped[str] = mapped_column(ForeignKey("pay_runs.id"))
    base_pay: Mapped[Decimal]
    health_premium: Mapped[Decimal]
    retirement: Mapped[Decimal]


class PayAdjustment(Base):
    """An amount added to or taken from an employee's pay in one run."""

    __tablename__ = "pay_adjustments"
    __system__ = "payroll"
    __prefix__ = "ADJ"

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"), index=True)
    pay_run_id: Mapped[str] = mapped_column(ForeignKey("pay_runs.id"))
    kind: Mapped[AdjustmentKind]
    amount: Mapped[Decimal]
    note: Mapped[str] = mapped_column(info=compared("ignore"))


class OffCyclePayment(Base):
    """A payment made outside the pay runs."""

    __tablename__ = "off_cycle_payments"
    __system__ = "payroll"
    __prefix__ = "OFF"
    __append_only__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"), index=True)
    amount: Mapped[Decimal]
    paid_on: Mapped[date]
    note: Mapped[str] = mapped_column(info=compared("ignore"))


class TimeEntry(Base):
    """One day of a timesheet."""

    __tablename__ = "time_entries"
    __system__ = "payroll"
    __prefix__ = "TE"

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"), index=True)
    day: Mapped[date]
    hours: Mapped[int]
    status: Mapped[TimeStatus]


class PaySettings(Base):
    """An employee's bank account and retirement contribution, and the run from which each applies."""

    __tablename__ = "pay_settings"
    __system__ = "payroll"
    __prefix__ = "SET"

    id: Mapped[str] = mapped_column(primary_key=True)
    employee_id: Mapped[str] = mapped_column(ForeignKey("employees.id"), index=True)
    routing_number: Mapped[str]
    account_number: Mapped[str]
    account_from_run_id: Mapped[str | None] = mapped_column(ForeignKey("pay_runs.id"))
    retirement_percent: Mapped[int]
    retirement_from_run_id: Mapped[str | None] = mapped_column(ForeignKey("pay_runs.id"))
