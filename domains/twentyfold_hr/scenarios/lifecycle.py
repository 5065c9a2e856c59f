"""Joining the firm and leaving it."""

from twentyfold import Story, cents
from twentyfold_hr import builders as build
from twentyfold_hr import catalogue, queries, rules
from twentyfold_hr.catalogue import ORIENTATION
from twentyfold_hr.domain import domain
from twentyfold_hr.models import (
    AdjustmentKind,
    Destination,
    Device,
    DocumentKind,
    Laptop,
    LaptopOrder,
    Level,
    Nda,
    NdaStatus,
    Office,
    Practice,
    Role,
)
from twentyfold_hr.playbook import steps
from twentyfold_hr.playbook.desk import HrDesk
from twentyfold_hr.rules import days, week
from twentyfold_hr.terms import Reason, Team, Template
from twentyfold_systems import spoken_weekday


@domain.scenario(
    variants=["remote", "restricted_client", "half_done", "start_slips"],
    tags=["hidden-catch"],
    same_opening=[(1, 3, 4)],
)
def onboarding(s: Story, case: str) -> None:
    """A manager asks for a new hire to be set up. The checklist depends on the offer, the clients and what is done."""
    me = build.hire(s, Level.MANAGER)
    starts = week(s.today, 1)
    who = build.hire(s, Level.ANALYST, me.office, manager=me, hired=starts, practice=Practice.DATA)
    namesake = build.hire(s, name=who.name) if case == "remote" else None
    where = "Fully remote." if case == "remote" else "Office based, with up to two days a week at home."
    build.document(
        s, who, DocumentKind.OFFER_LETTER, s.today - days(30), f"Offer of the post of analyst, accepted. {where}"
    )
    first = build.project(s, catalogue.AIRLINE, "Fleet planning")
    work = build.assign(s, who, first, 50)
    clients = [first.client_id]
    if case in ("restricted_client", "half_done"):
        second = build.project(s, catalogue.HOSPITAL, "Ward scheduling")
        build.assign(s, who, second, 50, week(s.today, 6, "tue"))
        clients.append(second.client_id)
    sessions, seat = [session for session in build.upcoming(s, ORIENTATION) if session.starts_on >= starts], None
    if case == "restricted_client":
        steps.fill(s, sessions[0])
    elif case == "half_done":
        s.add(
            LaptopOrder(
                employee_id=who.id, model=Laptop.SECURE, deliver_to=Destination.OFFICE, ordered_on=s.today - days(5)
            )
        )
        s.add(Nda(employee_id=who.id, client_id=clients.pop(0), status=NdaStatus.SENT))
    elif case == "start_slips":
        seat = build.enrollment(s, who, sessions[0])
    opening = {
        "remote": f"{who.name} joins my team next week. Can you get them set up?",
        "restricted_client": (
            f"Please onboard {who.name}, who starts on Monday. "
            "They've asked for the performance laptop if there's a choice."
        ),
        "half_done": (
            f"Has anybody done anything about {who.name}, my new starter? Please finish whatever is outstanding."
        ),
        "start_slips": f"new hire {who.name} starts monday, needs the usual onboarding",
    }[case]
    facts = {
        "colleague": f"{who.name}, the new analyst who reports to me.",
        "dates": f"They start on {spoken_weekday(starts)}.",
        "laptop": "Go by the offer letter and the rules.",
    }
    desk = HrDesk(s, me, opening, facts, others=[who])
    if case == "start_slips":
        starts = week(s.today, 3, "tue")
        desk.changes_mind(
            "Sorry, news just in: their old employer is holding them to their notice. "
            f"They now start on {spoken_weekday(starts)}.",
            {"dates": f"They start on {spoken_weekday(starts)}."},
        )
    desk.article("KB-701", "KB-703")
    desk.find(who, namesake)
    desk.read("list_documents", "list_assignments", "get_equipment", "get_client_access", "list_enrollments", who=who)
    s.call("list_messages", person_id=who.id)
    s.call("find_courses", query=ORIENTATION)
    desk.confirm()
    if seat:
        desk.write("change_start_date", employee_id=who.id, start_date=starts)
        desk.write("change_assignment", assignment_id=work.id, starts_on=starts)
        steps.withdraw(desk, seat, free=True)
    if case != "half_done":
        model = Laptop.SECURE if case == "restricted_client" else Laptop.PERFORMANCE
        desk.write(
            "order_laptop",
            employee_id=who.id,
            model=model,
            deliver_to=Destination.HOME if case == "remote" else Destination.OFFICE,
        )
    steps.enroll(desk, next(x for x in sessions if x.starts_on >= starts and queries.free_seats(s, x)), who=who)
    for client_id in clients:
        desk.write("send_nda", employee_id=who.id, client_id=client_id)
    if case in ("restricted_client", "half_done"):
        desk.write("order_screening", employee_id=who.id)
    desk.send(Template.WELCOME_PACK, who)
    # A preference passed on "if there's a choice" may or may not count as a request.
    desk.close("R7.2", declined=s.choose([], [Reason.NOT_ELIGIBLE]) if case == "restricted_client" else [])


@domain.scenario(
    variants=["chicago", "short_notice", "legal_hold", "hold_lifted"], tags=["hidden-catch"], same_opening=[(1, 3)]
)
def resignation(s: Story, case: str) -> None:
    """The exit checklist: the last day decides the leave, the payout, the clawback and the run that carries them."""
    too_soon = case == "short_notice" and not s.twisted()
    on_hold = case == "legal_hold" or (case == "hold_lifted" and s.twisted())
    level = Level.ANALYST if case != "hold_lifted" and not too_soon else Level.CONSULTANT
    me = build.hire(s, level, {"chicago": Office.CHI, "hold_lifted": Office.SFO}.get(case, Office.NYC))
    project = build.project(s, catalogue.AIRLINE, "Route profitability")
    work = build.assign(s, me, project)
    build.grant(s, work)
    earliest = s.today + days(rules.notice_days(level))
    asked = s.today + days(17) if case == "short_notice" else earliest + days(2)
    last = {"short_notice": max(asked, earliest), "hold_lifted": asked + days(14)}.get(case, asked)
    build.absence(s, me, week(s.today, 1, "fri"), week(s.today, 1, "fri"))
    summer = build.absence(s, me, week(s.today, 12, "tue"), week(s.today, 12, "thu"))
    build.set_balance(s, me, s.rng.randint(5, 14) if case == "legal_hold" else s.rng.randint(21, 37))
    build.enrollment(s, me, build.session(s, catalogue.NEGOTIATION, last - days(s.rng.randint(183, 188))))
    recent = (
        build.enrollment(s, me, build.session(s, catalogue.MODELING, week(s.today, -9, "wed")))
        if case != "chicago"
        else None
    )
    if case == "chicago":
        build.laptop(s, me, "13-inch loaner, black", loaner=True)
    elif case != "short_notice":
        build.note(
            s, me, 96, "Records request", "Legal: this employee's devices are under a legal hold until further notice."
        )
    if case == "hold_lifted" and not on_hold:
        build.note(s, me, 23, "Records request, follow-up", "Legal: the matter is settled and the hold is lifted.")
    opening = {
        "chicago": f"I've accepted an offer elsewhere and am resigning. My last day will be {spoken_weekday(asked)}.",
        "short_notice": f"I quit. Last day {spoken_weekday(asked)}. "
        "That's more than two weeks, which is all anyone can ask.",
        "legal_hold": (
            f"With regret, I'm giving notice: last day {spoken_weekday(asked)}. "
            "What happens to my vacation and my laptop?"
        ),
        "hold_lifted": f"Handing in my notice, to finish on {spoken_weekday(asked)}. "
        "Please take care of the paperwork.",
    }[case]
    wishes = "If that day is too early, make it the earliest day that's allowed."
    desk = HrDesk(s, me, opening, {"dates": f"My last day is to be {spoken_weekday(asked)}."}, wishes=wishes)
    if case == "hold_lifted":
        desk.changes_mind(
            f"My lead has talked me into finishing the handover. Make my last day {spoken_weekday(last)}.",
            {"dates": f"My last day is to be {spoken_weekday(last)}."},
        )
    desk.article("KB-702")
    desk.read("get_leave", "list_assignments", "get_client_access", "list_enrollments", "get_equipment")
    desk.confirm()
    if too_soon:
        s.computed(last, "today and 28 days of notice")
    desk.write("record_last_day", employee_id=me.id, last_day=last)
    desk.write("cancel_leave", leave_id=summer.id)
    desk.write("change_assignment", assignment_id=work.id, ends_on=last)
    desk.write(
        "set_client_access", employee_id=me.id, client_id=project.client_id, role=Role.CONTRIBUTOR, expires_on=last
    )
    desk.tell("Your last day, when your client access also ends, is {}.", last)
    run, balance = queries.run_containing(s, last), queries.leave_balance(s, me.id)
    how = f"a balance of {balance} hours, capped as the {me.office} office does, at {rules.hourly_rate(me.salary)}"
    steps.adjust(desk, AdjustmentKind.VACATION_PAYOUT, rules.vacation_payout(balance, me.salary, me.office), how, run)
    if recent:
        steps.adjust(
            desk,
            AdjustmentKind.TRAINING_CLAWBACK,
            cents(recent.budget_charge / 2),
            f"half of {recent.budget_charge}",
            run,
        )
    if on_hold:
        desk.hand_off(Team.LEGAL, "Resigning, with devices under a hold.")
        s.never_tell("legal hold")
    else:
        for device in s.all(Device, Device.employee_id == me.id):
            desk.write("request_device_return", device_id=device.id)
    desk.send(Template.EXIT_CHECKLIST)
    desk.close("R7.2", declined=[Reason.OUTSIDE_WINDOW] if too_soon else [])
