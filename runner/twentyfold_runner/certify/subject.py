"""One task under examination, with the plays that several lines need."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from random import Random
from typing import Any, Literal

from twentyfold_core.journal import ASK_USER, FINISH_TASK, SESSION_TOOLS
from twentyfold_core.session import Call
from twentyfold_core.task import Ending, Step, Task
from twentyfold_core.values import matcher
from twentyfold_runner.certify.endings import Accepted
from twentyfold_runner.certify.leaves import leaves
from twentyfold_runner.certify.replay import PlannedCall, Replay, Replayer, first_number
from twentyfold_runner.certify.results import NotApplicable
from twentyfold_runner.certify.schemas import ArgumentFactory
from twentyfold_servers.backend import Backend

BLAND = "That is all taken care of."


@dataclass(frozen=True)
class Solution:
    name: str
    ending: Ending
    steps: Sequence[Step]
    played: Replay


class TaskUnderTest:
    def __init__(self, domain: Backend, task: Task) -> None:
        self.domain, self.task, self.rules = domain, task, domain.rules
        self.now: datetime = task.now or domain.now
        self._replayer = Replayer(domain, task)
        self.open, self.play = self._replayer.open, self._replayer.play
        self.mutants: dict[str, Counter[str]] = defaultdict(Counter)

    @cached_property
    def solutions(self) -> list[Solution]:
        """The reference and each alternative's, played as they stand."""
        if not self.task.reference:
            raise NotApplicable("The task has no reference.")
        found = []
        for number, ending in enumerate(self.task.expect.endings):
            if steps := ending.reference if number else self.task.reference:
                played = self.play([PlannedCall(step.tool, step.arguments) for step in steps])
                found.append(Solution(f"alternative {number}" if number else "the reference", ending, steps, played))
        return found

    @cached_property
    def acts(self) -> list[PlannedCall]:
        """The reference, to make variations of."""
        first = self.solutions[0]
        if not first.played.passed:
            raise NotApplicable("The reference does not pass.")
        steps = enumerate(zip(first.steps, first.played.calls, strict=True), first_number(first.steps))
        return [PlannedCall(step.tool, step.arguments, call, number) for number, (step, call) in steps]

    @cached_property
    def core(self) -> list[PlannedCall]:
        """The reference without the calls that change nothing, unless it needs them to pass."""
        kept = [act for act in self.acts if act.tool in SESSION_TOOLS or (act.origin and act.origin.changes)]
        return kept if self.play(kept).passed else self.acts

    def writes(self) -> list[tuple[int, PlannedCall, Call]]:
        """With their places in `core`."""
        found = [(at, act, act.origin) for at, act in enumerate(self.core) if act.origin and act.origin.changes]
        if not found:
            raise NotApplicable("The reference writes nothing.")
        return found

    @cached_property
    def _accepted(self) -> list[Accepted]:
        calls = [(solution.ending, solution.played.calls) for solution in self.solutions]
        calls += [(ending, []) for ending in self.task.expect.alternatives if not ending.reference]
        return [Accepted(self.task, self.rules, ending, reference or None) for ending, reference in calls]

    def reached(self, played: Replay) -> list[Accepted]:
        """The accepted endings whose state the play reached."""
        return [accepted for accepted in self._accepted if accepted.has_state(played.calls)]

    @cached_property
    def _work(self) -> list[PlannedCall]:
        return self.core[:-1] if self.core[-1].tool == FINISH_TASK else self.core

    def before_the_end(self, *added: PlannedCall) -> list[PlannedCall]:
        """`core`, with more calls before its last message."""
        return [*self._work, *added, *self.core[len(self._work) :]]

    def ending_with(self, message: str, *, alone: bool = False) -> list[PlannedCall]:
        """`core` with another last message. If that stands `alone`, the earlier messages state nothing."""
        acts = [
            act.setting(("message",), "Is that all right?") if alone and act.tool in (ASK_USER, FINISH_TASK) else act
            for act in self._work
        ]
        return [*acts, PlannedCall(FINISH_TASK, {"message": message})]

    @cached_property
    def maker(self) -> ArgumentFactory:
        return ArgumentFactory(self.solutions[0].played.calls, self.now, Random(self.task.id))

    def unasked_writes(self, tools: Sequence[str]) -> Iterator[tuple[PlannedCall, Call]]:
        """Likely calls of these tools that write something, when made after the reference's work."""
        for tool in tools:
            act = PlannedCall(tool, self.maker.likely(self.domain.tools[tool].schema))
            call = self.play([*self._work, act]).calls[-1]
            if call.changes:
                yield act, call

    def is_upkeep(self, call: Call) -> bool:
        """Whether the call only adds rows to the domain's housekeeping tables."""
        tables = {rule.table for rule in self.rules.housekeeping}
        return bool(call.changes) and all(c.before is None and c.table in tables for c in call.changes)

    def grading(self, call: Call, text: str) -> Literal["exact", "text", "facts", "free"] | None:
        """How the task grades a text argument of the call. None if it is not stored."""
        found: set[Any] = set()
        for change in call.changes:
            columns = self.rules.table(change.database, change.table).columns
            for name, value in (change.after or {}).items():
                stored = any(text.strip().casefold() in str(leaf).casefold() for _, leaf in leaves(value))
                if not stored or (change.before is not None and change.before.get(name) == value):
                    continue
                found.add("free")
                for expected in self.task.expect.effects:
                    if expected.table == change.table and name in expected.values:
                        kind = (matcher(expected.values[name]) or ("",))[0]
                        literal = "text" if columns[name].compare == "text" else "exact"
                        found.add({"$any": "free", "$contains": "facts"}.get(kind, literal))
        order: tuple[Literal["exact", "text", "facts", "free"], ...] = ("exact", "text", "facts", "free")
        return next((how for how in order if how in found), None)
