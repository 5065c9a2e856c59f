"""Long lists in pages, teams, the bench, the lock on a project's expenses, shared leave, and waiting lists."""

from typing import Any

from twentyfold import Context, Money, Refusal
from twentyfold_hard.frame import PageNumber, page_of
from twentyfold_hard.hr.domain import domain
from twentyfold_hard.hr.models import Appeal, ExpenseLock, Pledge, Profile, Waiting
from twentyfold_hr.models import (
    Assignment,
    Category,
    Course,
    CourseSession,
    DocumentKind,
    Employee,
    Enrollment,
    EnrollmentStatus,
    Expense,
    Project,
    Trip,
)
from twentyfold_hr.queries import booked_leave
from twentyfold_hr.tools import expenses, records, training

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


@domain.tool(read_only=True)
def list_leave_appeals(ctx: Context, page: PageNumber = 1) -> dict[str, Any]:
    """This year's register of shared leave: each appeal, with its pledges in the order in which they were made."""
    appeals = [
        {
            "applicant": _person(ctx, appeal.employee_id),
            "first_day": appeal.first_day,
            "last_day": appeal.last_day,
            "pledges": [
                {"employee_id": one.employee_id, "days_pledged": one.days_pledged, "days_drawn": one.days_drawn}
                for one in ctx.all(Pledge, Pledge.appeal_id == appeal.id, order_by=Pledge.place)
            ],
        }
        for appeal in ctx.all(Appeal, order_by=Appeal.first_day)
    ]
    return page_of(appeals, page, 4)


def _waiting(ctx: Context, session: CourseSession) -> list[str]:
    return [one.employee_id for one in ctx.all(Waiting, Waiting.session_id == session.id, order_by=Waiting.place)]


def _seated(ctx: Context, session: CourseSession) -> list[str]:
    seats = ctx.all(Enrollment, Enrollment.session_id == session.id, Enrollment.status == EnrollmentStatus.ENROLLED)
    return [seat.employee_id for seat in seats]


@domain.tool(read_only=True)
def get_session_roster(ctx: Context, session_id: str) -> dict[str, Any]:
    """Who is enrolled in a session of a course, and its waiting list from first to last."""
    session = ctx.require(CourseSession, session_id)
    return {
        "enrolled": [_person(ctx, who) for who in _seated(ctx, session)],
        "waiting": [_person(ctx, who) for who in _waiting(ctx, session)],
    }


def _next_in_line(ctx: Context, session: CourseSession, leaver: str) -> str | None:
    coming = ctx.all(CourseSession, CourseSession.course_id == session.course_id, CourseSession.starts_on > ctx.today)
    passed_over = {leaver, *(who for one in coming for who in _seated(ctx, one))}
    for who in _waiting(ctx, session):
        leave = booked_leave(ctx, who)
        is_away = any(one.first_day <= session.ends_on and session.starts_on <= one.last_day for one in leave)
        if who not in passed_over and not is_away:
            return who
    return None


@domain.tool
def withdraw_from_course(ctx: Context, enrollment_id: str, charge_kept: Money) -> dict[str, Any]:
    """Give up a seat, which may pass at once to the waiting list. charge_kept stays charged to the training budget."""
    withdrawn = training.withdraw_from_course(ctx, enrollment_id, charge_kept)
    session = ctx.require(CourseSession, withdrawn.session_id)
    heir = _next_in_line(ctx, session, ctx.require(Enrollment, enrollment_id).employee_id)
    if heir is not None:
        training.enroll_in_course(ctx, heir, session.id, ctx.require(Course, session.course_id).fee)
    return {**withdrawn.model_dump(), "seat_passed_to": heir}
