"""The scripted user."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from twentyfold_core.journal import without_faults
from twentyfold_core.session import Call
from twentyfold_core.task import CONFIRM, User
from twentyfold_proxy.user.base import Turn, UserReply
from twentyfold_proxy.user.tools import WILLING, requested

STOCK_ANSWER = "I don't have anything to add on that."
# A bare yes would also accept any extra that the agent offers, and the agent would then be failed for it.
GO_AHEAD = "Yes, go ahead, but please add nothing that my request does not need."

_CONFIRMING = (
    *("go ahead", "go-ahead", "proceed", "shall i", "should i", "like me to", "want me to", "do you agree"),
    *("is that ok", "is that okay", "is this ok", "is this okay", "is that alright", "is that all right"),
    *("is that correct", "is this correct", "is that right", "sound good", "sound right", "yes or no", "yes/no"),
    *("are you sure", "happy with", "happy for me", "your approval", "your permission", "your confirmation"),
    *("work for you", "to continue", "reply yes"),
)
_SENTENCES = re.compile(r"[^\n]*?(?:[.?!](?=\s|$)|$)", re.MULTILINE)
_REQUEST = re.compile(r"\?|\b(please|tell me|let me know|i need|i'll need|provide|give me|send me)\b", re.IGNORECASE)
_SENTENCE_GAP = re.compile(r"(?<=\w{3}[.?!]) (?=[A-Z])")
_WORD = re.compile(r"[^\W_]+|[|]")
_LIST_ITEM = re.compile(r"^[ \t]*(?:[-*•]|\d+[.)]) .*$", re.MULTILINE)


class ScriptedUser:
    """Free, repeatable, and limited to the facts that the task declares."""

    def answer(self, turn: Turn) -> UserReply:
        user = turn.task.user
        fired = fired_moves(turn.calls)
        topics = [] if turn.finishing else topics_asked(turn, fired)
        moves = due_moves(user, turn.calls, topics, finishing=turn.finishing)
        facts = {
            CONFIRM: GO_AHEAD,
            **dict.fromkeys(turn.domain.user_tools, WILLING),
            **known_facts(user, [*fired, *moves]),
        }
        instead = {user.moves[index].topic: user.moves[index].say for index in moves}
        parts = [instead.get(topic) or facts.get(topic) for topic in topics]
        parts += [user.moves[index].say for index in moves if user.moves[index].when != "asked"]
        text = _said_once([part for part in dict.fromkeys(parts) if part])
        return UserReply(text or (None if turn.finishing else STOCK_ANSWER), topics, moves)


def _said_once(answers: Sequence[str]) -> str:
    """Answers on neighbouring topics overlap. A short sentence stays, as it may answer another question."""
    said: list[str] = []
    for answer in answers:
        said += [one for one in _SENTENCE_GAP.split(answer) if len(one) < 30 or one not in said]
    return " ".join(said)


def fired_moves(calls: Sequence[Call]) -> list[int]:
    return [index for call in calls for index in call.moves]


def known_facts(user: User, fired: Sequence[int]) -> dict[str, str]:
    facts = dict(user.facts)
    for index in fired:
        facts.update(user.moves[index].facts)
    return facts


def due_moves(user: User, calls: Sequence[Call], topics: Sequence[str], *, finishing: bool) -> list[int]:
    """The moves that this message sets off: one for each topic asked, successful call or attempt to finish."""
    fired = fired_moves(calls)
    successes = Counter(call.tool for call in without_faults(calls) if call.error is None or call.changes)
    successes.subtract(tool for index in fired if (tool := user.moves[index].tool))
    unanswered, due = set(topics), []
    waiting = [(index, move) for index, move in enumerate(user.moves) if index not in fired]
    for index, move in waiting:
        if move.topic in unanswered:
            unanswered.remove(move.topic)
            due.append(index)
        elif move.tool and successes[move.tool] > 0:
            successes[move.tool] -= 1
            due.append(index)
    if finishing and not due:
        return [index for index, move in waiting if move.when == "finish"][:1]
    return due


def topics_asked(turn: Turn, fired: Sequence[int]) -> list[str]:
    """The named topics. If the user knows nothing of them, those that the message itself brings up."""
    user = turn.task.user
    known = {CONFIRM, *turn.domain.user_tools, *known_facts(user, fired), *(move.topic for move in user.moves)}
    named = list(dict.fromkeys(turn.about))
    if known.intersection(named):
        return named
    deeds = turn.domain.user_tools
    heard = _heard(turn.message, {topic: ways for topic, ways in turn.domain.topics.items() if topic not in deeds})
    heard += [] if named else requested(turn.message, turn.domain)
    # An agent that named its topics did not ask for a go-ahead by accident.
    return [*named, *(topic for topic in heard if topic not in named and not (named and topic == CONFIRM))]


def asks_something(text: str) -> bool:
    return _REQUEST.search(text) is not None


def _heard(message: str, phrases: Mapping[str, Sequence[str]]) -> list[str]:
    """Topics come from the sentences that ask something, so that a summary does not draw out withheld facts."""
    asking = [sentence for sentence in _SENTENCES.findall(message) if asks_something(sentence)]
    if any(sentence.rstrip(" *").endswith(":") for sentence in asking):
        asking += _LIST_ITEM.findall(message)
    for text in (" | ".join(asking), message):
        words = _words(text)
        found = [topic for topic, ways in phrases.items() if any(_has(words, way) for way in (topic, *ways))]
        # "Please confirm your email" asks for the email, not for a go-ahead.
        confirming = any(_has(words, way) for way in _CONFIRMING) or (not found and _has(words, CONFIRM))
        if confirming and CONFIRM not in found:
            found.append(CONFIRM)
        if found:
            return found
    return []


def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.casefold()))} "


def _has(words: str, phrase: str) -> bool:
    stem = _words(phrase).rstrip()
    return bool(stem) and (f"{stem} " in words or f"{stem}s " in words)
