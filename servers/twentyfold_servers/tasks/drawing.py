"""A task's `for_each`: which rows of the seed it is made for, and the name that each gives its task."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from twentyfold_core.base import Row, digest
from twentyfold_core.values import portable
from twentyfold_servers.backend import Backend
from twentyfold_servers.files.cells import known_as, resolve
from twentyfold_servers.files.documents import Fields, FileValueError, within
from twentyfold_servers.files.shapes import conform
from twentyfold_servers.sqlite.selecting import bounded
from twentyfold_servers.tasks.filling import columns_used
from twentyfold_servers.tasks.schema import inlined_schema

MAX_TASKS = 1000
"""From one file."""
_SHOWN = ("user", "rows", "now", "services", "setup", "later")
"""The parts of a task file that make a difference to the agent."""
_PLAIN_KEY = re.compile(r"[A-Za-z0-9][A-Za-z0-9._+-]{0,23}")
_DAY = "'(?:today|yesterday|tomorrow)'"
_TIME_TEXT = rf"'now'|{_DAY}::|\b(?:date|timestamp|timestamptz)\s+{_DAY}"
_NOT_CODE = re.compile(rf"""(--[^\n]*|/\*.*?\*/)|({_TIME_TEXT})|"[^"]*"|'[^']*'""", re.DOTALL | re.IGNORECASE)
"""A comment, a text that names the time, or anything else in quotes."""
_SELECT = re.compile(r"[\s(]*(?:select|with|values)\b", re.IGNORECASE)
_CLOCK = re.compile(
    r"\b(?:now|\w+_timestamp(?<!to_timestamp)(?<!make_timestamp)|date|time|datetime|julianday|unixepoch|timeofday)"
    r"\s*\(\s*\)|\b(?:age|strftime)(?=\s*\([^,()]*\))"
    rf"|\b(?:current_(?:date|time|timestamp)|localtime|localtimestamp)\b|{_TIME_TEXT}",
    re.IGNORECASE,
)
_CHANCE = re.compile(r"\b(?:random|randomblob|gen_random_uuid)(?=\s*\()|\btablesample\b", re.IGNORECASE)


def drawn_rows(written: Any, name: str, domain: Backend) -> tuple[list[str], dict[str, tuple[str, Row]]]:
    """The names of the rows that are drawn, and by name every row with its key in words. Raises FileValueError.

    A row's name is the end of its task's id.
    """
    given = conform(written, inlined_schema("ForEach"), "it", keep=True)
    rows = _selected(given, domain)
    columns = list(rows[0])
    for other in given.get("join", ()):
        with within("join", other):
            rows = _joined(rows, _selected(other, domain))
    with within("key", given.get("key"), given):
        key = [resolve("column", column, rows[0]) for column in given.get("key") or columns[:1]]
        by_name = _by_name(rows, key)
    size = given.get("sample")
    if size is not None and not 1 <= size <= MAX_TASKS:
        raise FileValueError(f"sample: give a number from 1 to {MAX_TASKS:,}.", written.get("sample"), written)
    if size is None and len(rows) > MAX_TASKS:
        raise FileValueError(
            f"query: it finds {len(rows):,} rows, and a file makes at most {MAX_TASKS:,} tasks. Add `sample: 20`.",
            given["query"],
        )
    # Each row has a rank of its own, so a row that comes or goes changes at most one task of a sample.
    ranked = sorted(by_name, key=lambda row_name: digest(domain.draw, name, row_name))
    return sorted(ranked[:size]), by_name


def require_told_apart(rows: Sequence[tuple[str, Row]], document: Fields) -> None:
    """Two rows that look the same to the agent must end the same, or it could only guess. Raises ValueError."""
    shown = columns_used([part for name, part in document.items() if known_as(name, _SHOWN)], rows[0][1])
    expected = columns_used([part for name, part in document.items() if known_as(name, ("expect",))], rows[0][1])
    seen: dict[tuple[str | None, ...], tuple[str, Row]] = {}
    for words, row in rows:
        other_words, other = seen.setdefault(_spelt(row, shown), (words, row))
        if _spelt(row, expected) != _spelt(other, expected):
            raise ValueError(
                f"the user says the same for the row whose {other_words} and the one whose {words}, but they expect "
                "different things. Give the user a column that tells them apart, or leave such rows out."
            )


def _selected(given: Fields, domain: Backend) -> list[Row]:
    with within("database", given):
        database = resolve("database", given.get("database") or domain.rules.home, domain.rules.databases)
    sql = given["query"]
    with within("query", sql):
        code = _NOT_CODE.sub(lambda found: " " if found[1] else found[2] or "''", sql)
        if not _SELECT.match(code):
            raise ValueError("it must be one SELECT, since it can only read.")
        # Each worker, and a run that resumes, must find the same rows.
        if found := _CLOCK.search(code):
            raise ValueError(
                f"{found[0]} reads the wall clock. For the task's, write '{{{{$now}}}}' or '{{{{$today}}}}'."
            )
        if found := _CHANCE.search(code):
            raise ValueError(f"{found[0]} gives other rows each time. To draw some, add `sample: 20`.")
        rows = domain.query_seed(str(sql), database)
        if not rows:
            raise ValueError(f"it finds no rows in the seed of {database}, so there would be no task.")
        # A view or a function can hide what the query's own text would have shown.
        if Counter(map(repr, rows)) != Counter(map(repr, domain.query_seed(str(sql), database))):
            raise ValueError("it gives other rows each time. Leave out what is random or reads the wall clock.")
    return rows


def _joined(rows: list[Row], others: list[Row]) -> list[Row]:
    """Each row with each of the others that agrees with it in the columns that they share. Raises ValueError."""
    shared = [column for column in others[0] if column in rows[0]]
    if not shared:
        raise ValueError(f"its query needs a column to join on, named as one of these: {', '.join(rows[0])}.")
    matches = defaultdict(list)
    for other in others:
        if all(other[column] is not None for column in shared):
            matches[_spelt(other, shared)].append(other)
    pairs = ((row, other) for row in rows for other in matches.get(_spelt(row, shared), ()))
    joined = bounded(list(others[0] | rows[0]), (list((other | row).values()) for row, other in pairs))
    if not joined:
        raise ValueError(f"none of its rows has the same {' and '.join(shared)} as a row before it.")
    return joined


def _spelt(row: Row, columns: list[str]) -> tuple[str | None, ...]:
    """As text, since one database's integer or UUID is another's text."""
    return tuple(None if row[column] is None else str(portable(row[column])) for column in columns)


def _by_name(rows: list[Row], key: list[str]) -> dict[str, tuple[str, Row]]:
    named: dict[str, tuple[str, Row]] = {}
    for row in rows:
        values = _spelt(row, key)
        words = " and ".join(f"{column} is {(value or 'null')[:60]}" for column, value in zip(key, values, strict=True))
        is_plain = len(values) == 1 and _PLAIN_KEY.fullmatch(values[0] or "")
        name = str(values[0]) if is_plain else digest(values)[:12]
        if None in values or name in named:
            fault = "a row" if None in values else "more than one row"
            raise ValueError(f"in {fault}, {words}. Give `key` the columns that tell the rows apart.")
        named[name] = words, row
    return named
