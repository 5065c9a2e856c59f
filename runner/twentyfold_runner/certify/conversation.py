"""The user's moves reach a careful agent, and the cited rules exist."""

import re
from collections.abc import Iterator

from twentyfold_core.session import Options
from twentyfold_core.task import CONFIRM, Move
from twentyfold_proxy.user.base import Turn
from twentyfold_proxy.user.scripted import ScriptedUser
from twentyfold_runner.certify.guessing import needed
from twentyfold_runner.certify.leaves import says
from twentyfold_runner.certify.results import NotApplicable
from twentyfold_runner.certify.subject import TaskUnderTest
from twentyfold_servers.backend import Backend

_GO_AHEAD = re.compile(r"confirm|go.ahead|agree|consent", re.IGNORECASE)
_ASKING = re.compile(r"\b(?:ask|offer|find out|verify)", re.IGNORECASE)
_MARKED_RULE = re.compile(r"\[([\w.-]+)\](?!\()")


def moves_are_reached(subject: TaskUnderTest) -> Iterator[str]:
    """Each move fires in the reference, on an event that an agent cannot skip."""
    users = [subject.task.user, *(one.user for one in subject.task.later)]
    moves = [(at, index, move) for at, user in enumerate(users, 1) for index, move in enumerate(user.moves)]
    if not moves:
        raise NotApplicable("The user has no moves.")
    fired = {(call.conversation, index) for call in subject.solution.replayed.calls for index in call.moves}
    for at, index, move in moves:
        name = f'Move {index + 1} ("{move.say[:50]}")'
        if (at, index) not in fired:
            event = {"asked": f"ask about {move.topic}", "after": f"call {move.tool}, then speak", "finish": "finish"}
            yield f"{name} never fires in the reference. Have it {event[move.when]}, or drop the move."
        elif move.topic == CONFIRM and not _GO_AHEAD.search(subject.domain.policy):
            yield f"{name} waits for a request to confirm, which the policy does not require."
        elif move.topic not in (None, CONFIRM) and not _must_be_asked(subject, move):
            yield (
                f"{name} waits for a question about {move.topic}, which an agent can skip: no value that the reference "
                "needs comes only from that answer, and no sentence of the policy or a cited article says to ask about "
                "it. Use `on_confirm`, `after` or `on_finish`, or make the question necessary."
            )
        elif move.tool and not _must_be_called(subject, move.tool):
            yield f"{name} waits for {move.tool}, which an agent can skip. Tie it to a write that the task expects."


def moves_are_heard(subject: TaskUnderTest) -> Iterator[str]:
    """Where the reference sets a move off, plain prose with no `about` does too, as a chat agent would send it."""
    calls = subject.solutions[0].replayed.calls
    moved = [(at, call) for at, call in enumerate(calls) if call.moves]
    if not moved:
        raise NotApplicable("The reference meets no move.")
    for at, call in moved:
        task = subject.task.during(call.conversation)
        before = [earlier for earlier in calls[:at] if earlier.conversation == call.conversation]
        for index in call.moves:
            for message in _plain_wordings(task.user.moves[index], subject.domain):
                turn = Turn("", task, subject.domain, Options(), before, message, user_decides=True)
                if index not in ScriptedUser().answer(turn).moves:
                    yield f'Move {index + 1} does not fire on "{message}". Give its topic some example questions.'


def _plain_wordings(move: Move, domain: Backend) -> list[str]:
    if move.topic is None:
        return ["That's all done.", "All set! Is there anything else I can help you with?"]
    if move.topic == CONFIRM:
        return ["I can take care of that today. Is that acceptable?", "Let me know if I should put that through."]
    ways = domain.topics[move.topic][:2] or [move.topic.replace("_", " ")]
    if move.topic in domain.user_tools:
        return [f"Please {ways[0]} now."]
    return [way if "?" in way else f"Could you tell me this, please: {way}?" for way in ways]


def _must_be_asked(subject: TaskUnderTest, move: Move) -> bool:
    task, topic = subject.task, move.topic or ""
    values = [value for call in subject.solution.replayed.calls for _, value in needed(subject, call)]
    values += [*task.user.withheld, *(value for pick in task.picks for value in pick.where.values())]
    answers = [task.user.facts.get(topic, ""), move.say, move.facts.get(topic, "")]
    if any(says(answer, value) and not says(task.user.opening, value) for answer in answers for value in values):
        return True
    texts = [subject.domain.policy, *(subject.domain.articles.get(rule, "") for rule in task.rules)]
    sentences = [one for text in texts for one in re.split(r"(?<=[.!?])\s", text) if _ASKING.search(one)]
    phrases = [topic.replace("_", " "), *subject.domain.topics.get(topic, ())]
    return any(says(sentence, phrase) for sentence in sentences for phrase in phrases)


def _must_be_called(subject: TaskUnderTest, tool: str) -> bool:
    expected = {effect.table for effect in subject.solution.ending.effects if not effect.optional}
    written = {change.table for call in subject.solution.replayed.calls if call.tool == tool for change in call.changes}
    return bool(expected & written) or tool in subject.rules.verified_by


def rules_exist(subject: TaskUnderTest) -> Iterator[str]:
    """A policy that marks its rules as [R1.2] is held to those marks, so that a mere cross-reference is not a rule."""
    domain = subject.domain
    if not subject.task.rules:
        raise NotApplicable("The task cites no rules.")
    text = "\n".join([domain.policy, *domain.articles.values()])
    marked = set(_MARKED_RULE.findall(text))
    for rule in subject.task.rules:
        if rule not in domain.articles and not (rule in marked if marked else says(text, rule)):
            yield f"The task cites {rule}, which is neither an article's id nor a rule marked [{rule}] in the policy."
