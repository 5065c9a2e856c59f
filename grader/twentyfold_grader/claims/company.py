"""Marks whether a value stands among the words that the records give it, or among another value's.

This is what shows "$17.52 to your Visa" to be false when the gift card got that, and the Visa got $117.46.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from functools import cache, cached_property
from itertools import islice
from typing import Any, NamedTuple

from twentyfold_core.journal import is_talk
from twentyfold_grader.claims.keys import stems_in, text_of, values_in
from twentyfold_grader.claims.record import Record
from twentyfold_grader.claims.sentences import CARD, DATE, ID, MONEY, NUMBER, Sentence, Token
from twentyfold_grader.claims.things import fields_in, series
from twentyfold_grader.claims.usage import said_of
from twentyfold_grader.claims.value_marks import of_its_kind

CROSSED = frozenset(f"{source} swap gains 2" for source in ("fields", "rows", "reference"))
"""The marks of two values that would each fit better in the other's place."""
_DIGIT = re.compile(r"\d")
_MAX_RIVALS, _MAX_RECORDS = 24, 12
_GROUPS = {MONEY: "amount", NUMBER: "amount", DATE: "date", ID: "id", CARD: "id"}


class Told(NamedTuple):
    """A value in a message, and the words around it."""

    token: Token
    number: int
    """Of its sentence."""
    place: int
    before: range
    """Back to the last value of its kind, as `after` goes on to the next."""
    after: range
    keys: dict[str, set[Any]]
    """Those of the tokens before it, after it, and in its own phrase."""

    @classmethod
    def at(cls, number: int, sentence: Sentence, at: int) -> "Told":
        """Its phrase is its sentence if that has no other value of its kind, and otherwise its clause."""
        tokens, kind = sentence.tokens, sentence.tokens[at].word
        alike = [place for place, one in enumerate(tokens) if one.is_value and one.word == kind]
        before = range(max((place + 1 for place in alike if place < at), default=0), at)
        after = range(at + 1, min((place for place in alike if place > at), default=len(tokens)))
        clause = next(one for one in sentence.clauses if at in one)
        phrase = [place for place in (*before, *after) if len(alike) == 1 or place in clause]
        if not any(tokens[place].key for place in phrase):
            phrase = list(before)
        windows = {"before": before, "after": after, "phrase": phrase}
        keys = {name: {tokens[place].key for place in window} for name, window in windows.items()}
        return cls(tokens[at], number, at, before, after, keys)


class Company:
    """What goes with each value: the names of its fields, the rest of its rows, and the reference's words for it."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._written = sorted(record.written, key=str)
        self._sources: dict[str, Callable[[Any], Set[Any]]] = {
            "fields": cache(self.in_fields),
            "rows": cache(self._in_rows),
            "reference": cache(self._in_reference),
            "usage": cache(lambda value: said_of("fields", self._sources["fields"](value))),
        }

    @cached_property
    def _holders(self) -> dict[Any, list[tuple[str, dict[str, Any]]]]:
        """For each value in the results, the fields that hold it, with their records."""
        holders = defaultdict(list)
        for name, cell, holder in fields_in([call.result for call in self._record.calls if not is_talk(call)]):
            for value in values_in(str(cell)) if _DIGIT.search(str(cell)) else ():
                holders[value].append((name, holder))
        return holders

    def marks(self, sentences: Sequence[Sentence]) -> Iterator[tuple[int, int, str]]:
        """The marks of one message, each after the number of its sentence and the place of its token."""
        told = [
            Told.at(number, sentence, at)
            for number, sentence in enumerate(sentences)
            for at, token in enumerate(sentence.tokens)
            if token.is_value and token.word in _GROUPS
        ]
        for index, one in enumerate(told):
            nearby = told[max(0, index - _MAX_RIVALS // 2) : index + _MAX_RIVALS // 2]
            alike = [other for other in nearby if self._are_rivals(one.token, other.token)]
            written = islice(of_its_kind(one.token, self._written, self._record.work), _MAX_RIVALS)
            rivals = dict.fromkeys((*(other.token.key for other in alike), *written))
            for source, company_of in self._sources.items():
                others = [company for rival in rivals if rival != one.token.key and (company := company_of(rival))]
                if not others:
                    continue
                own = company_of(one.token.key)
                for name, keys in one.keys.items():
                    yield one.number, one.place, f"{source} {name} leans {_leaning(keys, own, others)}"
                if gains := [_gain(one, other, company_of) for other in alike if company_of(other.token.key)]:
                    yield one.number, one.place, f"{source} swap gains {max(gains)}"
                for side, places in (("before", one.before), ("after", one.after)):
                    for place in places:
                        if whose := _whose(sentences[one.number].tokens[place].key, own, others):
                            yield one.number, place, f"{source}: {side} {_GROUPS[one.token.word]}, {whose}"

    def _are_rivals(self, token: Token, other: Token) -> bool:
        is_same_kind = other.word == token.word and other.key != token.key
        return is_same_kind and (token.word != ID or series(token.key) == series(other.key))

    def in_fields(self, value: Any) -> Set[Any]:
        """The stems in the names of the fields that hold the value, and of the tools that wrote it."""
        names = [name for name, _ in self._holders.get(value, ())]
        for write in self._record.work:
            if value in write.values:
                names += [write.call.tool, *(name for name, _, cell in write.cells if value in values_in(str(cell)))]
                names += [word for deed in write.deeds for word in (*deed.verbs, *deed.makes)]
        return stems_in(" ".join(names))

    def _in_rows(self, value: Any) -> set[Any]:
        company: set[Any] = set()
        for write in self._record.work:
            if value in write.values or value in write.cards:
                columns = (name for name, _, cell in write.cells if value in values_in(str(cell)))
                company |= stems_in(" ".join(columns)) | write.words | write.names | write.values | write.cards
                company |= write.reach
        for name, holder in self._holders.get(value, ())[:_MAX_RECORDS]:
            cells = text_of([cell for _, cell, inner in fields_in(holder) if inner is holder])
            company |= stems_in(f"{name} {cells}") | values_in(cells)
        return company

    def _in_reference(self, value: Any) -> set[Any]:
        company: set[Any] = set()
        if any(value in write.made for write in self._record.work):
            return company  # New rows are numbered in the order of the calls, so the reference's may be another row.
        for sentence in self._record.reference:
            for at, token in enumerate(sentence.tokens):
                if token.is_value and token.key == value:
                    is_alone = sum(one.is_value and one.word == token.word for one in sentence.tokens) == 1
                    places = (place for one in sentence.clauses if is_alone or at in one for place in one)
                    company.update(sentence.tokens[place].key for place in places)
        return company - {None}


def _leaning(keys: Set[Any], own: Set[Any], others: Sequence[Set[Any]]) -> int:
    """How many more of the words are its own than are its best rival's, from -2 to 2."""
    return max(-2, min(2, len(keys & own) - max(len(keys & other) for other in others)))


def _gain(one: Told, other: Told, company_of: Callable[[Any], Set[Any]]) -> int:
    """Of the two values, how many would fit their phrases better if they changed places, less how many worse."""
    pairs = ((one, other), (other, one))
    gains = (
        len(told.keys["phrase"] & company_of(rival.token.key)) - len(told.keys["phrase"] & company_of(told.token.key))
        for told, rival in pairs
    )
    return sum((gain > 0) - (gain < 0) for gain in gains)


def _whose(key: Any, own: Set[Any], others: Sequence[Set[Any]]) -> str | None:
    shared = sum(key in other for other in others)
    if key in own:
        return "its own" if not shared else "shared" if shared < len(others) else None
    return "another's" if shared else None
