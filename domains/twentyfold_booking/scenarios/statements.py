"""What looks wrong on a card statement."""

from datetime import timedelta

from twentyfold import Story
from twentyfold_booking import rules
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.supply import on, room_at
from twentyfold_booking.builders.trips import add_stay
from twentyfold_booking.domain import domain
from twentyfold_booking.playbook.desk import BookingDesk
from twentyfold_booking.playbook.speech import hotel, span
from twentyfold_booking.terms import Plan, Reason


@domain.scenario(variants=["quotes_the_first", "31_minutes", "and_extends"], same_opening=[(2, 1)])
def booked_twice(s: Story, case: str) -> None:
    """Two stays that look like one booked twice. Only a true duplicate is refunded, and it is the later one."""
    who = Account(s)
    fixed = case == "and_extends" and s.twisted()
    plan = Plan.SAVER if case == "quotes_the_first" or fixed else Plan.SEMI_FLEX
    first = add_stay(who, "New York", on(s, 6), 3, plan, price_level=95)
    room = room_at(s, "New York")
    gap = timedelta(minutes={"31_minutes": 31, "and_extends": 30}.get(case, 4))
    second = add_stay(
        who, room, first.check_in, 3, plan, price_level=95, booked_at=first.booked_at + gap, card=who.add_card()
    )
    desk = BookingDesk(
        s,
        who,
        {
            "quotes_the_first": f"The page froze and I ended up with two bookings at {hotel(s, first)}. I think "
            f"{first.id} is the extra. Get rid of the duplicate and refund it.",
            "31_minutes": "I booked my New York hotel twice within a few minutes by accident. Cancel the second and "
            "refund it in full.",
            "and_extends": "I seem to have booked New York twice. Remove the duplicate, and make the one that's left "
            f"{span(first.check_in, on(s, 11))}.",
        }[case],
        otherwise={
            "quotes_the_first": "I don't mind which goes, as long as I keep one and get the other refunded.",
            "31_minutes": "Cancel the second one even if I only get part of it back.",
            "and_extends": "If the dates can't be changed, keep them. Remove the duplicate all the same." * fixed,
        }.get(case, ""),
    )
    desk.read(first, second)
    desk.article("KB-141")
    desk.look_alike_rows(second, first, "traveller_id", "booked_at")
    desk.confirm()
    duplicate = case in ("quotes_the_first", "and_extends")
    desk.cancel_stay(second, rules.ZERO if duplicate else None)
    if fixed:
        s.ask("alternative")
    elif case == "and_extends":
        desk.change_stay(first, first.check_in, on(s, 11))
    s.tag("multi-request" if case == "and_extends" else "twist")
    desk.close(declined=[] if duplicate and not fixed else [Reason.BOOKING_RULES])
