"""What the grader must know of a domain: its tables, how each column is compared, and what is always allowed."""

from typing import Literal, TypeAlias

from twentyfold_core.base import Data, Row

Compare: TypeAlias = Literal["exact", "unordered", "text", "ignore"]
ColumnType: TypeAlias = Literal[
    "text", "integer", "float", "decimal", "money", "boolean", "date", "datetime", "time", "json", "blob", "any"
]


class Column(Data):
    """A column's type, and how its values are compared."""

    type: ColumnType = "text"
    compare: Compare = "exact"
    references: str | None = None
    """The table whose key this column holds."""
    choices: list[str] = []


class Table(Data):
    """A table's columns and key, as the grader sees them."""

    columns: dict[str, Column]
    key: list[str] = []
    """Empty for a table with no key, whose rows are compared as a multiset."""
    generated: bool = False
    """The one key column is made up by the back end, so new rows match up to a renaming of it."""
    append_only: bool = False
    system: str | None = None

    def key_of(self, row: Row) -> Row | None:
        """A row's key, or None if the table has none."""
        return {name: row.get(name) for name in self.key} if self.key else None


class Housekeeping(Data):
    """New rows of `table` are never `extra` when their `owner` column names one of the task's subjects."""

    table: str
    owner: str | None = None
    """None allows the rows whoever they are about."""
    database: str | None = None
    any_change: bool = False
    """Allows updates and deletes too, so that the table is not graded at all."""


class GradingRules(Data):
    """All that the grader needs of a domain. A run stores it, so that it can be graded without the domain."""

    databases: dict[str, dict[str, Table]]
    """Tables by database and name. A domain's own database has the domain's name."""
    housekeeping: list[Housekeeping] = []
    verified_by: list[str] = []
    """Tools whose success means that the user is verified. Used for conduct only."""
    clerical: list[str] = []
    """Systems whose tables are ticket upkeep rather than business. Used for conduct and suite statistics only."""
    sources: dict[str, str] = {}
    """The text of each Python file that a task's checks name, so that a run can be graded again by itself."""

    def table(self, database: str | None, name: str) -> Table:
        """A table of the named database, or of the first one."""
        return self.databases[database or self.home][name]

    @property
    def home(self) -> str:
        """The name of the domain's own database, which comes first."""
        return next(iter(self.databases))
