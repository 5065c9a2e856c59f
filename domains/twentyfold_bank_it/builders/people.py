"""Staff, contractors and joiners."""

from twentyfold import World
from twentyfold_bank_it.builders.history import sign_in
from twentyfold_bank_it.builders.holdings import device, factor, holds
from twentyfold_bank_it.catalogue import DEPARTMENTS, SITES
from twentyfold_bank_it.models import (
    Account,
    AccountStatus,
    Department,
    Employee,
    Employment,
    FactorKind,
    Role,
    Standing,
)
from twentyfold_bank_it.queries import day, managers_in, named


def enter(w: World, department: Department, manager: Employee | None, title: str, name: str | None = None) -> Employee:
    """A directory entry alone. Unless `name` is given, nobody else has theirs."""
    person = w.person(*name.split()) if name else w.person()
    while not name and w.first(Employee, Employee.name == person.name):
        person = w.person()
    return w.add(
        Employee(
            name=person.name,
            email=person.email,
            title=title,
            department_id=department.id,
            manager_id=manager.id if manager else None,
            site=w.rng.choice(SITES),
            employment=Employment.STAFF,
            status=Standing.ACTIVE,
            start_date=day(w, -4 * 365 - w.rng.randrange(70, 290)),
            badge_number=str(w.rng.randrange(1_000_000, 10_000_000)),
            date_of_birth=person.born,
        )
    )


def open_account(w: World, employee: Employee) -> None:
    """An active account with the department's baseline roles."""
    w.add(
        Account(
            employee_id=employee.id,
            status=AccountStatus.ACTIVE,
            password_set_on=day(w, -w.rng.randrange(15, 70)),
            expires_on=employee.end_date,
        )
    )
    for role_id in w.require(Department, employee.department_id).baseline_role_ids:
        holds(w, employee, w.require(Role, role_id).name)


def hire(
    w: World,
    department: str,
    *,
    manager: Employee | None = None,
    name: str | None = None,
    site: str | None = None,
    contract_ends: int | None = None,
) -> Employee:
    """A member of a department with a working account, and no devices or MFA factors yet."""
    manager = manager or w.rng.choice(managers_in(w, department))
    employee = enter(w, named(w, Department, department), manager, DEPARTMENTS[department][0], name)
    employee.site = site or employee.site
    if contract_ends is not None:
        employee.employment, employee.end_date = Employment.CONTRACTOR, day(w, contract_ends)
    open_account(w, employee)
    return employee


def staff(
    w: World,
    department: str,
    *,
    manager: Employee | None = None,
    name: str | None = None,
    site: str | None = None,
    contract_ends: int | None = None,
    laptop: bool = True,
    mfa: bool = True,
) -> Employee:
    """A member of a department on an ordinary day. Leave out the laptop or the MFA factor to give them another."""
    employee = hire(w, department, manager=manager, name=name, site=site, contract_ends=contract_ends)
    if laptop:
        device(w, employee, w.rng.randrange(6, 30))
    if mfa:
        factor(w, employee, FactorKind.AUTHENTICATOR, "App on personal phone")
    for days_ago in (12, 1):
        sign_in(w, employee, -days_ago)
    return employee


def joiner(w: World, department: str, starts: int, *, site: str, contract_ends: int | None = None) -> Employee:
    """Someone who starts in a department `starts` days from today."""
    manager = w.rng.choice(managers_in(w, department))
    employee = enter(w, named(w, Department, department), manager, DEPARTMENTS[department][0])
    employee.status, employee.start_date, employee.site = Standing.PENDING, day(w, starts), site
    if contract_ends is not None:
        employee.employment, employee.end_date = Employment.CONTRACTOR, day(w, contract_ends)
    w.add(Account(employee_id=employee.id, status=AccountStatus.STAGED))
    return employee
