"""The first answer of a comparison: on these tasks, did it get worse?"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any, Literal

from twentyfold_grader.report.comparison.exact import Drop, Outcomes, Pair, find_drop, outcomes_of
from twentyfold_grader.report.comparison.kinds import Trouble, trouble_in
from twentyfold_grader.report.comparison.paired import counts, versions_differ
from twentyfold_grader.report.comparison.power import Power, power_of
from twentyfold_grader.report.comparison.sides import PerTrial, Side, per_trial
from twentyfold_grader.report.trials import TaskTrials

Conclusion = Literal["worse", "better", "cannot_tell"]


@dataclass(frozen=True)
class TaskChange:
    """One task in both runs."""

    a: TaskTrials
    b: TaskTrials
    conclusion: Conclusion
    """Whether it moved by more than chance explains, among this many tasks."""
    p_value: float | None

    @property
    def difference(self) -> float:
        """B's share of passes less A's."""
        return len(self.b.passes) / self.b.graded - len(self.a.passes) / self.a.graded


@dataclass(frozen=True)
class Change:
    """How run B differs from run A on the tasks that both graded at one version."""

    a: Side
    b: Side
    conclusion: Conclusion
    tasks: list[TaskChange]
    """Those that fell come first, then those that rose, and then the rest, each with the largest move first."""
    fall: Drop
    rise: Drop
    power: Power | None
    """What would have been seen. Only where it cannot tell."""
    trouble: Trouble
    took: tuple[PerTrial | None, PerTrial | None]
    notes: list[str]

    def named(self, conclusion: Conclusion) -> list[TaskChange]:
        """The tasks that by themselves got worse, or better."""
        return [task for task in self.tasks if task.conclusion == conclusion]

    def plain(self) -> dict[str, Any]:
        """What `compare --json` prints as `on_these_tasks`."""
        moved = {
            conclusion: [
                {"task": task.a.id, "a": counts(task.a), "b": counts(task.b), "p_value": task.p_value}
                for task in self.named(conclusion)
            ]
            for conclusion in ("worse", "better")
        }
        return {
            "conclusion": self.conclusion,
            "tasks": len(self.tasks),
            "together": {"p_worse": self.fall.together, "p_better": self.rise.together},
            **moved,
            "power": self.power and asdict(self.power),
            "new_kinds": [asdict(kind) for kind in self.trouble.new],
            "trouble": {group: {"a": a, "b": b} for group, (a, b) in self.trouble.groups.items()},
            "per_trial": {name: took and took._asdict() for name, took in zip("ab", self.took, strict=True)},
            "notes": self.notes,
        }


def change_between(a: Side, b: Side) -> Change:
    """Test two runs, which must share a graded task."""
    earlier = {task.id: task for task in a.run.tasks if task.graded}
    both = [(earlier[task.id], task) for task in b.run.tasks if task.graded and task.id in earlier]
    both = sorted((pair for pair in both if not versions_differ(pair)), key=lambda pair: pair[0].id)
    tasks_a, tasks_b = [one for one, _ in both], [other for _, other in both]
    before, after = _outcomes(a, tasks_a), _outcomes(b, tasks_b)

    # A task that was chosen for failing in one run would tend to do better in any other.
    a_chose = _chose_tasks(a, b, tasks_a)
    # This way round it is never guessed: a B that gained a task and broke all the others would look the same.
    b_chose = a.run.failed_in == b.run.name and all(task.failures for task in tasks_b)
    fall = find_drop(_pairs(before, after, later_chose=b_chose))
    rise = find_drop(_pairs(after, before, later_chose=a_chose))

    tasks = [_task_change(*pair, fall.tasks.get(place), rise.tasks.get(place)) for place, pair in enumerate(both)]
    order = ("worse", "better", "cannot_tell")
    tasks.sort(key=lambda task: (order.index(task.conclusion), -abs(task.difference), task.difference))
    gap = fmean(task.difference for task in tasks)
    # One task's gain does not make a run better while the rest lose more.
    is_better = rise.found and (gap > 0 or not rise.tasks)
    conclusion: Conclusion = "worse" if fall.found else "better" if is_better else "cannot_tell"
    # The gap between a run and the tasks that it chose is mostly chance, so it is not the one to settle.
    gap_to_settle = 0.0 if a_chose or b_chose else gap
    power = power_of(_pairs(before, after), gap_to_settle) if conclusion == "cannot_tell" else None

    notes = [*_chosen_note("A", "B", a_chose), *_chosen_note("B", "A", b_chose), *_error_note(a, b, both, conclusion)]
    took = (per_trial(tasks_a), per_trial(tasks_b))
    return Change(a, b, conclusion, tasks, fall, rise, power, trouble_in(a, b, both), took, notes)


def _outcomes(side: Side, tasks: Sequence[TaskTrials]) -> list[Outcomes]:
    return outcomes_of([side.letters(task) for task in tasks], stop_early=side.run.stop_early)


def _pairs(before: Sequence[Outcomes], after: Sequence[Outcomes], *, later_chose: bool = False) -> list[Pair]:
    later = [outcomes.after_first_failure() for outcomes in after] if later_chose else after
    return list(zip(before, later, strict=True))


def _task_change(a: TaskTrials, b: TaskTrials, fell: float | None, rose: float | None) -> TaskChange:
    if fell is not None:
        return TaskChange(a, b, "worse", fell)
    return TaskChange(a, b, "cannot_tell" if rose is None else "better", rose)


def _chose_tasks(source: Side, other: Side, shared: Sequence[TaskTrials]) -> bool:
    """Whether the other run's tasks were, or look as if they were, chosen because they failed in `source`."""
    if other.run.failed_in == source.run.name:
        return True
    is_narrower = other.run.failed_in is not None or len(other.run.tasks) < len(source.run.tasks)
    return is_narrower and all(task.failures for task in shared)


def _chosen_note(source: str, other: str, chose: bool) -> Iterator[str]:
    if chose:
        yield (
            f"Every task of {other} failed in {source}, and tasks chosen for that tend to do better with no change at "
            f"all. The answer on these tasks allows for that, by using {source}'s trials after each task's first "
            "failure. The scores and the answer on other tasks do not."
        )


def _error_note(
    a: Side, b: Side, both: Sequence[tuple[TaskTrials, TaskTrials]], conclusion: Conclusion
) -> Iterator[str]:
    """Errors count as failures in both runs here, so those that both suffer alike say nothing."""
    if conclusion == "worse" or not any(later.errors for _, later in both):
        return
    before, after = (
        outcomes_of([side.letters(pair[place]).replace("e", "f") for pair in both], stop_early=side.run.stop_early)
        for place, side in enumerate((a, b))
    )
    if find_drop(_pairs(before, after)).found:
        yield "B would be worse if its errors were failures. Its report gives their causes."
    elif conclusion == "better" and not find_drop(_pairs(after, before)).found:
        yield "B would not be better if its errors were failures. Its report gives their causes."
