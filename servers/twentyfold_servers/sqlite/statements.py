"""Reading and writing the rows of one SQLite table by their identity."""

import json
import sqlite3
from typing import Any, TypeAlias

from twentyfold_core.base import Row
from twentyfold_core.rules import Table
from twentyfold_servers.sqlite.codec import to_native, to_portable

Identity: TypeAlias = tuple[Any, ...]
"""A row's key as stored, or its rowid where the table has no key."""
Native: TypeAlias = dict[str, Any]


def quoted(name: str) -> str:
    """A name as a SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def _is_number(text: Any, stored: Any) -> bool:
    return isinstance(text, str) and isinstance(stored, int | float) and json.loads(text) == stored


class Statements:
    """The SQL for one table."""

    def __init__(self, name: str, table: Table) -> None:
        self.name = name
        self.table = table
        self.sql_name = quoted(name)
        self.identity = [quoted(column) for column in table.key] or ["_rowid_"]
        self._kinds = {column: described.type for column, described in table.columns.items()}
        self._spelt = [column for column, kind in self._kinds.items() if kind in ("datetime", "time", "json")]
        self._where = " AND ".join(f"{column} IS ?" for column in self.identity)
        self._select = f"SELECT {', '.join(map(quoted, table.columns))} FROM {self.sql_name}"
        self._read = f"{self._select} WHERE {self._where}"

    def native(self, row: Row) -> Native:
        """A journal's row as SQLite stores it."""
        return {name: to_native(value, self._kinds[name]) for name, value in row.items()}

    def portable(self, row: Native) -> Row:
        """A stored row as a journal holds it."""
        return {name: to_portable(value, self._kinds[name]) for name, value in row.items()}

    def spellings(self, stored: Native | None, row: Row | None) -> dict[str, str]:
        """The texts of a stored row that `native` would not give back from its portable form, `row`."""
        if stored is None or row is None:
            return {}
        texts = ((name, stored[name]) for name in self._spelt if isinstance(stored[name], str))
        return {name: text for name, text in texts if text != to_native(row[name], self._kinds[name])}

    def holds(self, found: Native, wanted: Native) -> bool:
        """Whether a stored row has these values. SQLite keeps JSON that is only a number as that number."""
        return all(
            found[name] == value or (self._kinds[name] == "json" and _is_number(value, found[name]))
            for name, value in wanted.items()
        )

    def read(self, db: sqlite3.Connection, identity: Identity) -> Native | None:
        """The row with this identity, if there is one."""
        found = db.execute(self._read, identity).fetchall()
        return dict(zip(self._kinds, found[0], strict=True)) if found else None

    def rows(self, db: sqlite3.Connection, where: Row | None = None) -> list[Row]:
        """The rows that hold the given values, in the table's order."""
        wanted = self.native(where or {})
        condition = " AND ".join(f"{quoted(name)} IS ?" for name in wanted) or "1"
        found = db.execute(f"{self._select} NOT INDEXED WHERE {condition}", tuple(wanted.values()))
        return [self.portable(dict(zip(self._kinds, row, strict=True))) for row in found]

    def rowids(self, db: sqlite3.Connection, row: Native) -> list[int]:
        """The rowids of the rows that hold these values."""
        condition = " AND ".join(f"{quoted(name)} IS ?" for name in row)
        sql = f"SELECT _rowid_ FROM {self.sql_name} WHERE {condition}"
        return [rowid for (rowid,) in db.execute(sql, tuple(row.values()))]

    def insert(self, db: sqlite3.Connection, row: Native, conflict: str = "ABORT") -> None:
        """Add a row. `conflict` is what SQLite does if that breaks a constraint."""
        names, marks = ", ".join(map(quoted, row)), ", ".join("?" * len(row))
        db.execute(f"INSERT OR {conflict} INTO {self.sql_name} ({names}) VALUES ({marks})", tuple(row.values()))

    def write(self, db: sqlite3.Connection, identity: Identity, row: Native | None, conflict: str) -> None:
        """Make the row hold these values, or be absent. A row that exists keeps its place in the table."""
        if row is None:
            db.execute(f"DELETE FROM {self.sql_name} WHERE {self._where}", identity)
            return
        current = self.read(db, identity)
        if current is None:
            self.insert(db, row if self.table.key else {**row, "_rowid_": identity[0]}, conflict)
        elif changed := {name: value for name, value in row.items() if current[name] != value}:
            settings = ", ".join(f"{quoted(name)} = ?" for name in changed)
            sql = f"UPDATE OR {conflict} {self.sql_name} SET {settings} WHERE {self._where}"
            db.execute(sql, (*changed.values(), *identity))
