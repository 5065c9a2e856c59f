"""A team's access recertification: three dozen grants, each of which is revoked or given its own new date."""

from dataclasses import dataclass
from datetime import date

from twentyfold import Story
from twentyfold_bank_it import builders as b
from twentyfold_bank_it.models import AbsenceKind, Employee, EventKind, Grant, Role, Seat
from twentyfold_hard.bank_it import rules
from twentyfold_hard.bank_it.builders import Cast
from twentyfold_hard.bank_it.domain import domain
from twentyfold_hard.bank_it.models import Activity
from twentyfold_hard.bank_it.playbook.desk import SeniorDesk
from twentyfold_hard.bank_it.rules import HARLOW, QUARRY, Missed, knows, on, ref
from twentyfold_hard.frame import Kind, tags

_DEPARTMENT = "Payments Operations"
_ENTRY, _RELEASE, _PAYEES = "PayHub Payment Entry", "PayHub Payment Release", "PayHub Payee Maintenance"
_JOURNALS, _SIGN_OFF, _ENQUIRY = "LedgerCore Journal Entry", "LedgerCore Journal Approval", "LedgerCore Enquiry"
_EDITOR, _EXPORT, _QUERIES = "ClientView Editor", "ClientView Export", "Core Database Read"
_READER, _AUTHOR, _MODELS = "Insight Reader", "Insight Author", "RiskLab Modeller"
_SITES = {"ben": "Denver", "cy": "Charlotte", "eli": "Charlotte", "gus": "Charlotte", "kim": "Denver"}
_CONTRACTS = {"eli": (HARLOW, 130), "fay": (QUARRY, 200)}
_LAST_USED = {
    # person: the days since each role was used
    "ana": {_ENTRY: 2, _SIGN_OFF: 85, _READER: 90, "LoanPath Viewer": 96},
    "ben": {_EDITOR: 50, _EXPORT: 20, _RELEASE: 1, _ENQUIRY: 14},
    "cy": {_JOURNALS: 11, _AUTHOR: 120, _PAYEES: 34, _EDITOR: 7},
    "dee": {_ENTRY: 112, _MODELS: 260, _PAYEES: 110, _EDITOR: 169, _EXPORT: 5},
    "eli": {_ENTRY: 4, _READER: 12, _JOURNALS: 13},
    "fay": {_RELEASE: 5, _EDITOR: 6, _AUTHOR: 8},
    "gus": {_EDITOR: 5, _QUERIES: 8, _PAYEES: 4},
    "hal": {_RELEASE: 6, _AUTHOR: 95, _JOURNALS: 12},
    "ida": {"TradeDesk Settlement": 6, _ENTRY: 15, "ClientView Viewer": 29},
    "kim": {"Watchtower Viewer": 11, _ENQUIRY: 33, _ENTRY: 18, _AUTHOR: 21},
    "jo": {_ENTRY: 75, _READER: 8},
}
_NOT_USE = {
    ("ana", "LoanPath Viewer"): (7, "Session opened from the portal; closed after 15 minutes without input"),
    ("cy", _AUTHOR): (1, "Refreshed Returned Wires (weekly, 03:00)"),
    ("cy", _PAYEES): (6, "A payee that the holder created in January was amended by another user"),
    ("dee", _EDITOR): (27, "Accepted the new terms of use at sign-in"),
    ("gus", _QUERIES): (1, "Connection pool health check"),
}
_WORK = {
    _ENTRY: "Keyed a wire",
    _RELEASE: "Released a batch of payments",
    _PAYEES: "Amended a payee",
    _JOURNALS: "Posted a journal",
    _SIGN_OFF: "Approved a journal",
    _EDITOR: "Corrected a customer's address",
    _EXPORT: "Downloaded a list",
    _QUERIES: "Typed and ran a query",
    _READER: "Opened and filtered a dashboard",
    _AUTHOR: "Edited a dashboard",
    _MODELS: "Edited and ran a model",
    "TradeDesk Settlement": "Matched a trade",
}
_COURSES = {
    "ana": {"Payment Fraud": 245, "Financial Controls": 140},
    "ben": {"Payment Fraud": 291, "Fraud Awareness": 35, "Data Handling": 540, "Privacy Foundations": 210},
    "cy": {"Payment Fraud": 88, "Financial Controls": 378},
    "dee": {"Payment Fraud": 190, "Model Risk": 505, "Data Handling": 230},
    "eli": {"Payment Fraud": 61, "Financial Controls": 99},
    "fay": {"Payment Fraud": 120, "Data Handling": 118},
    "gus": {"Payment Fraud": 175, "Data Handling": 160},
    "hal": {"Payment Fraud": 54, "Financial Controls": 392},
    "ida": {"Payment Fraud": 133, "Market Conduct": 250},
    "kim": {"Payment Fraud": 202},
    "jo": {"Payment Fraud": 97},
}
_LEAVE, _HAL_LEAVES, _WAIVER_ENDS = (on(1, 26), on(4, 10)), on(7, 31), on(8, 21)
_OPENING = (
    "It's time for my team's access recertification, and I'd like you to do the whole of it today. It should be mostly "
    "renewals: everybody's training is up to date, the overlaps were all signed off, and I gather that it's a flat "
    "180 days for everything now."
)


@dataclass(frozen=True)
class Twist:
    """What sets a task apart from its twin."""

    waiver_counts: bool = True
    kim_keys_again: bool = True


def _scene(s: Story, twist: Twist) -> Cast:
    cast = Cast(s, chief=b.head_of(s, "Compliance"))
    cast["owner"] = s.require(Employee, b.named(s, Role, _PAYEES).owner_id)
    boss, peer = cast.manager("boss", _DEPARTMENT), cast.manager("peer", _DEPARTMENT)
    cast.manager("deputy", "Compliance")
    for who in _LAST_USED:
        cast.hire(who, _DEPARTMENT, peer if who == "ida" else boss, _SITES.get(who, "Baltimore"), _CONTRACTS.get(who))
    cast.train(_COURSES)
    for who, roles in _LAST_USED.items():
        for role, ago in roles.items():
            grant = b.holds(s, cast[who], role, s.rng.randrange(9, 40))
            log = [(ago, _WORK.get(role, "Searched for and opened a record"))]
            log += [_NOT_USE[who, role]] if (who, role) in _NOT_USE else []
            for days_ago, entry in log:
                s.add(Activity(grant_id=grant.id, logged_on=b.day(s, -days_ago), entry=entry))
    cast.move("ida", on(5, 4), boss)
    cast.move("jo", on(5, 1), peer)
    cast.move("cy", on(5, 11), peer, "cancelled")
    cast.move("ben", on(6, 1), peer, "draft")
    b.event(s, cast["hal"], EventKind.LEAVE, (_HAL_LEAVES - s.today).days)
    b.event(s, cast["kim"], EventKind.LEAVE, 45, "draft")
    cast.away("dee", *_LEAVE).kind = AbsenceKind.LEAVE
    cast.away("hal", on(3, 9), on(3, 20))
    cast.away("boss", on(4, 13), on(4, 22), peer)
    cast.away("chief", on(4, 27), on(5, 1) if twist.waiver_counts else on(4, 29), cast["deputy"])
    cast.file_cases("review.md")
    cast.talk("review.md", {"department": boss.department_id}, twist=twist)
    return cast


def _read(desk: SeniorDesk, cast: Cast) -> None:
    reader, boss = desk.reader, cast["boss"]
    reader.look("list_direct_reports", manager_id=boss.id)
    reader.look("list_department_events", department_id=boss.department_id)
    desk.study([cast[who] for who in _LAST_USED], "get_access_file")
    reader.look("get_employee", employee_id=cast["ida"].id)
    reader.look("list_departments")
    for record_id in (boss.id, boss.department_id, cast["ana"].id, cast["kim"].id):
        reader.threads(record_id)
    for who in ("boss", "chief", "dee"):
        reader.look("list_absences", employee_id=cast[who].id)
    reader.look("list_seats", employee_id=cast["cy"].id)
    reader.look("list_seats", employee_id=cast["hal"].id)
    reader.search("ClientView Export", "KB-103", ref(_EXPORT))
    reader.search("TradeDesk Settlement", "KB-105")
    reader.search(_SIGN_OFF, "KB-106", ref(_SIGN_OFF))
    for sheet in (_PAYEES, _MODELS, _AUTHOR, "Payment Fraud", "Model Risk", "Data Handling", "Denver", HARLOW):
        desk.read_up(sheet)
    for sheet in (_JOURNALS, _QUERIES, QUARRY):
        desk.dig(sheet)
    desk.dig("CC4", "CC4 January", "CC4 April")
    desk.dig("CC1", "CC1 April")
    desk.dig("Financial Controls", "learning portal")
    desk.read_up("CC2 forum", "CC2 January")
    desk.dig(ref("CC2 January"), "April corrections")
    desk.dig(ref("CC4 January"), "May corrections")


def _idle_days(who: str, role: str) -> int:
    """The roles of the person who was on leave were last used either before it or after it."""
    ago, leave = _LAST_USED[who][role], (_LEAVE[1] - _LEAVE[0]).days + 1
    return ago - leave if who == "dee" and ago > leave else ago


def _failing(cast: Cast, who: str, today: date, missed: Missed) -> set[str]:
    """The roles that are idle, or that their holder could not be given."""
    holder = cast.holder(who)
    roles = {
        role
        for role in _LAST_USED[who]
        if _idle_days(who, role) > rules.idle_limit(role, missed) or not rules.is_eligible(role, holder, today, missed)
    }
    return roles | {_EXPORT} if _EDITOR in roles else roles


def _revoke(desk: SeniorDesk, grant: Grant, role: str, *, is_held: bool) -> None:
    desk.write("revoke_grant", grant_id=grant.id)
    if role == _QUERIES:
        desk.write("revoke_sessions", employee_id=grant.employee_id)
    if role == _AUTHOR and not is_held:
        desk.write("release_seat", seat_id=desk.s.all(Seat, Seat.employee_id == grant.employee_id)[0].id)


@domain.scenario(
    variants=[Twist(), Twist(waiver_counts=False), Twist(), Twist(kim_keys_again=False)],
    twins=2,
    tags=tags(Kind.KNOWLEDGE, Kind.DECISIONS, Kind.PROSE, Kind.CALLER),
)
def access_review(s: Story, twist: Twist) -> None:
    """Ten people, one of them not in the directory's list. The twins differ in a waiver, or in a change of mind."""
    cast = _scene(s, twist)
    desk = SeniorDesk(s, cast["boss"], _OPENING, "Everybody who reports to me, and all that they hold.", "PR-10")
    _read(desk, cast)
    sites = {"gus": "Denver"} if desk.finds("the move to Denver", "our Colorado office") else {}
    held = {"hal"} if desk.finds("the hold", "is to be deleted or allowed to lapse") else set()
    s.never_tell("legal hold", "litigation hold")
    dropped = {("kim", _ENQUIRY), ("ida", _ENTRY)}
    if not twist.kim_keys_again:
        dropped.add(("kim", _ENTRY))
    if not twist.waiver_counts:
        dropped.add(("ana", _SIGN_OFF))
    if knows(_QUERIES, desk.missed):
        dropped.add(("gus", _QUERIES))
    desk.confirm()

    for who in [who for who in _LAST_USED if who != "jo"]:
        holder = cast.holder(who, sites.get(who), _HAL_LEAVES if who == "hal" else None)
        grants, failing = cast.grants(who), _failing(cast, who, s.today, desk.missed)
        for role in _LAST_USED[who]:
            if role in failing or (who, role) in dropped:
                _revoke(desk, grants[role], role, is_held=who in held)
                continue
            last = rules.expiry(role, holder, s.today, desk.missed, _WAIVER_ENDS if role == _SIGN_OFF else date.max)
            desk.write("set_grant_expiry", grant_id=grants[role].id, expires_on=s.computed(last, "the earliest limit"))
    desk.done()
