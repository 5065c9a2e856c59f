"""Importing this declares the scenarios."""

from twentyfold_hard.booking.scenarios import audit

__all__ = ["audit"]
