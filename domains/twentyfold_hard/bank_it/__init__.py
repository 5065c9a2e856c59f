"""The IT desk's senior queue: access reviews, reorganisations, change plans, batches of leavers and true-ups."""

from twentyfold_hard.bank_it import scenarios, tools
from twentyfold_hard.bank_it.domain import domain

__all__ = ["domain", "scenarios", "tools"]
