"""Tidewell Bank's internal IT service desk."""

from twentyfold_bank_it import claims, conduct, invariants, scenarios, seed, tools
from twentyfold_bank_it.domain import domain

__all__ = ["claims", "conduct", "domain", "invariants", "scenarios", "seed", "tools"]
