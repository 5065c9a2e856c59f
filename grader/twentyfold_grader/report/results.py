"""What `run`, `report` and `twentyfold.run` end with: the report, its gates and files, and any comparison."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from twentyfold_core.store import Store
from twentyfold_grader.queue import grade_ended
from twentyfold_grader.report.comparison.answers import Answers, against_baseline, read_side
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
        written = outputs.write(store, report, checked, by, comparison) if outputs else []
    return Results(report, checked, comparison, written)
