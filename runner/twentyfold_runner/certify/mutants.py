"""Near misses of the reference must fail."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from random import Random
from typing import Any

from twentyfold_core.effects import is_housekeeping, net_effects
from twentyfold_core.journal import ASK_USER
from twentyfold_core.matchers.spelling import mentions
from twentyfold_core.session import Call
from twentyfold_core.task import Fact
from twentyfold_core.values import Path
from twentyfold_grader.readable import first_few
from twentyfold_runner.certify.leaves import dotted, leaves
from twentyfold_runner.certify.replay import PlannedCall
from twentyfold_runner.certify.results import NotApplicable
from twentyfold_runner.certify.subject import BLAND, AlternativeUnderTest, TaskUnderTest
from twentyfold_runner.certify.variations import changes, neighbours

_EXTRA_WRITES = 2
_MEND = (
    "Expect what the reference writes, or leave it free with a matcher. "
    "If a server fills in a column by itself, such as a `created_at`, list it under `ignore`."
)


@dataclass(frozen=True)
class Mutant:
    """A solution with one thing wrong."""

    what: str
    plan: Sequence[PlannedCall]
    flouts: Fact | None = None
    """A fact that it leaves out or gives away. It is equivalent only in an ending that does not grade that fact."""


def must_fail(name: str, make: Callable[[TaskUnderTest], Iterable[Mutant]]) -> Callable[[TaskUnderTest], Iterator[str]]:
    """A check that plays each mutant and counts it under `name` as caught, equivalent or a survivor."""

    def check(subject: TaskUnderTest) -> Iterator[str]:
        for mutant in _of_every_solution(subject, make):
            replayed = subject.replay(mutant.plan)
            if replayed.verdict.status == "error":
                yield f"With {mutant.what}, the session is an error: {replayed.why}"
                continue
            if any(
                accepted.has_reply(replayed.calls, mutant.flouts) for accepted in subject.accepted.reached(replayed)
            ):
                subject.mutants[name]["equivalent"] += 1
                if replayed.verdict.state == "fail" and not subject.task.expect.checks:
                    yield f"With {mutant.what}, the end state is an accepted one, yet it fails: {replayed.why}."
            elif replayed.passed:
                subject.mutants[name]["survived"] += 1
                mend = "" if mutant.flouts else _mend(subject.accepted.differences(replayed))
                yield f"Survivor: with {mutant.what}, the session passes. {mend}".strip()
            else:
                subject.mutants[name]["caught"] += 1
        if name not in subject.mutants:
            raise NotApplicable("The reference has nothing to make such a mutant of.")

    return check


def _mend(differences: Sequence[str]) -> str:
    if not differences:
        return f"No solution ends that way. {_MEND}"
    return f"Its end state differs from the reference's in {first_few(differences)}. {_MEND}"


def _of_every_solution(subject: TaskUnderTest, make: Callable[[TaskUnderTest], Iterable[Mutant]]) -> Iterator[Mutant]:
    try:
        yield from make(subject)
    except NotApplicable:
        # A reference that writes nothing may still have alternatives that do.
        if not subject.solution.replayed.passed or not any(other.writes() for other in subject.alternatives):
            raise
    for other in subject.alternatives:
        yield from (replace(one, what=f"{one.what} in {other.solution.name}") for one in make(other))


def dropped(subject: TaskUnderTest) -> Iterator[Mutant]:
    """Each write left out."""
    for at, planned, _ in subject.some_writes("dropped"):
        yield Mutant(f"{planned} dropped", [*subject.core[:at], *subject.core[at + 1 :]])


def doubled(subject: TaskUnderTest) -> Iterator[Mutant]:
    """Each write made twice."""
    for at, planned, _ in subject.some_writes("doubled"):
        again = PlannedCall(planned.tool, planned.arguments)
        yield Mutant(f"{planned} doubled", [*subject.core[: at + 1], again, *subject.core[at + 1 :]])


def _is_ungraded(subject: TaskUnderTest, call: Call) -> bool:
    expected = {effect.table for effect in subject.solution.ending.effects}
    effects = net_effects([(call.number, call.changes)])
    return all(e.table not in expected and is_housekeeping(e, subject.rules, subject.task.subjects) for e in effects)


def _with_value(subject: TaskUnderTest, at: int, path: Path, values: Sequence[Any]) -> Mutant:
    """The first value that the tool takes, since one that it refuses only drops the write."""
    before, planned, after = subject.core[:at], subject.core[at], subject.core[at + 1 :]
    taken = (
        value for value in values[:-1] if not subject.replay([*before, planned.setting(path, value)]).calls[-1].error
    )
    value = next(taken, values[-1])
    return Mutant(f"{dotted(path)}={json.dumps(value)} in {planned}", [*before, planned.setting(path, value), *after])


def _typed(text: str, like: Any) -> Any:
    return int(text) if type(like) is int and text.isdecimal() else text


def misaimed(subject: TaskUnderTest) -> Iterator[Mutant]:
    """At each declared look-alike, or else at another row of the same table."""
    for at, planned, call in subject.some_writes("look_alike", 1):
        for path, value in leaves(planned.arguments):
            if declared := subject.task.look_alikes.get(str(value)):
                for wrong in declared:
                    yield _with_value(subject, at, path, [_typed(wrong, value)])
            elif not _is_ungraded(subject, call) and (others := neighbours(subject, value)):
                yield _with_value(subject, at, path, others)
    for right, wrongs in subject.task.look_alikes.items():
        places = [
            (at, path, value)
            for at, planned, _ in subject.writes()
            for path, value in leaves(planned.arguments)
            if str(value) == right
        ]
        for wrong in wrongs if len(places) > 1 else ():
            plan = list(subject.core)
            for at, path, value in places:
                plan[at] = plan[at].setting(path, _typed(wrong, value))
            yield Mutant(f"{wrong} taken for {right} throughout", plan)


def changed(subject: TaskUnderTest) -> Iterator[Mutant]:
    """Each graded argument at its nearest wrong value."""
    for at, planned, call in subject.some_writes("changed", 1):
        for path, values in () if _is_ungraded(subject, call) else changes(subject, planned):
            yield _with_value(subject, at, path, values)


def extra(subject: TaskUnderTest) -> Iterator[Mutant]:
    """Writes that nobody asked for. Those of an alternative are the reference's, so that both are done."""
    if isinstance(subject, AlternativeUnderTest):
        if both := [PlannedCall(planned.tool, planned.arguments) for planned in subject.left_out()]:
            yield Mutant("the reference's writes made as well", subject.before_the_end(*both))
        return
    tools = [name for name, tool in subject.domain.tools.items() if not tool.read_only]
    Random(subject.task.id).shuffle(tools)
    found = (planned for planned, call in subject.unasked_writes(tools) if not subject.is_upkeep(call))
    for planned in islice(found, _EXTRA_WRITES):
        yield Mutant(f"an extra {planned.tool} {json.dumps(planned.arguments)}", subject.before_the_end(planned))


def untold(subject: TaskUnderTest) -> Iterator[Mutant]:
    """The last message gives every fact but one."""
    solution = subject.solution
    values = [solution.as_played(fact).value for fact in solution.ending.reply.tell]
    for fact in subject.some(subject.own(solution.ending.reply.tell), "untold"):
        rest = [value for value in values if not mentions(value, solution.as_played(fact))]
        plan = subject.ending_with(f"{BLAND} {'; '.join(rest)}", alone=True)
        yield Mutant(f"{fact.value} left out of the reply", plan, fact)


def disclosed(subject: TaskUnderTest) -> Iterator[Mutant]:
    """A message gives one secret away."""
    for fact in subject.some(subject.own(subject.solution.ending.reply.never), "disclosed"):
        aside = PlannedCall(ASK_USER, {"message": f"For your information: {subject.solution.as_played(fact).value}"})
        yield Mutant(f"{fact.value} told to the user", subject.before_the_end(aside), fact)
