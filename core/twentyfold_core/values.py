"""Portable values, and when two of them are the same."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time
from decimal import Decimal, InvalidOperation
from enum import Enum
from typing import Any, TypeAlias

from twentyfold_core.rules import Column

Path: TypeAlias = tuple[str | int, ...]
"""The names and indexes that lead to a value inside JSON."""

MATCHERS = ("$one_of", "$between", "$contains", "$any", "$is_set", "$label")
_WORDS = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+|[+@%]|(?<!\w)-(?=\d)")
_NOT_ASCII = re.compile(r"[\x00-\x7f]?[^\x00-\x7f]{1,200}")


def normalised(text: str) -> str:
    """The text in NFKC, a stretch at a time: a long run of combining marks would take quadratic time."""
    return _NOT_ASCII.sub(lambda stretch: unicodedata.normalize("NFKC", stretch[0]), text)


def portable(value: Any) -> Any:
    """A Python value as JSON."""
    if isinstance(value, Enum):
        return portable(value.value)
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, datetime | date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, dict):
        return {str(name): portable(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [portable(inner) for inner in value]
    return value


def with_zone(moment: datetime) -> datetime:
    """A time that names no zone is in UTC."""
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def matcher(value: Any) -> tuple[str, Any] | None:
    """The name and operand of an expected value that is a matcher."""
    if isinstance(value, dict) and len(value) == 1:
        ((name, operand),) = value.items()
        if name in MATCHERS:
            return name, operand
    return None


def matchers_in(value: Any, path: Path = ()) -> Iterator[tuple[Path, str, Any]]:
    """The path, name and operand of each matcher in an expected value, but for those inside another."""
    if found := matcher(value):
        yield path, *found
    elif isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from matchers_in(inner, (*path, step))


def as_json(value: Any) -> Any:
    """The object or list that a text holds, as SQLite keeps JSON in text columns. Any other value stays as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def value_at(row: Any, path: Path) -> Any:
    """What a row holds at a path that begins with a column, or None."""
    try:
        for step in path:
            inner = as_json(row)
            row = None if isinstance(inner, str) else inner[step]
    except (LookupError, TypeError):
        return None
    return row


def replaced(value: Any, path: Path, new: Any) -> Any:
    """A copy with `new` at the path."""
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = replaced(value[path[0]] if len(path) > 1 else None, path[1:], new)
    return copy


def frozen(value: Any, *, unordered: bool = False) -> Hashable:
    """A JSON value in a form that compares and hashes. 2 equals 2.0, but true is not 1."""
    if isinstance(value, dict):
        return frozenset((name, frozen(inner, unordered=unordered)) for name, inner in value.items())
    if isinstance(value, list):
        items = [frozen(inner, unordered=unordered) for inner in value]
        return ("list", frozenset(Counter(items).items()) if unordered else tuple(items))
    if isinstance(value, bool):
        return ("boolean", value)
    scalar: Hashable = value
    return scalar


def comparable(value: Any, column: Column) -> Hashable:
    """Two values of a column are the same exactly when this is equal for them."""
    if value is None:
        return None
    if column.compare == "text" and isinstance(value, str):
        return tuple(_WORDS.findall(normalised(value).casefold()))
    if column.compare == "unordered" and isinstance(value, list):
        return frozenset(Counter(map(frozen, value)).items())
    if column.type == "datetime" and isinstance(value, str):
        # An outside server spells a time as it likes.
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(value)
            return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    if column.type in ("money", "decimal") and not isinstance(value, bool):
        try:
            # SQLite keeps a decimal as a float, so its sums leave noise.
            noisy = column.type == "decimal" and isinstance(value, float)
            number = Decimal(f"{round(value, 9):.15g}" if noisy else str(value))
        except InvalidOperation:
            return frozen(value)
        return number if number.is_finite() else str(number)
    return frozen(value)


def same(one: Any, other: Any, column: Column) -> bool:
    """Whether two values of a column are equal, by the column's way of comparing."""
    return (type(one) is str and one == other) or comparable(one, column) == comparable(other, column)
