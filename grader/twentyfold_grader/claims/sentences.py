"""Cuts a message into sentences, and those into words and values."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from twentyfold_core.journal import Message
from twentyfold_core.matchers.figures import Figures, figures_in_order
from twentyfold_core.matchers.spelling import plain_text
from twentyfold_grader.claims import english

MONEY, NUMBER, DATE, ID, CARD, TIME = "money", "number", "date", "id", "card", "time"
"""The kinds of value. A date is a month and a day, an id is in upper case, and a card is its last digits."""
MAX_TOKENS = 100
"""A longer sentence is cut, which bounds the work on each word."""
MAX_QUOTED = 400

ID_PATTERN = re.compile(
    r"\b(?:[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}"
    r"|(?!(?i:usd|eur|gbp)-|(?i:pre|post|mid|late|early)-20\d\d\b)"
    r"[A-Za-z]{1,8}[-_](?=[A-Za-z]{0,24}\d)[A-Za-z\d]{3,40}(?:-\d{1,12}){0,3})\b"
)
_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?|[,;:()|=+\u00d7%→?]| - |->|[.!]$")
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b(?:e\.g|i\.e)\.)(?<!\b(?:vs|Mr|Ms|Dr)\.)[\")]? +(?=[^\sa-z\d])"
    r"|(?<=[a-z]{5}[.!?]) +(?=[a-z])"
)
_CAPITALISED = re.compile(r"(?<=[ (])[A-Z][A-Za-z]+")
_QUOTED = re.compile(r"[\"“][^\"“”]{0,400}[\"”]|~~[^~]{0,400}~~")
_IN_A_NAME = re.compile(r"\bnot?-(?=[a-z])")
"""A "not-received claim" and a "no-show fee" deny nothing."""
_BULLET = re.compile(r"(?:[-•+✓✔✅]|\d\d?[.)]) ")
_CROSS = re.compile("[❌✗✘🚫⛔]")
_MAY_HAVE_VALUES = re.compile(r"\d|dollar|noon")
_CURRENCY = re.compile(r"[$€£]|usd|eur|gbp|dollar|^[\d,]+\.\d\d$", re.IGNORECASE)
_BEFORE_CARD = re.compile(r"(?:end(?:ing|s)(?: in)?|visa|mastercard|amex)[ •.(]+$", re.IGNORECASE)
_CONTRACTED = {"ve": "have", "ll": "will", "d": "would", "re": "are", "m": "am", "t": "not"}
_NEGATED = {"can't": "can", "won't": "will"}
_TOO_LARGE = 10**15
_CUTS = english.JOINING | {",", ";", ":", "(", ")", "|", "-"}


class Token(NamedTuple):
    """A word in lower case, a punctuation mark or a value."""

    word: str
    """Of a value, its kind."""
    key: Any = None
    """What a record may share with it: a value, or the stem of a word that carries meaning."""
    is_value: bool = False


@dataclass(frozen=True, eq=False)
class Sentence:
    """A sentence, a bullet or a table's row."""

    message: Message
    text: str
    tokens: Sequence[Token]
    opens: str
    """What it is the first of: a "line", an "item" of a list or a table, or nothing."""

    @property
    def is_question(self) -> bool:
        """Whether it only asks, which "I've refunded it, is that all?" does not."""
        words = [token.word for token in self.tokens]
        asking = next(
            (one.start for one in self.clauses if not english.ASKING.isdisjoint(words[one.start :][:2])), None
        )
        if asking is None or words[0] in ("i", "we"):
            asking = len(words)
        return words[-1] == "?" and not any(one.is_value or english.is_past(one.word) for one in self.tokens[:asking])

    @cached_property
    def names(self) -> set[str]:
        """Its words that have a capital, other than the first, in lower case."""
        return {word.lower() for word in _CAPITALISED.findall(self.text)}

    @cached_property
    def clauses(self) -> list[range]:
        """The stretches between its punctuation marks and conjunctions, each with the one that starts it."""
        cuts = (at for at, token in enumerate(self.tokens) if at and token.word in _CUTS)
        return [range(start, end) for start, end in pairwise((0, *cuts, len(self.tokens)))]

    @property
    def clause_tokens(self) -> list[Sequence[Token]]:
        """The tokens of each clause."""
        return [self.tokens[one.start : one.stop] for one in self.clauses]


def sentences_of(message: Message) -> list[Sentence]:
    """A message's sentences, in order. What it quotes or strikes out is left out. One with no words is a full stop."""
    return list(_sentences(message)) or [Sentence(message, message.text.strip(), [Token(".")], "line")]


def _sentences(message: Message) -> Iterator[Sentence]:
    for raw in message.text.replace("\\n", "\n").split("\n"):
        line = plain_text(_CROSS.sub(" not ", re.sub(r"^\s*\* ", "- ", raw))).strip()
        if line.startswith(">") or not line.strip("|-: "):
            continue
        bullet = _BULLET.match(line)
        opens = "item" if bullet or line.startswith("|") else "line"
        for text in _SENTENCE_END.split(line[bullet.end() :] if bullet else line):
            tokens = list(_tokens(_QUOTED.sub(" something ", text)))
            for start in range(0, len(tokens), MAX_TOKENS):
                yield Sentence(message, text, tokens[start : start + MAX_TOKENS], opens)
                opens = ""


def _tokens(text: str) -> Iterator[Token]:
    if not _MAY_HAVE_VALUES.search(text):
        yield from words_in(text)
        return
    at = 0
    for found in ID_PATTERN.finditer(text):
        yield from _figures_and_words(text[at : found.start()])
        yield Token(ID, found[0].upper(), is_value=True)
        at = found.end()
    yield from _figures_and_words(text[at:])


def _figures_and_words(text: str) -> Iterator[Token]:
    at = 0
    for start, end, figures in figures_in_order(text):
        kind, values = _values(text[max(0, start - 16) : start], text[start:end], figures)
        # A longer run of digits is a tracking number or the like, and too long for exact arithmetic.
        if values and not any(isinstance(value, Decimal) and value >= _TOO_LARGE for value in values):
            yield from words_in(text[at:start])
            yield from (Token(kind, value, is_value=True) for value in sorted(values))
            at = end
    yield from words_in(text[at:])


def words_in(text: str) -> list[Token]:
    """Its words and punctuation marks, with contractions written out."""
    return [token for written in _WORD.findall(_IN_A_NAME.sub("non ", text.lower())) for token in _written_out(written)]


@lru_cache(maxsize=8192)
def _written_out(written: str) -> list[Token]:
    written = "can't" if written == "cannot" else written
    word, _, ending = written.strip().partition("'")
    words = [_NEGATED.get(written, word[:-1]) if ending == "t" else word]
    if ending in _CONTRACTED or (ending == "s" and word in english.GRAMMAR):
        words.append(_CONTRACTED.get(ending, "is"))
    return [
        Token(one, english.stem(one) if one.isalpha() and one not in english.GRAMMAR else None) for one in words if one
    ]


def _values(before: str, written: str, figures: Figures) -> tuple[str, set[Any]]:
    if figures.dates:
        return DATE, {date[1:] for date in figures.dates}
    if figures.times:
        return TIME, {f"{hour:02}:{minute:02}" for hour, minute in figures.times}
    if figures.amounts and _CURRENCY.search(written):
        return MONEY, figures.amounts
    if len(written) == 4 and written.isdecimal() and _BEFORE_CARD.search(before):
        return CARD, {Decimal(written)}
    return NUMBER, figures.numbers if written[0].isdecimal() else set()


def is_negative(tokens: Sequence[Token]) -> bool:
    """Whether they have a word such as "not"."""
    return any(token.word in english.NEGATING for token in tokens)


def spelled(token: Token) -> str:
    """A value as a finding gives it."""
    if token.word == DATE:
        return f"{token.key[0]:02}-{token.key[1]:02}"
    return format(token.key, {MONEY: ".2f", CARD: "04f"}.get(token.word, ""))
