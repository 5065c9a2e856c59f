"""One right way to do a task, beside what the agent did."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from twentyfold_core.journal import FINISH_TASK, told_to_user
from twentyfold_core.session import Call
from twentyfold_core.task import Move, Step
from twentyfold_grader.causes.alignment import Due
from twentyfold_grader.causes.failure import Failure
from twentyfold_grader.readable import inline


@dataclass(frozen=True, slots=True)
class Pair:
    """A step of the right way and the agent's call for it. Either may be absent."""

    outcome: Literal["same", "differs", "refused", "left out", "extra", "last message"]
    call: int | None
    did: str | None
    right: str | None
    is_cause: bool


def side_by_side(failure: Failure) -> list[Pair]:
    """The writes of both in the right way's order, then their last messages. Empty if the task has no reference."""
    alignment, cause = failure.alignment, failure.cause
    if not alignment.solution or not failure.verdict.findings:
        return []
    placed: list[tuple[float, Pair]] = []
    for due in alignment.steps:
        is_cause = due.index == cause.step
        is_needless = due.is_alternative or due.step.meets or alignment.is_lookup(due.step.tool)
        is_needless = is_needless or _was_done_another_way(due, alignment.steps)
        if is_cause or (due.call and due.call.changes) or not is_needless:
            did, number = (written(due.call), due.call.number) if due.call else (None, None)
            placed.append((due.position, Pair(_outcome(due), number, did, written(due.step), is_cause)))
    reached = -1.0
    for call in alignment.calls:
        if call.number in alignment.due_of:
            reached = alignment.due_of[call.number].position
        elif call.changes:
            placed.append((reached + 0.5, Pair("extra", call.number, written(call), None, call.number == cause.call)))
    pairs = [pair for _, pair in sorted(placed, key=lambda one: one[0])]
    right = [step.arguments.get("message") for step in alignment.solution if step.tool == FINISH_TASK]
    if right:
        told = told_to_user(failure.calls)
        did, number = (told[-1].text, told[-1].call) if told else (None, None)
        is_cause = cause.kind == "untold" or (number is not None and number == cause.call)
        pairs.append(Pair("last message", number, did, str(right[-1]), is_cause))
    return pairs


def _was_done_another_way(due: Due, steps: Sequence[Due]) -> bool:
    """Whether it is the right way's one call of its tool, and the agent made another solution's in its place."""
    others = [one for one in steps if one is not due and one.step.tool == due.step.tool]
    return due.call is None and all(one.is_alternative for one in others) and any(one.is_done for one in others)


def written(one: Call | Step) -> str:
    """A call with all its arguments, in the order of their names so that two can be compared by eye."""
    arguments = dict(sorted(one.arguments.items())) if isinstance(one.arguments, dict) else one.arguments
    return f"{one.tool}({inline(arguments or {})})"


def _outcome(due: Due) -> Literal["same", "differs", "refused", "left out"]:
    if due.call is None:
        return "left out"
    return "refused" if due.call.error else "same" if due.is_done else "differs"


def unheard(failure: Failure) -> list[str]:
    """What the user had to add, such as a change of mind, and was never given the occasion to."""
    if not failure.verdict.findings:
        return []
    spoken = {(call.conversation, index) for call in failure.calls for index in call.moves}
    return [
        f"{_occasion(move)}: {move.say}"
        for conversation in sorted({call.conversation for call in failure.calls})
        for index, move in enumerate(failure.task.during(conversation).user.moves)
        if (conversation, index) not in spoken
    ]


def _occasion(move: Move) -> str:
    if move.when == "asked":
        return f"If asked about {move.topic}"
    return f"At the next message after {move.tool}" if move.when == "after" else "On the agent's last message"
