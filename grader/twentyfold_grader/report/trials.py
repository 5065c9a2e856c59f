"""Which of a run's sessions count, and as which trial of which task."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self, cast

from twentyfold_core.errors import InputError, unknown
from twentyfold_core.plan import Plan
from twentyfold_core.session import Options, Session, StopReason
from twentyfold_core.stops import Ending, excuse
from twentyfold_core.store import Store
from twentyfold_core.task import UNREVIEWED, TaskVersion
from twentyfold_core.verdict import Verdict
from twentyfold_grader.readable import plural

UNSTARTED = "(not started)"
"""The domain of a planned task of which the run holds nothing but the id."""


@dataclass(frozen=True, slots=True)
class Brief:
    """What a report keeps in memory of every session. The rest is read from the store when it is needed."""

    id: str
    edition: str
    attempt: int
    options: Options
    stop: StopReason | None
    error: str | None
    seconds: float
    calls: int
    tokens: int
    costs: tuple[float | None, ...]
    """Of each role that used a model. None where the price is unknown."""

    @classmethod
    def of(cls, session: Session) -> Self:
        """The brief of a session. Texts that many sessions share are kept once."""
        usage = session.usage.values()
        return cls(
            id=session.id,
            edition=sys.intern(session.edition),
            attempt=session.attempt,
            options=session.options,
            stop=session.stop and cast(StopReason, sys.intern(session.stop)),
            error=session.error,
            seconds=(session.ended or session.active) - session.started,
            calls=session.calls,
            tokens=sum(used.input_tokens + used.output_tokens for used in usage),
            costs=tuple(
                used.cost for used in usage if used.cost is not None or used.input_tokens or used.output_tokens
            ),
        )


@dataclass(frozen=True, slots=True)
class Trial:
    """A session that counts toward the scores, with its verdict."""

    number: int
    session: Brief
    verdict: Verdict
    version: str
    """What the agent saw, and what it was last graded against."""


@dataclass(eq=False)
class TaskTrials:
    """One task's trials in a run. `task_version` is None if the run holds only the task's id."""

    id: str
    task_version: TaskVersion | None
    trials: list[Trial] = field(default_factory=list)
    """Graded and errored, by number."""
    missing: int = 0
    """Planned, and not yet played or graded."""
    skipped: int = 0
    """Dropped after the task's first failure."""

    @property
    def domain(self) -> str:
        """The name of the task's domain."""
        return self.task_version.task.domain if self.task_version else UNSTARTED

    @property
    def tags(self) -> list[str]:
        """The task's tags."""
        return self.task_version.task.tags if self.task_version else []

    @property
    def imported(self) -> bool:
        """Only its outcomes are known: there is no database, journal or version of ours."""
        return self.task_version is not None and not self.task_version.seeds

    @cached_property
    def source_hash(self) -> str | None:
        """Which revision of another suite's task it is, where that is known."""
        return self.task_version.task.source_hash if self.task_version else None

    @cached_property
    def scenario(self) -> str:
        """With its domain, since two domains may use one name. A task with no scenario is its own."""
        return f"{self.domain}/{(self.task_version and self.task_version.task.scenario) or self.id}"

    @cached_property
    def passes(self) -> list[Trial]:
        """The trials that passed."""
        return [trial for trial in self.trials if trial.verdict.status == "pass"]

    @cached_property
    def failures(self) -> list[Trial]:
        """The trials that failed."""
        return [trial for trial in self.trials if trial.verdict.status == "fail"]

    @property
    def graded(self) -> int:
        """The number of trials that passed or failed."""
        return len(self.passes) + len(self.failures)

    @property
    def errors(self) -> int:
        """The number of trials that ended in an error."""
        return len(self.trials) - self.graded

    @cached_property
    def versions(self) -> list[str]:
        """The versions of the task that its trials were graded against."""
        return sorted({trial.version for trial in self.trials})


@dataclass
class RoleUsage:
    """One role's model use over every attempt."""

    models: list[str] = field(default_factory=list)
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    """None when any price is unknown."""


@dataclass
class Run:
    """A run's sessions, sorted into tasks and trials."""

    name: str
    plan: Plan | None
    tasks: list[TaskTrials] = field(default_factory=list)
    first: int = 1
    """The number of a task's first trial."""
    open: int = 0
    """Sessions that have not ended, or that wait for the grader."""
    branches: int = 0
    retried: Counter[str] = field(default_factory=Counter)
    """Attempts that a later one replaced, by cause."""
    usage: dict[str, RoleUsage] = field(default_factory=dict)

    @property
    def stop_early(self) -> bool:
        """Whether each task was stopped at its first failure."""
        return self.plan is not None and self.plan.stop_early

    @property
    def failed_in(self) -> str | None:
        """The earlier run whose failures chose this run's tasks."""
        return self.plan.failed_in if self.plan else None

    def trials(self) -> Iterator[tuple[TaskTrials, Trial]]:
        """Every trial, with its task."""
        return ((task, trial) for task in self.tasks for trial in task.trials)


def read_run(store: Store) -> Run:
    """Read a run's trials. A trial's last attempt counts, and sessions with no number follow the planned ones."""
    plan = store.plan()
    run = Run(store.folder.resolve().name, plan)
    numbered: defaultdict[str, dict[int, tuple[Brief, Verdict | None]]] = defaultdict(dict)
    unnumbered: defaultdict[str, list[tuple[Brief, Verdict]]] = defaultdict(list)
    for session, stored in store.sessions():
        verdict = stored if session.ended is not None else None
        _add_usage(run.usage, session)
        if session.options.branch:
            run.branches += 1
            continue
        if session.trial is None:
            if verdict is None:
                run.open += 1
            else:
                unnumbered[session.task].append((Brief.of(session), verdict))
            continue
        run.first = min(run.first, session.trial)
        attempts = [(Brief.of(session), verdict)]
        if session.trial in numbered[session.task]:
            attempts = sorted([*attempts, numbered[session.task][session.trial]], key=lambda pair: pair[0].attempt)
            run.retried[error_cause(*attempts[0])] += 1
        numbered[session.task][session.trial] = attempts[-1]

    planned = plan.tasks if plan else {}
    for task_id in {**planned, **numbered, **unnumbered}:
        by_number = numbered.pop(task_id, {})
        ended = [(n, brief, verdict) for n, (brief, verdict) in sorted(by_number.items()) if verdict]
        run.open += len(by_number) - len(ended)
        after = max([*by_number, run.first - 1 + (plan.trials if plan and task_id in planned else 0)])
        ended += [(n, brief, verdict) for n, (brief, verdict) in enumerate(unnumbered.pop(task_id, []), after + 1)]
        if not ended and task_id not in planned:
            continue
        graded_by = store.graded_against([brief.id for _, brief, _ in ended])
        key = graded_by[ended[-1][1].id] if ended else planned[task_id]
        task = TaskTrials(task_id, store.task_version(key) if store.has_content(key) else None)
        latest = task.task_version
        for number, brief, verdict in ended:
            played = store.task_version(brief.edition)
            seen = (latest if latest and latest.shows_the_same_as(played) else played).seen
            expected = store.task_version(graded_by[brief.id]).expected
            task.trials.append(Trial(number, brief, verdict, sys.intern(f"{seen[:8]}.{expected[:8]}")))
        if plan and task_id in planned:
            absent = set(range(run.first, run.first + plan.trials)) - {trial.number for trial in task.trials}
            if plan.stop_early and task.failures:
                task.skipped = sum(number > task.failures[0].number for number in absent)
            task.missing = len(absent) - task.skipped
        run.tasks.append(task)
    run.tasks.sort(key=lambda task: (task.domain, task.scenario, task.id))
    return run


def session_of_trial(store: Store, name: str) -> str:
    """The id of the session that a report calls TASK/TRIAL."""
    found = {f"{task.id}/{trial.number}": trial.session.id for task, trial in read_run(store).trials()}
    if name not in found:
        raise InputError(f"{unknown('trial', name, found)} (in {store.folder})")
    return found[name]


def error_cause(session: Ending, verdict: Verdict | None) -> str:
    """Why an attempt has no pass or fail."""
    return (verdict and verdict.error) or excuse(session) or session.stop or "interrupted"


def _add_usage(roles: dict[str, RoleUsage], session: Session) -> None:
    for role, used in session.usage.items():
        total = roles.setdefault(role, RoleUsage())
        if used.model and used.model not in total.models:
            total.models.append(used.model)
        total.input_tokens += used.input_tokens
        total.output_tokens += used.output_tokens
        if used.cost is None and (used.input_tokens or used.output_tokens or used.requests):
            total.cost = None
        elif total.cost is not None:
            total.cost += used.cost or 0.0


def unreviewed_note(tasks: Iterable[TaskTrials]) -> list[str]:
    """The warning that every report of tasks from logs gives, if any of these is one."""
    count = len({task.id for task in tasks if UNREVIEWED in task.tags})
    note = (
        f"Unreviewed: {plural(count, 'task')} from logs. Such a task expects what the logged agent did, which may have "
        f"been wrong. Once you agree with it, remove its tag `{UNREVIEWED}`."
    )
    return [note] if count else []
