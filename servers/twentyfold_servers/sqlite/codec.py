"""Between what SQLite stores and the portable values of journals, seeds and tasks. Only spellings are lost."""

import json
from collections.abc import Callable
from datetime import datetime, time
from decimal import Decimal
from typing import Any

from twentyfold_core.rules import ColumnType


def _cents(amount: Any) -> int:
    scaled = Decimal(str(amount)).scaleb(2)
    if scaled != int(scaled):
        raise ValueError(f"{amount} is not a whole number of cents")
    return int(scaled)


def _any_out(value: Any) -> Any:
    return {"$bytes": value.hex()} if isinstance(value, bytes) else value


def _any_in(value: Any) -> Any:
    match value:
        case {"$bytes": str(digits)}:
            return bytes.fromhex(digits)
        case {"$raw": raw}:
            return raw
    return json.dumps(value) if isinstance(value, dict | list) else value


# Dates and times are stored as SQLAlchemy spells them, since SQL compares them as text.
_OUT: dict[ColumnType, Callable[[Any], Any]] = {
    "money": lambda value: format(Decimal(value).scaleb(-2), "f"),
    "boolean": lambda value: bool(value) if value in (0, 1) else value,
    "datetime": lambda value: datetime.fromisoformat(value).isoformat(),
    "time": lambda value: time.fromisoformat(value).isoformat(),
    "json": lambda value: json.loads(value) if isinstance(value, str) else value,
    "blob": lambda value: value.hex(),
}
_IN: dict[ColumnType, Callable[[Any], Any]] = {
    "money": _cents,
    "datetime": lambda value: datetime.fromisoformat(value).isoformat(" ", "microseconds"),
    "time": lambda value: time.fromisoformat(value).isoformat("microseconds"),
    "json": json.dumps,
    "blob": bytes.fromhex,
}


def to_portable(value: Any, kind: ColumnType) -> Any:
    """A stored value as a journal holds it."""
    return None if value is None else _OUT.get(kind, _any_out)(value)


def to_native(value: Any, kind: ColumnType) -> Any:
    """A journal's value as SQLite stores it."""
    try:
        return None if value is None else _IN.get(kind, _any_in)(value)
    except (ValueError, TypeError):
        if kind == "money":
            raise
        # An outside server's column may hold what its type cannot.
        return _any_in(value)
