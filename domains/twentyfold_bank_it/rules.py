"""The policy's arithmetic. Scenarios use it to work out what is right; tools never do, so that the agent has to."""

from collections.abc import Callable
from datetime import date, timedelta
from decimal import Decimal

from twentyfold import cents

FRIDAY = 4
LIFE_MONTHS = {"laptop": 48, "phone": 36}
GRANT_DAYS = {"standard": 365, "sensitive": 180, "privileged": 30}
TARGET_BUSINESS_DAYS = {"P1": 0, "P2": 1, "P3": 3, "P4": 5}
PURCHASE_APPROVAL_ABOVE = Decimal("500.00")
REPAIR_PRICES = {
    "Corvid 14": {"screen": 285, "keyboard": 135, "battery": 115, "mainboard": 540},
    "Corvid 16 Pro": {"screen": 445, "keyboard": 175, "battery": 155, "mainboard": 820},
    "Lumen 8": {"screen": 165, "battery": 75, "mainboard": 290},
    "Lumen 9": {"screen": 210, "battery": 85, "mainboard": 340},
}
PRICES_ROSE_ON = date(2026, 1, 1)
OLD_REPAIR_PRICES = {
    "Corvid 14": {"screen": 240, "keyboard": 110, "battery": 95, "mainboard": 480},
    "Corvid 16 Pro": {"screen": 390, "keyboard": 150, "battery": 130, "mainboard": 760},
    "Lumen 8": {"screen": 140, "battery": 60, "mainboard": 260},
}


def is_business_day(day: date) -> bool:
    return day.weekday() <= FRIDAY


def business_days_after(day: date, count: int) -> date:
    for _ in range(count):
        day = first_night(day + timedelta(days=1), lambda _: False)
    return day


def first_night(start: date, blocked: Callable[[date], bool]) -> date:
    """The first business day from `start` on that is not blocked."""
    while not is_business_day(start) or blocked(start):
        start += timedelta(days=1)
    return start


def notice_ends(today: date, tier: int) -> date:
    """The earliest night that gives a normal change its notice (C2)."""
    return business_days_after(today, 5 if tier == 1 else 2)


def whole_months(since: date, today: date) -> int:
    """The number of complete months between two days."""
    return (today.year - since.year) * 12 + today.month - since.month - (today.day < since.day)


def months_before(day: date, months: int) -> date:
    """The same day of an earlier month, or its 28th, which every month has."""
    year, month = divmod(day.year * 12 + day.month - 1 - months, 12)
    return date(year, month + 1, min(day.day, 28))


def book_value(cost: Decimal, kind: str, purchased_on: date, today: date) -> Decimal:
    """What a device is still worth, written down by the month (KB-301)."""
    life = LIFE_MONTHS[kind]
    return cents(cost * max(0, life - whole_months(purchased_on, today)) / life)


def repair_price(model: str, part: str, booked_on: date = PRICES_ROSE_ON) -> Decimal:
    """The price of a repair on the day it was booked (KB-303, or KB-302 before prices rose)."""
    return cents(Decimal((REPAIR_PRICES if booked_on >= PRICES_ROSE_ON else OLD_REPAIR_PRICES)[model][part]))


def found_credit(charged: Decimal) -> Decimal:
    """What is credited back when a lost device is found (KB-306)."""
    return max(Decimal("0.00"), cents(charged - max(charged * Decimal("0.15"), Decimal(60))))


def seat_price(annual: Decimal, renews_on: date, today: date, minimum_days: int = 0) -> Decimal:
    """A seat's price until the renewal (KB-401), for at least a vendor's `minimum_days` (KB-403)."""
    return cents(annual * max((renews_on - today).days, minimum_days) / 365)


def grant_expiry(today: date, tier: str, *limits: date | None) -> date:
    """When a grant expires: at its tier's cap, or at the earliest other limit (A5)."""
    return min([today + timedelta(days=GRANT_DAYS[tier]), *(limit for limit in limits if limit)])


def priority(tier: int, affected: int, *, workaround: bool = False) -> str:
    """An incident's priority, from its service's tier and the people affected (N2)."""
    breadth = 0 if affected >= 50 else 1 if affected >= 10 else 2
    return f"P{min(4, tier + breadth + workaround)}"


def target_date(level: str, today: date) -> date:
    """The day by which an incident of this priority should be resolved (N3)."""
    return business_days_after(today, TARGET_BUSINESS_DAYS[level])
