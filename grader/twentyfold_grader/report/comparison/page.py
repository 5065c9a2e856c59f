"""A comparison as one offline page, which opens a trial of each run side by side."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, TextIO

from twentyfold_core.store import Store
from twentyfold_grader.report.comparison import wording
from twentyfold_grader.report.comparison.answers import Answers
from twentyfold_grader.report.comparison.change import Change, TaskChange
from twentyfold_grader.report.comparison.kinds import Kind
from twentyfold_grader.report.offline import write_offline
from twentyfold_grader.report.transcripts import pack_task
from twentyfold_grader.report.trials import TaskTrials, Trial

# To keep the page small, it holds this many passes and failures of each run, for this many tasks.
_PASSES, _FAILURES, _TASKS = 1, 3, 200


def write_page(file: TextIO, answers: Answers, change: Change) -> None:
    """Write the page. It lists every task whose score differs or that has new trouble."""
    with_kinds = {kind.task for kind in change.trouble.new}
    differing = [task for task in change.tasks if task.difference or task.b.id in with_kinds]
    opening = {task.b.id for task in differing[:_TASKS]} | with_kinds
    with ExitStack() as stack:
        stores = [stack.enter_context(Store(side.folder)) if side.folder else None for side in (change.a, change.b)]
        held = {task.b.id: _held(task, stores, change.trouble.new) for task in differing if task.b.id in opening}
    write_offline(
        file,
        "comparison.html",
        styles=("page.css", "trial.css", "comparison.css"),
        scripts=("trial.js", "comparison.js"),
        answers=answers,
        change=change,
        wording=wording,
        differing=differing,
        held=held if any(stores) else {},
    )


def _held(task: TaskChange, stores: Sequence[Store | None], kinds: Sequence[Kind]) -> list[dict[str, Any]]:
    """Each run's trials of a task. They open on a pass of the better run beside a failure of the worse one."""
    examples = {kind.trial for kind in kinds if kind.task == task.b.id}
    b_rose = task.difference > 0
    return [
        _trials(stores[0], task.a, set(), failure_first=b_rose),
        _trials(stores[1], task.b, examples, failure_first=not b_rose),
    ]


def _trials(store: Store | None, task: TaskTrials, examples: set[int], *, failure_first: bool) -> dict[str, Any]:
    if store is None:
        return {"passed": wording.passed(task), "trials": [], "block": None}
    passes, failures = task.passes[:_PASSES], task.failures[:_FAILURES]
    usual = [*failures, *passes] if failure_first else [*passes, *failures]
    kept: dict[int, Trial] = {trial.number: trial for trial in usual}
    kept |= {trial.number: trial for trial in task.trials if trial.number in examples}
    return {
        "passed": wording.passed(task),
        "trials": [[number, trial.verdict.status] for number, trial in kept.items()],
        "block": pack_task(store, replace(task, trials=[kept[number] for number in sorted(kept)])),
    }
