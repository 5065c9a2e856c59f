"""Booking and moving vacation."""

from datetime import date

from twentyfold import Story
from twentyfold_hr import builders as build
from twentyfold_hr import catalogue, queries, rules
from twentyfold_hr.builders import money
from twentyfold_hr.catalogue import YEAR
from twentyfold_hr.domain import domain
from twentyfold_hr.models import (
    AdjustmentKind,
    Category,
    CourseSession,
    LeaveKind,
    Office,
)
from twentyfold_hr.playbook import steps
from twentyfold_hr.playbook.desk import HrDesk
from twentyfold_hr.queries import chargeable_days
from twentyfold_hr.rules import WEEKDAYS, days, week
from twentyfold_hr.terms import Reason
from twentyfold_systems import spoken, spoken_weekday


@domain.scenario(
    variants=["four_day_week", "transfer", "proposed_transfer", "runs_into_a_course"], tags=["hidden-catch", "computed"]
)
def book_vacation(s: Story, case: str) -> None:
    """Which days are charged depends on the work pattern and on the office to which the caller will belong."""
    office = {"transfer": Office.NYC, "proposed_transfer": Office.AUS}.get(case)
    me = build.hire(s, office=office, work_days=WEEKDAYS[:4] if case == "four_day_week" else WEEKDAYS)
    project = steps.at_work(s, me)
    first, last = {
        "four_day_week": (date(YEAR, 7, 2), date(YEAR, 7, s.rng.choice([9, 16]))),
        "transfer": (date(YEAR, 8, s.rng.randint(3, 6)), date(YEAR, 8, 13)),
        "proposed_transfer": (date(YEAR, 8, s.rng.randint(19, 20)), date(YEAR, 8, 27)),
        "runs_into_a_course": (week(s.today, 1, "wed"), week(s.today, 1, "fri")),
    }[case]
    seat = None
    if office:
        to = "Chicago" if case == "transfer" else "San Francisco"
        build.job_change(s, me, date(YEAR, 8, 2), f"Transfer to the {to} office.", approved=case == "transfer")
    elif case == "runs_into_a_course":
        seat = build.enrollment(
            s, me, build.session(s, catalogue.MODELING, week(s.today, 2, "wed" if s.twisted() else "mon"))
        )
        build.set_balance(s, me, 29)
    if case == "transfer" and s.twisted():
        seat = build.enrollment(s, me, build.session(s, catalogue.STORYTELLING, last - days(1)))
    if frozen := case in ("four_day_week", "proposed_transfer") and s.twisted():
        project.freeze_from, project.freeze_to = last - days(2), last + days(12)
    when = f"{spoken_weekday(first)} through {spoken_weekday(last)}"
    opening = {
        "four_day_week": f"hi! vacation please, {when}. flights are booked already",
        "transfer": f"Could you put me down for vacation from {when}?",
        "proposed_transfer": f"I'd like {when} off. I'll most likely be in the SF office by then, if that matters.",
        "runs_into_a_course": f"Need a few days off at short notice: {when}.",
    }[case]
    wishes = (
        "Any days that my vacation doesn't cover can be unpaid."
        + " If any of the days is not allowed, book nothing." * frozen
    )
    desk = HrDesk(
        s, me, opening, {"dates leave": f"Vacation, {when}."}, wishes=wishes, slip="id" if case == "transfer" else None
    )
    if case == "runs_into_a_course":
        last = week(s.today, 2, "tue")
        desk.changes_mind(
            f"Wait, the return flight is cheaper later. Make it through {spoken_weekday(last)}.",
            {"dates leave": f"Vacation, {spoken_weekday(first)} through {spoken_weekday(last)}."},
        )
    office = Office.CHI if case == "transfer" else me.office
    steps.check_calendar(desk, office=office)
    desk.confirm()
    if frozen:
        desk.close("R2.4", declined=[Reason.PROJECT_FREEZE])
        return
    steps.take_vacation(desk, chargeable_days(s, me, first, last, office))
    if seat and s.require(CourseSession, seat.session_id).starts_on <= last:
        steps.withdraw(desk, seat)
        s.cite("R2.5")
    desk.close()


@domain.scenario(
    variants=["anniversary", "five_unpaid", "six_unpaid", "advance"], tags=["computed"], same_opening=[(4, 2, 3)]
)
def long_vacation(s: Story, case: str) -> None:
    """Three weeks in August lean on accruals still to come, whose rate rises in June. The rest may be unpaid."""
    me = build.hire(s, office=Office.NYC, hired=date(YEAR - 3, 6, s.rng.choice([10, 17, 24])))
    steps.at_work(s, me)
    first = date(YEAR, 8, s.rng.choice([2, 9]))
    away = chargeable_days(s, me, first, first + days(18))
    available = {"anniversary": 107 if s.twisted() else 121, "five_unpaid": 82, "six_unpaid": 79, "advance": 90}[case]
    build.set_balance(s, me, available - rules.accruals_ahead(me.hire_date, s.today, first, 5))
    if case == "advance":
        text = "HR: for one vacation this summer, count 16 hours more than are available, as an advance. Post no entry."
        build.note(s, me, 41, "Vacation lost to a client deadline", text)
        s.tag("hidden-catch")
    when = f"{spoken_weekday(first)} to {spoken_weekday(away[-1])}"
    opening = {
        "anniversary": f"I want to take {when} off. I doubt I have the hours, so make the rest unpaid if you must.",
        "five_unpaid": f"My sister's getting married abroad and I'm making a trip of it. Please book {when}.",
        "six_unpaid": f"Book me off {when}. My manager says he can advance me 40 hours, so the balance isn't an issue.",
        "advance": f"vacation request: {when}. thx",
    }[case]
    wishes = (
        "Unpaid days are fine if my vacation runs out. But it's the whole three weeks or nothing: no shorter booking."
    )
    desk = HrDesk(s, me, opening, {"dates leave": f"{when}."}, wishes=wishes)
    steps.check_calendar(desk)
    desk.article("KB-101")
    desk.confirm()
    if case == "six_unpaid":
        desk.close("R2.2", declined=[Reason.INSUFFICIENT_BALANCE])
        return
    steps.take_vacation(desk, away, advance=16 if case == "advance" else 0)
    desk.close("R1.2")


@domain.scenario(
    variants=["half_time", "forty_percent", "starts_on_a_day_off", "waived"],
    tags=["hidden-catch"],
    same_opening=[(2, 3)],
)
def vacation_in_a_freeze(s: Story, case: str) -> None:
    """The week that the caller wants touches the freeze of one of their two projects. They have a second choice."""
    me = build.hire(s, work_days=WEEKDAYS[:4] if case == "starts_on_a_day_off" else WEEKDAYS)
    share = 40 if case == ("half_time" if s.twisted() else "forty_percent") else 50
    barred = (case == "half_time") != s.twisted()
    frozen = build.engage(s, me, catalogue.UTILITY, "Billing cutover", share)
    build.engage(s, me, catalogue.AIRLINE, "Route profitability", 20 * len(me.work_days) - share)
    first, second = week(s.today, s.rng.randint(7, 9)), week(s.today, 13)
    frozen.freeze_from = first + days(4 if case == "starts_on_a_day_off" and not barred else 3)
    frozen.freeze_to = first + days(15)
    if case == "waived":
        text = f"HR: the Billing cutover freeze does not apply to this employee in the week of {spoken(first)}."
        if barred:
            text = f"HR: asked to be excused the Billing cutover freeze in the week of {spoken(first)}. Not granted."
        build.note(s, me, 33, "Family wedding, raised at staffing", text)
    when = f"{spoken_weekday(first)} to {spoken_weekday(first + days(4))}"
    opening = {
        "half_time": f"Please book vacation for {when}. Both my leads are fine with it, no need to check anything.",
        "forty_percent": f"Can I have {when} as vacation?",
        "starts_on_a_day_off": f"I'd like the whole week off, {when}.",
        "waived": f"Finally getting round to booking my week off: {when}.",
    }[case]
    wishes = (
        f"Only if that week is not allowed, book {spoken_weekday(second)} to "
        f"{spoken_weekday(second + days(4))} instead."
    )
    desk = HrDesk(s, me, opening, {"dates leave": f"{when}. {wishes}"}, wishes=wishes)
    steps.check_calendar(desk)
    desk.confirm()
    monday = second if barred else first
    steps.take_vacation(desk, chargeable_days(s, me, monday, monday + days(4)))
    desk.close("R2.4", "R1.2", declined=[Reason.PROJECT_FREEZE] if barred else [])


@domain.scenario(variants=["onto_a_trip", "onto_the_other", "keeps_two_days", "back_early"])
def change_vacation(s: Story, case: str) -> None:
    """One of two bookings is to change, and whatever hangs on it changes too."""
    me = build.hire(s)
    project = steps.at_work(s, me)
    long = build.absence(s, me, week(s.today, 6), week(s.today, 6, "fri"))
    short = build.absence(s, me, week(s.today, 10, "tue"), week(s.today, 10, "wed"))
    target = week(s.today, 10 if case == "onto_the_other" else 12)
    moved = chargeable_days(s, me, target, target + days(4))
    when = f"{spoken_weekday(target)} to {spoken_weekday(target + days(4))}"
    seat = None
    if case == "onto_the_other" and s.twisted():
        seat = build.enrollment(s, me, build.session(s, catalogue.NEGOTIATION, target + days(3)))
    elif case == "onto_a_trip":
        departs = target + days(7 if s.twisted() else 3)
        trip = build.trip(s, me, project, "Denver, CO", departs, departs + days(5))
        build.claim(s, trip, Category.AIRFARE, money(s, 310, 480), paid=True)
        advance = build.claim(
            s, trip, Category.PER_DIEM, rules.per_diem(build.travel_rate(s, trip).meals, 6), paid=True
        )
    elif case == "back_early":
        unpaid = build.absence(s, me, week(s.today, 7), week(s.today, 7, "wed"), LeaveKind.UNPAID)
        cost, run = unpaid.hours * rules.hourly_rate(me.salary), queries.run_containing(s, unpaid.last_day)
        deduction = build.adjustment(
            s, me, run, AdjustmentKind.UNPAID_LEAVE, cost, f"Unpaid leave to {unpaid.last_day}."
        )
    build.set_balance(s, me, 2 if case == "back_early" else 27)
    back = week(s.today, 6, "thu")
    opening = {
        "onto_a_trip": f"Our rental fell through. Can you move my week off to {when}? Leave the two-day one alone.",
        "onto_the_other": f"Two things: move my week of vacation to {when}, and scrap the little two-day break.",
        "keeps_two_days": "Please cancel my week of vacation. Work is too busy. The two-day one stays.",
        "back_early": (
            "I'm cutting my long break short. "
            f"I'll be back at my desk on {spoken_weekday(back)}, and working from then on."
        ),
    }[case]
    desk = HrDesk(
        s, me, opening, {"dates leave": f"I mean the break that starts on {spoken_weekday(long.first_day)}. {opening}"}
    )
    desk.look_alike(long.id, short.id)
    if case == "keeps_two_days":
        desk.changes_mind(
            "Hmm, hold on. Let me keep the Tuesday and Wednesday of that week, and give up the rest.",
            {
                "dates leave": f"Of the break that starts on {spoken_weekday(long.first_day)}, keep the Tuesday and "
                "Wednesday, and give up the rest. The two-day one stays."
            },
        )
    steps.check_calendar(desk)
    desk.confirm()
    if case == "onto_a_trip":
        steps.amend(desk, long, moved)
        if trip.departs_on <= moved[-1]:
            desk.article("KB-406")
            desk.read("list_documents")
            desk.write("cancel_trip", trip_id=trip.id)
            steps.correct(desk, {advance: rules.ZERO}, "a per diem claimed in advance is void")
        s.tag("hidden-catch")
    elif case == "onto_the_other":
        # Growing the short booking and cancelling the long one leaves the same days off.
        kept, dropped = s.choose((long, short), (short, long))
        desk.refused("amend_leave", leave_id=long.id, **steps.dates_and_hours(desk, moved))
        desk.write("cancel_leave", leave_id=dropped.id)
        steps.amend(desk, kept, moved)
        if seat:
            steps.withdraw(desk, seat)
        s.tag("multi-request")
    elif case == "keeps_two_days":
        steps.amend(desk, long, [back - days(2), back - days(1)])
    else:
        steps.amend(desk, long, chargeable_days(s, me, long.first_day, back - days(1)))
        desk.write("cancel_leave", leave_id=unpaid.id)
        desk.read("get_pay_records")
        desk.write("remove_pay_adjustment", adjustment_id=deduction.id)
        s.tag("hidden-catch")
    desk.close("R2.3", "R2.5", "R2.6")
