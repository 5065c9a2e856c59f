"""What the reservation systems refuse, whatever the policy says."""

from datetime import date, timedelta
from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator

from twentyfold import Context, Money, Refusal
from twentyfold_booking.models import Booking, City
from twentyfold_booking.terms import Status

LONGEST_STAY = 28
LARGEST_AMOUNT = 100_000
SELLING_WINDOW = timedelta(days=365)


def _within_limits(amount: Decimal) -> Decimal:
    if not 0 < amount <= LARGEST_AMOUNT:
        raise ValueError(f"an amount must be above 0 and at most {LARGEST_AMOUNT}")
    return amount


Amount = Annotated[Money, AfterValidator(_within_limits)]


def require_city(ctx: Context, text: str) -> City:
    """The city with this name or airport code, or a refusal."""
    cities = ctx.all(City, order_by=City.name)
    for city in cities:
        if text.strip().lower() in (city.name.lower(), city.airport.lower()):
            return city
    raise Refusal(f"We do not serve {text!r}. Our cities: {', '.join(city.name for city in cities)}.")


def require_confirmed(booking: Booking) -> None:
    """Refuse a booking that is not confirmed."""
    if booking.status is not Status.CONFIRMED:
        raise Refusal(f"{booking.id} is {booking.status}; this needs a confirmed booking that has not begun.")


def require_on_sale(ctx: Context, day: date) -> None:
    """Refuse a day that is past, or too far ahead to be on sale."""
    if not ctx.today <= day <= ctx.today + SELLING_WINDOW:
        raise Refusal(f"{day} is not on sale. Choose a date from {ctx.today} to {ctx.today + SELLING_WINDOW}.")


def require_length(check_in: date, check_out: date) -> None:
    """Refuse a stay that is too short or too long."""
    if not 1 <= (check_out - check_in).days <= LONGEST_STAY:
        raise Refusal(f"Check-out must be 1 to {LONGEST_STAY} days after check-in.")
