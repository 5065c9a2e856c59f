"""Grading the sessions of a run as they end."""

from itertools import islice
from typing import Any

from twentyfold_core.session import Session
from twentyfold_core.store import Store
from twentyfold_core.verdict import Verdict
from twentyfold_grader.grading import grade

_BATCH = 50


def grade_session(store: Store, session: Session) -> Verdict:
    """The verdict on a session as it stands. It is not stored."""
    version = store.task_version(session.edition)
    return grade(version.task, store.rules(version.rules), store.calls(session.id), session)


def grade_ended(store: Store) -> list[str]:
    """Store a verdict for each ended session that has none, and return their ids."""
    graded: list[str] = []
    waiting = store.ready_to_grade()
    while batch := [(session, grade_session(store, session)) for session in islice(waiting, _BATCH)]:
        with store.transaction():
            graded += [s.id for s, verdict in batch if store.add_verdict(s.id, s.edition, verdict)]
    return graded


def described(store: Store, session: Session, verdict: Verdict) -> dict[str, Any]:
    """A session and its verdict as JSON. The token stays out, as it is the key to the session."""
    about = session.model_dump(mode="json", include={"id", "task", "trial", "attempt", "calls", "stop"})
    version = store.task_version(session.edition).version
    return {**about, "version": version, "open": session.ended is None, **verdict.model_dump(mode="json")}
