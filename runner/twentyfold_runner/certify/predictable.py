"""How much of a fresh task could be guessed without reading its records: what training would learn to lean on."""

import re
from contextlib import closing
from statistics import fmean
from typing import Any

from twentyfold_core.base import Data
from twentyfold_core.task import Task
from twentyfold_runner.steps import play_on_fork
from twentyfold_servers.backend import Backend
from twentyfold_servers.domain import Domain
from twentyfold_servers.scenarios.generate import generate_task

_SEED = "check"


class Predictable(Data):
    """Shares of one fresh task for each variant."""

    tasks: int
    left_out: dict[str, str]
    """For each task whose scenario failed on this seed, the error."""
    by_opening: float | None
    """Those with the outcome of the frozen task whose opening is nearest: the same write tools and refusals."""
    listed_first: float | None
    """Those whose reference goes on with the top record of the first list that it picks from."""
    by_chance: float | None
    """What `listed_first` would be if the lists were shuffled."""


def predictability(domain: Backend) -> Predictable | None:
    """None for a domain with no scenarios to tell again."""
    if not isinstance(domain, Domain):
        return None
    frozen = [(_words(task), _outcome(domain, task)) for task in domain.tasks.values()]
    fresh, left_out = _fresh_tasks(domain)
    if not frozen or not (fresh or left_out):
        return None
    guessed, picks = [], []
    for task in fresh:
        words = _words(task)
        _, guess = max(frozen, key=lambda known: len(words & known[0]) / (len(words | known[0]) or 1))
        guessed.append(guess == _outcome(domain, task))
        picks += [pick] if (pick := _first_pick(domain, task)) else []
    return Predictable(
        tasks=len(guessed),
        left_out=left_out,
        by_opening=fmean(guessed) if guessed else None,
        listed_first=fmean(used[0] for used in picks) if picks else None,
        by_chance=fmean(map(fmean, picks)) if picks else None,
    )


def _fresh_tasks(domain: Domain) -> tuple[list[Task], dict[str, str]]:
    fresh: list[Task] = []
    left_out: dict[str, str] = {}
    for scenario in domain.scenarios.values():
        # Twins are slow to tell again, and a line of their own proves that they open alike and end apart.
        for variant in range(len(scenario.variants)) if scenario.twins == 1 else ():
            try:
                fresh.append(generate_task(domain, scenario, variant, _SEED, reference_only=True))
            except Exception as error:
                # Only the frozen tasks are being certified, so a scenario that fails on this seed fails no check.
                left_out[f"{domain.name}-{scenario.name}-{variant + 1}"] = f"{type(error).__name__}: {error}"
    return fresh, left_out


def _words(task: Task) -> set[str]:
    return set(re.findall(r"\w+", task.user.opening.lower()))


def _outcome(domain: Backend, task: Task) -> tuple[set[str], list[str]]:
    writes = {
        step.tool for step in task.reference if step.tool in domain.tools and not domain.tools[step.tool].read_only
    }
    refusals = [
        str(value)
        for effect in task.expect.effects
        for column, value in effect.values.items()
        if f"{effect.table}.{column}" in domain.rules.refusals
    ]
    return writes, refusals


def _first_pick(domain: Backend, task: Task) -> list[bool] | None:
    """For each record of the first list that the reference uses only some of, whether it uses that one."""
    # Articles are ranked for the query, and the session's own new rows are no choice.
    skipped = set(domain.articles)
    steps = [step for step in task.reference if step.tool in domain.tools]
    with closing(domain.fork(task)) as fork:
        for call in play_on_fork(fork, domain, task, steps):
            later = str([step.arguments for step in steps[call.number :]])
            used = [repr(key) in later for key in _listed_ids(call.result) if key not in skipped]
            skipped.update(str(change.after.get("id")) for change in call.changes if change.after and not change.before)
            if any(used) and not all(used):
                return used
    return None


def _listed_ids(result: Any) -> list[Any]:
    rows = result if isinstance(result, list) else []
    return [row["id"] for row in rows if isinstance(row, dict) and isinstance(row.get("id"), str)]
