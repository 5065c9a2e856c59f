"""The grader's process, and reading its verdicts as they arrive."""

import asyncio
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from twentyfold_core.stops import is_played_again
from twentyfold_core.store import Store
from twentyfold_core.verdict import Status
from twentyfold_runner.errors import SetupError
from twentyfold_runner.schedule import Attempt

POLL_SECONDS = 0.05


class Verdicts:
    """Reads the verdicts that the grader's process stores. Raises SetupError if that process has died."""

    def __init__(self, store: Store, grader: subprocess.Popen[bytes], *, afresh: bool = False) -> None:
        """With `afresh`, the stored errors were another set-up's, so all of those trials are owed."""
        self._store, self._grader, self._afresh = store, grader, afresh
        self._seen = 0
        self.not_retried: set[Attempt] = set()
        """The attempts seen so far whose error may have been the agent's doing, so that they get no second try."""

    async def so_far(self) -> dict[tuple[str, int], tuple[int, Status]]:
        """Each stored trial's last attempt and its verdict, once the grader has caught up."""
        while self._store.has_ungraded_trial():
            self._check_alive()
            await asyncio.sleep(POLL_SECONDS)
        # The sort is stable, so a trial's last attempt, and that attempt's latest verdict, come last and win.
        stored = sorted(self.new(), key=lambda pair: pair[0].number)
        if self._afresh:
            self.not_retried.clear()
        return {(attempt.task, attempt.trial): (attempt.number, status) for attempt, status in stored}

    def new(self) -> list[tuple[Attempt, Status]]:
        """The verdicts since the last look."""
        self._check_alive()
        rows = self._store.verdicts_since(self._seen)
        self._seen = rows[-1][0] if rows else self._seen
        found = [(Attempt(task, trial, number), status, stop) for _, task, trial, number, status, stop in rows]
        self.not_retried.update(attempt for attempt, _, stop in found if not is_played_again(stop))
        return [(attempt, status) for attempt, status, _ in found]

    def _check_alive(self) -> None:
        if (status := self._grader.poll()) is not None:
            raise SetupError(f"The grader's process exited {status}. Resume with --run {self._store.folder}.")


@contextmanager
def grader_process(store: Store, *, afresh: bool = False) -> Iterator[Verdicts]:
    """Start the grader. It follows the run until its standard input closes, which happens however this process ends."""
    command = [sys.executable, "-P", "-m", "twentyfold_grader", str(store.folder.resolve())]
    # In a session of its own, so that Ctrl-C leaves it to grade what was played.
    grader = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True)
    try:
        yield Verdicts(store, grader, afresh=afresh)
    finally:
        try:
            with suppress(subprocess.TimeoutExpired):
                grader.communicate(timeout=30)
        finally:
            grader.kill()
            grader.wait()
