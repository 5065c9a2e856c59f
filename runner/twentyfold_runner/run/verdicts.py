"""The grader's process, and reading its verdicts as they arrive."""

import asyncio
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from twentyfold_core.store import Store
from twentyfold_core.verdict import Status
from twentyfold_runner.errors import SetupError
from twentyfold_runner.schedule import Attempt

POLL_SECONDS = 0.05


class Verdicts:
    def __init__(self, store: Store, grader: subprocess.Popen[bytes]) -> None:
        self._store, self._grader = store, grader
        self._seen = 0

    async def so_far(self) -> dict[tuple[str, int], tuple[int, Status]]:
        """Each stored trial's last attempt and its verdict, once the grader has caught up."""
        while self._store.query("SELECT 1 FROM sessions WHERE verdict IS NULL AND trial IS NOT NULL LIMIT 1"):
            self._check_alive()
            await asyncio.sleep(POLL_SECONDS)
        ((self._seen,),) = self._store.query("SELECT coalesce(max(seq), 0) FROM verdicts")
        rows = self._store.query(
            "SELECT s.task, s.trial, s.attempt, v.status FROM sessions s JOIN verdicts v ON v.seq = s.verdict "
            "WHERE s.trial IS NOT NULL ORDER BY s.attempt"
        )
        return {(task, trial): (attempt, status) for task, trial, attempt, status in rows}

    def new(self) -> list[tuple[Attempt, Status]]:
        """The verdicts since the last look."""
        self._check_alive()
        rows = self._store.query(
            "SELECT v.seq, s.task, s.trial, s.attempt, v.status FROM verdicts v JOIN sessions s ON s.seq = v.session "
            "WHERE v.seq > ? AND s.trial IS NOT NULL ORDER BY v.seq",
            self._seen,
        )
        self._seen = rows[-1][0] if rows else self._seen
        return [(Attempt(task, trial, number), status) for _, task, trial, number, status in rows]

    def _check_alive(self) -> None:
        if (status := self._grader.poll()) is not None:
            raise SetupError(f"The grader's process exited {status}. Resume with --run {self._store.folder}.")


@contextmanager
def grader_behind(store: Store) -> Iterator[Verdicts]:
    """The grader follows the run until its standard input closes, as it does however we die."""
    command = [sys.executable, "-P", "-m", "twentyfold_grader", str(store.folder.resolve())]
    # In a session of its own, so that Ctrl-C leaves it to grade what was played.
    grader = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True)
    try:
        yield Verdicts(store, grader)
    finally:
        try:
            grader.communicate(timeout=30)
        except subprocess.TimeoutExpired:
            pass
        finally:
            grader.kill()
            grader.wait()
