"""Pooled in-memory SQLite copies of a seed, which report their row changes."""
