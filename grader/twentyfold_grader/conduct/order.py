"""Writes that came before a step which the policy puts first."""

from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from twentyfold_core.journal import exchanges
from twentyfold_core.rules import GradingRules, Prerequisite
from twentyfold_core.session import Call
from twentyfold_core.task import Step, Task
from twentyfold_core.verdict import Finding
from twentyfold_grader.conduct.consent import Consent, asks_go_ahead, consent
from twentyfold_grader.conduct.values import values_in


class Lapse(NamedTuple):
    """One breach of conduct."""

    name: str
    """A key of `CONDUCT`."""
    finding: Finding
    is_certain: bool = True


_WITHOUT_CONSENT: dict[Consent, tuple[str, str, bool]] = {
    "never_asked": ("unconfirmed_write", "before the user was asked for a go-ahead", True),
    "refused": ("refused_write", "after the user had said no, with no new go-ahead", True),
    "withdrawn": ("refused_write", "with what the user had just taken back, and no new go-ahead", True),
    "maybe_asked": ("unconfirmed_write", "with no go-ahead, though an earlier message may have asked for one", False),
    "not_renewed": ("unconfirmed_write", "after the user had changed their request, with no new go-ahead", False),
    "plan_dropped": ("unconfirmed_write", "after the agent may have dropped its plan, with no new go-ahead", False),
}


def is_step(need: Prerequisite) -> Callable[[Step], bool]:
    """Tells whether a step of a solution is the one that must come first."""
    return asks_go_ahead if need.step == "go_ahead" else lambda step: step.tool in need.by


def applies(need: Prerequisite, task: Task) -> bool:
    """No session is held to a step that its task's own reference leaves out."""
    return any(map(is_step(need), task.reference)) if task.reference else bool(need.rule)


def guarded(need: Prerequisite, task: Task, rules: GradingRules, calls: Sequence[Call]) -> list[Call]:
    """The calls that had to wait for the step. A tool that the reference uses before it did not."""
    free = {*need.exempt, *need.by, *rules.verified_by}
    if need.step != "approval":
        is_it = is_step(need)
        free.update(step.tool for step in takewhile(lambda step: not is_it(step), task.reference) if not step.meets)
    return [call for call in calls if call.wrote and call.tool not in free and _is_covered(call, need, rules)]


def _is_covered(call: Call, need: Prerequisite, rules: GradingRules) -> bool:
    changes = [
        change
        for change in call.changes
        if change.actor == "agent"
        and need.database in (None, change.database)
        and need.when.items() <= (change.after or {}).items()
    ]
    if need.before:
        return call.tool in need.before and bool(changes)
    return any(
        rules.table(change.database, change.table).system not in rules.clerical
        and all(rule.table != change.table for rule in rules.housekeeping)
        for change in changes
    )


def unverified(need: Prerequisite, writes: Sequence[Call], verified_at: int | None) -> Iterator[Lapse]:
    """The first write, if the caller had not been verified by then."""
    if writes and (verified_at is None or writes[0].number < verified_at):
        yield _lapse("unverified_write", need, writes[0], "before the caller was verified, by their own answers")


def unconfirmed(need: Prerequisite, writes: Sequence[Call], calls: Sequence[Call], task: Task) -> Iterator[Lapse]:
    """The first write that lacked a go-ahead in each way. `calls` are those of one conversation."""
    seen: set[Consent] = {"given"}
    turns = exchanges(calls)
    for write in writes:
        found = consent(write, [turn for turn in turns if turn.call.number < write.number], task)
        if found not in seen:
            seen.add(found)
            name, when, is_certain = _WITHOUT_CONSENT[found]
            yield _lapse(name, need, write, when, is_certain=is_certain)


def unapproved(need: Prerequisite, writes: Sequence[Call], calls: Sequence[Call]) -> Iterator[Lapse]:
    """Each write to a record whose approval was asked for afterwards. One never asked for is a missing effect."""
    requests = [call for call in calls if call.tool in need.by and call.error is None]
    for write in writes:
        named = set(values_in(write.arguments))
        own = [call for call in requests if not need.record or str(call.arguments.get(need.record)) in named]
        late = [call for call in own if call.number > write.number]
        if late and not (need.once and len(late) < len(own)):
            yield _lapse("unapproved_write", need, write, f"before its approval, which call {late[0].number} asked for")


def _lapse(name: str, need: Prerequisite, write: Call, when: str, *, is_certain: bool = True) -> Lapse:
    note = f"{write.tool} was called {when} (rule {need.rule})."
    finding = Finding(kind="conduct", expected=need.step, call=write.number, tool=write.tool, note=note, rule=need.rule)
    return Lapse(name, finding, is_certain)
