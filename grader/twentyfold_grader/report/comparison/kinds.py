"""Kinds of harm, false claim and conduct that the later run has and the earlier one lacks, or has far less of."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from twentyfold_core.verdict import CONDUCT
from twentyfold_grader.report.comparison.exact import LEVEL, Outcomes, together
from twentyfold_grader.report.comparison.sides import HARM, Side, graded
from twentyfold_grader.report.trials import TaskTrials

_Trials = dict[str, set[int]]
"""Numbers of trials, by task."""


@dataclass(frozen=True)
class Kind:
    """One kind of trouble, and how many trials of each run have it."""

    group: str
    """`harm`, `conduct`, or another kind of finding, such as `claim`."""
    what: str
    a: int
    b: int
    beyond_chance: bool
    task: str
    trial: int
    """With `task`, an example in the later run."""


@dataclass(frozen=True)
class Trouble:
    """What went wrong in two runs, beyond their scores."""

    groups: dict[str, tuple[int, int]]
    """For each group, the trials of each run that have any of its kinds."""
    new: list[Kind]
    """Those that the earlier run never had, and those that rose by more than chance explains."""


def trouble_in(a: Side, b: Side, pairs: Sequence[tuple[TaskTrials, TaskTrials]]) -> Trouble:
    """Compare the kinds of trouble on these tasks. An imported task has no findings, so it is passed over."""
    known = {one.id: (one, other) for one, other in pairs if not (one.imported or other.imported)}
    before = _trials_by_kind(a, [one for one, _ in known.values()])
    after = _trials_by_kind(b, [other for _, other in known.values()])
    new = []
    for kind, trials in after.items():
        earlier = before.get(kind, {})
        by_task = [
            (_outcomes(known[task][0], earlier), _outcomes(known[task][1], trials)) for task in {**earlier, **trials}
        ]
        beyond_chance = together(by_task) <= LEVEL / len(before.keys() | after.keys())
        if beyond_chance or not earlier:
            task = max(trials, key=lambda task: len(trials[task]) - len(earlier.get(task, ())))
            new.append(Kind(*kind, _count(earlier), _count(trials), beyond_chance, task, min(trials[task])))
    new.sort(key=lambda kind: (not kind.beyond_chance, kind.group != HARM, kind.a - kind.b, kind.group, kind.what))
    groups = sorted({group for group, _ in (*before, *after)}, key=lambda group: (group != HARM, group))
    return Trouble({group: (_in_group(before, group), _in_group(after, group)) for group in groups}, new)


def _trials_by_kind(side: Side, tasks: Sequence[TaskTrials]) -> dict[tuple[str, str], _Trials]:
    found: defaultdict[tuple[str, str], _Trials] = defaultdict(dict)
    for task in tasks:
        for group, what, number in _kinds(side, task):
            found[group, what].setdefault(task.id, set()).add(number)
    return dict(found)


def _kinds(side: Side, task: TaskTrials) -> Iterator[tuple[str, str, int]]:
    numbers = {trial.number for trial in graded(task)}
    for group, kinds in side.findings.get(task.id, {}).items():
        yield from ((group, what, number) for what, having in kinds.items() for number in numbers.intersection(having))
    for trial in graded(task):
        yield from (("conduct", CONDUCT.get(lapse, lapse), trial.number) for lapse in trial.verdict.conduct)


def _outcomes(task: TaskTrials, having: _Trials) -> Outcomes:
    """The task's trials, with those that have the kind as the failures."""
    count = len(having.get(task.id, ()))
    return Outcomes("f" * count + "p" * (task.graded - count))


def _count(trials: _Trials) -> int:
    return sum(map(len, trials.values()))


def _in_group(kinds: dict[tuple[str, str], _Trials], group: str) -> int:
    of_group = (trials for (name, _), trials in kinds.items() if name == group)
    return len({(task, number) for trials in of_group for task, numbers in trials.items() for number in numbers})
