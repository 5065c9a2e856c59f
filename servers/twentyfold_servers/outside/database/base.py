"""What a kind of database must offer: private copies of a seed that can be read and written beside a live server."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

from twentyfold_core.base import Row
from twentyfold_core.errors import DomainBug
from twentyfold_core.rules import ColumnType, Table
from twentyfold_core.session import Change
from twentyfold_servers.sqlite.statements import quoted

MAX_ROWS = 200_000
LOCK_SECONDS = 5


class Unreadable(Exception):
    """The database system works, but a session has left its own copy locked, broken or too large."""


class Collision(DomainBug):
    """A row breaks a constraint."""


@dataclass
class Reflection:
    """What a database's schema says of its tables."""

    tables: dict[str, Table] = field(default_factory=dict)
    defaults: dict[str, Row] = field(default_factory=dict)
    """By table: the defaults that are the same each time."""
    counted: dict[tuple[str, str], str] = field(default_factory=dict)
    """The counter that fills each (table, column)."""


class Database(ABC):
    """One copy. Every method but `drop` is called within `reading` or `writing`."""

    name: str
    location: str
    """A path or a URL, for the server."""
    mark: str
    """What comes before the number of a statement's parameter."""

    @abstractmethod
    def reading(self) -> AbstractContextManager[None]:
        """One view of what is committed. Raises Unreadable or DomainBug."""

    @abstractmethod
    def writing(self) -> AbstractContextManager[None]:
        """One transaction, in which no trigger or cascade fires. Raises DomainBug."""

    @abstractmethod
    def execute(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        """Run one statement, and return its rows. Raises Collision."""

    @abstractmethod
    def reflect(self) -> Reflection:
        """Read the schema."""

    @abstractmethod
    def definitions(self) -> dict[str, str]:
        """Each table, view, trigger and so on, by kind and name."""

    @abstractmethod
    def columns(self) -> dict[str, list[str]]:
        """The tables that hold rows, as they stand."""

    @abstractmethod
    def select(self, table: str, columns: Mapping[str, ColumnType | None]) -> list[tuple[Any, ...]]:
        """Up to one more than MAX_ROWS. A column with no type is read as NULL."""

    @abstractmethod
    def portable(self, value: Any, kind: ColumnType) -> Any:
        """A stored value as the JSON value that a journal holds."""

    @abstractmethod
    def native(self, value: Any, kind: ColumnType) -> Any:
        """A journal's value as the database takes it."""

    @abstractmethod
    def counters(self) -> dict[str, int]:
        """The last id that each counter gave."""

    @abstractmethod
    def set_counter(self, name: str, last: int) -> None:
        """Make `last` the last id that the counter gave."""

    @abstractmethod
    def drop(self) -> None:
        """Delete the copy."""

    def disconnect(self) -> None:  # noqa: B027
        """Close our own connection, if one is kept."""

    def target(self, table: str) -> str:
        """The table as a statement names it."""
        return quoted(table)

    def insert(self, table: str, row: Row) -> None:
        """Add a row."""
        marks = ", ".join(f"{self.mark}{number}" for number in range(1, len(row) + 1))
        given = f"({', '.join(map(quoted, row))}) VALUES ({marks})" if row else "DEFAULT VALUES"
        self.execute(f"INSERT INTO {self.target(table)} {given}", [*row.values()])

    def update(self, table: str, key: Row, row: Row) -> None:
        """Set the columns in `row`, in the row that has `key`."""
        sql = f"UPDATE {self.target(table)} SET {', '.join(self._equal(row, len(key)))}"
        self.execute(f"{sql} WHERE {' AND '.join(self._equal(key))}", [*key.values(), *row.values()])

    def delete(self, table: str, key: Row) -> None:
        """Delete the row that has `key` or, with an empty key, every row."""
        self.execute(
            f"DELETE FROM {self.target(table)} WHERE {' AND '.join(self._equal(key)) or '1 = 1'}", [*key.values()]
        )

    def _equal(self, row: Row, after: int = 0) -> list[str]:
        return [f"{quoted(name)} = {self.mark}{number}" for number, name in enumerate(row, after + 1)]

    def apply(self, changes: Sequence[Change], tables: Mapping[str, Table], emptied: Collection[str] = ()) -> None:
        """Write net changes, after deleting every row of the `emptied` tables."""
        present = self.columns()

        def native(table: str, row: Row | None) -> Row:
            columns = tables[table].columns
            return {n: self.native(v, columns[n].type) for n, v in (row or {}).items() if n in present.get(table, ())}

        def write(*, in_place: bool) -> None:
            for change in changes:
                if change.before is not None and (change.after is None or not in_place):
                    self.delete(change.table, native(change.table, change.key))
            for change in sorted(changes, key=lambda change: change.before is None):
                if change.after is None:
                    continue
                if change.before is None or not in_place:
                    self.insert(change.table, native(change.table, {**(change.before or {}), **change.after}))
                elif new := {n: v for n, v in change.after.items() if repr(v) != repr(change.before[n])}:
                    self.update(change.table, native(change.table, change.key), native(change.table, new))

        for table in emptied:
            self.delete(table, {})
        self.execute("SAVEPOINT rows")
        try:
            write(in_place=True)
        except Collision:
            # Two rows may have swapped a unique value, which no order of updates can do.
            self.execute("ROLLBACK TO rows")
            write(in_place=False)


Copier = Callable[[], Database]
