"""One wrong booking in January, on which a quarter's accruals and gifts of leave were built."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date
from decimal import Decimal

from twentyfold import Story
from twentyfold_hard.frame import Kind, tags
from twentyfold_hard.hr.domain import domain
from twentyfold_hard.hr.models import Appeal, Pledge
from twentyfold_hard.hr.playbook.desk import Cast, SeniorDesk
from twentyfold_hard.hr.playbook.shared_leave import (
    CEILING,
    RECEIVERS_RULE,
    SCHEME,
    Account,
    Call,
    History,
    Replay,
    working_days,
)
from twentyfold_hard.hr.rules import on
from twentyfold_hr import builders as build
from twentyfold_hr import queries
from twentyfold_hr.models import (
    AdjustmentKind,
    Employee,
    EntryReason,
    Leave,
    LeaveEntry,
    LeaveKind,
    Level,
    Office,
    PayAdjustment,
)
from twentyfold_hr.rules import DAY_HOURS, hourly_rate

# In both years, each rule and each bulletin changes the outcome, and only the last two appeals ever fall short.
_YEARS = [
    (
        {
            "ana": Account(date(2022, 9, 12), 84, (on(1, 11), on(1, 22))),
            "ben": Account(date(2021, 2, 8), 74, (on(1, 20), on(1, 26))),
            "cy": Account(date(2024, 3, 11), 65, (on(1, 29), on(2, 5))),
            "dee": Account(date(2025, 6, 9), 56, (on(1, 29), on(2, 3))),
            "eli": Account(date(2025, 6, 9), 22, (on(3, 25), on(3, 29))),
            "fay": Account(date(2018, 5, 14), 9, (on(2, 24), on(2, 25))),
            "gus": Account(date(2021, 2, 8), 106, (on(3, 8), on(3, 12))),
            "hal": Account(date(2021, 2, 8), 111, (on(3, 2), on(3, 3))),
            "ida": Account(date(2021, 3, 8), 125, (on(1, 6), on(1, 13))),
            "jo": Account(date(2019, 10, 7), 71, (on(3, 10), on(3, 12))),
            "kit": Account(date(2025, 6, 9), 146, (on(1, 29), on(2, 2))),
        },
        [
            Call("ana", on(2, 8), on(2, 17), {"gus": 2, "ida": 2, "dee": 2, "fay": 3, "eli": 2}),
            Call("ben", on(2, 22), on(3, 5), {"ida": 4, "kit": 1, "ana": 1, "dee": 2}),
            Call("cy", on(3, 10), on(3, 19), {"gus": 4, "dee": 4, "kit": 4, "ben": 2, "ana": 4, "hal": 4}),
            Call("dee", on(3, 24), on(4, 6), {"fay": 3, "gus": 3, "jo": 4, "cy": 4, "hal": 1}),
            Call("eli", on(4, 12), on(4, 23), {"ana": 2, "gus": 3, "kit": 1, "hal": 2}),
            Call("fay", on(4, 19), on(4, 30), {"ana": 3, "dee": 4, "ben": 2, "gus": 3, "cy": 1, "jo": 2}),
        ],
    ),
    (
        {
            "ana": Account(date(2021, 2, 8), 72, (on(1, 11), on(1, 22))),
            "ben": Account(date(2021, 2, 8), 43, (on(1, 6), on(1, 11))),
            "cy": Account(date(2025, 6, 9), 43, (on(2, 2), on(2, 4))),
            "dee": Account(date(2024, 2, 12), 54, (on(3, 5), on(3, 11))),
            "eli": Account(date(2024, 3, 11), 46, (on(1, 4), on(1, 11))),
            "fay": Account(date(2024, 2, 12), 38, (on(3, 19), on(3, 25))),
            "gus": Account(date(2021, 2, 8), 104, (on(1, 28), on(1, 29))),
            "hal": Account(date(2024, 2, 12), 131, (on(4, 2), on(4, 5))),
            "ida": Account(date(2025, 6, 9), 129, (on(3, 9), on(3, 15))),
            "jo": Account(date(2024, 3, 11), 120, (on(4, 5), on(4, 8))),
            "kit": Account(date(2019, 10, 7), 77, (on(4, 6), on(4, 12))),
        },
        [
            Call("ana", on(2, 8), on(2, 17), {"eli": 1, "cy": 2, "jo": 4, "hal": 1, "dee": 1}),
            Call("ben", on(2, 22), on(3, 5), {"eli": 3, "hal": 3, "gus": 3, "dee": 1}),
            Call("cy", on(3, 10), on(3, 19), {"eli": 4, "ben": 4, "dee": 1, "kit": 4, "jo": 1, "ana": 3}),
            Call("dee", on(3, 24), on(4, 6), {"cy": 3, "jo": 4, "gus": 4, "fay": 2, "kit": 3}),
            Call("eli", on(4, 12), on(4, 23), {"hal": 3, "jo": 2, "ida": 1, "cy": 1}),
            Call("fay", on(4, 19), on(4, 30), {"hal": 4, "dee": 2, "ben": 1, "ana": 3, "jo": 4, "kit": 3}),
        ],
    ),
]
_TEAM = ("ana", "ben", "cy")
_BADGE_LOG = "the badge log"
_BULLETINS = {
    "PB-3106": "vacation ceiling",
    "PB-3116": "PB-3106",
    "PB-3107": "shared leave",
    "PB-3118": "PB-3107",
    "PB-3113": "shared leave",
}


def _split(call: Call, history: History) -> dict[LeaveKind, list[date]]:
    """The days of an appeal's absence, by kind."""
    absence = working_days(call.first, call.last)
    paid = len(absence) - history.unpaid[call.who]
    return {LeaveKind.VACATION: absence[:paid], LeaveKind.UNPAID: absence[paid:]}


def _deduction(person: Employee, unpaid_days: int) -> Decimal:
    return hourly_rate(person.salary) * DAY_HOURS * unpaid_days


def _open_account(s: Story, person: Employee, who: str, account: Account, history: History) -> Leave:
    for entry in s.all(LeaveEntry, LeaveEntry.employee_id == person.id, LeaveEntry.kind == LeaveKind.VACATION):
        is_carryover = entry.reason is EntryReason.CARRYOVER
        entry.hours = Decimal(account.carryover if is_carryover else history.accruals[who, entry.posted_on])
    return build.absence(s, person, *account.vacation)


def _record_appeal(s: Story, cast: Cast, call: Call, history: History) -> dict[LeaveKind, Leave]:
    applicant = cast[call.who]
    appeal = s.add(Appeal(employee_id=applicant.id, first_day=call.first, last_day=call.last))
    for place, (who, pledged) in enumerate(call.pledges.items(), 1):
        drawn = history.drawn[call.who, who]
        s.add(
            Pledge(appeal_id=appeal.id, place=place, employee_id=cast[who].id, days_pledged=pledged, days_drawn=drawn)
        )
        for person, moved in ((cast[who], -drawn), (applicant, drawn)) if drawn else ():
            entry = {"kind": LeaveKind.VACATION, "reason": EntryReason.CORRECTION, "hours": Decimal(DAY_HOURS * moved)}
            s.add(LeaveEntry(employee_id=person.id, posted_on=call.first, **entry))
    if unpaid := history.unpaid[call.who]:
        run, note = queries.run_containing(s, call.last), f"Unpaid leave to {call.last}."
        build.adjustment(s, applicant, run, AdjustmentKind.UNPAID_LEAVE, _deduction(applicant, unpaid), note)
    split = _split(call, history)
    return {kind: build.absence(s, applicant, away[0], away[-1], kind) for kind, away in split.items() if away}


def _amend(desk: SeniorDesk, booking: Leave, away: Collection[date]) -> None:
    if not away:
        desk.write("cancel_leave", leave_id=booking.id)
        return
    first, last = (desk.computed(day, "a chargeable day, as the replay gives it") for day in (min(away), max(away)))
    hours = desk.computed(DAY_HOURS * len(away), "8 for each chargeable day")
    desk.write("amend_leave", leave_id=booking.id, first_day=first, last_day=last, hours=hours)


def _split_again(
    desk: SeniorDesk, person: Employee, bookings: dict[LeaveKind, Leave], split: dict[LeaveKind, list[date]]
) -> None:
    # The booking that shrinks goes first, since two may not overlap.
    for kind in sorted(bookings, key=lambda kind: DAY_HOURS * len(split[kind]) - bookings[kind].hours):
        _amend(desk, bookings[kind], split[kind])
    (old,) = desk.s.all(PayAdjustment, PayAdjustment.employee_id == person.id)
    desk.s.never_tell(old.amount)
    desk.write("remove_pay_adjustment", adjustment_id=old.id)
    if amount := _deduction(person, len(split[LeaveKind.UNPAID])):
        desk.s.never_tell(amount)
        desk.adjust(person, AdjustmentKind.UNPAID_LEAVE, amount, "the unpaid hours, at the hourly rate")


@domain.scenario(
    variants=[(year, is_back_in_first_week) for year in range(len(_YEARS)) for is_back_in_first_week in (True, False)],
    twins=2,
    tags=tags(Kind.DECISIONS, Kind.KNOWLEDGE, Kind.PROSE, Kind.CALLER),
)
def leave_replay(s: Story, variant: tuple[int, bool]) -> None:
    """A shorter vacation changes six appeals and eleven accounts' history. The twins differ in the first day back."""
    year, is_back_in_first_week = variant
    accounts, calls = _YEARS[year]
    recorded = Replay(accounts, calls).history
    cast, vacations = Cast(s), {}
    boss = cast.hire("boss", Level.MANAGER, Office.CHI)
    for who, account in accounts.items():
        office, manager = (Office.CHI, boss) if who in _TEAM else (s.rng.choice(list(Office)), None)
        person = cast.hire(who, Level.CONSULTANT, office, manager=manager, hired=account.hired)
        vacations[who] = _open_account(s, person, who, account, recorded)
    bookings = {call.who: _record_appeal(s, cast, call, recorded) for call in calls}
    cast.talk("ledger.md", chatter=20, is_back_in_first_week=is_back_in_first_week)

    name = cast["ana"].name
    opening = (
        f"{name} came back early from vacation in January, and the booking was never changed. The dates are in my "
        "threads. Please put it right, with whatever follows from it. I'm sure that it only means a few more days in "
        "one person's balance."
    )
    desk = SeniorDesk(s, boss, opening, {"colleague": f"{name}, who reports to me."}, cast)
    reader, missed = desk.reader, desk.reader.missed
    reader.articles("HB-180", CEILING, SCHEME, "KB-101")
    for bulletin, query in _BULLETINS.items():
        reader.buried_in(query, bulletin)
    reader.look("list_direct_reports", manager_id=boss.id)
    reader.threads(boss.id)
    reader.look("list_leave_appeals")
    for office in Office:
        reader.look("list_holidays", office=office)
    for who in accounts:
        desk.study(cast[who], "get_employee", "get_leave")
    for call in calls[-2:]:
        for tool in ("get_pay_records", "list_assignments", "list_enrollments", "get_trips_and_expenses"):
            reader.look(tool, employee_id=cast[call.who].id)
    reader.look("list_pay_runs")
    reader.buried(_BADGE_LOG, "we both misremembered")
    reader.buried(CEILING, "is cut to what brings the hours in hand up to the ceiling")
    reader.buried(RECEIVERS_RULE, "has been given days earlier in the year gives none")
    desk.confirm()

    last = on(1, 19) if _BADGE_LOG in missed else on(1, 13) if is_back_in_first_week else on(1, 15)
    taken = (accounts["ana"].vacation[0], last)
    right = Replay({**accounts, "ana": replace(accounts["ana"], vacation=taken)}, calls, missed).history
    _amend(desk, vacations["ana"], working_days(*taken))
    for who in accounts:
        if hours := right.posted[who] - recorded.posted[who]:
            s.computed(hours, "the entries of the replay, less those posted")
            desk.write("post_leave_entry", employee_id=cast[who].id, reason="correction", hours=hours)
            desk.tell(f"{cast[who].name} {'gains' if hours > 0 else 'loses'} {{}} hours.", abs(hours))
    for call in calls[-2:]:
        if right.unpaid[call.who] != recorded.unpaid[call.who]:
            _split_again(desk, cast[call.who], bookings[call.who], _split(call, right))
    desk.done("R2.3", "R2.6", "R8.1")
