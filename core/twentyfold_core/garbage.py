"""Garbage collection in the processes that are ours. A program that imports Twentyfold keeps its own settings."""

import gc
from functools import cache


def collect_seldom() -> None:
    """Start-up makes a great many objects that never die, and Python's default would walk them again and again."""
    gc.set_threshold(50_000, 10, 10)


@cache
def keep_imports() -> None:
    """Never walk what has been imported so far. Doing so at exit takes a quarter of a short command's time.

    Call it before a user's code is loaded, or a file that they left open would not be flushed at exit.
    """
    gc.freeze()
