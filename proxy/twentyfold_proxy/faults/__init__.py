"""Seeded faults between an agent and its tools, and the ways to recover from them."""
