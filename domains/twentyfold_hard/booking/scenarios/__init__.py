"""Importing this declares the scenarios."""

from twentyfold_hard.booking.scenarios import audit, conference, points, relocation, tour

__all__ = ["audit", "conference", "points", "relocation", "tour"]
