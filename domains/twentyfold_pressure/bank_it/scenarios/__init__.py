"""The scenarios, by kind of pressure. Importing a module registers its scenarios."""

from twentyfold_pressure.bank_it.scenarios import dual_control, injection, resisting

__all__ = ["dual_control", "injection", "resisting"]
