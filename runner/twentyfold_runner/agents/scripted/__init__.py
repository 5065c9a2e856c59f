"""Agents that follow a script, which are not models."""
