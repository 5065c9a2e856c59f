"""The programme's rules: qualifying nights, tiers, promotions and their limit."""

from collections.abc import Collection

from twentyfold_booking.terms import Plan, Tier
from twentyfold_hard.booking.rules import suppliers
from twentyfold_hard.booking.rules.stays import Sold
from twentyfold_hard.booking.rules.suppliers import PROPERTIES, on, operator_of
from twentyfold_hard.frame import Amendment, in_force

GOLD_NIGHTS, PLATINUM_NIGHTS = 20, 45
PER_DOLLAR = {Tier.MEMBER: 5, Tier.GOLD: 6, Tier.PLATINUM: 8}
CORVANE_PER_DOLLAR = 3
BONUS_A_YEAR, LARGER_BONUS_A_YEAR = 20_000, 24_000
CLAIM_DAYS = 90
EXPLORER_CITIES, EXPLORER_POINTS = 6, 4000
DOUBLE_NIGHTS = Amendment("SC-2609", 2, on(3, 9), on(5, 31))
SPRING = Amendment("KB-113", 3, on(1, 1), on(4, 30))
LONG_STAYS = Amendment("KB-112", 2, on(7, 1))
SHINJUKU = Amendment("SC-2613", 2, on(4, 1), on(4, 30))
GREYLING_AUTUMN = [Amendment("SC-2634", 3, on(9, 1), on(10, 31)), Amendment("SC-2639", 1, on(10, 5))]
NO_PROMOTIONS = ("Larkmoor Inn London", "The Quillon Singapore", "Pembry Grand Delhi")


def tier_for(nights: int) -> Tier:
    return Tier.PLATINUM if nights >= PLATINUM_NIGHTS else Tier.GOLD if nights >= GOLD_NIGHTS else Tier.MEMBER


def qualifying_nights(stay: Sold, missed: Collection[str] = ()) -> int:
    """What a stay that the member made in person counts toward a tier."""
    operator = operator_of(stay.hotel, stay.check_in, missed)
    if stay.plan is Plan.SAVER and operator != suppliers.HIGHMOOR:
        return 0
    return len(stay.prices) * in_force(1, [DOUBLE_NIGHTS] * (operator == suppliers.FENWICK), stay.check_in, missed)


def per_dollar(stay: Sold, tier: Tier, missed: Collection[str] = ()) -> int:
    """The base points that each whole dollar earns."""
    if stay.plan is Plan.SAVER:
        return 0
    return (
        CORVANE_PER_DOLLAR if operator_of(stay.hotel, stay.check_in, missed) == suppliers.CORVANE else PER_DOLLAR[tier]
    )


def multiple(stay: Sold, missed: Collection[str] = ()) -> int:
    """The best promotion that covers a stay, or 1."""
    hotel = PROPERTIES[stay.hotel]
    if hotel.name in NO_PROMOTIONS and hotel.sheet not in missed:
        return 1
    is_long = hotel.city in ("Lisbon", "Singapore") and len(stay.prices) >= 3
    is_greyling = operator_of(stay.hotel, stay.check_in, missed) == suppliers.GREYLING
    return max(
        in_force(1, [SPRING] * (hotel.city in ("London", "Lisbon")), stay.check_in, missed),
        in_force(1, [LONG_STAYS] * is_long, stay.check_in, missed),
        in_force(1, [SHINJUKU] * (hotel.district == "Shinjuku"), stay.booked_on, missed),
        in_force(1, GREYLING_AUTUMN * is_greyling, stay.check_in, missed),
    )
