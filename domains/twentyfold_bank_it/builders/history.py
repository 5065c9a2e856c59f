"""What has happened to people and to services."""

from datetime import date, datetime, time

from sqlalchemy import select

from twentyfold import World
from twentyfold_bank_it import rules
from twentyfold_bank_it.catalogue import HOME
from twentyfold_bank_it.models import (
    Absence,
    AbsenceKind,
    Account,
    AccountStatus,
    Change,
    ChangeKind,
    ChangeStatus,
    Employee,
    EventKind,
    EventStatus,
    Freeze,
    HrEvent,
    Incident,
    IncidentStatus,
    Objection,
    Priority,
    Product,
    Report,
    Role,
    Service,
    SignIn,
    Standing,
)
from twentyfold_bank_it.queries import MANAGER, account_of, day, named
from twentyfold_systems import CaseNote, past_case


def event(w: World, employee: Employee, kind: EventKind, on: int, status: str = "confirmed") -> HrEvent:
    """An HR event that takes effect `on` days from today."""
    return w.add(HrEvent(employee_id=employee.id, kind=kind, status=EventStatus(status), effective_on=day(w, on)))


def away(
    w: World, employee: Employee, first: int, last: int, *, delegate: Employee | None = None, country: str | None = None
) -> Absence:
    """A vacation, or travel if a `country` is given, with any delegate."""
    return w.add(
        Absence(
            employee_id=employee.id,
            kind=AbsenceKind.TRAVEL if country else AbsenceKind.VACATION,
            starts_on=day(w, first),
            ends_on=day(w, last),
            country=country,
            delegate_id=delegate.id if delegate else None,
        )
    )


def on_leave(w: World, employee: Employee, first: int, last: int) -> None:
    """Put someone on long leave, with their account disabled."""
    away(w, employee, first, last).kind = AbsenceKind.LEAVE
    employee.status = Standing.ON_LEAVE
    account = account_of(w, employee.id)
    account.status, account.password_set_on = AccountStatus.DISABLED, day(w, first - 12)


def noted(w: World, employee: Employee, on: int, summary: str, *notes: str) -> None:
    """An earlier, closed case with these notes."""
    past_case(w, employee.id, datetime.combine(day(w, on), time(14)), summary, notes=notes)


def legal_hold(w: World, employee: Employee, *, lifted: bool = False) -> None:
    """Put someone under a legal hold, which only the notes of their old cases show."""
    matter = f"matter {w.rng.randrange(20, 90)}-{w.rng.randrange(100, 999)}"
    noted(w, employee, -140, "Mailbox export", f"Legal: this person is under a legal hold for {matter}.")
    noted(w, employee, -75, "Headset crackles on calls", "Took a new one from the cabinet.")
    if lifted:
        noted(w, employee, -20, "Archive restore", f"Legal: {matter} is settled and the hold on this person is lifted.")


def two_holds(w: World, employee: Employee, *, both_lifted: bool = False) -> None:
    """Holds for two matters. The last note lifts one, and the other may have been lifted before."""
    first, second = (f"matter {w.rng.randrange(20, 90)}-{number}" for number in w.rng.sample(range(100, 999), 2))
    lifted = "Legal: {} is settled and its hold is lifted."
    noted(w, employee, -260, "Mailbox export", f"Legal: this person is under a legal hold for {first}.")
    noted(w, employee, -190, "Dock not charging", "Swapped the dock.")
    noted(w, employee, -150, "Shared drive copy", f"Legal: this person is under a legal hold for {second}.")
    if both_lifted:
        noted(w, employee, -85, "Mailbox quota", "Raised the quota.", lifted.format(first))
    noted(w, employee, -30, "Archive restore", lifted.format(second))


def is_held(w: World, employee: Employee) -> bool:
    """Whether the notes that `legal_hold` and `two_holds` write leave a hold in force."""
    notes = " ".join(row.note for row in w.all(CaseNote, CaseNote.person_id == employee.id))
    return notes.count("is under a legal hold") > notes.count("is lifted")


def freeze(w: World, name: str, first: int, last: int, service: str | None = None) -> None:
    """A change freeze on one service, or on all."""
    service_id = named(w, Service, service).id if service else None
    w.add(Freeze(name=name, service_id=service_id, starts_on=day(w, first), ends_on=day(w, last)))


def objects(w: World, approver_id: str | None, subject: Role | Product | Service) -> None:
    """Make an approver say no to requests on this subject."""
    w.add(Objection(approver_id=approver_id, subject_id=subject.id))


def sign_in(w: World, who: Employee, on: int, *, ok: bool = True, country: str = HOME, network: str = "") -> None:
    """One sign-in attempt, from their own office by default."""
    at = datetime.combine(day(w, on), time(w.rng.randrange(7, 10), w.rng.randrange(60)))
    w.add(SignIn(employee_id=who.id, at=at, succeeded=ok, country=country, network=network or f"{who.site} office"))


def locked(w: World, employee: Employee, password_age: int | None = None) -> Account:
    """Lock someone's account with five failed sign-ins today."""
    account = account_of(w, employee.id)
    account.status = AccountStatus.LOCKED
    if password_age is not None:
        account.password_set_on = day(w, -password_age)
    for _ in range(5):
        sign_in(w, employee, 0, ok=False)
    return account


def change(w: World, service: str, requester: Employee, runs_on: date, summary: str) -> Change:
    """A normal change on a service: scheduled, or done if its night has passed."""
    return w.add(
        Change(
            service_id=named(w, Service, service).id,
            requester_id=requester.id,
            kind=ChangeKind.NORMAL,
            summary=summary,
            runs_on=runs_on,
            status=ChangeStatus.SCHEDULED if runs_on >= w.today else ChangeStatus.DONE,
        )
    )


def incident(
    w: World, service_name: str, code: str, summary: str, opened: int, *reports: int, resolved: int | None = None
) -> Incident:
    """An incident with a report for each count of people, and the priority that they add up to."""
    service = named(w, Service, service_name)
    level = rules.priority(service.tier, sum(reports), workaround=code == "CV-409")
    row = w.add(
        Incident(
            service_id=service.id,
            error_code=code,
            summary=summary,
            priority=Priority(level),
            status=IncidentStatus.OPEN if resolved is None else IncidentStatus.RESOLVED,
            opened_on=day(w, opened),
            target_on=rules.target_date(level, day(w, opened)),
            resolved_on=None if resolved is None else day(w, resolved),
        )
    )
    # Nobody reports one fault twice, so that a sum over merged incidents counts no team twice.
    earlier = select(Report.reporter_id).join(Incident).where(Incident.error_code == code)
    reporters = w.rng.sample(w.all(Employee, Employee.title == MANAGER, Employee.id.not_in(earlier)), len(reports))
    for reporter, people in zip(reporters, reports, strict=True):
        w.add(Report(incident_id=row.id, reporter_id=reporter.id, people_affected=people, reported_on=row.opened_on))
    return row
