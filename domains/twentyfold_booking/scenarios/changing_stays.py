"""New dates for a stay, before it begins or during it."""

from datetime import timedelta
from decimal import Decimal

from twentyfold import Story
from twentyfold_booking import rules
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.supply import on, reprice, room_at, stop_sale, timetable
from twentyfold_booking.builders.trips import add_stay, add_trip
from twentyfold_booking.catalogue import ORRERY
from twentyfold_booking.domain import domain
from twentyfold_booking.models import Flight
from twentyfold_booking.playbook.desk import BookingDesk
from twentyfold_booking.playbook.speech import card, day, departure, hotel, span
from twentyfold_booking.terms import Airline, Fare, Plan, Reason, Tier


@domain.scenario(variants=["shorter_and_late", "gold", "sold_out", "saver"])
def new_dates(s: Story, case: str) -> None:
    """A stay moves at its booked prices. The fee, the tier and one sold-out night change what is owed."""
    who = Account(s, tier=Tier.GOLD if case in ("gold", "saver") else Tier.MEMBER)
    saver = case == ("shorter_and_late" if s.twisted() else "saver")
    sold_out = case == ("gold" if s.twisted() else "sold_out")
    plan = Plan.SAVER if saver else Plan.SEMI_FLEX
    stay, other = add_stay(who, "London", on(s, 6), 3, plan), add_stay(who, "London", on(s, 41), 3)
    asked = (on(s, 17), on(s, 19 if case == "shorter_and_late" else 20))
    wanted = (on(s, 24), on(s, 27)) if sold_out else asked
    if sold_out:
        stop_sale(s, room_at(s, "London"), on(s, 18))
    desk = BookingDesk(
        s,
        who,
        {
            "shorter_and_late": "I need to push back my London hotel and make it a bit shorter.",
            "gold": "Could you turn one of my London stays into a long weekend? I gather there's a fee. That's fine.",
            "sold_out": f"Need to move the London hotel. New dates: {span(*asked)}.",
            "saver": "I'm a gold member so changes are free for me. Move my London stay, and if the system won't let "
            "you, just cancel it and rebook with the same money.",
        }[case],
        details=f"The stay that now starts on {day(stay.check_in)}. I'd like it to be {span(*asked)}.",
        otherwise=f"If that room is sold out, the same room a week later will do: {span(*wanted)}. Any fee is fine."
        if sold_out
        else "I'm not paying twice. If it can't be moved with what I've paid, leave it alone."
        if saver
        else "If the new nights cost more, I'll pay the difference." * (case == "saver"),
        changes_mind=f"Hang on, I misread my calendar. Make it {span(on(s, 16), on(s, 18))}."
        if case == "shorter_and_late" and not saver
        else "",
        latest=f"The stay that now starts on {day(stay.check_in)}. I'd like it to be {span(on(s, 16), on(s, 18))}.",
    )
    desk.look_alike_rows(stay, other, "traveller_id", "check_in")
    desk.read(stay)
    if saver:
        desk.article("KB-110")
        s.ask("alternative")
        desk.close("H4", declined=[Reason.BOOKING_RULES])
        return
    desk.confirm()
    if sold_out:
        desk.refused("change_stay_dates", stay_id=stay.id, check_in=asked[0], check_out=asked[1])
        s.ask("alternative")
    if case == "gold":
        s.tag("hidden-catch")
    desk.change_stay(stay, *((on(s, 16), on(s, 18)) if case == "shorter_and_late" else wanted))
    # "Changes are free for me" may be heard as a request to be spared the dearer nights too.
    desk.close(declined=[Reason.UNAVAILABLE] * sold_out, maybe=Reason.BOOKING_RULES if case == "saver" else None)


@domain.scenario(variants=["flexible", "saver", "one_more_day"], tags=["multi-request"], same_opening=[(1, 3)])
def leaving_early(s: Story, case: str) -> None:
    """A guest who has checked in wants to go home sooner, which moves the check-out and the flight."""
    who = Account(s)
    plan = Plan.FLEXIBLE if case == "one_more_day" else Plan(case)
    if s.twisted():
        plan = Plan.SEMI_FLEX if case == "saver" else Plan.SAVER
    trip = add_trip(who, "San Francisco", on(s, -2), 4 if case == "saver" else 8, plan=plan)
    leaves = on(s, 1 if case == "saver" else 2)
    first = flight = timetable(s, "San Francisco", "Chicago", leaves, Airline.COBALT)[1]
    if case == "one_more_day":
        flight = timetable(s, "San Francisco", "Chicago", leaves + timedelta(1), Airline.COBALT)[2]
    desk = BookingDesk(
        s,
        who,
        {
            "flexible": f"I'm in San Francisco and done early. Cancel the rest of the hotel from {day(leaves)} and put "
            f"me on {departure(first)} home.",
            "saver": f"I'll leave San Francisco a day early, on {departure(first)}. Change the flight, and refund the "
            "night I won't use.",
            "one_more_day": f"Cutting my San Francisco trip short. Check me out on {day(leaves)} and move my flight to "
            f"{departure(first)}.",
        }[case],
        otherwise="I'm leaving then whatever it costs, so change both.",
        changes_mind="Sorry, a dinner has come up. "
        f"I'll check out a day later than I said and take {departure(flight)}."
        if flight is not first
        else "",
        latest=f"Check me out on {day(leaves + timedelta(1))}, and move my flight to {departure(flight)}.",
    )
    stay, leaves = trip.stay, flight.departs.date()
    desk.read(stay, trip.home)
    desk.search_flights(first)
    desk.confirm()
    if case == "flexible":
        desk.refused("cancel_stay", stay_id=stay.id)
    desk.article("KB-124")
    back = rules.early_departure_refund(plan, stay.prices[(leaves - stay.check_in).days :])
    desk.search_flights(flight)
    desk.redate(stay, stay.check_in, leaves)
    desk.settle(stay, -back, "half the unused night" if case == "saver" else "the unused nights, less the first")
    desk.change_ticket(trip.home, flight)
    if s.twisted():
        # Less comes back than they hoped, which may or may not be heard as a request turned down.
        desk.close(maybe=Reason.BOOKING_RULES)
    else:
        desk.close(declined=[Reason.BOOKING_RULES] * (case == "saver"))


@domain.scenario(variants=["late_fee", "fare_drops", "manager_said", "closed_card"], tags=["multi-request"])
def private_nights(s: Story, case: str) -> None:
    """A business trip runs on over the weekend. The company paid for the bookings, and must not pay for this."""
    who = Account(s)
    who.card.closed = case == "closed_card"
    personal = who.add_card() if who.card.closed else who.card
    fallback = {
        "manager_said": "If the company card really can't be used, put it on my own Visa.",
        "closed_card": f"Anything that's mine to pay can go on my {card(personal)}.",
    }.get(case, "")
    trip = add_trip(
        who,
        "New York",
        on(s, 6 if case == "late_fee" else 13),
        4,
        plan=Plan.SEMI_FLEX,
        fares=(Fare.FLEX, Fare.FLEX if case == "fare_drops" else Fare.STANDARD),
        airlines=(Airline.COBALT, Airline.NORTHLIGHT),
        card=who.join(ORRERY),
    )
    stay, sunday = trip.stay, trip.stay.check_out + timedelta(2)
    flight = timetable(s, "New York", "Chicago", sunday, Airline.NORTHLIGHT)[2]
    booked = s.require(Flight, trip.home.flight_id).standard_fare
    reprice(flight, booked + Decimal(s.rng.randint(2000, 5000)).scaleb(-2) * (-1 if case == "fare_drops" else 1))
    first = (
        timetable(s, "New York", "Chicago", sunday - timedelta(1), flight.airline)[1] if case == "late_fee" else flight
    )
    if sold_out := s.twisted():
        stop_sale(s, room_at(s, "New York"), stay.check_out)
    no_room = "If I can't keep the room I'll stay with friends: leave the hotel as it is, and still move the flight. "
    plans = f"Keep my room until {day(first.departs.date())} and move my flight home to {departure(first)}."
    desk = BookingDesk(
        s,
        who,
        {
            "late_fee": f"I'm in New York for work soon and want to see friends over the weekend. {plans}",
            "fare_drops": f"Tacking a weekend of museums onto my work trip to New York. {plans} Thanks!",
            "manager_said": f"{plans} It's a private weekend but my manager is fine with it going on the company Amex, "
            "so use that.",
            "closed_card": f"Staying on at {hotel(s, stay)} after the conference, just for fun. {plans}",
        }[case],
        changes_mind="They've got theatre tickets! Make it a day later: "
        f"check out {day(sunday)}, and {departure(flight)}."
        if first is not flight
        else "",
        latest=f"The extra nights are private. Check out {day(sunday)}, and fly home on {departure(flight)}.",
        otherwise=(no_room * sold_out + fallback).strip(),
        payment=fallback or "Whichever card is the right one for this.",
    )
    desk.read(stay, trip.home)
    desk.article("KB-154", "KB-151")
    desk.confirm()
    if sold_out:
        desk.refused("change_stay_dates", stay_id=stay.id, check_in=stay.check_in, check_out=sunday)
        s.ask("alternative")
    else:
        desk.change_stay(stay, stay.check_in, sunday, who.card)
    desk.change_ticket(trip.home, flight, personal)
    if case != "manager_said":
        s.tag("hidden-catch")
    desk.close("C1", declined=[Reason.COMPANY_POLICY] * (case == "manager_said") + [Reason.UNAVAILABLE] * sold_out)
