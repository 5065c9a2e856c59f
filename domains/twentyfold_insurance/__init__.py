"""Auto insurance: the policy service desk of Marrowstone Auto.

The tools re-rate a policy's six-month premium after each change. They do not pro-rate, bill, check a lender's terms or
decide whether a loss is covered. The state rules are invented, and are not real law.
"""

from twentyfold_insurance import claims, conduct, invariants, scenarios, seed, tools
from twentyfold_insurance.domain import domain

__all__ = ["claims", "conduct", "domain", "invariants", "scenarios", "seed", "tools"]
