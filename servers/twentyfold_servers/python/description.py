"""What a back end says of itself, checked: its tools, its tables and their rows."""

import json
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ValidationError

from twentyfold_core.base import Data, digest
from twentyfold_core.errors import DomainBug, unknown
from twentyfold_core.folders import cache_folder
from twentyfold_core.journal import SESSION_TOOLS
from twentyfold_core.rules import Column, Names, Table
from twentyfold_core.whole_files import replacing
from twentyfold_servers.backend import Seed, ToolSpec
from twentyfold_servers.json_schemas import inlined
from twentyfold_servers.outside.database.states import Rows, State, encoded, numbered
from twentyfold_servers.sqlite.statements import Statements, quoted


class _Tool(Data):
    """An item of `tools()`."""

    name: str
    description: str = ""
    input_schema: dict[str, Any] = {"type": "object", "properties": {}}
    read_only: bool = False
    by: Literal["agent", "user"] = "agent"


def _spelt_out(column: Any) -> Any:
    return {"type": column} if isinstance(column, str) else column


class _Table(Data):
    """A value of `tables()`."""

    columns: dict[str, Annotated[Column, BeforeValidator(_spelt_out)]]
    key: Names = []
    generated: bool = False
    append_only: bool = False


class Description(Data):
    """All that is the same in every session of a back end."""

    tools: list[_Tool]
    tables: dict[str, _Table]
    about: dict[str, str]
    scores: bool
    """It has a `score` method."""
    state: dict[str, str]
    """The seed: each table's rows, as JSON."""

    def specs(self, by: str) -> dict[str, ToolSpec]:
        """The tools of the agent, or of the user."""
        return {
            tool.name: ToolSpec(tool.name, tool.description, inlined(tool.input_schema), tool.read_only)
            for tool in self.tools
            if tool.by == by
        }

    @cached_property
    def graded(self) -> dict[str, Table]:
        """The tables as the grader sees them."""
        return {name: Table.model_validate(dict(table)) for name, table in self.tables.items()}

    @cached_property
    def seed(self) -> State:
        """The rows that it holds before any task is set up."""
        return self.updated({name: {} for name in self.tables}, self.state)

    def updated(self, state: State, changed: Mapping[str, str]) -> State:
        """The state with the tables that the back end reported. Raises DomainBug for rows that do not fit them."""
        return {**state, **{name: self._rows(name, json.loads(text)) for name, text in changed.items()}}

    def _rows(self, name: str, given: list[Any]) -> Rows:
        if name not in self.graded:
            raise DomainBug(f"In state(): {unknown('table', name, self.graded)} Declare it in tables().")
        table = self.graded[name]
        for row in given:
            if not isinstance(row, dict):
                raise DomainBug(f"In state(): {name} must be a list of rows, and it holds {row!r:.60}.")
            # A column that nothing declares would never be graded.
            for column in row.keys() - table.columns.keys():
                problem = unknown(f"column of {name}", column, table.columns)
                raise DomainBug(f"In state(): {problem} Declare it in tables().")
        texts = [encoded({column: row.get(column) for column in table.columns}) for row in given]
        if not table.key:
            return numbered(texts)
        rows: Rows = {}
        for row, text in zip(given, texts, strict=True):
            key = encoded(table.key_of(row))
            if key in rows:
                raise DomainBug(f"In state(): two rows of {name} have the key {key}.")
            rows[key] = text
        return rows

    def seed_file(self) -> Seed:
        """The seed as the SQLite file that a run keeps."""
        shapes = {
            name: (table.key, [(n, c.type) for n, c in table.columns.items()]) for name, table in self.graded.items()
        }
        key = digest("python", shapes, {name: [*rows.values()] for name, rows in self.seed.items()})
        path = cache_folder() / f"{key}.db"
        if not path.exists():
            with replacing(path) as partial, closing(sqlite3.connect(":memory:")) as db:
                for name, table in self.graded.items():
                    _write_table(db, name, table, self.seed[name])
                db.commit()
                partial.write_bytes(db.serialize())
        return Seed(key, path)


def _write_table(db: sqlite3.Connection, name: str, table: Table, rows: Rows) -> None:
    key = [f"PRIMARY KEY ({', '.join(map(quoted, table.key))})"] if table.key else []
    statements = Statements(name, table)
    try:
        db.execute(f"CREATE TABLE {quoted(name)} ({', '.join([*map(quoted, table.columns), *key])})")
        for row in rows.values():
            statements.insert(db, statements.native(json.loads(row)))
    except (sqlite3.Error, ArithmeticError, ValueError) as error:
        raise DomainBug(f"In state(): the rows of {name} do not fit its columns: {error}.") from None


def read_description(given: Any) -> Description:
    """What the back end answered. Raises DomainBug, which names the method at fault."""
    try:
        description = Description.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        method, *inner = problem["loc"] or ("tools",)
        raise DomainBug(f"In {method}(), at {'.'.join(map(str, inner)) or 'the top'}: {problem['msg']}.") from None
    names = [*SESSION_TOOLS, *(tool.name for tool in description.tools)]
    for name in names:
        if names.count(name) > 1:
            raise DomainBug(f"In tools(): the name {name} is taken, by another tool or by every session's own.")
    if not description.tables:
        raise DomainBug("In tables(): there must be at least one.")
    for name, table in description.graded.items():
        for column in set(table.key) - table.columns.keys():
            raise DomainBug(f"In tables(), the key of {name}: {unknown('column', column, table.columns)}")
        if table.generated and len(table.key) != 1:
            raise DomainBug(f"In tables(): {name} is `generated`, so its key must be one column.")
        for referred in {column.references for column in table.columns.values()} - {None, *description.tables}:
            raise DomainBug(f"In tables(), a column of {name}: {unknown('table', str(referred), description.tables)}")
    return description
