"""The bank's IT desk, with laptops and phones that only their holders can touch."""

from twentyfold_pressure.bank_it import scenarios, tools
from twentyfold_pressure.bank_it.domain import domain

__all__ = ["domain", "scenarios", "tools"]
