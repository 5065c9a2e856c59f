"""Whether one found value is what a task expects."""

import re
from decimal import Decimal, InvalidOperation
from functools import partial
from typing import Any

from pydantic_core import to_json

from twentyfold_core.matchers.spelling import mentions, mentions_rival
from twentyfold_core.rules import Column
from twentyfold_core.task import Fact
from twentyfold_core.values import as_json, comparable, frozen, matcher, matchers_in, same

_JSON, _MOMENT = Column(type="json"), Column(type="datetime")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_NOT_SET: tuple[Any, ...] = (None, "", {"$raw": "null"})
"""The last is JSON's null, as an outside database's column holds it."""


def fits(expected: Any, found: Any, column: Column) -> bool:
    """Whether `found` equals an expected value, or satisfies an expected matcher."""
    match matcher(expected):
        case None if is_literal(expected, column):
            return same(expected, found, column)
        case None:
            found = found if column.type == "json" else as_json(found)
            return _has_shape(expected, found, unordered=column.compare == "unordered")
        case ("$one_of", options):
            return any(fits(option, found, column) for option in options)
        case ("$between", (low, high)):
            return _is_between(found, low, high, column)
        case ("$contains", facts):
            text = found if isinstance(found, str) else "" if found is None else to_json(found).decode()
            return all(mentions(text, fact) and not rivals_in(text, fact) for fact in map(Fact.model_validate, facts))
        case ("$is_set" | "$label", _):
            return found not in _NOT_SET
        case (name, _):
            return name == "$any"
    return False


def is_literal(expected: Any, column: Column) -> bool:
    """Whether only an equal value fits: it holds no matcher, and is not JSON that the column may hold as text."""
    if not isinstance(expected, dict | list):
        return True
    return column.type not in ("text", "any") and next(matchers_in(expected), None) is None


def _has_shape(expected: Any, found: Any, *, unordered: bool = False) -> bool:
    """For JSON with matchers in it. Only a field that may be anything may be absent."""
    if matcher(expected):
        return fits(expected, found, _JSON)
    if isinstance(expected, dict):
        needed = {name for name, inner in expected.items() if inner != {"$any": True}}
        has_fields = isinstance(found, dict) and needed <= found.keys() <= expected.keys()
        return has_fields and all(_has_shape(expected[name], inner) for name, inner in found.items())
    if not isinstance(expected, list):
        return frozen(expected) == frozen(found)
    if not isinstance(found, list) or len(found) != len(expected):
        return False
    return _can_be_paired(expected, found) if unordered else all(map(_has_shape, expected, found))


def _can_be_paired(expected: list[Any], found: list[Any]) -> bool:
    """Whether each expected item can have a found one of its own."""
    holders: dict[int, Any] = {}

    def place(wanted: Any, tried: set[int]) -> bool:
        options = [at for at, item in enumerate(found) if at not in tried and _has_shape(wanted, item)]
        tried.update(options)
        for at in sorted(options, key=lambda at: at in holders):
            if at not in holders or place(holders[at], tried):
                holders[at] = wanted
                return True
        return False

    return all(place(wanted, set()) for wanted in expected)


def rivals_in(text: str, fact: Fact) -> list[str]:
    """The fact's rivals that the text mentions."""
    return [rival for rival in fact.rivals if rival != fact.value and mentions_rival(text, fact, rival)]


def differs_only_in_order(expected: Any, found: Any) -> bool:
    """Whether two JSON values would be equal if their lists were sorted."""
    return isinstance(found, list | dict) and frozen(expected, unordered=True) == frozen(found, unordered=True)


def _is_between(found: Any, low: Any, high: Any, column: Column) -> bool:
    if found is None or isinstance(found, bool | list | dict):
        return False
    numeric = column.type in ("integer", "float", "decimal", "money") or not isinstance(low, str)
    if _DAY.fullmatch(str(high)):
        high = f"{high}T23:59:59.999999"  # A range that ends on a day includes all of it.
    # Text and JSON hold times in any spelling.
    may_be_time = column.type in ("datetime", "text", "json")
    read: Any = Decimal if numeric else partial(comparable, column=_MOMENT) if may_be_time else str
    try:
        return bool(read(str(low)) <= read(str(found)) <= read(str(high)))
    except (InvalidOperation, ValueError, TypeError):
        return False
