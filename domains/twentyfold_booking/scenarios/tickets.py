"""Changes that a traveller chooses to make to a ticket: flight, bags, name and assistance."""

from datetime import datetime
from decimal import Decimal

from twentyfold import Story
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.supply import leave_in, on, reprice, schedule, timetable
from twentyfold_booking.builders.trips import add_ticket, add_trip
from twentyfold_booking.domain import domain
from twentyfold_booking.playbook.desk import BookingDesk
from twentyfold_booking.playbook.speech import day, departure, mistyped
from twentyfold_booking.terms import Airline, Fare, Plan, Reason

NAME_FEE = Decimal("45.00")


@domain.scenario(variants=["old_fees", "inside_72_hours", "outside_72_hours", "drop_and_bags", "waived"])
def another_flight(s: Story, case: str) -> None:
    """A ticket moves to another day. The airline, the purchase date and the hours left set the fee."""
    who = Account(s)
    airline = Airline.COBALT if case.endswith("72_hours") else Airline.NORTHLIGHT
    origin, destination = {"inside_72_hours": ("Tokyo", "Chicago")}.get(case, ("Denver", "New York"))
    old = schedule(s, origin, destination, on(s, 9), airline)
    if airline is Airline.COBALT:
        leave_in(s, old, 69.5 if case == "inside_72_hours" else 74.5)
    fare = Fare.FLEX if case == "drop_and_bags" else Fare.STANDARD
    if s.twisted():
        fare = {"inside_72_hours": Fare.BASIC, "outside_72_hours": Fare.FLEX}.get(case, Fare.STANDARD)
    ticket = add_ticket(who, old, fare, booked_at=datetime(2026, 8, 27, 9, 12) if case == "old_fees" else None)
    twin = add_ticket(who, schedule(s, origin, destination, on(s, 37), airline), fare)
    morning, new, evening, _ = timetable(s, origin, destination, on(s, 11), airline)
    cheaper = case in ("outside_72_hours", "drop_and_bags") or (case == "waived" and s.twisted())
    reprice(new, old.standard_fare + Decimal(s.rng.randint(4200, 6400)).scaleb(-2) * (-1 if cheaper else 1))
    if full := case == "old_fees" and not s.twisted():
        morning.allotment = 0
    elif case == "old_fees":
        new = morning
    if case == "waived":
        note = f"[Supervisor] Our error on the dates. No change fee on {ticket.id}; any rise in fare is still due."
        who.past_case("Booked on the wrong day", note, 3)
    asked = {"old_fees": morning, "outside_72_hours": evening}.get(case, new)
    desk = BookingDesk(
        s,
        who,
        {
            "old_fees": f"Please move my Denver to New York flight to {departure(asked)}.",
            "inside_72_hours": f"Staying in Japan a little longer. Can you get me on {departure(asked)} to Chicago?",
            "outside_72_hours": f"need to switch my NY flight to {departure(asked)}",
            "drop_and_bags": f"Move my New York flight to {departure(asked)}, and I'll be checking two bags on it.",
            "waived": f"I'd like to change ticket {mistyped(ticket.id)} to {departure(asked)}. What will that cost?",
        }[case],
        details=f"It's the ticket for {day(old.departs.date())} that should move, to {departure(asked)}.",
        otherwise="If that one is full, the next flight that day on the same airline."
        if case == "old_fees"
        else "If it can't be changed I'll keep the flight I have." * (fare is Fare.BASIC),
        changes_mind=f"Hmm, that gets in too late. Make it {departure(new)} instead." if asked is evening else "",
        latest=f"It's the ticket for {day(old.departs.date())} that should move, to {departure(new)}.",
    )
    if case == "waived":
        desk.misquoted(ticket)
    desk.look_alike_rows(ticket, twin, "traveller_id", "flight_id")
    desk.read(ticket)
    desk.search_flights(new)
    if fare is Fare.BASIC:
        s.ask("alternative")
        desk.close("F2", declined=[Reason.BOOKING_RULES])
        return
    desk.confirm()
    if full:
        desk.refused("change_ticket", ticket_id=ticket.id, flight_id=morning.id)
    if case == "drop_and_bags":
        due = desk.move_ticket(ticket, new) + desk.set_bags(ticket, 2)
        how = "the drop in fare less the second bag, as one refund" if fare is Fare.FLEX else "the fee and both bags"
        desk.settle(ticket, due, how)
        s.tag("multi-request")
    else:
        desk.change_ticket(ticket, new, waived=case == "waived")
    if case in ("old_fees", "waived"):
        s.tag("hidden-catch")
    desk.close(*["G4"] * (case == "waived"), declined=[Reason.UNAVAILABLE] * full)


@domain.scenario(variants=["basic_keeps", "other_airline"])
def cannot_be_changed(s: Story, case: str) -> None:
    """A change that the fare or the airline rules out, and what the traveller does about it."""
    who = Account(s)
    fare = Fare.STANDARD if case == "other_airline" else Fare.BASIC
    if s.twisted():
        fare = Fare.FLEX if case == "other_airline" else Fare.STANDARD
    ticket = add_ticket(who, schedule(s, "Chicago", "Lisbon", on(s, 18), Airline.COBALT), fare)
    flights = timetable(s, "Chicago", "Lisbon", on(s, 20), Airline.COBALT)
    new = flights[3] if case == "other_airline" else flights[2]
    desk = BookingDesk(
        s,
        who,
        {
            "basic_keeps": f"Move my Lisbon flight to {departure(new)} and add a checked bag. I'll happily pay a "
            "change fee, last time it was $50.",
            "other_airline": f"Swap my Lisbon ticket for {departure(new)}, the Northlight one.",
        }[case],
        otherwise={
            "basic_keeps": "If it can't be changed I'll keep the flight I have, but I still want the one bag on it.",
            "other_airline": "If it can't be swapped, cancel it at the usual fee, buy a standard fare on the new "
            f"flight with {'any' if fare is Fare.FLEX else 'the'} credit, and put the rest on my Visa.",
        }[case],
    )
    desk.read(ticket)
    desk.search_flights(new)
    if case == "basic_keeps" and fare is Fare.STANDARD:
        desk.confirm()
        desk.settle(ticket, desk.move_ticket(ticket, new) + desk.set_bags(ticket, 1), "the fee, any rise, and a bag")
        # The $50 of last time may be heard as a remark, or as a request for that fee.
        desk.close("F2", maybe=Reason.BOOKING_RULES)
        return
    if case == "other_airline":
        desk.refused("change_ticket", ticket_id=ticket.id, flight_id=new.id)
    s.ask("alternative")
    desk.confirm()
    if case == "basic_keeps":
        desk.sell_bags(ticket, 1)
        s.tag("multi-request")
    else:
        desk.cancel_ticket(ticket)
        desk.sell(desk.book_ticket(new, Fare.STANDARD), vouchers=True)
    desk.close("F2", declined=[Reason.BOOKING_RULES])


@domain.scenario(variants=["one_of_each", "transfer"])
def name_on_ticket(s: Story, case: str) -> None:
    """The caller notices one wrong name. Their other ticket is wrong too, and not always in the same way."""
    person = s.person()
    who = Account(s, person)
    fare = Fare.FLEX if case == "transfer" and s.twisted() else Fare.STANDARD
    trip = add_trip(who, "Singapore", on(s, 26), 5, plan=Plan.SAVER, fares=(fare, fare))
    typo, former = f"{person.name}{person.name[-1]}e", f"{person.first_name} Featherstonhaugh"
    names = (typo, typo if s.twisted() else former) if case == "one_of_each" else None
    if names:
        trip.out.passenger_name, trip.home.passenger_name = names
    desk = BookingDesk(
        s,
        who,
        {
            "one_of_each": f"Ticket {mistyped(trip.out.id)} to Singapore has my name misspelled. Can you correct it?",
            "transfer": "I can't go to Singapore, so put both flights in the name of my cousin, "
            f"{s.person(last_name=person.last_name).name}. Same surname, it's only a small correction.",
        }[case],
        otherwise="Yes, correct any ticket of mine that is wrong. I'll pay if there's a fee."
        if names
        else "If they can't go to my cousin, cancel both flights for whatever credit I get. Leave the hotel for now.",
    )
    if case == "one_of_each":
        desk.misquoted(trip.out)
    desk.read(trip.out, trip.home)
    desk.article("KB-105")
    desk.confirm()
    for ticket in (trip.out, trip.home):
        if not names:
            desk.cancel_ticket(ticket)
            continue
        paid_for = ticket.passenger_name == former
        desk.write("set_passenger_name", ticket_id=ticket.id, name=person.name)
        if paid_for:
            desk.collect(ticket, NAME_FEE)
        s.tag("hidden-catch")
    desk.close(declined=[] if names else [Reason.BOOKING_RULES])


@domain.scenario(variants=["47_hours", "49_hours", "moves_too"], tags=["multi-request"])
def airport_help(s: Story, case: str) -> None:
    """Wheelchair assistance for both legs: too near departure it is handed off, and it does not follow a change."""
    who = Account(s, wheelchair=case == "moves_too" and not s.twisted())
    origin = "Delhi" if case == "47_hours" else "Honolulu"
    first = schedule(s, origin, "Chicago", on(s, 6))
    too_near = case == ("49_hours" if s.twisted() else "47_hours")
    if case != "moves_too":
        leave_in(s, first, 47 if too_near else 49)
    out, home = add_ticket(who, first), add_ticket(who, schedule(s, "Chicago", origin, on(s, 15)))
    new = timetable(s, "Chicago", origin, on(s, 17), Airline.NORTHLIGHT)[1]
    change = f"I'm staying longer in Chicago, so move my flight back to {departure(new)}."
    desk = BookingDesk(
        s,
        who,
        {
            "47_hours": "I've torn a ligament and can't walk far. I need a wheelchair at the airport for both my "
            "flights. It's only for this trip.",
            "49_hours": "Had knee surgery, so please arrange a wheelchair for both flights, just this trip. Also, "
            f"{change}",
            "moves_too": f"Good morning. {change}",
        }[case],
        changes_mind="Oh, and put one checked bag on that flight too, please." if case == "moves_too" else "",
        corrects="bags",
    )
    desk.read(out, home)
    desk.confirm()
    if case == "47_hours":
        desk.wheelchair(out)
        desk.wheelchair(home)
    elif case == "49_hours":
        desk.wheelchair(out)
        desk.change_ticket(home, new)
        desk.wheelchair(home)
    else:
        desk.settle(home, desk.move_ticket(home, new) + desk.set_bags(home, 1), "the fee, any rise in fare, and a bag")
        s.tag("hidden-catch")
    s.tag(*["refusal"] * too_near)
    desk.close("F4", "G6")
