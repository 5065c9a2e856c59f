"""The single values inside JSON: finding them, changing them, and looking for them in text."""

import re
from collections.abc import Callable, Iterator
from datetime import date
from typing import Any

from twentyfold_core.matchers.spelling import mentions
from twentyfold_core.task import Fact
from twentyfold_core.values import Path

NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?")
DATE = re.compile(r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)\S*)?")
TIME = re.compile(r"([01]\d|2[0-3]):[0-5]\d(?::\d\d)?")


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Each single value but null, with its path."""
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*path, step))
    elif value is not None:
        yield path, value


def mapped(value: Any, change: Callable[[Path, Any], Any], path: Path = ()) -> Any:
    """A copy with each single value passed through `change`."""
    if isinstance(value, dict):
        return {name: mapped(inner, change, (*path, name)) for name, inner in value.items()}
    if isinstance(value, list):
        return [mapped(inner, change, (*path, index)) for index, inner in enumerate(value)]
    return change(path, value)


def name_of(path: Path) -> str:
    """The name of the innermost field."""
    return next((step for step in reversed(path) if isinstance(step, str)), "")


def dotted(path: Path) -> str:
    """The path as people write it, such as `items[0].price`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(".")


def is_day(text: str) -> bool:
    """Whether the text is a real ISO date, with or without a time."""
    try:
        return bool(DATE.fullmatch(text) and date.fromisoformat(text[:10]))
    except ValueError:
        return False


def says(text: str, value: Any) -> bool:
    """Whether the text gives a value of no declared kind, in any usual spelling."""
    spelt = str(value)
    if NUMBER.fullmatch(spelt):
        return any(mentions(text, Fact(kind=kind, value=spelt)) for kind in ("amount", "number", "id"))
    if is_day(spelt):
        return mentions(text, Fact(kind="date", value=spelt[:10])) and (not spelt[11:] or says(text, spelt[11:16]))
    if TIME.fullmatch(spelt):
        return mentions(text, Fact(kind="time", value=spelt))
    return mentions(text, Fact(kind="text", value=spelt)) or mentions(text, Fact(kind="id", value=spelt))
