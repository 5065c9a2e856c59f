"""Importing this declares the scenarios."""

from twentyfold_hard.retail.scenarios import bulk, prices, recall, refunds, sourcing

__all__ = ["bulk", "prices", "recall", "refunds", "sourcing"]
