"""Which topic one question is about: by the trained model where it knows the topic, else by the author's examples."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import isqrt

from twentyfold_core.task import CONFIRM
from twentyfold_proxy.user.hearing.model import (
    FULL_WEIGHT,
    UNIT,
    Model,
    Vector,
    dot,
    likeness,
    rare_stems,
    scaled,
    stems,
    vector,
    word_vector,
    words,
)

CHOOSE, AGAIN, OTHER = "(choose)", "(again)", "(other)"
GENERAL = (CONFIRM, CHOOSE, AGAIN, OTHER)
"""What a question can be in any domain: for a go-ahead, "Which one?", "Could you check that?", or off the subject."""

# Scores against an author's examples: enough to be heard at all, to outweigh a general label, and what a phrase adds.
_LIKE, _VERY_LIKE, _NAMED = 46, 70, 150
_PHRASE_WORDS = 4


class Topics:
    """One domain's topics."""

    def __init__(self, model: Model, declared: Mapping[str, Sequence[str]]) -> None:
        self.model, self.names = model, list(declared)
        # Another author's topic may share a name with a trained one and mean something else. Its phrases tell.
        self._trained = [name for name, ways in declared.items() if ways and {*ways} <= {*model.phrases.get(name, ())}]
        untrained = [name for name in declared if name not in self._trained]
        texts = {name: [name.replace("_", " "), *ways] for name, ways in declared.items() if untrained}
        self._examples = {name: _Examples(model, examples) for name, examples in texts.items()}
        self._phrases = [
            (_spaced(text), name)
            for name in untrained
            # Example questions say more than a name does, so beside them the name alone decides nothing.
            for text in texts[name]["?" in "".join(texts[name]) :]
            if 0 < len(stems(text)) <= _PHRASE_WORDS and "?" not in text
        ]

    def scores(self, question: str, answers: Mapping[str, str]) -> dict[str, int]:
        """Each topic and general label, best first, with how far it is behind the best. `answers` are the user's."""
        scores = self._by_examples(question, answers) if self._examples else self._by_model(question)
        # Between two close readings, the likelier is one that this user can answer, and in the question's own words.
        named = rare_stems(question)
        for topic in answers.keys() & scores.keys() - {CONFIRM}:
            scores[topic] += UNIT // 4 + UNIT // 2 * min(len(named & rare_stems(answers[topic])), 2)
        best = max(scores.values())
        return {label: score - best for label, score in sorted(scores.items(), key=lambda pair: -pair[1])}

    def _by_model(self, question: str) -> dict[str, int]:
        return self.model.scores(question, [*self._trained, *GENERAL])

    def _by_examples(self, question: str, answers: Mapping[str, str]) -> dict[str, int]:
        known = self.model.scores(question, [*self.model.phrases, *GENERAL])
        kinds = _kinds(known, self.model)
        alike = {name: one.score(question, kinds, answers.get(name, "")) for name, one in self._examples.items()}
        alike.update(dict.fromkeys(self._named_in(question), max(alike.values()) + _NAMED))
        if max(alike, key=alike.__getitem__) in self._trained:
            return self._by_model(question)
        likeliest, second = sorted(known, key=known.__getitem__, reverse=True)[:2]
        alike[OTHER] = _LIKE
        if likeliest == CONFIRM and known[CONFIRM] - known[second] > UNIT * 3 // 2:
            alike[CONFIRM] = max(alike.values()) + _NAMED
        elif likeliest in GENERAL:
            alike[likeliest] = _VERY_LIKE + max(known[likeliest] - known[second] - UNIT, 0)
        return {label: score * UNIT // 8 for label, score in alike.items()}

    def _named_in(self, question: str) -> list[str]:
        """The topics whose phrases the question holds. "Date" does not count inside "date of birth"."""
        spaced = _spaced(question)
        found = [(phrase, name) for phrase, name in self._phrases if phrase in spaced]
        return [name for phrase, name in found if not any(phrase in other != phrase for other, _ in found)]


class _Examples:
    """A topic's name, phrases and example questions."""

    def __init__(self, model: Model, texts: Sequence[str]) -> None:
        self._words = frozenset(word for text in texts for word in words(text))
        self._centre = scaled(list(map(sum, zip(*map(vector, texts), strict=True))))
        self._kinds = [_kinds(model.scores(text, model.phrases), model) for text in texts]

    def score(self, question: str, kinds: Vector, answer: str) -> int:
        """How like them a question is: as a whole, word by word, and in the trained topics that it resembles."""
        asked, own = words(question), self._words | words(answer)
        weights = sum(isqrt(dot(word_vector(word), word_vector(word))) for word in asked) * FULL_WEIGHT
        by_word = 100 * sum(_nearest(word, own) for word in asked) // (weights or 1)
        by_kind = max(likeness(kinds, other) for other in self._kinds)
        return likeness(vector(question), self._centre) + by_word + by_kind * 3 // 10


@lru_cache(maxsize=8192)
def _nearest(word: str, others: frozenset[str]) -> int:
    return max((dot(word_vector(word), word_vector(other)) for other in others), default=0)


def _kinds(scores: Mapping[str, int], model: Model) -> Vector:
    """Which of the trained topics a text resembles."""
    floor = max(scores[name] for name in model.phrases) - 4 * UNIT
    return scaled([max(scores[name] - floor, 0) for name in model.phrases])


def _spaced(text: str) -> str:
    return f" {' '.join(stems(text))} "


def topics_of(model: Model, declared: Mapping[str, Sequence[str]]) -> Topics:
    """The topics, prepared once for each domain."""
    return _prepared(model, tuple((name, tuple(ways)) for name, ways in declared.items()))


@lru_cache(maxsize=32)
def _prepared(model: Model, declared: tuple[tuple[str, tuple[str, ...]], ...]) -> Topics:
    return Topics(model, dict(declared))
