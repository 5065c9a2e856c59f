"""Whether one found value is what a task expects."""

from decimal import Decimal, InvalidOperation
from functools import partial
from typing import Any

from pydantic_core import to_json

from twentyfold_core.matchers.spelling import mentions, mentions_rival
from twentyfold_core.rules import Column
from twentyfold_core.task import Fact
from twentyfold_core.values import comparable, frozen, matcher, same


def fits(expected: Any, found: Any, column: Column) -> bool:
    """Whether `found` equals an expected value, or satisfies an expected matcher."""
    match matcher(expected):
        case None:
            return same(expected, found, column)
        case ("$one_of", options):
            return any(fits(option, found, column) for option in options)
        case ("$between", (low, high)):
            return _is_between(found, low, high, column)
        case ("$contains", facts):
            text = found if isinstance(found, str) else "" if found is None else to_json(found).decode()
            return all(mentions(text, fact) and not rivals_in(text, fact) for fact in map(Fact.model_validate, facts))
        case (name, _):
            return name == "$any"
    return False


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
    read: Any = Decimal if numeric else partial(comparable, column=column) if column.type == "datetime" else str
    try:
        return bool(read(str(low)) <= read(str(found)) <= read(str(high)))
    except (InvalidOperation, ValueError, TypeError):
        return False
