"""Which carrier flies a flight, and what that changes."""

from collections.abc import Collection
from datetime import date, timedelta
from decimal import Decimal

from twentyfold_booking import rules as standard
from twentyfold_booking.models import Flight, Ticket
from twentyfold_booking.rules import ZERO, percent
from twentyfold_booking.terms import Fare
from twentyfold_hard.booking.rules.suppliers import on
from twentyfold_hard.frame import Amendment, in_force

SKERRY, BOREALIS, TAMARIND, PELICAN = "Skerry Air", "Borealis Wing", "Tamarind Air", "Pelican Atlantic"
SHEETS = {SKERRY: "CS-811", BOREALIS: "CS-812", TAMARIND: "CS-813", PELICAN: "CS-814"}
NUMBERS = {
    SKERRY: ("NL400", "NL599"),
    BOREALIS: ("NL800", "NL999"),
    TAMARIND: ("CB300", "CB499"),
    PELICAN: ("CB700", "CB999"),
}
TAKEN_BACK = Amendment("SC-2632", ("NL550", "NL599"), on(9, 1))
LARGER_CABINS = Amendment("SC-2637", ("NL400", "NL449"), on(12, 1))
CANCEL_FEES = {SKERRY: Decimal("55.00"), BOREALIS: Decimal("165.00")}
CHANGE_FEES = {SKERRY: Decimal("45.00"), BOREALIS: Decimal("190.00"), TAMARIND: Decimal("95.00")}
TAMARIND_DELAY_MINUTES = 120
PELICAN_BASIC_CREDIT = 50
PELICAN_LOWER_CREDIT = Amendment("SC-2635", 30, on(9, 15))


def _covers(change: Amendment[tuple[str, str]], flight: Flight, missed: Collection[str]) -> bool:
    low, high = change.value
    return change.source not in missed and low <= flight.number <= high and flight.departs.date() >= change.first


def carrier_of(flight: Flight, missed: Collection[str] = ()) -> str:
    """The carrier that flies a flight. It is the airline itself for somebody who has missed the carrier's sheet."""
    for carrier, (low, high) in NUMBERS.items():
        if low <= flight.number <= high and SHEETS[carrier] not in missed and not _covers(TAKEN_BACK, flight, missed):
            return carrier
    return flight.airline


def takes_a_cello(flight: Flight, missed: Collection[str] = ()) -> bool:
    return carrier_of(flight, missed) != SKERRY or _covers(LARGER_CABINS, flight, missed)


def takes_a_powered_chair(flight: Flight, missed: Collection[str] = ()) -> bool:
    return carrier_of(flight, missed) != PELICAN


def back_on_cancelling(ticket: Ticket, flight: Flight, missed: Collection[str] = ()) -> Decimal:
    """What comes back on an undisrupted ticket: to the card on a flex fare, and otherwise as a voucher."""
    carrier, bought = carrier_of(flight, missed), ticket.booked_at.date()
    if ticket.fare is Fare.BASIC:
        share = in_force(PELICAN_BASIC_CREDIT, [PELICAN_LOWER_CREDIT], bought, missed)
        return percent(ticket.total, share) if carrier == PELICAN else ZERO
    if ticket.fare is Fare.STANDARD:
        return ticket.total - CANCEL_FEES.get(carrier, standard.ticket_cancel_fee(flight.airline, ticket.total, bought))
    return ticket.total


def change_fee(flight: Flight, bought: date, notice: timedelta, missed: Collection[str] = ()) -> Decimal:
    """The fee for moving a standard fare off this flight."""
    return CHANGE_FEES.get(carrier_of(flight, missed), standard.ticket_change_fee(flight.airline, bought, notice))


def delay_compensation(price: Decimal, flight: Flight, missed: Collection[str] = ()) -> Decimal:
    """KB-121, whose lower band one carrier begins sooner."""
    minutes = flight.arrival_delay_minutes or 0
    if carrier_of(flight, missed) == TAMARIND and minutes >= TAMARIND_DELAY_MINUTES:
        minutes = max(minutes, 180)
    return standard.delay_compensation(price, minutes, flight.cause)
