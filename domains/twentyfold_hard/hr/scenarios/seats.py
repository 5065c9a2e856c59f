"""Seats on a full course, where each withdrawal feeds a waiting list, so that the order of the steps decides."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache

from twentyfold import Story, cents
from twentyfold_hard.frame import Kind, in_force, tags
from twentyfold_hard.hr import rules
from twentyfold_hard.hr.domain import domain
from twentyfold_hard.hr.models import Waiting
from twentyfold_hard.hr.playbook.desk import Cast, SeniorDesk
from twentyfold_hard.hr.playbook.seating import Seating, Step
from twentyfold_hard.hr.rules import REQUIRED_COURSE, REQUIRED_COURSE_FEE, on
from twentyfold_hr import builders as build
from twentyfold_hr import catalogue, queries
from twentyfold_hr.models import (
    Category,
    Course,
    CourseSession,
    Enrollment,
    EnrollmentStatus,
    Expense,
    ExpenseStatus,
    Level,
    Office,
)
from twentyfold_hr.rules import TRAINING_BUDGETS, WEEKDAYS, chargeable, days, withdrawal_charge

_STARTS = (on(4, 28), on(5, 3), on(5, 6), on(5, 12), on(5, 17), on(5, 20), on(5, 26), on(6, 2), on(6, 9))
_SESSIONS = dict(enumerate(_STARTS, 1))
_FREE = {1: 1, 9: 5}
_WAITING = {2: ("oz",), 3: ("gus", "pat"), 4: ("oz",), 5: ("pat", "hal", "quin"), 7: ("ray", "oz")}
_OUTSIDERS = ("oz", "pat", "quin", "ray")
_Span = tuple[date, date]


@dataclass(frozen=True)
class Member:
    """One of the team: when they join the project, the session that they hold, and when they are away."""

    starts: date
    holds: int | None = None
    leave: _Span | None = None
    trip: _Span | None = None


_TEAM = {
    "ana": Member(on(5, 17), leave=(on(4, 26), on(5, 7))),
    "ben": Member(on(6, 7), 4),
    "cy": Member(on(6, 14), 5, trip=(on(5, 18), on(5, 21))),
    "dee": Member(on(6, 14), 3),
    "eli": Member(on(5, 10), trip=(on(5, 3), on(5, 5))),
    "fay": Member(on(6, 14), 2),
    "gus": Member(on(6, 1), leave=(on(5, 10), on(5, 17)), trip=(on(5, 4), on(5, 6))),
    "hal": Member(on(5, 24), 8, leave=(on(4, 29), on(5, 3)), trip=(on(5, 7), on(5, 12))),
    "ida": Member(on(6, 14), 2),
    "jo": Member(on(6, 14), 6),
    "kit": Member(on(6, 14), 7),
    "lou": Member(on(6, 7), 7),
    "max": Member(on(6, 14), 8),
}
_FOUR_DAYS, _ANALYSTS = "dee", ("eli", "fay", "ida", "kit")
_EARLIER_COURSES = {"ida": catalogue.STORYTELLING, "kit": catalogue.STORYTELLING, "ben": catalogue.NEGOTIATION}
_LISTS, _WORKSHOPS, _STEERING, _BUDGETS = "HB-191", "the workshops' new days", "the steering group", "the budgets"
_WORDS = {_WORKSHOPS: "back by exactly a week", _STEERING: "isn't needed there after all", _BUDGETS: "exam_fee"}


@dataclass(frozen=True)
class Twist:
    """The first of a week of leave for somebody on a list, the day that `lou` starts, and the exam fee of `fay`."""

    ray_leaves: date
    lou_starts: date
    exam_fee: int


def _starts(who: str, twist: Twist) -> date:
    return twist.lou_starts if who == "lou" else _TEAM[who].starts


def _work_days(who: str) -> tuple[str, ...]:
    return WEEKDAYS[:4] if who == _FOUR_DAYS else WEEKDAYS


def _level(who: str) -> Level:
    return Level.ANALYST if who in _ANALYSTS else Level.CONSULTANT


def _overlaps(session: int, span: _Span | None) -> bool:
    return span is not None and span[0] <= _SESSIONS[session] + days(1) and _SESSIONS[session] <= span[1]


def _kept(session: int) -> Decimal:
    return withdrawal_charge(REQUIRED_COURSE_FEE, (_SESSIONS[session] - domain.now.date()).days)


def _can_use(who: str, session: int, twist: Twist, missed: Collection[str]) -> bool:
    member, starts, first = _TEAM[who], _starts(who, twist), _SESSIONS[session]
    ruled_out = {
        "gus": (on(5, 19), on(5, 20)) if _WORKSHOPS in missed else (on(5, 26), on(5, 27)),
        "eli": (on(4, 29), on(4, 29)) if _STEERING in missed else None,
    }
    spent = catalogue.COURSES.get(_EARLIER_COURSES.get(who, ""), 0) + (twist.exam_fee if who == "fay" else 0)
    left = TRAINING_BUDGETS[_level(who)] - spent - (_kept(member.holds) if member.holds else 0)
    return (
        (starts - first).days - 1 >= in_force(0, rules.DAYS_BEFORE_STARTING, starts, missed)
        and len(chargeable(first, first + days(1), _work_days(who), ())) == 2
        and not any(_overlaps(session, span) for span in (member.leave, member.trip, ruled_out.get(who)))
        and (session == member.holds or left >= REQUIRED_COURSE_FEE or _BUDGETS in missed)
    )


@cache
def _plans(twist: Twist, *missed: str) -> list[list[Step]]:
    away = {"ray": (twist.ray_leaves, twist.ray_leaves + days(4))}
    lists = {n: [who for who in line if not _overlaps(n, away.get(who))] for n, line in _WAITING.items()}
    return Seating(
        held={who: one.holds for who, one in _TEAM.items() if one.holds},
        usable={who: [n for n in _SESSIONS if _can_use(who, n, twist, missed)] for who in _TEAM},
        kept={n: _kept(n) for n in _SESSIONS},
        free=_FREE,
        waiting={} if _LISTS in missed else lists,
    ).best_plans()


def _set_scene(s: Story, cast: Cast, twist: Twist) -> tuple[dict[int, CourseSession], dict[str, Enrollment]]:
    boss = cast.hire("boss", Level.MANAGER, Office.NYC)
    project = build.project(s, catalogue.BANK, "Model validation", boss)
    earlier = build.project(s, catalogue.AIRLINE, "Network planning")
    course = s.add(Course(title=REQUIRED_COURSE, fee=REQUIRED_COURSE_FEE))
    sessions, seats = {}, {}
    for n, first in _SESSIONS.items():
        count = _FREE.get(n, 0) + sum(one.holds == n for one in _TEAM.values())
        sessions[n] = s.add(CourseSession(course_id=course.id, starts_on=first, ends_on=first + days(1), seats=count))
    for who, one in _TEAM.items():
        person = cast.hire(who, _level(who), Office.NYC, manager=boss, work_days=_work_days(who))
        build.assign(s, person, earlier, 40, on(1, 4), on(6, 25))
        build.assign(s, person, project, 40, _starts(who, twist))
        if one.holds:
            seats[who] = build.enrollment(s, person, sessions[one.holds])
        if one.leave:
            build.absence(s, person, *one.leave)
        if one.trip:
            build.trip(s, person, earlier, "Denver, CO", *one.trip)
        if who in _EARLIER_COURSES:
            build.enrollment(s, person, build.session(s, _EARLIER_COURSES[who], on(2, 10)))
    for who in _OUTSIDERS:
        cast.hire(who, Level.CONSULTANT, Office.CHI)
    build.absence(s, cast["ray"], twist.ray_leaves, twist.ray_leaves + days(4))
    build.absence(s, cast["pat"], on(5, 10), on(5, 14))
    for n, line in _WAITING.items():
        for place, who in enumerate(line, 1):
            s.add(Waiting(session_id=sessions[n].id, place=place, employee_id=cast[who].id))
    fee = cents(twist.exam_fee)
    s.add(
        Expense(
            employee_id=cast["fay"].id,
            category=Category.EXAM_FEE,
            amount=fee,
            paid_amount=fee,
            status=ExpenseStatus.PAID,
            submitted_on=on(2, 23),
        )
    )
    cast.talk("seats.md", chatter=20)
    return sessions, seats


@domain.scenario(
    variants=[
        Twist(on(5, 24), on(6, 7), 340),
        Twist(on(5, 17), on(6, 7), 340),
        Twist(on(5, 17), on(6, 1), 340),
        Twist(on(5, 17), on(6, 1), 395),
    ],
    twins=2,
    tags=tags(Kind.ORDER, Kind.OPTIMUM, Kind.MOVING, Kind.DECISIONS, Kind.CALLER),
)
def course_seats(s: Story, twist: Twist) -> None:
    """Thirteen people and nine sessions. A seat is freed only once those who wait for it have been let into others.

    One pair of twins differs in the leave of somebody on a list, and the other in an exam fee.
    """
    cast = Cast(s)
    sessions, seats = _set_scene(s, cast, twist)
    opening = (
        f"My team needs {REQUIRED_COURSE} before they join Model validation at {catalogue.BANK}, and it's nearly sold "
        "out. I'm sure that the ten who have booked are fine, and that a swap or two will fit in the other three. "
        "Please get as many of them through it in time as you can. Move whoever you need to."
    )
    facts = {"scope colleague course": f"All thirteen of my direct reports, for {REQUIRED_COURSE}."}
    desk = SeniorDesk(s, cast["boss"], opening, facts, cast)
    reader = desk.reader
    reader.articles("HB-190", "HB-191", "KB-601", "KB-602")
    reader.search(catalogue.BANK, "AN-5111")
    reader.buried_in("AN-5111", "AN-5125")
    reader.look("list_direct_reports", manager_id=cast["boss"].id)
    reader.threads(cast["boss"].id)
    reader.look("find_courses", query=REQUIRED_COURSE)
    for session in sessions.values():
        reader.look("get_session_roster", session_id=session.id)
    for who in _TEAM:
        records = ("get_employee", "list_assignments", "get_leave", "get_trips_and_expenses", "list_enrollments")
        desk.study(cast[who], *records)
    for who in _OUTSIDERS:
        reader.look("get_leave", employee_id=cast[who].id)
    reader.buried(_LISTS, "the system books the first person on that session's list")
    for fact, words in _WORDS.items():
        # Which facts decide the outcome differs between the variants.
        if not {frozenset(plan) for plan in _plans(twist, fact)} & {frozenset(plan) for plan in _plans(twist)}:
            reader.buried(fact, words)
    desk.confirm()

    plans = _plans(twist, *sorted(reader.missed))
    for who, n in plans[0] if s.is_careless else s.choose(*plans):
        if n is None:
            kept = s.computed(_kept(_TEAM[who].holds or 0), "the share of the fee that KB-602 keeps")
            desk.write("withdraw_from_course", enrollment_id=seats[who].id, charge_kept=kept)
        elif queries.free_seats(s, sessions[n]):
            # A careless plan may count on a seat that a list has taken.
            booking = {"employee_id": cast[who].id, "session_id": sessions[n].id}
            desk.write("enroll_in_course", **booking, budget_charge=REQUIRED_COURSE_FEE)
    _report(desk, cast, sessions)
    desk.done("R7.1")


def _report(desk: SeniorDesk, cast: Cast, sessions: dict[int, CourseSession]) -> None:
    held = {
        seat.employee_id: n
        for n, session in sessions.items()
        for seat in desk.s.all(Enrollment, Enrollment.session_id == session.id)
        if seat.status is EnrollmentStatus.ENROLLED
    }
    new = {held[cast[who].id] for who, one in _TEAM.items() if held.get(cast[who].id) not in (None, one.holds)}
    for n in sorted(new):
        desk.tell("Some of the team now go on {}.", _SESSIONS[n])
    for who in _TEAM:
        if cast[who].id not in held:
            desk.tell("There is no seat for {}.", cast[who].name)
