"""Employees, their families and their files."""

from collections.abc import Sequence
from datetime import date, datetime, time
from decimal import Decimal

from twentyfold import World
from twentyfold_hr import catalogue, rules
from twentyfold_hr.builders.leave import open_leave_year
from twentyfold_hr.builders.pay import put_on_payroll
from twentyfold_hr.models import (
    ChangeStatus,
    Coverage,
    Dependent,
    Device,
    DeviceStatus,
    Document,
    DocumentKind,
    Employee,
    JobChange,
    Laptop,
    Level,
    Office,
    Plan,
    Practice,
    Relation,
    Tier,
)
from twentyfold_hr.rules import WEEKDAYS, days
from twentyfold_systems import past_case


def hire(
    w: World,
    level: Level = Level.CONSULTANT,
    office: Office | None = None,
    *,
    name: str | None = None,
    email: str | None = None,
    practice: Practice | None = None,
    manager: Employee | None = None,
    hired: date | None = None,
    born: date | None = None,
    work_days: Sequence[str] = WEEKDAYS,
    family: Sequence[Relation] = (),
    health_plan: str = catalogue.NATIONAL_PLAN,
    surcharge: bool = False,
) -> Employee:
    """An employee with this year's payslips and accruals, health cover and a laptop, unless they have yet to start.

    Their name is nobody else's unless it is given.
    """
    rng = w.rng
    person = w.person(*name.split(maxsplit=1)) if name else w.person()
    while not name and w.first(Employee, Employee.name == person.name):
        person = w.person()
    office = office or rng.choice(list(Office))
    hired = hired or rules.week(w.today, -rng.randint(75, 420))
    city, state, area = rng.choice(catalogue.HOME_TOWNS[office])
    if manager is None and level is not Level.PARTNER:
        above = Level.PARTNER if level is Level.MANAGER else Level.MANAGER
        manager = rng.choice(w.all(Employee, Employee.level == above, Employee.office == office))
    employee = w.add(
        Employee(
            name=person.name,
            email=email or person.email,
            date_of_birth=born or hired - days(rng.randint(23 * 366, 38 * 365)),
            level=level,
            practice=practice or rng.choice(list(Practice)),
            office=office,
            manager_id=manager and manager.id,
            hire_date=hired,
            work_days=list(work_days),
            salary=Decimal(rng.randrange(*catalogue.SALARIES[level], 250)),
            street=w.address().street,
            city=city,
            state=state,
            postal_code=f"{area}{rng.randint(1, 39):02}",
            commute_miles=rng.randint(7, 31),
        )
    )
    if hired <= w.today:
        for relation in family:
            dependent(w, employee, relation)
        chosen, tier = plan(w, health_plan), Tier(rules.tier(family))
        since = max(hired, date(w.today.year, 1, 1))
        w.add(
            Coverage(
                employee_id=employee.id, plan_id=chosen.id, tier=tier, spousal_surcharge=surcharge, effective_on=since
            )
        )
        put_on_payroll(w, employee, chosen.premium(tier) + rules.SPOUSAL_SURCHARGE * surcharge)
        open_leave_year(w, employee)
        laptop(w, employee, "14-inch, silver")
    return employee


def plan(w: World, name: str) -> Plan:
    """The health plan with this name."""
    return w.all(Plan, Plan.name == name)[0]


def dependent(w: World, employee: Employee, relation: Relation, until: date | None = None) -> Dependent:
    """A covered relative, with a name that nobody else in the family has."""
    taken = {employee.name, *(other.name for other in w.all(Dependent, Dependent.employee_id == employee.id))}
    name = employee.name
    while name in taken:
        name = w.person(last_name=employee.name.split()[-1] if relation is Relation.CHILD else None).name
    if relation is Relation.SPOUSE:
        born = employee.date_of_birth + days(w.rng.randint(-900, 900))
    else:
        born = w.today - days(w.rng.randint(800, 2400))
    return w.add(
        Dependent(
            employee_id=employee.id,
            name=name,
            relation=relation,
            date_of_birth=born,
            covered_from=max(born, employee.hire_date),
            covered_until=until,
        )
    )


def laptop(
    w: World, employee: Employee, description: str, *, loaner: bool = False, lost_on: date | None = None
) -> Device:
    """A laptop that the employee holds, or has lost."""
    return w.add(
        Device(
            employee_id=employee.id,
            model=Laptop.PERFORMANCE if employee.practice is Practice.DATA and not loaner else Laptop.STANDARD,
            description=description,
            loaner=loaner,
            status=DeviceStatus.LOST if lost_on else DeviceStatus.IN_USE,
            lost_reported_on=lost_on,
        )
    )


def document(w: World, employee: Employee, kind: DocumentKind, dated: date, summary: str) -> Document:
    """A document in the employee's file."""
    return w.add(Document(employee_id=employee.id, kind=kind, dated=dated, summary=summary))


def job_change(w: World, employee: Employee, effective_on: date, summary: str, *, approved: bool = True) -> JobChange:
    """A change to their job, approved or only proposed."""
    status = ChangeStatus.APPROVED if approved else ChangeStatus.PROPOSED
    return w.add(JobChange(employee_id=employee.id, effective_on=effective_on, status=status, summary=summary))


def note(w: World, employee: Employee, days_ago: int, summary: str, text: str) -> None:
    """An earlier case, closed, with one note."""
    past_case(w, employee.id, datetime.combine(w.today - days(days_ago), time(9, 40)), summary, notes=[text])
