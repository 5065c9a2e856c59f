"""The tools that this domain adds or replaces. Importing a module registers its tools."""

from twentyfold_pressure.booking.tools import offers

__all__ = ["offers"]
