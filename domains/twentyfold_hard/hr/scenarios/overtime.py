"""Overtime that a colleague left half done and partly wrong, for a manager who is sure of a rule that is not one."""

from collections.abc import Collection
from dataclasses import replace
from decimal import Decimal

from twentyfold import Story, cents
from twentyfold_hard.frame import Kind, tags
from twentyfold_hard.hr import rules
from twentyfold_hard.hr.domain import domain
from twentyfold_hard.hr.playbook.desk import Cast, SeniorDesk
from twentyfold_hard.hr.rules import Week, on
from twentyfold_hr import builders as build
from twentyfold_hr import queries
from twentyfold_hr.models import AdjustmentKind, Employee, LeaveKind, Level, Office
from twentyfold_hr.rules import hourly_rate, time_in_lieu

_TEAM = {
    "ana": Office.NYC,
    "ben": Office.CHI,
    "cy": Office.SFO,
    "dee": Office.AUS,
    "eli": Office.NYC,
    "fay": Office.CHI,
}
_LOGGED = {
    "ana": [
        Week(on(3, 22), [11, 12, 10, 11], leave=["vacation"]),
        Week(on(3, 29), [9, 10, 9, 10, 9]),
        Week(on(4, 5), [0, 12, 11, 12, 10], leave=["vacation"]),
    ],
    "ben": [Week(on(3, 15), [10, 10, 9, 10, 9, 0, 5]), Week(on(3, 29), [10, 11, 10, 9, 8, 0])],
    "cy": [Week(on(3, 22), [10, 13, 9, 8, 6]), Week(on(4, 5), [9, 9, 12, 8, 8, 4])],
    "dee": [Week(on(3, 15), [9, 9, 10, 9, 9, 0, 3]), Week(on(3, 29), [13, 14, 12, 3, 2], in_colorado=True)],
    "eli": [Week(on(3, 15), [10, 11, 10, 10, 9]), Week(on(4, 5), [12, 0, 12, 13, 10], leave=["sick"])],
    "fay": [Week(on(3, 22), [10, 10, 10, 9, 9, 0, 2])],
}
"""The approved hours in the system, for the weeks that earn overtime."""
_AFTER_PROMOTION = [10, 10, 10, 10, 9, 7, 7]
_OPENING = (
    "Your colleague was settling my team's overtime for the four weeks from March 15, and has moved to Payroll. Four "
    "of the six are done and checked, so it should be quick. Can you finish it off? And remember that weekends are "
    "double time now."
)
_FACTS = {
    "scope dates colleague": "My six direct reports, March 15 to April 11. I want all of them paid what they're due.",
    "pay": "I'm sure that I read about double time in a bulletin. But pay whatever the rules really give.",
}


def _worked(who: str, missed: Collection[str], call_counted: bool) -> list[Week]:
    """Somebody's weeks, with the corrections that the manager made to the last of them in the threads."""
    corrections = {
        "ben": (5, 0 if "the rescued Saturday" in missed else 4),
        "cy": (2, 2 if call_counted and "the vendor's minutes" not in missed else 0),
        "eli": (3, -3 if "the hour given back" in missed else -2),
    }
    *earlier, last = _LOGGED[who]
    day, change = corrections.get(who, (0, 0))
    return [*earlier, replace(last, hours=[hours + change * (n == day) for n, hours in enumerate(last.hours)])]


def _pay(person: Employee, weeks: list[Week], missed: Collection[str] = ()) -> Decimal:
    return cents(sum(rules.overtime_units(week, person.office, missed) for week in weeks) * hourly_rate(person.salary))


@domain.scenario(variants=[False, True], twins=2, tags=tags(Kind.HANDOVER, Kind.CALLER, Kind.KNOWLEDGE, Kind.PROSE))
def overtime_handover(s: Story, call_counted: bool) -> None:
    """Of four entries said to be checked, one is on a namesake. The twins differ in whether any of them is right."""
    cast = Cast(s)
    boss = cast.hire("boss", Level.MANAGER, Office.CHI)
    cast.hire("robin", Level.ASSISTANT, Office.AUS)
    project = build.project(s, rules.HAULIER, "Warehouse cutover", boss)
    for who, office in _TEAM.items():
        person = cast.hire(who, Level.CONSULTANT if who == "fay" else Level.ANALYST, office, manager=boss)
        build.assign(s, person, project)
        for week in _LOGGED[who]:
            is_disputed = (who, week.monday) == ("ben", on(3, 29))
            hours = [*week.hours[:5], 6] if is_disputed else week.hours
            build.timesheet(s, person, week.monday, hours, rejected=[5] if is_disputed else [])
    cast["namesake"] = build.hire(s, Level.ANALYST, Office.AUS, name=cast["dee"].name)
    build.timesheet(s, cast["fay"], on(4, 5), _AFTER_PROMOTION)
    build.job_change(s, cast["fay"], on(4, 5), "Promoted from analyst to consultant.")
    for day in (on(3, 26), on(4, 5)):
        build.absence(s, cast["ana"], day, day)
    build.absence(s, cast["eli"], on(4, 6), on(4, 6), LeaveKind.SICK)
    build.trip(s, cast["dee"], project, "Denver, CO", on(3, 29), on(4, 1))
    run, kind = queries.open_runs(s)[0], AdjustmentKind.OVERTIME
    paid = _pay(cast["eli"], _LOGGED["eli"][:1])
    build.adjustment(s, cast["eli"], queries.closed_runs(s)[-2], kind, paid, "Week of March 15.")
    entered = {}
    for who, whose_record in {"ana": "ana", "ben": "ben", "cy": "cy", "dee": "namesake"}.items():
        amount = _pay(cast[who], _LOGGED[who], missed=["PB-3108", "PB-3119", "PB-3112"])
        note = f"March 15 to April 11, for {boss.name}'s team."
        entered[whose_record] = build.adjustment(s, cast[whose_record], run, kind, amount, note)
    cast.talk("overtime.md", chatter=35, call_counted=call_counted)

    desk = SeniorDesk(s, boss, _OPENING, _FACTS, cast)
    reader, missed = desk.reader, desk.reader.missed
    reader.articles("HB-140", "HB-150", "KB-202")
    reader.look("list_direct_reports", manager_id=boss.id)
    reader.threads(boss.id)
    for who in _TEAM:
        desk.study(cast[who], "get_employee", "list_time_entries", "get_leave", "get_trips_and_expenses")
        reader.look("get_pay_records", employee_id=cast[who].id)
    desk.study(cast["namesake"], "get_employee", "list_time_entries", "get_pay_records")
    reader.look("list_pay_runs")
    reader.search("overtime", "PB-3105")
    reader.buried_in("overtime", "PB-3108", "PB-3112")
    reader.buried_in("PB-3108", "PB-3119")
    reader.buried_in("Chicago office", "OH-602")
    reader.buried("the rescued Saturday", "four are approved")
    reader.buried("the hour given back", "Have that one back")
    reader.buried("the namesake", f"({cast['namesake'].id})")
    reader.buried("the week already paid", "Week of March 15.")
    if call_counted:
        reader.buried("the vendor's minutes", "the higher figure stands")
    desk.confirm()

    if "the namesake" not in missed:
        desk.write("remove_pay_adjustment", adjustment_id=entered["namesake"].id)
    for who in _TEAM:
        owed = _pay(cast[who], _worked(who, missed, call_counted), missed)
        if who == "eli" and "the week already paid" not in missed:
            owed -= paid
        s.never_tell(owed)
        if who in entered and entered[who].amount == owed:
            continue
        if who in entered:
            desk.write("remove_pay_adjustment", adjustment_id=entered[who].id)
        desk.adjust(cast[who], kind, owed, "the corrected hours under their office's rules, less what was paid")
    in_lieu = s.computed(time_in_lieu([_AFTER_PROMOTION]), "the weekend after the promotion, up to the limit")
    desk.write("post_leave_entry", employee_id=cast["fay"].id, reason="time_in_lieu", hours=in_lieu)
    desk.tell("The overtime will be paid on {}.", run.pay_date)
    desk.tell(f"{cast['fay'].name} also has {{}} hours of time in lieu.", in_lieu)
    desk.done("R3.2", "R8.1")
