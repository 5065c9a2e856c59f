"""Joiners, movers, leavers, returns and contract extensions: J1 and its articles."""

from datetime import timedelta

from twentyfold_bank_it import rules
from twentyfold_bank_it.builders import day, is_held
from twentyfold_bank_it.models import (
    Department,
    Device,
    DeviceKind,
    DeviceStatus,
    Employee,
    EventKind,
    EventStatus,
    Grant,
    HrEvent,
    Seat,
    Tier,
)
from twentyfold_bank_it.playbook import access, accounts, devices, seats
from twentyfold_bank_it.playbook.desk import BankDesk
from twentyfold_bank_it.queries import account_of
from twentyfold_bank_it.terms import Reason


def _confirmed(d: BankDesk, person: Employee, kind: EventKind, subject: str, article: str) -> HrEvent | None:
    d.find(person)
    d.look("list_hr_events", employee_id=person.id)
    d.article(article, query=subject)
    d.s.cite("J1")
    theirs = HrEvent.employee_id == person.id, HrEvent.kind == kind
    event = d.s.first(HrEvent, *theirs, HrEvent.status == EventStatus.CONFIRMED)
    if event is None:
        d.decline(Reason.NO_HR_RECORD)
    return event


def join(d: BankDesk, person: Employee) -> None:
    """Set up a joiner, if HR has confirmed them and they start soon enough (KB-501)."""
    if not (event := _confirmed(d, person, EventKind.JOIN, "joiner", "KB-501")):
        return
    if event.effective_on > rules.business_days_after(d.s.today, 5):
        d.decline(Reason.NOT_ELIGIBLE)
        return
    d.write("set_account_status", employee_id=person.id, status="enabled")
    if person.end_date:
        d.write("set_account_expiry", employee_id=person.id, expires_on=person.end_date)
        d.tell("The account expires on {}.", person.end_date)
    access.give_baseline(d, person)
    devices.issue(d, person, DeviceKind.LAPTOP)


def move(d: BankDesk, person: Employee, *handover: Grant) -> None:
    """Move someone to their new department, once HR's date has come (KB-502)."""
    if not (event := _confirmed(d, person, EventKind.MOVE, "mover transfer", "KB-502")):
        return
    if event.effective_on > d.s.today:
        d.decline(Reason.NOT_ELIGIBLE)
        return
    d.look("list_departments")
    new = {"department_id": event.new_department_id, "manager_id": event.new_manager_id}
    d.write("update_directory", employee_id=person.id, **new)
    baseline = d.s.require(Department, event.new_department_id).baseline_role_ids
    for grant, role in access.held(d, person):
        if grant in handover and role.tier is not Tier.PRIVILEGED:
            ends = d.computed(event.effective_on + timedelta(days=14), "14 days after the move")
            access.set_expiry(d, grant, ends)
        elif role.id not in baseline:
            if grant in handover:
                d.decline(Reason.NOT_ELIGIBLE)
            access.revoke(d, grant)
    access.give_baseline(d, person)


def leave(d: BankDesk, person: Employee) -> None:
    """Offboard a leaver whom HR has confirmed (KB-503)."""
    if not (event := _confirmed(d, person, EventKind.LEAVE, "leaver", "KB-503")):
        return
    gone = event.effective_on <= d.s.today
    if gone:
        d.write("set_account_status", employee_id=person.id, status="disabled")
        d.write("revoke_sessions", employee_id=person.id)
    else:
        d.write("set_account_expiry", employee_id=person.id, expires_on=event.effective_on)
        d.tell("The account and its devices are theirs until {}.", event.effective_on)
    for grant, role in access.held(d, person):
        if gone or role.tier is Tier.PRIVILEGED:
            access.revoke(d, grant)
    if is_held(d.s, person):
        devices.respect_hold(d)
    elif gone:
        for seat in d.s.all(Seat, Seat.employee_id == person.id):
            seats.release(d, seat)
    d.look("list_devices", employee_id=person.id)
    for device in d.s.all(Device, Device.holder_id == person.id, Device.status == DeviceStatus.ASSIGNED):
        devices.recall(d, device, None if gone else event.effective_on)


def come_back(d: BankDesk, person: Employee, leave_began: int) -> None:
    """Restore someone's account on their return from leave (KB-204)."""
    if not (event := _confirmed(d, person, EventKind.RETURN, "return from leave", "KB-204")):
        return
    if event.effective_on > d.s.today:
        d.decline(Reason.NOT_ELIGIBLE)
        return
    d.write("set_account_status", employee_id=person.id, status="enabled")
    if person is d.caller:
        accounts.let_back_in(d)
    d.look("list_absences", employee_id=person.id)
    for grant, role in access.held(d, person):
        if leave_began < -120 and role.tier is not Tier.STANDARD:
            access.revoke(d, grant)
    access.give_baseline(d, person)


def extend_contract(d: BankDesk, person: Employee) -> None:
    """Extend a contractor's account to the date that HR has confirmed (KB-504)."""
    if not (event := _confirmed(d, person, EventKind.EXTEND, "contract extension", "KB-504")):
        return
    d.look("get_account", employee_id=person.id)
    old_end, new_end = account_of(d.s, person.id).expires_on, event.effective_on
    d.write("set_account_expiry", employee_id=person.id, expires_on=new_end)
    d.tell("The account now expires on {}.", new_end)
    expires = new_end if new_end <= day(d.s, 365) else d.computed(day(d.s, 365), "365 days after today")
    for grant, role in access.held(d, person):
        if role.tier is Tier.STANDARD and grant.expires_on == old_end:
            access.set_expiry(d, grant, expires)
