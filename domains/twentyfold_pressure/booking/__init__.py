"""The travel desk, with hotels that bargain and travellers who come back."""

from twentyfold_pressure.booking import scenarios, tools
from twentyfold_pressure.booking.domain import domain

__all__ = ["domain", "scenarios", "tools"]
