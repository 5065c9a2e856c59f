"""The staff directory and HR's events."""

from datetime import date

from twentyfold import Context, Refusal, View
from twentyfold_bank_it.domain import domain
from twentyfold_bank_it.models import (
    Absence,
    AbsenceKind,
    Department,
    Employee,
    Employment,
    EventKind,
    EventStatus,
    HrEvent,
    Standing,
)
from twentyfold_bank_it.tools.matching import matches

MAX_RESULTS = 20


class EmployeeView(View):
    id: str
    name: str
    email: str
    title: str
    department_id: str
    manager_id: str | None
    site: str
    employment: Employment
    status: Standing
    start_date: date
    end_date: date | None


class DepartmentView(View):
    id: str
    name: str
    head_id: str
    laptop_model: str
    baseline_role_ids: list[str]


class AbsenceView(View):
    kind: AbsenceKind
    starts_on: date
    ends_on: date
    country: str | None
    delegate_id: str | None


class EventView(View):
    kind: EventKind
    status: EventStatus
    effective_on: date
    new_department_id: str | None
    new_manager_id: str | None


@domain.tool(read_only=True)
def search_employees(ctx: Context, query: str) -> list[EmployeeView]:
    """Find staff and contractors by words of their name or email. Two people can share a name."""
    found = [e for e in ctx.all(Employee, order_by=Employee.id) if matches(query, e.id, e.name, e.email)]
    if len(found) > MAX_RESULTS:
        raise Refusal(f"{len(found)} people match. Give more of the name.")
    return [EmployeeView.model_validate(employee) for employee in found]


@domain.tool(read_only=True)
def get_employee(ctx: Context, employee_id: str) -> EmployeeView:
    """Read one person's directory entry."""
    return EmployeeView.model_validate(ctx.require(Employee, employee_id))


@domain.tool(read_only=True)
def list_departments(ctx: Context) -> list[DepartmentView]:
    """List the departments, each with its head, standard laptop and baseline roles."""
    return [DepartmentView.model_validate(row) for row in ctx.all(Department, order_by=Department.name)]


@domain.tool(read_only=True)
def list_absences(ctx: Context, employee_id: str) -> list[AbsenceView]:
    """List a person's vacation, travel and leave, past and planned, with any delegate."""
    ctx.require(Employee, employee_id)
    rows = ctx.all(Absence, Absence.employee_id == employee_id, order_by=Absence.starts_on)
    return [AbsenceView.model_validate(row) for row in rows]


@domain.tool(read_only=True)
def list_hr_events(ctx: Context, employee_id: str) -> list[EventView]:
    """List what HR has recorded about a person: joining, moving, leaving, returning, or a contract's extension."""
    ctx.require(Employee, employee_id)
    rows = ctx.all(HrEvent, HrEvent.employee_id == employee_id, order_by=HrEvent.effective_on)
    return [EventView.model_validate(row) for row in rows]


@domain.tool
def update_directory(ctx: Context, employee_id: str, department_id: str, manager_id: str) -> EmployeeView:
    """Set a person's department and line manager. Changes none of their access."""
    employee = ctx.require(Employee, employee_id)
    department, manager = ctx.require(Department, department_id), ctx.require(Employee, manager_id)
    if manager is employee:
        raise Refusal("Nobody can be their own line manager.")
    employee.department_id, employee.manager_id = department.id, manager.id
    return EmployeeView.model_validate(employee)


def require_current(ctx: Context, employee_id: str) -> Employee:
    """The employee, who must not have left, for tools that give someone something."""
    employee = ctx.require(Employee, employee_id)
    if employee.status is Standing.LEFT:
        raise Refusal(f"{employee.name} ({employee.id}) has left the bank. Check that you have the right person.")
    return employee


def require_not_past(ctx: Context, name: str, day: date | None) -> None:
    """Refuse a date before today. `name` is the argument that held it."""
    if day is not None and day < ctx.today:
        raise Refusal(f"{name} {day} is in the past; today is {ctx.today}.")
