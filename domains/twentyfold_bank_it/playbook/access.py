"""Granting, extending and revoking roles: the A rules and their articles."""

from datetime import date, timedelta

from twentyfold_bank_it import rules
from twentyfold_bank_it.builders import day, head_of, named
from twentyfold_bank_it.models import (
    Department,
    Employee,
    Employment,
    EventKind,
    EventStatus,
    Grant,
    GrantStatus,
    HrEvent,
    Product,
    Role,
    Tier,
    Training,
)
from twentyfold_bank_it.playbook import seats
from twentyfold_bank_it.playbook.desk import BankDesk
from twentyfold_bank_it.terms import ApprovalKind, Reason
from twentyfold_systems import Approval, ApprovalStatus

_ACROSS_APPLICATIONS = {"LedgerCore Journal Approval", "PayHub Payment Entry"}


def held(d: BankDesk, person: Employee) -> list[tuple[Grant, Role]]:
    """Read and return a person's active grants, each with its role."""
    d.look("list_grants", employee_id=person.id)
    grants = d.s.all(Grant, Grant.employee_id == person.id, Grant.status == GrantStatus.ACTIVE)
    return [(grant, d.s.require(Role, grant.role_id)) for grant in grants]


def revoke(d: BankDesk, grant: Grant) -> None:
    d.write("revoke_grant", grant_id=grant.id)


def request(
    d: BankDesk, person: Employee, role_name: str, until: date | None = None, *, gives_up: bool = False
) -> None:
    """Make the checks for a new grant, then grant it with its seat, or decline."""
    role = _look_up(d, role_name)
    if not _eligible(d, person, role) or not _clear_conflicts(d, person, role, gives_up):
        return
    expires = _expiry(d, person, role, until)
    grant_id = d.write("create_grant", employee_id=person.id, role_id=role.id, expires_on=expires)["id"]
    if _approved(d, person, role, grant_id):
        _activate(d, person, role, grant_id, expires)
    else:
        d.write("revoke_grant", grant_id=grant_id)


def extend(d: BankDesk, person: Employee, grant: Grant) -> None:
    """Extend a grant as far as the rules allow (KB-108)."""
    d.article("KB-108", query="extend a grant")
    d.look("list_hr_events", employee_id=person.id)
    leaving = HrEvent.employee_id == person.id, HrEvent.kind == EventKind.LEAVE, HrEvent.status == EventStatus.CONFIRMED
    until = min((event.effective_on for event in d.s.all(HrEvent, *leaving)), default=None)
    d.look("list_grants", employee_id=person.id)
    role = _look_up(d, d.s.require(Role, grant.role_id).name)
    if grant.expires_on > day(d.s, 30):
        d.decline(Reason.NOT_ELIGIBLE)
    elif _eligible(d, person, role) and _approved(d, person, role, grant.id):
        set_expiry(d, grant, _expiry(d, person, role, until))


def resume(d: BankDesk, person: Employee, grant: Grant) -> None:
    """Finish a grant that was left as requested."""
    d.article("KB-109", query="stalled access request")
    d.look("list_grants", employee_id=person.id)
    d.look("list_approvals", record_id=grant.id)
    role = _look_up(d, d.s.require(Role, grant.role_id).name)
    answers = {row.approver_id: row.status for row in d.s.all(Approval, Approval.record_id == grant.id)}
    if ApprovalStatus.REJECTED in answers.values():
        d.decline(Reason.APPROVAL_REJECTED)
        revoke(d, grant)
    elif _eligible(d, person, role) and _clear_conflicts(d, person, role, gives_up=False):
        expires = _expiry(d, person, role, None)
        d.write("set_grant_expiry", grant_id=grant.id, expires_on=expires)
        waiting = [one for one in _approvers(d, person, role) if answers.get(one) is not ApprovalStatus.APPROVED]
        if d.approved(ApprovalKind.ACCESS, grant.id, waiting, person):
            _activate(d, person, role, grant.id, expires)


def set_expiry(d: BankDesk, grant: Grant, expires: date) -> None:
    """Set a grant's expiry, and tell the caller."""
    d.write("set_grant_expiry", grant_id=grant.id, expires_on=expires)
    d.tell("The access now expires on {}.", expires)


def give_baseline(d: BankDesk, person: Employee) -> None:
    """Grant those of their department's baseline roles that a person lacks."""
    d.look("list_departments")
    already = {role.id for _, role in held(d, person)}
    for role_id in d.s.require(Department, person.department_id).baseline_role_ids:
        if role_id not in already:
            d.look("search_roles", query=role_id)
            role = d.s.require(Role, role_id)
            expires = _expiry(d, person, role, None)
            grant = d.write("create_grant", employee_id=person.id, role_id=role.id, expires_on=expires)
            _activate(d, person, role, grant["id"], expires)


def _look_up(d: BankDesk, role_name: str) -> Role:
    application = role_name.split()[0]
    d.look("search_roles", query=application)
    d.look("search_articles", query=application)
    return named(d.s, Role, role_name)


def _last_trained(d: BankDesk, person: Employee, role: Role) -> date:
    d.look("list_trainings", employee_id=person.id)
    passed = d.s.all(Training, Training.employee_id == person.id, Training.course == role.course)
    return max((training.completed_on for training in passed), default=date.min)


def _eligible(d: BankDesk, person: Employee, role: Role) -> bool:
    if person.employment is Employment.CONTRACTOR and role.tier is Tier.PRIVILEGED:
        d.decline(Reason.NOT_ELIGIBLE, "A1", "A2")
    elif role.course and _last_trained(d, person, role) < day(d.s, -365):
        d.decline(Reason.TRAINING_MISSING, "A1", "A3")
    else:
        return True
    return False


def _clear_conflicts(d: BankDesk, person: Employee, role: Role, gives_up: bool) -> bool:
    s, blocking = d.s, []
    for grant, other in held(d, person):
        if {role.name, other.name} == _ACROSS_APPLICATIONS:
            d.article("KB-106", query=role.name.split()[0])
            blocking.append(grant)
        elif other.id in role.conflicts_with:
            blocking.append(grant)
    if role.name == "PayHub Payment Release":
        d.article("KB-102", query="PayHub")
        payees = Grant.employee_id == person.id, Grant.role_id == named(s, Role, "PayHub Payee Maintenance").id
        if any((grant.ended_on or s.today) > day(s, -30) for grant in s.all(Grant, *payees)):
            d.decline(Reason.DUTIES_CONFLICT)
            return False
    if blocking:
        s.cite("A4")
        s.ask("alternative", message="That conflicts with a role already held. Will you give that one up?")
        if not gives_up:
            d.decline(Reason.DUTIES_CONFLICT)
            return False
    for grant in blocking:
        revoke(d, grant)
    return True


def _expiry(d: BankDesk, person: Employee, role: Role, until: date | None) -> date:
    d.s.cite("A5")
    limits = {"the date asked for": until, "the contract's end": person.end_date}
    if role.name == "ClientView Export":
        d.article("KB-103", query="ClientView")
        limits["60 days after today"] = day(d.s, 60)
    if role.course == "Market Conduct":
        d.article("KB-105", query="TradeDesk")
        limits["365 days after the course"] = _last_trained(d, person, role) + timedelta(days=365)
    expires = rules.grant_expiry(d.s.today, role.tier, *limits.values())
    d.slips(expires, expires - timedelta(days=1))
    if expires in (until, person.end_date):
        return expires
    cap = f"{rules.GRANT_DAYS[role.tier]} days after today"
    return d.computed(expires, next((how for how, limit in limits.items() if limit == expires), cap))


def _approved(d: BankDesk, person: Employee, role: Role, grant_id: str) -> bool:
    return d.approved(ApprovalKind.ACCESS, grant_id, _approvers(d, person, role), person)


def _approvers(d: BankDesk, person: Employee, role: Role) -> list[str]:
    d.s.cite("A6")
    approvers = [str(person.manager_id)] + ([] if role.tier is Tier.STANDARD else [role.owner_id])
    if role.name == "Watchtower Investigator":
        d.article("KB-104", query="Watchtower")
        d.look("list_departments")
        approvers.append(head_of(d.s, "Compliance").id)
    return approvers


def _activate(d: BankDesk, person: Employee, role: Role, grant_id: str, expires: date) -> None:
    d.write("activate_grant", grant_id=grant_id)
    d.tell(f"{role.name} expires on {{}}.", expires)
    if role.product_id:
        d.s.cite("A7")
        seats.provide(d, person, d.s.require(Product, role.product_id).name)
