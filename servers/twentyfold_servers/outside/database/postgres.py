"""One copy of a PostgreSQL seed: reading it, writing it, and hearing which rows the server wrote."""

import itertools
import json
import math
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, time
from time import sleep
from typing import Any

import psycopg

from twentyfold_core.base import Row
from twentyfold_core.errors import DomainBug
from twentyfold_core.rules import ColumnType
from twentyfold_servers.outside.clock import postgres as clock
from twentyfold_servers.outside.database import postgres_capture as capture
from twentyfold_servers.outside.database import postgres_schema as schema
from twentyfold_servers.outside.database.base import (
    MAX_CHANGES,
    Address,
    Collision,
    Columns,
    Database,
    Edit,
    Reflection,
    Unreadable,
    Values,
)
from twentyfold_servers.outside.database.postgres_seed import SESSION, PostgresSeed, connect, relay_to, said
from twentyfold_servers.outside.database.raw import RAW, from_json, raw_of
from twentyfold_servers.sqlite import selecting
from twentyfold_servers.sqlite.statements import quoted

_OTHERS = """
FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() AND usesysid IS NOT NULL
"""
_MAX_EDITS = 200
"""In one statement."""
_MAX_MOVED = 20_000
"""A row that is put back lands elsewhere in its table, and we must remember where."""
_BATCH = 2000
# Lost connections, and a cluster that is short of resources or is damaged.
_OUR_FAULTS = ("08", "53", "57", "58", "XX")


def postgres_copy(seed: PostgresSeed) -> Database:
    """A new copy. Raises DomainBug."""
    try:
        return PostgresCopy(seed, seed.new_database())
    except psycopg.Error as error:
        raise DomainBug(f"Cannot copy the seed: {said(error)}.") from None


class PostgresCopy(Database):
    """One session's PostgreSQL database."""

    mark, values = "$", "OVERRIDING SYSTEM VALUE VALUES"

    def __init__(self, seed: PostgresSeed, name: str) -> None:
        super().__init__()
        self._seed, self.name, self.location = seed, name, seed.location(name)
        self._tables: dict[str, tuple[str, bool]] = {}
        self._lock, self._cursors = threading.Lock(), itertools.count()
        self._written: defaultdict[str, set[Address]] = defaultdict(set)
        self._doubted: set[str] = set()
        """The tables in which a write may have passed our trigger."""
        self._messages = self._messages_read = 0
        self._is_closed, self.is_large = False, seed.is_large
        # Now, before the session's SQL can shut the database to new connections.
        self._connect()
        self._relay = relay_to(self._db, self.location, seed.scratch) if seed.on_task_clock else None
        if self._relay:
            self.location = self._relay.url
        self.columns()
        found = self.execute(capture.SEALS)
        self._seals = {table: seal for table, _, seal in found}
        self._homes = {oid: table for table, oids, _ in found for oid in oids}
        self._catalog_seal, self._sequences = self.execute(capture.CATALOG_SEAL), self._read_sequences()

    def _connect(self) -> None:
        self._db = connect(self._seed.url(self.name))
        self._db.execute(SESSION)
        if self._seed.forces_row_security:
            self._db.execute(f"SET row_security = on; SET {capture.READER} = 'on'")
        self._db.add_notify_handler(self._note)
        self._db.execute(f"LISTEN {capture.CHANNEL}")

    def _note(self, message: psycopg.Notify) -> None:
        found = capture.MESSAGE.fullmatch(message.payload)
        table = self._homes.get(found[1]) if found else None
        if found and table is not None and table not in self._doubted:
            self._messages += 1
            self._written[table].add(found.groups())
            if len(self._written[table]) > MAX_CHANGES:
                self._doubted.add(table)

    def _catch_up(self) -> None:
        """Take every message that is committed. They come in order, so those come before one of our own."""
        if self._is_closed:
            raise DomainBug("The domain was closed.")
        # The session's own SQL may have ended our connection.
        with suppress(psycopg.OperationalError):
            self._db.execute(f"NOTIFY {capture.CHANNEL}")
            return
        self._db.close()
        self.distrust()
        self._connect()

    def distrust(self) -> None:
        self._doubted |= self._seals.keys()

    def is_behind(self) -> bool:
        with self._lock:
            try:
                self._catch_up()
            except psycopg.Error as error:
                raise DomainBug(f"Cannot read the session's database: {said(error)}.") from None
            return self._messages != self._messages_read

    def set_clock(self, now: datetime, *, running: bool) -> None:
        if self._relay is None:
            return
        try:
            with self._lock:
                self._catch_up()
                self._db.execute(clock.SET, (round(now.timestamp() * 1e6), 0 if running else 1))
        except psycopg.Error as error:
            # Anything else is the doing of the session's own SQL, which is graded.
            if (error.sqlstate or "08")[:2] in _OUR_FAULTS:
                raise DomainBug(f"Cannot set the database's clock: {said(error)}.") from None

    def _check_seals(self) -> None:
        seals = {table: seal for table, _, seal in self.execute(capture.SEALS)}
        self._doubted |= {table for table, seal in self._seals.items() if seals.get(table, "") != seal}

    def touched(self) -> dict[str, Collection[Address] | None]:
        self._check_seals()
        return {
            table: None if seal is None or table in self._doubted else self._written[table]
            for table, seal in self._seals.items()
        }

    def undo(self, put_back: Callable[[], object], *, in_use: bool) -> bool:
        try:
            with self._lock:
                if not self._is_alone(in_use=in_use):
                    return False
            with self.reading():
                self._check_seals()
                if self._doubted or self.execute(capture.CATALOG_SEAL) != self._catalog_seal:
                    return False
            put_back()
            with self._lock:
                for name, state in self._read_sequences().items():
                    if state != self._sequences[name]:
                        self.execute("SELECT setval($1, $2, $3)", (name, *self._sequences[name]))
        except psycopg.Error:
            return False
        if self.is_behind() or self._doubted or sum(map(len, self.moved.values())) > _MAX_MOVED:
            return False
        self._written.clear()
        return True

    def _is_alone(self, *, in_use: bool) -> bool:
        """Whether no other connection has a write under way. A statement goes on after its client has ended."""
        if in_use:
            return not self.execute(f"SELECT 1 {_OTHERS} AND (backend_xid IS NOT NULL OR state = 'active')")
        for _ in range(100):
            if not self.execute(f"SELECT pg_terminate_backend(pid) {_OTHERS}"):
                return True
            sleep(0.01)
        return False

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        self._catch_up()
        self._messages_read = self._messages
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
                raise DomainBug(f"Cannot read the session's database: {said(error)}.") from None
            raise Unreadable(said(error)) from None

    @contextmanager
    def writing(self, tables: Collection[str]) -> Iterator[None]:
        try:
            with self._lock, self._transaction("BEGIN"):
                # Unlike session_replication_role, this needs no superuser.
                triggers = self.execute(schema.TRIGGERS, ([*tables], capture.CHANNEL))
                with self._switched_off(triggers):
                    yield
        except psycopg.Error as error:
            raise DomainBug(f"Cannot write the session's rows: {said(error)}.") from None

    @contextmanager
    def _switched_off(self, switches: Sequence[tuple[str, str]]) -> Iterator[None]:
        for off, _ in switches:
            self.execute(off)
        yield
        self.execute("SET CONSTRAINTS ALL IMMEDIATE")
        for _, on in switches:
            self.execute(on)

    def write(self, edits: Sequence[Edit], *, carefully: bool) -> None:
        if carefully:
            # Adding a foreign key again reads its whole table.
            with self._switched_off(self.execute(schema.CONSTRAINTS)):
                super().write(edits, carefully=True)
            return
        if len(edits) > _MAX_EDITS:
            raise Collision("There are too many rows for one statement.")
        # Foreign keys are checked at the end of a statement, by when all of its rows are in place.
        parts, values = [], list[Any]()
        for number, edit in enumerate(edits):
            statement, own = self.statement(edit, len(values))
            parts.append(f"twentyfold_{number} AS ({statement} RETURNING 1)")
            values += own
        in_order = ", ".join(f"(SELECT count(*) FROM twentyfold_{number})" for number in range(len(edits)))
        try:
            if edits:
                self.execute(f"WITH {', '.join(parts)} SELECT {in_order}", values)
        except psycopg.NotSupportedError as error:  # A table has rules.
            raise Collision(f"{said(error)}.") from None

    def execute(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        try:
            cursor = self._db.execute(sql, values or None)
        except (psycopg.IntegrityError, psycopg.errors.GeneratedAlways) as error:
            raise Collision(f"{said(error)}.") from None
        return cursor.fetchall() if cursor.description else []

    def query(self, sql: str) -> list[Row]:
        def rows() -> Iterator[Values]:
            while batch := self.execute("FETCH 200 FROM typed"):
                yield from batch

        try:
            # The transaction is read-only, and the rollback undoes any setting that the query made.
            with self._db.transaction(force_rollback=True):
                self.execute(f"SET LOCAL statement_timeout = {selecting.MAX_SECONDS * 1000}")
                # Only a SELECT can be a cursor, and `binary` takes the protocol that allows one statement alone.
                self._db.execute(f"DECLARE typed NO SCROLL CURSOR FOR {sql}", binary=True)
                columns = self._db.execute("FETCH 0 FROM typed").description or ()
                return selecting.bounded([column.name for column in columns], rows())
        except psycopg.errors.QueryCanceled:
            raise ValueError(selecting.TOO_SLOW) from None
        except psycopg.Error as error:
            hint = f" {error.diag.message_hint}" if error.diag.message_hint else ""
            raise ValueError(f"{error.diag.message_primary or said(error)}.{hint}") from None

    def reflect(self) -> Reflection:
        return schema.reflect(self.execute, self.portable)

    def definitions(self) -> dict[str, str]:
        return {name: text for name, text in self.execute(schema.DEFINITIONS) if name not in self._seed.ours}

    def columns(self) -> dict[str, list[str]]:
        found = self.execute(schema.TABLES)
        self._tables = {name: (target, is_plain) for name, target, is_plain, _ in found}
        return {name: columns for name, _, _, columns in found}

    def target(self, table: str) -> str:
        # A table that others inherit from would show their rows as its own.
        target, is_plain = self._tables.get(table, (quoted(table), True))
        return f"ONLY {target}" if is_plain else target

    def _select(self, table: str, columns: Columns) -> str:
        names = ", ".join(
            "NULL" if kind is None else f"to_jsonb({quoted(name)})::text" if kind == "any" else f"{quoted(name)}::text"
            for name, kind in columns.items()
        )
        return f"SELECT tableoid::text, ctid::text, {names} FROM {self.target(table)} t"

    def select(self, table: str, columns: Columns, where: Row | None = None) -> Iterator[tuple[Address, Values]]:
        cursor = f"rows_{next(self._cursors)}"
        declare = f"DECLARE {cursor} NO SCROLL CURSOR FOR {self._select(table, columns)}"
        if not where:
            self.execute(declare)
        else:
            values = [*map(str, where.values())]
            try:
                with self._db.transaction():
                    self.execute(f"{declare} WHERE {' AND '.join(self.equal(where))}", values)
            except (psycopg.DataError, psycopg.ProgrammingError):  # The type cannot hold that value, or has no `=`.
                as_text = (part.replace('" = $', '"::text = $') for part in self.equal(where))
                self.execute(f"{declare} WHERE {' AND '.join(as_text)}", values)
        while rows := self.execute(f"FETCH {_BATCH} FROM {cursor}"):
            yield from ((row[:2], row[2:]) for row in rows)

    def select_at(self, table: str, columns: Columns, addresses: Collection[Address]) -> dict[Address, Values]:
        sql = f"{self._select(table, columns)} WHERE ctid = ANY($1::tid[]) ORDER BY t.tableoid, t.ctid"
        found = self.execute(sql, (_array([ctid for _, ctid in addresses]),))
        return {row[:2]: row[2:] for row in found if row[:2] in addresses}

    def locator(self, table: str, address: Address) -> Row:
        return dict(zip(("tableoid", "ctid"), address, strict=True))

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

    def _read_sequences(self) -> dict[str, tuple[int, bool]]:
        names = [name for (name,) in self.execute(schema.SEQUENCES)]
        parts = [f"SELECT {number}, last_value, is_called FROM {name}" for number, name in enumerate(names)]
        found = self.execute(" UNION ALL ".join(parts)) if parts else []
        return {names[number]: (last, is_called) for number, last, is_called in found}

    def counters(self) -> dict[str, int]:
        return {name: last if is_called else last - 1 for name, (last, is_called) in self._read_sequences().items()}

    def set_counter(self, name: str, last: int) -> None:
        sql = "SELECT setval(seqrelid, greatest($2::bigint, seqmin), $2::bigint >= seqmin) FROM pg_sequence"
        self.execute(f"{sql} WHERE seqrelid = to_regclass($1)", (name, last))

    def disconnect(self) -> None:
        if self._relay:
            self._relay.close()
        with self._lock:
            self._is_closed = True
            self._db.close()

    def drop(self) -> None:
        self.disconnect()
        self._seed.drop(self.name)


def _array(value: Any) -> str:
    if isinstance(value, list):
        return "{" + ",".join(map(_array, value)) + "}"
    return "NULL" if value is None else '"' + str(value).replace("\\", "\\\\").replace('"', '\\"') + '"'
