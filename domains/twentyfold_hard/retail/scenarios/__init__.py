"""Importing this declares the scenarios."""

from twentyfold_hard.retail.scenarios import bulk, recall, refunds

__all__ = ["bulk", "recall", "refunds"]
