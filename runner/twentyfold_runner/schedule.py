"""Which trial to play next. Pure bookkeeping: verdicts come in, attempts go out."""

from collections import Counter, deque
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass

from twentyfold_core.verdict import Status


@dataclass(frozen=True, slots=True)
class Attempt:
    """One try at a trial. A trial is tried again after an error."""

    task: str
    trial: int
    number: int = 1


class Schedule:
    """The attempts that a run still owes, and the counts of those that are settled."""

    def __init__(
        self,
        tasks: Iterable[str],
        trials: int,
        played: Mapping[tuple[str, int], tuple[int, Status]],
        *,
        retries: int,
        stop_early: bool = False,
        final: Container[Attempt] = (),
    ) -> None:
        """`played` has each stored trial's last attempt and its verdict.

        A trial that ended in an error is still owed, unless that attempt is in `final`, which may grow meanwhile.
        """
        self._final = final
        self._trials, self._played, self._retries, self._stop_early = trials, played, retries, stop_early
        self._ready: deque[Attempt] = deque()
        self._errors: Counter[tuple[str, int]] = Counter()
        self.counts: Counter[Status] = Counter()
        """Trials that are settled, those of earlier invocations included."""
        self.out: set[Attempt] = set()
        """Attempts that were handed out and have no verdict yet."""
        self.retried = 0
        chosen = list(tasks)
        self.total = len(chosen) * trials
        """All trials, less those that stopping early has dropped."""
        if stop_early:
            for task in chosen:
                self._queue_from(task, 1)
            return
        # Round by round, so that a run that is cut short has played every task about as often.
        for trial in range(1, trials + 1):
            for task in chosen:
                self._queue(task, trial)

    @property
    def done(self) -> bool:
        """Whether every trial is settled."""
        return not self._ready and not self.out

    def take(self) -> Attempt | None:
        """None if nothing can start before another verdict arrives."""
        if not self._ready:
            return None
        attempt = self._ready.popleft()
        self.out.add(attempt)
        return attempt

    def settle(self, attempt: Attempt, status: Status) -> None:
        """Take in a verdict. One on another attempt, as from a regrade that runs meanwhile, is ignored."""
        if attempt not in self.out:
            return
        self.out.remove(attempt)
        trial = (attempt.task, attempt.trial)
        if status == "error" and attempt not in self._final and self._errors[trial] < self._retries:
            self._errors[trial] += 1
            self.retried += 1
            # At the back, which gives an outage time to pass.
            self._ready.append(Attempt(*trial, attempt.number + 1))
            return
        self.counts[status] += 1
        if self._stop_early and status == "fail":
            self.total -= self._trials - attempt.trial
        elif self._stop_early:
            self._queue_from(attempt.task, attempt.trial + 1)

    def _queue(self, task: str, trial: int) -> Status | None:
        """Queue a trial, or count the verdict that it already has and return it."""
        number, status = self._played.get((task, trial), (0, "error"))
        if status == "error" and Attempt(task, trial, number) not in self._final:
            self._ready.append(Attempt(task, trial, number + 1))
            return None
        self.counts[status] += 1
        return status

    def _queue_from(self, task: str, first: int) -> None:
        """A task that stops early plays one trial at a time, so nothing is spent past its first failure."""
        for trial in range(first, self._trials + 1):
            status = self._queue(task, trial)
            if status == "fail":
                self.total -= self._trials - trial
            if status in ("fail", None):
                return
