"""Importing this declares the scenarios."""

from twentyfold_hard.insurance.scenarios import invoices, ledger, review, split, storm

__all__ = ["invoices", "ledger", "review", "split", "storm"]
