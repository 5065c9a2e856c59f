"""Parsing names and values from a file by the table's column types."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Any

from twentyfold_core.base import Row
from twentyfold_core.errors import unknown
from twentyfold_core.rules import Column, Table
from twentyfold_servers.files.documents import FileValueError, Text, is_null, natural
from twentyfold_servers.files.notation import Notation, read_time, refuse_doubtful_point

_TRUTH = dict.fromkeys(("true", "yes", "y", "t", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "f", "off", "0"), False
)
_NUMBERS = ("integer", "float", "decimal", "money")
_ALONE = Notation()


@lru_cache(maxsize=4096)
def _folded(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def known_as(name: str, known: Collection[str]) -> str | None:
    """The one known name that differs at most in letter case, spaces, hyphens and underscores."""
    if name in known:
        return str(name)
    alike = [other for other in known if _folded(other) == _folded(name)]
    return alike[0] if len(alike) == 1 else None


class UnknownName(FileValueError):
    """A key of a mapping that is none of those `known` there."""

    def __init__(self, message: str, name: str, known: Collection[str], *sources: object) -> None:
        super().__init__(message, name, *sources)
        self.name, self.known = name, known


def resolve(kind: str, name: Any, known: Collection[str], *sources: object) -> str:
    """The known name that a typed one stands for, or an error that suggests others."""
    if not isinstance(name, str):
        raise FileValueError(f"the name of a {kind} belongs here.", name, *sources)
    if (found := known_as(name, known)) is None:
        raise FileValueError(unknown(kind, str(name), known), name, *sources)
    return found


def named(kind: str, given: Any, known: Collection[str], *sources: object) -> dict[str, Any]:
    """A mapping with each key resolved."""
    if not isinstance(given, dict):
        raise FileValueError(f"a mapping of {kind}s to values belongs here.", given, *sources)
    fields = {}
    for name, value in given.items():
        if (found := known_as(name, known)) is None:
            cut = isinstance(value, Text) and not value and (" " in name or name[:1].isdigit())
            hint = " Inside { }, put text that holds a comma in quotes." if cut else ""
            raise UnknownName(unknown(kind, str(name), known) + hint, name, known, *sources)
        if found in fields:
            raise FileValueError(f"the {kind} {found!r} is given twice.", name, *sources)
        fields[found] = value
    return fields


def notation_of(rows: Iterable[Mapping[str, Any]], table: Table) -> Notation:
    """How these rows write numbers and dates. Their column names must be resolved already."""
    numbers, dates = set(), set()
    for row in rows:
        for name, value in row.items():
            if isinstance(value, str) and (kind := table.columns[name].type) != "text":
                if kind in _NUMBERS:
                    numbers.add(value)
                elif kind in ("date", "datetime"):
                    dates.add(value)
    return Notation.of(numbers, dates)


def read_row(given: Any, table: Table, notation: Notation = _ALONE) -> Row:
    """A row of portable values, under the table's own column names."""
    row = {}
    for name, value in named("column", given, table.columns).items():
        try:
            row[name] = read_value(value, table.columns[name], notation)
        except ValueError as error:
            raise FileValueError(f"{name}: {error}", value, given) from None
    return row


def read_value(value: Any, column: Column, notation: Notation = _ALONE) -> Any:
    """A portable value. Raises ValueError."""
    if is_null(value):
        return None
    if column.type in ("json", "any"):
        return natural(value)
    if isinstance(value, dict | list):
        raise ValueError(f"one {column.type} value belongs here. Put text that starts with {{ or [ in quotes.")
    text = str(value).lower() if isinstance(value, bool) else str(value)
    match column.type:
        case "text":
            if column.choices and (choice := known_as(text, column.choices)) is None:
                raise ValueError(unknown("value", text, column.choices))
            return choice if column.choices else text
        case "boolean":
            if (truth := _TRUTH.get(text.strip().lower())) is None:
                raise ValueError(f"{text[:60]!r} is neither true nor false.")
            return truth
        case "date":
            return notation.date(text).isoformat()
        case "datetime":
            return notation.datetime(text).isoformat()
        case "time":
            return read_time(text).isoformat()
        case "blob":
            try:
                return bytes.fromhex(text).hex()
            except ValueError:
                raise ValueError("bytes are written in hexadecimal.") from None
        case "float" if isinstance(value, float):
            return value
    # A number that JSON or SQLite holds has no thousands separator.
    machine = not isinstance(value, str) or (isinstance(value, Text) and not value.line)
    if isinstance(value, Text) and value.bare and not machine and notation.point == ",":
        # A spreadsheet keeps to one notation, but YAML is typed, and one stray 3,50 must not make 1.250 a thousand.
        refuse_doubtful_point(text)
    return _number(text, column, Notation(".") if machine else notation)


def _number(text: str, column: Column, notation: Notation) -> Any:
    places = {"integer": 0, "money": 2}.get(column.type)
    number = notation.number(text, places)
    if column.type == "float" and math.isinf(number):
        raise ValueError(f"{text[:60]!r} is too large.")
    if places is None:
        return float(number) if column.type == "float" else format(number, "f")
    if not -(2**63) <= number.scaleb(places) < 2**63:
        raise ValueError(f"{text[:60]!r} is too large.")
    if number != (exact := number.quantize(Decimal(1).scaleb(-places))):
        raise ValueError(f"{text!r} is not a whole number{' of cents' if places else ''}.")
    return format(exact + 0, "f") if places else int(exact)
