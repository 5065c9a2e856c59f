"""Retail: the customer care desk of Larkspur Home.

The tools refuse what a real back end would, such as a closed card or a refund above its payment. They check no window
and work out no fee, and a return moves no money.
"""

from twentyfold_retail import claims, conduct, invariants, scenarios, seed, tools
from twentyfold_retail.domain import domain

__all__ = ["claims", "conduct", "domain", "invariants", "scenarios", "seed", "tools"]
