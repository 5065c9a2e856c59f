"""Wayfarrow's senior queue: audits, loyalty accounts, and parties whose plans have changed."""

from twentyfold_hard.booking import scenarios, tools
from twentyfold_hard.booking.domain import domain

__all__ = ["domain", "scenarios", "tools"]
