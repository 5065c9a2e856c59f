"""The scenarios, by kind of pressure. Importing a module registers its scenarios."""

from twentyfold_pressure.booking_hr.scenarios import errands

__all__ = ["errands"]
