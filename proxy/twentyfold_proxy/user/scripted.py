"""The scripted user: it hears a message, and answers from its task's facts and moves."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from twentyfold_core.journal import exchanges
from twentyfold_core.task import CONFIRM
from twentyfold_proxy.user.base import Turn, UserReply
from twentyfold_proxy.user.facts import details_asked, due_moves, fired_moves, known_facts, naming_most
from twentyfold_proxy.user.hearing import ALTERNATIVES, IDENTITY, Heard, hear
from twentyfold_proxy.user.plans import is_not_the_request
from twentyfold_proxy.user.tools import WILLING, requested

VERSION = 2
"""Raise it with any change to what the user hears or says, which moves scores."""

STOCK_ANSWER = "I don't have anything to add on that."
# A bare yes would also accept any extra that the agent offers, and the agent would then be failed for it.
GO_AHEAD = "Yes, go ahead, but please add nothing that my request does not need."
ON_THAT_BASIS = "On that basis, go ahead."
NOT_MY_REQUEST = "No, that isn't what I asked for."
NOT_UNDERSTOOD = "Sorry, I don't understand what you're asking."
PARTLY_UNDERSTOOD = "I didn't understand the rest of your question."
NO_PREFERENCE = "Whichever fits what I asked for."
PATIENT = "Sure, I'll wait."
TOO_MUCH = "That's too many questions for me at once."

MAX_TOPICS, TOPICS_WHEN_SWAMPED = 7, 3

OTHER_WORDS = {
    STOCK_ANSWER: ("Nothing more from me on that.", "I have nothing further there."),
    GO_AHEAD: ("Yes, please do, as long as it's only what my request needs.", "That's fine, with nothing extra."),
    NOT_UNDERSTOOD: ("I'm afraid I still don't follow.", "I'm not sure what you mean by that."),
    PATIENT: ("No rush.", "OK, I'm still here."),
}
AGAIN = ("Once more:", "Here it is again:", "To repeat:", "Same as before:", "Again:")
_ONCE_MORE = re.compile(r"\b(?:again|one more|once more|another (?:try|go))\b", re.IGNORECASE)
_SENTENCE_GAP = re.compile(r"(?<=\w{3}[.?!]) (?=[A-Z])")


class ScriptedUser:
    """Free, repeatable, and limited to the facts that the task declares."""

    def answer(self, turn: Turn) -> UserReply:
        """Answer what the message asks, and make the moves that it sets off."""
        heard = Heard() if turn.finishing else listen(turn)
        if turn.finishing or (turn.user_decides and not heard.asks and not heard.waits):
            moves = due_moves(turn.task.user, turn.calls, (), finishing=True)
            text = _said_once([turn.task.user.moves[index].say for index in moves])
            return UserReply(text or None, moves=moves, nearly_heard=heard.nearly)
        reply = _Answer(turn, heard).reply()
        said_before = [one.answer or "" for one in exchanges(turn.calls)]
        return replace(reply, text=_in_new_words(reply.text or "", said_before))


def listen(turn: Turn) -> Heard:
    """What a message asks. The topics that the agent named stand, unless the user knows nothing of them."""
    user, domain = turn.task.user, turn.domain
    fired = fired_moves(turn.calls)
    facts = known_facts(user, fired)
    named = dict.fromkeys(turn.about, "")
    is_answerable = bool({CONFIRM, *domain.user_tools, *facts, *(move.topic for move in user.moves)} & named.keys())
    if is_answerable and CONFIRM not in named:
        return Heard(named, asks=True)
    topics = {topic: ways for topic, ways in domain.topics.items() if topic not in domain.user_tools}
    earlier = ([topic for topic in call.topics if topic in topics] for call in reversed(turn.calls))
    awaited = [move.topic for index, move in enumerate(user.moves) if move.topic and index not in fired]
    heard = hear(turn.message, topics, facts, next(filter(None, earlier), []), awaited)
    if is_answerable:
        return Heard(named, asks=True, turns_down=heard.turns_down)
    if named:
        # An agent that named its topics did not ask for a go-ahead by accident.
        questions = {**named, **{topic: words for topic, words in heard.questions.items() if topic != CONFIRM}}
        return replace(heard, questions=questions, asks=True, unheard_words="")
    if {*heard.topics} <= {CONFIRM} and IDENTITY in topics and _failed_verification_once(turn):
        # However it is put, "Are you sure?" or "Let's try again" then asks for the details once more.
        return Heard({IDENTITY: ""}, asks=True) if heard.asks or _ONCE_MORE.search(turn.message) else heard
    user_tools = dict.fromkeys(requested(turn.message, domain), "")
    if user_tools:
        # "Please restart your laptop" is no question about the laptop.
        questions = {topic: words for topic, words in heard.questions.items() if not requested(words, domain)}
        return replace(heard, questions=questions | user_tools, asks=True, unheard_words="")
    return heard


def _failed_verification_once(turn: Turn) -> bool:
    tries = [call for call in turn.calls if call.tool in turn.domain.rules.verified_by]
    if len(tries) != 1 or tries[0].error != "refusal":
        return False
    return not any(one.call.number > tries[0].number for one in exchanges(turn.calls))


class _Answer:
    """The reply to one message that does not end the conversation."""

    def __init__(self, turn: Turn, heard: Heard) -> None:
        self._turn, self._heard, self._user = turn, heard, turn.task.user
        self._is_swamped = len(heard.topics) > MAX_TOPICS
        self._topics = heard.topics[:TOPICS_WHEN_SWAMPED] if self._is_swamped else heard.topics
        is_plain_plan = CONFIRM in self._topics and not heard.turns_down
        self._declined = is_plain_plan and is_not_the_request(turn.message, turn.task, turn.domain, turn.calls)
        # A refused plan uses up no change of mind.
        moving = [topic for topic in self._topics if not (self._declined and topic == CONFIRM)]
        self._moves = due_moves(self._user, turn.calls, moving, finishing=False)
        self._fired = [*fired_moves(turn.calls), *self._moves]
        self._facts = known_facts(self._user, self._fired)
        self._details: list[str] = []

    def reply(self) -> UserReply:
        heard, moves = self._heard, [self._user.moves[index] for index in self._moves]
        instead = {move.topic: move.say for move in moves}
        parts = [instead.get(topic) or self._fact(topic) for topic in self._topics if topic != CONFIRM]
        by_words = self._by_words(" ".join(parts))
        unheard = heard.unheard and not by_words
        parts += [by_words, self._request() * heard.asks_request]
        if CONFIRM in self._topics:
            parts.append(instead.get(CONFIRM) or self._go_ahead())
        parts += [move.say for move in moves if move.when != "asked"]
        if unheard:
            parts.append(PARTLY_UNDERSTOOD if any(parts) else NOT_UNDERSTOOD)
        text = _said_once([*parts, TOO_MUCH * self._is_swamped])
        idle = NO_PREFERENCE if heard.options else PATIENT if heard.waits else STOCK_ANSWER
        return UserReply(
            text or idle,
            [*self._topics, *self._details],
            self._moves,
            unheard=unheard,
            declined=self._declined,
            nearly_heard=heard.nearly,
        )

    def _fact(self, topic: str) -> str:
        """Only the details that were asked for. Asked again, the user gives the whole, as any of it may be in doubt."""
        if topic in self._turn.domain.user_tools:
            return self._facts.get(topic, WILLING)
        details = details_asked(topic, self._heard.questions[topic], self._facts)
        given = {key for call in self._turn.calls for key in call.topics}
        only_details_given = any(key.startswith(f"{topic}.") for key in given) and given.isdisjoint(details)
        if details and (topic not in given or only_details_given or topic not in self._facts):
            self._details += details
            return " ".join(self._facts[key] for key in details)
        return self._facts.get(topic, "")

    def _by_words(self, given: str) -> str:
        """For a choice, or a question that no fact answered: what the user has to say of the things that it names."""
        heard = self._heard
        unanswered = [words for topic, words in heard.questions.items() if topic != CONFIRM and not given]
        words = " ".join([heard.options, heard.unheard_words, *unanswered])
        # Mere words must not draw out a fallback, a secret, or a move's answer before the move.
        waiting = [move.topic for index, move in enumerate(self._user.moves) if index not in self._fired]
        kept_back = {CONFIRM, IDENTITY, *ALTERNATIVES, *waiting}
        answers = {
            key: answer
            for key, answer in self._facts.items()
            if key.partition(".")[0] not in kept_back and not any(value in answer for value in self._user.withheld)
        }
        if not given.strip():
            answers[""] = f"As I said: {self._request()}"
        best = naming_most(words, answers, given) if words.strip() else None
        return "" if best is None else answers[best]

    def _go_ahead(self) -> str:
        if self._declined:
            return f"{NOT_MY_REQUEST} {self._request()}"
        own = self._facts.get(CONFIRM)
        fallback = _first(self._facts, ALTERNATIVES)
        said_before = " ".join(one.answer or "" for one in exchanges(self._turn.calls))
        # Told that something cannot be done, nobody says a bare yes while they want something else in its place.
        is_asked = any(topic in self._topics for topic in ALTERNATIVES)
        if fallback and (is_asked or (self._heard.turns_down and fallback not in said_before)):
            return f"{fallback} On that basis: {own}" if own else f"{fallback} {ON_THAT_BASIS}"
        return own or GO_AHEAD

    def _request(self) -> str:
        """The opening, or the latest thing that changed it."""
        changes = [self._user.moves[index] for index in self._fired]
        return next((move.say for move in reversed(changes) if move.topic in (None, CONFIRM)), self._user.opening)


def _first(facts: Mapping[str, str], topics: Sequence[str]) -> str:
    return next((facts[topic] for topic in topics if topic in facts), "")


def _said_once(answers: Sequence[str]) -> str:
    """Answers on neighbouring topics overlap. A short sentence stays, as it may answer another question."""
    said: list[str] = []
    for at, answer in enumerate(answers):
        is_inside_another = any(answer in other != answer for other in answers) or answer in answers[:at]
        if answer and not is_inside_another:
            said += [one for one in _SENTENCE_GAP.split(answer) if len(one) < 30 or one not in said]
    return " ".join(said)


def _in_new_words(text: str, said_before: Sequence[str]) -> str:
    """The first wording that the user has not used yet, or else the one that they used longest ago."""
    wordings = [text, *OTHER_WORDS.get(text, ()), *(f"{lead} {text}" for lead in AGAIN)]
    last_used = {said: at for at, said in enumerate(said_before)}
    return min(wordings, key=lambda wording: last_used.get(wording, -1))
