"""The grader's own process. It follows a run until its standard input closes."""

import os
import sys
import threading
from pathlib import Path

from twentyfold_core.store import Store
from twentyfold_grader.queue import grade_ended

_POLL_SECONDS = 0.05


def follow(folder: Path) -> None:
    """Grade the run's sessions as they end."""
    closed = threading.Event()

    def watch() -> None:
        while os.read(0, 1024):
            pass
        closed.set()

    threading.Thread(target=watch, daemon=True).start()
    with Store(folder) as store:
        while not closed.wait(_POLL_SECONDS):
            grade_ended(store)
        grade_ended(store)


if __name__ == "__main__":
    follow(Path(sys.argv[1]))
