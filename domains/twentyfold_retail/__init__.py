"""Retail: the customer care desk of Larkspur Home."""

from twentyfold_retail import claims, conduct, invariants, scenarios, seed, tools
from twentyfold_retail.domain import domain

__all__ = ["claims", "conduct", "domain", "invariants", "scenarios", "seed", "tools"]
