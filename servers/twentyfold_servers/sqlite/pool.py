"""A bounded pool of copies of one seed, on one SQLAlchemy Engine."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import sqlalchemy as sa

from twentyfold_core.rules import Table
from twentyfold_core.session import Change
from twentyfold_servers.sqlite.copies import Copy

_MAX_COPIES = 16
_MAX_BYTES = 64 * 2**20


@dataclass(slots=True, eq=False)
class Lease:
    copy: Copy
    connection: sa.Connection
    journal: list[Sequence[Change]] | None = None
    """The journal that the copy stands at, known by identity."""
    applied: int = 0


class Pool:
    """A fork holds a copy only during a call. It gets the same one back unless another fork has needed it since."""

    def __init__(self, database: str, tables: Mapping[str, Table], seed: bytes, size: int | None = None) -> None:
        self._database, self._tables, self._seed = database, tables, seed
        self._size = size or max(1, min(_MAX_COPIES, _MAX_BYTES // len(seed)))
        self._idle: list[Lease] = []
        self._lock = threading.Lock()
        self._next = threading.local()
        self._engine = sa.create_engine("sqlite://", creator=self._connection, poolclass=sa.NullPool)

    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection = self._next.__dict__.pop("connection")
        return connection

    def _take(self, journal: list[Sequence[Change]]) -> Lease:
        with self._lock:
            lease = next((idle for idle in self._idle if idle.journal is journal), None)
            lease = lease or next((idle for idle in self._idle if idle.journal is None), None)
            if lease is None and len(self._idle) >= self._size:
                lease = self._idle[0]
            if lease is not None:
                self._idle.remove(lease)
                return lease
        copy = Copy(self._database, self._tables, self._seed)
        self._next.connection = copy.db
        return Lease(copy, self._engine.connect())

    @contextmanager
    def lease(self, journal: list[Sequence[Change]] | None = None) -> Iterator[Lease]:
        """A copy that holds the seed with `journal` applied. Append to the journal whatever is kept on it."""
        journal = [] if journal is None else journal
        lease = self._take(journal)
        standing, lease.journal = lease.journal, None
        try:
            if standing is not journal:
                lease.copy.reset()
                lease.applied = 0
            if lease.applied < len(journal):
                lease.copy.replay(journal[lease.applied :])
            yield lease
            if lease.copy.intact:
                lease.journal, lease.applied = journal, len(journal)
        finally:
            with self._lock:
                self._idle.append(lease)
                # Busy moments may leave more copies than the bound. One spare saves making them again and again.
                surplus = self._idle.pop(0) if len(self._idle) > self._size + 1 else None
            if surplus is not None:
                surplus.connection.close()

    def release(self, journal: list[Sequence[Change]]) -> None:
        """Say that a fork is done, so that its copy is reused first."""
        with self._lock:
            for lease in self._idle:
                if lease.journal is journal:
                    lease.journal = None

    def __del__(self) -> None:
        for lease in self._idle:
            lease.copy.db.close()
