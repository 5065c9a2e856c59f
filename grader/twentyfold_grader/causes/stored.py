"""The failures of a run, read from its store."""

from collections.abc import Sequence

from twentyfold_core.session import Call, Session
from twentyfold_core.store import Store
from twentyfold_core.verdict import Verdict
from twentyfold_grader.causes.cause import Cause
from twentyfold_grader.causes.failure import Failure


def failure_of(store: Store, session: Session, verdict: Verdict, calls: Sequence[Call] | None = None) -> Failure | None:
    """The session beside the task version that it was last graded against. None unless it failed."""
    if verdict.status != "fail":
        return None
    version = store.task_version(store.graded_against([session.id]).get(session.id) or session.edition)
    journal = store.calls(session.id) if calls is None else calls
    return Failure(version.task, store.rules(version.rules), journal, verdict, session, store.handbook(version))


def cause_of(store: Store, session: Session, verdict: Verdict) -> Cause | None:
    """The session's first mistake. None unless it failed."""
    failure = failure_of(store, session, verdict)
    return failure.cause if failure else None
