"""Importing this declares the scenarios."""

from twentyfold_hard.insurance.scenarios import invoices, storm

__all__ = ["invoices", "storm"]
