"""Importing this declares the scenarios."""

from twentyfold_hard.bank_it.scenarios import review

__all__ = ["review"]
