"""Stored values that their column's type cannot express. They stay apart from every value that it can."""

import json
from typing import Any

from pydantic_core import from_json as parse

RAW = "$raw"
_MAX_DEPTH = 32


def raw_of(value: Any) -> Any:
    """What an escaped value holds, or None."""
    return value[RAW] if isinstance(value, dict) and value.keys() == {RAW} else None


def from_json(text: str) -> Any:
    """The value of a JSON text, or the text escaped as raw if a journal could not hold that value."""
    try:
        value = parse(text, allow_inf_nan=False)
        json.dumps(value, allow_nan=False)
    except ValueError:
        return {RAW: text}
    # JSON's null is not SQL's.
    return {RAW: text} if value is None or raw_of(value) is not None or _is_deep(value, 0) else value


def _is_deep(value: Any, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return depth >= _MAX_DEPTH or any(_is_deep(item, depth + 1) for item in inner)
