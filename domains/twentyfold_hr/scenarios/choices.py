"""The caller sets the conditions and leaves the choice to the desk."""

from datetime import date

from twentyfold import Story
from twentyfold_hr import builders as build
from twentyfold_hr import catalogue, queries, rules
from twentyfold_hr.catalogue import BANK, YEAR
from twentyfold_hr.domain import domain
from twentyfold_hr.models import Employee, LeaveKind, Level, Office, Role, TripStatus
from twentyfold_hr.playbook import steps
from twentyfold_hr.playbook.desk import HrDesk
from twentyfold_hr.rules import WEEKDAYS, days, week
from twentyfold_systems import spoken_weekday


@domain.scenario(variants=["an_hour_short", "transfer", "plenty"], tags=["deep", "hidden-catch", "multi-request"])
def earliest_free_weeks(s: Story, case: str) -> None:
    """The two earliest weeks that clear freezes, trips, courses and a balance that the first one draws down."""
    me = build.hire(s, office=Office.NYC, hired=date(YEAR - 3, 6, s.rng.choice([10, 17, 24])))

    def day(month: int, number: int) -> date:
        return date(YEAR, month, number)

    cutover = build.project(s, catalogue.UTILITY, "Billing cutover")
    launch = build.project(s, catalogue.AIRLINE, "Schedule launch")
    audit = build.project(s, catalogue.GROCER, "Stock audit")
    cutover.freeze_from, cutover.freeze_to = min(week(s.today, 1, "fri"), day(5, 17)), day(5, 17)
    launch.freeze_from, launch.freeze_to = day(6, 7), day(6, 21)
    audit.freeze_from, audit.freeze_to = day(7, 6), day(8, 20)
    build.grant(s, build.assign(s, me, cutover, 60, ends_on=day(6, 11)))
    build.assign(s, me, launch, 40, ends_on=day(6, 11))
    build.grant(s, build.assign(s, me, launch, 70, day(6, 14)))
    build.grant(s, build.assign(s, me, audit, 30, day(6, 14)))
    for departs in (day(6, 24), day(7, 29)):
        build.trip(s, me, launch, "Atlanta, GA", departs, departs + days(4))
    build.trip(s, me, audit, "Madison, WI", day(8, 17), day(8, 18)).status = TripStatus.CANCELLED
    build.enrollment(s, me, build.session(s, catalogue.MODELING, day(8, 19)), kept=rules.ZERO)
    course = {"an_hour_short": day(8, 12), "transfer": day(7, 15), "plenty": day(5, 27)}[case]
    build.enrollment(s, me, build.session(s, catalogue.STORYTELLING, course))
    build.job_change(s, me, day(8, 2), "Transfer to the Chicago office.", approved=case == "transfer")
    if case == "plenty":
        build.trip(s, me, cutover, "Denver, CO", day(6, 4), day(6, 5))
    # The hours available in May, and the two Mondays that follow. June accrues 10 hours, and later months 13.
    available, mondays = {
        "an_hour_short": (39, [day(5, 31), day(8, 16)]),
        "transfer": (40, [day(5, 24), day(8, 9)]),
        "plenty": (s.rng.randint(49, 56), [day(6, 7), day(7, 5)]),
    }[case]
    build.set_balance(s, me, available - rules.accruals_ahead(me.hire_date, s.today, day(5, 24), 5))
    terms = (
        "Two weeks, each Monday to Friday (a holiday among the five is fine), from next week on. Make the first as "
        "early as it can be, then the second as early as it can be after that. They needn't be together. No unpaid "
        "days, and I won't give up a trip or a course for them."
    )
    opening = {
        "an_hour_short": "I'm worn out and can't face the calendar. Please pick my vacation and book it.",
        "transfer": "Could you find me some vacation and book it?",
        "plenty": "need vacation booked, you pick the dates.",
    }[case]
    desk = HrDesk(s, me, f"{opening} {terms}", {"dates leave alternative": terms})
    desk.article("KB-101")
    steps.check_calendar(desk)
    s.call("list_holidays", office=Office.CHI)
    desk.confirm()
    for monday in mondays:
        office = Office.CHI if case == "transfer" and monday.month == 8 else me.office
        away = queries.chargeable_days(s, me, monday, monday + days(4), office)
        if queries.vacation_available(s, me, away[0]) < rules.DAY_HOURS * len(away):
            raise ValueError(f"The balance does not cover the week of {monday}.")
        steps.book(desk, LeaveKind.VACATION, away)
    s.tag("computed")
    desk.close("R2.2", "R2.4", "R9.1")


_TRAITS = ("overlap", "course", "barred", "nda", "rival", "four_days", "leaving")


def _candidate(s: Story, trait: str, fits: bool, starts: date) -> tuple[Employee, date]:
    """Somebody on one side or the other of one rule, and the day on which their NDA or screening first runs out.

    The first seat runs for 12 weeks from `starts`, and the second for 16 weeks from four weeks later.
    """
    who = build.hire(s, work_days=WEEKDAYS[:4] if trait == "four_days" else WEEKDAYS)
    bank, sister = build.client(s, BANK), build.client(s, catalogue.BANKS_SISTER)
    signed, cleared = (starts + days(s.rng.randint(60, 190)) for _ in range(2))
    lapsed = trait == "nda" and not fits
    build.nda(s, who, bank.id, s.today - days(4) if lapsed else signed)
    build.nda(s, who, sister.id)
    build.screening(s, who, cleared)
    age = (363 if fits else 369) if trait == "course" else 7 * s.rng.randint(20, 45)
    build.enrollment(s, who, build.session(s, catalogue.DATA_HANDLING, s.today - days(age)))
    other = build.project(s, catalogue.BANKS_SISTER, f"{s.rng.choice(['Claims', 'Broker', 'Renewals'])} review")
    if trait == "overlap":
        handover = starts + days(49)
        build.assign(s, who, other, 40, ends_on=handover)
        build.assign(s, who, build.project(s, catalogue.UTILITY, "Meter data"), 30, handover + days(int(fits)))
    elif trait == "leaving":
        who.last_day = starts + days(94 if fits else 73)
        build.assign(s, who, other, 40, ends_on=who.last_day)
    else:
        build.assign(s, who, other, 50 if trait == "four_days" and not fits else 40)
    if trait == "rival":
        rival = build.project(s, "Corvane Trust", "Deposit pricing")
        build.assign(s, who, rival, 100, rival.starts_on, starts + days(28) - days(180 if fits else 179))
    elif trait == "barred":
        build.note(s, who, 140, "Declaration of interests", f"Legal: holds shares in {BANK}. Not to be staffed there.")
        sold = BANK if fits else catalogue.AIRLINE
        build.note(
            s, who, 26, "Declaration updated", f"Legal: has sold all shares in {sold}, and may be staffed there."
        )
    return who, min(signed, cleared)


@domain.scenario(
    variants=[("leaving", "course"), ("overlap", "rival"), ("barred", "four_days")],
    tags=["deep", "hidden-catch", "multi-request", "computed"],
)
def shortlist(s: Story, chosen: tuple[str, str]) -> None:
    """Two seats and seven names. One person fits both seats and one fits a single seat, so only one pairing works."""
    me = build.hire(s, Level.MANAGER)
    project = build.project(s, BANK, "Treasury migration", me)
    starts = week(s.today, 2, "tue")
    seats = [(60, starts, starts + days(80)), (40, starts + days(28), starts + days(136))]
    people = {trait: _candidate(s, trait, trait in chosen, starts) for trait in s.rng.sample(_TRAITS, len(_TRAITS))}
    names = ", ".join(who.name for who, _ in people.values())
    terms = " and ".join(
        f"one at {share}% from {spoken_weekday(first)} to {spoken_weekday(last)}" for share, first, last in seats
    )
    opening = (
        f"I have two seats to fill on Treasury migration: {terms}. A different person in each, for the whole of its "
        f"dates, out of: {names}. I don't mind who, so long as both seats get filled and you can give both of them "
        "client access today. Please assign them and set up the access."
    )
    facts = {
        "project dates": f"Treasury migration for {BANK}: {terms}.",
        "colleague alternative": f"Any two of {names}, so long as both seats are filled as I described.",
    }
    desk = HrDesk(s, me, opening, facts, others=[who for who, _ in people.values()])
    desk.article("KB-502", "KB-501")
    s.call("find_projects", query="Treasury migration")
    for who, _ in people.values():
        desk.find(who)
        desk.read("list_assignments", "get_client_access", "list_enrollments", who=who)
    desk.confirm()
    for trait, (share, first, last) in zip(chosen, seats, strict=True):
        who, lapses = people[trait]
        desk.look_alike(who.id, next(other.id for key, (other, _) in people.items() if key not in chosen))
        desk.write(
            "add_assignment", employee_id=who.id, project_id=project.id, starts_on=first, ends_on=last, percent=share
        )
        role = Role.CONTRIBUTOR if share >= 50 else Role.READER
        steps.set_access(desk, who, project.client_id, role, min(last, lapses))
    desk.close("R6.1", "R1.2", "R9.1")
