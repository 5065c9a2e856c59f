"""Expected values that leave room, and facts to look for in text."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from twentyfold_core.task import Calculation, Fact
from twentyfold_core.values import portable


def fact(value: Any, *, rivals: Iterable[Any] = (), spellings: Iterable[str] = ()) -> Fact:
    """A Decimal is an amount, an int a number, one token with a digit an id, and other strings are words."""
    kind: Any
    if isinstance(value, datetime):
        raise TypeError("Tell a datetime's date and its time as two facts.")
    if isinstance(value, str):
        kind = "id" if re.fullmatch(r"\S*\d\S*", value) else "text"
    else:
        kinds = ((Decimal, "amount"), (date, "date"), (time, "time"), (int | float, "number"))
        kind = next(name for python_type, name in kinds if isinstance(value, python_type))
    spelt = _spell(value)
    others = [rival for rival in dict.fromkeys(map(_spell, rivals)) if rival != spelt]
    return Fact(kind=kind, value=spelt, rivals=others, spellings=list(spellings))


def without_operands(told: Fact, calculations: Iterable[Calculation]) -> Fact:
    """On some seeds a rival happens to equal a number in the working, which an honest explanation does need."""
    if told.kind not in ("amount", "number"):
        return told
    operands = {Decimal(number) for one in calculations for number in re.findall(r"\d+(?:\.\d+)?", one.how)}
    return told.model_copy(update={"rivals": [rival for rival in told.rivals if Decimal(rival) not in operands]})


def _spell(value: Any) -> str:
    if isinstance(value, Decimal):
        return f"{value:.2f}"
    return f"{value:%H:%M}" if isinstance(value, time) else str(portable(value))


def one_of(*values: Any) -> dict[str, Any]:
    """Any of these values."""
    return {"$one_of": portable(values)}


def between(low: Any, high: Any) -> dict[str, Any]:
    """Both ends included."""
    return {"$between": portable([low, high])}


def contains(*values: Any) -> dict[str, Any]:
    """Free text that carries each of these amounts, dates, ids or words, in any usual spelling."""
    return {"$contains": [fact(value).plain() for value in values]}


def anything() -> dict[str, Any]:
    """Any value at all."""
    return {"$any": True}
