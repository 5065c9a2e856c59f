"""The money and date rules that the policy leaves to the agent. Scenarios use them; tools do not."""

from calendar import monthrange
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from twentyfold import cents
from twentyfold_insurance.terms import Offence, State, Tier

ZERO = Decimal("0.00")
SMALLEST_ENTRY = Decimal("5.00")
RENTAL_DAYS = 24
POINTS = {
    Offence.SPEEDING: 2,
    Offence.RED_LIGHT: 2,
    Offence.PHONE_USE: 1,
    Offence.AT_FAULT_ACCIDENT: 3,
    Offence.RECKLESS_DRIVING: 5,
}


@dataclass(frozen=True)
class Filing:
    """One state's terms, as its article gives them."""

    article: str
    new_vehicle_days: int
    extension_days: int
    reinstatement_fee: Decimal


FILINGS = {
    State.AZ: Filing("KB-101", 30, 7, Decimal("25.00")),
    State.CO: Filing("KB-102", 20, 15, Decimal("15.00")),
    State.GA: Filing("KB-103", 30, 10, Decimal("30.00")),
    State.OH: Filing("KB-104", 14, 10, Decimal("20.00")),
    State.OR: Filing("KB-105", 14, 14, ZERO),
}


def add_months(day: date, months: int) -> date:
    """The same day so many months on, or the last day of a shorter month."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def pro_rata(amount: Decimal, days: int, term_days: int) -> Decimal:
    """The share of a term's amount for so many days."""
    return cents(amount * days / term_days)


def instalments(premium: Decimal) -> list[Decimal]:
    """Six monthly amounts; the first takes the odd cents."""
    share = cents(premium / 6)
    return [premium - 5 * share, *[share] * 5]


def cover_starts(state: State, bought: date, today: date) -> date:
    """When a new car's coverage starts: the day it was bought if inside the state's window, else today."""
    return bought if (today - bought).days <= FILINGS[state].new_vehicle_days else today


def tier(record: Iterable[tuple[Offence, date]], today: date) -> Tier | None:
    """The tier for a valid licence, or None where Underwriting decides."""
    points = 0
    for offence, day in record:
        if offence is Offence.DUI and day >= add_months(today, -60):
            return None
        if day >= add_months(today, -36):
            points += POINTS.get(offence, 0)
    if points >= 8:
        return None
    return Tier.SURCHARGED if points >= 5 else Tier.STANDARD if points >= 2 else Tier.PREFERRED


def cancellation_fee(state: State, credit: Decimal, *, first_term: bool) -> Decimal:
    """The state's fee for cancelling, given the unused premium that is credited."""
    if state is State.AZ:
        return min(cents(credit / 10), Decimal("50.00"))
    if state is State.GA and first_term:
        return Decimal("35.00")
    return Decimal("25.00") if state is State.OH else ZERO


def cover_resumes(cancelled: date, today: date, *, loss: bool) -> date | None:
    """The day that a reinstated policy's cover resumes, or None if it is too late."""
    days = (today - cancelled).days
    if days > 30:
        return None
    return cancelled if days <= 10 and not loss else today


def glass_deductible(state: State, comprehensive: Decimal, *, replace: bool) -> Decimal:
    """The deductible on a glass claim, by state. A repair has none."""
    if not replace or state is State.AZ:
        return ZERO
    if state is State.CO:
        return Decimal("100.00")
    return cents(comprehensive / 2 if state is State.OR else comprehensive)


def last_rental_day(first: date, needed_until: date) -> date:
    """The last day of a rental: as needed, up to the limit."""
    return min(needed_until, first + timedelta(RENTAL_DAYS - 1))


def tow_allowance(hook_up: Decimal, miles: int, per_mile: Decimal) -> Decimal:
    """What roadside coverage pays for a tow: the hook-up and 15 miles, up to $150."""
    return min(cents(hook_up + min(miles, 15) * per_mile), Decimal("150.00"))


def service_allowance(charge: Decimal) -> Decimal:
    """What roadside coverage pays for any other service."""
    return min(charge, Decimal("60.00"))
