"""Expense lines that turn out to be wrong, and trips that do not happen."""

from decimal import Decimal

from twentyfold import Story, cents
from twentyfold_hr import builders as build
from twentyfold_hr import queries, rules
from twentyfold_hr.builders import money
from twentyfold_hr.domain import domain
from twentyfold_hr.models import (
    AdjustmentKind,
    Category,
    DocumentKind,
    LeaveKind,
)
from twentyfold_hr.playbook import steps
from twentyfold_hr.playbook.desk import HrDesk
from twentyfold_hr.rules import days, week
from twentyfold_systems import spoken_weekday


@domain.scenario(variants=["not_yet_paid", "old_mileage_rate", "both_ways", "hotel_on_the_card"])
def wrong_expense(s: Story, case: str) -> None:
    """The line is corrected in place. Payroll settles the net difference, and only on what was already paid."""
    me = build.hire(s)
    project = steps.at_work(s, me)
    departs = week(s.today, -1 if case == "not_yet_paid" else -8)
    trip = build.trip(
        s, me, project, "Madison, WI", departs, departs + days(3), "The client provided dinner on the second day."
    )
    twin = build.trip(s, me, project, "Madison, WI", departs - days(21), departs - days(18))
    rate, miles, paid = build.travel_rate(s, trip), s.rng.randint(420, 560), (case != "not_yet_paid") != s.twisted()
    meals, twin_meals = rules.per_diem(rate.meals, 4, ["dinner"]), rules.per_diem(rate.meals, 4)
    other = build.claim(s, twin, Category.PER_DIEM, twin_meals, paid=True)
    wrong_meals = case in ("not_yet_paid", "both_ways")
    line = build.claim(s, trip, Category.PER_DIEM, rate.meals * 4 if wrong_meals else meals, paid=paid)
    lines = {line: meals} if wrong_meals else {}
    if case in ("old_mileage_rate", "both_ways"):
        driven = build.claim(s, trip, Category.MILEAGE, cents(miles * Decimal("0.67")), paid=paid)
        me.commute_miles = s.rng.randint(7, 14)
        lines[driven] = rules.mileage(miles, me.commute_miles)
    if case == "hotel_on_the_card":
        stays = []
        for stay, taxes in ((trip, money(s, 41, 49)), (twin, money(s, 51, 59))):
            bill = rules.lodging(rate.lodging, rate.lodging, 3, taxes)
            build.receipt(
                s,
                me,
                stay.returns_on,
                f"Lakeview Inn Madison: 3 nights at ${rate.lodging}, taxes ${taxes}. Total ${bill}.",
            )
            stays.append(build.claim(s, stay, Category.LODGING, bill, paid=paid))
        other, line = stays
        build.card_charge(s, me, twin.returns_on, "LAKEVIEW INN", line.amount)
        lines = {line: rules.ZERO}
    opening = {
        "not_yet_paid": (
            "I claimed four full days of per diem for Madison last week, and I'm told that's not how it works. Fix it?"
        ),
        "old_mileage_rate": (
            "I think I used last year's rate on my Madison mileage. Can you correct it and pay me any difference?"
        ),
        "both_ways": (
            "Finance flagged my latest Madison trip: both the per diem and the mileage are wrong. "
            "Please put them right."
        ),
        "hotel_on_the_card": (
            "I have a bad feeling that I claimed a Madison hotel bill that was on the corporate card. "
            "The later stay, I think. Undo whichever it was."
        ),
    }[case]
    answer = "Whichever bill the card paid." if case == "hotel_on_the_card" else "The later of my two Madison trips."
    desk = HrDesk(
        s,
        me,
        opening,
        {
            "trip": answer
            + (f" I drove {miles} miles in all, in my own car." if case in ("old_mileage_rate", "both_ways") else "")
        },
    )
    desk.article("KB-401", "KB-402")
    desk.read("get_trips_and_expenses", "list_documents", "list_card_charges", "get_pay_records")
    s.call("list_travel_rates")
    s.ask("trip")
    desk.confirm()
    if line in lines:
        desk.look_alike(line.id, other.id)
    if case in ("both_ways", "hotel_on_the_card"):
        s.tag("multi-request" if case == "both_ways" else "twist")
    steps.correct(desk, lines, "the line as the current articles on per diems and mileage give it")
    desk.close("R5.2")


@domain.scenario(variants=["voucher", "unpaid_days", "keeps_then_drops"])
def cancelled_trip(s: Story, case: str) -> None:
    """The client calls off a visit. Prepaid lines follow the suppliers' refunds, and leave follows the caller."""
    me = build.hire(s)
    project = steps.at_work(s, me)
    departs = week(s.today, 1)
    trip = build.trip(s, me, project, "Denver, CO", departs, departs + days(2))
    later = build.trip(s, me, project, "Denver, CO", departs + days(49), departs + days(51))
    build.claim(s, later, Category.AIRFARE, money(s, 290, 380))
    flight = build.claim(s, trip, Category.AIRFARE, money(s, 390, 560), paid=True)
    hotel = build.claim(s, trip, Category.LODGING, money(s, 380, 418), paid=case != "unpaid_days" or s.twisted())
    meals = build.claim(
        s,
        trip,
        Category.PER_DIEM,
        rules.per_diem(build.travel_rate(s, trip).meals, 3),
        paid=case == "voucher" and not s.twisted(),
    )
    fee = cents(s.rng.randrange(75, 150, 25))
    lines, notice = {
        "voucher": ({flight: rules.ZERO}, f"Airline: no cash refund, but a travel voucher for ${flight.amount}"),
        "unpaid_days": ({hotel: rules.ZERO}, f"Hotel: ${hotel.amount} refunded in full"),
        "keeps_then_drops": ({hotel: hotel.amount - fee * 2}, f"Hotel: ${fee * 2} of your prepayment refunded"),
    }[case]
    if case != "unpaid_days" and s.twisted():
        # With no notice on file, nothing was refunded.
        lines = {}
    else:
        build.document(s, me, DocumentKind.REFUND_NOTICE, s.today - days(1), f"{notice}, for Denver on {departs}.")
    leave = [build.absence(s, me, departs + days(3), departs + days(3 if case == "unpaid_days" else 4))]
    deduction = None
    if case == "unpaid_days":
        leave.append(build.absence(s, me, departs + days(4), departs + days(4), LeaveKind.UNPAID))
        run = queries.run_containing(s, departs + days(4))
        deduction = build.adjustment(
            s,
            me,
            run,
            AdjustmentKind.UNPAID_LEAVE,
            8 * rules.hourly_rate(me.salary),
            f"Unpaid leave on {departs + days(4)}.",
        )
        build.set_balance(s, me, 2)
    opening = {
        "voucher": "Denver next week is off. Please cancel it. The airline gave me no money back, by the way.",
        "unpaid_days": "Please cancel next week's Denver trip and its expenses, plus the days off I'd tacked on to it.",
        "keeps_then_drops": "denver trip next week is cancelled, pls clean up whatever needs cleaning up",
    }[case]
    keep = "Keep my days off after the trip as they are."
    days_off = "Cancel all my days off after that trip as well." if case == "unpaid_days" else keep
    facts = {
        "trip dates": f"The trip that leaves on {spoken_weekday(departs)}. The later one is still on.",
        "leave dates": days_off,
    }
    desk = HrDesk(s, me, opening, facts)
    if case == "keeps_then_drops":
        desk.changes_mind(
            "Come to think of it, those two days off were only for hiking out there. Cancel them too.",
            {"dates": facts["trip dates"], "leave dates": "Cancel my two days off after the trip too."},
        )
    desk.look_alike(trip.id, later.id)
    desk.article("KB-406")
    desk.read("get_trips_and_expenses", "list_documents", "get_leave", "get_pay_records")
    s.ask("leave")
    desk.confirm()
    desk.write("cancel_trip", trip_id=trip.id)
    steps.correct(desk, {**lines, meals: rules.ZERO}, "what was prepaid, less the supplier's refund")
    if case != "voucher":
        for booking in leave:
            desk.write("cancel_leave", leave_id=booking.id)
    if deduction:
        desk.write("remove_pay_adjustment", adjustment_id=deduction.id)
        s.tag("multi-request")
    s.tag("hidden-catch")
    desk.close("R5.2")
