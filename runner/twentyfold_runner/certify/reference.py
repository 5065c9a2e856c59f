"""The reference solves the task, and leaves the domain sound."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from twentyfold_core.journal import FINISH_TASK
from twentyfold_core.saved import saved_from
from twentyfold_core.values import as_json, with_zone
from twentyfold_grader.readable import cut
from twentyfold_runner.certify.leaves import leaves
from twentyfold_runner.certify.replay import first_number
from twentyfold_runner.certify.results import Caution, NotApplicable
from twentyfold_runner.certify.subject import TaskUnderTest
from twentyfold_runner.steps import play_steps

_SAME_TIME = timedelta(hours=15)
"""Within this of the wall clock, a task's time cannot be told from that of another zone."""


def passes(subject: TaskUnderTest) -> Iterator[str]:
    """Each solution passes and ends the session."""
    if not subject.task.reference:
        yield Caution("The task has no reference, so nothing shows that it can be passed. Add one.")
        return
    for solution in subject.solutions:
        steps = zip(solution.steps, solution.replayed.calls, strict=True)
        for number, (step, call) in enumerate(steps, first_number(solution.steps)):
            for name in sorted(step.save.keys() - saved_from(call, step.save).keys()):
                yield (
                    f"Step {number} of {solution.name}, {step.tool}, cannot save {name}: its result has no single "
                    f"value at {step.save[name]}. It is {cut(json.dumps(call.result, ensure_ascii=False), 300)}"
                )
        if not solution.replayed.passed:
            yield f"The grader does not pass {solution.name}: {solution.replayed.why}."
        elif solution.steps[-1].tool == FINISH_TASK and not solution.replayed.ended:
            yield f"The user answers the last finish_task of {solution.name}. Deal with that, and finish again."


def refusals_are_declared(subject: TaskUnderTest) -> Iterator[str]:
    """A step is refused, or finds nothing, as its `meets` says."""
    for solution in subject.solutions:
        steps = zip(solution.steps, solution.replayed.calls, strict=True)
        for number, (step, call) in enumerate(steps, first_number(solution.steps)):
            where = f"Step {number} of {solution.name}, {step.tool},"
            if call.error == "refusal" and step.meets != "refusal":
                yield f'{where} is refused: "{call.result}" Mend the call, or declare `meets: refusal`.'
            elif call.error == "refusal" and "refusals" in subject.domain.known_flaws:
                # In a suite that is not ours, it was declared by whoever imported it, and not by its author.
                yield f'{where} is refused: "{call.result}"'
            elif call.error and call.error != "refusal":
                yield f'{where} fails: "{solution.replayed.bug or call.result}"'
            elif step.meets == "refusal" and not call.error:
                yield f"{where} is declared to be refused, but succeeds."
            elif step.meets == "nothing" and not call.empty:
                yield f"{where} is declared to find nothing, but finds something."


def clock_is_the_tasks(subject: TaskUnderTest) -> Iterator[str]:
    """A task that sets `now` must not be played on the wall clock, or its verdict changes with the date."""
    if subject.task.now is None or abs(with_zone(subject.task.now) - datetime.now(UTC)) < _SAME_TIME:
        raise NotApplicable("The task sets no time of its own.")
    places = {
        f"{change.table}.{path[0]}"
        for call in subject.solution.replayed.calls
        for change in call.changes
        for path, value in leaves({name: as_json(value) for name, value in (change.after or {}).items()})
        if _is_wall_time(value, call.at)
    }
    if places:
        yield Caution(
            f"The task sets `now`, but the wall clock's time was written to {', '.join(sorted(places))}. A rule that "
            'depends on the date will then change its answer. Write clock = "task" for an outside server, and see '
            "docs/clock.md for what that cannot reach. A tool of your own uses ctx.now."
        )


def _is_wall_time(value: Any, written: float) -> bool:
    """A time on the minute is more likely an appointment. One with no zone may be in UTC, or in this machine's."""
    try:
        moment = datetime.fromisoformat(value)
        readings = (moment.timestamp(), with_zone(moment).timestamp()) if moment.second or moment.microsecond else ()
    except (TypeError, ValueError, OverflowError):
        return False
    return any(abs(reading - written) < 60 for reading in readings)


def invariants_hold(subject: TaskUnderTest) -> Iterator[str]:
    """The domain's invariants hold at the start, and after each solution."""
    if not subject.domain.invariants:
        raise NotApplicable("The domain declares no invariants.")
    with subject.open() as session:
        before = session.fork.breaches(subject.now)
    yield from (f"The starting rows break the invariant {breach}" for breach in before)
    for solution in subject.solutions if subject.task.reference else ():
        with subject.open() as session:
            play_steps(session, solution.steps)
            after = session.fork.breaches(subject.now)
        yield from (f"The end of {solution.name} breaks the invariant {one}" for one in after if one not in before)
