"""Counts, lists and JSON values as text for people: no quotes or escapes, and long texts with their line breaks."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from twentyfold_core.session import UserCall
from twentyfold_core.values import matcher

_LINE = 110
_MAX_DEPTH = 12


def cut(text: str, limit: int | None) -> str:
    """Text of at most about `limit` characters."""
    return text if limit is None or len(text) <= limit else f"{text[:limit]}…"


def plural(count: int, noun: str) -> str:
    """A count with its noun, such as "1 task" or "1,200 tasks"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def user_call(call: UserCall) -> str:
    """What the user did with a tool of their own, and what they saw."""
    return f"the user ran {call.tool}({inline(call.arguments)}) -> {call.result}"


def first_few(names: Sequence[str]) -> str:
    """The first five names, and how many more there are."""
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")


def inline(value: Any, *, nested: bool = False) -> str:
    """A value on one line, as far as its own texts allow. A matcher is put in words."""
    match matcher(value):
        case ("$one_of", list(options)):
            return " or ".join(inline(option, nested=True) for option in options)
        case ("$between", [low, high]):
            return f"{inline(low)} to {inline(high)}"
        case ("$contains", list(facts)):
            return "text with " + ", ".join(inline(f.get("value") if isinstance(f, dict) else f) for f in facts)
        case ("$any", _):
            return "anything"
        case ("$is_set", _):
            return "a value"
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{name}={inline(inner, nested=True)}" for name, inner in value.items())
        return f"{{{pairs}}}" if nested else pairs
    if isinstance(value, list):
        return f"[{', '.join(inline(inner, nested=True) for inner in value)}]"
    # Quotes show a text that is empty or has spaces at its ends.
    is_plain = isinstance(value, str) and value and value == value.strip()
    return value if is_plain else json.dumps(value, ensure_ascii=False)


def outline(value: Any) -> str:
    """A tool's result as indented lines. Text that holds JSON, as some servers return, is read as JSON."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return value if isinstance(value, str) else "\n".join(_lines(value, 0))


def _lines(value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, str) and "\n" in value:
        yield from value.strip().splitlines()
    elif depth > _MAX_DEPTH:
        yield json.dumps(value, ensure_ascii=False)
    elif isinstance(value, Mapping) and value:
        for name, inner in value.items():
            lines = list(_lines(inner, depth + 1))
            if len(lines) == 1 and not (inner and isinstance(inner, Mapping)) and not lines[0].startswith("- "):
                yield f"{name}: {lines[0]}"
            else:
                yield f"{name}:"
                yield from (f"  {line}" for line in lines)
    elif isinstance(value, list) and any(isinstance(inner, Mapping | list) for inner in value):
        for inner in value:
            lines = list(_lines(inner, depth + 1))
            is_flat = isinstance(inner, Mapping) and len(lines) == len(inner)
            if is_flat and sum(len(line) + 2 for line in lines) <= _LINE:
                lines = [", ".join(lines)]
            yield from (f"{'  ' if place else '- '}{line}" for place, line in enumerate(lines))
    else:
        yield inline(value, nested=True)
