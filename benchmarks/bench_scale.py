"""Grading at ten times the size, in rows and in text."""

import gc
import sys
import time
from collections.abc import Callable
from pathlib import Path

from figures import Figure, sized

from twentyfold_core.verdict import Verdict

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from support.large_sessions import SESSIONS

SIZE = sized(400, 100)


def measure() -> list[Figure]:
    figures = []
    for name, (status, session) in SESSIONS.items():
        small, large = (_cost(session, size, status) for size in (SIZE, 10 * SIZE))
        figures.append(Figure(f"{name}: {10 * SIZE:,} beside {SIZE:,}", large, "CPU ms", small, "about 10x"))
    return figures


def _cost(session: Callable[[int], Verdict], size: int, status: str) -> float:
    """Milliseconds to build the session and grade it."""
    gc.collect()
    began = time.process_time()
    if session(size).status != status:
        raise RuntimeError("A session got the wrong verdict.")
    return (time.process_time() - began) * 1000
