"""New expense claims."""

from twentyfold import Story
from twentyfold_hr import builders as build
from twentyfold_hr import catalogue, rules
from twentyfold_hr.builders import money
from twentyfold_hr.domain import domain
from twentyfold_hr.models import (
    Category,
    Level,
)
from twentyfold_hr.playbook import steps
from twentyfold_hr.playbook.desk import HrDesk
from twentyfold_hr.rules import days, week
from twentyfold_hr.terms import ApprovalKind, Reason


@domain.scenario(variants=["day_45", "day_46", "lead_is_away", "rejected"], same_opening=[(3, 1, 2, 4)])
def late_claim(s: Story, case: str) -> None:
    """An old trip's claim may need an approval first, from an approver who has to be worked out."""
    me, lead = build.hire(s), build.hire(s, Level.MANAGER)
    project = build.project(s, catalogue.AIRLINE, "Network review", lead)
    project.rejects_late_claims = case == "rejected"
    build.grant(s, build.assign(s, me, project))
    age = {"day_45": 45, "day_46": 46}.get(case, s.rng.choice([53, 60, 67]))
    trip = build.trip(s, me, project, "Seattle, WA", s.today - days(age + 2), s.today - days(age))
    fare = money(s, 44, 79)
    build.receipt(s, me, trip.departs_on, f"Taxi in Seattle: ${fare}.")
    off = week(s.today, 0 if case == "lead_is_away" else 1)
    build.absence(s, lead, off, off + days(2))
    opening = {
        "day_45": "I never claimed for Seattle, about two months ago. Per diem and one taxi. Am I too late?",
        "day_46": "Please claim my per diem and the taxi for Seattle. It was only a month or so ago.",
        "lead_is_away": (
            "Found an old taxi receipt from Seattle and realised I never did the per diem either. Can you do both?"
        ),
        "rejected": (
            f"Late claim for Seattle, per diem and taxi. {lead.name} will sign off, and if not just ask somebody else."
        ),
    }[case]
    desk = HrDesk(
        s, me, opening, {"trip": "Per diem and that one taxi, nothing else. No meals were provided."}, others=[lead]
    )
    desk.article("KB-404", "KB-401", "KB-402")
    desk.read("get_trips_and_expenses", "list_assignments", "list_documents", "list_card_charges", "get_leave")
    s.call("list_travel_rates")
    desk.confirm()
    if age > 45:
        desk.read("get_leave", "get_employee", who=lead)
        approver = lead.manager_id if case == "lead_is_away" else lead.id
        desk.write("request_approval", kind=ApprovalKind.LATE_EXPENSE, record_id=trip.id, approver_id=approver)
    if case == "lead_is_away":
        s.tag("hidden-catch")
    if case == "rejected":
        desk.close("R5.2", declined=[Reason.NOT_APPROVED])
        return
    rate = build.travel_rate(s, trip).meals
    steps.submit(
        desk, trip, Category.PER_DIEM, rules.per_diem(rate, 3), f"three days at {rate}, the first and last at 75%"
    )
    steps.submit(desk, trip, Category.GROUND, fare, "the one taxi receipt")
    desk.close("R5.2")
