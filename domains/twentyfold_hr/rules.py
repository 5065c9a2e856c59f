"""The policy's money and date rules as pure functions. Scenarios use them; tools leave this work to the agent."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date, timedelta
from decimal import Decimal

from twentyfold import cents

ZERO = Decimal("0.00")
DAY_HOURS = 8
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri")
SPOUSAL_SURCHARGE = Decimal("46.00")
OFF_CYCLE_FROM = Decimal("500.00")
EQUIPMENT_CHARGE = Decimal("275.00")
MEAL_SHARES = {"breakfast": Decimal("0.20"), "lunch": Decimal("0.30"), "dinner": Decimal("0.45")}
BEREAVEMENT_DAYS = {"parent": 5, "sibling": 5, "grandparent": 3, "parent-in-law": 3, "uncle": 1}
TRAINING_BUDGETS = {"assistant": 900, "analyst": 1800, "consultant": 2400, "manager": 3600, "partner": 3600}


def days(count: int) -> timedelta:
    return timedelta(days=count)


def span(first: date, last: date) -> list[date]:
    """Every day from `first` to `last`, both included."""
    return [first + days(n) for n in range((last - first).days + 1)]


def next_month(day: date) -> date:
    """The first day of the month after this day's."""
    return (day.replace(day=1) + days(32)).replace(day=1)


def week(today: date, weeks: int, weekday: str = "mon") -> date:
    """A weekday of the week that is this many after today's."""
    return today + days(7 * weeks - today.weekday() + WEEKDAYS.index(weekday))


def completed_years(since: date, on: date) -> int:
    return on.year - since.year - ((on.month, on.day) < (since.month, since.day))


def chargeable(first: date, last: date, work_days: Collection[str], holidays: Collection[date]) -> list[date]:
    """The days in a span that cost leave: working days that are not holidays (R2.1)."""
    return [
        d for d in span(first, last) if d.weekday() < 5 and WEEKDAYS[d.weekday()] in work_days and d not in holidays
    ]


def accrual(hired: date, posted: date, days_a_week: int) -> Decimal:
    """The vacation hours that one month's accrual posts (KB-101)."""
    years = completed_years(hired, posted)
    return cents(Decimal(15 if years >= 6 else 13 if years >= 3 else 10) * days_a_week / 5)


def accruals_ahead(hired: date, today: date, first_day: date, days_a_week: int) -> Decimal:
    """R2.2: what will post after today, up to and including a booking's first day."""
    return sum((accrual(hired, d, days_a_week) for d in span(today + days(1), first_day) if d.day == 1), ZERO)


def bereavement_days(relation: str, miles: int) -> int:
    """The days of bereavement leave, by relation and distance (KB-104)."""
    base = BEREAVEMENT_DAYS.get(relation, 0)
    return base + 2 if base and miles > 500 else base


def parental_weeks(hired: date, born: date) -> int:
    """The weeks of parental leave, by length of service (KB-106)."""
    return 12 if completed_years(hired, born) >= 1 else 4


def hourly_rate(salary: Decimal) -> Decimal:
    """A salary as an hourly rate (R1.7)."""
    return cents(salary / 2080)


def base_pay(salary: Decimal, days_a_week: int = 5) -> Decimal:
    """The base pay of one pay run (R1.7)."""
    return cents(salary * days_a_week / 5 / 24)


def overtime_units(week: Sequence[int], *, daily: bool) -> Decimal:
    """KB-202: how many times the hourly rate one week's hours earn on top of salary."""
    if not daily:
        return Decimal("1.5") * max(sum(week) - 40, 0)
    double = sum(max(hours - 12, 0) for hours in week)
    straight = sum(min(hours, 8) for hours in week)
    return Decimal("1.5") * (sum(week) - double - min(straight, 40)) + 2 * double


def time_in_lieu(weeks: Iterable[Sequence[int]]) -> int:
    """The hours off that weekend work earns (KB-202). Each week runs from Monday."""
    return sum(min(sum(week[5:]), 12) for week in weeks)


def instalments(owed: Decimal, each: Decimal, runs_left: int | None = None) -> list[Decimal]:
    """A debt split into deductions, of which the last takes what is left (KB-203)."""
    parts: list[Decimal] = []
    while owed > each and len(parts) + 1 != runs_left:
        parts.append(each)
        owed -= each
    return [*parts, owed]


def retirement_limit(born: date, year: int) -> Decimal:
    """The most that someone may contribute in a year (KB-205)."""
    return Decimal(31500 if year - born.year >= 50 else 24000)


def highest_percent(room: Decimal, base: Decimal, runs: int) -> int:
    """The highest contribution that stays within `room` over the remaining runs (KB-205)."""
    return max(percent for percent in range(61) if cents(base * percent / 100) * runs <= room)


def tier(relations: Collection[str]) -> str:
    """The tier of health cover that these dependents make (R4.2)."""
    children = any(relation != "spouse" for relation in relations)
    if "spouse" in relations:
        return "family" if children else "employee_spouse"
    return "employee_children" if children else "employee"


def relocation_allowance(dependents: int) -> Decimal:
    """The allowance for a move, by the number of dependents (KB-303)."""
    return cents(3000 + 450 * dependents)


def per_diem(rate: Decimal, trip_days: int, provided: Iterable[str] = (), vacation_days: int = 0) -> Decimal:
    """The meals allowance of a trip of two days or more, with any vacation between its first and last (KB-401)."""
    shares = Decimal("1.5") + trip_days - 2 - vacation_days - sum(MEAL_SHARES[meal] for meal in provided)
    return cents(rate * shares)


def lodging(room_rate: Decimal, cap: Decimal, nights: int, taxes: Decimal) -> Decimal:
    """What can be claimed for a hotel: the capped rate, and taxes (KB-402)."""
    return cents(min(room_rate, cap) * nights + taxes)


def mileage(miles: int, commute: int) -> Decimal:
    """What can be claimed for a drive, beyond the usual commute (KB-402)."""
    return cents(Decimal("0.725") * max(miles - commute, 0))


def training_budget(level: str, hired: date, year: int) -> Decimal:
    """A year's training budget, pro-rated in the year of hire (KB-601)."""
    return cents(Decimal(TRAINING_BUDGETS[level]) * (12 - hired.month if hired.year == year else 12) / 12)


def withdrawal_charge(charge: Decimal, notice_days: int) -> Decimal:
    """What stays on the budget after withdrawing from a course (KB-602)."""
    return ZERO if notice_days >= 14 else cents(charge / 2) if notice_days >= 7 else charge


def notice_days(level: str) -> int:
    """The notice that a leaver must give (KB-702)."""
    return 14 if level in ("assistant", "analyst") else 28


def vacation_payout(balance: Decimal, salary: Decimal, office: str) -> Decimal:
    """What a leaver is paid for unused vacation (KB-702)."""
    return cents((balance if office in ("SFO", "CHI") else min(balance, Decimal(40))) * hourly_rate(salary))
