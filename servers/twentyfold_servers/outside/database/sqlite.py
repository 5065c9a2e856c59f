"""One copy of a SQLite seed. Changes are found, and undone, page by page."""

import json
import shutil
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from twentyfold_core.base import Row
from twentyfold_core.errors import DomainBug
from twentyfold_core.rules import ColumnType
from twentyfold_servers.outside.clock.sqlite import stop_clock
from twentyfold_servers.outside.database.base import (
    LOCK_SECONDS,
    MAX_CHANGES,
    Address,
    Collision,
    Columns,
    Database,
    Reflection,
    Unreadable,
    Values,
)
from twentyfold_servers.outside.database.raw import RAW, from_json, raw_of
from twentyfold_servers.outside.database.sqlite_pages import Pages
from twentyfold_servers.outside.database.sqlite_schema import declared_kind, reflect, search_indexes, stored_tables
from twentyfold_servers.outside.database.sqlite_seed import TABLES, SqliteSeed, stamp, stamped, stored_key
from twentyfold_servers.sqlite.selecting import select
from twentyfold_servers.sqlite.statements import quoted

_OUR_FAULTS = (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL, sqlite3.SQLITE_NOMEM, sqlite3.SQLITE_CANTOPEN)


def sqlite_copy(seed: SqliteSeed) -> Database:
    """A new copy. Raises DomainBug."""
    try:
        return SqliteCopy(seed, seed.new_file())
    except sqlite3.Error as error:
        raise DomainBug(f"Cannot copy the seed: {error}.") from None


def _data_version(db: sqlite3.Connection) -> list[Any]:
    """It changes when another connection commits."""
    return db.execute("PRAGMA data_version").fetchall()


def _empty_log(db: sqlite3.Connection) -> bool:
    ((is_busy, _, _),) = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    return not is_busy


def _text(stored: bytes) -> str | bytes:
    try:
        return stored.decode()
    except UnicodeDecodeError:
        return stored


class SqliteCopy(Database):
    """One session's SQLite file.

    A very large one is in WAL mode, and we keep a read of it open from before the first write. SQLite then cannot
    move a page from the log into the file, so the log lists every page that was written.
    """

    mark = "?"

    def __init__(self, seed: SqliteSeed, path: Path) -> None:
        super().__init__()
        self._seed, self._path, self.location, self.name = seed, path, str(path), path.name
        self._now = seed.now
        # Closing any descriptor of a file drops this process's locks on it, so this one outlives each connection.
        self._file = path.open("r+b", buffering=0)
        self._holder: sqlite3.Connection | None = None
        self.is_large = seed.is_large
        self._is_trusted, self._lock = True, threading.RLock()
        if seed.is_logged:
            self._hold(self._connect())

    def _connect(self, timeout: float = LOCK_SECONDS) -> sqlite3.Connection:
        return sqlite3.connect(self._path, timeout=timeout, isolation_level=None, check_same_thread=False)

    def _hold(self, db: sqlite3.Connection) -> None:
        self._holder = db
        db.execute("PRAGMA synchronous = OFF")
        db.execute("BEGIN")
        db.execute("PRAGMA schema_version").fetchall()
        self._stamp = stamped(self._path)

    @contextmanager
    def _open(self, begin: str) -> Iterator[None]:
        # Afresh each time, so that we block no writer while the server works, and see a file that it has replaced.
        with self._claimed(), closing(self._connect()) as self._db:
            self._db.text_factory = _text
            self._db.executescript(f"PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF; {begin}")
            yield
            self._db.commit()

    @contextmanager
    def _pages(self) -> Iterator[tuple[Pages, set[int] | None]]:
        """The copy's pages, and those that may differ from the template's. None if that could be any of them."""
        template = self._seed.template().pages
        with ExitStack() as files:
            log = None
            with suppress(FileNotFoundError):
                log = files.enter_context(open(f"{self._path}-wal", "rb", buffering=0))
            pages = Pages(self._file, log)
            if self._holder is not None:
                self._is_trusted &= log is not None and self._path.exists() and stamp(self._path) == self._stamp
            else:
                self._is_trusted &= pages.size == template.size
            if not self._is_trusted:
                yield pages, None
            else:
                yield pages, {*pages.logged, *(() if self._holder else pages.unlike(template))}

    @contextmanager
    def _claimed(self) -> Iterator[None]:
        with self._lock:
            if self._file.closed:
                raise DomainBug("The domain was closed.")
            # Some servers save by replacing the file.
            if self._holder is None and self._path.exists():
                self._file, replaced = self._path.open("r+b", buffering=0), self._file
                replaced.close()
            yield

    def touched(self) -> dict[str, Collection[Address] | None]:
        now = {name: (root, sql) for name, root, sql in self.execute(TABLES)}
        template, seeded = self._seed.template(), self._seed.tables
        found: dict[str, Collection[Address] | None] = dict.fromkeys(seeded)
        with self._pages() as (pages, changed):
            if changed is None:
                return found
            changed = template.with_ancestors(changed)
            for name, (root, sql) in seeded.items():
                root_now, sql_now = now.get(name, (0, None))
                if root and sql_now == sql:
                    key_length = len(self._seed.keys[name])
                    found[name] = template.addresses(root, pages, root_now, changed, key_length, MAX_CHANGES)
        # A virtual table keeps its rows in tables whose names start with its own.
        for name, (root, sql) in seeded.items():
            parts = [] if root else [found[other] for other in seeded if other.startswith(f"{name}_")]
            if parts and now.get(name) == (root, sql) and all(part == set() for part in parts):
                found[name] = set()
        return found

    def undo(self, put_back: Callable[[], object], *, in_use: bool) -> bool:
        # A server may keep files of its own beside the database.
        if not in_use and any(not file.name.startswith(self.name) for file in self._path.parent.iterdir()):
            return False
        try:
            with self._claimed():
                return self._restore_pages()
        except sqlite3.Error:
            return False

    def _restore_pages(self) -> bool:
        template = self._seed.template().pages
        with closing(self._connect(timeout=0)) as db:
            db.execute("PRAGMA synchronous = OFF")
            version = _data_version(db)
            with self._pages() as (_, changed):
                if not changed:
                    return changed is not None
            if self._holder is not None:
                self._holder.close()
            if not _empty_log(db):
                return False
            db.execute("BEGIN EXCLUSIVE")
            if _data_version(db) != version:
                return False
            ((cookie,),) = db.execute("PRAGMA schema_version").fetchall()
            header, first = Pages(self._file)[1], bytearray(template[1])
            # The journal mode stays, and the change counter never goes back: a connection's cache depends on both.
            for kept in (slice(18, 20), slice(24, 28), slice(92, 96)):
                first[kept] = header[kept]
            for number in {1, *changed}:
                if number <= template.count:
                    self._file.seek((number - 1) * template.size)
                    self._file.write(first if number == 1 else template[number])
            self._file.truncate(template.count * template.size)
            following = self._connect(timeout=0)
        with ExitStack() as unless_held:
            unless_held.callback(following.close)
            following.execute("PRAGMA synchronous = OFF")
            version = _data_version(following)
            # This commit makes a server that is still connected forget the pages and the schema that it has cached.
            following.execute(f"PRAGMA schema_version = {cookie + 1}")
            if not _empty_log(following):
                return False
            if self._seed.is_logged:
                unless_held.pop_all()
                self._hold(following)
            return _data_version(following) == version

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
    def writing(self, tables: Collection[str]) -> Iterator[None]:
        try:
            with self._open("BEGIN IMMEDIATE"):
                if self._now:
                    stop_clock(self._db, self._now)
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

    def set_clock(self, now: datetime, *, running: bool) -> None:
        self._now = self._now and now

    def execute(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        try:
            return self._db.execute(sql, values).fetchall()
        except sqlite3.IntegrityError as error:
            raise Collision(f"{error}.") from None

    def query(self, sql: str) -> list[Row]:
        def convert(value: Any, declared: str) -> Any:
            kind = declared_kind(declared)
            return self.portable(value, kind) if kind in ("json", "boolean") else value

        return select(self._db, sql, convert)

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

    def _address(self, table: str) -> list[str]:
        sql = "SELECT lower(name) FROM pragma_table_xinfo(?)"
        taken = {name for (name,) in self.execute(sql, (table,))}
        return stored_key(self._db, table) or [next((n for n in ("_rowid_", "rowid") if n not in taken), "oid")]

    def _select(self, table: str, columns: Columns) -> tuple[str, list[str]]:
        address = self._address(table)
        names = [*map(quoted, address), *(quoted(name) if kind else "NULL" for name, kind in columns.items())]
        return f"SELECT {', '.join(names)} FROM {quoted(table)}", address

    def select(self, table: str, columns: Columns, where: Row | None = None) -> Iterator[tuple[Address, Values]]:
        sql, address = self._select(table, columns)
        sql += f" WHERE {' AND '.join(self.equal(where))}" if where else " NOT INDEXED"
        split = len(address)
        for row in self._db.execute(sql, [*(where or {}).values()]):
            yield row[:split], row[split:]

    def select_at(self, table: str, columns: Columns, addresses: Collection[Address]) -> dict[Address, Values]:
        sql, address = self._select(table, columns)
        if self._seed.keys[table]:
            sql += f" WHERE {' AND '.join(self.equal(dict.fromkeys(address)))}"
            found = [row for key in sorted(addresses, key=repr) for row in self.execute(sql, key)]
        else:
            found = self.execute(f"{sql} WHERE {address[0]} IN ({', '.join(str(rowid) for (rowid,) in addresses)})")
        return {row[: len(address)]: row[len(address) :] for row in found}

    def locator(self, table: str, address: Address) -> Row:
        return dict(zip(self._address(table), address, strict=True))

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
        self.execute("DELETE FROM sqlite_sequence WHERE name = ?", (name,))
        self.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (name, last))

    def disconnect(self) -> None:
        with self._lock:
            if self._holder is not None:
                self._holder.close()
            self._file.close()

    def drop(self) -> None:
        self.disconnect()
        shutil.rmtree(self._path.parent, ignore_errors=True)
