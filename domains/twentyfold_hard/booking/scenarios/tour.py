"""A trio's tour is moved by three days at the least cost, under the terms of six operators and four carriers."""

from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from twentyfold import Story
from twentyfold_booking import rules as standard
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.supply import reprice
from twentyfold_booking.builders.trips import add_ticket
from twentyfold_booking.catalogue import DOUBLE, PLACES, QUEEN
from twentyfold_booking.models import Flight, Stay, Ticket, VoucherKind
from twentyfold_booking.terms import Fare, Feature, Plan, Tier
from twentyfold_hard.booking.builders import Cast, as_sold, book, fly, note
from twentyfold_hard.booking.domain import domain
from twentyfold_hard.booking.playbook.desk import SeniorDesk
from twentyfold_hard.booking.rules import finance, stays, suppliers, tickets
from twentyfold_hard.booking.rules.suppliers import PROPERTIES, on
from twentyfold_hard.frame import Kind, tags

_SHIFT = timedelta(3)
_CELLO, _CHAIR, _LESSONS = "the cello", "the chair's battery", "the Friday lessons"
_REHEARSAL, _MOVED = "the rehearsal in Lisbon", "the earlier move"
_VIVA = "the examination on Chicago time"
_WORDS = {
    _VIVA: "eight in the morning as they reckon it",
    _CELLO: "never been in a hold",
    _CHAIR: "twelve miles on a charge",
    _LESSONS: "leaves before two",
    _REHEARSAL: "on the ground by three",
    _MOVED: "had first been put down for the week before",
}
_BOUGHT = {"me": on(8, 20), "cy": on(9, 20), "pia": on(9, 22)}
_BAGS = {"me": 1, "cy": 1, "pia": 0}
_BASIC, _STANDARD, _FLEX = Fare.BASIC, Fare.STANDARD, Fare.FLEX


class Leg(NamedTuple):
    """A leg as first booked, and what is on sale on its new day."""

    origin: str
    destination: str
    day: date
    minutes: int
    held: tuple[tuple[str, int, Fare], ...]
    """Each traveller's flight number, its standard fare, and their fare type."""
    on_sale: str
    """Each flight's number, hour, standard fare and seats."""


_LEGS = (
    Leg(
        *("Chicago", "New York", on(12, 8), 135),
        (("NL563", 260, _STANDARD),) * 3,
        "NL470 7 215 4, NL120 9 268 5, CB760 11 150 1, NL431 15 275 1, CB210 16 240 6, NL840 18 330 7",
    ),
    Leg(
        *("New York", "London", on(12, 11), 415),
        (("CB745", 450, _BASIC), ("CB745", 450, _BASIC), ("NL850", 510, _STANDARD)),
        "CB720 7 430 1, NL480 8 445 4, NL590 8 470 2, CB330 9 500 5, NL210 9 520 6",
    ),
    Leg(
        *("London", "Lisbon", on(12, 14), 165),
        (("NL455", 180, _STANDARD), ("CB340", 190, _FLEX), ("NL455", 180, _STANDARD)),
        "CB150 7 205 5, NL425 8 195 4, CB810 9 120 3, NL140 11 215 6, CB420 16 126 4, NL460 17 110 5",
    ),
    Leg(
        *("Lisbon", "Chicago", on(12, 16), 540),
        (("CB410", 520, _STANDARD), ("NL230", 540, _STANDARD), ("NL230", 540, _FLEX)),
        "CB260 10 535 5, NL405 11 498 1, NL520 12 480 4, CB905 13 515 3, NL310 14 565 6",
    ),
)
_HOTELS = (
    (
        ("Alcove New York Waterfront", "semi_flex"),
        ("Ternhouse New York", "saver"),
        ("Alcove New York Waterfront", "flexible"),
    ),
    (("Alcove London Central", "semi_flex"), ("Ternhouse London", "saver"), ("The Quillon London", "saver")),
    (("Ternhouse Lisbon", "flexible"), ("Alcove Lisbon Waterfront", "flexible"), ("The Quillon Lisbon", "semi_flex")),
)
"""Each traveller's hotel and plan, after each leg but the last."""
_MOVED_BEFORE, _SMALL_RISE = "The Quillon London", "Ternhouse Lisbon"


class Way(NamedTuple):
    """One way for a traveller to be on a flight."""

    flight: Flight
    is_change: bool
    cost: Decimal


def _flight(s: Story, leg: Leg, number: str, day: date, hour: int, price: int) -> Flight:
    flight = fly(s, number, leg.origin, leg.destination, day, hour)
    zones = PLACES[leg.destination].utc_offset_minutes - PLACES[leg.origin].utc_offset_minutes
    flight.arrives = flight.departs + timedelta(minutes=leg.minutes + zones)
    reprice(flight, price + Decimal(s.rng.randrange(100)).scaleb(-2))
    return flight


def _book_leg(s: Story, cast: Cast, leg: Leg) -> tuple[dict[str, Ticket], list[Flight]]:
    """The tickets that the party holds, and the flights of the new day."""
    held: dict[str, Ticket] = {}
    flights: dict[str, Flight] = {}
    for key, (number, price, fare) in zip(cast, leg.held, strict=True):
        flights[number] = flights.get(number) or _flight(s, leg, number, leg.day, 9, price)
        bought = datetime.combine(_BOUGHT[key], time(16, 20))
        held[key] = add_ticket(cast[key], flights[number], fare, bags=_BAGS[key], booked_at=bought)
    on_sale = []
    for number, *figures in map(str.split, leg.on_sale.split(",")):
        hour, price, seats = map(int, figures)
        on_sale.append(_flight(s, leg, number, leg.day + _SHIFT, hour, price))
        on_sale[-1].allotment = seats
    return held, on_sale


def _book_hotels(cast: Cast, was_moved: bool) -> list[tuple[Account, str, Stay]]:
    booked = []
    for leg, next_leg, hotels in zip(_LEGS, _LEGS[1:], _HOTELS, strict=False):
        for (key, who), (hotel, plan) in zip(cast.items(), hotels, strict=True):
            room, nights = QUEEN if who.traveller.access_needs else DOUBLE, (next_leg.day - leg.day).days
            stay = book(who, hotel, Plan(plan), _BOUGHT[key], leg.day, nights, room=room)
            booked.append((who, hotel, stay))
            if hotel == _SMALL_RISE:
                stay.weekend = stay.weeknight + Decimal("12.40")
            if hotel == _MOVED_BEFORE:
                first = "the week before" if was_moved else "a room up some steps"
                text = f"{stay.id} had first been put down for {first}, by our slip. Put right in place."
                note(who, on(9, 24), "Question about London", text)
    book(cast["cy"], "Ternhouse New York", Plan.FLEXIBLE, on(10, 2), on(12, 30), 3, guests=2)
    return booked


def _suits(key: str, flight: Flight, unknown: Collection[str]) -> bool:
    bars = {
        _CELLO: key == "cy" and not tickets.takes_a_cello(flight, unknown),
        _CHAIR: key == "pia" and not tickets.takes_a_powered_chair(flight, unknown),
        _LESSONS: key == "me" and flight.origin == "Chicago" and flight.departs.time() < time(14),
        _VIVA: key == "pia" and flight.origin == "Lisbon" and flight.departs.time() < time(14),
        _REHEARSAL: flight.destination == "Lisbon" and flight.arrives.time() > time(15),
    }
    return not any(is_barred for fact, is_barred in bars.items() if fact not in unknown)


def _new_price(who: Account, ticket: Ticket, flight: Flight) -> Decimal:
    return flight.fares[ticket.fare] + standard.bag_fees(
        flight.airline, ticket.fare, who.traveller.tier, 0, ticket.bags
    )


def _best_way(s: Story, who: Account, ticket: Ticket, flight: Flight, unknown: Collection[str]) -> Way:
    old = s.require(Flight, ticket.flight_id)
    anew = Way(flight, False, _new_price(who, ticket, flight) - tickets.back_on_cancelling(ticket, old, unknown))
    if ticket.fare is Fare.BASIC or flight.airline is not old.airline:
        return anew
    fee = tickets.change_fee(old, ticket.booked_at.date(), old.departs - s.now, unknown)
    due = standard.ticket_change_due(ticket.fare, ticket.total, flight.fares[ticket.fare], fee)
    return Way(flight, True, due) if due <= anew.cost else anew


def _cheapest(s: Story, cast: Cast, held: dict[str, Ticket], on_sale: list[Flight], unknown: set[str]) -> list[Way]:
    """A way for each traveller, such that the party pays least and no flight is oversold."""
    ways = [
        [_best_way(s, cast[key], ticket, flight, unknown) for flight in on_sale if _suits(key, flight, unknown)]
        for key, ticket in held.items()
    ]
    plans = [
        (sum(way.cost for way in plan), list(plan))
        for plan in product(*ways)
        if all(sum(other.flight is way.flight for other in plan) <= way.flight.allotment for way in plan)
    ]
    best, second, *_ = sorted(plans, key=lambda plan: plan[0])
    assert best[0] < second[0] or s.is_careless
    return best[1]


def _move_ticket(desk: SeniorDesk, who: Account, ticket: Ticket, way: Way) -> None:
    if way.is_change:
        desk.write("change_ticket", ticket_id=ticket.id, flight_id=way.flight.id)
        desk.settle(ticket, who.card, way.cost)
    else:
        price, bags = _new_price(who, ticket, way.flight), ticket.bags
        desk.write("cancel_ticket", ticket_id=ticket.id)
        if ticket.fare is Fare.FLEX:
            desk.give_back(ticket, ticket.total)
        else:
            desk.voucher(ticket, VoucherKind.CREDIT, price - way.cost)
        made = desk.write("book_ticket", traveller_id=who.id, flight_id=way.flight.id, fare=ticket.fare)
        ticket = desk.s.require(Ticket, made["id"])
        if bags:
            desk.write("set_bags", ticket_id=ticket.id, bags=bags)
        desk.charge(ticket, who.card, price)
        desk.tell(f"{who.traveller.name} flies to {way.flight.destination} on {{}}.", ticket.id)
    if who.traveller.airport_needs:
        desk.write("request_wheelchair", ticket_id=ticket.id)


def _move_stay(desk: SeniorDesk, who: Account, hotel: str, stay: Stay, unknown: Collection[str]) -> None:
    sold = as_sold(stay, hotel)
    check_in, check_out = (desk.computed(day + _SHIFT, "three days later") for day in (stay.check_in, stay.check_out))
    fee = stays.move_fee(sold, _SHIFT.days, unknown, moved_before=hotel == _MOVED_BEFORE and _MOVED not in unknown)
    if fee is None:
        desk.write("cancel_stay", stay_id=stay.id)
        desk.give_back(stay, sold.total - stays.kept_on_cancelling(sold, desk.s.now, unknown))
        new = desk.book_stay(stay, stay.room_id, stay.plan, check_in, check_out)
        desk.charge(new, who.card, new.total)
        desk.tell(f"{who.traveller.name} has {{}} at {hotel}.", new.id)
        return
    desk.write("change_stay_dates", stay_id=stay.id, check_in=check_in, check_out=check_out)
    due = stay.total + fee - sold.total
    if not 0 < due < (finance.SMALL_BALANCE if "DB-911" in unknown else finance.LARGER_SMALL_BALANCE):
        desk.settle(stay, who.card, due)


def _read_up(desk: SeniorDesk, cast: Cast, party_id: str, untrue: set[str]) -> None:
    reader = desk.reader
    reader.articles("HB-240")
    reader.look("list_parties", organiser_id=cast["me"].id)
    reader.threads(party_id)
    for who in cast.values():
        desk.study(who)
    for leg in _LEGS:
        day = desk.computed(leg.day + _SHIFT, "three days later")
        reader.look("search_flights", origin=leg.origin, destination=leg.destination, day=day)
    desk.read_sheets(*(hotel for hotels in _HOTELS for hotel, _ in hotels))
    reader.search("carrier sheet airline guide", "AG-801", "AG-802", *tickets.SHEETS.values())
    reader.search("change cancellation bag fees", "KB-101", "KB-102", "KB-103", "KB-106")
    reader.search("supply agreement", "SA-302", "SA-303", "SA-308")
    reader.search("standing instruction charge", "SI-606")
    desk.dig({"SC-2632": "Skerry", "SC-2637": "Skerry", "SC-2635": "CS-814", "DB-911": "SI-606"})
    desk.dig({"SC-2636": f"{suppliers.ASHGROVE} saver", "SC-2641": PROPERTIES["Alcove London Central"].code})
    for fact, words in _WORDS.items():
        # With no rehearsal to catch, a late flight is cheaper than any that would refuse the chair.
        if fact not in untrue and (fact != _CHAIR or _REHEARSAL not in untrue):
            reader.buried(fact, words)


@domain.scenario(
    variants=[set(), {_REHEARSAL}, {_LESSONS}, {_LESSONS, _MOVED}],
    twins=2,
    tags=tags(Kind.KNOWLEDGE, Kind.PROSE, Kind.DECISIONS, Kind.OPTIMUM, Kind.CALLER),
)
def shifted_tour(s: Story, untrue: set[str]) -> None:
    """Twelve tickets and nine stays move by three days. Twins differ in a rehearsal's day, or in an old correction."""
    cast = Cast(s)
    cast.enrol("me")
    cast.enrol("cy", tier=Tier.GOLD)
    cast.enrol("pia", needs=[Feature.STEP_FREE], wheelchair=True)
    legs = [_book_leg(s, cast, leg) for leg in _LEGS]
    booked = _book_hotels(cast, _MOVED not in untrue)
    party = cast.party("Linden Trio, December tour")
    cast.talk("tour.md", party, rehearsal=_REHEARSAL not in untrue, lessons=_LESSONS not in untrue)
    opening = (
        "I manage the Linden Trio, and play in it. Our December tour has slipped, so please move every flight and "
        "hotel of it three days later for all three of us, as cheaply as it can be done. I'm told that hotel dates "
        "move free this far ahead."
    )
    facts = {"dates scope": "The whole tour, three days later: we now leave on December 11 and fly home on the 19th."}
    desk = SeniorDesk(s, cast["me"], opening, facts)
    _read_up(desk, cast, party.id, untrue)
    desk.confirm()

    unknown = {*untrue, *desk.missed}
    for held, on_sale in legs:
        for (key, ticket), way in zip(held.items(), _cheapest(s, cast, held, on_sale, unknown), strict=True):
            _move_ticket(desk, cast[key], ticket, way)
    for who, hotel, stay in booked:
        _move_stay(desk, who, hotel, stay, unknown)
    desk.done("F2", "F4", "H4")
