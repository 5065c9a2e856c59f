"""Writing tau-bench's trial outcomes as a run that `report` and `compare` read."""

import re
import secrets
import time
from collections import defaultdict
from pathlib import Path

from twentyfold_core.base import digest
from twentyfold_core.errors import InputError
from twentyfold_core.folders import new_run
from twentyfold_core.plan import Plan
from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Session
from twentyfold_core.store import Store, new_token
from twentyfold_core.task import Task, TaskVersion, User
from twentyfold_core.verdict import Verdict
from twentyfold_tau.files import written_whole
from twentyfold_tau.outcomes import Outcome, read_results
from twentyfold_tau.source import DATABASES


def import_results(file: Path, run: Path | None, domain: str | None, agent: str | None) -> tuple[Path, str, int]:
    """Returns the run's folder, the domain's name (`tau` where it is not known) and the number of trials."""
    results = read_results(file)
    name = _domain_name(domain and domain.removeprefix("tau-"), results.domain, file)
    by_task = _by_task(results.outcomes, file)
    folder = run or new_run(file.stem)
    rules = GradingRules(databases={name: {}})
    editions, now = {}, time.time()
    with written_whole(folder) as draft, Store(draft, create=True) as store, store.transaction():
        for their_id, outcomes in by_task.items():
            task = Task(id=f"{name}-{their_id}", domain=name, user=User())
            # An edition with no seed is how readers know that only the outcomes were kept.
            hashed = digest(rules.plain())
            edition = TaskVersion(task=task, seen=digest("imported"), expected=hashed, rules=hashed, seeds={})
            editions[task.id] = key = store.keep(edition, rules, {})
            for trial, outcome in enumerate(outcomes, 1):
                ids = {"id": secrets.token_hex(6), "token": new_token(), "task": task.id, "edition": key}
                times = {"started": now, "active": now, "ended": now}
                session = Session.model_validate({**ids, **times, "trial": trial, "stop": "imported"})
                store.add(session)
                store.add_verdict(session.id, key, _verdict(outcome))
        plan = Plan(
            agent=agent or results.agent or file.stem,
            user=results.user or "tau-bench's",
            trials=max(map(len, by_task.values())),
            tasks=editions,
        )
        store.set_plan(plan)
    return folder, name, len(results.outcomes)


def _domain_name(given: str | None, stated: str | None, file: Path) -> str:
    if given and stated and given != stated:
        raise InputError(f"{file} holds results of {stated}, not of {given}. Leave out --domain.")
    hinted = [name for name in DATABASES if name in file.name.lower()]
    name = given or stated or (hinted[0] if len(hinted) == 1 else None)
    if name and not re.fullmatch(r"[A-Za-z0-9_-]{1,30}", name):
        raise InputError(f"A domain cannot be named {name[:80]!r}. Pass --domain retail or --domain airline.")
    return f"tau-{name}" if name else "tau"


def _by_task(outcomes: list[Outcome], file: Path) -> dict[str, list[Outcome]]:
    """Each task's outcomes, in the order of their trials."""
    by_task = defaultdict(list)
    seen = set()
    for outcome in outcomes:
        if outcome.trial is not None and (outcome.task_id, outcome.trial) in seen:
            raise InputError(f"{file} has trial {outcome.trial} of task {outcome.task_id} twice.")
        seen.add((outcome.task_id, outcome.trial))
        by_task[outcome.task_id].append(outcome)
    return {task: sorted(found, key=lambda outcome: outcome.trial or 0) for task, found in by_task.items()}


def _verdict(outcome: Outcome) -> Verdict:
    if outcome.reward is None:
        return Verdict(status="error", error="The results file has no score for this trial.")
    return Verdict(status="pass" if outcome.reward >= 1 - 1e-6 else "fail")
