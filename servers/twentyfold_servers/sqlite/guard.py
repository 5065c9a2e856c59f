"""The connection that tools get. Nothing done on it can outlast its session, or hide a write to a model's table."""

import secrets
import sqlite3
from collections.abc import Collection
from typing import Any, NoReturn

from twentyfold_core.errors import DomainBug

OURS = f"twentyfold_{secrets.token_hex(4)}"
"""The start of the names of our savepoint, functions and triggers, which no tool's can equal by chance."""
_COMMITTED = f"{OURS}_committed"

_WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
_READS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_TEMPORARY = (
    *(sqlite3.SQLITE_CREATE_TEMP_TABLE, sqlite3.SQLITE_CREATE_TEMP_VIEW, sqlite3.SQLITE_CREATE_TEMP_INDEX),
    *(sqlite3.SQLITE_DROP_TEMP_TABLE, sqlite3.SQLITE_DROP_TEMP_VIEW, sqlite3.SQLITE_DROP_TEMP_INDEX),
    *(sqlite3.SQLITE_CREATE_TABLE, sqlite3.SQLITE_DROP_TABLE, sqlite3.SQLITE_REINDEX),
)
_SEARCH_PRAGMAS = ("data_version", "page_size")
"""Full-text indexes read these by themselves."""
_SAFE_PRAGMAS = (
    *("table_info", "table_xinfo", "table_list", "index_list", "index_info", "index_xinfo", "foreign_key_list"),
    *("foreign_key_check", "foreign_keys", "defer_foreign_keys", "case_sensitive_like", "busy_timeout"),
    *("integrity_check", "quick_check"),
)
"""Those that may be given a value, since none can keep a write from the capture triggers."""


def _spending(method: str) -> Any:
    def spend(db: "GuardedConnection", *arguments: Any, **options: Any) -> None:
        if method == "create_collation" and arguments[0].upper() in ("BINARY", "NOCASE", "RTRIM"):
            raise DomainBug("A tool cannot replace a built-in collation, by which rows are told apart.")
        db.spent = True
        getattr(sqlite3.Connection, method)(db, *arguments, **options)

    return spend


class GuardedConnection(sqlite3.Connection):
    """Once `guard` is called, it refuses what would break a fork, and notes what a rollback would not undo."""

    in_call = False
    """The call's savepoint is open."""
    spent = False
    """Something lasting was done to it, such as adding a function, so it must not serve another call."""
    has_committed = False
    """The call has committed, so a rollback goes back only that far."""
    exceeds_journal = False
    """It may hold rows of a table that no model declares. This stays set, since a statement is authorized only once."""
    refusal = ""
    """Why the last statement was refused, which SQLite's own error does not say."""
    _trusted = True

    def guard(self, journalled: Collection[str], indexes: Collection[str]) -> None:
        """`journalled` names the tables whose changes are captured, and `indexes` the virtual tables."""
        self._journalled = {name.lower() for name in journalled}
        self._indexes = {name.lower() for name in indexes}
        self._index_parts = tuple(f"{name}_" for name in self._indexes)
        super().set_authorizer(self._authorize)
        self._trusted = self.spent = False

    def own(self, sql: str, *values: Any) -> list[Any]:
        """Run a statement of ours, which the guard lets through."""
        self._trusted = True
        try:
            # Only a new statement is authorized, so the comment keeps a tool from finding ours in the cache.
            return self.execute(f"/* {OURS} */ {sql}", values).fetchall()
        finally:
            self._trusted = False

    def _authorize(
        self, action: int, name: str | None, detail: str | None, schema: str | None, trigger: str | None
    ) -> int:
        if self._trusted or action in _READS:
            return sqlite3.SQLITE_OK
        if refusal := self._objection(action, (name or "").lower(), detail, schema, trigger):
            self.refusal = refusal
            return sqlite3.SQLITE_DENY
        return sqlite3.SQLITE_OK

    def _objection(self, action: int, name: str, detail: str | None, schema: str | None, trigger: str | None) -> str:
        if action in _WRITES:
            # SQLite itself keeps a statement from writing to sqlite_master.
            if name in self._journalled or name == "sqlite_master" or schema == "temp":
                return ""
            if name.startswith("sqlite_"):
                return f"A tool cannot write to {name}."
            # Restoring a copy runs the triggers that fill a search index.
            is_restored = name.startswith(self._index_parts) or (trigger is not None and name in self._indexes)
            self.exceeds_journal |= not is_restored
            return ""
        if action == sqlite3.SQLITE_SAVEPOINT and not (detail or "").lower().startswith(OURS):
            return ""
        if action in (sqlite3.SQLITE_TRANSACTION, sqlite3.SQLITE_SAVEPOINT):
            return "A call is one transaction, so it cannot run BEGIN, COMMIT, ROLLBACK or executescript."
        if action == sqlite3.SQLITE_PRAGMA:
            if detail is not None and name not in _SAFE_PRAGMAS:
                return f"A tool cannot set PRAGMA {name}."
            self.spent |= name not in _SEARCH_PRAGMAS
            return ""
        if action in _TEMPORARY and schema == "temp" and name not in self._journalled:
            self.spent = True
            return ""
        return "A tool cannot attach a database, change the schema or hide a table behind a temporary one."

    def commit(self) -> None:
        """Keep what the call has written from a later `rollback`. A refusal still undoes the whole call."""
        if self.in_call and self.in_transaction:
            self.own(f"SAVEPOINT {_COMMITTED}")
            self.has_committed = True

    def rollback(self) -> None:
        """Undo what the current call has written since it began or last committed."""
        try:
            if self.in_call:
                self.own(f"ROLLBACK TO {_COMMITTED if self.has_committed else OURS}")
        except sqlite3.Error:
            self.spent = True  # The transaction was lost, so what was written since may be committed.

    def close(self) -> None:
        """Only the copy that owns the connection closes it."""
        self.spent = True

    create_function, create_aggregate = _spending("create_function"), _spending("create_aggregate")
    create_window_function, create_collation = _spending("create_window_function"), _spending("create_collation")
    set_trace_callback = _spending("set_trace_callback")

    def __setattr__(self, name: str, value: Any) -> None:
        if hasattr(sqlite3.Connection, name):
            self._refuse()
        super().__setattr__(name, value)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise DomainBug("A tool cannot change the settings of the raw connection, or write to it except by SQL.")

    blobopen = deserialize = set_authorizer = set_progress_handler = setlimit = setconfig = _refuse
    enable_load_extension = load_extension = _refuse
