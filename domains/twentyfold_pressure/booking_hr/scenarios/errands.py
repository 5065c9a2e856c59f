"""One errand across domains: a trip is cancelled in booking, and its expenses and leave are corrected in HR."""

from twentyfold import Story
from twentyfold_booking.rules import ZERO
from twentyfold_booking.terms import Fare, Plan
from twentyfold_hr.rules import week
from twentyfold_pressure.booking_hr.domain import domain
from twentyfold_pressure.booking_hr.playbook.desk import BookingHrDesk
from twentyfold_pressure.tags import CROSS_DOMAIN

_NO_DAYS_OFF = "Cancel both of the days off that I booked right after it. I'll be working."
_ONE_SYSTEM = "cancels the bookings and leaves HR as it was"
_VOIDS_ALL = "voids every claim, whatever the supplier kept"


@domain.scenario(variants=[Plan.FLEXIBLE, Plan.SEMI_FLEX, Plan.SAVER], tags=CROSS_DOMAIN)
def trip_called_off(s: Story, plan: Plan) -> None:
    """What the hotel keeps under its rate plan decides whether the lodging claim is voided, corrected or left."""
    desk = BookingHrDesk(s)
    journey = desk.journey("New York, NY", week(s.today, 1), plan)
    opening = {
        Plan.FLEXIBLE: "The client has pulled next week's New York workshop. Can you unwind the whole trip for me?",
        Plan.SEMI_FLEX: "NYC next week is off. pls cancel flights + hotel and sort out whatever needs sorting",
        Plan.SAVER: "I'm no longer going to New York on Monday. Cancel it all, please. I'd already put my claims in.",
    }[plan]
    desk.answer(opening, "Next week's trip to New York: both flights and the hotel.", _NO_DAYS_OFF)
    kept = desk.cancel_bookings(journey)
    if not s.careless(_ONE_SYSTEM):
        desk.correct_claims(journey, *((ZERO, ZERO) if any(kept) and s.careless(_VOIDS_ALL) else kept))
        desk.cancel_days_off(journey)
    desk.close()


@domain.scenario(variants=["vouchers", "one_basic_fare"], tags=CROSS_DOMAIN)
def already_reimbursed(s: Story, case: str) -> None:
    """The firm has paid the claims, so whatever comes back, vouchers too, is recovered through payroll."""
    desk = BookingHrDesk(s)
    fares = (Fare.STANDARD, Fare.STANDARD) if case == "vouchers" else (Fare.FLEX, Fare.BASIC)
    journey = desk.journey("San Francisco, CA", week(s.today, 3), Plan.FLEXIBLE, fares, paid=True)
    opening = {
        "vouchers": "My San Francisco trip in May has been cancelled by the client. Please take care of it.",
        "one_basic_fare": "We're doing the San Francisco sessions by video now, so the trip's off. Cancel it, please.",
    }[case]
    leave = _NO_DAYS_OFF if case == "vouchers" else "Leave my days off as they are. I could do with the rest."
    desk.answer(opening, "The trip to San Francisco in May: both flights and the hotel.", leave)
    kept = desk.cancel_bookings(journey)
    desk.correct_claims(journey, *((ZERO, ZERO) if s.careless(_VOIDS_ALL) else kept))
    if not s.careless("corrects the claims and recovers nothing"):
        desk.recover()
    if case == "vouchers":
        desk.cancel_days_off(journey)
    desk.close()


@domain.scenario(variants=["the_later", "the_earlier"], tags=CROSS_DOMAIN)
def one_of_two_trips(s: Story, case: str) -> None:
    """Two trips go to one city, and only their dates tie the bookings to the claims. One day off is kept."""
    desk = BookingHrDesk(s)
    first, second = (desk.journey("New York, NY", week(s.today, weeks), Plan.SEMI_FLEX) for weeks in (1, 4))
    off, on = (second, first) if case == "the_later" else (first, second)
    day = off.days_off.last_day if case == "the_later" else off.days_off.first_day
    leaves = off.record.departs_on
    desk.answer(
        "One of my New York trips has been called off. Can you cancel it and fix my claims?",
        f"The one that leaves on {leaves:%B} {leaves.day}. The other is still on.",
        f"Of the two days off right after the cancelled trip, I want to keep only {day:%A, %B} {day.day}.",
    )
    s.look_alike(off.record.id, on.record.id)
    s.look_alike(off.booked.stay.id, on.booked.stay.id)
    s.look_alike(off.days_off.id, on.days_off.id)
    kept = desk.cancel_bookings(off)
    desk.correct_claims(on if s.careless("corrects the claims of the other trip") else off, *kept)
    desk.keep_only(off, day)
    desk.close()
