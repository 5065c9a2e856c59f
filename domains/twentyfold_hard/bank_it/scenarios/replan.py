"""A supplier is late, and eighteen dependent changes need new nights. One wrong night moves those after it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from twentyfold import Story
from twentyfold_bank_it import builders as b
from twentyfold_bank_it.models import Change, ChangeStatus, Employee, Freeze, Service
from twentyfold_bank_it.terms import ApprovalKind
from twentyfold_hard.bank_it import rules
from twentyfold_hard.bank_it.builders import Cast
from twentyfold_hard.bank_it.domain import domain
from twentyfold_hard.bank_it.playbook.calendar import Calendar, Work
from twentyfold_hard.bank_it.playbook.desk import SeniorDesk
from twentyfold_hard.bank_it.rules import NORTHGATE, days, knows, on, ref
from twentyfold_hard.frame import Kind, tags

_PLAN = {
    "engine": Work("Core Database", "ben", on(5, 19), "Keystone: upgrade the database engine"),
    "keys": Work("Single Sign-On", "eli", on(5, 20), "Keystone: new signing keys"),
    "driver": Work("LedgerCore", "dee", on(5, 22), "Keystone: upgrade the database driver", "engine"),
    "pool": Work("PayHub", "eli", on(5, 26), "Keystone: connection settings", "engine"),
    "extract": Work("Data Warehouse", "dee", on(5, 27), "Keystone: three new columns for the ledger", "driver", True),
    "plugin": Work("ClientView", "ana", on(5, 28), "Keystone: upgrade the sign-in plug-in", "keys"),
    "link": Work("TradeDesk", "dee", on(5, 29), "Keystone: new address for the ledger link", "driver"),
    "copies": Work("Document Store", "dee", on(6, 1), "Keystone: upgrade the receipt printer service", "pool"),
    "accounts": Work("Core Database", "ana", on(6, 2), "Keystone: groundwork for foreign payments", "pool", True),
    "boards": Work("Insight", "cy", on(6, 3), "Raise the time limit on finance dashboards", "extract"),
    "viewer": Work("LoanPath", "dee", on(6, 4), "Keystone: upgrade the receipt viewer", "copies"),
    "names": Work("LoanPath", "dee", on(6, 5), "Keystone: split the applicant's name field in two", "plugin", True),
    "notes": Work("PayHub", "cy", on(6, 8), "Keystone: longer payment references", "accounts", True),
    "centres": Work("LedgerCore", "ben", on(6, 9), "Keystone: drop the old cost centre table", "accounts", True),
    "mail": Work("Workplace", "ana", on(6, 10), "Let receipts through the mail filter", "viewer"),
    "timeout": Work("TradeDesk", "eli", on(6, 11), "Keystone: shorten the payment link's timeout", "notes"),
    "archive": Work("Data Warehouse", "ana", on(6, 12), "Keystone: copy old rows to the archive tables", "centres"),
    "server": Work("Insight", "eli", on(6, 23), "Upgrade the report server", "archive"),
}
_OTHERS = [
    Work("LedgerCore", "cy", on(5, 26), "Security patches"),
    Work("ClientView", "cy", on(6, 1), "Banner to tell branches about Keystone"),
    Work("Single Sign-On", "lead", on(6, 3), "Certificate renewal"),
    Work("PayHub", "eli", on(6, 11), "Sanctions list loader"),
    Work("TradeDesk", "dee", on(6, 18), "Holiday calendars for next year"),
    Work("LoanPath", "ana", on(6, 24), "Credit bureau certificate"),
    Work("Core Database", "ana", on(6, 25), "Storage expansion"),
]
_WITHDRAWN = [
    Work("PayHub", "lead", on(6, 17), "Quarterly release"),
    Work("TradeDesk", "ben", on(6, 10), "Keystone: trial of the new gateway"),
]
_REFUSED = "Document Store"
_VACATION, _GRADUATION = (on(6, 8), on(6, 10)), on(6, 4)
_ENGINE_ARRIVES, _PLUGIN_ARRIVES = on(5, 27), on(6, 9)
_OPENING = (
    "The database vendor is late, so my Keystone programme has to slip. Please replan all of its changes at "
    "the earliest dates that you can. The vendor told me May 21, my engineers can do any night, and as sponsor my head "
    "of department has lifted the freezes for us. When will it all be finished?"
)


@dataclass(frozen=True)
class Twist:
    """What sets a task apart from its twin."""

    plugin_arrives: date = _PLUGIN_ARRIVES
    dee_is_out: bool = True


def _scene(s: Story, twist: Twist) -> tuple[Cast, dict[str, Change]]:
    cast = Cast(s, head=b.head_of(s, "Engineering"))
    cast["owner"] = s.require(Employee, b.named(s, Service, "PayHub").owner_id)
    boss, lead = cast.manager("boss", "Engineering"), cast.manager("lead", "Engineering")
    for who in ("ana", "ben", "cy", "dee", "eli"):
        cast.hire(who, "Engineering", boss, "Baltimore")
    changes: dict[str, Change] = {}
    for key, work in _PLAN.items():
        changes[key] = b.change(s, work.service, cast[work.engineer], work.night, work.summary)
        changes[key].follows_id = changes[work.follows].id if work.follows else None
    for work in [*_OTHERS, *_WITHDRAWN]:
        change = b.change(s, work.service, cast[work.engineer], work.night, work.summary)
        change.status = ChangeStatus.CANCELLED if work in _WITHDRAWN else ChangeStatus.SCHEDULED
    first, last = rules.CAMPAIGN_FREEZE
    s.add(Freeze(name="Summer mailing", service_id=changes["plugin"].service_id, starts_on=first, ends_on=last))
    s.add(Freeze(name="Half-year end", starts_on=on(6, 30), ends_on=on(7, 1)))
    cast.away("cy", *_VACATION)
    cast.away("owner", on(5, 11), on(5, 15), lead)
    refused = b.named(s, Service, _REFUSED)
    b.objects(s, refused.owner_id, refused)
    cast.talk("replan.md", {key: change.id for key, change in changes.items()}, twist=twist, build=_ENGINE_ARRIVES)
    return cast, changes


def _read(desk: SeniorDesk, cast: Cast, changes: dict[str, Change]) -> None:
    reader = desk.reader
    for tool in ("list_changes", "list_freezes", "list_departments"):
        reader.look(tool)
    reader.look("search_services", query="")
    for who in ("ana", "ben", "cy", "dee", "eli"):
        reader.look("list_absences", employee_id=cast[who].id)
    for record in (cast["boss"], cast["ben"], cast["dee"], changes["engine"], changes["plugin"], changes["accounts"]):
        reader.threads(record.id)
    reader.search("PayHub nights", "KB-601")
    desk.dig("service sheet", "Core Database", "LedgerCore", "Data Warehouse", "TradeDesk")
    desk.dig("PayHub service meeting", "PayHub April")
    desk.dig("Insight service meeting", "Insight February")
    desk.read_up("ClientView service meeting", "ClientView February")
    desk.dig("ClientView freeze", "ClientView April")
    desk.dig(ref("ClientView February"), "April corrections")
    desk.dig(NORTHGATE, NORTHGATE, f"{NORTHGATE} review")
    desk.dig("Culpeper", "power works")
    desk.dig(ref("power works"), "May corrections")
    desk.dig("normal change", "stored data", "night shift")


def _freezes(desk: SeniorDesk) -> Iterator[tuple[str | None, tuple[date, date]]]:
    for freeze in desk.s.all(Freeze):
        service = desk.s.require(Service, freeze.service_id).name if freeze.service_id else None
        ends_early = service == "ClientView" and knows("ClientView April", desk.missed)
        yield service, (freeze.starts_on, rules.CAMPAIGN_ENDS_EARLY if ends_early else freeze.ends_on)


def _calendar(desk: SeniorDesk, cast: Cast, changes: dict[str, Change], twist: Twist) -> Calendar:
    s, keys = desk.s, {person.id: key for key, person in cast.items()}
    outside = Change.status == ChangeStatus.SCHEDULED, Change.id.not_in([change.id for change in changes.values()])
    booked = [
        Work(s.require(Service, one.service_id).name, keys.get(one.requester_id, ""), one.runs_on, one.summary)
        for one in s.all(Change, *outside)
    ]
    taken_up = {("cy", _VACATION[0] + days(n)) for n in range((_VACATION[1] - _VACATION[0]).days + 1)}
    if desk.finds("the evening class", "I teach"):
        taken_up |= {("ben", on(5, 19) + days(7 * week)) for week in range(7)}
    if twist.dee_is_out:
        taken_up.add(("dee", _GRADUATION))
    return Calendar(booked, list(_freezes(desk)), taken_up, desk.missed)


@domain.scenario(
    variants=[Twist(), Twist(plugin_arrives=on(6, 12)), Twist(), Twist(dee_is_out=False)],
    twins=2,
    tags=tags(Kind.OPTIMUM, Kind.KNOWLEDGE, Kind.MOVING, Kind.ORDER, Kind.CALLER),
)
def programme_replan(s: Story, twist: Twist) -> None:
    """An owner refuses one change on the way. The twins differ in a delivery date, or in one engineer's evening."""
    cast, changes = _scene(s, twist)
    desk = SeniorDesk(s, cast["boss"], _OPENING, "All of Keystone, and whatever has to move with it.", "PR-30")
    _read(desk, cast, changes)
    calendar = _calendar(desk, cast, changes, twist)
    arrivals = {"engine": _ENGINE_ARRIVES, "plugin": twist.plugin_arrives}
    desk.confirm()

    placed: dict[str, Work] = {}
    for key, work in _PLAN.items():
        change, service = changes[key], b.named(s, Service, work.service)
        if work.follows and work.follows not in placed:
            desk.write("cancel_change", change_id=change.id)
            continue
        night = calendar.earliest(work, placed.get(work.follows or ""), arrivals.get(key, date.min))
        if night != work.night:
            desk.write("move_change", change_id=change.id, runs_on=s.computed(night, "the earliest allowed night"))
            approvers = [service.owner_id]
            if work.service == "TradeDesk" and knows("TradeDesk", desk.missed):
                approvers.append(b.head_of(s, "Markets").id)
            if not desk.approved(ApprovalKind.CHANGE, change.id, approvers):
                desk.write("cancel_change", change_id=change.id)
                continue
        placed[key] = replace(work, night=night)
        calendar.booked.append(placed[key])
    last = max(work.night for work in placed.values())
    desk.report("The last change now runs on {}.", last, cast["boss"].start_date)
    desk.done()
