"""When a failure may be the simulated user's fault. It stays a failure, and the report counts it apart."""

from collections.abc import Iterator, Sequence

from twentyfold_core.journal import exchanges
from twentyfold_core.session import Call
from twentyfold_core.task import Task
from twentyfold_core.verdict import Finding


def doubts_about_user(task: Task, calls: Sequence[Call]) -> Iterator[Finding]:
    """Each question that the user did not understand, and each move that the agent asked for and never got."""
    turns = exchanges(calls)
    made = {(call.conversation, index) for call in calls for index in call.moves}
    for turn in turns:
        call = turn.call
        if call.unheard:
            yield Finding(kind="user", call=call.number, note="The user did not understand a question.")
        # A difficult user puts topics off on purpose, and a refusal is an answer.
        asked = {*turn.about, *call.nearly_heard}.difference(call.topics, call.unanswered)
        for index, move in enumerate(task.during(call.conversation).user.moves):
            if move.topic in asked and (call.conversation, index) not in made:
                note = f"The agent may have asked about {move.topic}, and the user never made move {index + 1}."
                yield Finding(kind="user", call=call.number, note=note)
