"""A team's vacation, whose rules are plain and whose dates must be followed through three threads."""

from collections.abc import Collection
from datetime import date

from twentyfold import Story
from twentyfold_hard.frame import Kind, tags
from twentyfold_hard.hr.domain import domain
from twentyfold_hard.hr.playbook.desk import Cast, SeniorDesk
from twentyfold_hard.hr.rules import on
from twentyfold_hr import builders as build
from twentyfold_hr import catalogue, queries
from twentyfold_hr.models import LeaveKind, Level, Office
from twentyfold_hr.rules import DAY_HOURS, WEEKDAYS, ZERO

_TEAM = {
    "ana": Office.CHI,
    "ben": Office.NYC,
    "cy": Office.NYC,
    "dee": Office.CHI,
    "eli": Office.NYC,
    "fay": Office.SFO,
    "gus": Office.CHI,
    "hal": Office.AUS,
}
_BURIED = {
    "the extra Tuesday": "The Tuesday yes",
    "the day by itself": "as a day by itself",
    "the migration week": "nobody can be out in the week of June 28",
    "the Friday given up": "the middle one of mine",
    "the reunion": "a week later than I thought",
    "the cabin": "back at work on the Thursday",
    "the last word on steering": "That's final, and the invitations are out",
    "the transfer": "Transfer to the AUS office",
    "the course": catalogue.STORYTELLING,
    "the site visit": "Summer site visit",
}
_OPENING = (
    "My team has finally finished haggling over summer vacation. It's all in our threads. Could you get the system to "
    "match what we ended up agreeing, for all eight of them?"
)


def _agreed(missed: Collection[str], steering_moved: bool) -> list[tuple[str, date, date]]:
    """The absences that are agreed and have no booking yet."""
    has_second_week = steering_moved != ("the last word on steering" in missed)
    absences = [
        ("ana", on(7, 26), on(8, 6) if "the extra Tuesday" in missed else on(8, 10)),
        ("cy", on(6, 21), on(6, 25)),
        ("dee", on(8, 16), on(8, 27) if has_second_week else on(8, 20)),
        ("eli", on(8, 23), on(8, 31)),
        ("fay", on(6, 28) if "the migration week" in missed else on(7, 5), on(7, 9)),
        ("hal", on(7, 23), on(7, 23)),
    ]
    if "the day by itself" not in missed:
        absences.append(("cy", on(6, 16), on(6, 16)))
    if "the Friday given up" in missed:
        absences.append(("hal", on(7, 30), on(7, 30)))
    if "the reunion" in missed:
        return [*absences, ("hal", on(9, 10), on(9, 10))]
    return [*absences, ("hal", on(9, 17), on(9, 17)), ("gus", on(9, 7), on(9, 10))]


@domain.scenario(variants=[True, False], twins=2, tags=tags(Kind.PROSE, Kind.DECISIONS))
def summer_plan(s: Story, steering_moved: bool) -> None:
    """Eight people's vacation, after trades, conditions and second thoughts. The twins differ in a meeting's date."""
    cast = Cast(s)
    boss = cast.hire("boss", Level.MANAGER, Office.NYC)
    project = build.project(s, catalogue.AIRLINE, "Crew rostering", boss)
    for who, office in _TEAM.items():
        work_days = WEEKDAYS[:4] if who == "dee" else WEEKDAYS
        build.assign(s, cast.hire(who, Level.CONSULTANT, office, manager=boss, work_days=work_days), project)
    traded = build.absence(s, cast["ben"], on(6, 21), on(6, 25))
    cabin = build.absence(s, cast["gus"], on(5, 24), on(5, 28))
    build.job_change(s, cast["eli"], on(8, 2), "Transfer to the AUS office.")
    seat = build.enrollment(s, cast["ana"], build.session(s, catalogue.STORYTELLING, on(8, 10)))
    build.enrollment(s, cast["fay"], build.session(s, catalogue.NEGOTIATION, on(6, 30)))
    visit = build.trip(s, cast["ben"], project, "Denver, CO", on(7, 13), on(7, 15), "Summer site visit.")
    cast.talk("summer.md", chatter=45, steering_moved=steering_moved)

    facts = {"scope colleague": "All eight of my direct reports, and everything that we agreed in my threads."}
    desk = SeniorDesk(s, boss, _OPENING, facts, cast)
    reader, missed = desk.reader, desk.reader.missed
    reader.articles("HB-120")
    reader.search("withdrawing from a course", "KB-602")
    reader.search("cancelled trips", "KB-406")
    reader.look("list_direct_reports", manager_id=boss.id)
    reader.threads(boss.id)
    for who in _TEAM:
        desk.study(cast[who], "get_employee", "get_leave", "list_assignments", "list_enrollments")
        reader.look("get_trips_and_expenses", employee_id=cast[who].id)
    for office in Office:
        reader.look("list_holidays", office=office)
    for fact, words in _BURIED.items():
        reader.buried(fact, words)
    desk.confirm()

    def enter(tool: str, who: str, first: date, last: date, **which: str) -> None:
        office = Office.AUS if who == "eli" and "the transfer" not in missed else None
        away = queries.chargeable_days(s, cast[who], first, last, office)
        first, last = (s.computed(day, "a chargeable day, as agreed in the threads") for day in (away[0], away[-1]))
        hours = s.computed(DAY_HOURS * len(away), "8 for each chargeable day")
        desk.write(tool, **which, first_day=first, last_day=last, hours=hours)
        desk.tell(f"{cast[who].name} has {{}} hours from {first:%B} {first.day}.", hours)

    enter("amend_leave", "ben", on(7, 12), on(7, 16), leave_id=traded.id)
    if "the cabin" not in missed:
        enter("amend_leave", "gus", on(5, 24), on(5, 26), leave_id=cabin.id)
    for who, first, last in _agreed(missed, steering_moved):
        enter("book_leave", who, first, last, employee_id=cast[who].id, kind=LeaveKind.VACATION)
    if "the course" not in missed:
        desk.write("withdraw_from_course", enrollment_id=seat.id, charge_kept=ZERO)
    if "the site visit" not in missed:
        desk.write("cancel_trip", trip_id=visit.id)
    desk.done("R2.1", "R2.5", "R2.6")
