"""Marrowstone Auto's senior queue: invoices, storms, audits, reviews and work that a colleague left."""

from twentyfold_hard.insurance import scenarios, tools
from twentyfold_hard.insurance.domain import domain

__all__ = ["domain", "scenarios", "tools"]
