"""Cuts a message into clauses, and decides whether each asserts, denies or only supposes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from twentyfold_core.matchers.figures import Figures, figures_in_order
from twentyfold_core.matchers.spelling import plain_text
from twentyfold_grader.claims import english

MONEY, DATE, ID, CARD, NUMBER = "$", "date", "id", "card", "number"
"""Kinds of value. That of a number with a word after it is the stem of that word, such as `hour`."""

ID_PATTERN = re.compile(r"\b[A-Z]{2,5}-\d{4,}\b")
_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?|[,;:()|=+\u00d7%]| - |->|→")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)[\")]? +(?=[^\sa-z\d])")
_QUOTED = re.compile(r"[\"“][^\"“”]{0,400}[\"”]|~~[^~]{0,400}~~")
_BULLET = re.compile(r"(?:[-•+✓✔✅]|\d\d?[.)]) ")
_CURRENCY = re.compile(r"[$€£]|usd|eur|gbp|dollar|^[\d,]+\.\d\d$", re.IGNORECASE)
_UNIT = re.compile(r"(?: (?!(?:and|of|for|in|to|or) )[a-z]+){1,2} (hours|points)\b|[ -]([a-z]+)| ?%")
"""What a number counts, past any adjectives: "16 unpaid hours", "a 500-point bonus"."""
_CONTRACTED = {"ve": "have", "ll": "will", "d": "would", "re": "are", "m": "am"}
_NEGATED = {"can't": "can", "cannot": "can", "won't": "will"}
_MARKS = frozenset([",", ";", ":", "(", ")", "|", "-"])
_SUPPOSING = english.CONDITIONS | {"had", "were", "should"}
_MAX_WORDS = 60
"""A longer clause is cut, which keeps the work on each one bounded."""


class Value(NamedTuple):
    """An amount, a counted number, a date (as month and day), an id, or a card's last digits."""

    kind: str
    value: Any

    def __str__(self) -> str:
        if self.kind == DATE:
            return f"{self.value[0]:02}-{self.value[1]:02}"
        return f"{self.value:.2f}" if self.kind == MONEY else str(self.value)


class Token(NamedTuple):
    """A word in lower case, a mark, or a value, whose `word` is empty."""

    word: str
    stem: str = ""
    value: Value | None = None


@dataclass(frozen=True, eq=False)
class Sentence:
    """A sentence, a bullet or a table's row, with the heading that it stands under."""

    text: str
    tokens: Sequence[Token]
    line: int
    heading: frozenset[str]

    @cached_property
    def words(self) -> frozenset[str]:
        """Its words and marks."""
        return frozenset(token.word for token in self.tokens)

    @cached_property
    def values(self) -> list[Value]:
        """Its values, in order."""
        return [token.value for token in self.tokens if token.value]

    @cached_property
    def is_question(self) -> bool:
        """Whether it asks something."""
        return self.text.rstrip('") ').endswith("?")

    @cached_property
    def has_condition(self) -> bool:
        """Whether what it foretells hangs on something."""
        asks_first = any(token.word in english.REQUESTING for token in self.tokens[:1])
        return asks_first or "then" in self.words or not english.CONDITIONS.isdisjoint(self.words)

    @cached_property
    def is_correction(self) -> bool:
        """Whether it takes back something that was said."""
        spaced = f" {' '.join(token.word for token in self.tokens if token.word != ',')} "
        return any(f" {phrase} " in spaced for phrase in english.CORRECTIONS)


@dataclass(frozen=True, eq=False)
class Clause:
    """A stretch of a sentence with one verb at most."""

    tokens: Sequence[Token]
    sentence: Sentence
    opener: str
    """The word or mark that sets it off from the clause before."""
    governed: bool
    """It stands in a question, or after a condition or a report of someone's words, so it only supposes."""

    @cached_property
    def words(self) -> list[str]:
        """Its words, in order."""
        return [token.word for token in self.tokens]

    @cached_property
    def stems(self) -> frozenset[str]:
        """The stems of the words that carry meaning."""
        return frozenset(token.stem for token in self.tokens if token.stem and token.word not in english.SMALL)

    @cached_property
    def values(self) -> list[Value]:
        """Its values, in order."""
        return [token.value for token in self.tokens if token.value]

    @cached_property
    def denies(self) -> bool:
        """Whether it, or its heading, holds a negation."""
        words = {*self.words, *self.sentence.heading}
        return not (words.isdisjoint(english.NEGATIONS) and words.isdisjoint(english.REFUSED))

    @cached_property
    def supposes(self) -> bool:
        """Whether it says only what would, could or is said to be."""
        return self.governed or not english.MODALS.isdisjoint(self.words)

    @property
    def is_worded(self) -> bool:
        """Whether it says something of its values, and does not merely list them."""
        return len(self.tokens) > 2 * len(self.values) + 1

    @property
    def asserts(self) -> bool:
        """Whether it says that something is so."""
        return not self.denies and not self.supposes


@lru_cache(maxsize=512)
def clauses_of(message: str) -> tuple[Clause, ...]:
    """A message's clauses, in order. What it quotes or strikes out is left out."""
    return tuple(clause for sentence in _sentences(message) for clause in _clauses(sentence))


def _sentences(message: str) -> Iterator[Sentence]:
    """A heading holds for the list or the paragraph that follows it."""
    heading: frozenset[str] = frozenset()
    has_items = has_lines = False
    for number, raw in enumerate(message.replace("\\n", "\n").split("\n")):
        line = plain_text(re.sub(r"^\s*\* ", "- ", raw)).strip()
        if not line and has_lines and not has_items:
            heading = frozenset()
        if not line or line.startswith(">"):
            continue
        bullet = _BULLET.match(line)
        is_item = bool(bullet) or line.startswith("|")
        if has_items and not is_item:
            heading = frozenset()
        has_items, has_lines = is_item, True
        sentence = None
        for text in _SENTENCE_END.split(line[bullet.end() :] if bullet else line):
            sentence = Sentence(text, list(_tokens(_QUOTED.sub(" ", text))), number, heading)
            yield sentence
        if sentence and not is_item and (line[-1] == ":" or (line[-1].isalpha() and not sentence.values)):
            heading, has_lines = sentence.words, False


def _tokens(text: str) -> Iterator[Token]:
    at = 0
    for start, end, figures in figures_in_order(text):
        values = _values(text, start, end, figures)
        if values or any(letter.isdecimal() for letter in text[start:end]):
            yield from _words(text[at:start])
            at = end
            if not values:
                yield Token("#")
            for index, value in enumerate(values):
                if index:
                    yield Token("or" if " or " in text[start:end] else "to")
                yield Token("", "", value)
    yield from _words(text[at:])


def _values(text: str, start: int, end: int, figures: Figures) -> list[Value]:
    written = text[start:end]
    if figures.dates:
        return [Value(DATE, day) for day in sorted(date[1:] for date in figures.dates)]
    if ID_PATTERN.fullmatch(written):
        return [Value(ID, written)]
    if figures.amounts and _CURRENCY.search(written):
        return [Value(MONEY, amount) for amount in figures.amounts]
    if len(written) == 4 and text.endswith(("ending ", "ending in "), 0, start):
        return [Value(CARD, written)]
    unit = _UNIT.match(text[end : end + 40])
    kind = english.stem(unit[1] or unit[2] or "percent") if unit else NUMBER
    return [Value(kind, number) for number in figures.numbers if written[0].isdecimal()]


def _words(text: str) -> Iterator[Token]:
    for written in _WORD.findall(text.lower()):
        word, _, ending = written.strip().partition("'")
        if written in _NEGATED or ending == "t":
            words = [_NEGATED.get(written, word[:-1]), "not"]
        elif ending == "s" and (word in english.PRONOUNS or word in ("there", "he", "she", "what", "here")):
            words = [word, "is"]
        else:
            words = [word, _CONTRACTED[ending]] if ending in _CONTRACTED else [word]
        for one in words:
            yield Token(one, english.stem(one) if one.isalpha() else "")


def _clauses(sentence: Sentence) -> Iterator[Clause]:
    hedges = english.CONDITIONS | english.MODALS | english.REPORTING | {"will"}
    governed = sentence.is_question or not hedges.isdisjoint(sentence.heading)
    for opener, tokens in _pieces(sentence.tokens):
        words = {opener, *(token.word for token in tokens)}
        if opener in ("but", "so", ";") and not sentence.is_question and hedges.isdisjoint(sentence.heading):
            governed = False
        # "After a $5 fee" names a deduction, and no event to wait for.
        deducts = tokens[0].word == "after" and any(one.value and one.value.kind == MONEY for one in tokens[1:3])
        opens_condition = opener in english.CONDITIONS or (tokens[0].word in _SUPPOSING and not deducts)
        governed = governed or opens_condition or not words.isdisjoint(english.REPORTING) or "whether" in words
        yield Clause(tokens, sentence, opener, governed)
        # In "No account, role or laptop was arranged", the denial reaches over the commas.
        opens_list = tokens[0].word in ("no", "neither") and len(tokens) > 1
        governed = governed or (opens_list and not sentence.words.isdisjoint(("or", "nor")))


def _pieces(tokens: Sequence[Token]) -> Iterator[tuple[str, list[Token]]]:
    opener, piece = "", list[Token]()
    for token, following in pairwise([*tokens, Token("")]):
        cuts = token.word in _MARKS or token.word in english.JOINERS or token.word in english.CLAUSE_STARTERS
        # In "gone ahead and cancelled", the subject is still waiting for its verb.
        if token.word == "and" and piece and piece[-1].word == "ahead":
            continue
        if token.word == "," and piece and piece[-1].stem in english.WEEKDAYS and following.value:
            continue  # "Thursday, May 28" is one date.
        if piece and (cuts or len(piece) == _MAX_WORDS):
            yield opener, piece
            opener, piece = "", []
        if not cuts:
            piece.append(token)
        elif opener not in english.CONDITIONS:
            opener = token.word
    if piece:
        yield opener, piece
