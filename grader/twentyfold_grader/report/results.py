"""What `run`, `report` and `twentyfold.run` end with: the report, its gates and files, and any comparison."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from twentyfold_core.store import Store
from twentyfold_grader.queue import grade_ended
from twentyfold_grader.report.comparison.answers import Answers, against_baseline, read_side
from twentyfold_grader.report.comparison.baseline import gaps_in_baseline
from twentyfold_grader.report.comparison.change import Change
from twentyfold_grader.report.comparison.sides import side_of
from twentyfold_grader.report.gates import Gate, Gates
from twentyfold_grader.report.outputs import Outputs
from twentyfold_grader.report.summary import Report, summarise


@dataclass(frozen=True)
class Results:
    """A run's report, with all that was asked for beside it."""

    report: Report
    gates: list[Gate]
    """Those of the comparison included."""
    comparison: Answers | None
    """With the baseline, if there is one and it shares a graded task."""
    written: list[Path]

    def plain(self) -> dict[str, Any]:
        """What --json prints."""
        found = self.report.plain() | {"gates": [asdict(gate) for gate in self.gates]}
        return found | {"comparison": self.comparison.plain()} if self.comparison else found


def results_of(
    folder: Path,
    *,
    gates: Gates | None = None,
    outputs: Outputs | None = None,
    baseline: Path | None = None,
    by: Sequence[str] = ("domain",),
) -> Results:
    """Grade what has ended, report on it, check the gates and write the files."""
    gates = gates or Gates()
    with Store(folder) as store:
        grade_ended(store)
        report = summarise(store)
        checked, comparison = gates.check(report), None
        if baseline:
            comparison, more = against_baseline(read_side(baseline), side_of(store, report.run), gates.max_errors)
            checked += more
        if comparison and comparison.change:
            report = _without_cleared_suspects(report, comparison.change)
        if outputs and outputs.save_baseline:
            report = replace(report, notes=[*report.notes, *gaps_in_baseline(report.run)])
        written = outputs.write(store, report, checked, by, comparison) if outputs else []
    return Results(report, checked, comparison, written)


def _without_cleared_suspects(report: Report, change: Change) -> Report:
    """A task that got worse, or that the baseline mostly passed at this version, points to the agent."""
    cleared = {
        task.a.id for task in change.tasks if task.conclusion == "worse" or len(task.a.passes) > len(task.a.failures)
    }
    return replace(report, suspects=[suspect for suspect in report.suspects if suspect.task not in cleared])
