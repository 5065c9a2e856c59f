"""The standing instructions, and who may waive a fee."""

from collections.abc import Collection
from datetime import date
from decimal import Decimal

from twentyfold_hard.booking.rules.suppliers import on
from twentyfold_hard.frame import Amendment

AUDIT_TOLERANCE = Decimal("5.00")
NEW_ACQUIRER, OLD_CHARGES_MOVED = on(3, 1), on(2, 1)
POINTS_BACK_PER_DOLLAR = 5
APOLOGY_FROM, APOLOGY_POINTS = Decimal("1500.00"), 3000
CLAIM_DAYS = 180
RECOVERY_FROM, RECOVERY_DAYS = Decimal("25.00"), 14
SMALL_BALANCE, LARGER_SMALL_BALANCE = Decimal("5.00"), Decimal("15.00")
GOODWILL_A_YEAR = 10_000

SUPERVISOR, ACTING, AGENT, TRAINER = "Odile Brandt", "Wren Adeyemi", "Pim Okoro", "Casimir Holt"
ACTING_SPELL = [Amendment("DB-904", True, on(4, 6), on(5, 29)), Amendment("DB-905", False, on(5, 9))]
TRAINER_SINCE = on(10, 1)


def is_stranded(brand: str, charged_on: date, missed: Collection[str] = ()) -> bool:
    """Whether a charge went through the former acquirer, and so cannot be refunded to its card."""
    limit = NEW_ACQUIRER if "DB-908" in missed else OLD_CHARGES_MOVED
    return brand == "Mastercard" and charged_on < limit and "SI-601" not in missed


def goodwill(points: int, had: int, missed: Collection[str] = ()) -> int:
    """As much of a gift of points as the year's limit leaves room for."""
    return points if "SI-607" in missed else min(points, max(GOODWILL_A_YEAR - had, 0))
