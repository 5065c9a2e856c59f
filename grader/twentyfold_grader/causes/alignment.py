"""Pairing a session's calls with the steps of the right way that it came nearest to, in whatever order."""

import math
from bisect import bisect
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from twentyfold_core.handbook import Handbook
from twentyfold_core.journal import ASK_USER, KEY, SESSION_TOOLS, is_talk, without_faults
from twentyfold_core.rules import GradingRules
from twentyfold_core.saved import as_played
from twentyfold_core.session import Call, UserCall
from twentyfold_core.spelt_calls import calls_spelt_out
from twentyfold_core.task import Step, Task
from twentyfold_grader.causes.arguments import Comparer, Difference

# For a tool that is not marked read-only, as in an older run or on an outside server, and that the session never ran.
_LOOKUP_VERBS = ("get", "list", "search", "find", "lookup", "read", "view", "show", "describe", "calculate", "quote")
# A call is compared with this many steps for each of its arguments, which keeps the pairing linear.
_MAX_COMPARED = 12


@dataclass(slots=True, eq=False)
class Due:
    """A step of a right way that writes, and the call that stands for it."""

    index: int
    """Its place in `Alignment.steps`."""
    step: Step
    position: float
    """Its place in its own solution."""
    is_alternative: bool = False
    """It belongs only to another accepted solution."""
    call: Call | None = None
    differences: list[Difference] = field(default_factory=list)

    @property
    def is_done(self) -> bool:
        """Whether a call carried it out, in these or other words."""
        ran = self.call is not None and self.call.error is None
        return ran and all(difference.is_wording for difference in self.differences)


class Alignment:
    """One session's writes, and tries at writes, beside a task's reference solutions."""

    def __init__(self, task: Task, rules: GradingRules, calls: Sequence[Call], handbook: Handbook | None) -> None:
        task = as_played(task, calls)
        self.comparer = Comparer(task, rules, calls)
        self._handbook = handbook or Handbook()
        real = [work for call in without_faults(calls) for work in self._as_work(call)]
        self._wrote = {call.tool for call in real if call.changes}
        self.calls = [call for call in real if self._may_write(call.tool)]
        """Those that wrote or might have, as they would be with no faults."""
        self._successes: defaultdict[str, list[Call]] = defaultdict(list)
        for call in self.calls:
            if call.error is None:
                self._successes[call.tool].append(call)
        solutions = [steps for steps in (task.reference, *(part.reference for part in task.expect.parts)) if steps]
        made = Counter(self._identity(call) for call in self.calls)
        self.solution = min(solutions, key=lambda steps: self._distance(steps, made), default=[])
        """The nearest right way, whole. Empty if the task has none."""
        self.steps = self._pooled(solutions)
        self.due_of: dict[int, Due] = {}
        """By call number."""
        for failed in (False, True):
            some = [call for call in self.calls if (call.error is not None) == failed]
            self._pair_equal(some, failed)
            # A last try says most about what the agent meant.
            self._pair_near([call for call in (some[::-1] if failed else some) if call.number not in self.due_of])
        self._keep_order()

    def is_lookup(self, tool: str) -> bool:
        """Whether a tool's name says that it only reads."""
        return tool not in self._wrote and any(word in _LOOKUP_VERBS for word in tool.casefold().split("_")[:2])

    def _may_write(self, tool: str) -> bool:
        if tool in self._wrote or tool == ASK_USER:
            return True
        if self._handbook.read_only:
            return tool not in self._handbook.read_only
        return not self.is_lookup(tool)

    def _as_work(self, call: Call) -> list[Call]:
        """A message that got the user to do something counts by what it asked for."""
        if not is_talk(call):
            return [call]
        if call.user_calls:
            used = [one for one in call.user_calls if one.tool not in self._handbook.read_only]
            return [_as_the_users(call, one) for one in used]
        if not call.changes:
            return []
        about = [topic for topic in call.topics if topic in self._handbook.user_tools]
        return [call.model_copy(update={"tool": ASK_USER, "arguments": {"about": about}}) if about else call]

    def _writes(self, steps: Sequence[Step]) -> Iterator[tuple[int, Step]]:
        for position, step in enumerate(steps):
            if step.tool == ASK_USER:
                about = [topic for topic in step.arguments.get("about") or () if topic in self._handbook.user_tools]
                if about:
                    yield position, Step(tool=ASK_USER, arguments={"about": about})
                for tool, arguments in calls_spelt_out(str(step.arguments.get("message")), self._handbook.user_tools):
                    if self._may_write(tool):
                        yield position, Step(tool=tool, arguments=arguments)
            elif step.tool not in SESSION_TOOLS and step.meets != "nothing" and self._may_write(step.tool):
                yield position, step

    def _identity(self, one: Call | Step) -> Hashable:
        return one.tool, self.comparer.form(_arguments(one))

    def _distance(self, steps: Sequence[Step], made: Counter[Hashable]) -> int:
        due = Counter(self._identity(step) for _, step in self._writes(steps))
        return (due - made).total() + (made - due).total()

    def _pooled(self, solutions: Sequence[Sequence[Step]]) -> list[Due]:
        """The nearest solution's writes, then those that only others make: a session may mix their choices."""
        pool: list[Due] = []
        known: Counter[Hashable] = Counter()
        for steps in (self.solution, *solutions):
            own: Counter[Hashable] = Counter()
            for position, step in self._writes(steps):
                identity = self._identity(step)
                own[identity] += 1
                if own[identity] > known[identity]:
                    pool.append(Due(len(pool), step, position, is_alternative=steps is not self.solution))
            known |= own
        return pool

    def _pair(self, due: Due, call: Call) -> None:
        due.call, self.due_of[call.number] = call, due
        due.differences = list(self.comparer.differences(_arguments(call), due.step.arguments))

    def _pair_equal(self, calls: Sequence[Call], failed: bool) -> None:
        waiting: defaultdict[Hashable, deque[Due]] = defaultdict(deque)
        # The reference may be refused at a step, and make the same call again later.
        for due in sorted(self.steps, key=lambda due: (due.step.meets is not None) != failed):
            if due.call is None:
                waiting[self._identity(due.step)].append(due)
        for call in calls:
            if equal := waiting[self._identity(call)]:
                self._pair(equal.popleft(), call)

    def _pair_near(self, calls: Sequence[Call]) -> None:
        sharing: defaultdict[Hashable, list[Due]] = defaultdict(list)
        for due in self.steps:
            if due.call is None and due.step.meets is None:
                for mark in self._marks(due.step):
                    sharing[mark].append(due)
        paired = {self._identity(due.call) for due in self.steps if due.call and due.call.changes}
        pairs = []
        for rank, call in enumerate(calls):
            near = {due for mark in self._marks(call) for due in sharing[mark][:_MAX_COMPARED]}
            # A failed call that is nearer to one which then went through was put right by that one.
            retries = self._later_successes(call) if call.error else []
            mended = min((self._cost(call, retry) for retry in retries), default=math.inf)
            for due in near:
                cost = self._cost(call, due.step)
                if cost > mended or (due.is_alternative and self._identity(call) in paired):
                    continue
                # Another solution's step is taken only by a call that is that step in other words.
                pairs.append((cost + 0.5 * due.is_alternative + 9 * (due.is_alternative and cost > 0), rank, due.index))
        for _, rank, index in sorted(pairs):
            due, call = self.steps[index], calls[rank]
            if due.call is None and call.number not in self.due_of:
                self._pair(due, call)

    def _cost(self, call: Call, other: Call | Step) -> int:
        return sum(not one.is_wording for one in self.comparer.differences(_arguments(call), _arguments(other)))

    def _later_successes(self, call: Call) -> list[Call]:
        successes = self._successes[call.tool]
        start = bisect(successes, call.number, key=lambda one: one.number)
        return successes[start : start + _MAX_COMPARED]

    def _marks(self, one: Call | Step) -> list[Hashable]:
        return [one.tool, *((one.tool, form) for form in self.comparer.forms_in(_arguments(one)))]

    def _keep_order(self) -> None:
        """Of two equal calls, one of them wrong, the wrong one is that which stands where the other step was due."""
        first: dict[Hashable, Call] = {}
        for call in self.calls:
            due = self.due_of.get(call.number)
            if due is None:
                continue
            earlier = first.setdefault(self._identity(call), call)
            other = self.due_of[earlier.number]
            if due.differences and not other.differences and due.position < other.position:
                self._pair(due, earlier)
                self._pair(other, call)


def _as_the_users(message: Call, used: UserCall) -> Call:
    """The user's call, under the number of the message that led to it."""
    error = "refusal" if used.failed else None
    changes = [] if used.failed else message.changes
    fields = {"tool": used.tool, "arguments": used.arguments, "result": used.result, "error": error, "changes": changes}
    return message.model_copy(update=fields)


def _arguments(one: Call | Step) -> Any:
    if isinstance(one.arguments, dict):
        return {name: value for name, value in one.arguments.items() if name != KEY}
    return one.arguments or {}
