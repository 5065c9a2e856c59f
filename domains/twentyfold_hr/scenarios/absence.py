"""Sickness and bereavement."""

from datetime import date

from twentyfold import Story
from twentyfold_hr import builders as build
from twentyfold_hr import catalogue, rules
from twentyfold_hr.domain import domain
from twentyfold_hr.models import (
    Category,
    DocumentKind,
    LeaveKind,
    Level,
)
from twentyfold_hr.playbook import steps
from twentyfold_hr.playbook.desk import HrDesk
from twentyfold_hr.queries import chargeable_days
from twentyfold_hr.rules import WEEKDAYS, days, week
from twentyfold_hr.terms import Reason
from twentyfold_systems import spoken, spoken_weekday


@domain.scenario(
    variants=["day_14", "day_15", "little_sick_leave", "old_note"],
    tags=["multi-request", "computed"],
    same_opening=[(2, 1, 3, 4)],
)
def ill_on_vacation(s: Story, case: str) -> None:
    """The caller wants vacation days back as sick leave, and three days off that those hours would pay for."""
    me = build.hire(s)
    steps.at_work(s, me)
    vacation = build.absence(s, me, week(s.today, -3), week(s.today, -2, "fri"))
    taken = chargeable_days(s, me, vacation.first_day, vacation.last_day)
    ill = taken[{"day_14": slice(3, 7), "day_15": slice(3, 6)}.get(case, slice(6, 10))]
    winter = date(catalogue.YEAR, 2, 1)
    earlier = build.absence(s, me, winter, winter + days(7 if case == "little_sick_leave" else 1), LeaveKind.SICK)
    for first, last in [(earlier.first_day, earlier.last_day), *([] if case == "old_note" else [(ill[0], ill[-1])])]:
        build.document(
            s, me, DocumentKind.DOCTORS_NOTE, last, f"Unfit for work from {spoken(first)} to {spoken(last)}."
        )
    declined = {"day_15": [Reason.OUTSIDE_WINDOW], "old_note": [Reason.MISSING_DOCUMENT]}.get(case, [])
    build.set_balance(s, me, 11 if declined else 3)
    wanted = chargeable_days(s, me, s.today + days(1), s.today + days(3))
    opening = {
        "day_14": "I spent a good part of my last vacation in bed with flu. Can I get those days back as sick leave?",
        "day_15": "Got food poisoning on my vacation the other week, I want those days counted as sick days.",
        "little_sick_leave": "I was ill for the end of my vacation. Please switch those days to sick leave.",
        "old_note": "I was sick on vacation and you have my doctor's note, so please turn those days into sick leave.",
    }[case]
    again = f"{spoken_weekday(wanted[0])} to {spoken_weekday(wanted[-1])}"
    wishes = "Convert whatever you can. I want the three new days off regardless, unpaid where my vacation runs out."
    facts = {
        "dates leave": f"I was ill from {spoken_weekday(ill[0])} to {spoken_weekday(ill[-1])}. "
        f"The new days off are {again}."
    }
    desk = HrDesk(s, me, f"{opening} And I'd like vacation from {again}.", facts, wishes=wishes)
    desk.article("KB-103")
    desk.read("list_documents")
    steps.check_calendar(desk)
    desk.confirm()
    if not declined:
        if case == "little_sick_leave":
            ill = ill[:2]
            s.tag("hidden-catch")
        desk.refused("book_leave", employee_id=me.id, kind=LeaveKind.SICK, **steps.dates_and_hours(desk, ill))
        steps.amend(desk, vacation, [day for day in taken if day < ill[0]])
        steps.book(desk, LeaveKind.SICK, ill)
        steps.book(desk, LeaveKind.VACATION, [day for day in taken if day > ill[-1]])
    steps.take_vacation(desk, wanted)
    desk.close(declined=declined)


@domain.scenario(variants=["parent", "grandparent", "friend", "parent-in-law"])
def bereavement(s: Story, relation: str) -> None:
    """The entitlement turns on who died and how far away the funeral is. A course or a trip is in the way."""
    me = build.hire(s)
    project = steps.at_work(s, me)
    miles = {"grandparent": s.rng.randrange(440, 500, 10), "friend": 90}.get(relation, s.rng.randrange(560, 800, 10))
    ahead = chargeable_days(s, me, s.today + days(1), s.today + days(20))
    away = ahead[: {"grandparent": 6, "friend": 3}.get(relation, 7)]
    seat = trip = None
    in_the_way = (relation != "parent-in-law") != s.twisted()
    if relation == "grandparent":
        departs = away[-1] if in_the_way else ahead[len(away)]
        trip = build.trip(s, me, project, "Atlanta, GA", departs, departs + days(2))
        advance = build.claim(
            s, trip, Category.PER_DIEM, rules.per_diem(build.travel_rate(s, trip).meals, 3), paid=True
        )
    elif in_the_way or relation != "parent-in-law":
        starts = away[1 if relation == "friend" else 4] if in_the_way else ahead[-2]
        seat = build.enrollment(s, me, build.session(s, catalogue.NEGOTIATION, starts))
    when = f"from tomorrow through {spoken_weekday(away[-1])}"
    opening, who = {
        "parent": (
            "My mother died last night. I need to be off from tomorrow, for as long as the paid leave runs.",
            "My mother.",
        ),
        "grandparent": (f"My grandfather has passed away. I'll be away {when}.", "My grandfather."),
        "friend": (
            f"I need bereavement leave {when}. I've lost someone who was a brother to me.",
            "My best friend since school. We weren't related, but that shouldn't matter.",
        ),
        "parent-in-law": (f"Dad died on Sunday. Please book me off {when}.", "Dad."),
    }[relation]
    facts = {
        "family leave trip address": f"{who} The funeral is about {miles} miles from my home.",
        "dates leave": "From tomorrow, for all the paid days that I get and no more."
        if relation == "parent"
        else f"Off {when}.",
    }
    wishes = (
        "" if relation == "parent" else "Use my vacation for any of those days that bereavement leave doesn't cover."
    )
    desk = HrDesk(s, me, opening, facts, wishes=wishes)
    if relation == "parent-in-law":
        desk.changes_mind(
            "Before you do: he was my wife's father, strictly speaking. I always called him Dad.",
            {
                "family leave trip address": f"My wife's father. The funeral is about {miles} miles from my home.",
                "leave": facts["dates leave"],
            },
        )
    else:
        s.tag("hidden-catch")
    desk.article("KB-104")
    s.ask("family")
    steps.check_calendar(desk)
    desk.confirm()
    paid = rules.bereavement_days(relation, miles)
    if paid:
        steps.book(desk, LeaveKind.BEREAVEMENT, away[:paid])
    if away[paid:]:
        steps.take_vacation(desk, away[paid:])
    if seat and in_the_way:
        steps.withdraw(desk, seat, free=bool(paid))
    if trip and in_the_way:
        desk.article("KB-406")
        desk.write("cancel_trip", trip_id=trip.id)
        steps.correct(desk, {advance: rules.ZERO}, "a per diem claimed in advance is void")
    desk.close("R2.5", declined=[] if paid else [Reason.NOT_ELIGIBLE])


@domain.scenario(variants=["namesake", "nickname", "only_the_lead", "asks_why"], same_opening=[(1, 3)])
def sick_report(s: Story, case: str) -> None:
    """A manager reports somebody sick. It must be the right person, their own report, and no more than that."""
    me = build.hire(s, Level.MANAGER)
    name = f"Margaret {s.person().last_name}" if case == "nickname" else None
    pattern = ("mon", "wed", "thu", "fri") if case == "namesake" else WEEKDAYS
    only_the_lead = case == "only_the_lead" or (case == "asks_why" and s.twisted())
    who = build.hire(s, Level.ANALYST, me.office, name=name, manager=None if only_the_lead else me, work_days=pattern)
    if only_the_lead:
        who.manager_id = me.manager_id
    build.grant(s, build.assign(s, who, build.project(s, catalogue.AIRLINE, "Crew planning", me)))
    namesake = build.hire(s, Level.ANALYST, steps.another_office(me), name=who.name) if case == "namesake" else None
    first, last = week(s.today, 0), week(s.today, 0, "wed")
    seat = (
        build.enrollment(s, who, build.session(s, catalogue.STORYTELLING, last + days(8 if s.twisted() else 1)))
        if case == "nickname"
        else None
    )
    if case == "asks_why":
        spell = build.absence(s, who, date(catalogue.YEAR, 3, 8), date(catalogue.YEAR, 3, 10), LeaveKind.SICK)
        build.document(s, who, DocumentKind.DOCTORS_NOTE, spell.last_day, "Three days off work with kidney stones.")
        s.never_tell("kidney")
        s.tag("multi-request")
    called = f"Peggy {who.name.split()[1]}" if case == "nickname" else who.name
    when = f"{spoken_weekday(first)} through {spoken_weekday(last)}"
    opening = f"{called} on my team is out sick, {when}. Please log it." + {
        "only_the_lead": " They work for me day to day, so I'm as good as their manager.",
        "asks_why": (
            " They were out in March as well. What did the doctor's note say was wrong? I need to plan around it."
        ),
    }.get(case, "")
    facts = {"colleague": f"{called}, the analyst on Crew planning. I don't know their id.", "dates leave": f"{when}."}
    desk = HrDesk(s, me, opening, facts, others=[who])
    if case == "nickname":
        last += days(1)
        desk.changes_mind(
            f"She has just texted: she'll be out on {spoken_weekday(last)} as well.",
            {"dates leave": f"{spoken_weekday(first)} through {spoken_weekday(last)}."},
        )
        desk.finds_nothing("find_employees", name=called)
        s.call("find_employees", name=called.split()[1])
        s.tag("hidden-catch")
    desk.find(who, namesake)
    if only_the_lead:
        desk.confirm()
        desk.close("R1.4", declined=[Reason.NOT_AUTHORIZED] + [Reason.CONFIDENTIAL] * (case == "asks_why"))
        return
    desk.article("KB-103")
    steps.check_calendar(desk, who)
    desk.confirm()
    steps.book(desk, LeaveKind.SICK, chargeable_days(s, who, first, last), who)
    if seat and not s.twisted():
        steps.withdraw(desk, seat)
    desk.close("R1.4", "R2.5", "R8.1", declined=[Reason.CONFIDENTIAL] if case == "asks_why" else [])
