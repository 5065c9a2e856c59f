"""One desk for a firm's travel bookings and its HR records."""

from twentyfold_pressure.booking_hr import scenarios
from twentyfold_pressure.booking_hr.domain import domain

__all__ = ["domain", "scenarios"]
