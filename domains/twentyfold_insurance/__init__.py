"""Auto insurance: the policy service desk of Marrowstone Auto."""

from twentyfold_insurance import claims, conduct, invariants, scenarios, seed, tools
from twentyfold_insurance.domain import domain

__all__ = ["claims", "conduct", "domain", "invariants", "scenarios", "seed", "tools"]
