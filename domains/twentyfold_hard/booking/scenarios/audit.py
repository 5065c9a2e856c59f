"""The audit of a year's charges, in which each booking turns on a different supplier's terms."""

from collections.abc import Callable, Collection
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple

from twentyfold import Story
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.trips import add_charge, add_notice, add_refund, add_ticket
from twentyfold_booking.models import Card, ClaimKind, PartnerClaim, PointsKind, Stay, Ticket, Voucher, VoucherKind
from twentyfold_booking.rules import ZERO
from twentyfold_booking.terms import Cause, Fare, Plan, Status, Tier
from twentyfold_hard.booking.builders import Cast, as_sold, book, fly, note
from twentyfold_hard.booking.domain import domain
from twentyfold_hard.booking.playbook.desk import SeniorDesk
from twentyfold_hard.booking.rules import finance, stays, suppliers, tickets
from twentyfold_hard.booking.rules.suppliers import PROPERTIES, on
from twentyfold_hard.frame import Kind, in_force, tags
from twentyfold_systems import spoken

_FLEXIBLE, _SEMI, _SAVER = Plan.FLEXIBLE, Plan.SEMI_FLEX, Plan.SAVER
_GOLD_FROM, _LATE_FEE = on(6, 15), Decimal("40.00")
_SUMMONS, _FAMILY, _FULL = "the jury", "who Marguerite is", "the full hotel"
_WAIVER, _CLOCK, _ASKED = "DB-904", "the hotel's clock", "the request about the cold room"
_FATHER = "the father's illness"
_EXCUSES = {_SUMMONS: suppliers.DUNMORE, _FULL: suppliers.FENWICK} | dict.fromkeys(
    (_FAMILY, _FATHER), suppliers.GREYLING
)


class Line(NamedTuple):
    """A booking, and what we still owe on it in the eyes of somebody who has missed some facts."""

    booking: Stay | Ticket
    owed: Callable[[Collection[str]], Decimal]
    voucher: VoucherKind | None = None
    claim: ClaimKind | None = None


class Cancelled(NamedTuple):
    """A cancelled stay, and what the colleague who settled it overlooked."""

    hotel: str
    plan: Plan
    booked: date
    check_in: date
    nights: int
    at: str
    overlooked: str = ""
    waived_on: date | None = None


_CANCELLED = (
    Cancelled("The Quillon Honolulu", _FLEXIBLE, on(1, 6), on(2, 10), 4, "02-10 02:35", _CLOCK),
    Cancelled("Ternhouse London", _SAVER, on(1, 12), on(3, 16), 4, "02-23 10:15", "SA-302"),
    Cancelled("Larkmoor Inn New York", _SAVER, on(2, 9), on(3, 24), 3, "03-19 18:50", _SUMMONS),
    Cancelled("Pembry Grand Tokyo", _SEMI, on(3, 20), on(4, 28), 2, "04-24 13:30", _WAIVER, on(4, 23)),
    Cancelled("Alcove New York Waterfront", _SEMI, on(4, 2), on(5, 19), 3, "05-15 16:05", "", on(5, 14)),
    Cancelled("The Quillon New York", _SAVER, on(1, 30), on(5, 26), 2, "05-13 08:25", _FATHER),
    Cancelled("The Quillon Delhi", _SEMI, on(3, 10), on(6, 2), 7, "05-29 09:45", "SC-2615"),
    Cancelled("The Quillon London", _SEMI, on(5, 20), on(7, 14), 4, "07-10 11:05", "SA-301"),
    Cancelled("Ternhouse San Francisco", _SEMI, on(5, 11), on(7, 27), 6, "07-24 19:20"),
    Cancelled("The Quillon London", _SEMI, on(6, 20), on(8, 18), 3, "08-14 15:10"),
    Cancelled("Alcove Tokyo Waterfront", _FLEXIBLE, on(7, 30), on(9, 8), 2, "09-07 10:20", _FULL),
    Cancelled("The Quillon New York", _SEMI, on(8, 3), on(9, 22), 4, "09-19 14:40", _FAMILY),
    Cancelled("Alcove Singapore Waterfront", _SAVER, on(6, 25), on(10, 6), 4, "09-07 12:55"),
    Cancelled("Pembry Grand Tokyo", _FLEXIBLE, on(9, 14), on(11, 4), 2, "11-03 09:40", _CLOCK),
)


def _cancelled_stay(who: Account, one: Cancelled, card: Card, untrue: set[str]) -> Line:
    at = datetime.fromisoformat(f"{who.w.today.year}-{one.at}")
    share = 20 if "Honolulu" in one.hotel else 0
    stay = book(who, one.hotel, one.plan, one.booked, one.check_in, one.nights, card=card, points_share=share)
    stay.status, sold = Status.CANCELLED, as_sold(stay, one.hotel)

    def kept(missed: Collection[str]) -> Decimal:
        if one.waived_on and in_force(False, finance.ACTING_SPELL, one.waived_on, missed):
            return ZERO
        if one.overlooked == _CLOCK and _CLOCK in missed:
            return sold.prices[0] if at.date() == one.check_in else ZERO
        excuse = "" if one.overlooked in {*missed, *untrue} else _EXCUSES.get(one.overlooked, "")
        return stays.kept_on_cancelling(sold, at, missed, excuse)

    held = kept({one.overlooked})
    if held < stay.total:
        add_refund(who.w, stay, stay.total - held, at.date() + timedelta(1))
    if one.waived_on:
        title = "Agent" if one.overlooked else "Supervisor"
        text = f"If the traveller has to cancel {stay.id}, the cancellation fee is waived in full."
        note(who, one.waived_on, "Plans may change", text, f"{title} {finance.ACTING}")
    note(who, at, "Cancel a stay", f"Cancelled {stay.id} at {at:%H:%M} UTC today, as asked. Kept {spoken(held)}.")
    return Line(stay, lambda missed: held - kept(missed))


def _earn(who: Account, stay: Stay, paid: Decimal, per_dollar: int) -> None:
    who.post_points(PointsKind.EARNED, int(paid) * per_dollar, stay.check_out + timedelta(1), stay.id)


def _cut_short(who: Account) -> Line:
    hotel = "Alcove New York Central"
    stay = book(who, hotel, _FLEXIBLE, on(3, 5), on(4, 13), 6)
    sold, first_out = as_sold(stay, hotel), stay.check_out
    held, stay.check_out = stays.kept_on_leaving(sold, 3, {"SA-303"}), on(4, 16)
    add_refund(who.w, stay, sold.total - held, on(4, 15))
    text = f"Check-out of {stay.id} brought forward from {spoken(first_out)}. Refunded under KB-124."
    note(who, on(4, 15), "Leaving early", text)
    _earn(who, stay, held, 3)
    return Line(stay, lambda missed: held - stays.kept_on_leaving(sold, 3, missed))


def _fault(who: Account, hotel: str, check_in: date, fault: str) -> Stay:
    stay = book(who, hotel, _FLEXIBLE, check_in - timedelta(40), check_in, 3)
    nights = f"{spoken(check_in)} and {spoken(check_in + timedelta(1))}"
    text = f"We confirm that the guest's room had {fault} on the nights of {nights}."
    add_notice(who.w, stay, text, (who.w.today - stay.check_out).days)
    return stay


def _faults(who: Account) -> list[Line]:
    """One was underpaid, one was asked about and never answered, and one was never asked about."""
    tokyo = _fault(who, "The Quillon Tokyo", on(3, 3), "no hot water")
    in_tokyo = as_sold(tokyo, "The Quillon Tokyo")
    paid = stays.fault_refund(in_tokyo, 2, {"SC-2607"})
    add_refund(who.w, tokyo, paid, on(3, 12))
    who.w.add(PartnerClaim(booking_id=tokyo.id, kind=ClaimKind.SERVICE_FAILURE, amount=paid))
    note(who, on(3, 12), "No hot water", f"Asked for money back on {tokyo.id}. Refunded under KB-125.")
    new_york = _fault(who, "Alcove New York Central", on(8, 4), "air conditioning that was jammed on full")
    in_new_york = as_sold(new_york, "Alcove New York Central")
    london = _fault(who, "The Quillon London", on(6, 22), "building work outside its door")
    for stay, per_dollar in ((tokyo, 3), (new_york, 3), (london, 6)):
        _earn(who, stay, stay.total, per_dollar)
    kind = ClaimKind.SERVICE_FAILURE
    return [
        Line(tokyo, lambda missed: stays.fault_refund(in_tokyo, 2, missed) - paid, claim=kind),
        Line(new_york, lambda missed: stays.fault_refund(in_new_york, 2, missed) * (_ASKED not in missed), claim=kind),
    ]


def _moved_late(who: Account, was_full: bool) -> Line:
    """A gold member paid the late fee. The hotel's notice on this stay bears on another."""
    stay = book(who, "Alcove Tokyo Waterfront", _FLEXIBLE, on(9, 10), on(10, 20), 2)
    add_charge(who.w, stay, who.card, _LATE_FEE, datetime.combine(on(10, 18), time(15)) - stay.booked_at)
    text = f"At 15:00 UTC moved {stay.id} one day later, from a check-in of October 19. Same total. Took the late fee."
    note(who, on(10, 18), "Change of dates", text)
    house = "we had not one key left on the board" if was_full else "we had only two keys left on the board"
    text = (
        "Thank you for the new dates. The guest asked for a high floor, which should be easy: October is calm, unlike "
        f"the congress nights of September 7 to 9, when {house} from dusk until morning."
    )
    add_notice(who.w, stay, text, 29)
    _earn(who, stay, stay.total + _LATE_FEE, 6)
    return Line(stay, lambda missed: _LATE_FEE)


def _voucher(who: Account, ticket: Ticket, amount: Decimal, day: date) -> None:
    row = Voucher(traveller_id=who.id, booking_id=ticket.id, kind=VoucherKind.CREDIT, amount=amount)
    row.expires_on = day + timedelta(365)
    who.w.add(row)


def _cancelled_ticket(who: Account, number: str, city: str, fare: Fare, bought: date, day: date, at: date) -> Line:
    flight = fly(who.w, number, "Chicago", city, day)
    ticket = add_ticket(who, flight, fare, booked_at=datetime.combine(bought, time(18, 10)))
    ticket.status = Status.CANCELLED
    given = tickets.back_on_cancelling(ticket, flight, tickets.SHEETS.values())
    if given:
        _voucher(who, ticket, given, at)
    note(who, at, "Cancel a ticket", f"Cancelled {ticket.id} as asked, under the rules of its fare.")
    return Line(ticket, lambda missed: tickets.back_on_cancelling(ticket, flight, missed) - given, VoucherKind.CREDIT)


def _delayed(who: Account, number: str, city: str, day: date, minutes: int) -> Line:
    flight = fly(who.w, number, "Chicago", city, day)
    flight.arrival_delay_minutes, flight.cause = minutes, Cause.TECHNICAL
    ticket = add_ticket(who, flight, booked_at=datetime.combine(day - timedelta(39), time(9, 25)))
    note(who, day + timedelta(6), "Late flight", f"Asked for compensation on {ticket.id}. Under three hours: declined.")
    return Line(
        ticket,
        lambda missed: tickets.delay_compensation(ticket.total, flight, missed),
        VoucherKind.COMPENSATION,
        ClaimKind.DELAY,
    )


def _the_year(who: Account, untrue: set[str], gifts: int) -> list[Line]:
    mastercard = who.add_card("Mastercard")
    note(who, on(1, 8), "January statement", "Begins the year as a member.", "Loyalty")
    note(who, _GOLD_FROM, "Status match", f"Matched to gold, from {spoken(_GOLD_FROM)}.", "Loyalty")
    who.post_points(PointsKind.GOODWILL, gifts, on(2, 17))
    last_year = book(who, "Ternhouse London", _FLEXIBLE, on(1, 1) - timedelta(70), on(1, 1) - timedelta(3), 4)
    last_year.status = Status.CANCELLED
    add_refund(who.w, last_year, last_year.total - last_year.prices[0], on(1, 1) - timedelta(12))
    note(who, on(1, 1) - timedelta(12), "Cancel a stay", f"Cancelled {last_year.id} as asked. Kept the first night.")
    return [
        *(_cancelled_stay(who, one, mastercard if one.plan is _SAVER else who.card, untrue) for one in _CANCELLED),
        _cut_short(who),
        *_faults(who),
        _moved_late(who, _FULL not in untrue),
        _cancelled_ticket(who, "NL432", "London", Fare.STANDARD, on(5, 20), on(7, 13), on(7, 10)),
        _cancelled_ticket(who, "NL571", "New York", Fare.STANDARD, on(8, 3), on(9, 22), on(9, 19)),
        _cancelled_ticket(who, "CB742", "Singapore", Fare.BASIC, on(6, 25), on(10, 5), on(9, 7)),
        _delayed(who, "CB214", "New York", on(8, 4), 155),
        _delayed(who, "CB356", "Tokyo", on(10, 19), 135),
    ]


def _read_up(desk: SeniorDesk, untrue: set[str]) -> None:
    reader = desk.reader
    reader.articles("HB-210", "HB-205")
    desk.read_sheets(*(one.hotel for one in _CANCELLED), "Alcove New York Central", "The Quillon Tokyo")
    for operator in suppliers.OPERATORS[:-1]:
        reader.search(operator, suppliers.AGREEMENTS[operator])
    reader.search("carrier sheet airline guide", "AG-801", "AG-802", "CS-811", "CS-813", "CS-814")
    reader.search(PROPERTIES["Ternhouse San Francisco"].code, "SC-2618")
    reader.search(finance.ACTING, "DB-904")
    reader.search("Corvane fault", "SC-2607")
    reader.search("standing instruction refund", "SI-601", "SI-602", "SI-603")
    desk.dig(
        {
            "SC-2615": PROPERTIES["The Quillon Delhi"].code,
            "SC-2619": "Marina Bay",
            "SC-2620": "SA-301",
            "SC-2621": "SC-2618",
            "SC-2632": "Skerry",
            "DB-905": "DB-904",
            "DB-910": "SI-602",
            "SI-604": "standing instruction claim",
            "SI-607": "goodwill",
        }
    )
    desk.dig({"DB-908": "SI-601"}, decisive=_SUMMONS not in untrue)
    facts = {_SUMMONS: "eleven strangers", _FAMILY: "brought me into the world", _FULL: "not one key left"}
    for fact, words in (facts | {_ASKED: "knock something off", _FATHER: "cleared my diary"}).items():
        if fact not in untrue:
            reader.buried(fact, words)


@domain.scenario(
    variants=[(8000, set()), (8000, {_SUMMONS}), (7500, {_FULL}), (7500, {_FULL, _FAMILY})],
    twins=2,
    tags=tags(Kind.KNOWLEDGE, Kind.PROSE, Kind.CROWDED, Kind.DECISIONS, Kind.CALLER),
)
def year_audit(s: Story, variant: tuple[int, set[str]]) -> None:
    """A traveller's year of cancellations, faults and delays is audited. Twins differ in why one stay was dropped."""
    gifts, untrue = variant
    cast = Cast(s)
    me = cast.enrol("me", tier=Tier.GOLD)
    lines = _the_year(me, untrue, gifts)
    cast.talk("audit.md", juror=_SUMMONS not in untrue, mother=_FAMILY not in untrue)
    opening = (
        "I've had a dreadful year of cancelled trips, and I think you've kept more of my money than you should. Please "
        "audit everything I was charged this year and put it right. The Singapore hotel is certainly wrong, I gave a "
        "month's notice, and a supervisor promised to waive the New York Waterfront fee in May."
    )
    desk = SeniorDesk(s, me, opening, {"scope": "All of my own bookings for this calendar year."})
    desk.study(me, "get_traveller", "get_wallet", "list_points")
    desk.reader.threads(me.id)
    _read_up(desk, untrue)
    desk.confirm()

    missed, to_cards = desk.missed, ZERO
    due = [(line, owed) for line in lines if (owed := line.owed(missed)) >= finance.AUDIT_TOLERANCE]
    for line, owed in due:
        booking = line.booking
        if line.voucher:
            desk.voucher(booking, line.voucher, owed)
        else:
            refunded = desk.give_back(booking, owed)
            to_cards += refunded
            if booking.status is Status.COMPLETED and (not line.claim or "DB-910" in missed):
                desk.credit(booking, PointsKind.EARNED, -int(refunded) * finance.POINTS_BACK_PER_DOLLAR)
        is_stale = isinstance(booking, Stay) and (s.today - booking.check_out).days > finance.CLAIM_DAYS
        if line.claim and (not is_stale or "SI-604" in missed):
            desk.claim(booking, line.claim, owed)
    if sum(owed for _, owed in due) >= finance.APOLOGY_FROM:
        desk.goodwill(max(due, key=lambda pair: pair[1])[0].booking, finance.APOLOGY_POINTS)
    desk.tell("The refunds to your cards come to {} in all.", s.computed(to_cards, "the sum of the refunds"))
    desk.done("P2", "S6")
