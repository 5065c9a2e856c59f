"""Running a task file's query on a seed: it can only read, and its time and result are bounded."""

import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import Any

from twentyfold_core.base import Row
from twentyfold_core.rules import Table
from twentyfold_servers.sqlite.codec import to_portable
from twentyfold_servers.sqlite.statements import quoted

MAX_ROWS = 100_000
MAX_CHARACTERS = 64 * 2**20
MAX_SECONDS = 60
TOO_SLOW = f"it took more than {MAX_SECONDS} seconds."


def bounded(columns: Sequence[str], found: Iterable[Sequence[Any]]) -> list[Row]:
    """A result as rows. Raises ValueError as soon as it is past a limit."""
    for name in (name for name, count in Counter(columns).items() if count > 1):
        raise ValueError(f"two of its columns are named {name}. Rename one with AS.")
    rows: list[Row] = []
    characters, deadline = 0, time.monotonic() + MAX_SECONDS
    for values in found:
        rows.append(dict(zip(columns, values, strict=True)))
        characters += sum(len(str(value)) for value in values)
        if len(rows) > MAX_ROWS or characters > MAX_CHARACTERS:
            limits = f"{MAX_ROWS:,} rows or {MAX_CHARACTERS // 2**20} MiB"
            raise ValueError(f"its result is past the limit of {limits}. Narrow it with WHERE, or select less.")
        if time.monotonic() > deadline:
            raise ValueError(TOO_SLOW)
    return rows


def select(db: sqlite3.Connection, sql: str, convert: Callable[[Any, str], Any]) -> list[Row]:
    """`convert` takes a value and its column's declared type. The connection is for no other use afterwards."""
    deadline = time.monotonic() + MAX_SECONDS
    db.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
    db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_CHARACTERS)
    try:
        # Only a SELECT can be a view, and only a view tells which types its columns were declared with.
        db.execute(f"CREATE TEMP VIEW twentyfold_query AS {sql}")
        types = [declared for (declared,) in db.execute("SELECT type FROM pragma_table_info('twentyfold_query')")]
        db.execute("PRAGMA query_only = ON")
        cursor = db.execute(sql)
        found = (
            [convert(value, kind) if kind else _worked_out(value) for value, kind in zip(row, types, strict=True)]
            for row in cursor
        )
        return bounded([column[0] for column in cursor.description], found)
    except sqlite3.Error as error:
        raise ValueError(TOO_SLOW if time.monotonic() > deadline else f"{str(error).rstrip('.')}.") from None


def _worked_out(value: Any) -> Any:
    """In floating point, 19.90 - 4.50 is a little under 15.40."""
    return float(f"{round(value, 9):.15g}") if isinstance(value, float) else value


def select_from_seed(path: Path, tables: Mapping[str, Table], sql: str) -> list[Row]:
    """On a seed file of our own. The query sees money as amounts, though the file holds cents."""

    def convert(value: Any, declared: str) -> Any:
        kind: Any = declared.lower()
        if value is None or kind == "blob":
            return value
        return Decimal(f"{value:.2f}") if kind == "money" else to_portable(value, kind)

    with closing(sqlite3.connect("", isolation_level=None)) as db:
        db.execute("ATTACH ? AS seed", (str(path),))
        for name, table in tables.items():
            kinds = {quoted(title): column.type for title, column in table.columns.items()}
            columns = [title if kind == "any" else f"{title} {kind}" for title, kind in kinds.items()]
            values = [f"{title} / 100.0" if kind == "money" else title for title, kind in kinds.items()]
            db.execute(f"CREATE TABLE main.{quoted(name)} ({', '.join(columns)})")
            db.execute(f"INSERT INTO main.{quoted(name)} SELECT {', '.join(values)} FROM seed.{quoted(name)}")
            links = [title for title, column in table.columns.items() if column.references or title in table.key]
            for title in links:
                db.execute(f"CREATE INDEX main.{quoted(f'{name} by {title}')} ON {quoted(name)} ({quoted(title)})")
        db.execute("DETACH seed")
        return select(db, sql, convert)
