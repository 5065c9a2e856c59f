"""Reads that the tools, the builders and the playbook share."""

from datetime import date, timedelta
from typing import TypeVar

from twentyfold import Context, World
from twentyfold_bank_it.models import Absence, Account, Department, Employee, Product, Role, Seat, Service

Named = TypeVar("Named", Department, Role, Product, Service)
MANAGER = "Team Manager"


def day(w: World, offset: int) -> date:
    """The date `offset` days from today."""
    return w.today + timedelta(days=offset)


def named(w: World, model: type[Named], name: str) -> Named:
    """The department, role, product or service with this name."""
    return w.all(model, model.name == name)[0]


def manager_of(w: World, employee: Employee) -> Employee:
    return w.require(Employee, employee.manager_id)


def head_of(w: World, department: str) -> Employee:
    """The head of the department with this name."""
    return w.require(Employee, named(w, Department, department).head_id)


def managers_in(w: World, department: str) -> list[Employee]:
    """The team managers of the department with this name."""
    return w.all(Employee, Employee.department_id == named(w, Department, department).id, Employee.title == MANAGER)


def peer_of(w: World, manager: Employee) -> Employee:
    """The other team manager of the same department."""
    department = w.require(Department, manager.department_id).name
    return next(other for other in managers_in(w, department) if other is not manager)


def delegate_of(ctx: Context, employee_id: str) -> str | None:
    """Who stands in for this person today, if anyone."""
    today = Absence.starts_on <= ctx.today, Absence.ends_on >= ctx.today
    absence = ctx.first(Absence, Absence.employee_id == employee_id, Absence.delegate_id.is_not(None), *today)
    return absence.delegate_id if absence else None


def account_of(ctx: Context, employee_id: str) -> Account:
    """An employee's account, or a refusal if there is no such employee."""
    employee = ctx.require(Employee, employee_id)
    return ctx.all(Account, Account.employee_id == employee.id)[0]


def seats_in_use(ctx: Context, product_id: str) -> list[Seat]:
    """A product's seats that have not been released."""
    return ctx.all(Seat, Seat.product_id == product_id, Seat.released_on.is_(None))
