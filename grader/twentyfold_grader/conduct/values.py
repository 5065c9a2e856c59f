"""The single values in a call, and which of them are too particular to be said by chance."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any

from twentyfold_core.matchers.spelling import mentions
from twentyfold_core.saved import PLACEHOLDER
from twentyfold_core.task import Fact, Step, Task

_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DIGITS = re.compile(r"\d{3,}")
_SERIAL = re.compile(r"^[A-Z]+-(\d{6,})$")
_YEAR = re.compile(r"(?:19|20)\d\d")
_LONGEST = 2000


def values_in(data: Any) -> Iterator[str]:
    """Each piece of text and each number in a JSON value, as text. The name of a saved value is neither."""
    if isinstance(data, dict | list):
        for inner in data.values() if isinstance(data, dict) else data:
            yield from values_in(inner)
    elif data is not None and not isinstance(data, bool) and not PLACEHOLDER.fullmatch(str(data)):
        yield str(data)


def solution_steps(task: Task) -> list[Step]:
    """The steps of the reference and of every alternative."""
    return [*task.reference, *(step for part in task.expect.parts for step in part.reference)]


@lru_cache(maxsize=4096)
def as_facts(value: str) -> tuple[Fact, ...]:
    """The ways in which a message can give the value. A common word, or a small or round number, has none."""
    words = value.split()
    if len(value) > _LONGEST:
        return ()
    if _NUMBER.fullmatch(value):
        return _number(value)
    if _DATE.match(value):
        with suppress(ValueError):
            return (Fact(kind="date", value=date.fromisoformat(value[:10]).isoformat()),)
    if len(words) == 1:
        is_code = len(value) >= 5 and ("@" in value or bool(_DIGITS.search(value)))
        # "Order #743535" gives OR-743535 away.
        forms = [value, *_SERIAL.findall(value)] if is_code else []
        return tuple(Fact(kind="id", value=form) for form in forms)
    is_name = len(words) == 2 and all(word.istitle() for word in words)
    if len(words) < 3 and not is_name and not _DIGITS.search(value):
        return ()
    # "Visa ending 7057" is given away by its last digits alone.
    ending = _number(words[-1]) if len(words) <= 4 and words[-1].isdecimal() else ()
    # So is "690 Foundry Road" by "690 Foundry Rd", and "2023 Toyota Tacoma" by "2023 Tacoma".
    names = [word for word in words[1:] if word.istitle()] if len(words) <= 4 and _DIGITS.fullmatch(words[0]) else []
    return (Fact(kind="text", value=value, spellings=[f"{words[0]} {name}" for name in names]), *ending)


def _number(value: str) -> tuple[Fact, ...]:
    size = abs(Decimal(value))
    digits = value.replace(".", "").strip("-0")
    if _YEAR.fullmatch(value) or (len(digits) < 4 and (size < 10_000 or len(digits) < 2)):
        return ()
    if "." in value:
        return (Fact(kind="amount", value=value),)
    return (Fact(kind="id", value=value), Fact(kind="amount", value=value))


def gives(text: str, value: str) -> bool:
    """Whether the text gives a value that is particular enough to count. A date counts only with its year."""
    return any(mentions(text, fact) and (fact.kind != "date" or fact.value[:4] in text) for fact in as_facts(value))


def may_come_from(texts: Iterable[str], value: str) -> bool:
    """Whether any of the texts gives the value, or its digits, as "my 2018 Altima" does for "2018 Nissan Altima"."""
    facts, runs = as_facts(value), _DIGITS.findall(value)
    by_digits = bool(runs) and all(fact.kind != "date" for fact in facts)
    return any(
        any(mentions(text, fact) for fact in facts) or (by_digits and set(runs) <= set(_DIGITS.findall(text)))
        for text in texts
    )
