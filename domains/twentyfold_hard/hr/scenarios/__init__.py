"""Importing this declares the scenarios."""

from twentyfold_hard.hr.scenarios import audit, bench, overtime, season, summer, travel

__all__ = ["audit", "bench", "overtime", "season", "summer", "travel"]
