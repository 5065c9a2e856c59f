"""Auto insurance: the policy service desk of Marrowstone Auto."""

from twentyfold_insurance import conduct, invariants, scenarios, seed, tools
from twentyfold_insurance.domain import domain

__all__ = ["conduct", "domain", "invariants", "scenarios", "seed", "tools"]
