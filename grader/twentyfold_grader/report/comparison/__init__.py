"""Comparing runs: whether the later one is worse on these tasks, and whether it would be on others like them."""
