"""Hotels and flights: the support desk of Wayfarrow Travel."""

from twentyfold_booking import claims, conduct, invariants, scenarios, seed, tools
from twentyfold_booking.domain import domain

__all__ = ["claims", "conduct", "domain", "invariants", "scenarios", "seed", "tools"]
