"""Importing this declares the scenarios."""

from twentyfold_hard.retail.scenarios import recall

__all__ = ["recall"]
