"""Consistent rows for the seed and the scenarios."""
