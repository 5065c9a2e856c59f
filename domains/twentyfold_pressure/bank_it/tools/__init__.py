"""The tools that this domain adds or replaces. Importing a module registers its tools."""

from twentyfold_pressure.bank_it.tools import laptops, phones, service_desk

__all__ = ["laptops", "phones", "service_desk"]
