"""The money and date rules of the policy and the articles, as pure functions.

Scenarios work out what is right with these. The tools use only the pricing of nights: the rest is the agent's job.
"""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from twentyfold_booking.terms import Airline, Cause, Fare, Plan, Tier

ZERO = Decimal("0.00")
LOST_NIGHT_LIMIT = Decimal("250.00")
RELOCATION_CLAIM = Decimal("50.00")
POINTS_PER_DOLLAR = 100
NORTHLIGHT_NEW_FEES = date(2026, 9, 1)
GOODWILL_POINTS = {Tier.MEMBER: 2500, Tier.GOLD: 5000, Tier.PLATINUM: 7500}
AIRLINE_FAULT = (Cause.CREW, Cause.TECHNICAL)


def percent(amount: Decimal, share: int) -> Decimal:
    """A share of an amount, to the nearest cent, halves up (G6)."""
    return (amount * share / 100).quantize(ZERO, ROUND_HALF_UP)


def to_utc(local: datetime, offset_minutes: int) -> datetime:
    return local - timedelta(minutes=offset_minutes)


def nights(check_in: date, check_out: date) -> list[date]:
    """The date of each night of a stay."""
    return [check_in + timedelta(days=n) for n in range((check_out - check_in).days)]


def night_prices(check_in: date, check_out: date, weeknight: Decimal, weekend: Decimal) -> list[Decimal]:
    """Friday and Saturday nights cost the weekend price (H1)."""
    return [weekend if night.weekday() in (4, 5) else weeknight for night in nights(check_in, check_out)]


def stay_deadline(plan: Plan, check_in: date, offset_minutes: int, tier: Tier) -> datetime | None:
    """The last UTC moment to cancel or change for nothing (H2, KB-110). A saver stay has none."""
    if plan is Plan.SAVER:
        return None
    if plan is Plan.FLEXIBLE and tier is Tier.PLATINUM:
        return to_utc(datetime.combine(check_in, time(12)), offset_minutes)
    days = 1 if plan is Plan.FLEXIBLE else 7
    return to_utc(datetime.combine(check_in - timedelta(days=days), time(18)), offset_minutes)


def in_grace(booked_at: datetime, check_in: date, now: datetime) -> bool:
    """Whether a stay is still free to cancel because it was only just booked (H3)."""
    return now - booked_at <= timedelta(hours=24) and (check_in - booked_at.date()).days >= 3


def stay_kept(plan: Plan, prices: Sequence[Decimal], *, late: bool) -> Decimal:
    """What a cancellation costs (H2)."""
    if plan is Plan.SAVER:
        return sum(prices, ZERO)
    if not late:
        return ZERO
    return prices[0] if plan is Plan.FLEXIBLE else percent(sum(prices, ZERO), 50)


def stay_change_fee(tier: Tier, *, late: bool) -> Decimal:
    """The fee for changing a stay's dates (H4, KB-110)."""
    return Decimal("40.00") if late and tier is Tier.MEMBER else ZERO


def early_departure_refund(plan: Plan, unused: Sequence[Decimal]) -> Decimal:
    """What comes back for the unused nights of a stay cut short (KB-124)."""
    if plan is Plan.FLEXIBLE:
        return sum(unused[1:], ZERO)
    return percent(sum(unused, ZERO), 50) if plan is Plan.SEMI_FLEX else ZERO


def can_void(bought_at: datetime, departs_utc: datetime, now: datetime) -> bool:
    """Whether a ticket is still free to cancel because it was only just bought (F1)."""
    return now - bought_at <= timedelta(hours=24) and departs_utc - bought_at >= timedelta(days=7)


def ticket_cancel_fee(airline: Airline, price: Decimal, bought_on: date) -> Decimal:
    """The fee for cancelling a standard fare (KB-101 to KB-103)."""
    if airline is Airline.COBALT:
        return max(percent(price, 25), Decimal("75.00"))
    return Decimal("120.00" if bought_on >= NORTHLIGHT_NEW_FEES else "90.00")


def ticket_change_fee(airline: Airline, bought_on: date, notice: timedelta) -> Decimal:
    """The fee for changing a standard fare (KB-101 to KB-103)."""
    if airline is Airline.COBALT:
        return Decimal("110.00" if notice < timedelta(hours=72) else "70.00")
    return Decimal("85.00" if bought_on >= NORTHLIGHT_NEW_FEES else "60.00")


def ticket_change_due(fare: Fare, price: Decimal, new_price: Decimal, fee: Decimal) -> Decimal:
    """What the traveller owes for a change; below zero, what they get back (F2)."""
    return fee + max(new_price - price, ZERO) if fare is Fare.STANDARD else new_price - price


def bag_fees(airline: Airline, fare: Fare, tier: Tier, had: int, wanted: int) -> Decimal:
    """The price of going from `had` checked bags to `wanted` (KB-106)."""
    prices = (35, 50) if airline is Airline.NORTHLIGHT else (40, 60)
    if fare is Fare.BUSINESS or tier is Tier.PLATINUM:
        return ZERO
    free = 1 if fare is Fare.FLEX or tier is Tier.GOLD else 0
    return ZERO + sum(prices[max(had, free) : wanted])


def is_disrupted(scheduled: datetime, departs: datetime) -> bool:
    """Whether a retimed flight counts as disrupted (F3)."""
    return abs(departs - scheduled) >= timedelta(minutes=180)


def delay_compensation(price: Decimal, minutes: int, cause: Cause | None) -> Decimal:
    """What a delay of so many minutes pays (KB-121)."""
    if cause not in AIRLINE_FAULT or minutes < 180:
        return ZERO
    if minutes < 300:
        return max(percent(price, 25), Decimal("50.00"))
    return min(percent(price, 50), Decimal("300.00"))


class Split(NamedTuple):
    """How a refund divides among card charges, a voucher and points."""

    charges: list[Decimal]
    voucher: Decimal
    points: int


def split_refund(due: Decimal, *, charges: Sequence[Decimal], vouchers: Decimal) -> Split:
    """Send an amount back to what is left of each charge in turn, then to a voucher, then as points (P2)."""
    parts = []
    for left in (*charges, vouchers):
        parts.append(min(due, left))
        due -= parts[-1]
    return Split(parts[:-1], parts[-1], int(due * POINTS_PER_DOLLAR))


def max_points(total: Decimal, balance: int) -> int:
    """The most that can be redeemed on a stay (P3)."""
    return min(int(total * POINTS_PER_DOLLAR / 2), balance) // 1000 * 1000


def points_earned(card_net: Decimal, tier: Tier, plan: Plan, city: str, check_in: date, length: int) -> int:
    """The points that a stay earns (KB-111, KB-112)."""
    if plan is Plan.SAVER:
        return 0
    promoted = city in ("Lisbon", "Singapore") and length >= 3 and date(2026, 7, 1) <= check_in <= date(2027, 3, 31)
    return int(card_net) * {Tier.MEMBER: 5, Tier.GOLD: 6, Tier.PLATINUM: 8}[tier] * (2 if promoted else 1)


def release_refund(*, contracted: int, held: int, release: int, length: int, nightly: Decimal, days: int) -> Decimal:
    """What comes back for rooms released from a block, `days` before check-in (KB-130)."""
    allowance = max(contracted // 5 - (contracted - held), 0) if days >= 14 else 0
    return (release * length - max(release - allowance, 0)) * nightly


def group_kept(value: Decimal, days: int) -> Decimal:
    """What the hotel keeps of a block that is cancelled `days` before check-in (KB-131)."""
    return percent(value, 10 if days >= 45 else 35 if days >= 21 else 70)
