"""Hotels and flights: the support desk of Wayfarrow Travel.

A booking tool never moves money: the agent works out and makes every charge, refund, voucher and points entry. Each
city has one fixed UTC offset, so no task involves a change of the clocks.
"""

from twentyfold_booking import claims, conduct, invariants, scenarios, seed, tools
from twentyfold_booking.domain import domain

__all__ = ["claims", "conduct", "domain", "invariants", "scenarios", "seed", "tools"]
