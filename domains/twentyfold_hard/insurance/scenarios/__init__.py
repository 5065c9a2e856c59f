"""Importing this declares the scenarios."""

from twentyfold_hard.insurance.scenarios import invoices, ledger, storm

__all__ = ["invoices", "ledger", "storm"]
