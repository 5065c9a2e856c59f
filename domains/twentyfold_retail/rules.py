"""The money and date rules of the policy and the articles, as pure functions. Scenarios use them; tools do not."""

import calendar
from collections.abc import Iterable
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

ZERO = Decimal("0.00")
MAIL_FEE = Decimal("7.95")
PICKUP_FEE = Decimal("79.00")
INTERCEPT_FEE = Decimal("12.00")
VISIT_FEE = Decimal("35.00")
PLUS_FEE = Decimal("96.00")
RECALL_BONUS = Decimal("15.00")
POINTS_BLOCK = 500
BLOCK_VALUE = Decimal("10.00")


def cents(amount: Decimal) -> Decimal:
    """An amount to the nearest cent, halves away from zero."""
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


def percent(amount: Decimal, rate: Decimal | int) -> Decimal:
    """A percentage of an amount, to the nearest cent."""
    return cents(amount * rate / 100)


def with_tax(amount: Decimal, rate: Decimal) -> Decimal:
    """A price difference plus its tax. Halves round away from zero, so a refund mirrors the charge."""
    return amount + percent(amount, rate)


def spread(discount: Decimal, prices: list[Decimal]) -> list[Decimal]:
    """Share a discount in proportion to the prices; the last line takes the odd cent."""
    shares = [cents(discount * price / sum(prices)) for price in prices[:-1]]
    return [*shares, discount - sum(shares, ZERO)]


def return_window(*, electronics: bool, plus: bool) -> int:
    """How many days after delivery a change of mind is accepted."""
    return (15 if electronics else 30) * (2 if plus else 1)


def threshold_claw_back(minimum: Decimal, kept: Iterable[tuple[Decimal, Decimal]]) -> Decimal:
    """What a threshold promotion takes back, given the price and discount of each line kept."""
    lines = list(kept)
    lost = sum(price for price, _ in lines) < minimum
    return sum((discount for _, discount in lines), ZERO) if lost else ZERO


def split_refund(amount: Decimal, gift_card_left: Decimal) -> tuple[Decimal, Decimal]:
    """The parts of a refund that go to the gift card and to the card."""
    to_gift_card = min(amount, gift_card_left)
    return to_gift_card, amount - to_gift_card


def points_for(net: Decimal, *, plus: bool, brand: str = "") -> int:
    """The points that a line earns, with any bonus for its brand."""
    bonus = 400 if brand == "Oakhaven" else 150 if brand == "Ferro" and net >= 100 else 0
    return int(net) * (2 if plus else 1) + bonus


def add_months(day: date, months: int) -> date:
    """The same day so many months on, or the last day of a shorter month."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def membership_refund(began: date, today: date, *, ordered_since: bool) -> Decimal:
    """What cancelling Plus pays back: all of it early and unused, else $8 for each month not begun."""
    if (today - began).days <= 14 and not ordered_since:
        return PLUS_FEE
    return Decimal("8.00") * sum(add_months(began, month) > today for month in range(12))


def deductible(net: Decimal) -> Decimal:
    """A protection plan's deductible: 12% of the line, from $25 to $75."""
    return min(max(percent(net, 12), Decimal("25.00")), Decimal("75.00"))
