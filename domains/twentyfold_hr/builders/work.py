"""Projects, assignments and client access."""

from datetime import date

from twentyfold import World
from twentyfold_hr.models import (
    Assignment,
    Client,
    Employee,
    Grant,
    Level,
    Nda,
    NdaStatus,
    Project,
    Role,
    Screening,
    ScreeningStatus,
)
from twentyfold_hr.rules import days, week


def client(w: World, name: str) -> Client:
    """The client with this name."""
    return w.all(Client, Client.name == name)[0]


def project(w: World, client_name: str, name: str, lead: Employee | None = None) -> Project:
    """A project that runs from last summer to the end of this year."""
    lead = lead or w.rng.choice(w.all(Employee, Employee.level == Level.PARTNER))
    starts_on, ends_on = date(w.today.year - 1, 7, 6), date(w.today.year, 12, 31)
    return w.add(
        Project(client_id=client(w, client_name).id, name=name, lead_id=lead.id, starts_on=starts_on, ends_on=ends_on)
    )


def assign(
    w: World,
    employee: Employee,
    project: Project,
    percent: int | None = None,
    starts_on: date | None = None,
    ends_on: date | None = None,
) -> Assignment:
    """Put someone on a project: by default for all of their time, from January until the autumn."""
    return w.add(
        Assignment(
            employee_id=employee.id,
            project_id=project.id,
            percent=percent or 20 * len(employee.work_days),
            starts_on=starts_on or max(employee.hire_date, date(w.today.year, 1, 4)),
            ends_on=ends_on or week(date(w.today.year, 10, 1), w.rng.randint(0, 4), "fri"),
        )
    )


def nda(w: World, employee: Employee, client_id: str, expires_on: date | None = None) -> Nda:
    """A signed non-disclosure agreement with a client."""
    expires_on = expires_on or w.today + days(w.rng.randint(300, 500))
    return w.add(Nda(employee_id=employee.id, client_id=client_id, status=NdaStatus.SIGNED, expires_on=expires_on))


def screening(w: World, employee: Employee, expires_on: date | None = None) -> Screening:
    """A background screening that came back clear."""
    expires_on = expires_on or w.today + days(w.rng.randint(300, 500))
    return w.add(Screening(employee_id=employee.id, status=ScreeningStatus.CLEAR, expires_on=expires_on))


def grant(w: World, assignment: Assignment) -> Grant:
    """The access that goes with an assignment, and the NDA and screening behind it."""
    employee = w.require(Employee, assignment.employee_id)
    served = w.require(Client, w.require(Project, assignment.project_id).client_id)
    nda(w, employee, served.id)
    if served.restricted:
        screening(w, employee)
    role = Role.CONTRIBUTOR if assignment.percent >= 50 else Role.READER
    return w.add(
        Grant(employee_id=employee.id, client_id=served.id, role=role, expires_on=assignment.ends_on, revoked=False)
    )


def engage(w: World, employee: Employee, client_name: str, name: str, percent: int | None = None) -> Project:
    """A new project with the employee on it, access and all."""
    work = project(w, client_name, name)
    grant(w, assign(w, employee, work, percent))
    return work
