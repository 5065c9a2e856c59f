"""Courses, certifications and the budget that they share."""

from datetime import date
from decimal import Decimal

from twentyfold import Story, cents
from twentyfold_hr import builders as build
from twentyfold_hr import catalogue, rules
from twentyfold_hr.catalogue import ADVANCED_MODELING, LEADERSHIP, MODELING, NEGOTIATION, STORYTELLING, YEAR
from twentyfold_hr.domain import domain
from twentyfold_hr.models import (
    AdjustmentKind,
    Category,
    Course,
    CourseSession,
    DocumentKind,
    Employee,
    Enrollment,
    Expense,
    ExpenseStatus,
    Level,
    Practice,
)
from twentyfold_hr.playbook import steps
from twentyfold_hr.playbook.desk import HrDesk
from twentyfold_hr.rules import days
from twentyfold_hr.terms import ApprovalKind, Reason
from twentyfold_systems import spoken, spoken_weekday

_WILL_PAY = "If that session won't work, take the next one that does. I'll pay whatever the budget doesn't cover."


def _budget_left(desk: HrDesk) -> Decimal:
    """What is left of the training budget (KB-601)."""
    s, me = desk.s, desk.me
    desk.article("KB-601")
    desk.read("list_enrollments", "get_trips_and_expenses")
    seats = s.all(Enrollment, Enrollment.employee_id == me.id)
    spent = [e.budget_charge for e in seats if s.require(CourseSession, e.session_id).starts_on.year == YEAR]
    spent += [e.amount for e in s.all(Expense, Expense.employee_id == me.id, Expense.category == Category.EXAM_FEE)]
    return rules.training_budget(me.level, me.hire_date, YEAR) - sum(spent)


def _book(desk: HrDesk, session: CourseSession) -> None:
    fee, left = desk.s.require(Course, session.course_id).fee, _budget_left(desk)
    steps.enroll(desk, session, desk.computed(min(fee, left), f"the lower of the fee, {fee}, and the {left} left"))
    if fee > left:
        steps.adjust(desk, AdjustmentKind.TRAINING_SHARE, fee - left, f"the fee of {fee}, less the {left} left")


def _earlier_exam(s: Story, me: Employee) -> None:
    fee, day = cents(s.rng.randrange(165, 240, 5)), date(YEAR, 1, 20)
    s.add(
        Expense(
            employee_id=me.id,
            category=Category.EXAM_FEE,
            amount=fee,
            paid_amount=fee,
            status=ExpenseStatus.PAID,
            submitted_on=day,
        )
    )


@domain.scenario(
    variants=["budget_half_spent", "hired_in_march", "full_then_away", "approved", "rejected"], same_opening=[(4, 5)]
)
def book_course(s: Story, case: str) -> None:
    """A session that works, an approval if the course is dear, and a split of the fee if the budget is short."""
    boss = build.hire(s, Level.MANAGER)
    boss.rejects_training = case == "rejected"
    level = Level.ANALYST if case == "hired_in_march" else Level.CONSULTANT
    hired = date(YEAR, 1, 25) if s.twisted() else date(YEAR, 3, 1)
    me = build.hire(s, level, boss.office, manager=boss, hired=hired if case == "hired_in_march" else None)
    title = {"full_then_away": NEGOTIATION, "approved": LEADERSHIP, "rejected": LEADERSHIP}.get(case, ADVANCED_MODELING)
    sessions = build.upcoming(s, title)
    asked = chosen = sessions[0]
    if case != "hired_in_march":
        build.enrollment(
            s, me, build.session(s, NEGOTIATION if title != NEGOTIATION else MODELING, date(YEAR - 1, 11, 11))
        )
        build.enrollment(s, me, build.session(s, STORYTELLING, date(YEAR, 2, 10)))
    if case == "full_then_away" and s.twisted():
        build.enrollment(s, me, build.session(s, ADVANCED_MODELING, date(YEAR, 3, 10)))
    if case == "budget_half_spent" and not s.twisted():
        build.enrollment(s, me, build.session(s, MODELING, date(YEAR, 3, 10)), kept=Decimal("437.50"))
        _earlier_exam(s, me)
    elif case in ("full_then_away", "approved"):
        steps.fill(s, asked)
        chosen = sessions[1]
        if case == "full_then_away":
            build.absence(s, me, chosen.ends_on, chosen.ends_on + days(1))
            chosen = sessions[2]
    when = spoken_weekday(asked.starts_on)
    opening = {
        "budget_half_spent": (
            f"Sign me up for the financial modeling course on {when}. I've only done one course this year."
        ),
        "hired_in_march": f"I'm new, and keen to use my training budget: financial modelling on {when}, please.",
        "full_then_away": f"can i get on {title} on {when}?",
        "approved": f"I'd like to do {title}, starting {when}.",
        "rejected": f"Book me on {title} for {when}. {boss.name} already said yes in the corridor.",
    }[case]
    desk = HrDesk(s, me, opening, {"course dates": f"{title}, on {when}."}, wishes=_WILL_PAY)
    s.ask("course")
    if case == "hired_in_march":
        desk.finds_nothing("find_courses", query="financial modelling")
    s.call("find_courses", query="Financial Modeling" if title == ADVANCED_MODELING else title)
    if title == ADVANCED_MODELING:
        desk.look_alike(asked.id, build.upcoming(s, MODELING)[0].id)
    desk.article("KB-601")
    desk.read("get_leave")
    desk.confirm()
    if case == "full_then_away":
        desk.refused("enroll_in_course", employee_id=me.id, session_id=asked.id, budget_charge=catalogue.COURSES[title])
    if title == LEADERSHIP:
        desk.write("request_approval", kind=ApprovalKind.TRAINING, record_id=chosen.id, approver_id=boss.id)
    if case != "rejected":
        _book(desk, chosen)
        s.tag("hidden-catch")
    desk.close("R7.1", declined=[Reason.NOT_APPROVED] if case == "rejected" else [])


@domain.scenario(
    variants=["associate", "second_attempt", "renewal", "day_61"], tags=["multi-request"], same_opening=[(1, 3, 4)]
)
def certification(s: Story, case: str) -> None:
    """An exam fee and a bonus. The result on file, not the caller, says which exam it was and when."""
    me = build.hire(s, Level.ANALYST, practice=Practice.DATA)
    title, bonus = ("Cloud Architect Associate", 400) if case == "associate" else ("Cloud Architect Professional", 1250)
    age = ({"day_61": 47, "associate": 62} if s.twisted() else {"day_61": 61, "associate": 60}).get(case, 12)
    fee, sat = cents(s.rng.randrange(305, 395, 10)), s.today - days(age)
    held_before = case == "renewal" and not s.twisted()

    def result(day: date, outcome: str, paid: Decimal = fee) -> None:
        build.document(
            s, me, DocumentKind.EXAM_RESULT, day, f"{title}, sat on {spoken(day)}: {outcome}. Fee paid: ${paid}."
        )

    result(sat, "passed")
    build.enrollment(
        s, me, build.session(s, ADVANCED_MODELING if case == "renewal" else STORYTELLING, date(YEAR, 2, 10))
    )
    if case == "second_attempt":
        result(sat - days(30), "failed")
    elif case == "renewal":
        result(sat - days(730), "passed" if held_before else "failed", fee - 40)
        _earlier_exam(s, me)
    opening = {
        "associate": "Passed my Cloud Architect exam! Can I have the fee back, and the $1,250 bonus?",
        "second_attempt": "Got my Cloud Architect cert at the second go. Please claim both exam fees and the bonus.",
        "renewal": "I passed Cloud Architect Professional this month. Exam fee and certification bonus, please.",
        "day_61": (
            "I passed the Cloud Architect exam six or seven weeks ago and never claimed the fee or the bonus. "
            "Could you?"
        ),
    }[case]
    desk = HrDesk(s, me, opening, {"course dates": "It's all on the exam results that I uploaded."})
    desk.article("KB-603")
    desk.read("list_documents", "get_pay_records")
    left = _budget_left(desk)
    desk.confirm()
    s.tag("twist" if case in ("associate", "day_61") else "hidden-catch")
    if age > 60:
        desk.close(declined=[Reason.OUTSIDE_WINDOW])
        return
    due = cents(fee * Decimal("1.5")) if case == "second_attempt" else fee
    amount = desk.computed(min(due, left), f"the lower of the {due} due for the exams and the {left} left")
    desk.write("submit_expense", employee_id=me.id, category=Category.EXAM_FEE, amount=amount)
    desk.tell("I submitted {} for exam fees.", amount)
    if not held_before:
        steps.adjust(desk, AdjustmentKind.BONUS, cents(bonus), f"the bonus for {title}")
    desk.close("R7.1", declined=[Reason.NOT_ELIGIBLE] if held_before else [])
