"""Writing the output of `tb infer` as a run that `report` and `compare` read."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from twentyfold_core.errors import InputError
from twentyfold_core.folders import new_run
from twentyfold_core.task import Task, User
from twentyfold_core.verdict import Verdict
from twentyfold_servers.importing.files import parsed, shaped
from twentyfold_servers.importing.outcomes import write_outcomes
from twentyfold_thinkingbox.names import names_of

_MAX_LINE = 256 * 2**20


class _TestResult(BaseModel):
    """What their test made of a trial."""

    result: bool
    is_system_error: bool = False


class _Metadata(BaseModel):
    """Which trial of its task it was, from 0."""

    repetition: int | None = None


class _Trial(BaseModel):
    """One line of the file."""

    uid: Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]+\.py:[A-Za-z0-9_]+$", max_length=110)]
    test_result: _TestResult | None = None
    is_system_error: bool = False
    metadata: _Metadata = _Metadata()

    @property
    def verdict(self) -> Verdict:
        """An error where their harness failed, or ran no test."""
        if self.test_result is None or self.is_system_error or self.test_result.is_system_error:
            return Verdict(status="error", error="The results file has a system error, or no test, for this trial.")
        return Verdict(status="pass" if self.test_result.result else "fail")


def import_results(file: Path, run: Path | None, agent: str | None) -> tuple[Path, int]:
    """Returns the run's folder and its number of trials."""
    by_source: dict[str, list[_Trial]] = defaultdict(list)
    for trial in _trials(file):
        by_source[trial.uid].append(trial)
    if not by_source:
        raise InputError(f"{file} holds no trials.")
    outcomes: dict[str, tuple[Task, list[Verdict]]] = {}
    for source, trials in by_source.items():
        domain, task_id = names_of(source)
        if task_id in outcomes:
            raise InputError(f"{file} has two forms of the task {task_id}: {outcomes[task_id][0].source} and {source}.")
        trials.sort(key=lambda trial: trial.metadata.repetition or 0)
        task = Task(id=task_id, domain=domain, source=source, user=User())
        outcomes[task_id] = (task, [trial.verdict for trial in trials])
    folder = run or new_run(file.stem)
    write_outcomes(folder, [*outcomes.values()], agent or file.stem, "ThinkingBox's")
    return folder, sum(map(len, by_source.values()))


def _trials(file: Path) -> Iterator[_Trial]:
    """A line at a time, since each holds a whole conversation and a file may run to gigabytes."""
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            for number, line in enumerate(iter(lambda: stream.readline(_MAX_LINE), ""), 1):
                if line.strip():
                    yield shaped(parsed(line.rstrip(), file, number), _Trial, f"{file}, line {number}")
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
