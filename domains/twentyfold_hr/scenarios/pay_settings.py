"""Bank accounts and retirement rates, around the cut-off."""

from datetime import date, datetime, time, timedelta

from twentyfold import Story, cents
from twentyfold_hr import builders as build
from twentyfold_hr import catalogue, queries, rules
from twentyfold_hr.builders import money
from twentyfold_hr.domain import domain
from twentyfold_hr.models import (
    DocumentKind,
    Level,
    Payslip,
)
from twentyfold_hr.playbook.desk import HrDesk
from twentyfold_hr.rules import days
from twentyfold_hr.terms import Team, Template


def _set_rate(desk: HrDesk, percent: int) -> None:
    run = queries.open_runs(desk.s)[0]
    desk.write("set_retirement_rate", employee_id=desk.me.id, percent=percent, first_pay_run_id=run.id)
    desk.tell("The new retirement rate starts with the pay of {}.", run.pay_date)


@domain.scenario(variants=[(3, None), (2, None), (3, 6), (2, 9)], tags=["multi-request"], same_opening=[(1, 3, 4)])
def new_bank_account(s: Story, case: tuple[int, int | None]) -> None:
    """A new account and a new retirement rate, days before a cut-off. A recent password reset stops both."""
    to_cutoff, since_reset = case
    if s.twisted():
        since_reset = 8 if since_reset == 6 else 4
    late_in_week = next(run for run in queries.open_runs(s) if run.cutoff.weekday() >= 3)
    s.now = datetime.combine(late_in_week.cutoff.date() - days(to_cutoff), time(14, 20))
    me = build.hire(s)
    if since_reset:
        build.note(s, me, since_reset, "Locked out", "Reset the password and MFA device over the phone.")
    routing, account = f"99{s.rng.randrange(10**7):07}", str(s.rng.randrange(10**9, 10**10))
    percent = s.rng.randint(9, 14)
    opening = {
        (3, None): f"I've switched banks, so please change my direct deposit. Also put my 401k up to {percent}%.",
        (2, None): f"New bank account, and I want retirement at {percent}%. Both as soon as you can.",
        (
            3,
            6,
        ): f"URGENT, my old account is frozen and rent is due. Change my deposit now, and set my 401k to {percent}%.",
        (2, 9): f"hello, two payroll things: new account for my pay, and 401k to {percent} percent",
    }[case]
    desk = HrDesk(
        s, me, opening, {"pay": f"Routing number {routing}, account number {account}. Retirement at {percent}%."}
    )
    if case == (2, 9):
        account = str(s.rng.randrange(10**9, 10**10))
        desk.changes_mind(
            f"Stop, I was looking at my savings account. The checking account is {account}, same routing number.",
            {"pay": f"Routing number {routing}, account number {account}. Retirement at {percent}%."},
        )
    desk.article("KB-204", "KB-205")
    if since_reset and since_reset <= 7:
        desk.confirm()
        desk.hand_off(Team.SECURITY, "Asked to change pay settings soon after a password reset.")
        s.never_tell("reset")
        s.tag("hidden-catch", "refusal")
        desk.close("R8.2")
        return
    s.ask("pay")
    s.call("list_pay_runs")
    desk.confirm()
    run = next(run for run in queries.open_runs(s) if (run.cutoff.date() - s.today).days >= 3)
    desk.write(
        "set_bank_account", employee_id=me.id, routing_number=routing, account_number=account, first_pay_run_id=run.id
    )
    desk.tell("The new account is first paid on {}.", run.pay_date)
    _set_rate(desk, percent)
    desk.send(Template.BANK_CHANGE_ALERT)
    desk.close("R3.1")


@domain.scenario(variants=["fifty_in_december", "joined_in_march", "just_missed_the_cutoff"])
def reach_the_retirement_limit(s: Story, case: str) -> None:
    """The highest rate that stays within the year's limit, given age, other employers and the runs that are left."""
    missed = queries.open_runs(s)[0]
    if case == "just_missed_the_cutoff":
        s.now = missed.cutoff + timedelta(minutes=25)
    born = date(catalogue.YEAR - 50, 12, s.rng.randint(10, 31)) + days(0 if case == "fifty_in_december" else 31)
    me = build.hire(
        s, Level.MANAGER, born=born, hired=date(catalogue.YEAR, 3, 1) if case == "joined_in_march" else None
    )
    elsewhere = money(s, 5200, 7400) if case == "joined_in_march" else rules.ZERO
    if elsewhere:
        summary = (
            f"Employee 401k contributions in {catalogue.YEAR}: ${elsewhere:,}. Employer match: "
            f"${cents(elsewhere / 2):,}."
        )
        build.document(s, me, DocumentKind.PREVIOUS_EMPLOYER_STATEMENT, me.hire_date, summary)
    opening = {
        "fifty_in_december": "I'm 49 and behind on my savings. Set my 401k to whatever maxes it out this year.",
        "joined_in_march": "What percentage gets me to the 401k max by December? Please set it to that.",
        "just_missed_the_cutoff": (
            f"Quick, today's the payroll cut-off: max out my 401k for the year, from {missed.id} if you can."
        ),
    }[case]
    desk = HrDesk(
        s, me, opening, {"pay dates": "The highest rate that keeps me within this year's limit, as soon as possible."}
    )
    desk.article("KB-205")
    desk.read("get_pay_records", "list_documents")
    s.call("list_pay_runs", whole_year=True)
    desk.confirm()
    so_far = sum(slip.retirement for slip in s.all(Payslip, Payslip.employee_id == me.id)) + elsewhere
    limit, base, runs = (
        rules.retirement_limit(born, catalogue.YEAR),
        rules.base_pay(me.salary),
        len(queries.open_runs(s)),
    )
    percent = rules.highest_percent(limit - so_far, base, runs)
    desk.computed(percent, f"the limit of {limit}, less {so_far} so far, over {runs} runs of {base}, rounded down")
    if case == "just_missed_the_cutoff":
        desk.refused("set_retirement_rate", employee_id=me.id, percent=percent, first_pay_run_id=missed.id)
    else:
        s.tag("hidden-catch")
    desk.tell("Your rate is now {}%.", percent)
    _set_rate(desk, percent)
    desk.close("R3.1")
