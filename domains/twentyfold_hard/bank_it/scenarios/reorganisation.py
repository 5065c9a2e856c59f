"""A unit of Lending is broken up: seven movers, each with a post, a handover and a new department's own terms."""

from dataclasses import dataclass
from datetime import date

from twentyfold import Story
from twentyfold_bank_it import builders as b
from twentyfold_bank_it.models import Department, Role, Tier
from twentyfold_bank_it.terms import ApprovalKind
from twentyfold_hard.bank_it import rules
from twentyfold_hard.bank_it.builders import Cast
from twentyfold_hard.bank_it.domain import domain
from twentyfold_hard.bank_it.playbook.desk import SeniorDesk
from twentyfold_hard.bank_it.rules import days, knows, on, ref
from twentyfold_hard.frame import Kind, tags

_ORIGINATION, _CREDIT, _QUERIES = "LoanPath Origination", "LoanPath Credit Approval", "Core Database Read"
_ENTRY, _RELEASE, _INVESTIGATOR = "PayHub Payment Entry", "PayHub Payment Release", "Watchtower Investigator"
_READER, _EDITOR = "Insight Reader", "ClientView Editor"
_PAYMENTS = "Payments Operations"


@dataclass(frozen=True)
class Mover:
    """`holds` has the days left on each role beside the baseline. `handover` is what the old head asked to keep."""

    site: str
    manager: str
    moved_on: date
    post: str | None
    holds: dict[str, int]
    handover: tuple[str, ...] = ()


_MOVERS = {
    "ana": Mover(
        "Baltimore",
        "fin",
        on(5, 11),
        "Ledger Accountant",
        {_ORIGINATION: 80, _READER: 41, _QUERIES: 66},
        (_ORIGINATION,),
    ),
    "ben": Mover("Denver", "pay", on(5, 4), "Payments Officer", {_CREDIT: 52}, (_CREDIT,)),
    "cy": Mover("Charlotte", "wires", on(5, 11), "Payments Checker", {_ORIGINATION: 71, _CREDIT: -95}),
    "dee": Mover(
        "Baltimore", "desk", on(5, 11), "Settlements Associate", {_EDITOR: 150, _READER: 8}, (_EDITOR, _READER)
    ),
    "fay": Mover("Charlotte", "chief", on(5, 4), "Financial Crime Investigator", {_ORIGINATION: 99}, (_ORIGINATION,)),
    "jo": Mover("Denver", "branch", on(5, 7), None, {"Insight Author": 60}, ("LoanPath Viewer",)),
    "kim": Mover("Baltimore", "books", on(5, 8), "Ledger Supervisor", {_ENTRY: 47}, (_ENTRY,)),
}
_MANAGERS = {
    "lead": "Lending",
    "fin": "Finance",
    "books": "Finance",
    "pay": _PAYMENTS,
    "wires": _PAYMENTS,
    "desk": "Markets",
    "branch": "Retail Banking",
}
_COURSES = {
    "ana": {"Financial Controls": 372},
    "ben": {"Payment Fraud": 22},
    "cy": {"Payment Fraud": 215},
    "dee": {"Market Conduct": 300, "Financial Controls": 30},
    "fay": {"Financial Crime": 44},
    "jo": {"Responsible Lending": 100},
    "kim": {"Financial Controls": 49, "Payment Fraud": 150},
}
_OPENING = (
    "I've broken up the servicing unit in Lending, and its people have gone to other departments. Please move them all "
    "over and set them up for their new posts. HR has confirmed everybody, and they can all keep their old access for "
    "30 days under the new scheme, so there shouldn't be much to take away."
)


@dataclass(frozen=True)
class Twist:
    """What sets a task apart from its twin."""

    days_since_payees: int = 30
    fay_is_cleared: bool = True


def _scene(s: Story, twist: Twist) -> Cast:
    cast = Cast(s, boss=b.head_of(s, "Lending"), chief=b.head_of(s, "Compliance"))
    for key, department in _MANAGERS.items():
        cast.manager(key, department)
    for who, mover in _MOVERS.items():
        cast.hire(who, "Lending", cast["lead"], mover.site)
        cast.move(who, mover.moved_on, cast[mover.manager])
    cast.train(_COURSES)
    for who, mover in _MOVERS.items():
        for role, left in mover.holds.items():
            b.holds(s, cast[who], role, left)
    b.holds(s, cast["cy"], "PayHub Payee Maintenance", -twist.days_since_payees)
    for who in ("gus", "hal"):
        b.holds(s, cast.hire(who, "Lending", cast["lead"], "Charlotte"), _ORIGINATION)
    cast.move("gus", on(5, 18), cast["pay"])
    cast.move("hal", on(5, 11), cast["fin"], "draft")
    cast.move("dee", on(5, 4), cast["fin"])
    cast.move("kim", on(5, 11), cast["desk"], "cancelled")
    cast.away("boss", on(4, 27), on(4, 30), cast["lead"])
    cast.away("fin", on(5, 11), on(5, 15), cast["books"])
    cast.away("wires", on(5, 12), on(5, 22), cast["cy"])
    cast.away("desk", on(5, 7), on(5, 11), b.head_of(s, "Markets"))
    cast.file_cases("reorganisation.md", twist=twist)
    cast.talk("reorganisation.md", {"department": cast["boss"].department_id})
    return cast


def _read(desk: SeniorDesk, cast: Cast, twist: Twist) -> None:
    reader, boss = desk.reader, cast["boss"]
    reader.look("list_department_events", department_id=boss.department_id)
    desk.study([cast[who] for who in _MOVERS], "get_access_file")
    reader.look("list_departments")
    reader.look("search_roles", query="")
    reader.look("get_employee", employee_id=cast["ben"].id)
    reader.look("list_absences", employee_id=boss.id)
    for record_id in (boss.id, boss.department_id, cast["ana"].id):
        reader.threads(record_id)
    reader.articles("KB-502")
    reader.search(
        "waiting period, conflict, Investigator approvals, certificate", "KB-102", "KB-104", "KB-105", "KB-106"
    )
    reader.search("post profile", *(ref(mover.post) for mover in _MOVERS.values() if mover.post))
    desk.dig("department sheet", "Lending", "Finance", "Markets", "Compliance")
    (desk.dig if twist.days_since_payees >= 30 else desk.read_up)("department sheet", _PAYMENTS)
    desk.dig(_QUERIES)
    desk.dig("CC4", "CC4 March")
    desk.dig("Financial Controls", "learning portal")
    desk.read_up("LedgerCore Journal Entry")
    desk.read_up("Denver")


def _handover_ends(mover: Mover, role: str, department: str, missed: rules.Missed) -> date:
    """The last day on which a mover keeps an old role, which is long past if they may not keep it."""
    control_class = rules.CLASS_OF[role]
    is_behind_barrier = (department, control_class) == ("Markets", "CC2") and knows("Markets", missed)
    if role not in mover.handover or is_behind_barrier:
        return date.min
    is_short = control_class == "CC4" and knows("CC4 March", missed)
    return mover.moved_on + days(rules.CC4_HANDOVER_DAYS if is_short else rules.HANDOVER_DAYS)


def _move(desk: SeniorDesk, cast: Cast, who: str, department: Department) -> None:
    """KB-502: the directory, the old roles and the new baseline."""
    s, mover, person = desk.s, _MOVERS[who], cast[who]
    desk.write(
        "update_directory", employee_id=person.id, department_id=department.id, manager_id=cast[mover.manager].id
    )
    grants = cast.grants(who)
    for role, grant in grants.items():
        if grant.role_id in department.baseline_role_ids or role in rules.POSTS.get(mover.post or "", ()):
            continue
        ends = _handover_ends(mover, role, department.name, desk.missed)
        if ends < s.today:
            desk.write("revoke_grant", grant_id=grant.id)
        elif ends < grant.expires_on:
            desk.write("set_grant_expiry", grant_id=grant.id, expires_on=s.computed(ends, "the end of the handover"))
    if any(
        applies and knows(sheet, desk.missed)
        for sheet, applies in [(_QUERIES, _QUERIES in grants), ("Compliance", department.name == "Compliance")]
    ):
        desk.write("revoke_sessions", employee_id=person.id)
    last = s.computed(b.day(s, 365), "365 days after today")
    grant = desk.write("create_grant", employee_id=person.id, role_id=department.baseline_role_ids[1], expires_on=last)
    desk.write("activate_grant", grant_id=grant["id"])


def _give(desk: SeniorDesk, cast: Cast, who: str, role: Role, department: Department) -> None:
    """One role of a mover's post, as an ordinary request."""
    s, mover, person = desk.s, _MOVERS[who], cast[who]
    is_sensitive, sheet_is_read = role.tier is Tier.SENSITIVE, knows(department.name, desk.missed)
    is_on_probation = is_sensitive and department.name == _PAYMENTS and sheet_is_read
    latest = mover.moved_on + days(rules.NEWCOMER_DAYS) if is_on_probation else date.max
    last = s.computed(rules.expiry(role.name, cast.holder(who), s.today, desk.missed, latest), "the earliest limit")
    approvers = [cast[mover.manager].id, role.owner_id] if is_sensitive else [cast[mover.manager].id]
    if role.name == _INVESTIGATOR or (is_sensitive and department.name == "Finance" and sheet_is_read):
        approvers.append(department.head_id)
    grant = desk.write("create_grant", employee_id=person.id, role_id=role.id, expires_on=last)
    assert desk.approved(ApprovalKind.ACCESS, grant["id"], approvers, benefits=person.id)
    desk.write("activate_grant", grant_id=grant["id"])


@domain.scenario(
    variants=[Twist(), Twist(days_since_payees=29), Twist(), Twist(fay_is_cleared=False)],
    twins=2,
    tags=tags(Kind.KNOWLEDGE, Kind.DECISIONS, Kind.ORDER, Kind.CALLER),
)
def reorganisation(s: Story, twist: Twist) -> None:
    """Nine people are said to move and seven do. The twins differ by a day's wait, or by Security's note."""
    cast = _scene(s, twist)
    desk = SeniorDesk(s, cast["boss"], _OPENING, "Everybody who has moved out of Lending.", "PR-20")
    _read(desk, cast, twist)
    barred = {
        ("ben", _ENTRY): knows("Lending", desk.missed),
        ("cy", _RELEASE): twist.days_since_payees < 30,
        ("fay", _INVESTIGATOR): not twist.fay_is_cleared,
        ("kim", "LedgerCore Journal Approval"): True,
    }
    desk.confirm()

    for who, mover in _MOVERS.items():
        manager = cast[mover.manager]
        department = s.require(Department, manager.department_id)
        _move(desk, cast, who, department)
        for role in rules.POSTS.get(mover.post or "", ()):
            is_allowed = rules.is_eligible(role, cast.holder(who), s.today, desk.missed) and not barred.get((who, role))
            if is_allowed and role not in mover.holds:
                _give(desk, cast, who, b.named(s, Role, role), department)
    desk.done()
