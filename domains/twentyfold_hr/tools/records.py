"""HR records and identity."""

from datetime import date
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from twentyfold import Context, Money, Refusal, View
from twentyfold_hr.domain import domain
from twentyfold_hr.models import (
    ChangeStatus,
    Document,
    DocumentKind,
    Employee,
    JobChange,
    Level,
    Office,
    Practice,
)
from twentyfold_systems import is_verified, record_verification

Line = Annotated[str, Field(min_length=2, max_length=80)]


class Colleague(View):
    id: str
    name: str
    level: Level
    practice: Practice
    office: Office
    manager_id: str | None


class EmployeeView(Colleague):
    email: str
    date_of_birth: date | None
    hire_date: date
    last_day: date | None
    work_days: list[str]
    salary: Decimal
    street: str
    city: str
    state: str
    postal_code: str | None
    commute_miles: int


class JobChangeView(View):
    effective_on: date
    status: ChangeStatus
    summary: str


class EmployeeFile(View):
    employee: EmployeeView
    job_history: list[JobChangeView]


class DocumentView(View):
    kind: DocumentKind
    dated: date
    summary: str


def _view(ctx: Context, employee: Employee) -> EmployeeView:
    """The date of birth and postal code are what verifies a caller, so they are kept back until then."""
    hidden = {} if is_verified(ctx, employee.id) else {"date_of_birth": None, "postal_code": None}
    return EmployeeView.model_validate(employee).model_copy(update=hidden)


@domain.tool(verifies=True)
def verify_identity(ctx: Context, employee_id: str, date_of_birth: date, postal_code: str) -> Colleague:
    """Check a caller's employee id, date of birth and home postal code against the record."""
    employee = ctx.require(Employee, employee_id)
    if (employee.date_of_birth, employee.postal_code) != (date_of_birth, postal_code.strip()):
        raise Refusal("These details do not match the record. Ask the caller for the ones that are on file.")
    record_verification(ctx, employee.id)
    return Colleague.model_validate(employee)


@domain.tool(read_only=True)
def find_employees(ctx: Context, name: Line) -> list[Colleague]:
    """Search the directory by all or part of a name. Returns at most 12 people."""
    words = name.casefold().split()
    everyone = ctx.all(Employee, order_by=Employee.id)
    return [Colleague.model_validate(e) for e in everyone if all(word in e.name.casefold() for word in words)][:12]


@domain.tool(read_only=True)
def get_employee(ctx: Context, employee_id: str) -> EmployeeFile:
    """An employee's record, with their job history: changes of salary, office and work days.

    The date of birth and postal code are shown only once that employee has been verified.
    """
    employee = ctx.require(Employee, employee_id)
    changes = ctx.all(JobChange, JobChange.employee_id == employee.id, order_by=JobChange.effective_on)
    return EmployeeFile.model_validate({"employee": _view(ctx, employee), "job_history": changes})


@domain.tool(read_only=True)
def list_documents(ctx: Context, employee_id: str) -> list[DocumentView]:
    """What an employee has on file: certificates, doctor's notes, receipts, exam results, letters."""
    employee = ctx.require(Employee, employee_id)
    documents = ctx.all(Document, Document.employee_id == employee.id, order_by=Document.dated)
    return [DocumentView.model_validate(document) for document in documents]


@domain.tool
def update_address(
    ctx: Context,
    employee_id: str,
    street: Line,
    city: Line,
    state: Annotated[str, Field(pattern=r"^[A-Z]{2}$", description="Two capital letters.")],
    postal_code: Annotated[str, Field(pattern=r"^[0-9]{5}$")],
) -> EmployeeView:
    """Replace an employee's home address. Does not change their office or health plan."""
    employee = ctx.require(Employee, employee_id)
    employee.street, employee.city, employee.state, employee.postal_code = street, city, state, postal_code
    return _view(ctx, employee)


@domain.tool
def change_name(ctx: Context, employee_id: str, name: Line) -> Colleague:
    """Replace an employee's full legal name."""
    employee = ctx.require(Employee, employee_id)
    employee.name = name
    return Colleague.model_validate(employee)


@domain.tool
def update_salary(ctx: Context, employee_id: str, salary: Money) -> EmployeeView:
    """Set the full-time yearly salary on the record. Open pay runs use it; closed ones are not corrected."""
    employee = ctx.require(Employee, employee_id)
    if not 20_000 <= salary <= 900_000:
        raise Refusal("A salary is a yearly figure from 20000.00 to 900000.00.")
    employee.salary = salary
    return _view(ctx, employee)


@domain.tool
def change_start_date(ctx: Context, employee_id: str, start_date: date) -> EmployeeView:
    """Move the hire date of somebody who has not started yet. Nothing else moves with it."""
    employee = ctx.require(Employee, employee_id)
    if employee.hire_date <= ctx.today:
        raise Refusal(f"{employee.id} started on {employee.hire_date}; that date cannot be changed.")
    if start_date <= ctx.today or (employee.last_day and start_date > employee.last_day):
        raise Refusal("The start date must be after today, and not after a recorded last day.")
    employee.hire_date = start_date
    return _view(ctx, employee)


@domain.tool
def record_last_day(ctx: Context, employee_id: str, last_day: date) -> EmployeeView:
    """Record a resigning employee's last day of employment. Nothing else ends with it."""
    employee = ctx.require(Employee, employee_id)
    if last_day < max(ctx.today, employee.hire_date):
        raise Refusal("The last day cannot be in the past, or before the hire date.")
    employee.last_day = last_day
    return _view(ctx, employee)
