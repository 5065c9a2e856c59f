"""Playing a variation of the reference, in which new rows may get other ids."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from twentyfold_core.effects import Effect, net_effects
from twentyfold_core.journal import SESSION_TOOLS, START_TASK
from twentyfold_core.matchers.labels import is_distinctive
from twentyfold_core.rules import GradingRules
from twentyfold_core.saved import saved_from
from twentyfold_core.session import Call
from twentyfold_core.task import Step, Task
from twentyfold_core.values import Path, replaced
from twentyfold_core.verdict import Finding, Verdict
from twentyfold_grader.grading import grade
from twentyfold_proxy.live_session import LiveSession
from twentyfold_runner.certify.leaves import mapped, name_of
from twentyfold_runner.certify.memo import Memo, RememberingFork, RememberingUser
from twentyfold_runner.steps import arguments_of
from twentyfold_servers.backend import Backend


@dataclass(frozen=True)
class PlannedCall:
    """A call to make. Its arguments name new rows by the ids that they had in the reference."""

    tool: str
    arguments: dict[str, Any]
    origin: Call | None = None
    """The reference's call that this one stands for."""
    step: int | None = None
    """The number of that call's step."""
    written: Step | None = None
    """The step as the task has it, with the names of saved values. It is sent in place of `arguments`."""
    saved: Mapping[str, Any] = field(default_factory=dict)
    """What the reference had saved by then. It is used where a variation leaves out the step that saves."""

    def setting(self, path: Path, value: Any) -> "PlannedCall":
        """The call with another value for one argument."""
        written = self.written
        if written:
            written = written.model_copy(update={"arguments": replaced(written.arguments, path, value)})
        return replace(self, arguments=replaced(self.arguments, path, value), written=written)

    def __str__(self) -> str:
        return f"{self.tool} (step {self.step})" if self.step else self.tool


def plan_of(steps: Sequence[Step]) -> list[PlannedCall]:
    """The calls that make these steps as they stand."""
    return [PlannedCall(step.tool, step.arguments, written=step) for step in steps]


def plan_as_played(steps: Sequence[Step], calls: Sequence[Call], domain: Backend) -> list[PlannedCall]:
    """The same, once they have been played as these calls: each has its origin, and real values as its arguments."""
    plan: list[PlannedCall] = []
    saved: dict[str, Any] = {}
    for number, (step, call) in enumerate(zip(steps, calls, strict=True), first_number(steps)):
        plan.append(PlannedCall(step.tool, arguments_of(step, saved, domain), call, number, step, saved))
        saved = saved | saved_from(call, step.save)
    return plan


def first_number(steps: Sequence[Step]) -> int:
    """What to count steps from. A task file leaves the opening start_task out, so it is not counted."""
    return 0 if steps and steps[0].tool == START_TASK else 1


@dataclass
class Replay:
    """The calls that a replay made, and how it ended."""

    task: Task
    rules: GradingRules
    calls: list[Call]
    """One for each planned call."""
    ended: bool
    bug: str | None

    @cached_property
    def effects(self) -> list[Effect]:
        """The net change to each row."""
        return net_effects((call.number, call.changes) for call in self.calls)

    @cached_property
    def verdict(self) -> Verdict:
        if self.bug:
            return Verdict(status="error", error=self.bug)
        return grade(self.task, self.rules, self.calls)

    @property
    def passed(self) -> bool:
        return self.verdict.status == "pass"

    @property
    def why(self) -> str:
        """The verdict's reasons, in a line."""
        return self.verdict.error or "; ".join(map(_describe, self.verdict.findings[:3]))


def _describe(finding: Finding) -> str:
    place = ".".join(part for part in (finding.table, finding.column) if part)
    values = [f"{name} {value!r}" for name in ("expected", "found") if (value := getattr(finding, name)) is not None]
    details = ", ".join([*values, *filter(None, [finding.note])])
    return f"{finding.kind} {place}".strip() + (f" ({details[:240]})" if details else "")


def new_ids(call: Call, rules: GradingRules) -> Iterator[tuple[str, Any]]:
    """The table and key of each row that the call made with a generated key."""
    for change in call.changes:
        if change.before is None and change.key and rules.table(change.database, change.table).generated:
            yield change.table, next(iter(change.key.values()))


class Replayer:
    """Runs lists of calls on fresh sessions of one task, reusing outcomes that it has seen."""

    def __init__(self, domain: Backend, task: Task) -> None:
        self._domain, self._task = domain, task
        self._memo: Memo = {}
        self._user = RememberingUser()

    def open(self) -> LiveSession:
        session = LiveSession(self._domain, self._task, user=self._user)
        if not self._domain.replays_calls:
            session.fork = RememberingFork(session.fork, self._memo)
        return session

    def replay(self, plan: Sequence[PlannedCall]) -> Replay:
        rules = self._domain.rules
        renamed: dict[tuple[str, Any], Any] = {}
        saved: dict[str, Any] = {}
        calls = []
        with self.open() as session:
            for planned in plan:
                step = planned.written or Step(tool=planned.tool, arguments=planned.arguments)
                if renamed:
                    step = step.model_copy(update={"arguments": self._rename(step, renamed)})
                call = session.call(step.tool, arguments_of(step, {**planned.saved, **saved}, self._domain))
                calls.append(call)
                saved |= saved_from(call, step.save)
                # A variation's own text has the reference's values, and not their names.
                for name, old in saved_from(planned.origin, step.save).items() if planned.origin else ():
                    if is_distinctive(old) and saved.get(name, old) != old:
                        renamed[name, old] = saved[name]
                made = list(new_ids(call, rules))
                for table, old in new_ids(planned.origin, rules) if planned.origin else ():
                    if twin := next((pair for pair in made if pair[0] == table), None):
                        made.remove(twin)
                        if twin[1] != old:
                            renamed[table, old] = twin[1]
            bug = next((f"{call.tool} crashed: {session.error}" for call in calls if call.error == "bug"), None)
            return Replay(self._task, rules, calls, session.stop is not None, bug)

    def _rename(self, step: Step, renamed: dict[tuple[str, Any], Any]) -> Any:
        texts = {old: str(new) for (_, old), new in renamed.items() if isinstance(old, str)}
        if step.tool in SESSION_TOOLS:
            told = [(fact.table, fact.value) for part in self._task.expect.parts for fact in part.reply.tell]
            texts |= {str(old): str(new) for (table, old), new in renamed.items() if (table, str(old)) in told}
        pattern = rf"(?<!\w)(?:{'|'.join(map(re.escape, texts))})(?!\w|[.,]\d)"

        def rename(path: Path, value: Any) -> Any:
            if isinstance(value, str) and any(old in value for old in texts):
                return re.sub(pattern, lambda found: texts[found[0]], value)
            # An integer is an id only where the argument's name says so.
            for (table, old), new in renamed.items() if type(value) is int else ():
                if value == old and names_rows_of(name_of(path), step.tool, table, self._domain.rules):
                    return new
            return value

        return mapped(step.arguments, rename)


def names_rows_of(argument: str, tool: str, table: str, rules: GradingRules) -> bool:
    """Whether an argument of the tool holds ids of the table, to judge by its name."""
    noun = re.sub(r"(?:ies|es|s)$", "", table)
    if argument in ("id", "ids"):
        return noun in tool
    columns = (t.columns.get(argument) for tables in rules.databases.values() for t in tables.values())
    return any(column and column.references == table for column in columns) or (noun in argument and "id" in argument)
