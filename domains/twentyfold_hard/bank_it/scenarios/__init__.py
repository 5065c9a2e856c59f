"""Importing this declares the scenarios."""

from twentyfold_hard.bank_it.scenarios import leavers, reorganisation, replan, review, true_up

__all__ = ["leavers", "reorganisation", "replan", "review", "true_up"]
