"""Writing another harness's trial outcomes as a run that `report` and `compare` read."""

import secrets
import time
from collections.abc import Sequence
from pathlib import Path

from twentyfold_core.base import digest
from twentyfold_core.plan import Plan
from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Session
from twentyfold_core.store import Store, new_token
from twentyfold_core.task import Task, TaskVersion
from twentyfold_core.verdict import Verdict
from twentyfold_servers.importing.files import written_whole


def write_outcomes(folder: Path, outcomes: Sequence[tuple[Task, Sequence[Verdict]]], agent: str, user: str) -> None:
    """Write each task with the verdicts of its trials, in order, into a new or empty folder."""
    editions, now = {}, time.time()
    with written_whole(folder) as draft, Store(draft, create=True) as store, store.transaction():
        for task, verdicts in outcomes:
            rules = GradingRules(databases={task.domain: {}})
            # An edition with no seed is how readers know that only the outcomes were kept.
            hashed = digest(rules.plain())
            edition = TaskVersion(task=task, seen=digest("imported"), expected=hashed, rules=hashed, seeds={})
            editions[task.id] = key = store.keep(edition, rules, {})
            for trial, verdict in enumerate(verdicts, 1):
                ids = {"id": secrets.token_hex(6), "token": new_token(), "task": task.id, "edition": key}
                times = {"started": now, "active": now, "ended": now}
                session = Session.model_validate({**ids, **times, "trial": trial, "stop": "imported"})
                store.add(session)
                store.add_verdict(session.id, key, verdict)
        trials = max(len(verdicts) for _, verdicts in outcomes)
        store.set_plan(Plan(agent=agent, user=user, trials=trials, tasks=editions))
