"""The cheapest way to stay on, over every day, flight and way of getting onto it."""

from datetime import datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from twentyfold import Story
from twentyfold_booking import rules
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.supply import on, reprice, retime, room_at, schedule, stop_sale
from twentyfold_booking.builders.trips import add_stay, add_ticket
from twentyfold_booking.domain import domain
from twentyfold_booking.models import Flight, Room, Stay, Ticket
from twentyfold_booking.playbook.desk import BookingDesk
from twentyfold_booking.playbook.speech import day
from twentyfold_booking.queries import departs_utc, sold_out_nights
from twentyfold_booking.terms import Airline, Fare, Reason, Tier

AIRLINE_BY_HOUR = {6: Airline.COBALT, 8: Airline.NORTHLIGHT, 11: Airline.COBALT, 13: Airline.NORTHLIGHT}
# By extra nights and hour: the fare less the ticket's price, once the nights after the first are allowed for.
NEAR_MISSES = {(1, 6): -230, (1, 8): -200, (3, 13): -150}
CONTENDERS = {
    "same_airline_anew": {(2, 13): -70, (1, 11): -76, (1, 13): -5},
    "old_fees": {(1, 11): -43, (1, 13): 4, (2, 8): 12},
    "fee_waived": {(1, 13): 48, (1, 11): -70, (2, 8): -30},
    "retimed": {(2, 11): -24, (1, 11): -6, (1, 13): 140},
}


class Way(NamedTuple):
    """One way to get home and its cost. `anew` means a new ticket in place of a change."""

    cost: Decimal
    flight: Flight
    anew: bool


def _on_sale(s: Story, stay: Stay, price: Decimal, case: str) -> list[Flight]:
    flights, gaps = [], NEAR_MISSES | CONTENDERS[case]
    for nights in (1, 2, 3):
        for hour, airline in AIRLINE_BY_HOUR.items():
            flight = schedule(s, "Lisbon", "Chicago", stay.check_out + timedelta(nights), airline, hour=hour)
            gap = gaps.get((nights, hour), s.rng.randint(110, 190)) + Decimal(s.rng.randrange(100)).scaleb(-2)
            reprice(flight, price + gap - (nights - 1) * stay.weeknight)
            if (nights, hour) == (1, 8):
                flight.allotment = 0
            flights.append(flight)
    return flights


def _ways(
    desk: BookingDesk, stay: Stay, ticket: Ticket, flights: list[Flight], *, free: bool, waived: bool
) -> list[Way]:
    """Every way that the caller would accept, cheapest first."""
    s, old, ways = desk.s, desk.flight_of(ticket), []
    fee = rules.ticket_change_fee(old.airline, ticket.booked_at.date(), departs_utc(s, old) - s.now)
    for flight in flights:
        added = rules.nights(stay.check_out, flight.departs.date())
        if not flight.allotment or flight.departs.hour < 7 or sold_out_nights(s, s.require(Room, stay.room_id), added):
            continue
        rest = len(added) * stay.weeknight + rules.bag_fees(
            flight.airline, ticket.fare, desk.caller.traveller.tier, 0, 2
        )
        ways.append(Way(rest + desk.kept_of_ticket(ticket) + flight.standard_fare - ticket.total, flight, True))
        if flight.airline is old.airline:
            due = rules.ticket_change_due(ticket.fare, ticket.total, flight.standard_fare, fee * (not waived))
            ways.append(Way(rest + due * (not free), flight, False))
    return sorted(ways, key=lambda way: way.cost)


@domain.scenario(variants=list(CONTENDERS), tags=["deep", "hidden-catch", "multi-request"], same_opening=[(1, 2, 3, 4)])
def cheapest_way_home(s: Story, case: str) -> None:
    """Twelve flights, each by a change or a new ticket, with bags and hotel nights. The lowest fare never wins."""
    who = Account(s, tier=Tier.GOLD if case == "fee_waived" else Tier.MEMBER)
    room = room_at(s, "Lisbon", "Ternhouse {}")
    stay = add_stay(who, room, on(s, 9), 5)
    add_ticket(who, schedule(s, "Chicago", "Lisbon", stay.check_in, Airline.COBALT, hour=7))
    old = schedule(s, "Lisbon", "Chicago", stay.check_out, hour=12)
    reprice(old, Decimal(s.rng.randint(76_000, 84_000)).scaleb(-2))
    ticket = add_ticket(who, old, booked_at=datetime(2026, 8, 29, 17, 5) if case == "old_fees" else None)
    if case in ("retimed", "same_airline_anew"):
        retime(old, old.departs + timedelta(minutes=185 if case == "retimed" else 170))
    if case == "fee_waived":
        who.past_case("Long wait", f"[Supervisor] No change fee on {ticket.id}. All other fees and fares stand.", 12)
    flights = _on_sale(s, stay, ticket.total, case)
    stop_sale(s, room, stay.check_out + timedelta(2))
    desk = BookingDesk(
        s,
        who,
        {
            "same_airline_anew": "I'd like a bit longer in Lisbon, as cheaply as it can be done.",
            "old_fees": "Want to stretch my Lisbon holiday by a few days but money's tight. Any ideas?",
            "fee_waived": "need to stay on in lisbon a little. hotel + flight home, cheapest way you can find",
            "retimed": "My cousin arrives in Lisbon just as I leave, so I want to stay on. What's the cheapest way?",
        }[case]
        + f" Any day from {day(on(s, 15))} to {day(on(s, 17))} will do for flying home, so long as I keep the same "
        "room until then. Standard fare, either airline, not leaving before 07:00, and I'll need two checked bags on "
        "that flight. Change my ticket or cancel it and buy another, whichever costs least once fees, bags and the "
        "extra nights are counted. Credit is as good as cash to me: put any toward the new ticket and its bags, "
        "and everything else on my Visa.",
    )
    desk.read(stay, ticket)
    for flight in flights:
        s.computed(flight.departs.date(), "each day that the caller would fly")
        desk.search_flights(flight)
    desk.search_hotels("Lisbon", (stay.check_out, on(s, 17)))
    best, second, *_ = _ways(desk, stay, ticket, flights, free=case == "retimed", waived=case == "fee_waived")
    assert best.cost < second.cost
    assert best.anew == (case != "fee_waived")
    s.look_alike(best.flight.id, second.flight.id)
    desk.confirm()
    desk.change_stay(stay, stay.check_in, best.flight.departs.date())
    if best.anew:
        desk.cancel_ticket(ticket)
        new = desk.book_ticket(best.flight, Fare.STANDARD)
        desk.sell(new, extras=desk.set_bags(new, 2), vouchers=True)
    else:
        due = desk.move_ticket(ticket, best.flight, waived=True) + desk.set_bags(ticket, 2)
        desk.settle(ticket, due, "any rise in fare and the second bag, with no fee")
    # The last of the caller's days is sold out, which an agent may fairly record.
    desk.close("F2", "G4", maybe=Reason.UNAVAILABLE)
