"""The People Desk's senior queue: audits, team plans, staffing and work that a colleague left."""

from twentyfold_hard.hr import scenarios, tools
from twentyfold_hard.hr.domain import domain

__all__ = ["domain", "scenarios", "tools"]
