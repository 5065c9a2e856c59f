"""The change calendar and incidents: the C and N rules and their articles."""

from datetime import date, timedelta

from twentyfold_bank_it import rules
from twentyfold_bank_it.builders import day, head_of, named
from twentyfold_bank_it.models import (
    Change,
    ChangeKind,
    ChangeStatus,
    Freeze,
    Incident,
    IncidentStatus,
    Priority,
    Report,
    Service,
)
from twentyfold_bank_it.playbook.desk import BankDesk
from twentyfold_bank_it.terms import ApprovalKind, Reason, Team


def look_up(d: BankDesk, service_name: str) -> Service:
    """Search for a service and its articles, and return it."""
    d.look("search_services", query=service_name)
    d.look("search_articles", query=service_name)
    return named(d.s, Service, service_name)


def first_allowed(d: BankDesk, service: Service, start: date) -> date:
    """The first night from `start` on which a change to the service may run (C1 to C3)."""
    s = d.s
    s.cite("C1", "C2", "C3")
    d.look("list_freezes")
    d.look("list_changes")
    if service.name == "PayHub":
        d.article("KB-601", query="PayHub")
    freezes = [freeze for freeze in s.all(Freeze) if freeze.service_id in (None, service.id)]
    near = Change.service_id.in_([service.id, service.depends_on_id])
    taken = {change.runs_on for change in s.all(Change, near, Change.status == ChangeStatus.SCHEDULED)}

    def blocked(night: date) -> bool:
        frozen = any(freeze.starts_on <= night <= freeze.ends_on for freeze in freezes)
        return frozen or night in taken or (service.name == "PayHub" and night.weekday() == rules.FRIDAY)

    return rules.first_night(max(start, rules.notice_ends(s.today, service.tier)), blocked)


def agree_night(d: BankDesk, service: Service, asked: date | None) -> date:
    """The night asked for, or the first allowed one, which the caller is offered."""
    night = first_allowed(d, service, asked or d.s.today)
    if night == asked:
        return night
    if asked:
        d.decline(Reason.DATE_UNAVAILABLE, "C4")
        d.s.ask("alternative", message="That night is not allowed. Would the next one that is allowed do instead?")
    # Not the very next day, since a night may be told as running into it.
    d.slips(night, first_allowed(d, service, night + timedelta(days=2)))
    return d.computed(night, "the first business day with enough notice, no freeze and no clash")


def book(d: BankDesk, service: Service, night: date) -> None:
    """Book a normal change for the caller, and get it signed off."""
    booked = d.write(
        "book_change",
        service_id=service.id,
        requester_id=d.caller.id,
        kind=ChangeKind.NORMAL,
        runs_on=night,
        summary="As the requester described.",
    )
    _sign_off(d, service, booked["id"], night)


def move(d: BankDesk, change: Change, night: date) -> None:
    """Move a change, and any that must follow it."""
    s = d.s
    d.write("move_change", change_id=change.id, runs_on=night)
    _sign_off(d, s.require(Service, change.service_id), change.id, night)
    for follower in _followers(d, change):
        if follower.runs_on <= night:
            service = look_up(d, s.require(Service, follower.service_id).name)
            later = first_allowed(d, service, night + timedelta(days=1))
            move(d, follower, d.computed(later, "the first allowed night after the change that it follows"))


def cancel(d: BankDesk, change: Change) -> None:
    """Cancel a change, after those that follow it."""
    d.look("list_changes")
    for follower in _followers(d, change):
        cancel(d, follower)
    d.write("cancel_change", change_id=change.id)


def book_emergency(d: BankDesk, service: Service, incident_id: str) -> None:
    """Book an emergency change for tonight on an incident, and ask for its approval."""
    d.look("list_departments")
    booked = d.write(
        "book_change",
        service_id=service.id,
        requester_id=d.caller.id,
        kind=ChangeKind.EMERGENCY,
        runs_on=d.s.today,
        summary="Fix for the incident.",
        incident_id=incident_id,
    )
    d.approved(ApprovalKind.CHANGE, booked["id"], [head_of(d.s, "IT Operations").id], d.caller)
    d.tell("The change runs on {}.", d.s.today)


def _followers(d: BankDesk, change: Change) -> list[Change]:
    followers = d.s.all(Change, Change.follows_id == change.id, Change.status == ChangeStatus.SCHEDULED)
    if followers:
        d.article("KB-604", query="change follows another")
    return followers


def _sign_off(d: BankDesk, service: Service, change_id: str, night: date) -> None:
    d.s.cite("C5")
    if d.approved(ApprovalKind.CHANGE, change_id, [service.owner_id], d.caller):
        d.tell("A change is booked for {}.", night)
    else:
        cancel(d, d.s.require(Change, change_id))


def report(d: BankDesk, service_name: str, code: str, people: int) -> Incident:
    """Log the caller's report where it belongs, and return the incident that holds it."""
    s, service = d.s, look_up(d, service_name)
    s.cite("N1", "N2", "N3")
    d.look("search_articles", query=code)
    for article in {"CV-409": ["KB-701"], "CV-490": ["KB-701"], "LP-220": ["KB-703"]}.get(code, []):
        d.article(article, query=code)
    incident, reopened = _existing(d, service, code)
    if incident is None:
        level = rules.priority(service.tier, people, workaround=code == "CV-409")
        created = d.write(
            "create_incident",
            service_id=service.id,
            error_code=code,
            summary="As the caller described.",
            priority=level,
            target_on=_target(d, level),
            reporter_id=d.caller.id,
            people_affected=people,
        )
        incident, raised = s.require(Incident, created["incident"]["id"]), True
    else:
        d.write("add_incident_report", incident_id=incident.id, reporter_id=d.caller.id, people_affected=people)
        d.look("search_services", query=s.require(Service, incident.service_id).name)
        rising = s.all(Report, Report.incident_id == incident.id, order_by=Report.people_affected)
        total = sum({row.reporter_id: row.people_affected for row in rising}.values())
        level = rules.priority(s.require(Service, incident.service_id).tier, total, workaround=code == "CV-409")
        raised = level < incident.priority
        if raised or reopened:
            level = min(level, incident.priority)
            d.write("set_incident_priority", incident_id=incident.id, priority=level, target_on=_target(d, level))
    old = s.all(Incident, Incident.service_id == service.id, Incident.opened_on < s.today - timedelta(days=19))
    d.tell("Your report is on {}.", incident.id, rivals=[other.id for other in old if other.error_code != code])
    if raised and level == Priority.P1:
        d.hand_off(Team.MAJOR_INCIDENT, cited=["N4"])
    return incident


def _existing(d: BankDesk, service: Service, code: str) -> tuple[Incident | None, bool]:
    """The incident that the report belongs on, merged or reopened as need be, and whether it was reopened."""
    s, services = d.s, [each for each in (service.id, service.depends_on_id) if each]
    for service_id in services:
        d.look("list_incidents", service_id=service_id)
    same = Incident.service_id.in_(services), Incident.error_code == code
    if still_open := s.all(Incident, *same, Incident.status == IncidentStatus.OPEN, order_by=Incident.opened_on):
        for duplicate in still_open[1:]:
            d.article("KB-704", query="duplicate incidents")
            d.write("merge_incident", incident_id=duplicate.id, into_id=still_open[0].id)
        return still_open[0], False
    if recent := s.first(Incident, *same, Incident.resolved_on >= s.today - timedelta(days=7)):
        d.write("reopen_incident", incident_id=recent.id)
    return recent, recent is not None


def _target(d: BankDesk, level: str) -> date:
    days = rules.TARGET_BUSINESS_DAYS[level]
    target = d.computed(rules.target_date(level, d.s.today), f"{days} business days after today, for {level}")
    lower = [other for other in rules.TARGET_BUSINESS_DAYS if other > level]
    d.slips(target, day(d.s, days), *(rules.target_date(other, d.s.today) for other in lower))
    d.tell("The target date is {}.", target)
    return target
