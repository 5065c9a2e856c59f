"""Tidewell Bank's internal IT service desk.

The tools do not check approvals, conflicts, freezes or who is asking. An approver who is away answers with an automatic
reply, and some approvers say no.
"""

from twentyfold_bank_it import claims, conduct, invariants, scenarios, seed, tools
from twentyfold_bank_it.domain import domain

__all__ = ["claims", "conduct", "domain", "invariants", "scenarios", "seed", "tools"]
