"""Tidewell Bank's internal IT service desk."""

from twentyfold_bank_it import invariants, scenarios, seed, tools
from twentyfold_bank_it.domain import domain

__all__ = ["domain", "invariants", "scenarios", "seed", "tools"]
