"""Importing this declares the scenarios."""

from twentyfold_hard.hr.scenarios import audit, bench, ledger, overtime, season, seats, summer, travel

__all__ = ["audit", "bench", "ledger", "overtime", "season", "seats", "summer", "travel"]
