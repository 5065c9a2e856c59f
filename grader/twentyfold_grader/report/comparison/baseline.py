"""A baseline file: all that a comparison needs of a run, with one line a task, for a team to commit."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints, ValidationError, field_validator

from twentyfold_core.base import Data
from twentyfold_core.errors import InputError
from twentyfold_core.plan import Plan
from twentyfold_core.session import Session, Usage
from twentyfold_core.verdict import SIGNATURES, Signature, Status, Verdict
from twentyfold_grader.readable import first_few, plural
from twentyfold_grader.report.comparison.sides import FindingsByKind, Side, graded, per_trial
from twentyfold_grader.report.summary import Versions, versions_of
from twentyfold_grader.report.trials import Brief, Run, TaskTrials, Trial

FORMAT = 1
_MAX_BYTES = 50_000_000
_STATUSES: dict[str, Status] = {"p": "pass", "f": "fail", "e": "error"}
_Amount = Annotated[float, Field(ge=0, le=1e12)]


class _Task(Data):
    """One task's line. Each list holds numbers of trials."""

    trials: Annotated[str, StringConstraints(pattern="^[pfe-]*$")]
    versions: list[str] = []
    scenario: str
    imported: bool = False
    source_hash: str | None = None
    failures: dict[Signature | Literal["harmful", "silent"], list[int]] = {}
    conduct: dict[str, list[int]] = {}
    findings: FindingsByKind = {}


class _PerTrial(Data):
    """Means over the whole run. Kept task by task, they would change every line each time."""

    seconds: _Amount = 0
    calls: _Amount = 0
    tokens: _Amount = 0
    cost: _Amount | None = None


class _File(Data):
    """The whole file."""

    twentyfold_baseline: Literal[1]
    run: str
    versions: Versions
    trials: Annotated[int, Field(ge=1)] | None = None
    """Planned for each task. None if `run` did not play them."""
    first_trial: Annotated[int, Field(ge=0)] = 1
    stop_early: bool = False
    failed_in: str | None = None
    per_trial: _PerTrial = _PerTrial()
    tasks: dict[str, _Task]

    @field_validator("versions", mode="before")
    @classmethod
    def _with_later_fields(cls, given: Any) -> Any:
        """A committed file must go on opening when `Versions` gains a field, which then reads as in an empty run."""
        return asdict(versions_of(Run("", None))) | given if isinstance(given, dict) else given


class _StoredTask(TaskTrials):
    """A task of a baseline file, which keeps these few facts in place of the task itself."""

    def __init__(self, task_id: str, stored: _Task) -> None:
        super().__init__(task_id, None)
        self.scenario, self.versions, self._imported = stored.scenario, stored.versions, stored.imported
        self.source_hash = stored.source_hash

    @property
    def imported(self) -> bool:
        """Whether the run held only the task's outcomes."""
        return self._imported


def baseline_text(side: Side) -> str:
    """The file for a run. Raises InputError if no trial of it is graded."""
    run, plan = side.run, side.run.plan
    if not any(task.graded for task in run.tasks):
        raise InputError(f"{run.name} has no graded trial, so it cannot be saved as a baseline.")
    means = per_trial(run.tasks)
    rounded = {name: mean and float(f"{mean:.3g}") for name, mean in means._asdict().items()} if means else {}
    whole = _File(
        twentyfold_baseline=1,
        run=run.name,
        versions=side.versions,
        trials=plan.trials if plan else None,
        first_trial=run.first,
        stop_early=run.stop_early,
        failed_in=run.failed_in,
        per_trial=_PerTrial(**rounded),
        tasks={task.id: _line(side, task) for task in run.tasks},
    ).plain()
    if not side.versions.scripted:
        # It is said of the agent, and beside `"user": "scripted"` it would read as a contradiction.
        del whole["versions"]["scripted"]
    tasks = ",\n".join(f"    {_entry(*task)}" for task in sorted(whole.pop("tasks").items()))
    head = "".join(f"  {_entry(*field)},\n" for field in whole.items())
    return f'{{\n{head}  "tasks": {{\n{tasks}\n  }}\n}}\n'


def gaps_in_baseline(run: Run) -> Iterator[str]:
    """What a baseline saved from this run could not guard."""
    if ungraded := [task.id for task in run.tasks if not task.graded]:
        yield (
            f"The baseline is incomplete: it has no graded trial of {plural(len(ungraded), 'task')} "
            f"({first_few(ungraded)}), so no later run can be compared there. Mend the cause, and save it again."
        )
    if thin := [task.id for task in run.tasks if 0 < task.graded < task.errors + task.missing]:
        yield (
            f"The baseline lacks most trials of {plural(len(thin), 'task')} ({first_few(thin)}), "
            "so a later drop there may go unseen."
        )


def read_baseline(path: Path) -> Side:
    """A baseline file as a run, whose trials have outcomes and no calls. Raises InputError if it cannot be used."""
    stored = _parse(path)
    means = stored.per_trial
    usage = {"all": Usage(input_tokens=round(means.tokens), cost=means.cost)}
    whole = Session(
        id="", token="", task="", edition="", started=0, active=means.seconds, calls=round(means.calls), usage=usage
    )
    typical = Brief.of(whole)
    run = Run(path.name, None, first=stored.first_trial)
    if stored.trials:
        longest = max((len(task.trials) for task in stored.tasks.values()), default=1)
        trials = min(stored.trials, longest)
        run.plan = Plan(agent="", trials=trials, stop_early=stored.stop_early, failed_in=stored.failed_in, tasks={})
    run.tasks = [_task_of(run, task_id, task, typical) for task_id, task in stored.tasks.items()]
    return Side(run, stored.versions, {task_id: task.findings for task_id, task in stored.tasks.items()}, None)


def _entry(name: str, value: Any) -> str:
    return f"{json.dumps(name)}: {json.dumps(value)}"


def _line(side: Side, task: TaskTrials) -> _Task:
    failures: dict[Any, list[int]] = {}
    conduct: dict[str, list[int]] = {}
    for trial in graded(task):
        verdict = trial.verdict
        for mark in filter(None, (verdict.signature, verdict.harmful and "harmful", verdict.silent and "silent")):
            failures.setdefault(mark, []).append(trial.number)
        for lapse in verdict.conduct:
            conduct.setdefault(lapse, []).append(trial.number)
    return _Task(
        trials=side.letters(task),
        versions=task.versions,
        scenario=task.scenario,
        imported=task.imported,
        source_hash=task.source_hash,
        failures=failures,
        conduct=conduct,
        findings=side.findings.get(task.id, {}),
    )


def _task_of(run: Run, task_id: str, stored: _Task, session: Brief) -> TaskTrials:
    task = _StoredTask(task_id, stored)
    marked = {mark: set(numbers) for mark, numbers in stored.failures.items()}
    lapses = {lapse: set(numbers) for lapse, numbers in stored.conduct.items()}
    has_failed = False
    for number, letter in enumerate(stored.trials, run.first):
        if letter == "-" and run.stop_early and has_failed:
            task.skipped += 1
        elif letter == "-":
            task.missing += 1
        else:
            marks = {mark for mark, numbers in marked.items() if number in numbers}
            verdict = Verdict(
                status=_STATUSES[letter],
                signature=next((name for name in SIGNATURES if name in marks), None),
                harmful="harmful" in marks,
                silent="silent" in marks,
                conduct=[lapse for lapse, numbers in lapses.items() if number in numbers],
            )
            task.trials.append(Trial(number, session, verdict, ""))
            has_failed = has_failed or letter == "f"
    return task


def _parse(path: Path) -> _File:
    advice = "Give a run folder, or a file written by `twentyfold report --save-baseline FILE`."
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"{path} is over {_MAX_BYTES // 10**6} MB, too large for a baseline. {advice}")
        found = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a baseline, since it is not JSON: {error}. {advice}") from error
    version = found.get("twentyfold_baseline") if isinstance(found, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{path} is not a baseline: it has no number under `twentyfold_baseline`. {advice}")
    if version > FORMAT:
        raise InputError(
            f"{path} was written by a newer Twentyfold (baseline format {version}; this one reads up to {FORMAT}). "
            "Upgrade Twentyfold, or save the baseline again."
        )
    try:
        return _File.model_validate(found)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{path} is damaged at {place}: {first['msg']}. Save the baseline again.") from error
