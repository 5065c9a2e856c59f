"""Lookups that tools, builders and scenarios share."""

from datetime import date
from decimal import Decimal

from sqlalchemy import func, select

from twentyfold import Context
from twentyfold_hr.models import (
    CourseSession,
    Coverage,
    Employee,
    Enrollment,
    EnrollmentStatus,
    Holiday,
    Leave,
    LeaveEntry,
    LeaveKind,
    LeaveStatus,
    Office,
    PayRun,
    PaySettings,
)
from twentyfold_hr.rules import ZERO, accruals_ahead, chargeable


def booked_leave(ctx: Context, employee_id: str) -> list[Leave]:
    """An employee's bookings that stand, earliest first."""
    booked = Leave.status == LeaveStatus.BOOKED
    return list(ctx.all(Leave, Leave.employee_id == employee_id, booked, order_by=Leave.first_day))


def leave_balance(ctx: Context, employee_id: str, kind: LeaveKind = LeaveKind.VACATION) -> Decimal:
    """The hours of this kind of leave that an employee has, less those booked."""
    entries = ctx.all(LeaveEntry, LeaveEntry.employee_id == employee_id, LeaveEntry.kind == kind)
    taken = sum(leave.hours for leave in booked_leave(ctx, employee_id) if leave.kind == kind)
    return sum((entry.hours for entry in entries), ZERO) - taken


def vacation_available(ctx: Context, employee: Employee, first_day: date) -> Decimal:
    """The vacation hours that can be booked from `first_day`, with what accrues until then (R2.2)."""
    ahead = accruals_ahead(employee.hire_date, ctx.today, first_day, len(employee.work_days))
    return leave_balance(ctx, employee.id) + ahead


def chargeable_days(
    ctx: Context, employee: Employee, first: date, last: date, office: Office | None = None
) -> list[date]:
    """The days in a span that cost leave (R2.1). `office` is for somebody who will have transferred."""
    closed = set(ctx.db.scalars(select(Holiday.day).where(Holiday.office == (office or employee.office))))
    return chargeable(first, last, employee.work_days, closed)


def open_runs(ctx: Context) -> list[PayRun]:
    """The pay runs whose cutoff is still ahead, earliest first."""
    return list(ctx.all(PayRun, PayRun.cutoff > ctx.now, order_by=PayRun.cutoff))


def closed_runs(ctx: Context) -> list[PayRun]:
    """The pay runs whose cutoff has passed, earliest first."""
    return list(ctx.all(PayRun, PayRun.cutoff <= ctx.now, order_by=PayRun.cutoff))


def run_containing(ctx: Context, day: date) -> PayRun:
    """The pay run whose period holds this day."""
    return ctx.all(PayRun, PayRun.period_start <= day, PayRun.period_end >= day)[0]


def pay_settings(ctx: Context, employee_id: str) -> PaySettings | None:
    return ctx.first(PaySettings, PaySettings.employee_id == employee_id)


def coverage(ctx: Context, employee_id: str) -> Coverage | None:
    return ctx.first(Coverage, Coverage.employee_id == employee_id)


def free_seats(ctx: Context, session: CourseSession) -> int:
    """How many more people can enroll in a session."""
    holding = (Enrollment.session_id == session.id, Enrollment.status != EnrollmentStatus.WITHDRAWN)
    return session.seats - (ctx.db.scalar(select(func.count()).select_from(Enrollment).where(*holding)) or 0)
