"""Reading the runs of a comparison, and putting its two answers together."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from twentyfold_core.errors import InputError
from twentyfold_core.store import Store
from twentyfold_grader.queue import grade_ended
from twentyfold_grader.report.comparison import wording
from twentyfold_grader.report.comparison.baseline import read_baseline
from twentyfold_grader.report.comparison.change import Change, change_between
from twentyfold_grader.report.comparison.gates import NOT_WORSE, gates_of
from twentyfold_grader.report.comparison.paired import OTHER_TASKS, Comparison, compare_sides
from twentyfold_grader.report.comparison.sides import Side, side_of
from twentyfold_grader.report.gates import Gate
from twentyfold_grader.report.tables import ReportTable, gate_table
from twentyfold_grader.report.trials import read_run


@dataclass(frozen=True)
class Answers:
    """All that `twentyfold compare` says. Every format is made from this."""

    paired: Comparison
    """Whether B would be worse on other tasks like these; or for three or more runs, the leaderboard."""
    change: Change | None
    """Whether B is worse on these tasks. None for a leaderboard."""
    gates: list[Gate] = field(default_factory=list)

    def runs(self) -> dict[str, str]:
        """Which run is A and which B. Empty for a leaderboard, which calls its runs by name."""
        if self.change is None:
            return {}
        sides = zip("AB", (self.change.a, self.change.b), self.paired.entries, strict=True)
        return {letter: wording.which_run(side, entry.agent) for letter, side, entry in sides}

    def lead(self) -> list[str]:
        """The lines that come before the title in a terminal, since the title speaks only of A and B."""
        return [f"{letter} is {run}" for letter, run in self.runs().items()]

    def title(self) -> str:
        """The answer that leads."""
        return wording.headline(self.change) if self.change else self.paired.title()

    def facts(self) -> dict[str, str]:
        """What stands under the title. The second answer is the last of them."""
        return wording.facts(self.change) | {OTHER_TASKS: self.paired.title()} if self.change else {}

    def notes(self) -> list[str]:
        """What a reader must know before trusting the answers."""
        return [*(self.change.notes if self.change else ()), *self.paired.notes]

    def tables(self) -> Iterator[ReportTable]:
        """The tables of a text comparison."""
        if self.change:
            yield from wording.tables(self.change)
        yield from self.paired.tables()
        if self.gates:
            yield gate_table(self.gates)

    def plain(self) -> dict[str, Any]:
        """What `compare --json` prints."""
        first = {"on_these_tasks": self.change.plain()} if self.change else {}
        return first | self.paired.plain() | {"gates": [asdict(gate) for gate in self.gates]}


def read_side(path: Path) -> Side:
    """Read a baseline file, or a run folder once what has ended in it is graded. Raises InputError if it is neither."""
    if path.is_file():
        return read_baseline(path)
    if not path.exists():
        raise InputError(f"{path} is not a run folder or a baseline file: it does not exist.")
    with Store(path) as store:
        grade_ended(store)
        return side_of(store, read_run(store))


def compare_paths(paths: Sequence[Path], *, gated: bool = False, max_errors: float | None = None) -> Answers:
    """Compare run folders or baseline files. Raises InputError if they share no graded task."""
    sides = [read_side(path) for path in paths]
    if len({side.run.name for side in sides}) < len(sides):
        for side, path in zip(sides, paths, strict=True):
            side.run.name = str(path)
    return _answers(sides, gated, max_errors)


def against_baseline(baseline: Side, run: Side, max_errors: float | None) -> tuple[Answers | None, list[Gate]]:
    """Hold a run that has been played against its baseline. One that cannot be compared fails the gate."""
    try:
        answers = _answers([baseline, run], True, max_errors)
    except InputError as error:
        return None, [Gate(NOT_WORSE, False, None, 0, str(error))]
    return answers, answers.gates


def _answers(sides: Sequence[Side], gated: bool, max_errors: float | None) -> Answers:
    paired = compare_sides(sides)
    if len(sides) > 2:
        return Answers(paired, None)
    change = change_between(*sides)
    return Answers(paired, change, gates_of(change, max_errors) if gated else [])
