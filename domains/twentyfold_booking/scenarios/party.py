"""A family's flight is cancelled, and there are too few seats to keep them together."""

from twentyfold import Story
from twentyfold_booking import rules
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.supply import on, schedule
from twentyfold_booking.builders.trips import add_stay, add_ticket
from twentyfold_booking.domain import domain
from twentyfold_booking.models import ClaimKind, FlightStatus
from twentyfold_booking.playbook.desk import BookingDesk
from twentyfold_booking.playbook.speech import day
from twentyfold_booking.queries import seats_left
from twentyfold_booking.rules import LOST_NIGHT_LIMIT
from twentyfold_booking.terms import Airline, Cause, Fare, Plan, Reason

# Days after the cancelled flight, local hour and seats. An evening flight lands the next morning.
SEATS = ((0, 8, 1), (0, 12, 0), (0, 19, 1), (1, 8, 0), (1, 19, 5))


@domain.scenario(variants=["one_lapsed", "one_unaffected", "tomorrow"], tags=["deep", "hidden-catch", "multi-request"])
def stranded_party(s: Story, case: str) -> None:
    """Four travellers take the last seats in turn. Who gets which decides their hotel nights, claims and assistance."""
    caller = Account(s)
    days = 1 if case == "tomorrow" else 3
    old = schedule(s, "Chicago", "Lisbon", on(s, days), hour=7)
    old.status = FlightStatus.CANCELLED
    old.cause = {"one_lapsed": Cause.CREW, "one_unaffected": Cause.TECHNICAL}.get(case, Cause.WEATHER)
    if case == "one_unaffected" and s.twisted():
        old.cause = Cause.AIR_TRAFFIC
    running = schedule(s, "Chicago", "Lisbon", on(s, days), Airline.COBALT, hour=6)
    flights = []
    for later, hour, seats in SEATS:
        flights.append(schedule(s, "Chicago", "Lisbon", on(s, days + later), hour=hour))
        flights[-1].allotment = seats
    wheelchairs = {"one_lapsed": (2,), "one_unaffected": (0, 3)}.get(case, (0, 1))
    lapsed = 1 if case == ("tomorrow" if s.twisted() else "one_lapsed") else None
    left_out = 0 if case == "one_unaffected" else lapsed
    party = []
    for place in range(4):
        who = Account(s, wheelchair=place in wheelchairs)
        who.delegate_to(caller, on(s, -1 if place == lapsed else 40 * place))
        flight = running if (case, place) == ("one_unaffected", 0) else old
        ticket = add_ticket(who, flight, Fare.BASIC if place % 2 else Fare.STANDARD)
        # One of them was to spend the first night with friends.
        starts = days + (place == 3 and case != "one_unaffected")
        card = who.add_card(closed=True) if (case, place) == ("one_lapsed", 2) else None
        share = 45 if (case, place) == ("one_unaffected", 2) else 0
        stay = add_stay(who, "Lisbon", on(s, starts), 4, Plan.SAVER, card=card, voucher_share=share, points_share=share)
        party.append((who, ticket, stay))
    names = "; ".join(f"{who.traveller.name} ({who.traveller.email})" for who, *_ in party)
    desk = BookingDesk(
        s,
        caller,
        {
            "one_lapsed": "I organise the travel for our family, and Northlight has cancelled on us.",
            "one_unaffected": "Help! Four of my relatives are off to a wedding and I'm hearing of a cancelled flight.",
            "tomorrow": "Storm warning, flight cancelled, and four in-laws ringing me about it.",
        }[case]
        + f" It's Chicago to Lisbon on {day(on(s, days))}. Put each one whose flight is cancelled on the earliest "
        f"Northlight flight that has a seat, that day or later. They can split up. Give out seats in this order: "
        f"{names}.",
        otherwise="Skip anyone you can't move, and hold no seat for them. Do the others in the order I gave.",
        changes_mind=f"Wait, {party[2][0].traveller.name} is giving a speech and must get the first seat. "
        "The others follow "
        "in the order I gave."
        if case == "tomorrow"
        else "",
        latest=f"The earliest Northlight flight with a seat for each, with {party[2][0].traveller.name} first and "
        "the others in the order I gave.",
    )
    for place, (who, ticket, stay) in enumerate(party):
        s.call("find_travellers", query=who.traveller.email)
        if place == lapsed:
            s.call("get_traveller", traveller_id=who.id)
        else:
            desk.review(who)
            desk.read(ticket, stay)
    s.computed(on(s, days + 1), "the next day, since the first has too few seats")
    for flight in flights:
        desk.search_flights(flight)
    desk.article("KB-120")
    desk.confirm()
    for place in (n for n in ((2, 0, 1, 3) if case == "tomorrow" else range(4)) if n != left_out):
        _, ticket, stay = party[place]
        new = next(flight for flight in flights if seats_left(s, flight))
        desk.move_ticket(ticket, new)
        if new.arrives.date() > stay.check_in:
            lost = desk.computed(
                -desk.redate(stay, new.arrives.date(), stay.check_out), "the price of the nights dropped"
            )
            desk.give_back(stay, lost)
            if old.cause in rules.AIRLINE_FAULT:
                desk.claim(ticket, ClaimKind.LOST_NIGHT, min(lost, LOST_NIGHT_LIMIT))
    desk.close("G2", declined=[Reason.NOT_AUTHORISED] * (lapsed is not None))
