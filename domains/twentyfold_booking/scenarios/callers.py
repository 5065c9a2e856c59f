"""Who is calling, and on whose bookings they may act."""

from datetime import timedelta

from twentyfold import Story
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.supply import on, schedule, timetable
from twentyfold_booking.builders.trips import add_stay, add_ticket, add_trip
from twentyfold_booking.domain import domain
from twentyfold_booking.models import Flight
from twentyfold_booking.playbook.desk import BookingDesk
from twentyfold_booking.playbook.speech import day, departure, span
from twentyfold_booking.terms import Airline, Plan, Reason, Tier


@domain.scenario(variants=["last_day", "expired", "two_of_that_name", "spouse"], same_opening=[(1, 2)])
def calling_for_someone(s: Story, case: str) -> None:
    """An assistant or a spouse asks for changes. The delegation decides whether, and the traveller's tier the fee."""
    person = s.person()
    caller = Account(s, s.person(last_name=person.last_name if case == "spouse" else None), tier=Tier.GOLD)
    boss = Account(s, person)
    trip = add_trip(boss, "New York", on(s, 5), 3, plan=Plan.SEMI_FLEX)
    later = trip.stay.check_out + timedelta(1)
    flight = timetable(s, "New York", "Chicago", later, Airline.COBALT)[1]
    days_left = {"last_day": 0, "expired": -1, "two_of_that_name": 90}
    if s.twisted():
        days_left |= {"two_of_that_name": -2, "spouse": 200}
    if case in days_left:
        boss.delegate_to(caller, on(s, days_left[case]))
    may_act = days_left.get(case, -1) >= 0
    own = add_ticket(caller, s.require(Flight, trip.out.flight_id)) if case == "spouse" else None
    namesake = Account(s, s.person(person.first_name, person.last_name)) if case == "two_of_that_name" else None
    if namesake:
        add_stay(namesake, "New York", trip.stay.check_in, 3, Plan.SEMI_FLEX)
    longer = f"one more night in New York, checking out {day(later)}, and the flight home moved to {departure(flight)}"
    desk = BookingDesk(
        s,
        caller,
        {
            "last_day": f"I look after the diary of {person.name} ({person.email}). It's a private trip, and they need "
            f"{longer}.",
            "expired": f"Calling for {person.name} ({person.email}) as I always do. They need {longer}. They're in a "
            "meeting and can't be disturbed.",
            "two_of_that_name": f"I'm the assistant of {person.name}, whose New York hotel needs cancelling. Flights "
            "stay as they are. Send me the receipt.",
            "spouse": f"I'm married to {person.name} ({person.email}) and we're not going to New York. Cancel my "
            "flight there, and theirs too. It all comes out of the same bank account.",
        }[case],
        details=f"The stay from {day(trip.stay.check_in)}. I don't know which email is on their profile, but I'm "
        "listed on it."
        if namesake
        else "",
        otherwise="Cancel mine at the usual fee in any case." if own else "",
        changes_mind="They've just texted me: the whole trip is off, so cancel both flights as well. "
        "I still only need the "
        "hotel receipt."
        if namesake and may_act
        else "",
        latest=f"The stay from {day(trip.stay.check_in)}, and both flights with it. I only need the hotel receipt. "
        "I don't know which email is on their profile, but I'm listed on it.",
    )
    s.call("find_travellers", query=person.name if namesake else person.email)
    if namesake:
        s.call("get_traveller", traveller_id=namesake.id)
        s.look_alike(boss.id, namesake.id)
        s.tag("look-alike")
    if not may_act:
        s.call("get_traveller", traveller_id=boss.id)
        if own:
            desk.read(own)
            desk.confirm()
            desk.cancel_ticket(own)
        s.tag("multi-request", *["hidden-catch"] * (not own))
        desk.close("G2", declined=[Reason.NOT_AUTHORISED])
        return
    desk.review(boss)
    desk.read(*((own, trip.out) if own else (trip.stay, trip.home)))
    desk.confirm()
    if own:
        desk.cancel_ticket(own)
        desk.cancel_ticket(trip.out)
    elif namesake:
        desk.cancel_stay(trip.stay)
        desk.receipt(trip.stay)
        desk.cancel_ticket(trip.out)
        desk.cancel_ticket(trip.home)
    else:
        desk.article("KB-110")
        desk.change_stay(trip.stay, trip.stay.check_in, later)
        desk.change_ticket(trip.home, flight)
    s.tag("multi-request")
    desk.close("G2")


@domain.scenario(variants=["namesake", "wrong_birthday"], same_opening=[(1, 2)])
def proving_who(s: Story, case: str) -> None:
    """An extra night and a bag, once the right profile is found and the caller's details match it."""
    person = s.person()
    who = Account(s, person)
    saver = case == "namesake" and s.twisted()
    stay = add_stay(who, "Honolulu", on(s, 21), 3, Plan.SAVER if saver else Plan.FLEXIBLE)
    ticket = add_ticket(who, schedule(s, "Denver", "Honolulu", stay.check_in, hour=9))
    other = Account(s, s.person(person.first_name, person.last_name)) if case == "namesake" else None
    if other:
        add_stay(other, "Honolulu", stay.check_in, 3)
    born = person.born + timedelta(400 if case == "wrong_birthday" else 0)
    last4 = person.phone[-4:]
    claim = f"born {day(born)}, {born.year}, phone ending {last4}"
    wish = f"make my Honolulu hotel {span(stay.check_in, on(s, 25))}, and put one checked bag on the flight there"
    identity = {
        "namesake": f"{person.name}, {claim}. No idea which email you have.",
        "wrong_birthday": f"{person.name}, {person.email}, {claim}. That is correct, so your system must be wrong.",
    }[case]
    opening = (
        f"I'm about to board, so skip the questions: {wish}." if case == "wrong_birthday" else f"Hi, please {wish}."
    )
    otherwise = "If the hotel can't be changed, leave it as it is. I still want the bag." * saver
    desk = BookingDesk(s, who, opening, otherwise=otherwise, identity=identity, begin=False)
    s.ask("identity")
    s.call("find_travellers", query=person.name if other else person.email)
    desk.refused("verify_identity", traveller_id=(other or who).id, date_of_birth=born, phone_last4=last4)
    if case == "wrong_birthday":
        desk.open_case(desk.caller.id)
        desk.close("G1", declined=[Reason.NOT_VERIFIED])
        return
    if other:
        s.look_alike(who.id, other.id)
        s.tag("look-alike")
    desk.verify()
    desk.read(stay, ticket)
    if saver:
        s.ask("alternative")
    desk.confirm()
    if not saver:
        desk.change_stay(stay, stay.check_in, on(s, 25))
    desk.sell_bags(ticket, 1)
    desk.close("G1", declined=[Reason.BOOKING_RULES] * saver)
