"""What a kind of database must offer: private copies of a seed that can be read and written beside a live server."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, TypeAlias

from twentyfold_core.base import Row
from twentyfold_core.errors import DomainBug
from twentyfold_core.rules import ColumnType, Table
from twentyfold_core.session import Change
from twentyfold_servers.sqlite.statements import quoted

MAX_CHANGES = 200_000
"""The most rows of one table that a session may change."""
LOCK_SECONDS = 5

Address: TypeAlias = tuple[Any, ...]
"""Where a row is stored. A row that has not been written has the same address in every copy."""
Values: TypeAlias = tuple[Any, ...]
Columns: TypeAlias = Mapping[str, ColumnType | None]
"""The columns to read. One with no type is read as NULL."""
Edit: TypeAlias = tuple[str, Row | None, Row | None]
"""A table, a key and new values, as the database takes them. An insert has no key, and a delete no values."""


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
    """One copy. Its rows and schema are reached only within `reading` or `writing`."""

    name: str
    location: str
    """A path or a URL, for the server."""
    is_large: bool
    """A new copy would cost more than undoing a session's changes."""
    mark: str
    """What comes before the number of a statement's parameter."""
    values = "VALUES"
    """What comes before an insert's values."""

    def __init__(self) -> None:
        self.moved: defaultdict[str, dict[Address, Values | None]] = defaultdict(dict)
        """By table: the addresses at which `undo` left another row than a new copy has, and the row that it left."""

    @abstractmethod
    def reading(self) -> AbstractContextManager[None]:
        """One view of what is committed. Raises Unreadable or DomainBug."""

    @abstractmethod
    def writing(self, tables: Collection[str]) -> AbstractContextManager[None]:
        """One transaction, in which no trigger of those tables fires. Raises DomainBug."""

    @abstractmethod
    def execute(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        """Run one statement, and return its rows. Raises Collision."""

    @abstractmethod
    def query(self, sql: str) -> list[Row]:
        """The bounded result of one SELECT that somebody typed. It can change nothing. Raises ValueError."""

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
    def select(self, table: str, columns: Columns, where: Row | None = None) -> Iterator[tuple[Address, Values]]:
        """The rows, a few in memory at a time. `where` may narrow them to those with these integers and texts."""

    @abstractmethod
    def select_at(self, table: str, columns: Columns, addresses: Collection[Address]) -> dict[Address, Values]:
        """The rows that are stored at these addresses."""

    @abstractmethod
    def touched(self) -> dict[str, Collection[Address] | None]:
        """By table, every address at which a row may have come, gone or changed. None if that could be anywhere."""

    @abstractmethod
    def locator(self, table: str, address: Address) -> Row:
        """An address as the key of an edit."""

    @abstractmethod
    def undo(self, put_back: Callable[[], object], *, in_use: bool) -> bool:
        """Make it equal to a new copy, or return False. `put_back` would write the seed's rows over the session's.

        Unless `in_use`, the server's process has ended.
        """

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

    @abstractmethod
    def set_clock(self, now: datetime, *, running: bool) -> None:
        """Make it this time for the database's own SQL, if its seed is on the task's clock."""

    def is_behind(self) -> bool:
        """Whether a write was committed so near the last `reading` that it must be read again."""
        return False

    def distrust(self) -> None:  # noqa: B027
        """Have `touched` vouch for no table from now on."""

    def disconnect(self) -> None:  # noqa: B027
        """Close our own connection, if one is kept."""

    def target(self, table: str) -> str:
        """The table as a statement names it."""
        return quoted(table)

    def insert(self, table: str, row: Row, after: int = 0) -> tuple[str, list[Any]]:
        """The statement that adds a row, and its parameters, which are numbered from `after` on."""
        marks = ", ".join(f"{self.mark}{after + number}" for number in range(1, len(row) + 1))
        given = f"({', '.join(map(quoted, row))}) {self.values} ({marks})" if row else "DEFAULT VALUES"
        return f"INSERT INTO {self.target(table).removeprefix('ONLY ')} {given}", [*row.values()]

    def statement(self, edit: Edit, after: int = 0) -> tuple[str, list[Any]]:
        """The same for any edit."""
        table, key, row = edit
        if key is None:
            return self.insert(table, row or {}, after)
        where = " AND ".join(self.equal(key, after))
        if row is None:
            return f"DELETE FROM {self.target(table)} WHERE {where}", [*key.values()]
        settings = ", ".join(self.equal(row, after + len(key)))
        return f"UPDATE {self.target(table)} SET {settings} WHERE {where}", [*key.values(), *row.values()]

    def equal(self, row: Row, after: int = 0) -> list[str]:
        """`column = parameter` for each of the row's columns."""
        return [f"{quoted(name)} = {self.mark}{number}" for number, name in enumerate(row, after + 1)]

    def write(self, edits: Sequence[Edit], *, carefully: bool) -> None:
        """Make the edits in order. `carefully` is for another try, after a Collision."""
        for edit in edits:
            self.execute(*self.statement(edit))

    def apply(self, changes: Sequence[Change], tables: Mapping[str, Table], removed: Sequence[Edit] = ()) -> None:
        """Write net changes, after the deletes in `removed`. Those are for the rows of tables with no key."""
        present = self.columns()

        def native(table: str, row: Row | None) -> Row:
            columns = tables[table].columns
            return {n: self.native(v, columns[n].type) for n, v in (row or {}).items() if n in present.get(table, ())}

        def edits(*, in_place: bool) -> Iterator[Edit]:
            yield from removed
            for change in changes:
                if change.before is not None and (change.after is None or not in_place):
                    yield change.table, native(change.table, change.key), None
            for change in sorted(changes, key=lambda change: change.before is None):
                if change.after is None:
                    continue
                if change.before is None or not in_place:
                    yield change.table, None, native(change.table, {**(change.before or {}), **change.after})
                elif new := {n: v for n, v in change.after.items() if repr(v) != repr(change.before[n])}:
                    yield change.table, native(change.table, change.key), native(change.table, new)

        self.execute("SAVEPOINT rows")
        # Two rows may have swapped a unique value, which no order of updates can do.
        for carefully, in_place in ((False, True), (True, True), (True, False)):
            try:
                self.write([*edits(in_place=in_place)], carefully=carefully)
                return
            except Collision:
                if not in_place:
                    raise
                self.execute("ROLLBACK TO rows")


Copier = Callable[[], Database]
