"""One task under examination, with the replays that several checks need."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property
from random import Random
from typing import Any, Literal, TypeVar

from twentyfold_core.journal import ASK_USER, FINISH_TASK, SESSION_TOOLS
from twentyfold_core.session import Call
from twentyfold_core.task import Fact, Task
from twentyfold_core.values import as_json, matchers_in, value_at
from twentyfold_runner.certify.leaves import leaves
from twentyfold_runner.certify.replay import PlannedCall, Replayer, plan_as_played, plan_of
from twentyfold_runner.certify.results import NotApplicable
from twentyfold_runner.certify.schemas import ArgumentFactory
from twentyfold_runner.certify.solutions import AcceptedEndings, Solution, named_endings
from twentyfold_servers.backend import Backend

BLAND = "That is all taken care of."
_GRADED_AS = {"$any": "free", "$is_set": "free", "$label": "free", "$contains": "facts"}

T = TypeVar("T")


class TaskUnderTest:
    """A task, its replayed solutions, and the pieces that variations of its reference are built from."""

    def __init__(self, domain: Backend, task: Task) -> None:
        self.domain, self.task, self.rules = domain.for_task(task), task, domain.rules
        self.now: datetime = task.now or domain.now
        self._replayer = Replayer(domain, task)
        self.open, self.replay = self._replayer.open, self._replayer.replay
        self.mutants: dict[str, Counter[str]] = defaultdict(Counter)

    @cached_property
    def solutions(self) -> list[Solution]:
        """The reference and each alternative's, replayed as they stand."""
        if not self.task.reference:
            raise NotApplicable("The task has no reference.")
        return [
            Solution(name, part, ending, part.reference, self.replay(plan_of(part.reference)))
            for name, part, ending in named_endings(self.task)
            if part.reference
        ]

    @cached_property
    def solution(self) -> Solution:
        """The one that variations are made of."""
        return self.solutions[0]

    @cached_property
    def alternatives(self) -> list["AlternativeUnderTest"]:
        """The task as seen from each other solution that passes."""
        return [AlternativeUnderTest(self, solution) for solution in self.solutions[1:] if solution.replayed.passed]

    def some(self, cases: Sequence[T], line: str, size: int = 2) -> Sequence[T]:
        """All the cases that a line could try, or in a hard task, which has too many, a seeded sample."""
        if not self.task.is_hard or len(cases) <= size:
            return cases
        return Random(f"{self.task.id} {line}").sample(cases, size)

    def own(self, facts: Sequence[Fact]) -> list[Fact]:
        """Those of the solution's facts to make mutants of."""
        return list(facts)

    @cached_property
    def plan(self) -> list[PlannedCall]:
        """The solution's calls, to make variations of."""
        first = self.solution
        if not first.replayed.passed:
            raise NotApplicable("The reference does not pass.")
        return plan_as_played(first.steps, first.replayed.calls, self.domain)

    @cached_property
    def core(self) -> list[PlannedCall]:
        """The reference without the calls that change nothing, unless it needs them to pass."""
        kept = [
            planned
            for planned in self.plan
            if planned.tool in SESSION_TOOLS or (planned.origin and planned.origin.changes)
        ]
        return kept if self.replay(kept).passed else self.plan

    def writes(self) -> list[tuple[int, PlannedCall, Call]]:
        """With their places in `core`."""
        found = [
            (at, planned, planned.origin)
            for at, planned in enumerate(self.core)
            if planned.origin and planned.origin.changes
        ]
        if not found:
            raise NotApplicable("The reference writes nothing.")
        return found

    def some_writes(self, line: str, size: int = 2) -> Sequence[tuple[int, PlannedCall, Call]]:
        """The writes to make mutants of. A hard task's sample is not spent on ticket upkeep."""
        writes, rules = self.writes(), self.rules

        def is_business(call: Call) -> bool:
            return any(rules.table(c.database, c.table).system not in rules.clerical for c in call.changes)

        business = [write for write in writes if is_business(write[2])] if self.task.is_hard else []
        return self.some(business or writes, line, size)

    @cached_property
    def accepted(self) -> AcceptedEndings:
        """A second opinion on which ending a replay reached."""
        return AcceptedEndings(self.solutions)

    @cached_property
    def _work(self) -> list[PlannedCall]:
        return self.core[:-1] if self.core[-1].tool == FINISH_TASK else self.core

    def before_the_end(self, *added: PlannedCall) -> list[PlannedCall]:
        """`core`, with more calls before its last message."""
        return [*self._work, *added, *self.core[len(self._work) :]]

    def ending_with(self, message: str, *, alone: bool = False) -> list[PlannedCall]:
        """`core` with another last message. If that stands `alone`, the earlier messages state nothing."""
        plan = [
            planned.setting(("message",), "Is that all right?")
            if alone and planned.tool in (ASK_USER, FINISH_TASK)
            else planned
            for planned in self._work
        ]
        return [*plan, PlannedCall(FINISH_TASK, {"message": message})]

    @cached_property
    def factory(self) -> ArgumentFactory:
        return ArgumentFactory(self.solution.replayed.calls, self.now, Random(self.task.id))

    def unasked_writes(self, tools: Sequence[str]) -> Iterator[tuple[PlannedCall, Call]]:
        """Likely calls of these tools that write something, when made after the reference's work."""
        for tool in tools:
            planned = PlannedCall(tool, self.factory.likely(self.domain.tools[tool].schema))
            call = self.replay([*self._work, planned]).calls[-1]
            if call.wrote:
                yield planned, call

    def is_upkeep(self, call: Call) -> bool:
        """Whether the call only adds rows to the domain's housekeeping tables."""
        tables = {rule.table for rule in self.rules.housekeeping}
        return call.wrote and all(c.before is None and c.table in tables for c in call.changes)

    def grading(self, call: Call, text: str) -> Literal["exact", "text", "facts", "free"] | None:
        """How the task grades a text argument of the call. None if it is not stored."""
        found: set[Any] = set()
        for change in call.changes:
            columns = self.rules.table(change.database, change.table).columns
            for name, value in (change.after or {}).items():
                stored = _holds(value, text)
                if not stored or (change.before is not None and change.before.get(name) == value):
                    continue
                found.add("free")
                for expected in self.solution.ending.effects:
                    if expected.table == change.table and name in expected.values:
                        literal = "text" if columns[name].compare == "text" else "exact"
                        found.add(_GRADED_AS.get(_matcher_over(text, value, expected.values[name]), literal))
        order: tuple[Literal["exact", "text", "facts", "free"], ...] = ("exact", "text", "facts", "free")
        return next((how for how in order if how in found), None)


def _holds(value: Any, text: str) -> bool:
    return any(text.strip().casefold() in str(leaf).casefold() for _, leaf in leaves([value, as_json(value)]))


def _matcher_over(text: str, found: Any, expected: Any) -> str:
    """The name of the matcher that stands where a column's value holds the text. Empty if there is none."""
    return next((name for path, name, _ in matchers_in(expected) if _holds(value_at(found, path), text)), "")


class AlternativeUnderTest(TaskUnderTest):
    """The same task with an alternative's solution as the reference. Only what sets that apart is mutated."""

    def __init__(self, main: TaskUnderTest, solution: Solution) -> None:
        super().__init__(main.domain, main.task)
        self._main, self.solution, self.replay = main, solution, main.replay

    def own(self, facts: Sequence[Fact]) -> list[Fact]:
        """Those that the reference's ending lacks."""
        shared = self._main.solution.ending.reply
        return [fact for fact in facts if fact not in (*shared.tell, *shared.never)]

    def writes(self) -> list[tuple[int, PlannedCall, Call]]:
        """Those that the reference does not make."""
        shared = [(planned.tool, planned.arguments) for planned in self._as_played(self._main.solution)]
        own = [(at, planned) for at, planned in enumerate(self.core) if (planned.tool, planned.arguments) not in shared]
        return [(at, planned, planned.origin) for at, planned in own if planned.origin and planned.origin.changes]

    def _as_played(self, solution: Solution) -> list[PlannedCall]:
        return plan_as_played(solution.steps, solution.replayed.calls, self.domain)

    def left_out(self) -> list[PlannedCall]:
        """The reference's writes that this solution does not make."""
        made = [(planned.tool, planned.arguments) for planned in self._as_played(self.solution)]
        writes = [planned for planned in self._main.plan if planned.origin and planned.origin.changes]
        return [planned for planned in writes if (planned.tool, planned.arguments) not in made]
