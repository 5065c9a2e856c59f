"""The grader's own process. It follows a run until its standard input closes."""

import os
import sys
import threading
import time
from pathlib import Path

from twentyfold_core.errors import InputError
from twentyfold_core.garbage import collect_seldom, keep_imports
from twentyfold_core.host import patiently
from twentyfold_core.store import Store
from twentyfold_grader.queue import GradingQueue

_POLL_SECONDS = 0.05
_LAST_SECONDS = 10
"""How long it may go on after its run has gone. Whatever is left is graded when the run is next opened."""


def follow(folder: Path) -> None:
    """Grade the run's sessions as they end."""
    closed = threading.Event()

    def watch() -> None:
        while os.read(0, 1024):
            pass
        closed.set()
        time.sleep(_LAST_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    with Store(folder) as store:
        queue = GradingQueue(store)
        while not closed.wait(_POLL_SECONDS):
            patiently(folder, queue.step)
        queue.finish()


if __name__ == "__main__":
    collect_seldom()
    keep_imports()
    try:
        follow(Path(sys.argv[1]))
    except InputError as error:
        sys.exit(f"twentyfold: {error}")
