"""Grading the sessions of a run as they end."""

from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any, NamedTuple

from twentyfold_core.session import Session
from twentyfold_core.store import Store
from twentyfold_core.verdict import Verdict
from twentyfold_grader.causes.stored import cause_of
from twentyfold_grader.grading import grade

_BATCH = 50
_PATIENCE_SECONDS = 0.5
_MAX_THREADS = 16


def grade_session(store: Store, session: Session) -> Verdict:
    """The verdict on a session as it stands. It is not stored."""
    version = store.task_version(session.edition)
    return grade(version.task, store.rules(version.rules), store.calls(session.id), session)


class _Grading(NamedTuple):
    """A verdict under way, and the session as it was when that began."""

    session: Session
    journal_size: int
    verdict: Future[Verdict]


class GradingQueue:
    """Stores a verdict for each ended session. One that is slow to grade holds up only the others of its task."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._threads = ThreadPoolExecutor(_MAX_THREADS, "twentyfold grading")
        self._slow: dict[str, _Grading] = {}
        """The session that is still being graded, by its task."""
        self._is_behind = False
        """The last step threw a verdict away, so its session is waiting again."""

    def step(self) -> list[str]:
        """Grade the sessions that are waiting, store the verdicts that are ready, and return those sessions' ids."""
        self._is_behind = False
        done = [self._slow.pop(task) for task, one in list(self._slow.items()) if one.verdict.done()]
        graded = self._keep(done)
        for session in self._store.ready_to_grade():
            if session.task in self._slow:
                continue
            size = self._store.journal_size(session.id)
            grading = _Grading(session, size, self._threads.submit(grade_session, self._store, session))
            if wait([grading.verdict], _PATIENCE_SECONDS).done:
                done.append(grading)
            else:
                self._slow[session.task] = grading
            if len(done) >= _BATCH or session.task in self._slow:
                graded += self._keep(done)
        return graded + self._keep(done)

    def finish(self) -> list[str]:
        """Step until every session that had ended has its verdict."""
        with self._threads:
            graded = self.step()
            while self._slow or self._is_behind:
                wait([one.verdict for one in self._slow.values()], return_when=FIRST_COMPLETED)
                graded += self.step()
        return graded

    def _keep(self, done: list[_Grading]) -> list[str]:
        """Store the verdicts in one transaction, and empty the list."""
        if not done:
            return []
        with self._store.transaction():
            current = [one for one in done if self._is_current(one)]
            stored = [s.id for s, _, verdict in current if self._store.add_verdict(s.id, s.edition, verdict.result())]
        self._is_behind |= len(current) < len(done)
        done.clear()
        return stored

    def _is_current(self, grading: _Grading) -> bool:
        """The proxy may have journalled a dropped call or a late write since, and a verdict without it is wrong."""
        session, size, _ = grading
        return self._store.session(session.id).calls == session.calls and self._store.journal_size(session.id) == size


def grade_ended(store: Store) -> list[str]:
    """Store a verdict for each ended session that has none, and return their ids."""
    return GradingQueue(store).finish()


def described(store: Store, session: Session, verdict: Verdict) -> dict[str, Any]:
    """A session and its verdict as JSON. The token stays out, as it is the key to the session."""
    about = session.model_dump(mode="json", include={"id", "task", "trial", "attempt", "calls", "stop"})
    version = store.task_version(session.edition).version
    cause = cause_of(store, session, verdict)
    graded = {**verdict.model_dump(mode="json"), "cause": cause.plain() if cause else None}
    return {**about, "version": version, "open": session.ended is None, **graded}
