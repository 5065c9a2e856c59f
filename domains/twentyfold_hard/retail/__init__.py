"""Larkspur Home's senior queue: recalls, reviews of refunds and prices, bulk returns and disrupted orders."""

from twentyfold_hard.retail import scenarios, tools
from twentyfold_hard.retail.domain import domain

__all__ = ["domain", "scenarios", "tools"]
