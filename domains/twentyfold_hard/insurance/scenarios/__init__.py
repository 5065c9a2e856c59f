"""Importing this declares the scenarios."""

from twentyfold_hard.insurance.scenarios import invoices, ledger, review, storm

__all__ = ["invoices", "ledger", "review", "storm"]
