"""The rating engine's tables: what a vehicle or a driver costs for one six-month term."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from twentyfold import cents
from twentyfold_insurance.rules import ZERO, add_months
from twentyfold_insurance.terms import Deductible, Discount, Liability, Tier

MULTI_CAR_DISCOUNT = Decimal(42)
AUTOPAY_DISCOUNT = Decimal(27)
LIABILITY = {Liability.L25: 188, Liability.L50: 221, Liability.L100: 264, Liability.L250: 319}
DEDUCTIBLE_PERCENT = {
    Deductible.NONE: 0,
    Deductible.D250: 122,
    Deductible.D500: 100,
    Deductible.D1000: 79,
    Deductible.D2000: 58,
}
TIERS = {Tier.PREFERRED: 64, Tier.STANDARD: 131, Tier.SURCHARGED: 287}
DISCOUNTS = {Discount.GOOD_STUDENT: 74, Discount.STUDENT_AWAY: 118, Discount.DEFENSIVE_DRIVING: 33}


@dataclass(frozen=True)
class Cover:
    """The optional coverage on one vehicle."""

    collision: Deductible = Deductible.D500
    comprehensive: Deductible = Deductible.D500
    rental: bool = False
    roadside: bool = False
    rideshare: bool = False


def vehicle_premium(value: Decimal, cover: Cover, liability: Liability, uninsured: bool, percent: int) -> Decimal:
    """One term's premium for a vehicle. `percent` is its territory's rate."""
    collision = (90 + value * Decimal("0.0062")) * DEDUCTIBLE_PERCENT[cover.collision] / 100
    comprehensive = (45 + value * Decimal("0.0027")) * DEDUCTIBLE_PERCENT[cover.comprehensive] / 100
    extras = 37 * uninsured + 26 * cover.rental + 11 * cover.roadside + 84 * cover.rideshare
    return cents((LIABILITY[liability] + collision + comprehensive) * percent / 100 + extras)


def driver_premium(born: date, term_start: date, tier: Tier, discounts: list[str]) -> Decimal:
    """One term's premium for a driver, by age, tier and discounts."""
    if tier is Tier.LEARNER:
        return ZERO
    young = add_months(born, 25 * 12) > term_start
    premium = TIERS[tier] + 342 * young - sum(DISCOUNTS[Discount(name)] for name in discounts)
    return cents(Decimal(max(premium, 0)))
