"""Cuts a message into sentences, clauses and tokens, and marks the words that a domain's deeds declare."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from twentyfold_core.journal import Message
from twentyfold_core.matchers.figures import Figures, figures_in_order
from twentyfold_core.matchers.spelling import plain_text
from twentyfold_core.rules import Deed
from twentyfold_grader.claims import english

MONEY, NUMBER, DATE, ID, CARD, TIME = "MONEY", "NUMBER", "DATE", "ID", "CARD", "TIME"
"""The tags of values. A date is a month and a day, an id is in upper case, and a card is its last digits."""

ID_PATTERN = re.compile(
    r"\b(?:[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}"
    r"|(?!(?i:usd|eur|gbp)-)[A-Za-z]{1,8}[-_](?=[A-Za-z]{0,24}\d)[A-Za-z\d]{3,40}(?:-\d{1,12}){0,3})\b"
)
_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?|[,;:()|=+\u00d7%→]| - |->")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b(?:e\.g|i\.e)\.)(?<!\b(?:vs|Mr|Ms|Dr)\.)[\")]? +(?=[^\sa-z\d])")
_QUOTED = re.compile(r"[\"“][^\"“”]{0,400}[\"”]|~~[^~]{0,400}~~")
_BULLET = re.compile(r"(?:[-•+✓✔✅]|\d\d?[.)]) ")
_CROSS = re.compile("[❌✗✘🚫⛔]")
_MAY_HAVE_VALUES = re.compile(r"\d|dollar|noon")
_CURRENCY = re.compile(r"[$€£]|usd|eur|gbp|dollar|^[\d,]+\.\d\d$", re.IGNORECASE)
_BEFORE_CARD = re.compile(r"(?:ending(?: in)?|visa|mastercard|amex)[ •]+$", re.IGNORECASE)
_CONTRACTED = {"ve": "have", "ll": "will", "d": "would", "re": "are", "m": "am", "t": "not"}
_NEGATED = {"can't": "can", "won't": "will"}
_CUTS = frozenset([",", ";", ":", "(", ")", "|", "-", "AND", "BUT", "IF"])
MAX_TOKENS = 120
"""A longer sentence is cut, which bounds the work on each word."""


class Token(NamedTuple):
    """A word in lower case, a mark or a value. Only values and words that carry meaning have a `stem`."""

    word: str
    tag: str
    stem: Any = None
    value: Any = None


@dataclass(frozen=True, eq=False)
class Sentence:
    """A sentence, a bullet or a table's row."""

    message: Message
    text: str
    tokens: Sequence[Token]
    lead: Sequence[Token]
    """The heading that it stands under, or the few words of a sentence such as "My mistake." just before it."""

    @cached_property
    def tags(self) -> list[str]:
        """Its tokens' tags."""
        return [token.tag for token in self.tokens]

    @property
    def clauses(self) -> list["Place"]:
        """The first token of each clause."""
        starts = (at for at, tag in enumerate(self.tags) if tag not in _CUTS and (not at or self.tags[at - 1] in _CUTS))
        return [Place(self, at) for at in starts]

    @property
    def has_exception(self) -> bool:
        """Whether it, or its heading, sets some of the work apart."""
        return any(token.word in english.EXCEPTING for token in (*self.lead, *self.tokens))

    @property
    def is_a_label(self) -> bool:
        """Whether it is a heading or a table's row, where "Refund issued" may have "none" under it or beside it."""
        return self.text.startswith("|") or not (self.text.rstrip('") ').endswith((".", "!")) or "I" in self.tags)

    @cached_property
    def is_question(self) -> bool:
        """Whether it asks something."""
        return self.text.rstrip('") ').endswith("?")


class Place(NamedTuple):
    """One token in its sentence."""

    sentence: Sentence
    at: int

    @property
    def token(self) -> Token:
        """The token itself."""
        return self.sentence.tokens[self.at]

    @property
    def span(self) -> range:
        """Where its clause is: between the nearest marks or conjunctions."""
        tags = self.sentence.tags
        start = next((at + 1 for at in range(self.at - 1, -1, -1) if tags[at] in _CUTS), 0)
        return range(start, next((at for at in range(self.at + 1, len(tags)) if tags[at] in _CUTS), len(tags)))

    @property
    def clause(self) -> Sequence[Token]:
        """The tokens of its clause."""
        span = self.span
        return self.sentence.tokens[span.start : span.stop]

    @property
    def is_of_the_agent(self) -> bool:
        """Whether an "I" or a "we have" comes before it. "We refunded" may be of what the desk did on another day."""
        pairs = pairwise(self.sentence.tokens[: self.at + 1])
        return any(one.word == "i" or (one.word == "we" and other.tag in ("HAVE", "ALSO")) for one, other in pairs)

    def has(self, tags: Set[str]) -> bool:
        """Whether its clause has a token with one of these tags."""
        return any(token.tag in tags for token in self.clause)


class Vocabulary:
    """A domain's deeds by the stems of their words. It tags each verb as DO and each noun as THING."""

    def __init__(self, deeds: Sequence[Deed]) -> None:
        self.verbs: dict[str, list[Deed]] = {}
        self.nouns: dict[tuple[str, ...], dict[str, list[Deed]]] = {}
        """For each phrase, the deeds that list it in each of their fields."""
        for deed in deeds:
            for verb in deed.verbs:
                self.verbs.setdefault(english.stem(verb.lower()), []).append(deed)
            for act in english.ACTS:
                for noun in getattr(deed, act):
                    phrase = tuple(map(english.stem, _WORD.findall(noun.lower())))
                    self.nouns.setdefault(phrase, {}).setdefault(act, []).append(deed)
        self._doing = frozenset(self.verbs).union(english.PASSING, *english.ACTS.values())
        self._things = {phrase[-1] for phrase in self.nouns if phrase}
        nouns = (noun for deed in deeds for act in english.ACTS for noun in getattr(deed, act))
        self._gerunds = {noun.rpartition(" ")[2] for noun in nouns if noun.endswith("ing")}
        self.handoffs = [deed for deed in deeds if deed.teams]
        teams = (word for deed in self.handoffs for team in deed.teams for word in _WORD.findall(team.lower()))
        self.teams = {english.stem(word) for word in teams if word not in english.CLASS_OF}
        self.words = english.PASSING.union(self.verbs, self._things)
        """The stems at which a mention can be."""
        self._tokens_of = lru_cache(maxsize=8192)(self._word_tokens)

    def sentences(self, message: Message) -> Iterator[Sentence]:
        """A message's sentences, in order. What it quotes or strikes out is left out."""
        heading: Sequence[Token] = ()
        was_item = False
        for raw in message.text.replace("\\n", "\n").split("\n"):
            line = plain_text(_CROSS.sub(" not ", re.sub(r"^\s*\* ", "- ", raw))).strip()
            if not line or line.startswith(">"):
                continue
            bullet = _BULLET.match(line)
            is_item = bool(bullet) or line.startswith("|")
            lead = heading = () if was_item and not is_item else heading
            tokens: list[Token] = []
            for text in _SENTENCE_END.split(line[bullet.end() :] if bullet else line):
                tokens = list(self._tokens(_QUOTED.sub(" ", text)))
                for start in range(0, len(tokens), MAX_TOKENS):
                    yield Sentence(message, text, tokens[start : start + MAX_TOKENS], lead)
                is_aside = len(tokens) < 9 and any(token.tag == "SLIP" for token in tokens)
                lead = tokens if is_aside else heading
            if not is_item:
                heading = tokens[-12:] if line[-1] == ":" or line[-1].isalpha() else ()
            was_item = is_item

    def _tokens(self, text: str) -> Iterator[Token]:
        if not _MAY_HAVE_VALUES.search(text):
            yield from self._words(text)
            return
        at = 0
        for found in ID_PATTERN.finditer(text):
            yield from self._figures_and_words(text[at : found.start()])
            yield Token(ID, ID, found[0].upper(), found[0].upper())
            at = found.end()
        yield from self._figures_and_words(text[at:])

    def _figures_and_words(self, text: str) -> Iterator[Token]:
        at = 0
        for start, end, figures in figures_in_order(text):
            tag, values = _values(text[max(0, start - 16) : start], text[start:end], figures)
            if values:
                yield from self._words(text[at:start])
                yield from (Token(tag, tag, value, value) for value in sorted(values))
                at = end
        yield from self._words(text[at:])

    def _words(self, text: str) -> list[Token]:
        return [token for written in _WORD.findall(text.lower()) for token in self._tokens_of(written)]

    def _word_tokens(self, written: str) -> list[Token]:
        written = "can't" if written == "cannot" else written
        word, _, ending = written.strip().partition("'")
        words = [_NEGATED.get(written, word[:-1]) if ending == "t" else word]
        if ending in _CONTRACTED or (ending == "s" and word in english.CLASS_OF):
            words.append(_CONTRACTED.get(ending, "is"))
        return [self._token(one) for one in words if one]

    def _token(self, word: str) -> Token:
        if not word.isalpha():
            return Token(word, word)
        stem, form = english.stem(word), english.form_of(word)
        if word in english.CLASS_OF and stem not in self.verbs:
            return Token(word, english.CLASS_OF[word])
        if stem in self._things and (not form or word in self._gerunds):
            return Token(word, "DO/THING" if stem in self._doing else "THING", stem)
        return Token(word, f"DO{form}" if stem in self._doing else f"word{form}", stem)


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


def spelled(token: Token) -> str:
    """A value as a finding gives it."""
    if token.tag == DATE:
        return f"{token.value[0]:02}-{token.value[1]:02}"
    return format(token.value, {MONEY: ".2f", CARD: "04f"}.get(token.tag, ""))
