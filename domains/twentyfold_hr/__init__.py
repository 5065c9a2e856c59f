"""HR and IT support at a consulting firm: the People Desk of Larkmere Advisory.

The tools work out no hours or amounts, and no system tells another of a change. The pay, leave and benefit rules are
invented, and are not real law.
"""

from twentyfold_hr import claims, conduct, invariants, scenarios, seed, tools
from twentyfold_hr.domain import domain

__all__ = ["claims", "conduct", "domain", "invariants", "scenarios", "seed", "tools"]
