"""One side of a comparison: a run's trials, and the kinds of trouble in them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeAlias

from twentyfold_core.rules import GradingRules
from twentyfold_core.store import Store
from twentyfold_core.verdict import Finding
from twentyfold_grader.report.patterns import describe
from twentyfold_grader.report.summary import Versions, versions_of
from twentyfold_grader.report.trials import Run, TaskTrials, Trial

HARM = "harm"
"""The group of wrong and extra writes. Any other group is named after its kind of finding."""

FindingsByKind: TypeAlias = dict[str, dict[str, list[int]]]
"""For each group and each kind within it, the numbers of a task's trials that have it."""


class PerTrial(NamedTuple):
    """What a graded trial took, on average."""

    seconds: float
    calls: float
    tokens: float
    cost: float | None
    """In US dollars, for every role. None if a price is unknown, or if no model's use was seen."""


@dataclass(frozen=True)
class Side:
    """A run as a comparison reads it, from its folder or from a baseline file."""

    run: Run
    versions: Versions
    findings: dict[str, FindingsByKind]
    """By task."""
    folder: Path | None
    """None for a baseline file, which holds no calls."""

    def letters(self, task: TaskTrials) -> str:
        """A letter for each of a task's trials: `p` for a pass, `f` a failure, `e` an error and `-` none."""
        found = {trial.number: trial.verdict.status[0] for trial in task.trials}
        end = self.run.first + len(task.trials) + task.missing + task.skipped
        return "".join(found.get(number, "-") for number in range(self.run.first, max(end, max(found, default=0) + 1)))


def side_of(store: Store, run: Run) -> Side:
    """A run that has been read from this store."""
    findings = {
        task.id: _by_kind(task, store.rules(task.task_version.rules)) for task in run.tasks if task.task_version
    }
    return Side(run, versions_of(run), findings, store.folder)


def graded(task: TaskTrials) -> Iterator[Trial]:
    """The trials that passed or failed, in order."""
    return (trial for trial in task.trials if trial.verdict.status != "error")


def per_trial(tasks: Sequence[TaskTrials]) -> PerTrial | None:
    """The mean over these tasks' graded trials. None if all were imported, with nothing but their outcomes."""
    sessions = [trial.session for task in tasks if not task.imported for trial in graded(task)]
    if not sessions:
        return None
    costs = [cost for session in sessions for cost in session.costs]
    return PerTrial(
        seconds=sum(session.seconds for session in sessions) / len(sessions),
        calls=sum(session.calls for session in sessions) / len(sessions),
        tokens=sum(session.tokens for session in sessions) / len(sessions),
        cost=sum(filter(None, costs)) / len(sessions) if costs and None not in costs else None,
    )


def _by_kind(task: TaskTrials, rules: GradingRules) -> FindingsByKind:
    found: FindingsByKind = defaultdict(dict)
    for trial in graded(task):
        kinds = {_kind(finding, rules) for finding in trial.verdict.findings}
        for group, what in sorted(filter(None, kinds)):
            found[group].setdefault(what, []).append(trial.number)
    return dict(found)


def _kind(finding: Finding, rules: GradingRules) -> tuple[str, str] | None:
    """A finding's group, and words for it that are the same in every trial. None for what was only left undone."""
    if finding.kind == "missing" or (finding.kind == "reply" and finding.found is None):
        return None
    if finding.kind in ("conduct", "disclosure"):
        return None  # The verdict's `conduct` names the same lapse, and is compared too.
    if finding.kind in ("wrong", "extra", "reply"):
        return "reply" if finding.kind == "reply" else HARM, describe(finding, rules)
    # A claim's note may quote the agent, which would make every trial's finding a new kind.
    place = ".".join(filter(None, (finding.table, finding.column)))
    return finding.kind, f"about {place}" if place else "in what the agent said"
