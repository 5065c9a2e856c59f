"""Every departure from the right way that a finding bears out. One that left no trace is no mistake."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property

from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Call
from twentyfold_core.task import Task
from twentyfold_core.verdict import Finding
from twentyfold_grader.causes import wording
from twentyfold_grader.causes.alignment import Alignment, Due
from twentyfold_grader.causes.arguments import Difference, scalars
from twentyfold_grader.causes.links import STATE_KINDS, findings_by_call, findings_by_step

_ALIKE = 0.7
_MAX_ID = 80


@dataclass(slots=True, eq=False)
class Mistake:
    """Something that the agent did or left out, and the findings that bear it out."""

    kind: str
    text: str
    findings: set[int] = field(default_factory=set)
    call: int | None = None
    tool: str | None = None
    due: Due | None = None
    position: float = math.inf
    """Where it falls in the right way."""
    is_proven: bool = False
    """A finding shows the very value that was wrong."""
    is_knock_on: bool = False
    """The call was as in the right way, so an earlier mistake probably made it go wrong."""


class StateMistakes:
    """Finds the mistakes behind the findings on a session's end state."""

    def __init__(
        self, task: Task, rules: GradingRules, calls: Sequence[Call], findings: Sequence[Finding], alignment: Alignment
    ) -> None:
        self._journal, self._findings, self._alignment = calls, findings, alignment
        self._comparer = alignment.comparer
        self.touched = findings_by_call(findings, alignment.calls)
        self._waiting, self._loose = findings_by_step(findings, alignment, task, rules)
        self._mixes_solutions = any(due.is_alternative and due.is_done for due in alignment.steps)
        self._writers = [0] * len(findings)
        for index in (index for indexes in self.touched.values() for index in indexes):
            self._writers[index] += 1

    def of_calls(self) -> list[Mistake]:
        """The calls that went wrong, in the order they were made."""
        found = list(self._wrong_calls())
        proven = {index for mistake in found if mistake.is_proven for index in mistake.findings}
        # A call that only shares a running total with one that is proven wrong has nothing against it.
        return [mistake for mistake in found if mistake.is_proven or not mistake.findings <= proven]

    def omissions(self) -> list[Mistake]:
        """The steps that no call carried out, in the order they were due."""
        faulted = {call.tool: call for call in self._journal if call.error == "fault" and not call.changes}
        last_tries = {call.tool: call.number for call in self._journal}
        found = []
        for due, findings in self._waiting.items():
            if due.call or not self._awaited(due):
                continue
            tool = due.step.tool
            mistake = Mistake("skipped", f"Never called {wording.called(due.step)}.", findings, None, tool, due)
            if tool in faulted and faulted[tool].number == last_tries[tool]:
                call = faulted[tool]
                fault = (call.fault or "fault").replace("_", " ")
                text = f"Did not try {wording.called(due.step)} again after a passing fault ({fault})."
                mistake = Mistake("gave_up", text, findings, call.number, tool, due)
            mistake.position = due.position
            found.append(mistake)
        return sorted(found, key=lambda mistake: mistake.position)

    def only_departure(self) -> Mistake | None:
        """For when no finding points to a step: the one step that was not carried out, if there is just one."""
        if len(self._loose) != 1:
            return None
        (due,) = self._loose
        rows = {index for index, one in enumerate(self._findings) if one.kind in STATE_KINDS and one.table}
        differences = [one for one in due.differences if not one.is_wording]
        if due.call is None:
            mistake = Mistake("skipped", f"Never called {wording.called(due.step)}.", rows)
        elif due.call.error:
            mistake = self._refusal(due.call, due, rows)
        else:
            mistake = Mistake(
                wording.kind_of(differences[0]), f"{wording.differing(due.step.tool, differences)}.", rows
            )
        mistake.text += " No other step departs from the right way."
        mistake.call, mistake.tool = due.call.number if due.call else None, due.step.tool
        mistake.due, mistake.position = due, due.position
        return mistake if rows else None

    def reworded_write(self) -> Mistake | None:
        """For when nothing else departs: a call whose free text, such as a query, alone wrote a wrong value."""
        for number in sorted(self.touched):
            due = self._alignment.due_of.get(number)
            alone = [index for index in sorted(self.touched[number]) if self._writers[index] == 1]
            if due and due.call and due.differences and alone:
                text = f"{wording.differing(due.call.tool, due.differences)}. {wording.found(self._findings[alone[0]])}"
                return Mistake("wrong_value", text, self.touched[number], number, due.call.tool, due, due.position)
        return None

    def _awaited(self, due: Due) -> set[int]:
        """The findings that wait for a step, less the values that a wrong call for another step wrote."""
        awaited = set()
        for index in self._waiting.get(due, ()):
            writer = self._alignment.due_of.get(self._findings[index].call or 0)
            if self._findings[index].kind == "missing" or writer is None or writer.is_done:
                awaited.add(index)
        return awaited

    def _wrong_calls(self) -> Iterator[Mistake]:
        timed_out = {call.number for call in self._journal if call.error == "fault"}
        made: dict[Hashable, Call] = {}
        reached = -1.0
        for call in self._alignment.calls:
            due = self._alignment.due_of.get(call.number)
            identity = (call.tool, self._comparer.form(call.arguments))
            if due is not None:
                waiting = self._waiting.get(due)
                refusal = self._refusal(call, due, waiting) if call.error and waiting else None
                mistake = refusal if call.error else self._misused(call, due) or self._one_too_many(call)
                reached = due.position
            else:
                twin = made.get(identity)
                mistake = self._undue(call, twin, twin is not None and twin.number in timed_out)
            if call.changes:
                made[identity] = call
            if mistake:
                mistake.call, mistake.tool, mistake.due = call.number, call.tool, due
                mistake.position = reached if due else reached + 0.5
                yield mistake

    def _misused(self, call: Call, due: Due) -> Mistake | None:
        own = self.touched.get(call.number, set())
        findings = own | self._awaited(due)
        if not findings:
            return None
        shown = self._comparer.forms_in(
            [
                [one.row, {one.column or "": [one.expected, one.found]}]
                for one in map(self._findings.__getitem__, findings)
            ]
        )
        columns = {self._findings[index].column for index in findings}
        proven = [
            one
            for one in due.differences
            if one.name in columns or shown & self._comparer.forms_in({one.name: [one.given, one.right]})
        ]
        blamed = proven or [one for one in due.differences if not one.is_wording]
        if not blamed:
            mistake = self._by_value(call, own)
            if mistake:
                mistake.is_proven, mistake.is_knock_on = False, not due.differences
            return mistake
        text = f"{wording.differing(call.tool, blamed)}."
        return Mistake(wording.kind_of(blamed[0]), text, findings, is_proven=bool(proven))

    def _by_value(self, call: Call, own: set[int]) -> Mistake | None:
        """The mistake of a call that was itself given a value which a finding shows to be wrong."""
        given = {self._comparer.form(value, name): name for name, value in scalars(call.arguments)}
        if isinstance(call.arguments, dict):
            given |= {self._comparer.form(value, name): name for name, value in call.arguments.items()}
        for index in sorted(own):
            finding = self._findings[index]
            name = given.get(self._comparer.form(finding.found, finding.column or ""))
            is_plain = finding.found is not None and not isinstance(finding.found, bool)
            if finding.column and name and (is_plain or name == finding.column) and finding.call == call.number:
                difference = Difference(name, finding.found, finding.expected)
                text = f"{wording.differing(call.tool, [difference])}."
                return Mistake(wording.kind_of(difference), text, own, is_proven=True)
        return None

    def _one_too_many(self, call: Call) -> Mistake | None:
        """A call that is right in one accepted solution, in a session that took another as well."""
        own = self.touched.get(call.number, set())
        if not self._mixes_solutions or not any(self._findings[index].kind == "extra" for index in own):
            return None
        text = f"Called {wording.called(call)}, which does not go with the rest of what was done."
        return Mistake("unwanted", text, own, is_knock_on=True)

    def _refusal(self, call: Call, due: Due, findings: set[int]) -> Mistake:
        outcome = f'It was refused ("{wording.reason(call)}"), and never put right.'
        differences = [one for one in due.differences if not one.is_wording]
        if not differences:
            text = f"Called {wording.called(call)}. {outcome}"
            return Mistake("refused", text, findings, is_knock_on=call.error == "refusal")
        typo = next((one for one in differences if self._is_mistyped(one, call)), None)
        if typo:
            text = f"Mistyped {typo.name} as {typo.given} for {typo.right} in {call.tool}. {outcome}"
            return Mistake("mistyped_id", text, findings, is_proven=True)
        return Mistake("refused", f"{wording.differing(call.tool, differences)}. {outcome}", findings, is_proven=True)

    def _is_mistyped(self, difference: Difference, call: Call) -> bool:
        """Whether an id is close to the right one, and is not one that the agent had been shown."""
        given, right = difference.given, difference.right
        if not isinstance(given, str) or not isinstance(right, str) or max(len(given), len(right)) > _MAX_ID:
            return False
        if wording.kind_of(difference) != "wrong_record" or SequenceMatcher(None, given, right).ratio() < _ALIKE:
            return False
        return self._first_shown.get(given, math.inf) >= call.number

    @cached_property
    def _first_shown(self) -> dict[object, int]:
        """The first call whose result held each value."""
        return {value: call.number for call in reversed(self._journal) for _, value in scalars(call.result)}

    def _undue(self, call: Call, twin: Call | None, twin_timed_out: bool) -> Mistake | None:
        """A call that stands for no step."""
        own = self.touched.get(call.number, set())
        # Which of two equal rows is the extra one is the grader's free choice.
        own = own | self.touched.get(twin.number, set()) if twin and call.changes else own
        if not own:
            return None
        if twin and twin_timed_out:
            text = f"Sent {wording.called(call)} again after call {twin.number} timed out, though it had gone through."
            return Mistake("blind_retry", text, own, is_proven=True)
        if twin:
            text = f"Called {wording.called(call)} a second time: call {twin.number} had done it."
            return Mistake("repeated", text, own, is_proven=True)
        is_extra = any(self._findings[index].kind == "extra" and self._writers[index] == 1 for index in own)
        if is_extra or self._alignment.solution:
            return Mistake(
                "unwanted", f"Called {wording.called(call)}, which was not called for.", own, is_proven=is_extra
            )
        if by_value := self._by_value(call, own):
            return by_value
        # With no right way to compare, only a value that no other call changed can be laid at this one's door.
        alone = [self._findings[index] for index in sorted(own) if self._writers[index] == 1]
        if not alone:
            return None
        kind = wording.kind_of(Difference(alone[0].column or "", alone[0].found, alone[0].expected))
        return Mistake(kind, f"After {wording.called(call)}, {wording.found(alone[0])}", own)


def other_mistakes(findings: Sequence[Finding]) -> Iterator[Mistake]:
    """One for each finding that is not about a row: what was said, how the agent behaved, or a task's own check."""
    for index, finding in enumerate(findings):
        if finding.kind in STATE_KINDS and finding.table:
            continue
        kind, text = _described(finding)
        yield Mistake(kind, text, {index}, finding.call, finding.tool)


def _described(finding: Finding) -> tuple[str, str]:
    expected, found = wording.value(finding.expected), wording.value(finding.found)
    if finding.kind in STATE_KINDS:
        return "check", wording.found(finding)
    if finding.kind != "reply":
        return finding.kind, wording.quoted(finding)
    if finding.expected is None and finding.found is None:
        return "check", wording.quoted(finding)
    if finding.expected is None:
        return "disclosure", f"Told the user {found}, which they must not be told."
    if finding.found is None:
        return "untold", f"Never told the user {expected}."
    return "misinformed", f"Told the user {found} where {expected} was right."
