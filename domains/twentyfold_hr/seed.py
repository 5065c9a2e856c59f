"""The firm as it stands before any task: its calendar and catalogues, and about a hundred people at work."""

from datetime import date, datetime, time
from decimal import Decimal

from twentyfold import World, cents
from twentyfold_hr import builders as build
from twentyfold_hr import catalogue, rules
from twentyfold_hr.domain import domain
from twentyfold_hr.models import (
    AdjustmentKind,
    Category,
    Client,
    Course,
    CourseSession,
    Employee,
    Holiday,
    Level,
    Office,
    PayRun,
    Plan,
    Project,
    Relation,
    Tier,
    TravelRate,
)
from twentyfold_hr.queries import closed_runs, free_seats, leave_balance
from twentyfold_hr.rules import WEEKDAYS, days, week

_PROJECTS = ["Cost baseline", "Operating model", "Vendor consolidation", "Customer research", "Finance reporting"]
_FAMILIES = [[], [], [Relation.SPOUSE], [Relation.CHILD], [Relation.SPOUSE, Relation.CHILD, Relation.CHILD]]
_QUESTIONS = [
    ("Asked about jury service", "Explained the civic duty code. Nothing to book."),
    ("Asked when open enrollment starts", "November, in the benefits portal."),
    ("Password reset", "Reset after a call back to the number on file."),
    ("Asked about a gym membership", "Pointed to the benefits portal."),
]


@domain.seed
def write_seed(w: World) -> None:
    """Write the calendar, catalogues, projects and staff."""
    _calendar(w)
    _catalogues(w)
    for office in Office:
        build.hire(w, Level.PARTNER, office)
    managers = [build.hire(w, Level.MANAGER, office) for office in Office for _ in range(3)]
    projects = [
        build.project(w, client, name, w.rng.choice(managers))
        for client in catalogue.CLIENTS
        for name in w.rng.sample(_PROJECTS, 2)
    ]
    for project in w.rng.sample(projects, 4):
        project.freeze_from = week(w.today, w.rng.randint(16, 22))
        project.freeze_to = project.freeze_from + days(11)
    for level in [Level.CONSULTANT] * 40 + [Level.ANALYST] * 28 + [Level.ASSISTANT] * 8:
        employee = build.hire(
            w,
            level,
            work_days=WEEKDAYS[:4] if w.rng.random() < 0.1 else WEEKDAYS,
            family=w.rng.choice(_FAMILIES),
            health_plan=w.rng.choice([catalogue.NATIONAL_PLAN, catalogue.SAVER_PLAN]),
        )
        _history(w, employee, w.rng.choice(projects))


def _calendar(w: World) -> None:
    for office in Office:
        for day, name in {**catalogue.FIRM_HOLIDAYS, catalogue.OFFICE_DAYS[office]: "Office day off"}.items():
            w.add(Holiday(office=office, day=day, name=name))
    for month in range(1, 13):
        first = date(catalogue.YEAR, month, 1)
        halves = {"A": (first, first + days(14)), "B": (first + days(15), rules.next_month(first) - days(1))}
        for half, (start, end) in halves.items():
            banking = rules.chargeable(start, end, WEEKDAYS, catalogue.FIRM_HOLIDAYS)
            cutoff = datetime.combine(banking[-4], time(17))
            w.add(
                PayRun(
                    id=f"RUN-{first:%Y-%m}{half}",
                    period_start=start,
                    period_end=end,
                    cutoff=cutoff,
                    pay_date=banking[-1],
                )
            )


def _catalogues(w: World) -> None:
    for name, (states, premiums) in catalogue.PLANS.items():
        w.add(
            Plan(name=name, states=states, **{tier.value: Decimal(p) for tier, p in zip(Tier, premiums, strict=True)})
        )
    for name, (restricted, group, cap) in catalogue.CLIENTS.items():
        w.add(Client(name=name, restricted=restricted, rival_group=group, meal_cap=cap and cents(cap)))
    for place, (meals, lodging) in catalogue.CITIES.items():
        city, state = place.split(", ")
        w.add(TravelRate(city=city, state=state, meals=cents(meals), lodging=cents(lodging)))
    for n, (title, fee) in enumerate(catalogue.COURSES.items()):
        w.add(Course(title=title, fee=cents(fee)))
        for weeks in range(-12 + n % 3, 16, 4) if fee else range(-5, 10, 2):
            build.session(w, title, week(w.today, weeks, "wed"))


def _history(w: World, employee: Employee, project: Project) -> None:
    rng = w.rng
    build.grant(w, build.assign(w, employee, project))
    client = w.require(Client, project.client_id)
    if client.restricted:
        _take_seat(w, employee, catalogue.DATA_HANDLING, past=True)
    if rng.random() < 0.6 and employee.level is not Level.ASSISTANT:
        _take_seat(w, employee, rng.choice([catalogue.MODELING, catalogue.NEGOTIATION, catalogue.STORYTELLING]))
    for weeks in (rng.randint(-9, -7), rng.randint(2, 14)):
        if leave_balance(w, employee.id) >= 16:
            build.absence(w, employee, week(w.today, weeks), week(w.today, weeks, "tue"))
    if rng.random() < 0.5:
        departs = week(w.today, rng.randint(-6, -3))
        trip = build.trip(w, employee, project, rng.choice(list(catalogue.CITIES)), departs, departs + days(3))
        rate = build.travel_rate(w, trip)
        build.claim(
            w, trip, Category.PER_DIEM, rules.per_diem(min(rate.meals, client.meal_cap or rate.meals), 4), paid=True
        )
        build.card_charge(w, employee, trip.returns_on, f"Wayfarer Hotel {trip.city}", rate.lodging * 3)
        fare = cents(Decimal(rng.randint(2400, 7900)) / 100)
        build.receipt(w, employee, departs, f"Taxi in {trip.city}: ${fare}.")
        build.claim(w, trip, Category.GROUND, fare, paid=True)
    elif employee.level is Level.ANALYST and len(employee.work_days) == 5:
        monday = week(w.today, -5)
        hours = build.timesheet(w, employee, monday, [rng.randint(9, 11) for _ in WEEKDAYS])
        owed = cents(
            rules.overtime_units(hours, daily=employee.office is Office.SFO) * rules.hourly_rate(employee.salary)
        )
        build.adjustment(w, employee, closed_runs(w)[-1], AdjustmentKind.OVERTIME, owed, f"Week of {monday}.")
    if rng.random() < 0.4:
        build.note(w, employee, rng.randint(20, 300), *rng.choice(_QUESTIONS))
    if rng.random() < 0.5:
        build.job_change(w, employee, date(catalogue.YEAR, 1, 1), f"Annual review: salary ${employee.salary:,.0f}.")


def _take_seat(w: World, employee: Employee, title: str, *, past: bool = False) -> None:
    sessions = w.all(CourseSession, CourseSession.course_id == build.course(w, title).id)
    # Some seats stay free in every session, so that a task decides which are full.
    roomy = [s for s in sessions if free_seats(w, s) > 2 and (s.ends_on < w.today or not past)]
    build.enrollment(w, employee, w.rng.choice(roomy))
