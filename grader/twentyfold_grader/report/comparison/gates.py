"""The gates of `--fail-if-worse` and `--baseline`. A run passes only if it is not worse, and enough of it was seen."""

from collections.abc import Mapping, Sequence

from twentyfold_core.errors import InputError
from twentyfold_core.task import TaskVersion
from twentyfold_grader.readable import first_few, plural
from twentyfold_grader.report.comparison.change import Change
from twentyfold_grader.report.comparison.exact import LEVEL
from twentyfold_grader.report.comparison.paired import versions_differ
from twentyfold_grader.report.comparison.sides import Side
from twentyfold_grader.report.comparison.wording import headline
from twentyfold_grader.report.gates import MAX_ERRORS, Gate
from twentyfold_grader.report.trials import TaskTrials

NOT_WORSE = "not worse"
_HALF, _QUARTER = 0.5, 0.25
# A scattered error or two must not fail a run of few trials.
_MANY_LOST = 5
_ROUNDING = 1e-9


def gates_of(change: Change, max_errors: float | None) -> list[Gate]:
    """Whether B is no worse than A, whether its errors leave that in doubt, and whether A is out of date."""
    p_values = [change.fall.together, *change.fall.tasks.values()]
    not_worse = Gate(NOT_WORSE, change.conclusion != "worse", min(p_values), LEVEL, headline(change))
    return [not_worse, _graded(change, MAX_ERRORS if max_errors is None else max_errors), _same_tasks(change)]


def _has_changed(earlier: list[str], now: TaskVersion) -> bool:
    return {now.respelt(version) for version in earlier} != {now.version}


def check_baseline(baseline: Side, versions: Mapping[str, TaskVersion]) -> None:
    """Raises InputError if a run of these tasks (versions by id) could not be held against the baseline."""
    name = baseline.run.name
    common = [task for task in baseline.run.tasks if task.graded and task.id in versions]
    if not common:
        raise InputError(
            f"The baseline {name} has no graded trial of the chosen tasks, so nothing was played. "
            "Choose its tasks, with the same --domain, --sample and --seed, or save a new baseline."
        )
    changed = [task.id for task in common if not task.imported and _has_changed(task.versions, versions[task.id])]
    if len(changed) > len(common) * _HALF:
        raise InputError(
            f"{len(changed):,} of {plural(len(common), 'task')} changed since the baseline {name} "
            f"({first_few(changed)}), so nothing was played. "
            "Regrade its run with `twentyfold grade --regrade`, or play a new baseline."
        )


def _graded(change: Change, limit: float) -> Gate:
    """Errors are left out of the tests, so a run that errors where it would have failed could pass them.

    Every task of B counts, whether or not it is compared.
    """
    tasks = change.b.run.tasks
    lost = sum(task.errors + task.missing for task in tasks)
    share, total = _lost(tasks), lost + sum(task.graded for task in tasks)
    faults = []
    if unseen := [task.id for task in tasks if _is_unseen(task, limit)]:
        faults.append(f"B lost too many trials of {plural(len(unseen), 'task')} ({first_few(unseen)})")
    ungraded = {task.id for task in change.a.run.tasks if not task.graded} if limit < 1 else set()
    if unmatched := [task.id for task in tasks if task.failures and task.id in ungraded]:
        faults.append(
            f"B fails {plural(len(unmatched), 'task')} ({first_few(unmatched)}) of which A has no graded trial, "
            "so play A again"
        )
    detail = f"{lost:,} of B's {plural(total, 'trial')} ({share:.1%}) errored or missing, at most {limit:.1%} allowed"
    return Gate("graded", share <= limit + _ROUNDING and not faults, share, limit, "; ".join([*faults, detail]))


def _is_unseen(task: TaskTrials, limit: float) -> bool:
    """Whether so many of one task's trials were lost that it could have broken without being seen to."""
    allowed = _QUARTER if task.errors + task.missing >= _MANY_LOST else _HALF
    return _lost([task]) > max(limit, allowed) + _ROUNDING


def _lost(tasks: Sequence[TaskTrials]) -> float:
    lost = sum(task.errors + task.missing for task in tasks)
    return lost / (lost + sum(task.graded for task in tasks)) if lost else 0.0


def _same_tasks(change: Change) -> Gate:
    earlier = {task.id: task for task in change.a.run.tasks if task.graded}
    common = [task for task in change.b.run.tasks if task.graded and task.id in earlier]
    changed = sum(versions_differ([earlier[task.id], task]) for task in common)
    detail = f"{changed:,} of {plural(len(common), 'shared task')} changed version, at most half allowed"
    return Gate("same tasks", changed <= len(common) * _HALF, changed / len(common), _HALF, detail)
