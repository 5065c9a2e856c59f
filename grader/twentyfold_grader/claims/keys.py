"""The values and word stems in a text or a record, in the form that a token's `key` has."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Any

from pydantic_core import to_json

from twentyfold_core.matchers.figures import read_figures
from twentyfold_grader.claims import english
from twentyfold_grader.claims.sentences import ID_PATTERN

_VALUE = re.compile(rf"({ID_PATTERN.pattern})|\d{{4}}-(\d\d)-(\d\d)|(\d\d:\d\d)|(\d{{1,15}}(?:,\d{{3}}\b)*(?:\.\d+)?)")
_WORD = re.compile(r"[a-z]{3,}")
_REMEMBERED = 128
"""A session asks for the same texts many times, and so do the other trials of its task."""


def text_of(data: Any) -> str:
    """As JSON, on one line."""
    return to_json(data, fallback=str).decode().replace("\\n", " ")


@lru_cache(maxsize=_REMEMBERED)
def values_in(text: str) -> frozenset[Any]:
    """The ids, dates, times and numbers in JSON or plain text, in the form that a `Token` holds them."""
    return frozenset().union(*map(_values_of_word, set(text.replace('"', " ").split())))


@lru_cache(maxsize=16384)
def _values_of_word(word: str) -> list[Any]:
    return [
        key.upper() or time or (Decimal(number.replace(",", "")) if number else (int(month), int(day)))
        for key, month, day, time, number in _VALUE.findall(word)
    ]


@lru_cache(maxsize=_REMEMBERED)
def stems_in(text: str) -> frozenset[str]:
    """The stems of the words that carry meaning, in prose or in names with underscores."""
    return frozenset(map(english.stem, set(_WORD.findall(text.lower())) - english.GRAMMAR))


@lru_cache(maxsize=32)
def figures_in_prose(text: str) -> frozenset[Any]:
    """As `values_in`, and in any usual spelling."""
    figures = read_figures(text)
    times = (f"{hour:02}:{minute:02}" for hour, minute in figures.times)
    return frozenset((*values_in(text), *figures.amounts, *figures.numbers, *times, *(d[1:] for d in figures.dates)))
