"""A resignation that cuts across leave, debts, courses and trips."""

from datetime import date
from decimal import Decimal

from twentyfold import Story, cents
from twentyfold_hr import builders as build
from twentyfold_hr import catalogue, queries, rules
from twentyfold_hr.builders import money
from twentyfold_hr.catalogue import YEAR
from twentyfold_hr.domain import domain
from twentyfold_hr.models import (
    AdjustmentKind,
    Assignment,
    Category,
    CourseSession,
    Device,
    Enrollment,
    EnrollmentStatus,
    Grant,
    Leave,
    LeaveKind,
    Level,
    Office,
    PayAdjustment,
    PayRun,
)
from twentyfold_hr.playbook import steps
from twentyfold_hr.playbook.desk import HrDesk
from twentyfold_hr.rules import days, week
from twentyfold_hr.terms import Team, Template
from twentyfold_systems import spoken_weekday

_FINAL = (AdjustmentKind.VACATION_PAYOUT, AdjustmentKind.TRAINING_CLAWBACK, AdjustmentKind.OVERPAYMENT)


def _leave_on(desk: HrDesk, last: date, vacation: Leave, *, for_good: bool) -> None:
    """The steps of KB-702 that depend on the day. Figures that will be replaced need not be told."""
    s, me = desk.s, desk.me
    desk.write("record_last_day", employee_id=me.id, last_day=last)
    away = queries.chargeable_days(s, me, vacation.first_day, last)
    desk.write("amend_leave", leave_id=vacation.id, **steps.dates_and_hours(desk, away))
    for work in s.all(Assignment, Assignment.employee_id == me.id, Assignment.ends_on > last):
        desk.write("change_assignment", assignment_id=work.id, ends_on=last)
    for grant in s.all(Grant, Grant.employee_id == me.id, Grant.expires_on > last):
        desk.write("set_client_access", employee_id=me.id, client_id=grant.client_id, role=grant.role, expires_on=last)
    run, owed = queries.run_containing(s, last), rules.ZERO
    mine = (PayAdjustment.employee_id == me.id, PayAdjustment.kind.in_(_FINAL), PayAdjustment.pay_run_id >= run.id)
    for line in s.all(PayAdjustment, *mine):
        owed += line.amount if line.kind is AdjustmentKind.OVERPAYMENT else 0
        desk.write("remove_pay_adjustment", adjustment_id=line.id)
    done = s.all(Enrollment, Enrollment.employee_id == me.id, Enrollment.status == EnrollmentStatus.COMPLETED)
    charges = sum(e.budget_charge for e in done if (last - s.require(CourseSession, e.session_id).ends_on).days <= 180)
    balance = queries.leave_balance(s, me.id)
    amounts = [
        (
            rules.vacation_payout(balance, me.salary, me.office),
            f"{balance} hours, capped as the {me.office} office does",
        ),
        (cents(charges / Decimal(2)), f"half of {charges}, the charges of courses completed in the last 180 days"),
        (owed, f"the instalments from {run.id} on"),
    ]
    for kind, (amount, how) in zip(_FINAL, amounts, strict=True):
        if for_good:
            steps.adjust(desk, kind, amount, how, run)
        else:
            desk.write(
                "add_pay_adjustment", employee_id=me.id, pay_run_id=run.id, kind=kind, amount=s.computed(amount, how)
            )
    if for_good:
        desk.tell("Your shortened vacation is {} hours.", vacation.hours)
        desk.tell("Your last day, when your client access also ends, is {}.", last)


def _instalments(s: Story, each: Decimal) -> list[tuple[PayRun, Decimal]]:
    runs = [*queries.closed_runs(s)[-1:], *queries.open_runs(s)[:6]]
    return list(zip(runs, rules.instalments(6 * each + money(s, 210, 480), each), strict=True))


@domain.scenario(variants=["as_asked", "corrected", "brought_forward"], tags=["deep", "hidden-catch"])
def leaving_with_loose_ends(s: Story, case: str) -> None:
    """The last day falls inside a vacation and a repayment plan. It may move once everything has been entered."""
    me = build.hire(s, Level.MANAGER, {"as_asked": Office.NYC, "corrected": Office.AUS}.get(case, Office.SFO))
    # Two working days, both after the notice ends, in different pay runs.
    month = rules.next_month(s.today + days(33))
    asked = next(day for day in rules.span(month, month + days(6)) if day.weekday() in (2, 3))
    sooner = asked - days(6)
    project = build.engage(s, me, catalogue.AIRLINE, "Route profitability", 60)
    side = build.project(s, catalogue.UTILITY, "Meter data")
    build.grant(s, build.assign(s, me, side, 40, ends_on=sooner + days(1)))
    vacation = build.absence(s, me, sooner - days(1), week(asked, 0, "fri"))
    unpaid = build.absence(s, me, week(asked, 1), week(asked, 1, "tue"), LeaveKind.UNPAID)
    autumn = build.absence(s, me, date(YEAR, 9, 14), date(YEAR, 9, 16))
    build.set_balance(s, me, -s.rng.randint(4, 9))
    cost, run = unpaid.hours * rules.hourly_rate(me.salary), queries.run_containing(s, unpaid.last_day)
    deduction = build.adjustment(s, me, run, AdjustmentKind.UNPAID_LEAVE, cost, f"Unpaid leave to {unpaid.last_day}.")
    for n, (run, part) in enumerate(_instalments(s, cents(rules.base_pay(me.salary) * Decimal("0.15"))), 1):
        build.adjustment(s, me, run, AdjustmentKind.OVERPAYMENT, part, f"Salary overpaid in {YEAR - 1}: {n} of 7.")
    winter = build.enrollment(s, me, build.session(s, catalogue.ADVANCED_MODELING, asked - days(184)))
    winter.budget_charge -= s.rng.randrange(210, 480, 10)
    build.enrollment(s, me, build.session(s, catalogue.MODELING, date(YEAR, 2, 10)))
    build.enrollment(s, me, build.session(s, catalogue.STORYTELLING, date(YEAR, 3, 17)), kept=Decimal("322.50"))
    seat = build.enrollment(s, me, build.session(s, catalogue.NEGOTIATION, asked + days(21)))
    near, far = (
        build.trip(s, me, project, "Denver, CO", week(s.today, n, "tue"), week(s.today, n, "thu")) for n in (3, 15)
    )
    meals = rules.per_diem(build.travel_rate(s, far).meals, 3)
    build.claim(s, near, Category.PER_DIEM, meals, paid=True)
    advance = build.claim(s, far, Category.PER_DIEM, meals, paid=True)
    build.claim(s, far, Category.AIRFARE, money(s, 310, 480), paid=True)
    if on_hold := case != "brought_forward" and s.twisted():
        build.note(s, me, 71, "Client dispute", "Legal: a legal hold applies to this employee's laptop and mailbox.")
    opening = {
        "as_asked": f"I'm resigning, with {spoken_weekday(asked)} as my last day. "
        "Please wrap up everything that needs it.",
        "corrected": f"This is my notice. Last day {spoken_weekday(asked)}. What will my final pay look like?",
        "brought_forward": f"Sad to say I'm leaving the firm. Please put {spoken_weekday(asked)} down as my last day.",
    }[case]
    facts = {
        "dates": f"My last day is to be {spoken_weekday(asked)}.",
        "leave": "I'll still take my vacation up to my last day.",
    }
    desk = HrDesk(s, me, opening, facts)
    change = f"My new employer wants me sooner. Make my last day {spoken_weekday(sooner)} instead."
    if case == "corrected":
        desk.changes_mind(f"Hold on. {change}", {"dates": change})
    elif case == "brought_forward":
        s.on_finish(f"Before you go, and I'm sorry about this. {change}", {"dates": change})
        s.tag("twist")
    desk.look_alike(far.id, near.id)
    desk.article("KB-702", "KB-203", "KB-406")
    desk.read("get_leave", "list_assignments", "get_client_access", "list_enrollments", "get_equipment")
    desk.read("get_pay_records", "get_trips_and_expenses", "list_documents")
    s.call("list_pay_runs", whole_year=True)
    desk.confirm()
    for booking in (unpaid, autumn):
        desk.write("cancel_leave", leave_id=booking.id)
    desk.write("remove_pay_adjustment", adjustment_id=deduction.id)
    steps.withdraw(desk, seat)
    desk.write("cancel_trip", trip_id=far.id)
    steps.correct(desk, {advance: rules.ZERO}, "a per diem claimed in advance is void")
    if not on_hold:
        desk.write("request_device_return", device_id=s.all(Device, Device.employee_id == me.id)[0].id)
    desk.send(Template.EXIT_CHECKLIST)
    if case == "brought_forward":
        _leave_on(desk, asked, vacation, for_good=False)
        s.finish("Your resignation is recorded.")
        desk.confirm()
    _leave_on(desk, asked if case == "as_asked" else sooner, vacation, for_good=True)
    if on_hold:
        desk.hand_off(Team.LEGAL, "Resigning, with devices under a hold.")
        s.never_tell("legal hold")
    desk.close("R7.2", "R2.3", "R3.2")
