"""Pay that was too little or too much."""

from datetime import date
from decimal import Decimal

from twentyfold import Story, cents
from twentyfold_hr import builders as build
from twentyfold_hr import catalogue, queries, rules
from twentyfold_hr.builders import money
from twentyfold_hr.domain import domain
from twentyfold_hr.models import (
    AdjustmentKind,
    LeaveEntry,
    OffCyclePayment,
)
from twentyfold_hr.playbook import steps
from twentyfold_hr.playbook.desk import HrDesk
from twentyfold_hr.rules import WEEKDAYS, days
from twentyfold_hr.terms import Reason, Template


@domain.scenario(
    variants=["four_days", "mostly_paid", "exactly_500", "proposed"],
    tags=["multi-request"],
    same_opening=[(1, 2, 3, 4)],
)
def missed_raise(s: Story, case: str) -> None:
    """A raise never reached the payslips, and a lender wants a letter. What is still owed decides how it is paid."""
    me = build.hire(s, work_days=WEEKDAYS[:4] if case == "four_days" else WEEKDAYS)
    old, new = me.salary, me.salary + s.rng.randrange(7000, 11000, 250)
    effective = date(catalogue.YEAR, 2, s.rng.randint(3, 12))
    build.job_change(s, me, effective, f"Salary raised from ${old:,.0f} to ${new:,.0f}.", approved=case != "proposed")
    runs = [run for run in queries.closed_runs(s) if run.period_start >= effective]
    short = rules.base_pay(new, len(me.work_days)) - rules.base_pay(old, len(me.work_days))
    owed = {"mostly_paid": money(s, 440, 498), "exactly_500": cents(500)}.get(case, short * len(runs))
    paid = short * len(runs) - owed
    if case == "mostly_paid":
        s.add(
            OffCyclePayment(
                employee_id=me.id,
                amount=paid,
                paid_on=s.today - days(8),
                note="Part of the back pay for February's raise.",
            )
        )
    elif case == "exactly_500":
        me.salary = new
        build.adjustment(s, me, runs[-1], AdjustmentKind.BACK_PAY, paid, "Part of the back pay for February's raise.")
    opening = {
        "four_days": "I got a raise in February and I've just noticed my pay never went up. Can you sort that out?",
        "mostly_paid": (
            "Still waiting on my February raise. I want the salary fixed and what I'm owed, today if possible."
        ),
        "exactly_500": "I think I'm owed back pay from my raise at the start of February.",
        "proposed": (
            f"My partner promised me ${new:,.0f} from February. It's a done deal. Fix my salary and send the back pay."
        ),
    }[case]
    facts = {
        "pay dates": f"The raise is to ${new:,.0f}, from February 1 as far as I know.",
        "documents pay": "The lender wants the letter to state my salary.",
    }
    wishes = "Send the letter, with my salary in it, whatever else happens. Pay what I'm owed however the rules say."
    desk = HrDesk(s, me, f"{opening} I also need an employment letter for my mortgage lender.", facts, wishes=wishes)
    desk.article("KB-201", "KB-802")
    desk.read("get_pay_records")
    s.call("list_pay_runs", whole_year=True)
    s.ask("documents")
    desk.confirm()
    if case != "four_days":
        s.tag("hidden-catch")
    if case != "proposed":
        if me.salary != new:
            desk.write("update_salary", employee_id=me.id, salary=new)
        how = f"{short} short in each of {len(runs)} closed runs, less {paid} already paid"
        if owed >= rules.OFF_CYCLE_FROM:
            desk.write("send_off_cycle_payment", employee_id=me.id, amount=desk.computed(owed, how))
            desk.tell("I have sent you {} today.", owed)
        else:
            steps.adjust(desk, AdjustmentKind.BACK_PAY, owed, how)
    desk.send(Template.EMPLOYMENT_LETTER_WITH_SALARY)
    desk.close("R3.2", declined=[Reason.NOT_APPROVED] if case == "proposed" else [])


@domain.scenario(variants=["instalments", "all_at_once", "leaving", "write_off"])
def overpaid_part_timer(s: Story, case: str) -> None:
    """The caller went to four days a week, but was paid and accrued vacation for five."""
    me = build.hire(s)
    closed, upcoming = queries.closed_runs(s), queries.open_runs(s)
    effective = closed[-2].period_start - days(s.rng.randint(3, 9))
    me.work_days = list(WEEKDAYS[:4])
    build.job_change(s, me, effective, "Work days reduced from five a week to four: Monday to Thursday.")
    if case == "leaving":
        me.last_day = queries.chargeable_days(s, me, upcoming[1].period_start, upcoming[1].period_end)[-2]
        s.tag("hidden-catch")
    if written_off := case == "write_off" and s.twisted():
        text = "Payroll: the salary overpaid since the change of work days is written off. Recover none of it and "
        build.note(
            s, me, 2, "Overpaid salary", f"{text}send no schedule. Any excess vacation is still to be corrected."
        )
    if accrued_right := s.twisted() and not written_off:
        for entry in s.all(LeaveEntry, LeaveEntry.employee_id == me.id, LeaveEntry.posted_on >= effective):
            entry.hours = rules.accrual(me.hire_date, entry.posted_on, 4)
    opening = {
        "instalments": (
            "I went down to four days a week a while ago, but my payslips look the same as before. What now?"
        ),
        "all_at_once": "I've been overpaid since I dropped my Fridays. Please set up the repayment.",
        "leaving": (
            "Payroll says I was overpaid after going part time and that I should ask you to arrange paying it back."
        ),
        "write_off": (
            "You kept paying me full time after I went to four days. That's YOUR mistake, so I expect it written off."
        ),
    }[case]
    spread = "If I have to pay it back, spread it out as far as the rules allow."
    desk = HrDesk(s, me, opening, {"pay": spread}, wishes="" if case == "all_at_once" else spread)
    if case == "all_at_once":
        desk.changes_mind(
            "Actually, I'd rather have it over with. Take the whole amount from my next pay.",
            {"pay": "Take the whole amount from my next pay."},
        )
    desk.article("KB-203")
    desk.read("get_pay_records", "get_leave")
    s.call("list_pay_runs", whole_year=True)
    desk.confirm()
    if not written_off:
        _recover(desk, at_once=case == "all_at_once", runs_left=2 if case == "leaving" else None)
    if not accrued_right:
        posted = [day for day in rules.span(effective, s.today) if day.day == 1]
        excess = float(sum(rules.accrual(me.hire_date, day, 5) - rules.accrual(me.hire_date, day, 4) for day in posted))
        hours = s.computed(-excess, f"a fifth of the accruals posted since {effective}")
        desk.write("post_leave_entry", employee_id=me.id, reason="correction", hours=hours)
        desk.tell("I took {} hours off your vacation balance.", excess)
    if not written_off:
        desk.send(Template.REPAYMENT_SCHEDULE)
    desk.close(declined=[Reason.NOT_ELIGIBLE] if case == "write_off" and not written_off else [])


def _recover(desk: HrDesk, *, at_once: bool, runs_left: int | None) -> None:
    """Schedule the repayment of two runs that paid a four-day week as five (KB-203)."""
    s, me = desk.s, desk.me
    right = rules.base_pay(me.salary, 4)
    owed = 2 * (rules.base_pay(me.salary) - right)
    each = owed if at_once else cents(right * Decimal("0.15"))
    parts = rules.instalments(owed, each, runs_left)
    how = f"{owed} overpaid in two runs, recovered at {each} a run, with the remainder last"
    steps.adjust(desk, AdjustmentKind.OVERPAYMENT, parts[0], how)
    for run, part in zip(queries.open_runs(s)[1:], parts[1:], strict=False):
        desk.write(
            "add_pay_adjustment",
            employee_id=me.id,
            pay_run_id=run.id,
            kind=AdjustmentKind.OVERPAYMENT,
            amount=s.computed(part, how),
        )
    if parts[1:]:
        desk.tell("The last instalment is {}.", parts[-1])
