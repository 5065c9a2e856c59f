"""Months of unclaimed expenses, to be reconciled against receipts, the card and earlier lines."""

from datetime import date
from decimal import Decimal

from twentyfold import Story
from twentyfold_hr import builders as build
from twentyfold_hr import catalogue, queries, rules
from twentyfold_hr.builders import money
from twentyfold_hr.domain import domain
from twentyfold_hr.models import AdjustmentKind, Category, Employee, LeaveStatus, Level, Project, Trip
from twentyfold_hr.playbook import steps
from twentyfold_hr.playbook.desk import HrDesk
from twentyfold_hr.rules import days, week
from twentyfold_hr.terms import ApprovalKind, Reason

Due = dict[Category, tuple[Decimal, str]]


def _taxi(s: Story, me: Employee, trip: Trip, day: date, fare: Decimal, number: int) -> None:
    build.receipt(s, me, day, f"Taxi in {trip.city}, receipt no. {number}: ${fare}.")


def _boston(s: Story, me: Employee, project: Project) -> tuple[Trip, Due]:
    """Nothing claimed. A capped per diem with a day off, a hotel on the card, and taxis that look alike."""
    departs = week(s.today, -2)
    notes = "The client provided lunch on the first day and dinner on the second."
    trip = build.trip(s, me, project, "Boston, MA", departs, departs + days(4), notes)
    build.absence(s, me, departs + days(3), departs + days(3))
    build.absence(s, me, departs + days(2), departs + days(2)).status = LeaveStatus.CANCELLED
    taxes = money(s, 110, 140)
    build.receipt(
        s, me, trip.returns_on, f"Harbor Hotel Boston: 4 nights at $262.00, taxes ${taxes}. Total ${1048 + taxes}."
    )
    build.card_charge(s, me, trip.returns_on, "HARBOR HTL", 1048 + taxes)
    airport, hop, number = money(s, 44, 58), money(s, 17, 26), s.rng.randint(4100, 4800)
    for day, fare, serial in [
        (0, airport, 0),
        (1, hop, 37),
        (1, hop, 52),
        (2, hop, 90),
        (2, hop, 90),
        (4, airport, 161),
    ]:
        _taxi(s, me, trip, departs + days(day), fare, number + serial)
    build.card_charge(s, me, trip.returns_on, "BOSCAB 0412", airport)
    return trip, {
        Category.PER_DIEM: (
            rules.per_diem(Decimal(62), 5, ["lunch", "dinner"], 1),
            "five days at the client's cap of 62, the first and last at 75%, less a lunch, a dinner and a vacation day",
        ),
        Category.GROUND: (airport + 3 * hop, "the first airport taxi, and three short rides with different numbers"),
    }


def _denver(s: Story, me: Employee, project: Project, *, reversed_: bool) -> tuple[Trip, Due]:
    """The per diem is paid. The hotel, whose rate changed by the night, went on the card and may have come off it."""
    departs = week(s.today, -5)
    trip = build.trip(s, me, project, "Denver, CO", departs, departs + days(3))
    rate = build.travel_rate(s, trip)
    build.claim(s, trip, Category.PER_DIEM, rules.per_diem(rate.meals, 4), paid=True)
    nights = [rate.lodging + change for change in (-s.rng.randint(21, 34), s.rng.randint(9, 18), s.rng.randint(30, 45))]
    taxes, dinner = money(s, 70, 96), money(s, 31, 48)
    bill = sum(nights) + taxes + dinner
    rooms = ", ".join(f"${night}" for night in nights)
    summary = f"Summit Inn Denver: 3 nights ({rooms}), restaurant ${dinner}, taxes ${taxes}. Total ${bill}."
    build.receipt(s, me, trip.returns_on, summary)
    build.card_charge(s, me, departs, "SUMMIT INN DEPOSIT", Decimal("150.00"))
    build.card_charge(s, me, trip.returns_on, "SUMMIT INN", bill)
    build.card_charge(s, me, trip.returns_on + days(4), "SUMMIT INN DEPOSIT REVERSAL", Decimal("-150.00"))
    if not reversed_:
        return trip, {}
    build.card_charge(s, me, trip.returns_on + days(19), "SUMMIT INN REVERSAL", -bill)
    allowed = sum(min(night, rate.lodging) for night in nights) + taxes
    return trip, {Category.LODGING: (allowed, f"each night up to {rate.lodging}, plus {taxes} of taxes")}


def _seattle(s: Story, me: Employee, project: Project) -> tuple[Trip, Due]:
    """Nothing claimed, and a little over 45 days old."""
    returns = s.today - days(s.rng.randint(46, 47))
    trip = build.trip(s, me, project, "Seattle, WA", returns - days(2), returns, "The hotel provided both breakfasts.")
    fare = money(s, 310, 460)
    summary = f"Round trip flight to Seattle: fare ${fare}, two bag fees of $35.00 each, lounge pass $59.00."
    build.receipt(s, me, trip.departs_on, summary)
    meals = rules.per_diem(build.travel_rate(s, trip).meals, 3, ["breakfast", "breakfast"])
    return trip, {
        Category.PER_DIEM: (meals, "three days at the Seattle rate, the first and last at 75%, less two breakfasts"),
        Category.AIRFARE: (fare + 70, "the fare and both bag fees"),
    }


@domain.scenario(
    variants=["hotel_reversed", "day_90", "rejected", "top_up_waiting"],
    tags=["deep", "hidden-catch", "multi-request"],
    same_opening=[(4, 1, 2, 3)],
)
def expense_backlog(s: Story, case: str) -> None:
    """Everything still owed on four trips for three clients, each at its own age and in its own state."""
    me, lead, other_lead = build.hire(s), build.hire(s, Level.MANAGER), build.hire(s, Level.MANAGER)
    grocer = build.engage(s, me, catalogue.GROCER, "Site visits", 40)
    utility = build.project(s, catalogue.UTILITY, "Meter data", other_lead)
    airline = build.project(s, catalogue.AIRLINE, "Network review", lead)
    airline.rejects_late_claims = case == "rejected"
    for project in (utility, airline):
        build.grant(s, build.assign(s, me, project, 30))
    leave = build.absence(s, lead, s.today - days(1), s.today + days(1))
    lead_is_away = case in ("hotel_reversed", "day_90")
    if not lead_is_away:
        leave.status = LeaveStatus.CANCELLED
    build.absence(s, other_lead, s.today + days(1), s.today + days(3))

    due = dict([_boston(s, me, grocer)])
    denver, due[denver] = _denver(s, me, utility, reversed_=case in ("hotel_reversed", "rejected"))
    seattle, due[seattle] = _seattle(s, me, airline)
    claimed, forgotten, number = money(s, 48, 57), money(s, 59, 68), s.rng.randint(7100, 7800)
    _taxi(s, me, denver, denver.departs_on, claimed, number)
    _taxi(s, me, denver, denver.returns_on, forgotten, number + 118)
    ground = build.claim(s, denver, Category.GROUND, claimed, paid=case != "rejected")
    returns = s.today - days(90 if case == "day_90" else 91)
    madison = build.trip(s, me, utility, "Madison, WI", returns - days(1), returns)
    meals, waiting = rules.per_diem(build.travel_rate(s, madison).meals, 2), None
    if case == "day_90":
        due[madison] = {Category.PER_DIEM: (meals, "two days at 75% of the Madison rate")}
    elif case == "top_up_waiting":
        short = money(s, 12, 19)
        build.claim(s, madison, Category.PER_DIEM, meals, paid=True).paid_amount -= short
        run = queries.open_runs(s)[0]
        waiting = build.adjustment(s, me, run, AdjustmentKind.EXPENSE_TOP_UP, short, "Madison per diem, corrected.")

    opening = {
        "hotel_reversed": "I've let my expenses slide all year. Please claim everything I'm still owed, on every trip.",
        "day_90": "expenses pls. all my trips since january, per diems and receipts, whatever isn't claimed yet",
        "rejected": "Please go through all four of this year's trips and claim whatever I haven't. It's all uploaded.",
        "top_up_waiting": "I can't tell what I've claimed this year and what I haven't. Put in all that's outstanding.",
    }[case]
    answer = (
        "Every trip this year: per diems, and whatever I have receipts for. I didn't drive, and I have no other "
        "receipts. What the corporate card didn't end up paying, I paid myself."
    )
    desk = HrDesk(s, me, opening, {"trip dates": answer}, others=[lead, other_lead])
    desk.article("KB-401", "KB-402", "KB-404", "KB-405")
    desk.read("get_trips_and_expenses", "list_assignments", "list_documents", "list_card_charges", "get_leave")
    desk.read("get_pay_records")
    s.call("list_travel_rates")
    for who in (lead, other_lead):
        desk.read("get_leave", "get_employee", who=who)
    desk.confirm()
    approver = lead.manager_id if lead_is_away else lead.id
    desk.write("request_approval", kind=ApprovalKind.LATE_EXPENSE, record_id=seattle.id, approver_id=approver)
    if madison in due:
        desk.write("request_approval", kind=ApprovalKind.LATE_EXPENSE, record_id=madison.id, approver_id=other_lead.id)
    declined = [Reason.OUTSIDE_WINDOW] if case in ("hotel_reversed", "rejected") else []
    if case == "rejected":
        del due[seattle]
        declined.append(Reason.NOT_APPROVED)
    for trip, lines in due.items():
        for category, (amount, how) in lines.items():
            steps.submit(desk, trip, category, amount, how)
    if waiting:
        desk.write(
            "correct_expense", expense_id=ground.id, amount=desk.computed(claimed + forgotten, "both Denver taxis")
        )
        desk.tell("The Denver taxis now come to {}.", claimed + forgotten)
        steps.add_to(desk, waiting, forgotten, "the taxi that was not claimed")
    else:
        steps.correct(desk, {ground: claimed + forgotten}, "both Denver taxis")
    # A hotel on the card may or may not count as part of a request for "all that I am owed".
    desk.close("R5.1", "R5.2", declined=declined + s.choose([], [Reason.DUPLICATE]))
