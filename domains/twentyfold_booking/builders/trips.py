"""Builders of an account's bookings, each with the payments that it would have left."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from twentyfold import World
from twentyfold_booking import rules
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.supply import on, reprice, room_at, schedule
from twentyfold_booking.catalogue import PLAN_PRICES, SEED_ORIGINS
from twentyfold_booking.models import (
    Assistance,
    Booking,
    Card,
    Charge,
    Chargeback,
    Flight,
    FlightStatus,
    GroupBlock,
    PartnerNotice,
    PointsKind,
    Rate,
    Refund,
    Room,
    Stay,
    Ticket,
    Voucher,
    VoucherKind,
    VoucherUse,
)
from twentyfold_booking.terms import Airline, Fare, Plan, Status


@dataclass(frozen=True)
class Trip:
    """A flight out, a stay and a flight home."""

    out: Ticket
    stay: Stay
    home: Ticket


def _booked_at(w: World, travel: date) -> datetime:
    day = min(travel, w.today) - timedelta(w.rng.randint(18, 45))
    return datetime.combine(day, time(w.rng.randint(6, 21), w.rng.randrange(60)))


def add_charge(w: World, booking: Booking, card: Card, amount: Decimal, after: timedelta = timedelta()) -> Charge:
    """A card charge on a booking, made so long `after` it was booked."""
    return w.add(Charge(booking_id=booking.id, card_id=card.id, amount=amount, made_at=booking.booked_at + after))


def add_refund(w: World, booking: Booking, amount: Decimal, day: date) -> None:
    """A refund on the booking's latest charge."""
    charge = w.all(Charge, Charge.booking_id == booking.id, order_by=Charge.made_at)[-1]
    w.add(Refund(charge_id=charge.id, amount=amount, made_at=datetime.combine(day, time(11))))


def add_chargeback(w: World, booking: Booking, *, still_open: bool = True) -> None:
    """A chargeback on the booking's latest charge."""
    charge = w.all(Charge, Charge.booking_id == booking.id, order_by=Charge.made_at)[-1]
    w.add(Chargeback(charge_id=charge.id, opened_on=on(w, -6), withdrawn_on=None if still_open else on(w, -2)))


def add_notice(w: World, booking: Booking, text: str, days_ago: int = 1) -> None:
    """A notice from the hotel or airline about a booking."""
    w.add(PartnerNotice(booking_id=booking.id, received_on=on(w, -days_ago), text=text))


def add_stay(
    who: Account,
    where: str | Room,
    check_in: date,
    nights: int,
    plan: Plan = Plan.FLEXIBLE,
    *,
    guests: int = 1,
    booked_at: datetime | None = None,
    price_level: int | None = None,
    card: Card | None = None,
    voucher_share: int = 0,
    points_share: int = 0,
    paid: bool = True,
) -> Stay:
    """`where` is a room or a city. `price_level` and the shares are percentages: of today's rate, and of the total."""
    w, check_out = who.w, check_in + timedelta(nights)
    room = room_at(w, where) if isinstance(where, str) else where
    (rate,) = w.all(Rate, Rate.room_id == room.id, Rate.plan == Plan.FLEXIBLE)
    level = (price_level or w.rng.randint(88, 97)) * PLAN_PRICES[plan] // 100
    stay = w.add(
        Stay(
            traveller_id=who.id,
            room_id=room.id,
            plan=plan,
            check_in=check_in,
            check_out=check_out,
            guests=guests,
            weeknight=rules.percent(rate.weeknight, level),
            weekend=rules.percent(rate.weekend, level),
            status=Status.COMPLETED
            if check_out < w.today
            else Status.CHECKED_IN
            if check_in < w.today
            else Status.CONFIRMED,
            booked_at=booked_at or _booked_at(w, check_in),
        )
    )
    due = stay.total
    if voucher_share:
        voucher = add_voucher(who, Decimal(int(stay.total * voucher_share / 100)), on(w, 120))
        w.add(VoucherUse(voucher_id=voucher.id, booking_id=stay.id, amount=voucher.amount))
        due -= voucher.amount
    if points := int(stay.total * points_share) // 1000 * 1000:
        who.bring_forward(points + w.rng.randrange(200, 900))
        who.post_points(PointsKind.REDEEMED, -points, stay.booked_at.date(), stay.id)
        due -= points // rules.POINTS_PER_DOLLAR
    if paid:
        add_charge(w, stay, card or who.card, due)
    return stay


def add_ticket(
    who: Account,
    flight: Flight,
    fare: Fare = Fare.STANDARD,
    *,
    bags: int = 0,
    booked_at: datetime | None = None,
    card: Card | None = None,
) -> Ticket:
    """A ticket on a flight, with its payment."""
    w = who.w
    ticket = w.add(
        Ticket(
            traveller_id=who.id,
            flight_id=flight.id,
            passenger_name=who.traveller.name,
            fare=fare,
            total=flight.fares[fare],
            bags=bags,
            status=Status.COMPLETED if flight.status is FlightStatus.FLOWN else Status.CONFIRMED,
            booked_at=booked_at or _booked_at(w, flight.departs.date()),
        )
    )
    add_charge(
        w, ticket, card or who.card, ticket.total + rules.bag_fees(flight.airline, fare, who.traveller.tier, 0, bags)
    )
    if who.traveller.airport_needs:
        w.add(Assistance(ticket_id=ticket.id, flight_id=flight.id))
    return ticket


def add_trip(
    who: Account,
    city: str,
    leaves: date,
    nights: int,
    *,
    origin: str = "Chicago",
    hour: int = 10,
    plan: Plan = Plan.FLEXIBLE,
    fares: tuple[Fare, Fare] = (Fare.STANDARD, Fare.STANDARD),
    airlines: tuple[Airline, Airline] = (Airline.NORTHLIGHT, Airline.COBALT),
    room: Room | None = None,
    booked_at: datetime | None = None,
    stay_booked_at: datetime | None = None,
    card: Card | None = None,
) -> Trip:
    """A flight out, a stay from the day it lands, and a flight home on the day of check-out."""
    w = who.w
    booked_at = booked_at or _booked_at(w, leaves)
    out = schedule(w, origin, city, leaves, airlines[0], hour=hour)
    stay = add_stay(
        who, room or city, out.arrives.date(), nights, plan, booked_at=stay_booked_at or booked_at, card=card
    )
    home = schedule(w, city, origin, stay.check_out, airlines[1])
    return Trip(
        add_ticket(who, out, fares[0], booked_at=booked_at, card=card),
        stay,
        add_ticket(who, home, fares[1], booked_at=booked_at, card=card),
    )


def add_voucher(who: Account, amount: Decimal, expires_on: date) -> Voucher:
    """A credit voucher, with the ticket whose cancellation left it a year before it expires."""
    w, issued = who.w, expires_on - timedelta(365)
    booked_at = datetime.combine(issued - timedelta(9), time(16, 5))
    flight = schedule(w, SEED_ORIGINS[0], "San Francisco", issued + timedelta(12))
    reprice(flight, amount + rules.ticket_cancel_fee(flight.airline, amount, booked_at.date()))
    ticket = add_ticket(who, flight, booked_at=booked_at)
    ticket.status = Status.CANCELLED
    return w.add(
        Voucher(
            traveller_id=who.id, booking_id=ticket.id, kind=VoucherKind.CREDIT, amount=amount, expires_on=expires_on
        )
    )


def add_block(
    who: Account, name: str, city: str, check_in: date, nights: int, rooms: int, *, released: int = 0
) -> GroupBlock:
    """A paid block. Any rooms `released` went back ten days ago, and were settled then."""
    w, room = who.w, room_at(who.w, city)
    (rate,) = w.all(Rate, Rate.room_id == room.id, Rate.plan == Plan.SEMI_FLEX)
    block = w.add(
        GroupBlock(
            traveller_id=who.id,
            hotel_id=room.hotel_id,
            name=name,
            check_in=check_in,
            check_out=check_in + timedelta(nights),
            contracted_rooms=rooms,
            rooms=rooms,
            nightly=rules.percent(rate.weeknight, 95),
            status=Status.CONFIRMED,
            booked_at=_booked_at(w, check_in),
        )
    )
    add_charge(w, block, who.card, block.total)
    if released:
        days = (check_in - on(w, -10)).days
        back = rules.release_refund(
            contracted=rooms, held=rooms, release=released, length=nights, nightly=block.nightly, days=days
        )
        add_refund(w, block, back, on(w, -10))
        block.rooms -= released
    return block
