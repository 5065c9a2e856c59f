"""Importing this declares the scenarios."""

from twentyfold_hard.insurance.scenarios import invoices

__all__ = ["invoices"]
