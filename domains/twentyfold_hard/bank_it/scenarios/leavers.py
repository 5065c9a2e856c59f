"""A batch of leavers that a colleague began, with work done on a namesake and dates that HR has since changed."""

from dataclasses import dataclass
from datetime import date

from twentyfold import Story
from twentyfold_bank_it import builders as b
from twentyfold_bank_it.catalogue import MAIL, OLD_PHONE
from twentyfold_bank_it.models import (
    AccountStatus,
    Change,
    Device,
    DeviceStatus,
    Employee,
    EventKind,
    Grant,
    GrantStatus,
    Product,
    Remote,
    Seat,
)
from twentyfold_bank_it.queries import account_of
from twentyfold_bank_it.rules import business_days_after
from twentyfold_bank_it.terms import Team
from twentyfold_hard.bank_it import rules
from twentyfold_hard.bank_it.builders import Cast
from twentyfold_hard.bank_it.domain import domain
from twentyfold_hard.bank_it.playbook.desk import SeniorDesk
from twentyfold_hard.bank_it.rules import BRIGHTWATER, CALDER, knows, on, ref
from twentyfold_hard.frame import Kind, tags

_ADMIN, _RELEASE, _FEED = "Core Database Admin", "PayHub Payment Release", "MarketFeed Terminal"
_BEGUN = on(5, 8)


@dataclass(frozen=True)
class Member:
    """Somebody in the department: HR's confirmed last day, and what they have beside the baseline."""

    site: str
    manager: str
    last_day: date | None
    laptop_batch: str
    roles: tuple[str, ...] = ()
    seats: tuple[str, ...] = ()


_MEMBERS = {
    "gus": Member("Baltimore", "boss", on(5, 11), "K1", (), (_FEED, "Inkwell PDF")),
    "ana": Member("Denver", "lead", on(5, 8), "K4", ("Insight Reader",)),
    "ben": Member("Charlotte", "lead", on(5, 6), "N2", ("Pulse Monitoring",), ("Flowdraw Pro",)),
    "cy": Member("Charlotte", "gus", on(5, 29), "M5", (_ADMIN, "LedgerCore Journal Entry", "PayHub Payment Entry")),
    "dee": Member("Charlotte", "lead", on(6, 5), "P6", ("Insight Reader",), ("Flowdraw Standard",)),
    "eli": Member(
        "Denver", "lead", on(5, 15), "Q1", ("TradeDesk Trade Capture", "ClientView Editor"), ("Inkwell PDF",)
    ),
    "fay": Member("Baltimore", "gus", None, "J2", (_ADMIN, _RELEASE)),
    "hal": Member("Baltimore", "gus", on(5, 12), "M5", (), ("MinuteBook", "NoteWhisper")),
    "ida": Member("Denver", "gus", None, "L3", (_ADMIN,)),
    "jo": Member("Baltimore", "lead", on(4, 30), "N2", (), ("Flowdraw Pro",)),
}
_LEAVERS = {who: member.last_day for who, member in _MEMBERS.items() if member.last_day}
_CHANGES = [
    # service, requester, night, summary, whether it follows the one before
    ("LoanPath", "cy", on(5, 29), "Broker gateway certificates", False),
    ("PayHub", "cy", on(6, 2), "Retire the old file format", False),
    ("LedgerCore", "ida", on(6, 9), "Stop reading the old payment files", True),
    ("Data Warehouse", "lead", on(6, 23), "Archive the old payment feed", True),
    ("ClientView", "dee", on(5, 27), "Search tuning", False),
    ("TradeDesk", "eli", on(5, 14), "Blotter fixes", False),
    ("TradeDesk", "fay", on(5, 28), "Price feed failover", False),
]
_OPENING = (
    "Somebody on your desk started on Engineering's leavers last week and then went off sick. Their log says that it's "
    "nearly all done. Could you finish the batch for me? I'd like everything closed off today."
)


@dataclass(frozen=True)
class Twist:
    """What sets a task apart from its twin."""

    dee_stays_home: bool = True
    hal_is_held: bool = False


def _revoked(cast: Cast, who: str, day: date, *roles: str) -> list[Grant]:
    grants = [grant for role, grant in cast.grants(who).items() if role in roles]
    for grant in grants:
        grant.status, grant.ended_on = GrantStatus.REVOKED, day
    return grants


def _colleagues_work(s: Story, cast: Cast, laptops: dict[str, Device]) -> list[Grant]:
    """Write what the colleague did. Returns the grants that were revoked by mistake and can be given back."""
    for who, day in {"ana": on(5, 1), "namesake": _BEGUN, "jo": on(4, 30)}.items():
        account = account_of(s, cast[who].id)
        account.status, account.sessions_revoked_on = AccountStatus.DISABLED, day
    for who, day in {"cy": on(5, 22), "dee": on(6, 5), "fay": on(5, 22), "hal": on(5, 12)}.items():
        account_of(s, cast[who].id).expires_on = day
    for who, day in {"ana": on(5, 20), "cy": on(5, 22), "dee": on(6, 5), "hal": on(5, 12), "jo": on(5, 7)}.items():
        laptops[who].status, laptops[who].return_by = DeviceStatus.RECALLED, day
    laptops["jo"].remote = Remote.LOCKED
    _revoked(cast, "jo", on(4, 30), MAIL, "Forge Developer")
    _revoked(cast, "ana", _BEGUN, MAIL, "Forge Developer")
    _revoked(cast, "namesake", on(3, 3), "LedgerCore Enquiry")
    _revoked(cast, "fay", _BEGUN, _ADMIN)
    return _revoked(cast, "namesake", _BEGUN, *cast.grants("namesake")) + _revoked(cast, "fay", _BEGUN, _RELEASE)


def _scene(s: Story, twist: Twist) -> tuple[Cast, list[Grant], list[Change]]:
    cast = Cast(s, boss=b.head_of(s, "Engineering"))
    for key, department in {"lead": "Engineering", "other": "Engineering", "robin": "IT Operations"}.items():
        cast.manager(key, department)
    laptops = {}
    for who, member in _MEMBERS.items():
        person = cast.hire(
            who, "Engineering", cast[member.manager], member.site, (BRIGHTWATER, 110) if who == "eli" else None
        )
        laptops[who] = b.device(s, person, s.rng.randrange(8, 30), batch=member.laptop_batch)
        for role in member.roles:
            b.holds(s, person, role, 24 if role == _ADMIN else s.rng.randrange(40, 90))
        for product in member.seats:
            b.seat(s, person, product, -s.rng.randrange(13, 40))
        if member.last_day:
            b.event(s, person, EventKind.LEAVE, (member.last_day - s.today).days)
    cast["gus"].title = b.MANAGER
    for who, status in {"cy": "cancelled", "fay": "cancelled", "ida": "draft"}.items():
        b.event(s, cast[who], EventKind.LEAVE, 10, status)
    b.device(s, cast["ana"], 20, OLD_PHONE, batch="M5")
    b.device(s, cast["dee"], 22, OLD_PHONE, batch="L3")
    loaner, lost = b.device(s, cast["ana"], 26, batch="H9"), b.device(s, cast["ben"], 25, OLD_PHONE, batch="J2")
    loaner.loaner, loaner.return_by = True, on(5, 26)
    lost.status, lost.remote = DeviceStatus.STOLEN, Remote.WIPED
    cast["namesake"] = b.hire(s, "Marketing", name=cast["ben"].name, site="Charlotte")
    for role in ("Insight Reader", "LedgerCore Enquiry"):
        b.holds(s, cast["namesake"], role)
    cast.away("namesake", on(5, 7), on(5, 15))
    changes: list[Change] = []
    for service, who, night, summary, follows in _CHANGES:
        changes.append(b.change(s, service, cast[who], night, summary))
        changes[-1].follows_id = changes[-2].id if follows else None
    mistaken = _colleagues_work(s, cast, laptops)
    cast.file_cases("leavers.md", twist=twist)
    cast.talk("leavers.md", {"department": cast["boss"].department_id})
    return cast, mistaken, changes


def _read(desk: SeniorDesk, cast: Cast) -> None:
    reader, boss = desk.reader, cast["boss"]
    reader.look("list_department_events", department_id=boss.department_id)
    reader.threads(boss.id)
    reader.threads(boss.department_id)
    desk.study([cast[who] for who in _LEAVERS], "get_account", "list_grants", "get_holdings")
    desk.study([cast["fay"], cast["namesake"]], "get_account", "list_grants")
    for manager in ("boss", "gus"):
        reader.look("list_direct_reports", manager_id=cast[manager].id)
    reader.look("list_changes")
    reader.articles("KB-503", "KB-604")
    reader.search("batch sheet leased", ref("M5"), ref("N2"), ref("P6"))
    desk.dig(CALDER)
    desk.dig("site guide", "Charlotte", "Denver")
    desk.dig(_FEED)
    desk.read_up("NoteWhisper")
    desk.dig(BRIGHTWATER, BRIGHTWATER, f"{BRIGHTWATER} review")
    desk.dig("CC3 forum", "CC3 March", "CC3 April")


def _devices(s: Story, person: Employee) -> list[Device]:
    held = Device.status.in_([DeviceStatus.ASSIGNED, DeviceStatus.RECALLED])
    return s.all(Device, Device.holder_id == person.id, held)


def _offboard_now(desk: SeniorDesk, cast: Cast, who: str, last_day: date, *, is_held: bool) -> None:
    s, person = desk.s, cast[who]
    account = account_of(s, person.id)
    if account.status is not AccountStatus.DISABLED:
        desk.write("set_account_status", employee_id=person.id, status="disabled")
    if (account.sessions_revoked_on or date.min) < last_day:
        desk.write("revoke_sessions", employee_id=person.id)
    for grant in cast.grants(who).values():
        desk.write("revoke_grant", grant_id=grant.id)
    for seat in [] if is_held else s.all(Seat, Seat.employee_id == person.id):
        product = s.require(Product, seat.product_id).name
        if product == _FEED and knows(_FEED, desk.missed):
            desk.hand_off(Team.PROCUREMENT, "A leaver's MarketFeed Terminal seat needs notice to the exchanges.")
        elif product != "NoteWhisper":
            desk.write("release_seat", seat_id=seat.id)
    for device in _devices(s, person):
        if device.status is DeviceStatus.ASSIGNED:
            due = s.computed(rules.return_date(person.site, s.today, desk.missed), "the return date at their site")
            desk.write("recall_device", device_id=device.id, return_by=due)
        if rules.LESSORS.get(device.batch) == CALDER and device.remote is Remote.NONE and knows(CALDER, desk.missed):
            desk.write("secure_device", device_id=device.id, action="lock")


def _offboard_ahead(desk: SeniorDesk, cast: Cast, who: str, last_day: date) -> None:
    s, person, missed = desk.s, cast[who], desk.missed
    if account_of(s, person.id).expires_on != last_day:
        desk.write("set_account_expiry", employee_id=person.id, expires_on=last_day)
    early = {"CC3": knows("CC3 March", missed) and not knows("CC3 April", missed), "CC4": knows("CC3 March", missed)}
    for role, grant in cast.grants(who).items():
        if role == _ADMIN or early.get(rules.CLASS_OF[role]):
            desk.write("revoke_grant", grant_id=grant.id)
    due = last_day
    if cast.holder(who).agency == BRIGHTWATER and knows(BRIGHTWATER, missed):
        allowed = rules.BRIGHTWATER_DAYS_NOW if knows(f"{BRIGHTWATER} review", missed) else rules.BRIGHTWATER_DAYS
        due = s.computed(business_days_after(last_day, allowed), "the last day, and the agency's time to send it on")
    for device in _devices(s, person):
        if device.return_by != due:
            desk.write("recall_device", device_id=device.id, return_by=due)


def _undo(desk: SeniorDesk, cast: Cast, mistaken: list[Grant]) -> None:
    desk.write("set_account_expiry", employee_id=cast["fay"].id, expires_on=None)
    if desk.finds("the namesake", f"({cast['namesake'].id})"):
        desk.write("set_account_status", employee_id=cast["namesake"].id, status="enabled")
    else:
        mistaken = [grant for grant in mistaken if grant.employee_id != cast["namesake"].id]
    for old in mistaken:
        grant = desk.write("create_grant", employee_id=old.employee_id, role_id=old.role_id, expires_on=old.expires_on)
        desk.write("activate_grant", grant_id=grant["id"])


@domain.scenario(
    variants=[Twist(), Twist(dee_stays_home=False), Twist(), Twist(hal_is_held=True)],
    twins=2,
    tags=tags(Kind.HANDOVER, Kind.KNOWLEDGE, Kind.PROSE, Kind.CROWDED),
)
def leavers_handover(s: Story, twist: Twist) -> None:
    """Eight leavers, and two people who are not. The twins differ in a note from HR, or in one from Legal."""
    cast, mistaken, changes = _scene(s, twist)
    desk = SeniorDesk(s, cast["boss"], _OPENING, "Everybody who is leaving Engineering, or has just left.", "PR-40")
    _read(desk, cast)
    last_days = dict(_LEAVERS)
    if twist.dee_stays_home and desk.finds("that one was sent home", "has been asked not to come in"):
        last_days["dee"] = s.today
    held = {"hal"} if twist.hal_is_held else set()
    if desk.finds("the hold", "has to be kept exactly as it is"):
        held |= {"jo", "dee"}
    s.never_tell("legal hold", "litigation hold")
    desk.confirm()

    for who, last_day in last_days.items():
        if last_day <= s.today:
            _offboard_now(desk, cast, who, last_day, is_held=who in held)
        else:
            _offboard_ahead(desk, cast, who, last_day)
    for who, manager in {"cy": "boss", "fay": "lead", "ida": "other"}.items():
        person = cast[who]
        desk.write(
            "update_directory", employee_id=person.id, department_id=person.department_id, manager_id=cast[manager].id
        )
    is_cancelled = False
    for change, (_, who, night, _, follows) in zip(changes, _CHANGES, strict=True):
        is_cancelled = night > last_days.get(who, date.max) or (follows and is_cancelled)
        if is_cancelled:
            desk.write("cancel_change", change_id=change.id)
    _undo(desk, cast, mistaken)
    desk.done()
