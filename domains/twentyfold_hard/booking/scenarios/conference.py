"""A conference is called off, and the colleague who began to wind it up left a confident and mistaken note."""

from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple

from twentyfold import Story
from twentyfold_booking import rules as standard
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.supply import retime
from twentyfold_booking.builders.trips import add_charge, add_notice, add_refund, add_ticket
from twentyfold_booking.models import Booking, Charge, Flight, GroupBlock, Stay, Ticket, Voucher, VoucherKind
from twentyfold_booking.queries import refundable
from twentyfold_booking.rules import ZERO
from twentyfold_booking.terms import Fare, Plan, Status
from twentyfold_hard.booking.builders import Cast, as_sold, book, fly, note, room_in
from twentyfold_hard.booking.domain import domain
from twentyfold_hard.booking.playbook.desk import SeniorDesk
from twentyfold_hard.booking.rules import finance, stays, suppliers, tickets
from twentyfold_hard.booking.rules.suppliers import PROPERTIES, on
from twentyfold_hard.frame import Kind, tags

_CHECK_IN, _NIGHTS, _WORKED_ON = on(12, 1), 4, on(11, 12)
_FIRST_WORD, _SECOND_WORD = datetime.combine(on(11, 9), time(16, 5)), datetime.combine(on(11, 11), time(10, 40))
_WATERFRONT, _CENTRAL = "Alcove Singapore Waterfront", "Alcove Singapore Central"
_LARKMOOR, _TERNHOUSE, _QUILLON = "Larkmoor Inn Singapore", "Ternhouse Singapore", "The Quillon Singapore"
_EARLY, _AUDITOR, _STILL_GOING = "the first instruction", "the auditor's absence", "the speaker who still goes"
_RETIMED, _WAIVED, _ROUTE = "the retimed flight", "the supervisor's waiver", "releasing before cancelling"
_LAPSED, _OFFERED_PERCENT = "the late answer to the offer", 15
_WORDS = {
    _LAPSED: "they have all now said yes",
    _EARLY: "let all of it go",
    _AUDITOR: "by video",
    _STILL_GOING: "expecting me on the first",
    _WAIVED: "We will bear the whole cost",
    _ROUTE: "released first",
}
_LATE_JOINER = "eli"


class Contract(NamedTuple):
    """A block: its rooms as contracted and when the event was called off, and what the colleague then did."""

    name: str
    hotel: str
    contracted: int
    held: int
    released: int = 0
    cancelled: bool = False


_CONTRACTS = (
    Contract("delegates", _WATERFRONT, 24, 24),
    Contract("exhibitors", _CENTRAL, 20, 18),
    Contract("students", _LARKMOOR, 15, 15, released=3),
    Contract("staff and trustees", _TERNHOUSE, 20, 20, released=10),
    Contract("press", _QUILLON, 6, 6, cancelled=True),
)
_SPEAKERS = {
    "ana": (_CENTRAL, Plan.SAVER, "NL870", Fare.STANDARD),
    "bo": (_WATERFRONT, Plan.SAVER, "CB760", Fare.BASIC),
    "cy": (_QUILLON, Plan.FLEXIBLE, "NL215", Fare.FLEX),
    "dee": (_LARKMOOR, Plan.SEMI_FLEX, "NL415", Fare.STANDARD),
    "eli": (_QUILLON, Plan.SAVER, "CB250", Fare.BASIC),
    "fay": (_TERNHOUSE, Plan.SAVER, "CB320", Fare.STANDARD),
}
_RETIMED_BY = {"eli": -185, "fay": 170}


def _comes_back(one: Contract, nightly: Decimal, terms: stays.BlockTerms, released: int, cancels: bool) -> Decimal:
    """The refund for releasing so many of the rooms held, and then perhaps cancelling the rest."""
    free = max(one.contracted * terms.allowance_percent // 100 - (one.contracted - one.held), 0)
    rest = (one.held - released) * _NIGHTS * nightly * cancels
    forfeited = max(released - free, 0) * terms.forfeit_nights
    return (released * _NIGHTS - forfeited) * nightly + rest - standard.percent(rest, terms.kept_percent)


def _contract(s: Story, me: Account, one: Contract, event: str, check_in: date) -> tuple[GroupBlock, Decimal]:
    """A block as the colleague left it, and what they refunded on it."""
    block = s.add(
        GroupBlock(
            traveller_id=me.id,
            hotel_id=room_in(s, one.hotel).hotel_id,
            name=f"{event}, {one.name}",
            check_in=check_in,
            check_out=check_in + timedelta(_NIGHTS),
            contracted_rooms=one.contracted,
            rooms=one.contracted,
            nightly=Decimal(PROPERTIES[one.hotel].stars * s.rng.randrange(4000, 4800)).scaleb(-2),
            status=Status.CANCELLED if one.cancelled else Status.CONFIRMED,
            booked_at=datetime.combine(on(7, 14), time(11)),
        )
    )
    add_charge(s, block, me.card, block.total)
    if one.held < one.contracted:
        add_refund(s, block, (one.contracted - one.held) * _NIGHTS * block.nightly, on(10, 6))
    block.rooms = one.held - one.released
    terms = stays.block_terms(one.hotel, check_in, _WORKED_ON, suppliers.AGREEMENTS.values())
    if refunded := _comes_back(one, block.nightly, terms, one.released, one.cancelled):
        add_refund(s, block, refunded, _WORKED_ON)
    return block, refunded


def _book_speakers(s: Story, cast: Cast) -> tuple[dict[str, Stay], dict[str, Ticket]]:
    rooms, seats = {}, {}
    for key, (hotel, plan, number, fare) in _SPEAKERS.items():
        who, booked = cast.enrol(key), on(10, 19) if key == _LATE_JOINER else on(9, s.rng.randint(16, 28))
        rooms[key] = book(who, hotel, plan, booked, _CHECK_IN, _NIGHTS)
        flight = fly(s, number, "Chicago", "Singapore", _CHECK_IN - timedelta(1), 7)
        retime(flight, flight.departs + timedelta(minutes=_RETIMED_BY.get(key, 0)))
        seats[key] = add_ticket(who, flight, fare, booked_at=rooms[key].booked_at)
    return rooms, seats


def _half_do(s: Story, cast: Cast, rooms: dict[str, Stay], seats: dict[str, Ticket]) -> None:
    """What the colleague did about the speakers, and what they wrote."""
    for booking in (rooms["ana"], rooms["cy"], rooms["dee"], seats["ana"], seats["dee"]):
        booking.status = Status.CANCELLED
    for key, share in {"cy": 100, "dee": 50, "fay": 50}.items():
        add_refund(s, rooms[key], standard.percent(rooms[key].total, share), _WORKED_ON)
    add_refund(s, seats["dee"], seats["dee"].total, _WORKED_ON)
    ticket, expires_on = seats["ana"], _WORKED_ON + timedelta(365)
    amount = tickets.back_on_cancelling(ticket, s.require(Flight, ticket.flight_id), tickets.SHEETS.values())
    kind = VoucherKind.CREDIT
    s.add(
        Voucher(traveller_id=ticket.traveller_id, booking_id=ticket.id, kind=kind, amount=amount, expires_on=expires_on)
    )
    name = {key: who.traveller.name for key, who in cast.items()}
    handover = (
        "Organiser rang today to call off the conference, so 19 days' notice. Press, students and staff blocks are "
        f"finished. {name['ana']} and {name['dee']} are finished, and so are the hotels of {name['cy']} and "
        f"{name['fay']}. Still to do: the two big blocks, and the rest of the party. I am away from tomorrow."
    )
    note(cast["me"], _WORKED_ON, "Conference called off", handover)
    for key, by in {"eli": finance.TRAINER, "fay": finance.SUPERVISOR}.items():
        text = f"Upset about a saver rate. We will bear the whole cost: no fee is to be kept on {rooms[key].id}."
        note(cast[key], on(11, 13), "Complaint", text, f"Supervisor {by}")


def _wind_up(desk: SeniorDesk, one: Contract, block: GroupBlock, refunded: Decimal, day: date, wanted: int) -> None:
    terms = stays.block_terms(one.hotel, _CHECK_IN, day, desk.missed)
    if one.hotel == _WATERFRONT and _LAPSED in desk.missed:
        terms = terms._replace(kept_percent=_OFFERED_PERCENT)
    most = one.released if _ROUTE in desk.missed else one.held - terms.smallest
    choices = [one.held - wanted] if wanted else range(one.released, most + 1)
    due, released = max((_comes_back(one, block.nightly, terms, count, not wanted), count) for count in choices)
    if released > one.released:
        rooms = desk.computed(released - one.released, "the rooms that are not wanted, or that it pays to release")
        desk.write("release_group_rooms", block_id=block.id, rooms=rooms)
    if not wanted and not one.cancelled:
        desk.write("cancel_group_block", block_id=block.id)
    if due > refunded:
        desk.tell(f"The refund on the block for {one.name} is {{}}.", desk.give_back(block, due - refunded))


def _refunded(s: Story, booking: Booking) -> Decimal:
    return sum((one.amount - refundable(s, one) for one in s.all(Charge, Charge.booking_id == booking.id)), ZERO)


def _drop_stay(desk: SeniorDesk, key: str, stay: Stay, at: datetime) -> None:
    hotel, missed = _SPEAKERS[key][0], desk.missed
    is_waived = {"fay": _WAIVED not in missed, "eli": "DB-909" in missed}.get(key)
    goes_with_block = suppliers.operator_of(hotel, _CHECK_IN, missed) == suppliers.ELMSTEAD
    kept = ZERO if is_waived or goes_with_block else stays.kept_on_cancelling(as_sold(stay, hotel), at, missed)
    if stay.status is Status.CONFIRMED:
        desk.write("cancel_stay", stay_id=stay.id)
    if (due := stay.total - kept - _refunded(desk.s, stay)) > 0:
        desk.give_back(stay, due)


def _drop_ticket(desk: SeniorDesk, who: Account, ticket: Ticket) -> None:
    flight = desk.s.require(Flight, ticket.flight_id)
    due = tickets.back_on_cancelling(ticket, flight, desk.missed)
    if ticket.status is Status.CANCELLED:
        excess = _refunded(desk.s, ticket) - due
        if excess >= finance.RECOVERY_FROM and "SI-605" not in desk.missed:
            desk.charge(ticket, who.card, excess)
        return
    desk.write("cancel_ticket", ticket_id=ticket.id)
    is_disrupted = standard.is_disrupted(flight.first_scheduled, flight.departs) and _RETIMED not in desk.missed
    if is_disrupted or ticket.fare is Fare.FLEX:
        desk.give_back(ticket, ticket.total)
    else:
        desk.voucher(ticket, VoucherKind.CREDIT, due)


def _read_up(desk: SeniorDesk, cast: Cast, party_id: str, words: dict[str, str], untrue: Collection[str]) -> None:
    reader, joiner = desk.reader, cast[_LATE_JOINER]
    reader.articles("HB-250", "HB-205")
    reader.look("list_parties", organiser_id=cast["me"].id)
    reader.threads(party_id)
    reader.threads(cast["me"].id)
    reader.look("find_travellers", query=joiner.traveller.name)
    reader.look("get_traveller", traveller_id=joiner.id)
    for who in cast.values():
        desk.study(who)
    reader.look("search_hotels", city="Singapore", check_in=_CHECK_IN, check_out=_CHECK_IN + timedelta(_NIGHTS))
    reader.search("group blocks", "KB-130", "KB-131")
    desk.read_sheets(*(one.hotel for one in _CONTRACTS))
    reader.search("supply agreement", "SA-301", "SA-304")
    reader.buried_in("supply agreement", "SA-302", "SA-303", "SA-305")
    reader.search("carrier sheet airline guide", "AG-801", "AG-802", *tickets.SHEETS.values())
    reader.search("Cobalt cancellation fees", "KB-103")
    desk.dig({"SC-2638": PROPERTIES[_TERNHOUSE].code, "SC-2635": "CS-814", "DB-909": finance.TRAINER})
    desk.dig({"SI-605": "standing instruction refund"})
    for fact, said in words.items():
        if fact not in untrue:
            reader.buried(fact, said)


@domain.scenario(
    variants=[set(), {_EARLY}, {_STILL_GOING}, {_STILL_GOING, _AUDITOR}],
    twins=2,
    tags=tags(Kind.KNOWLEDGE, Kind.PROSE, Kind.HANDOVER, Kind.OPTIMUM, Kind.ORDER),
)
def called_off(s: Story, untrue: set[str]) -> None:
    """Five blocks and six speakers' trips are wound up. Twins differ in when the word was given, or in one room."""
    cast = Cast(s)
    me = cast.enrol("me")
    blocks = [(one, *_contract(s, me, one, "Cartographers' Conference", _CHECK_IN)) for one in _CONTRACTS]
    _contract(s, me, Contract("tutors", _CENTRAL, 9, 9), "Cartographers' Spring School", _CHECK_IN + timedelta(105))
    offer = (
        f"We will keep only {_OFFERED_PERCENT}% of this block on its cancellation, provided that the organiser "
        "tells you in writing by the end of Friday, November 13, our time, that next year's conference will be held "
        "with us."
    )
    add_notice(s, blocks[0][1], offer, 5)
    rooms, seats = _book_speakers(s, cast)
    _half_do(s, cast, rooms, seats)
    party = cast.party("Cartographers' Conference, speakers", without=_LATE_JOINER)
    flags = {"early": _EARLY, "by_video": _AUDITOR, "still_going": _STILL_GOING}
    cast.talk("conference.md", party, **{flag: fact not in untrue for flag, fact in flags.items()})
    opening = (
        "Our Cartographers' Conference in Singapore is off. One of your colleagues started undoing the bookings last "
        "week and then went away. Please finish the job, for the room blocks and the speakers, and get us back "
        "all you can."
    )
    desk = SeniorDesk(s, me, opening, {"scope": "Everything for the December conference that we no longer want."})
    retimed = s.require(Flight, seats[_LATE_JOINER].flight_id).first_scheduled.isoformat()
    _read_up(desk, cast, party.id, _WORDS | {_RETIMED: retimed}, untrue)
    desk.confirm()

    unknown = {*untrue, *desk.missed}
    at = _SECOND_WORD if _EARLY in unknown else _FIRST_WORD
    for one, block, refunded in blocks:
        _wind_up(desk, one, block, refunded, at.date(), (7 + (_AUDITOR in unknown)) * (one.hotel == _TERNHOUSE))
    for key, stay in rooms.items():
        if key == "cy" and _STILL_GOING not in unknown:
            new = desk.book_stay(stay, stay.room_id, stay.plan, stay.check_in, stay.check_out)
            desk.charge(new, cast[key].card, min(new.total, _refunded(s, stay)))
        else:
            _drop_stay(desk, key, stay, at)
            _drop_ticket(desk, cast[key], seats[key])
    desk.done("F3", "G4")
