"""Writing tau-bench's trial outcomes as a run that `report` and `compare` read."""

import re
from collections import defaultdict
from pathlib import Path

from twentyfold_core.errors import InputError
from twentyfold_core.folders import new_run
from twentyfold_core.task import Task, User
from twentyfold_core.verdict import Verdict
from twentyfold_servers.importing.outcomes import write_outcomes
from twentyfold_tau.outcomes import Outcome, read_results
from twentyfold_tau.source import DATABASES, our_id


def import_results(file: Path, run: Path | None, domain: str | None, agent: str | None) -> tuple[Path, str, int]:
    """Returns the run's folder, the domain's name (`tau` where it is not known) and the number of trials."""
    results = read_results(file)
    name = _domain_name(domain and domain.removeprefix("tau-"), results.domain, file)
    if results.solo:
        name = f"{name.removesuffix('-solo')}-solo"
    by_task = _by_task(results.outcomes, file)
    folder = run or new_run(file.stem)
    outcomes = []
    for their_id, trials in by_task.items():
        revision = results.revisions.get(their_id)
        task = Task(id=our_id(name, their_id), domain=name, source=their_id, source_hash=revision, user=User())
        outcomes.append((task, [*map(_verdict, trials)]))
    write_outcomes(folder, outcomes, agent or results.agent or file.stem, results.user or "tau-bench's")
    return folder, name, len(results.outcomes)


def _domain_name(given: str | None, stated: str | None, file: Path) -> str:
    if given and stated and given.removesuffix("-solo") != stated:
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
