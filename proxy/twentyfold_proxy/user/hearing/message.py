"""Hearing a whole message: from the model's chances for each of its parts to what the user takes it to ask."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import fsum
from typing import TYPE_CHECKING, NamedTuple

from twentyfold_core.task import CONFIRM
from twentyfold_proxy.user.hearing.labels import AGAIN, ASKING_NOTHING, CANNOT, CHOOSE, CLOSING, OTHER, REQUEST, WAIT
from twentyfold_proxy.user.hearing.sentences import passages
from twentyfold_proxy.user.hearing.words import rare_stems, stems

if TYPE_CHECKING:
    from twentyfold_proxy.user.hearing.model import Model

IDENTITY = "identity"
_FALLBACK = "alternative"
ALTERNATIVES = (_FALLBACK, "preference")
"""The names of the topic that holds what a user wants when their request cannot be met."""

# To miss a question is worse than to answer one too many, so these chances are mostly low.
_ASKS, _ASKS_TOO = 0.3, 0.8
"""How likely a part of a question must be to ask something, and a part of a statement beside an open question."""
_ALSO, _AWAITED, _NEARLY = 0.35, 0.1, 0.05
"""The chance at which a second topic is heard, at which one with a move waiting is, and at which one is noted."""
_KNOWN = 0.06
"""The chance at which a second topic is heard, if the model was trained on it and this user has an answer on it."""
_CLEAR = 0.5
"""The chance at which it is plain what a part asks, or that a statement asks at all."""
_LONG, _SURE = 3, 0.98
"""In a message of so many passages, a statement with no sign that it awaits an answer must be this likely to ask."""
_END, _SURE_AT_END, _SURE_IN_SHORT = 2, 0.9, 0.7
"""The same for its last so many passages, where requests stand, and for a shorter message."""
_CLOSES = 0.8
"""How likely a question must be a courtesy for the user to leave on it, or a long message a plea to wait."""

# What is added to a topic's log-odds: this user can answer it, in the part's own words, or the part holds its phrase.
_ANSWERABLE, _SHARED_WORD, _NAMED = 1.0, 0.5, 20.0
_PHRASE_WORDS = 4
_REQUEST_SIGN = re.compile(r"\?|\b(?:please|kindly|need|let me know|tell me)\b", re.IGNORECASE)
_AWAITS_ANSWER = re.compile(
    r"\?|\b(?:me|i\W+(?:\w+ ){0,2}need|confirm|reply|provide|share|send(?! us)|describe|say|yes|ok|okay|go.ahead"
    r"|approval|approve|agree|you(?:\Wd)? (?:like|want|prefer)|ready|your call)\b",
    re.IGNORECASE,
)
_ASKS_OUTRIGHT = re.compile(r"\?|(?<!if )\bi (?:just |still |only )?need your\b", re.IGNORECASE)
_WISH = re.compile(r"\b(?:like|want|prefer|rather)\b", re.IGNORECASE)
_CHOICE = re.compile(r"\b(?:or|which)\b", re.IGNORECASE)


@dataclass
class Heard:
    """What the user makes of one message."""

    questions: dict[str, str] = field(default_factory=dict)
    """The topics asked about, in order, each with the words that asked."""
    asks: bool = False
    """It asks something that is still open. A report does not, and nor does "Anything else?"."""
    unheard_words: str = ""
    """Its questions that fit no topic."""
    waits: bool = False
    """It asks nothing, and the agent is still at work, as in "One moment while I check"."""
    asks_request: bool = False
    """It asks what the user wants, as in "How can I help?"."""
    options: str = ""
    """If it asks the user to pick one of several things, the words that name them."""
    turns_down: bool = False
    """It says that something cannot be done."""
    nearly: list[str] = field(default_factory=list)
    """The topics that it may have asked about, but that were not heard."""

    @property
    def topics(self) -> list[str]:
        """The topics asked about, in order."""
        return list(self.questions)

    @property
    def unheard(self) -> bool:
        """Whether it asks something that fits no topic."""
        return bool(self.unheard_words)


class _Part(NamedTuple):
    """A clause or a listed thing, with the chance of each act and topic."""

    text: str
    chances: dict[str, float]

    @property
    def asking(self) -> float:
        """The chance that it asks something."""
        return 1 - fsum(self.chances[act] for act in ASKING_NOTHING)

    @property
    def clearness(self) -> float:
        """The chance of the likeliest thing that it may ask."""
        return max(chance for label, chance in self.chances.items() if label not in ASKING_NOTHING)


def hear(
    message: str,
    topics: Mapping[str, Sequence[str]],
    answers: Mapping[str, str] | None = None,
    last_asked: Sequence[str] = (),
    awaited: Collection[str] = (),
    model: "Model | None" = None,
) -> Heard:
    """Hear a message, given a domain's topics and this user's answers on them.

    A bare "Could you check that?" asks again about `last_asked`. The user has a move waiting on each `awaited` topic.
    """
    # Imported here, so that a command that hears nothing does not wait for numpy.
    from twentyfold_proxy.user.hearing.model import trained_model

    cut = tuple(map(tuple, passages(message)))
    if not cut:
        return Heard(asks="?" in message, unheard_words=message * ("?" in message))
    model = model or trained_model()
    topics = {name: ways for name, ways in topics.items() if name != CONFIRM}
    phrases = _phrases({name: ways for name, ways in topics.items() if not model.knows(name, ways)})
    leanings = [_leaning(text, phrases, answers or {}) for passage in cut for text in passage]
    chances = iter(model.shares(cut, topics, leanings))
    read = [[_Part(text, next(chances)) for text in passage] for passage in cut]
    # A faint guess must not draw out a secret or a fallback.
    harmless = (answers or {}).keys() - {IDENTITY, _FALLBACK}
    known = [name for name, ways in topics.items() if name in harmless and model.knows(name, ways)]
    return _Listener(topics, last_asked, awaited, known).listen(read)


def _phrases(topics: Mapping[str, Sequence[str]]) -> list[tuple[str, str]]:
    """Each phrase, with its topic. Example questions say more than a name does, so beside them it is no phrase."""
    found = []
    for name, ways in topics.items():
        texts = ways if "?" in "".join(ways) else [name.replace("_", " "), *ways]
        found += [(_spaced(text), name) for text in texts if "?" not in text and 0 < len(stems(text)) <= _PHRASE_WORDS]
    return found


@lru_cache(maxsize=1024)
def _spaced(text: str) -> str:
    return f" {' '.join(stems(text))} "


def _leaning(text: str, phrases: Sequence[tuple[str, str]], answers: Mapping[str, str]) -> dict[str, float]:
    """What speaks for each topic, beside the model. "Date" does not count inside "date of birth"."""
    named = rare_stems(text)
    leaning = {
        topic: _ANSWERABLE + _SHARED_WORD * min(len(named & rare_stems(answer)), 2) for topic, answer in answers.items()
    }
    held = [(phrase, topic) for phrase, topic in phrases if phrase in _spaced(text)]
    return leaning | {topic: _NAMED for one, topic in held if not any(one in other != one for other, _ in held)}


class _Listener:
    """The work on one message."""

    def __init__(
        self, topics: Collection[str], last_asked: Sequence[str], awaited: Collection[str], known: Collection[str]
    ) -> None:
        self._topics, self._awaited, self._known = [*topics, CONFIRM], awaited, known
        self._again = [*last_asked] or [name for name in topics if name == IDENTITY]
        self._heard = Heard()

    def listen(self, read: list[list[_Part]]) -> Heard:
        heard, parts = self._heard, [part for passage in read for part in passage]
        acts = [max(part.chances, key=part.chances.__getitem__) for part in parts]
        heard.turns_down = any(part.chances[CANNOT] > _ASKS for part in parts)
        has_question = any("?" in part.text and part.asking >= _ASKS for part in parts)
        wants_a_yes = any("?" in part.text and part.chances[CONFIRM] >= _CLEAR for part in parts)
        for before, passage in zip([[], *read], read, strict=False):
            if wants_a_yes and " - " in _text(passage) and not _REQUEST_SIGN.search(_text(passage)):
                # The model does not read ahead, so it cannot know that this list is the plan.
                continue
            sure = _SURE_IN_SHORT if len(read) < _LONG else _SURE_AT_END if passage in read[-_END:] else _SURE
            if _only_tells(passage, sure):
                continue
            self._passage(passage, before, _ASKS if "?" in _text(passage) else _ASKS_TOO if has_question else _CLEAR)
        nearly = [topic for part in parts for topic in self._topics if part.chances[topic] >= _NEARLY]
        heard.nearly = [topic for topic in dict.fromkeys(nearly) if topic not in heard.questions]
        heard.asks = bool(heard.questions or heard.options) or heard.unheard or heard.asks_request
        heard.waits = not heard.asks and WAIT in acts and CLOSING not in acts[acts.index(WAIT) :]
        # A long report's farewell, such as "Take it easy", can look a little like "Hold on".
        heard.waits &= len(read) < _LONG or any(part.chances[WAIT] >= _CLOSES for part in parts)
        return heard

    def _passage(self, passage: list[_Part], before: list[_Part], enough: float) -> None:
        heard, whole = self._heard, _text(passage)
        asking = [part for part in passage if part.asking >= enough]
        # Beside a part that plainly asks something, a vague one is only its lead-in.
        asking = [part for part in asking if part.clearness >= _CLEAR] or asking
        labels = [self._labels(part) if part in asking else [] for part in passage]
        if (
            _ASKS_OUTRIGHT.search(whole)
            and not any(labels)
            and max(part.chances[CLOSING] for part in passage) < _CLOSES
        ):
            likeliest = max(passage, key=lambda part: part.asking)
            labels[passage.index(likeliest)] = self._labels(likeliest)
        found = list(dict.fromkeys(label for own in labels for label in own))
        if not found and "?" in whole and _WISH.search(whole) and any(part.chances[CANNOT] > _ASKS for part in before):
            # After "I can't do that", "Anything else you'd like?" is no courtesy.
            found = [name for name in ALTERNATIVES if name in self._topics][:1]
        topics = [label for label in found if label in self._topics] or self._again * (AGAIN in found)
        for topic in topics:
            # A part that asks nothing by itself may still name a detail, as in "your name, email and phone".
            words = _text([part for part, own in zip(passage, labels, strict=True) if topic in own or not own])
            heard.questions[topic] = f"{heard.questions.get(topic, '')} {words}".strip()
        if CHOOSE in found or ({*topics} - {IDENTITY, CONFIRM} and _CHOICE.search(whole)):
            heard.options += f" {whole}" if " or " in whole else f" {_text(before)} {whole}"
        heard.asks_request |= REQUEST in found
        if found and not topics and {*found} <= {OTHER, AGAIN}:
            heard.unheard_words += f" {whole}"

    def _labels(self, part: _Part) -> list[str]:
        """What a part that asks something asks, likeliest first."""
        asked = {label: chance for label, chance in part.chances.items() if label not in ASKING_NOTHING}
        best, *others = sorted(asked, key=lambda label: -asked[label])
        return [best, *(label for label in others if label in self._topics and asked[label] >= self._least(label))]

    def _least(self, topic: str) -> float:
        """The chance at which a topic is heard beside a likelier one."""
        return min(_AWAITED if topic in self._awaited else _ALSO, _KNOWN if topic in self._known else _ALSO)


def _only_tells(passage: Sequence[_Part], sure: float) -> bool:
    """A long report has many chances to be misheard, and advice such as "Keep the receipt" looks like a request."""
    return not _AWAITS_ANSWER.search(_text(passage)) and all(part.asking < sure for part in passage)


def _text(parts: Sequence[_Part]) -> str:
    return " ".join(part.text for part in parts)
