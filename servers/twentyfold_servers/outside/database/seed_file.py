"""The seed as a run keeps it, and its hash. Both are made a row at a time."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from twentyfold_core.base import digest
from twentyfold_core.folders import cache_folder
from twentyfold_core.whole_files import replacing
from twentyfold_servers.backend import Seed
from twentyfold_servers.outside.database.base import Values
from twentyfold_servers.outside.database.multisets import checksum
from twentyfold_servers.outside.database.state_reader import StateReader
from twentyfold_servers.outside.database.states import encoded
from twentyfold_servers.sqlite.codec import to_native
from twentyfold_servers.sqlite.statements import quoted

_SORTED_ROWS = 200_000
"""Up to this many rows, the hash is of their sorted text. Stored task versions depend on that."""
_AS_STORED = {"text": str, "integer": int, "date": str, "decimal": str}
"""For these kinds of column, a stored value of this type goes into the file as it is."""


def seed_as_sqlite(reader: StateReader) -> Seed:
    """The seed's rows in SQLite tables with keys and no other constraint, so that any journal can be applied to it."""
    sums, count = {}, 0
    for table in reader.tables:
        with reader.stored_rows(table) as stored:
            sums[table] = checksum(stored)
        count += sums[table][0]
    key = digest(reader.definitions, sums, reader.counters) if count > _SORTED_ROWS else _sorted_digest(reader)
    path = cache_folder() / f"{digest('outside', key)}.db"
    if not path.exists():
        with replacing(path) as partial:
            _write(reader, partial)
    return Seed(key, path)


def _sorted_digest(reader: StateReader) -> str:
    """`digest(definitions, {table: its sorted rows}, counters)`, with the sorting done in a temporary database."""
    found = hashlib.sha256()

    def add(value: Any, before: str) -> None:
        found.update(f"{before}{json.dumps(value, sort_keys=True, separators=(',', ':'))}".encode())

    add(reader.definitions, "[")
    with closing(sqlite3.connect("")) as db:
        db.execute("CREATE TABLE sorting (text)")
        for number, table in enumerate(sorted(reader.tables)):
            with reader.stored_rows(table) as stored:
                db.executemany("INSERT INTO sorting VALUES (?)", ((encoded(reader.row(table, v)),) for v in stored))
            add(table, "]," if number else ",{")
            found.update(b":[")
            for place, (text,) in enumerate(db.execute("SELECT text FROM sorting ORDER BY text")):
                add(text, "," if place else "")
            db.execute("DELETE FROM sorting")
    add(reader.counters, "]},")
    found.update(b"]")
    return found.hexdigest()[:32]


def _write(reader: StateReader, path: Path) -> None:
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA synchronous = OFF")
        for name, table in reader.tables.items():
            # With no declared type, SQLite stores each value as it is given.
            parts = [*map(quoted, table.columns)]
            parts += [f"PRIMARY KEY ({', '.join(map(quoted, table.key))})"] if table.key else []
            db.execute(f"CREATE TABLE {quoted(name)} ({', '.join(parts)})")
            marks = ", ".join("?" * len(table.columns))
            with reader.stored_rows(name) as stored:
                db.executemany(f"INSERT INTO {quoted(name)} VALUES ({marks})", _converted(reader, name, stored))
        db.commit()


def _converted(reader: StateReader, table: str, stored: Iterable[Values]) -> Iterator[list[Any]]:
    kinds = [(column.type, _AS_STORED.get(column.type)) for column in reader.tables[table].columns.values()]
    for values in stored:
        yield [
            value if type(value) is plain else to_native(reader.portable(value, kind), kind)
            for value, (kind, plain) in zip(values, kinds, strict=True)
        ]
