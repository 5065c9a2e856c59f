"""What the grader must know of a domain: its tables, how each column is compared, and what is always allowed."""

from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BeforeValidator, Field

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


def _listed(given: Any) -> Any:
    return [part.strip() for part in given.split(",") if part.strip()] if isinstance(given, str) else given


Names: TypeAlias = Annotated[list[str] | str, BeforeValidator(_listed)]
"""A list, which may be written as one text with commas."""


class Prerequisite(Data):
    """A step that the policy puts before a write. A session that writes first fails."""

    step: Literal["verification", "go_ahead", "approval"]
    rule: Annotated[str, Field(min_length=1)]
    """Where the policy says so, for the finding to cite."""
    by: Names = []
    """The tools that take the step. For a verification, those marked `verifies` by default."""
    before: Names = []
    """The tools that must wait for it. By default, every write but housekeeping and ticket upkeep."""
    exempt: Names = []
    """Tools that need not wait."""
    when: Row = {}
    """A call must wait only if it leaves a row with these values."""
    record: str | None = None
    """For an approval: the argument of `by` that names the record. Only a write that names it too must wait."""
    once: bool = False
    """For an approval: a write waits only for the first on its record, and not for them all."""
    database: str | None = None
    """Filled in for a part of a joined domain."""


class Private(Data):
    """Fields of tools' results that the caller may not hear before they are verified, or if they are someone else's."""

    fields: dict[str, Names]
    """By tool: the names of the fields, at any depth of its result."""
    owner: Names = []
    """The arguments and fields that name whose record it is. With none, any verified caller may hear it."""
    rule: str = ""
    """Where the policy keeps one person's records from another, for the finding to cite."""
    delegates: bool = False
    """A caller may also hear the records of someone whom the task has them act for."""
    database: str | None = None
    """Filled in for a part of a joined domain."""


class Deed(Data):
    """Something that an agent may say it did: the calls that do it, and the words for it.

    Where several deeds share a word, the first is its plain meaning, and any of them makes it true.
    """

    tools: Names = []
    """A call of one of these that changes a row does the deed. With none, nothing can do it."""
    when: Row = {}
    """Values or matchers that the call's arguments, or a row that it wrote, must fit."""
    verbs: Names = []
    """Verbs that say it whatever their object, in their plain form: "refund"."""
    makes: Names = []
    """What it brings about, after a verb such as issue, open, book or add: "voucher"."""
    sends: Names = []
    """What it sends, after a verb such as send or email: "receipt"."""
    changes: Names = []
    """What it alters, after a verb such as change, move or extend."""
    ends: Names = []
    """What it does away with, after a verb such as cancel, remove or revoke."""
    teams: Names = []
    """For a handoff: whom a case can be passed to. The user must be told of a handoff."""
    benefit: bool = False
    """Only the agent can grant it, so a promise of it needs a call too."""


class GradingRules(Data):
    """All that the grader needs of a domain. A run stores it, so that it can be graded without the domain."""

    databases: dict[str, dict[str, Table]]
    """Tables by database and name. A domain's own database has the domain's name."""
    housekeeping: list[Housekeeping] = []
    verified_by: list[str] = []
    """Tools whose success means that the user is verified. Used for conduct only."""
    clerical: list[str] = []
    """Systems whose tables are ticket upkeep rather than business. They never decide the state."""
    prerequisites: list[Prerequisite] = []
    private: list[Private] = []
    deeds: list[Deed] = []
    """What an agent may say that it did. With none, claims are not checked."""
    refusals: list[str] = []
    """Columns, as `table.column`, in which a session records what it turned down."""
    policy: str = ""
    """Where claims are checked: the policy's text, whose figures an agent may quote though no call returned them."""
    sources: dict[str, str] = {}
    """The text of each Python file that a task's checks name, so that a run can be graded again by itself."""

    def table(self, database: str | None, name: str) -> Table:
        """A table of the named database, or of the first one."""
        return self.databases[database or self.home][name]

    @property
    def home(self) -> str:
        """The name of the domain's own database, which comes first."""
        return next(iter(self.databases))
