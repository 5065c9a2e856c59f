"""Copies of a PostgreSQL seed, made with CREATE DATABASE ... TEMPLATE."""

import itertools
import json
import math
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, time
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import psycopg

from twentyfold_core.base import Row
from twentyfold_core.errors import DomainBug
from twentyfold_core.rules import ColumnType
from twentyfold_servers.files.documents import FileValueError, Text
from twentyfold_servers.outside.database import postgres_schema as schema
from twentyfold_servers.outside.database.base import (
    LOCK_SECONDS,
    MAX_ROWS,
    Collision,
    Database,
    Reflection,
    Unreadable,
)
from twentyfold_servers.outside.database.janitor import MARK, Janitor
from twentyfold_servers.outside.database.raw import RAW, from_json, raw_of
from twentyfold_servers.sqlite.statements import quoted

# An agent's SQL can change the defaults of its database, and they must not change what we read.
_SESSION = f"""
SET search_path = public; SET row_security = off; SET TimeZone = 'UTC'; SET DateStyle = 'ISO, YMD';
SET IntervalStyle = postgres; SET extra_float_digits = 3; SET bytea_output = hex; SET synchronous_commit = off;
SET statement_timeout = 0; SET lock_timeout = '{LOCK_SECONDS}s'; SET default_transaction_read_only = off; SET jit = off
"""
_ORPHANS = """
SELECT datname FROM pg_database d
WHERE datname ~ '^twentyfold_[0-9a-f]{16}_[0-9]+$' AND shobj_description(oid, 'pg_database') = $1
AND pg_get_userbyid(datdba) = current_user
AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = left(d.datname, 27))
"""
# Lost connections, and a cluster that is short of resources or is damaged.
_OUR_FAULTS = ("08", "53", "57", "58", "XX")


def _connect(url: str, **options: Any) -> psycopg.Connection[Any]:
    options |= {"connect_timeout": 20, "client_encoding": "UTF8", "prepare_threshold": None}
    return psycopg.connect(url, autocommit=True, cursor_factory=psycopg.RawCursor, **options)


def _said(error: Exception) -> str:
    return " ".join(str(error).split()).rstrip(".")


class PostgresSeed:
    """Makes copies of a PostgreSQL seed. The user's database is copied once, and never connected to."""

    def __init__(self, url: Text, janitor: Janitor) -> None:
        self._janitor, self._numbers, self._lock = janitor, itertools.count(), threading.RLock()
        self._admin: psycopg.Connection[Any] | None = None
        try:
            self._url = urlsplit(url)
            seed = unquote(self._url.path.removeprefix("/"))
            if not seed or "@" in f"{seed}{self._url.fragment}" or "dbname" in dict(parse_qsl(self._url.query)):
                raise ValueError
        except ValueError:
            form = (
                "postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with any of @ / ? # % in the password percent-encoded"
            )
            raise FileValueError(f"seed: write the URL as {form}.", url) from None
        janitor.watch_cluster(self.url("postgres"))
        try:
            for (orphan,) in self.administer(_ORPHANS, MARK):
                self.drop(orphan)
            self._template = self._create(seed)
        except psycopg.Error as error:
            self.close()
            busy = isinstance(error, psycopg.errors.ObjectInUse)
            hint = " PostgreSQL copies only a database that nothing is connected to." if busy else ""
            raise FileValueError(f"seed: cannot copy the database {seed}: {_said(error)}.{hint}", url) from None

    def url(self, database: str) -> str:
        url = self._url
        return f"{url.scheme}://{url.netloc}/{database}{'?' if url.query else ''}{url.query}"

    def administer(self, sql: str, *values: Any) -> list[Any]:
        """Run a statement on the cluster. The connection's name tells other processes that our databases are in use."""
        with self._lock:
            if self._janitor.dismissed:
                raise DomainBug("The domain was closed.")
            if self._admin is not None:
                with suppress(psycopg.OperationalError):
                    self._admin.execute("SELECT 1")
            if self._admin is None or self._admin.closed:
                self._admin = _connect(self.url("postgres"), application_name=self._janitor.name)
            cursor = self._admin.execute(sql, values or None)
            return cursor.fetchall() if cursor.description else []

    def _create(self, template: str) -> str:
        with self._lock:
            name = f"{self._janitor.name}_{next(self._numbers)}"
            self.administer(f"CREATE DATABASE {name} TEMPLATE {quoted(template)}")
            self.administer(f"COMMENT ON DATABASE {name} IS '{MARK}'")
        return name

    def copy(self) -> Database:
        try:
            return PostgresCopy(self, self._create(self._template))
        except psycopg.Error as error:
            raise DomainBug(f"Cannot copy the seed: {_said(error)}.") from None

    def drop(self, name: str) -> None:
        # What cannot be dropped now is left to the janitor.
        with suppress(psycopg.Error, DomainBug):
            self.administer(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")

    def close(self) -> None:
        with self._lock:
            if self._admin is not None:
                self._admin.close()


class PostgresCopy(Database):
    """One session's PostgreSQL database."""

    mark = "$"

    def __init__(self, seed: PostgresSeed, name: str) -> None:
        self._seed, self.name, self.location = seed, name, seed.url(name)
        self._tables: dict[str, tuple[str, bool]] = {}
        self._lock = threading.Lock()
        # Now, before the session's SQL can shut the database to new connections.
        self._connect()

    def _connect(self) -> None:
        self._db = _connect(self.location)
        self._db.execute(_SESSION)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        # The session's own SQL may have ended our connection.
        with suppress(psycopg.OperationalError):
            self._db.execute("SELECT 1")
        if self._db.closed:
            self._connect()
        self._db.execute(begin)
        try:
            yield
            self._db.commit()
        finally:
            with suppress(psycopg.Error):
                self._db.rollback()

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            with self._lock, self._transaction("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"):
                yield
        except psycopg.Error as error:
            if (error.sqlstate or "08")[:2] in _OUR_FAULTS:
                raise DomainBug(f"Cannot read the session's database: {_said(error)}.") from None
            raise Unreadable(_said(error)) from None

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            with self._lock, self._transaction("BEGIN"):
                # Unlike session_replication_role, this needs no superuser.
                switches = self.execute(schema.SWITCHES)
                for off, _ in switches:
                    self.execute(off)
                yield
                self.execute("SET CONSTRAINTS ALL IMMEDIATE")
                for _, on in switches:
                    self.execute(on)
        except psycopg.Error as error:
            raise DomainBug(f"Cannot write the session's rows: {_said(error)}.") from None

    def execute(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        try:
            cursor = self._db.execute(sql, values or None)
        except (psycopg.IntegrityError, psycopg.errors.GeneratedAlways) as error:
            raise Collision(f"{_said(error)}.") from None
        return cursor.fetchall() if cursor.description else []

    def reflect(self) -> Reflection:
        return schema.reflect(self.execute, self.portable)

    def definitions(self) -> dict[str, str]:
        return dict(self.execute(schema.DEFINITIONS))

    def columns(self) -> dict[str, list[str]]:
        found = self.execute(schema.TABLES)
        self._tables = {name: (target, is_plain) for name, target, is_plain, _ in found}
        return {name: columns for name, _, _, columns in found}

    def target(self, table: str) -> str:
        # A table that others inherit from would show their rows as its own.
        target, is_plain = self._tables.get(table, (quoted(table), True))
        return f"ONLY {target}" if is_plain else target

    def insert(self, table: str, row: Row) -> None:
        marks = ", ".join(f"${number}" for number in range(1, len(row) + 1))
        given = f"({', '.join(map(quoted, row))}) OVERRIDING SYSTEM VALUE VALUES ({marks})" if row else "DEFAULT VALUES"
        self.execute(f"INSERT INTO {self.target(table).removeprefix('ONLY ')} {given}", [*row.values()])

    def select(self, table: str, columns: Mapping[str, ColumnType | None]) -> list[tuple[Any, ...]]:
        names = ", ".join(
            "NULL" if kind is None else f"to_jsonb({quoted(name)})::text" if kind == "any" else f"{quoted(name)}::text"
            for name, kind in columns.items()
        )
        return self.execute(f"SELECT {names} FROM {self.target(table)} LIMIT {MAX_ROWS + 1}")

    def portable(self, value: Any, kind: ColumnType) -> Any:
        """From text. The type `any` is an array's."""
        if value is None:
            return None
        try:
            match kind:
                case "integer":
                    return int(value)
                case "float":
                    return number if math.isfinite(number := float(value)) else value
                case "boolean":
                    return {"true": True, "false": False}[value]
                case "datetime":
                    moment = datetime.fromisoformat(value)
                    return (moment.astimezone(UTC) if moment.tzinfo else moment).replace(tzinfo=None).isoformat()
                case "time":
                    return time.fromisoformat(value).isoformat()
                case "blob":
                    return bytes.fromhex(value.removeprefix("\\x")).hex()
                case "json" | "any":
                    return from_json(value)
        except (ValueError, KeyError):
            return {RAW: value}
        return value

    def native(self, value: Any, kind: ColumnType) -> Any:
        if value is None or raw_of(value) is not None:
            return raw_of(value)
        if kind == "json":
            return json.dumps(value, ensure_ascii=False)
        return _array(value) if isinstance(value, list) else f"\\x{value}" if kind == "blob" else str(value)

    def counters(self) -> dict[str, int]:
        found = {}
        for (name,) in self.execute(schema.SEQUENCES):
            ((last, is_called),) = self.execute(f"SELECT last_value, is_called FROM {name}")
            found[name] = last if is_called else last - 1
        return found

    def set_counter(self, name: str, last: int) -> None:
        sql = "SELECT setval(seqrelid, greatest($2::bigint, seqmin), $2::bigint >= seqmin) FROM pg_sequence"
        self.execute(f"{sql} WHERE seqrelid = to_regclass($1)", (name, last))

    def disconnect(self) -> None:
        with self._lock:
            self._db.close()

    def drop(self) -> None:
        self.disconnect()
        self._seed.drop(self.name)


def _array(value: Any) -> str:
    if isinstance(value, list):
        return "{" + ",".join(map(_array, value)) + "}"
    return "NULL" if value is None else '"' + str(value).replace("\\", "\\\\").replace('"', '\\"') + '"'
