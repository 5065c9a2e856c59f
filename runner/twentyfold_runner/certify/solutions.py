"""A task's known solutions, and the endings that they show to be accepted."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from twentyfold_core.journal import told_to_user
from twentyfold_core.matchers.labels import Labels, Renaming
from twentyfold_core.task import Ending, Fact, Step, Task
from twentyfold_grader.endings import is_met
from twentyfold_grader.matching import Matching
from twentyfold_grader.requests import RequestSearch
from twentyfold_runner.certify.endings import Accepted
from twentyfold_runner.certify.replay import Replay


@dataclass(frozen=True)
class Solution:
    """The reference, or an alternative's, with its replay."""

    name: str
    part: Ending
    """The alternative, as the task holds it."""
    ending: Ending
    """All that is expected of a session that takes it."""
    steps: Sequence[Step]
    replayed: Replay

    @cached_property
    def _ids(self) -> tuple[Labels, Renaming]:
        matching = Matching({"": self.ending}, self.replayed.effects, self.replayed.rules, self.replayed.task.subjects)
        return matching.labels, {label: new or label.id for label, new in matching.nearest()[0].items()}

    def as_played(self, fact: Fact) -> Fact:
        """The fact with the ids that new rows got in this solution."""
        labels, renaming = self._ids
        return labels.renamed_fact(fact, renaming)


def named_endings(task: Task) -> Iterator[tuple[str, Ending, Ending]]:
    """The name, the own part and the whole ending of the reference, and of each alternative to it."""
    expect = task.expect
    yield "the reference", Ending(reference=task.reference), expect.combined()
    for number, ending in enumerate(expect.alternatives, 1):
        yield f"alternative {number}", ending, ending
    for position, request in enumerate(expect.requests):
        for at, part in list(enumerate(request.alternatives))[1:]:
            yield f'alternative {at + 1} of "{request.name}"', part, expect.combined([0] * position + [at])


class AcceptedEndings:
    """Says which of a task's endings a replay reached. Each is measured by its solution, if it has one."""

    def __init__(self, solutions: Sequence[Solution]) -> None:
        self._task, self._rules = solutions[0].replayed.task, solutions[0].replayed.rules
        calls = {solution.name: solution.replayed.calls for solution in solutions}
        self._known = [
            (part, Accepted(self._task, self._rules, ending, calls.get(name)))
            for name, part, ending in named_endings(self._task)
        ]

    def reached(self, replayed: Replay) -> Iterator[Accepted]:
        """Those whose state the replay has."""
        yield from (accepted for _, accepted in self._known if accepted.has_state(replayed.effects))
        if self._task.expect.requests and replayed.passed:
            mixed = self._combination(replayed)
            if mixed and mixed.has_state(replayed.effects):
                yield mixed

    def differences(self, replayed: Replay) -> list[str]:
        """Where the replay's end state differs from the nearest solution's."""
        solved = (accepted for _, accepted in self._known if accepted.state is not None)
        return min((accepted.differences(replayed.effects) for accepted in solved), key=len, default=[])

    def _combination(self, replayed: Replay) -> Accepted | None:
        """The alternatives that the grader says were taken, and the state that their solutions add up to."""
        search = RequestSearch(self._task, self._rules, replayed.effects)
        found = search.find(search.options, lambda matching: is_met(matching, told_to_user(replayed.calls)))
        if found is None:
            return None
        taken = list(found.parts.values())[1:]
        picks = [one.alternatives.index(part) for one, part in zip(self._task.expect.requests, taken, strict=True)]
        mixed = Accepted(self._task, self._rules, self._task.expect.combined(picks), None)
        states = [accepted.state for part, accepted in self._known if any(part is one for one in taken)]
        if None not in states:
            first = self._known[0][1].state
            total: Counter[Hashable] = Counter(first)
            for state in states:
                total.update(state)
                total.subtract(first)
            mixed.state = +total
        return mixed
