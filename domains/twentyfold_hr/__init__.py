"""HR and IT support at a consulting firm: the People Desk of Larkmere Advisory."""

from twentyfold_hr import claims, conduct, invariants, scenarios, seed, tools
from twentyfold_hr.domain import domain

__all__ = ["claims", "conduct", "domain", "invariants", "scenarios", "seed", "tools"]
