"""Payslips, adjustments and timesheets."""

from collections.abc import Collection, Sequence
from datetime import date
from decimal import Decimal

from twentyfold import World, cents
from twentyfold_hr import rules
from twentyfold_hr.models import (
    AdjustmentKind,
    Employee,
    PayAdjustment,
    PayRun,
    PaySettings,
    Payslip,
    TimeEntry,
    TimeStatus,
)
from twentyfold_hr.queries import closed_runs


def put_on_payroll(w: World, employee: Employee, premium: Decimal) -> None:
    """Pay settings, and a payslip for each closed run since the hire date."""
    percent = w.rng.randint(3, 8)
    w.add(
        PaySettings(
            employee_id=employee.id,
            routing_number=f"99{w.rng.randrange(10**7):07}",
            account_number=str(w.rng.randrange(10**9, 10**10)),
            retirement_percent=percent,
        )
    )
    base = rules.base_pay(employee.salary, len(employee.work_days))
    for run in closed_runs(w):
        if run.period_start >= employee.hire_date:
            w.add(
                Payslip(
                    employee_id=employee.id,
                    pay_run_id=run.id,
                    base_pay=base,
                    health_premium=premium,
                    retirement=cents(base * percent / 100),
                )
            )


def reissue_payslips(w: World, employee: Employee, base_pay: Sequence[Decimal]) -> None:
    """Replace the base pay on each of their payslips, oldest first."""
    percent = w.all(PaySettings, PaySettings.employee_id == employee.id)[0].retirement_percent
    slips = w.all(Payslip, Payslip.employee_id == employee.id, order_by=Payslip.pay_run_id)
    for slip, base in zip(slips, base_pay, strict=True):
        slip.base_pay, slip.retirement = base, cents(base * percent / 100)


def adjustment(
    w: World, employee: Employee, run: PayRun, kind: AdjustmentKind, amount: Decimal, note: str
) -> PayAdjustment:
    """An adjustment to the employee's pay in one run."""
    return w.add(PayAdjustment(employee_id=employee.id, pay_run_id=run.id, kind=kind, amount=amount, note=note))


def timesheet(
    w: World, employee: Employee, monday: date, hours: Sequence[int], rejected: Collection[int] = ()
) -> list[int]:
    """One week's hours from Monday, with `rejected` counting days from 0. Returns the approved hours of each day."""
    for n, worked in enumerate(hours):
        status = TimeStatus.REJECTED if n in rejected else TimeStatus.APPROVED
        w.add(TimeEntry(employee_id=employee.id, day=monday + rules.days(n), hours=worked, status=status))
    return [0 if n in rejected else worked for n, worked in enumerate(hours)]


def money(w: World, low: int, high: int) -> Decimal:
    """A random amount between `low` and `high` dollars."""
    return Decimal(w.rng.randint(low * 100, high * 100)).scaleb(-2)
