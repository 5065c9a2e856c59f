"""Procedures that several kinds of request end in, each with what the caller must then be told."""

from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal

from twentyfold import Story
from twentyfold_hr import builders as build
from twentyfold_hr import catalogue, queries, rules
from twentyfold_hr.models import (
    AdjustmentKind,
    Category,
    CourseSession,
    Employee,
    Enrollment,
    Expense,
    Leave,
    LeaveKind,
    Office,
    PayAdjustment,
    PayRun,
    Project,
    Role,
    Trip,
)
from twentyfold_hr.playbook.desk import HrDesk


def at_work(s: Story, employee: Employee) -> Project:
    """Put the employee on an ordinary project, with no freeze and no cap on meals."""
    return build.engage(s, employee, catalogue.AIRLINE, "Route profitability")


def another_office(employee: Employee) -> Office:
    """An office other than the employee's own."""
    return Office.AUS if employee.office is Office.NYC else Office.NYC


def adjust(desk: HrDesk, kind: AdjustmentKind, amount: Decimal, how: str, run: PayRun | None = None) -> None:
    """Add an adjustment to the caller's pay, by default in the next open run."""
    s = desk.s
    run = run or queries.open_runs(s)[0]
    s.call("list_pay_runs", whole_year=run.pay_date > s.today + rules.days(60))
    desk.write(
        "add_pay_adjustment", employee_id=desk.me.id, pay_run_id=run.id, kind=kind, amount=desk.computed(amount, how)
    )
    desk.tell(f"The {kind.replace('_', ' ')} adjustment is {{}},", amount)
    desk.tell("in the run paid on {}.", run.pay_date)


def add_to(desk: HrDesk, line: PayAdjustment, amount: Decimal, how: str) -> None:
    """R3.2: the run already has an adjustment of this kind, so one total replaces it."""
    s, kind, held = desk.s, line.kind, line.amount
    run = s.require(PayRun, line.pay_run_id)
    s.call("list_pay_runs")
    desk.refused(
        "add_pay_adjustment", employee_id=desk.me.id, pay_run_id=run.id, kind=kind, amount=s.computed(amount, how)
    )
    desk.write("remove_pay_adjustment", adjustment_id=line.id)
    adjust(desk, kind, amount + held, f"{how}, plus the {held} already in the run", run)
    s.cite("R3.2")


# Leave.


def check_calendar(desk: HrDesk, who: Employee | None = None, office: Office | None = None) -> None:
    """Read all that must be checked before leave is booked (R2.1, R2.4, R2.5)."""
    desk.read("get_leave", "list_assignments", "list_enrollments", "get_trips_and_expenses", who=who)
    desk.s.call("list_holidays", office=office or (who or desk.me).office)
    desk.s.cite("R2.1")


def dates_and_hours(desk: HrDesk, away: Sequence[date]) -> dict[str, date | int]:
    """The arguments that book these chargeable days, each declared as computed."""
    s = desk.s
    return {
        "first_day": s.computed(away[0], "the first chargeable day"),
        "last_day": s.computed(away[-1], "the last chargeable day"),
        "hours": s.computed(rules.DAY_HOURS * len(away), f"8 hours for each of {len(away)} chargeable days"),
    }


def book(desk: HrDesk, kind: LeaveKind, away: Sequence[date], who: Employee | None = None) -> None:
    """Book these days as leave, and tell the hours."""
    booked = desk.write("book_leave", employee_id=(who or desk.me).id, kind=kind, **dates_and_hours(desk, away))
    desk.tell(f"I booked {{}} hours of {kind} leave.", booked["hours"])


def amend(desk: HrDesk, leave: Leave, away: Sequence[date]) -> None:
    """Change a booking to these days, and tell the hours."""
    amended = desk.write("amend_leave", leave_id=leave.id, **dates_and_hours(desk, away))
    desk.tell("The amended booking is {} hours.", amended["hours"])


def take_vacation(desk: HrDesk, away: Sequence[date], advance: int = 0) -> None:
    """R2.2 and R2.3: vacation as far as it goes, then unpaid leave and its deduction."""
    s, me = desk.s, desk.me
    covered = int(queries.vacation_available(s, me, away[0]) + advance) // rules.DAY_HOURS
    if covered:
        book(desk, LeaveKind.VACATION, away[:covered])
    if unpaid := away[covered:]:
        book(desk, LeaveKind.UNPAID, unpaid)
        hours, rate = rules.DAY_HOURS * len(unpaid), rules.hourly_rate(me.salary)
        run = max(queries.run_containing(s, unpaid[-1]), queries.open_runs(s)[0], key=lambda run: run.cutoff)
        adjust(desk, AdjustmentKind.UNPAID_LEAVE, hours * rate, f"{hours} unpaid hours at {rate}", run)
        s.cite("R2.3")
    s.cite("R2.2")


# Training.


def withdraw(desk: HrDesk, enrollment: Enrollment, *, free: bool = False) -> None:
    """Withdraw from a course, keeping the part of its charge that the notice requires (KB-602)."""
    desk.article("KB-602")
    notice = (desk.s.require(CourseSession, enrollment.session_id).starts_on - desk.s.today).days
    kept = rules.ZERO if free else rules.withdrawal_charge(enrollment.budget_charge, notice)
    how = "nothing is kept" if free else f"what is kept of {enrollment.budget_charge} at {notice} days of notice"
    desk.write("withdraw_from_course", enrollment_id=enrollment.id, charge_kept=desk.s.computed(kept, how))
    if kept:
        desk.tell("{} of the withdrawn course stays on the training budget.", kept)


def enroll(desk: HrDesk, session: CourseSession, charge: Decimal = rules.ZERO, who: Employee | None = None) -> None:
    """Enroll the caller or `who` in a session, and tell its start and any charge."""
    desk.write("enroll_in_course", employee_id=(who or desk.me).id, session_id=session.id, budget_charge=charge)
    desk.tell("The course starts on {}.", session.starts_on)
    if charge:
        desk.tell("I charged {} to the training budget.", charge)


def fill(s: Story, session: CourseSession) -> None:
    """Leave a session with no free seat."""
    session.seats -= queries.free_seats(s, session)


# Expenses.


def submit(desk: HrDesk, trip: Trip, category: Category, amount: Decimal, how: str) -> None:
    """Submit an expense line, and tell its amount."""
    desk.write(
        "submit_expense", employee_id=desk.me.id, trip_id=trip.id, category=category, amount=desk.computed(amount, how)
    )
    desk.tell(f"I submitted {{}} for {category.replace('_', ' ')}.", amount)


def correct(desk: HrDesk, lines: Mapping[Expense, Decimal], how: str) -> None:
    """KB-405: bring each line to its right amount, and settle those already paid in one adjustment."""
    desk.article("KB-405")
    owed = rules.ZERO
    for line, amount in lines.items():
        if line.paid_amount:
            owed += amount - line.paid_amount
        if amount:
            desk.write("correct_expense", expense_id=line.id, amount=desk.computed(amount, how))
            desk.tell(f"The {line.category.replace('_', ' ')} line is now {{}}.", amount)
        else:
            desk.write("void_expense", expense_id=line.id)
    if owed:
        kind = AdjustmentKind.EXPENSE_TOP_UP if owed > 0 else AdjustmentKind.EXPENSE_RECOVERY
        adjust(desk, kind, abs(owed), "the net difference between the paid lines and their right amounts")


# Client access.


def set_access(desk: HrDesk, who: Employee, client_id: str, role: Role, expires_on: date) -> None:
    """Set someone's access to a client, and tell its expiry."""
    desk.write("set_client_access", employee_id=who.id, client_id=client_id, role=role, expires_on=expires_on)
    desk.tell("The client access expires on {}.", expires_on)
