"""Copies of a SQLite seed, as files."""

import itertools
import json
import re
import shutil
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from twentyfold_core.errors import DomainBug
from twentyfold_core.rules import ColumnType
from twentyfold_servers.files.documents import FileValueError, Text, read_text, reading
from twentyfold_servers.outside.database.base import (
    LOCK_SECONDS,
    MAX_ROWS,
    Collision,
    Database,
    Reflection,
    Unreadable,
)
from twentyfold_servers.outside.database.raw import RAW, from_json, raw_of
from twentyfold_servers.outside.database.sqlite_schema import never_reuse_ids, reflect, search_indexes, stored_tables
from twentyfold_servers.sqlite.seed_files import MAX_SEED_BYTES
from twentyfold_servers.sqlite.statements import quoted

_OUR_FAULTS = (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL, sqlite3.SQLITE_NOMEM, sqlite3.SQLITE_CANTOPEN)


class SqliteSeed:
    """Makes copies of a SQLite file, or of the database that a .sql script builds."""

    def __init__(self, source: Path, scratch: Path, setting: Text) -> None:
        self._scratch, self._numbers = scratch, itertools.count(1)
        self._template = scratch / "seed"
        if not source.is_file():
            raise FileValueError(
                f"seed: there is no file {source}. Give a SQLite file, a .sql file or a postgresql:// URL.", setting
            )
        if source.stat().st_size > MAX_SEED_BYTES:
            raise FileValueError(f"seed: {source} is larger than the limit of {MAX_SEED_BYTES // 2**20} MiB.", setting)
        is_script = source.suffix.lower() == ".sql"
        with reading(source):
            # Even a reader may write beside a database, so SQLite never opens the user's file.
            for ending in () if is_script else ("", "-wal", "-journal"):
                if (part := Path(f"{source.resolve()}{ending}")).exists():
                    shutil.copyfile(part, f"{self._template}{ending}")
            try:
                with closing(sqlite3.connect(self._template, isolation_level=None)) as db:
                    db.execute("PRAGMA synchronous = OFF")
                    if is_script:
                        _run_script(db, read_text(source, MAX_SEED_BYTES))
                    never_reuse_ids(db)
            except sqlite3.Error as error:
                raise FileValueError(f"cannot read it as SQLite: {error}.") from None

    def copy(self) -> Database:
        path = self._scratch / str(next(self._numbers)) / "database.db"
        path.parent.mkdir()
        shutil.copyfile(self._template, path)
        return SqliteCopy(path)


def _run_script(db: sqlite3.Connection, script: str) -> None:
    start = 0
    for end in [*(found.end() for found in re.finditer(";", script)), len(script)]:
        statement = script[start:end]
        if end == len(script) or sqlite3.complete_statement(statement):
            try:
                db.execute(statement)
            except sqlite3.Error as error:
                first = start + len(statement) - len(statement.lstrip())
                raise FileValueError(f"{error}.", line=script.count("\n", 0, first) + 1) from None
            start = end
    db.commit()


def _text(stored: bytes) -> str | bytes:
    try:
        return stored.decode()
    except UnicodeDecodeError:
        return stored


class SqliteCopy(Database):
    """One session's SQLite file."""

    mark = "?"

    def __init__(self, path: Path) -> None:
        self._path, self.location, self.name = path, str(path), path.name

    @contextmanager
    def _open(self, begin: str) -> Iterator[None]:
        # Afresh each time, so that we hold no lock while the server works, and see a file that it has replaced.
        with closing(sqlite3.connect(self._path, timeout=LOCK_SECONDS, isolation_level=None)) as self._db:
            self._db.text_factory = _text
            self._db.executescript(f"PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF; {begin}")
            yield
            self._db.commit()

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            with self._open("BEGIN"):
                yield
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _OUR_FAULTS:
                raise DomainBug(f"Cannot read the session's database: {error}.") from None
            raise Unreadable(str(error)) from None
        except UnicodeDecodeError as error:
            raise Unreadable(str(error)) from None

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            with self._open("BEGIN IMMEDIATE"):
                # What a trigger wrote is in the journal already, unless it wrote to a search index.
                indexes = search_indexes(self._db)
                found = self.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'")
                triggers = {name: sql for name, sql in found if not any(index in sql for index in indexes)}
                for name in triggers:
                    self.execute(f"DROP TRIGGER {quoted(name)}")
                yield
                for sql in triggers.values():
                    self.execute(sql)
        except sqlite3.Error as error:
            raise DomainBug(f"Cannot write the session's rows: {error}.") from None

    def execute(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        try:
            return self._db.execute(sql, values).fetchall()
        except sqlite3.IntegrityError as error:
            raise Collision(f"{error}.") from None

    def reflect(self) -> Reflection:
        return reflect(self._db, self.portable)

    def definitions(self) -> dict[str, str]:
        found = self.execute(
            "SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL AND name NOT GLOB 'sqlite_*'"
        )
        # Renaming a table and renaming it back puts its name in quotes.
        return {f"{kind} {name}": str(sql).replace('"', "") for kind, name, sql in found}

    def columns(self) -> dict[str, list[str]]:
        sql = "SELECT name FROM pragma_table_info(?)"
        return {table: [name for (name,) in self.execute(sql, (table,))] for table in stored_tables(self._db)}

    def select(self, table: str, columns: Mapping[str, ColumnType | None]) -> list[tuple[Any, ...]]:
        names = ", ".join(quoted(name) if kind else "NULL" for name, kind in columns.items())
        return self.execute(f"SELECT {names} FROM {quoted(table)} NOT INDEXED LIMIT {MAX_ROWS + 1}")

    def portable(self, value: Any, kind: ColumnType) -> Any:
        """Any column can hold any value, so one that does not fit its type is kept as it is."""
        if isinstance(value, bytes):
            return value.hex() if kind == "blob" else {"$bytes": value.hex()}
        if kind == "json" and isinstance(value, str):
            return from_json(value)
        if kind == "blob" and value is not None:
            return {RAW: value}
        return bool(value) if kind == "boolean" and value in (0, 1) else value

    def native(self, value: Any, kind: ColumnType) -> Any:
        if isinstance(value, dict) and value.keys() == {"$bytes"}:
            with suppress(TypeError, ValueError):
                return bytes.fromhex(value["$bytes"])
        if value is None or raw_of(value) is not None:
            return raw_of(value)
        if kind == "json" or isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        return bytes.fromhex(value) if kind == "blob" else value

    def counters(self) -> dict[str, int]:
        if not self.execute("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_sequence'"):
            return {}
        return dict(self.execute("SELECT name, CAST(seq AS INTEGER) FROM sqlite_sequence WHERE seq NOT NULL"))

    def set_counter(self, name: str, last: int) -> None:
        self.delete("sqlite_sequence", {"name": name})
        self.insert("sqlite_sequence", {"name": name, "seq": last})

    def drop(self) -> None:
        shutil.rmtree(self._path.parent, ignore_errors=True)
