"""Grading a stored session: reading its journal, reaching the verdict, and storing that."""

import gc
import time

from figures import Figure, sized
from playing import play_reference, sessions_of

from twentyfold_core.task import Task
from twentyfold_grader.queue import grade_ended
from twentyfold_servers.catalog import Catalog

EVERY = sized(3, 16)


def measure() -> list[Figure]:
    suite = Catalog.choose()
    tasks = list(suite.tasks.values())[::EVERY]
    playing, grading = costs(suite, tasks)
    return [Figure(f"mean of {len(tasks)} references, beside playing them", grading, "CPU ms", playing, "at most 3 ms")]


def costs(catalog: Catalog, tasks: list[Task]) -> tuple[float, float]:
    """Milliseconds to play a session and to grade it, in a second round: the first reads each task from the run."""
    with sessions_of(catalog) as sessions:
        for _ in range(2):
            began = time.process_time()
            for task in tasks:
                play_reference(sessions, task)
            played = time.process_time()
            # The grader has a process of its own, so it does not collect what playing left behind.
            gc.collect()
            collected = time.process_time()
            grade_ended(sessions.store)
            graded = time.process_time()
        if sessions.store.status_counts()["pass"] != 2 * len(tasks):
            raise RuntimeError("A reference did not pass.")
    return (played - began) / len(tasks) * 1000, (graded - collected) / len(tasks) * 1000
