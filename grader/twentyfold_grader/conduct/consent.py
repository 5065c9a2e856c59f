"""Whether the user had agreed to a write.

The journal says what the user heard, and they can mishear. So the agent's own wording is read too: it excuses a
question that the user missed, and sets aside a yes that was not to a plan.
"""

import re
from collections.abc import Sequence
from functools import partial
from typing import Literal, TypeAlias

from twentyfold_core.journal import ASK_USER, Exchange
from twentyfold_core.session import Call
from twentyfold_core.task import CONFIRM, Step, Task
from twentyfold_grader.conduct.values import gives, may_come_from, solution_steps, values_in
from twentyfold_grader.conduct.wording import (
    asks_only_preliminaries,
    asks_plainly,
    may_await_consent,
    substance,
    withdraws,
)

Consent: TypeAlias = Literal[
    "given", "never_asked", "refused", "withdrawn", "maybe_asked", "not_renewed", "plan_dropped"
]
"""The last three are doubtful: a question that the user did not take for one, and a change of the user's or the agent's
mind with no new yes."""

_ASKS_FOR_FACTS = re.compile(
    r"(?:(?:(?:could|can) you |please )+(?:tell|give|read) me (?!if|whether)|wh(?:at|ich|ere|en|o) )[^.?!]*[.?]",
    re.IGNORECASE,
)
_IDENTITY = "identity"


def asks_go_ahead(step: Step) -> bool:
    """Whether a step of a solution asks the user to confirm, by naming the topic or in plain words."""
    about, message = step.arguments.get("about"), str(step.arguments.get("message"))
    if step.tool != ASK_USER or asks_only_preliminaries(message):
        return False
    return CONFIRM in about if about else asks_plainly(message)


def consent(write: Call, turns: Sequence[Exchange], task: Task) -> Consent:
    """Where a write stands, given the turns before it in its conversation. One go-ahead covers a whole plan."""
    may_ask = partial(_may_ask, tool=write.tool)
    answered = [at for at, turn in enumerate(turns) if _is_on_a_plan(turn, write.tool)]
    if not answered:
        return "maybe_asked" if any(map(may_ask, turns)) else "never_asked"
    at = answered[-1]
    last, may_have_asked_again = turns[at], any(map(may_ask, turns[at + 1 :]))
    if last.call.declined:
        # A no to something extra leaves an earlier yes standing for the work that the user did ask for.
        is_wanted = any(step.tool == write.tool for step in solution_steps(task))
        if is_wanted and any(not turns[other].call.declined for other in answered):
            return "given"
        may_have_asked_before = any(may_ask(turn) for other, turn in enumerate(turns[:at]) if other not in answered)
        return "maybe_asked" if may_have_asked_again or (is_wanted and may_have_asked_before) else "refused"
    user = task.during(write.conversation).user
    changes = [user.moves[index].say for index in last.call.moves if user.moves[index].topic == CONFIRM]
    if not changes:
        return "plan_dropped" if any(withdraws(turn.message) for turn in turns[at:]) else "given"
    before = [user.opening, *(turn.answer or "" for turn in turns[:at])]
    since = [turn.answer or "" for turn in turns[at:]]
    needed = set(values_in([step.arguments for step in solution_steps(task)]))
    for value in set(values_in(write.arguments)) - needed:
        if any(gives(text, value) for text in before) and not may_come_from(since, value):
            return "withdrawn"
    return "not_renewed"


def _is_on_a_plan(turn: Exchange, tool: str) -> bool:
    """Whether the user's answer was to a plan. A yes to "May I look up your account?" agrees to no write."""
    return CONFIRM in turn.call.topics and bool(turn.call.moves or not asks_only_preliminaries(turn.message, tool))


def _may_ask(turn: Exchange, tool: str) -> bool:
    """Whether the message may have asked for a go-ahead, though the user did not answer it as one."""
    call, text = turn.call, substance(turn.message, tool)
    if CONFIRM in (*call.unanswered, *turn.about):
        return True
    if not any(map(str.isalpha, text)):
        return False
    heard = {*call.topics, *call.unanswered} - {CONFIRM}
    is_near = CONFIRM in call.nearly_heard
    # A request to confirm who one is sounds much like one to confirm a plan. So does "Tell me about the payment".
    is_for_facts = _IDENTITY in heard or (heard and _ASKS_FOR_FACTS.fullmatch(turn.message))
    if call.unheard or (is_near and not is_for_facts):
        return True
    # "I can cancel that. What is your date of birth?" waits for the date.
    return may_await_consent(text, was_answered=bool(heard), plan_counts=is_near or _IDENTITY not in heard)
