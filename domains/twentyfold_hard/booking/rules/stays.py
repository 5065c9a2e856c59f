"""What operators and hotels have agreed about stays and group blocks, beyond the standard terms."""

from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple

from twentyfold_booking import rules as standard
from twentyfold_booking.catalogue import PLACES
from twentyfold_booking.rules import ZERO, percent
from twentyfold_booking.terms import Plan
from twentyfold_hard.booking.rules import suppliers
from twentyfold_hard.booking.rules.suppliers import PROPERTIES, on, operator_of
from twentyfold_hard.frame import Amendment, in_force

ASHGROVE_NOTICE_DAYS = 3
ASHGROVE_LONGER_NOTICE = Amendment("SC-2620", 5, on(6, 1))
ASHGROVE_SAVER_MOVE = Amendment("SC-2636", Decimal("35.00"))
ASHGROVE_ALLOWANCE = 30
BRIGHTWATER_SAVER_DAYS, BRIGHTWATER_SAVER_KEPT = 21, 60
BRIGHTWATER_RELOCATION, BRIGHTWATER_CLAIM_LIMIT = Decimal("90.00"), Decimal("1900.00")
BRIGHTWATER_SMALLEST_BLOCK = 10
CORVANE_NIGHTS_STAYED = 3
CORVANE_FAULT = Amendment("SC-2607", 45, on(3, 1))
CORVANE_MOVE_PER_NIGHT = Decimal("12.00")
CORVANE_FORFEIT_NIGHTS = 2
ELMSTEAD_NIGHTS_KEPT, ELMSTEAD_BLOCK_KEPT = 2, 20
HIGHMOOR_MOVE_DAYS, HIGHMOOR_MOVE_PERCENT = 2, 15
RACE_WEEKEND = Amendment("SC-2619", "Marina Bay", on(10, 9), on(10, 11))

LATE_DESK_CLOSES = time(23)
EARLY_CLOSERS = ("Ternhouse Lisbon", "Larkmoor Inn Delhi", "Ternhouse Honolulu")
YOUNGEST_GUEST = 16
ADULTS_ONLY = ("Alcove Lisbon Waterfront", "Pembry Grand Honolulu", "Alcove Tokyo Waterfront")
TAKE_PETS = (
    *("The Quillon Lisbon", "Pembry Grand Lisbon", "Larkmoor Inn Lisbon"),
    *(name for name in list(PROPERTIES)[::4] if "Lisbon" not in name),
)
FACILITY_CHARGES = {"The Quillon Lisbon": Decimal("19.00"), "Pembry Grand San Francisco": Decimal("32.00")}
LOWER_FACILITY_CHARGE = Amendment("SC-2643", Decimal("9.00"), on(11, 1))
LIFT_WORKS = Amendment("SC-2642", "Alcove Lisbon Central", on(12, 1), on(12, 18))
FENWICK_STOP = [Amendment("SC-2640", True, on(10, 5)), Amendment("SC-2644", False, on(11, 2))]


class Sold(NamedTuple):
    """A stay as it was sold."""

    hotel: str
    plan: Plan
    booked_on: date
    check_in: date
    prices: list[Decimal]

    @property
    def total(self) -> Decimal:
        return sum(self.prices, ZERO)


def kept_on_cancelling(stay: Sold, at: datetime, missed: Collection[str] = (), excused_by: str = "") -> Decimal:
    """What a cancellation costs below platinum. `excused_by` is the operator whose waiver the facts would meet."""
    hotel, operator = PROPERTIES[stay.hotel], operator_of(stay.hotel, stay.check_in, missed)
    last_night = stay.check_in + timedelta(len(stay.prices) - 1)
    at_the_race = stay.check_in <= RACE_WEEKEND.last and last_night >= RACE_WEEKEND.first
    if at_the_race and hotel.district == RACE_WEEKEND.value and RACE_WEEKEND.source not in missed:
        operator = None
    if operator == excused_by:
        return ZERO
    if stay.plan is Plan.SAVER:
        is_early = (stay.check_in - at.date()).days >= BRIGHTWATER_SAVER_DAYS
        return percent(stay.total, BRIGHTWATER_SAVER_KEPT if operator == suppliers.BRIGHTWATER and is_early else 100)
    days = 1 if stay.plan is Plan.FLEXIBLE else 7
    if stay.plan is Plan.SEMI_FLEX and operator == suppliers.ASHGROVE:
        days = in_force(ASHGROVE_NOTICE_DAYS, [ASHGROVE_LONGER_NOTICE], stay.booked_on, missed)
    deadline = datetime.combine(stay.check_in - timedelta(days), time(18))
    is_late = at > standard.to_utc(deadline, PLACES[hotel.city].utc_offset_minutes)
    kept = standard.stay_kept(stay.plan, stay.prices, late=is_late)
    return min(kept, sum(stay.prices[:ELMSTEAD_NIGHTS_KEPT], ZERO)) if operator == suppliers.ELMSTEAD else kept


def kept_on_leaving(stay: Sold, nights_stayed: int, missed: Collection[str] = ()) -> Decimal:
    """What a stay that was cut short costs in all."""
    unused = stay.prices[nights_stayed:]
    is_corvane = operator_of(stay.hotel, stay.check_in, missed) == suppliers.CORVANE
    if is_corvane and stay.plan is Plan.FLEXIBLE and nights_stayed >= CORVANE_NIGHTS_STAYED:
        return stay.total - sum(unused, ZERO)
    return stay.total - standard.early_departure_refund(stay.plan, unused)


def fault_refund(stay: Sold, nights: int, missed: Collection[str] = ()) -> Decimal:
    """What comes back for a confirmed fault on the first so many nights."""
    is_corvane = operator_of(stay.hotel, stay.check_in, missed) == suppliers.CORVANE
    share = in_force(30, [CORVANE_FAULT] * is_corvane, stay.check_in, missed)
    return percent(sum(stay.prices[:nights], ZERO), share)


def move_fee(stay: Sold, days: int, missed: Collection[str] = (), *, moved_before: bool = False) -> Decimal | None:
    """The fee for moving a stay by so many days, ahead of its deadline. None if it cannot be moved."""
    operator = operator_of(stay.hotel, stay.check_in, missed)
    if stay.plan is Plan.SAVER:
        may_move = operator == suppliers.ASHGROVE and ASHGROVE_SAVER_MOVE.source not in missed and not moved_before
        return ASHGROVE_SAVER_MOVE.value if may_move else None
    if operator == suppliers.CORVANE:
        return CORVANE_MOVE_PER_NIGHT * len(stay.prices)
    if operator == suppliers.HIGHMOOR and stay.plan is Plan.SEMI_FLEX and days > HIGHMOOR_MOVE_DAYS:
        return percent(stay.total, HIGHMOOR_MOVE_PERCENT)
    return ZERO


class BlockTerms(NamedTuple):
    """The terms of a group block, some days before its check-in."""

    allowance_percent: int
    forfeit_nights: int
    smallest: int
    kept_percent: int


def block_terms(hotel: str, check_in: date, day: date, missed: Collection[str] = ()) -> BlockTerms:
    """KB-130 and KB-131 as they stand on a day, with the operator's changes."""
    operator, days = operator_of(hotel, check_in, missed), (check_in - day).days
    middle = ELMSTEAD_BLOCK_KEPT if operator == suppliers.ELMSTEAD else 35
    return BlockTerms(
        0 if days < 14 else ASHGROVE_ALLOWANCE if operator == suppliers.ASHGROVE else 20,
        CORVANE_FORFEIT_NIGHTS if operator == suppliers.CORVANE else 1,
        BRIGHTWATER_SMALLEST_BLOCK if operator == suppliers.BRIGHTWATER else 6,
        10 if days >= 45 else middle if days >= 21 else 70,
    )
