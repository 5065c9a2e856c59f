"""The store of a worker that shares no disk with its run. Each transaction is repeated in the run's store."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from twentyfold_core.session import Call, StopReason
from twentyfold_core.store import Store

_TRIGGERS = """
CREATE TEMP TRIGGER opened AFTER INSERT ON sessions BEGIN SELECT touched(new.id); END;
CREATE TEMP TRIGGER changed AFTER UPDATE ON sessions BEGIN SELECT touched(new.id); END;
"""
_LOCAL = ("seq", "verdict")


@dataclass(frozen=True)
class Written:
    """One transaction of a mirrored store."""

    sessions: list[dict[str, Any]]
    """Whole rows."""
    calls: list[tuple[str, int, str]]
    """A session's id, the call's number, and its body."""


class MirroredStore(Store):
    """Sends each transaction whole, so the run never holds a state that the worker did not."""

    def __init__(self, folder: Path, send: Callable[[Written], None], barrier: Callable[[], None]) -> None:
        """`barrier` blocks until the run has stored all that was sent."""
        super().__init__(folder, create=True)
        self._send, self._barrier = send, barrier
        self._touched: set[str] = set()
        self._waiting: set[str] = set()
        self._calls_sent: dict[str, int] = {}
        self._db.create_function("touched", 1, self._touched.add)
        self._db.executescript(_TRIGGERS)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit, and then send what was written."""
        with self._lock:
            with super().transaction():
                yield
            if self._touched and not self._db.in_transaction:
                self._send(self._written())

    def append(self, session_id: str, call: Call, *, stop: StopReason | None = None, error: str | None = None) -> bool:
        """Journal a call, and wait for the run to have it if it could bear on the verdict."""
        stored = super().append(session_id, call, stop=stop, error=error)
        # Wait until the run has stored a write or message; otherwise a crash could lose it and hide a failure.
        if stored and (call.changes or call.told is not None or stop):
            self._waiting.add(session_id)
            try:
                self._barrier()
            finally:
                self._waiting.discard(session_id)
        return stored

    def ping(self) -> None:
        """Also wait for the run, if a call is waiting for it. So a suspended run shows as a pause here too."""
        super().ping()
        if self._waiting:
            self._barrier()

    def discard(self, session_id: str) -> bytes | None:
        """Delete a session that is over, and return its agent's log."""
        with self.transaction():
            self._query("DELETE FROM calls WHERE session = (SELECT seq FROM sessions WHERE id = ?)", session_id)
            self._query("DELETE FROM sessions WHERE id = ?", session_id)
            self._calls_sent.pop(session_id, None)
        path = self.folder / "logs" / f"{session_id}.log"
        log = path.read_bytes() if path.exists() else None
        path.unlink(missing_ok=True)
        return log

    def _written(self) -> Written:
        written = Written([], [])
        for session_id in self._touched:
            found = self._db.execute("SELECT * FROM sessions WHERE id = ?", (session_id,))
            for values in found.fetchall():
                row = {column[0]: value for column, value in zip(found.description, values, strict=True)}
                sql = "SELECT ?, number, body FROM calls WHERE session = ? AND number > ?"
                written.calls.extend(self._query(sql, session_id, row["seq"], self._calls_sent.get(session_id, 0)))
                written.sessions.append({name: value for name, value in row.items() if name not in _LOCAL})
                self._calls_sent[session_id] = row["calls"]
        self._touched.clear()
        return written


def follow(store: Store, written: Written) -> None:
    """Make a worker's transaction in the run's store."""
    db = store._db
    with store.transaction():
        for row in written.sessions:
            names, values = ", ".join(row), ", ".join(f":{name}" for name in row)
            if not db.execute(f"UPDATE sessions SET ({names}) = ({values}) WHERE id = :id", row).rowcount:
                db.execute(f"INSERT INTO sessions ({names}) VALUES ({values})", row)
        db.executemany("INSERT INTO calls VALUES ((SELECT seq FROM sessions WHERE id = ?), ?, ?)", written.calls)
