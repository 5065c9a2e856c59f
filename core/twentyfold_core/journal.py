"""Reading a session's journal: what was said, where its conversations stand, and what its calls really did."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from twentyfold_core.session import Call, Session, StopReason
from twentyfold_core.task import Task

START_TASK, ASK_USER, FINISH_TASK = "start_task", "ask_user", "finish_task"
SESSION_TOOLS = (START_TASK, ASK_USER, FINISH_TASK)
"""The tools that every session has beside its domain's. Through them an agent talks with the user."""
NEXT_CONVERSATION = "next conversation"
"""The journal's entry for a harness that begins the next conversation. No tool can have this name."""
OUTAGE = "sandbox outage"
"""The journal's entry for a trouble of ours that was no one call's. No tool can have this name."""
KEY = "idempotency_key"

# After these, an agent could not have sent another message.
_NO_MESSAGE_AFTER: tuple[StopReason, ...] = ("user_left", "call_limit", "turn_limit")


class Message(NamedTuple):
    """One thing that the agent or the user said to the other."""

    speaker: Literal["agent", "user"]
    text: str
    call: int | None
    """The number of the call that carried it, if any did."""
    conversation: int = 1
    is_opening: bool = False


class Exchange(NamedTuple):
    """A call, seen as one turn: the agent's message and the user's answer."""

    call: Call
    message: str
    answer: str | None
    about: Sequence[str]
    """The topics that the agent named."""
    finishing: bool
    """The agent meant it as its last message."""


def exchange(call: Call) -> Exchange | None:
    """The call as a turn, or None if nothing in it reached the user."""
    if call.told is None:
        return None
    about = call.arguments.get("about") if isinstance(call.arguments, dict) else None
    return Exchange(call, call.told, _users_words(call), about or (), finishing=call.tool != ASK_USER)


def exchanges(calls: Iterable[Call]) -> list[Exchange]:
    """The turns among the calls."""
    return [turn for turn in map(exchange, calls) if turn]


def transcript(calls: Sequence[Call], task: Task | None = None, session: Session | None = None) -> list[Message]:
    """All that was said, in order. A conversation's opening comes first and once, however often it was fetched.

    With the `task`, an opening that the agent never fetched is there too. With the `session`, a launched agent's
    output stands as its last message if it sent none, and could still have sent one.
    """
    messages = []
    for number in sorted({call.conversation for call in calls}) or [1]:
        own = [call for call in calls if call.conversation == number]
        start = next(filter(is_opening, own), None)
        opening = (start and _users_words(start)) or (task and task.during(number).user.opening)
        if opening:
            messages.append(Message("user", opening, start.number if start else None, number, is_opening=True))
        for turn in exchanges(own):
            messages.append(Message("agent", turn.message, turn.call.number, number))
            if turn.answer:
                messages.append(Message("user", turn.answer, turn.call.number, number))
    output = session.output if session and session.stop not in _NO_MESSAGE_AFTER else None
    if output and output.strip() and not has_finished(calls) and not is_between(calls):
        messages.append(Message("agent", output, None, conversation_after(calls)))
    return messages


def told_to_user(calls: Sequence[Call], session: Session | None = None) -> list[Message]:
    """The agent's part of the transcript, without blank messages."""
    return [one for one in transcript(calls, session=session) if one.speaker == "agent" and one.text.strip()]


def _users_words(call: Call) -> str | None:
    return call.result.get("user") if isinstance(call.result, dict) else None


def is_opening(call: Call) -> bool:
    """Whether the call gave the agent the user's first message."""
    return call.tool == START_TASK and call.error is None


def is_talk(call: Call) -> bool:
    """Whether the call, even a failed one, was part of the conversation and not of the work."""
    return call.tool in SESSION_TOOLS or call.tool == NEXT_CONVERSATION


def is_finishing(call: Call) -> bool:
    """Whether the agent sent a last message. The user may have had more to say."""
    return call.tool == FINISH_TASK and call.error is None


def has_finished(calls: Sequence[Call]) -> bool:
    """Whether the agent's last message ended the last conversation."""
    return bool(calls) and is_finishing(calls[-1]) and calls[-1].result.get("ended") is True and not is_between(calls)


def has_last_word(calls: Sequence[Call]) -> bool:
    """Whether the user heard from the agent after its last write, and was not left waiting for a reply."""
    if has_finished(calls):
        return True
    for call in reversed(calls):
        if call.conversation != conversation_after(calls):
            break
        if call.told and call.told.strip():
            # A user who answered a question, or asked for something more, expects the agent to go on.
            return not (call.topics or call.moves or call.unanswered or call.waiting or is_between(calls))
        if any(change.actor == "agent" for change in call.changes):
            break
    return False


def is_between(calls: Sequence[Call]) -> bool:
    """Whether the agent has finished one conversation, and another has yet to begin."""
    number = conversation_after(calls)
    return any(is_finishing(call) and call.conversation == number and "next" in call.result for call in calls)


def conversation_after(calls: Sequence[Call]) -> int:
    """The conversation that the next call belongs to."""
    if not calls:
        return 1
    return calls[-1].conversation + (calls[-1].tool == NEXT_CONVERSATION and calls[-1].error is None)


def last_scored(calls: Sequence[Call]) -> Call | None:
    """The call that gave the session its present score, if its back end keeps one."""
    return next((call for call in reversed(calls) if call.score is not None), None)


def without_faults(calls: Iterable[Call]) -> list[Call]:
    """The calls that reached the session's fork or user, each with its true result. Their numbers stay."""
    return [_true(call) for call in calls if not call.echo and (not call.hidden_by_fault or call.changes)]


def _true(call: Call) -> Call:
    if call.error == "fault":
        call = call.model_copy(update={"error": None, "result": call.lost})
    if call.key is not None:
        call = call.model_copy(update={"arguments": {k: v for k, v in call.arguments.items() if k != KEY}})
    return call
