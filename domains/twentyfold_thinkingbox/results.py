"""Writing the output of `tb infer` as a run that `report` and `compare` read."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field

from twentyfold_core.errors import InputError
from twentyfold_core.folders import new_run
from twentyfold_core.task import Task, User
from twentyfold_core.verdict import Verdict
from twentyfold_servers.importing.files import parsed, shaped
from twentyfold_servers.importing.outcomes import write_outcomes
from twentyfold_thinkingbox.names import names_of, revision_of

_MAX_LINE = 256 * 2**20
_GOLDEN_HASH = re.compile(r"^Golden hash: ([0-9a-f]{64})$", re.MULTILINE)
"""In the traceback of a test that failed on its state."""


class _TestResult(BaseModel):
    """What their test made of a trial."""

    result: bool
    is_system_error: bool = False
    tb: str = ""


class _TestContext(BaseModel):
    """Kept only by `--dump testcontext`."""

    effects: dict[str, Any] = {}


class _Message(BaseModel):
    """One of the conversation. A tool's call or answer has no role."""

    role: str | None = None
    content: Any = None


class _Metadata(BaseModel):
    """Which trial of its task it was, from 0."""

    repetition: int | None = None


class _Line(BaseModel):
    """One line of the file."""

    uid: Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]+\.py:[A-Za-z0-9_]+$", max_length=110)]
    test_result: _TestResult | None = None
    is_system_error: bool = False
    metadata: _Metadata = _Metadata()
    messages: list[_Message] = []
    test_context: _TestContext | None = None

    @property
    def opening(self) -> str | None:
        """The user's first message, which is the task's `query`."""
        return next((str(message.content) for message in self.messages if message.role == "user"), None)

    @property
    def golden_hash(self) -> str | None:
        """The hash that the trial was held to, where the line gives it."""
        for effects in self.test_context.effects.values() if self.test_context else ():
            match effects:
                case {"golden_db_hash": str(given)} if given:
                    return given
        found = _GOLDEN_HASH.search(self.test_result.tb) if self.test_result else None
        return found[1] if found else None

    @property
    def verdict(self) -> Verdict:
        """An error where their harness failed, or ran no test."""
        if self.test_result is None or self.is_system_error or self.test_result.is_system_error:
            return Verdict(status="error", error="The results file has a system error, or no test, for this trial.")
        return Verdict(status="pass" if self.test_result.result else "fail")


@dataclass(frozen=True)
class _Trial:
    """The little that is kept of a line."""

    repetition: int
    verdict: Verdict
    opening: str | None
    golden_hash: str | None


def import_results(file: Path, run: Path | None, agent: str | None) -> tuple[Path, int]:
    """Returns the run's folder and its number of trials."""
    by_source: dict[str, list[_Trial]] = defaultdict(list)
    for line in _lines(file):
        by_source[line.uid].append(_Trial(line.metadata.repetition or 0, line.verdict, line.opening, line.golden_hash))
    if not by_source:
        raise InputError(f"{file} holds no trials.")
    outcomes: dict[str, tuple[Task, list[Verdict]]] = {}
    for source, trials in by_source.items():
        domain, task_id = names_of(source)
        if task_id in outcomes:
            raise InputError(f"{file} has two forms of the task {task_id}: {outcomes[task_id][0].source} and {source}.")
        trials.sort(key=lambda trial: trial.repetition)
        revision = _revision(file, source, trials)
        task = Task(id=task_id, domain=domain, source=source, source_hash=revision, user=User())
        outcomes[task_id] = (task, [trial.verdict for trial in trials])
    folder = run or new_run(file.stem)
    write_outcomes(folder, [*outcomes.values()], agent or file.stem, "ThinkingBox's")
    return folder, sum(map(len, by_source.values()))


def _revision(file: Path, source: str, trials: list[_Trial]) -> str | None:
    """What the trials show of their task. One from outside the benchmark may open differently each time."""
    if names_of(source)[0] == "tb":
        return None
    openings, hashes = {one.opening for one in trials} - {None}, {one.golden_hash for one in trials} - {None}
    if len(openings) > 1 or len(hashes) > 1:
        differing = "first message" if len(openings) > 1 else "golden hash"
        raise InputError(f"{file} mixes two revisions of {source}: its trials differ in their {differing}.")
    return revision_of(source, next(iter(openings), None), next(iter(hashes), None))


def _lines(file: Path) -> Iterator[_Line]:
    """A line at a time, since each holds a whole conversation and a file may run to gigabytes."""
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            for number, line in enumerate(iter(lambda: stream.readline(_MAX_LINE), ""), 1):
                if line.strip():
                    yield shaped(parsed(line.rstrip(), file, number), _Line, f"{file}, line {number}")
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
