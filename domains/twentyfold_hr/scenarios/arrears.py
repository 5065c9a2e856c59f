"""Pay histories that went wrong more than once, and were partly put right."""

from datetime import date
from decimal import Decimal

from twentyfold import Story, cents
from twentyfold_hr import builders as build
from twentyfold_hr import queries, rules
from twentyfold_hr.builders import money
from twentyfold_hr.catalogue import YEAR
from twentyfold_hr.domain import domain
from twentyfold_hr.models import (
    AdjustmentKind,
    EntryReason,
    LeaveEntry,
    LeaveKind,
    Level,
    OffCyclePayment,
    Office,
    Payslip,
)
from twentyfold_hr.playbook import steps
from twentyfold_hr.playbook.desk import HrDesk
from twentyfold_hr.rules import WEEKDAYS, days, week
from twentyfold_hr.terms import Reason
from twentyfold_systems import spoken, spoken_weekday


@domain.scenario(
    variants=["under_500", "over_500", "went_part_time"],
    tags=["deep", "hidden-catch", "multi-request"],
    same_opening=[(1, 2, 3)],
)
def two_missed_raises(s: Story, case: str) -> None:
    """One raise came late and one never came. The right salary then decides a retirement rate and a deduction."""
    me, rng, closed = build.hire(s), s.rng, queries.closed_runs(s)
    old = me.salary
    first = me.salary = old + rng.randrange(4500, 6000, 250)
    second = first + rng.randrange(7500, 9500, 250)
    first_on, second_on = date(YEAR, 1, rng.randint(4, 13)), date(YEAR, 3, 16 if case == "under_500" else 2)
    build.job_change(s, me, first_on, f"Annual review: salary raised from ${old:,.0f} to ${first:,.0f}.")
    build.job_change(s, me, date(YEAR, 3, 1), f"Market adjustment: salary ${second + 2500:,.0f}.", approved=False)
    build.job_change(s, me, second_on, f"Market adjustment: salary ${second:,.0f}.")
    worked = [5] * len(closed)
    if case == "went_part_time":
        since = date(YEAR, 2, 8)
        build.job_change(s, me, since, "Work days reduced from five a week to four: Monday to Thursday.")
        me.work_days, worked = list(WEEKDAYS[:4]), [4 if run.period_start >= since else 5 for run in closed]
        for entry in s.all(LeaveEntry, LeaveEntry.employee_id == me.id, LeaveEntry.posted_on >= since):
            entry.hours = rules.accrual(me.hire_date, entry.posted_on, 4)
    paid, due = [], []
    for run, count in zip(closed, worked, strict=True):
        start = run.period_start
        paid.append(rules.base_pay(first if start.month >= 3 else old, count))
        due.append(rules.base_pay(second if start >= second_on else first if start >= first_on else old, count))
    build.reissue_payslips(s, me, paid)
    part, text = money(s, 240, 320), "Back pay for January's raise, on account."
    s.add(OffCyclePayment(employee_id=me.id, amount=part, paid_on=date(YEAR, 3, 9), note=text))
    build.adjustment(s, me, closed[-3], AdjustmentKind.BACK_PAY, part, text)
    build.adjustment(
        s, me, closed[-2], AdjustmentKind.OVERPAYMENT, part, "Takes back the back pay that was sent twice."
    )
    build.adjustment(
        s, me, closed[1], AdjustmentKind.BACK_PAY, money(s, 130, 190), f"Short pay in November {YEAR - 1}."
    )
    owed, line = sum(due, rules.ZERO) - sum(paid) - part, None
    if case != "went_part_time":
        left = money(s, 430, 490) if (case == "under_500") != s.twisted() else money(s, 505, 560)
        run = queries.open_runs(s)[0]
        line = build.adjustment(s, me, run, AdjustmentKind.BACK_PAY, owed - left, "More toward this year's raises.")
        owed = left
    steps.at_work(s, me)
    away = queries.chargeable_days(s, me, week(s.today, 4), week(s.today, 4, "thu"))
    available = 33 if case == "went_part_time" and s.twisted() else 17
    build.set_balance(s, me, available - rules.accruals_ahead(me.hire_date, s.today, away[0], len(me.work_days)))
    when = f"{spoken_weekday(away[0])} to {spoken_weekday(away[-1])}"
    opening = {
        "under_500": (
            f"Three things. Book me off {when}, unpaid if I run out. Set my 401k to whatever maxes it out this year. "
            "And my raises have been a mess since January: please check the lot and pay what I'm still owed."
        ),
        "over_500": (
            f"I'd like to max out my 401k for the year, and to take {when} off (unpaid where I have to). "
            "Also, I've had dribs and drabs of back pay and I don't believe my salary is right yet. Fix it all, please."
        ),
        "went_part_time": (
            f"pls book vacation {when}, rest unpaid is fine. 401k to the max for the year. "
            "and can someone finally sort out my raises + back pay, i've lost track"
        ),
    }[case]
    facts = {
        "dates leave": f"{when}. Unpaid days are fine if my vacation runs out.",
        "pay": "Go by whatever raises were approved. For the 401k, the highest rate within this year's limit.",
    }
    desk = HrDesk(s, me, opening, facts)
    desk.article("KB-201", "KB-205", "KB-101")
    desk.read("get_pay_records", "list_documents")
    s.call("list_pay_runs", whole_year=True)
    steps.check_calendar(desk)
    desk.confirm()
    desk.write("update_salary", employee_id=me.id, salary=second)
    how = f"{sum(due)} due less {sum(paid)} on the payslips, less this year's back pay that was kept or is scheduled"
    if line and owed < rules.OFF_CYCLE_FROM:
        steps.add_to(desk, line, owed, how)
    else:
        desk.write("send_off_cycle_payment", employee_id=me.id, amount=desk.computed(owed, how))
        desk.tell("I have sent you {} today.", owed)
    so_far = sum(slip.retirement for slip in s.all(Payslip, Payslip.employee_id == me.id))
    room, base = rules.retirement_limit(me.date_of_birth, YEAR) - so_far, rules.base_pay(second, len(me.work_days))
    runs = queries.open_runs(s)
    percent = desk.computed(rules.highest_percent(room, base, len(runs)), f"{room} over {len(runs)} runs of {base}")
    desk.write("set_retirement_rate", employee_id=me.id, percent=percent, first_pay_run_id=runs[0].id)
    desk.tell("Your retirement rate is {}%,", percent)
    desk.tell("from the pay of {}.", runs[0].pay_date)
    steps.take_vacation(desk, away)
    # The caller never names the raise that is only proposed, but "my raises" may be taken to include it.
    desk.close("R3.2", declined=s.choose([], [Reason.NOT_APPROVED]))


@domain.scenario(variants=["moved_west", "moved_east", "promoted"], tags=["deep", "hidden-catch"])
def overtime_audit(s: Story, case: str) -> None:
    """Seven long weeks, some paid, short-paid or scheduled, across a change of office or level."""
    rng, closed = s.rng, queries.closed_runs(s)
    me = build.hire(s, Level.ANALYST, Office.AUS if case == "moved_east" else Office.SFO)
    steps.at_work(s, me)
    # An even number of cents an hour leaves nothing to round, however the weeks are added up.
    me.salary = Decimal(1040 * rng.randint(72, 88))
    build.reissue_payslips(s, me, [rules.base_pay(me.salary)] * len(closed))
    rate = rules.hourly_rate(me.salary)
    sheets = {
        -10: ([10, 9, rng.randint(9, 11), 9, 8], ()),
        -8: ([13, 10, 8, 6, 5, rng.randint(5, 7)], ()),
        -7: ([rng.randint(13, 14), 12, 7, 4, 4], ()),
        -5: ([14, rng.randint(11, 13), 6, 6, 5], ()),
        -3: ([9, 12, 8, 8, 8, rng.randint(7, 9), 6], ()),
        -2: ([11, 11, 8, 8, 7, rng.randint(4, 6)], ()),
        -1: ([13, 7, rng.randint(10, 11), 8, 8, 5, 6], (2, 6)),
    }
    hours = {n: build.timesheet(s, me, week(s.today, n), *sheet) for n, sheet in sheets.items()}
    daily = {n: {"moved_west": n >= -5, "moved_east": n < -5}.get(case, True) for n in hours}
    earned = {n: rules.overtime_units(hours[n], daily=daily[n]) * rate for n in hours if case != "promoted" or n < -3}
    if case == "promoted":
        me.level = Level.CONSULTANT
        build.job_change(s, me, week(s.today, -3), "Promoted from analyst to consultant. Salary unchanged until July.")
    else:
        route = "Chicago office to San Francisco" if case == "moved_west" else "San Francisco office to Austin"
        build.job_change(s, me, week(s.today, -5), f"Transfer from the {route}.")
    # Payroll missed a Saturday, and then applied the other kind of office's rule to a week.
    payments = [
        (closed[-4], -10, earned[-10]),
        (closed[-3], -8, rules.overtime_units(hours[-8][:5], daily=daily[-8]) * rate),
        (closed[-2], -5, rules.overtime_units(hours[-5], daily=not daily[-5]) * rate),
        *([(queries.open_runs(s)[0], -2, earned[-2])] if -2 in earned and not s.twisted() else []),
    ]
    lines = [
        build.adjustment(s, me, run, AdjustmentKind.OVERTIME, cents(amount), f"Week of {week(s.today, n)}.")
        for run, n, amount in payments
        if amount
    ]
    build.adjustment(s, me, closed[0], AdjustmentKind.OVERTIME, cents(6 * rate), f"Week of {YEAR - 1}-12-14.")
    owed = cents(sum(earned.values()) - sum(line.amount for line in lines))
    away, posted = queries.chargeable_days(s, me, week(s.today, 1), week(s.today, 1, "thu")), hours[-3][5]
    if case == "promoted":
        s.add(
            LeaveEntry(
                employee_id=me.id,
                kind=LeaveKind.VACATION,
                reason=EntryReason.TIME_IN_LIEU,
                hours=Decimal(posted),
                posted_on=s.today - days(14),
            )
        )
        build.note(
            s, me, 14, "Weekend work", f"Posted {posted} hours in lieu for {spoken(week(s.today, -3) + days(5))}."
        )
        build.absence(s, me, date(YEAR, 1, 19), date(YEAR, 1, 29))
        build.set_balance(s, me, 37 - rules.time_in_lieu(hours[n] for n in (-3, -2, -1)))
    when = f"{spoken_weekday(away[0])} to {spoken_weekday(away[-1])}"
    opening = {
        "moved_west": "My overtime has been hit and miss. Check every week I've logged this year and pay the rest.",
        "moved_east": "can you redo my OT for all of this year's timesheets? some got paid, some didn't, some look off",
        "promoted": (
            "Please go over all of this year's timesheets and give me whatever I'm still due for the extra hours. "
            f"Then book me off {when}, unpaid if it comes to that."
        ),
    }[case]
    desk = HrDesk(s, me, opening, {"pay dates leave": opening}, slip="id" if case == "moved_east" else None)
    desk.article("KB-202")
    desk.read("list_time_entries", "get_pay_records")
    how = f"{sum(earned.values())} earned, each week under its own rule, less all paid or scheduled for those weeks"
    if case != "promoted":
        desk.confirm()
        if s.twisted():
            steps.adjust(desk, AdjustmentKind.OVERTIME, owed, how)
        else:
            steps.add_to(desk, lines[-1], owed, how)
        desk.close()
        return
    steps.check_calendar(desk)
    desk.confirm()
    steps.adjust(desk, AdjustmentKind.OVERTIME, owed, how)
    in_lieu = rules.time_in_lieu(hours[n] for n in hours if n not in earned) - posted
    s.computed(in_lieu, f"approved weekend hours since the promotion, at most 12 a weekend, less {posted} posted")
    desk.write("post_leave_entry", employee_id=me.id, reason="time_in_lieu", hours=in_lieu)
    desk.tell("I added {} hours of time in lieu.", in_lieu)
    steps.take_vacation(desk, away)
    s.tag("multi-request")
    # "Whatever I am due" may or may not be a request for overtime pay as a consultant.
    desk.close("R3.2", declined=s.choose([], [Reason.NOT_ELIGIBLE]))
