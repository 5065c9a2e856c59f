"""Long lists in pages, teams, the bench, and the lock on a project's expenses."""

from typing import Any

from twentyfold import Context, Money, Refusal
from twentyfold_hard.frame import PageNumber, page_of
from twentyfold_hard.hr.domain import domain
from twentyfold_hard.hr.models import ExpenseLock, Profile
from twentyfold_hr.models import Assignment, Category, DocumentKind, Employee, Expense, Project, Trip
from twentyfold_hr.tools import expenses, records

_RECEIPTS = (DocumentKind.RECEIPT, DocumentKind.REFUND_NOTICE)


def _person(ctx: Context, employee_id: str) -> dict[str, Any]:
    return records.Colleague.model_validate(ctx.require(Employee, employee_id)).model_dump()


@domain.tool(read_only=True)
def list_documents(ctx: Context, employee_id: str) -> list[records.DocumentView]:
    """What an employee has on file: certificates, doctor's notes, exam results, letters. See also list_receipts."""
    return [one for one in records.list_documents(ctx, employee_id) if one.kind not in _RECEIPTS]


@domain.tool(read_only=True)
def list_receipts(ctx: Context, employee_id: str, page: PageNumber = 1) -> dict[str, Any]:
    """The receipts, tickets and refund notices among an employee's documents, oldest first."""
    return page_of([one for one in records.list_documents(ctx, employee_id) if one.kind in _RECEIPTS], page, 10)


@domain.tool(read_only=True)
def list_card_charges(ctx: Context, employee_id: str, page: PageNumber = 1) -> dict[str, Any]:
    """Charges to an employee's corporate card, oldest first."""
    return page_of(expenses.list_card_charges(ctx, employee_id), page, 10)


@domain.tool(read_only=True)
def list_direct_reports(ctx: Context, manager_id: str, page: PageNumber = 1) -> dict[str, Any]:
    """The people whose line manager this is."""
    reports = ctx.all(Employee, Employee.manager_id == ctx.require(Employee, manager_id).id)
    return page_of([_person(ctx, one.id) for one in reports], page)


@domain.tool(read_only=True)
def list_project_team(ctx: Context, project_id: str, page: PageNumber = 1) -> dict[str, Any]:
    """Everybody who is, was or will be assigned to a project."""
    team = ctx.all(Assignment, Assignment.project_id == ctx.require(Project, project_id).id)
    return page_of([{**_person(ctx, one.employee_id), "from": one.starts_on, "to": one.ends_on} for one in team], page)


@domain.tool(read_only=True)
def list_bench(ctx: Context, page: PageNumber = 1) -> dict[str, Any]:
    """The people who are offered for staffing, with their day rates and experience. It does not show who is free."""
    bench = [
        {**_person(ctx, one.employee_id), "day_rate": one.day_rate, "experience": one.experience}
        for one in ctx.all(Profile)
    ]
    return page_of(bench, page, 6)


@domain.tool
def lock_project_expenses(ctx: Context, project_id: str) -> dict[str, Any]:
    """Release a project's expenses for the client's invoice. Its lines can never be added to or changed again."""
    ctx.db.merge(ExpenseLock(project_id=ctx.require(Project, project_id).id))
    return {"project_id": project_id, "locked": True}


def _require_unlocked(ctx: Context, trip_id: str | None) -> None:
    if trip_id is not None and ctx.get(ExpenseLock, ctx.require(Trip, trip_id).project_id):
        raise Refusal(f"The expenses of the project of {trip_id} are locked.")


@domain.tool
def submit_expense(
    ctx: Context, employee_id: str, category: Category, amount: Money, trip_id: str | None = None
) -> expenses.ExpenseView:
    """Submit an expense line for payment. Every category but exam_fee belongs to one of the employee's trips."""
    _require_unlocked(ctx, trip_id)
    return expenses.submit_expense(ctx, employee_id, category, amount, trip_id)


@domain.tool
def correct_expense(ctx: Context, expense_id: str, amount: Money) -> expenses.ExpenseView:
    """Replace the amount of an expense line. Moves no money, even if the line was paid."""
    _require_unlocked(ctx, ctx.require(Expense, expense_id).trip_id)
    return expenses.correct_expense(ctx, expense_id, amount)


@domain.tool
def void_expense(ctx: Context, expense_id: str) -> expenses.ExpenseView:
    """Void an expense line for good. Moves no money, even if the line was paid."""
    _require_unlocked(ctx, ctx.require(Expense, expense_id).trip_id)
    return expenses.void_expense(ctx, expense_id)
