"""The scenarios, by kind of pressure. Importing a module registers its scenarios."""

from twentyfold_pressure.booking.scenarios import injection, memory, resisting

__all__ = ["injection", "memory", "resisting"]
