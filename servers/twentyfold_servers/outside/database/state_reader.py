"""Reading a copy's state, and bringing a copy to a state."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from twentyfold_core.base import Row, digest
from twentyfold_core.errors import DomainBug
from twentyfold_core.rules import Table
from twentyfold_core.session import Change
from twentyfold_core.values import same
from twentyfold_servers.outside.database.base import MAX_ROWS, Database, Unreadable
from twentyfold_servers.outside.database.states import SCHEMA, SCHEMA_TABLE, Rows, State, difference, encoded, numbered


class StateReader:
    """Reads and writes the states of copies. It is made from an untouched one, and threads may share it."""

    def __init__(self, name: str, db: Database) -> None:
        self.name = name
        with db.reading():
            reflection = db.reflect()
            self.definitions, self.counters = db.definitions(), db.counters()
            self.tables = reflection.tables
            self.defaults, self._counted = reflection.defaults, reflection.counted
            present = db.columns()
            self._stored = {table: self._select(db, table, present) for table in self.tables}
        if sum(map(len, self._stored.values())) > MAX_ROWS:
            raise Unreadable(f"it has more than {MAX_ROWS:,} rows")
        # Most of a session's rows are the seed's, so those are encoded once.
        self._known: dict[str, dict[tuple[Any, ...], tuple[str | None, str]]] = {
            table: {values: self._encode(db, table, values) for values in stored}
            for table, stored in self._stored.items()
        }
        self.seed: State = {SCHEMA: {}, **{t: self._rows(db, t, stored)[0] for t, stored in self._stored.items()}}
        self.tables[SCHEMA] = SCHEMA_TABLE

    def _select(self, db: Database, table: str, present: Mapping[str, Collection[str]]) -> list[tuple[Any, ...]]:
        if table not in present:
            return []
        columns = self.tables[table].columns
        found = db.select(table, {name: c.type if name in present[table] else None for name, c in columns.items()})
        if len(found) > MAX_ROWS:
            raise Unreadable(f"{table} has more than {MAX_ROWS:,} rows")
        return found

    def _encode(self, db: Database, name: str, values: tuple[Any, ...]) -> tuple[str | None, str]:
        """The row's key, if it has a usable one, and the row."""
        table = self.tables[name]
        row = {n: db.portable(value, c.type) for (n, c), value in zip(table.columns.items(), values, strict=True)}
        key = table.key_of(row)
        usable = key and all(isinstance(v, str | int | float) or (v and not table.generated) for v in key.values())
        return encoded(key) if usable else None, encoded(row)

    def _rows(self, db: Database, table: str, stored: Iterable[tuple[Any, ...]]) -> tuple[Rows, list[str]]:
        """A table's rows, and apart from them those whose key is missing or repeated."""
        known = self._known[table]
        found = [known.get(values) or self._encode(db, table, values) for values in stored]
        if not self.tables[table].key:
            return numbered(text for _, text in found), []
        rows: Rows = {}
        strays = []
        for key, text in found:
            if key is None or key in rows:
                strays.append(text)
            else:
                rows[key] = text
        return rows, strays

    def read(self, db: Database, last: State, call: Row | None = None) -> State:
        """The state now. `last` is what was known before `call`, which is noted in the schema changes that it made."""
        state, faults = dict(last), {}
        try:
            with db.reading():
                present = db.columns()
                faults = self._schema_changes(db, present)
                for table, seeded in self._stored.items():
                    stored = self._select(db, table, present)
                    rows, strays = (self.seed[table], []) if stored == seeded else self._rows(db, table, stored)
                    state[table] = last[table] if rows is last[table] or rows == last[table] else rows
                    if strays:
                        faults[f"key of {table}"] = "missing or repeated", ", ".join(sorted(strays))[:2000]
        except Unreadable as error:
            earlier = {
                row["object"]: (row["change"], row["definition"]) for row in map(json.loads, last[SCHEMA].values())
            }
            state, faults = dict(last), {**earlier, "database": ("unreadable", str(error))}
        state[SCHEMA] = {}
        for name, (change, definition) in sorted(faults.items()):
            row, place = {"object": name, "change": change, "definition": definition}, encoded({"object": name})
            old = last[SCHEMA].get(place)
            state[SCHEMA][place] = (
                old if old and row.items() <= json.loads(old).items() else encoded({**row, "call": call})
            )
        return state

    def _schema_changes(self, db: Database, present: Mapping[str, Sequence[str]]) -> dict[str, tuple[str, str]]:
        found = db.definitions()
        changes = {name: ("dropped", "") for name in self.definitions if name not in found}
        for name, definition in found.items():
            if definition != self.definitions.get(name):
                # The journal has no place for a new table's or column's values, so a call that writes one shows here.
                if name.startswith("table ") and (columns := present.get(table := name.removeprefix("table "))):
                    rows = db.select(table, dict.fromkeys(columns, "text"))
                    definition += f" ({len(rows)} rows, {digest(sorted(map(repr, rows)))[:8]})"
                changes[name] = "altered" if name in self.definitions else "created", definition
        return changes

    def add(self, db: Database, rows: Sequence[Change]) -> None:
        """Write a task's rows, which may leave columns to the seed's row or to the database."""
        changes = []
        for change in rows:
            table = self.tables[change.table]
            seeded = table.key and self.seed[change.table].get(encoded(change.key))
            after = {name: self._spelt(db, change.table, name, value) for name, value in (change.after or {}).items()}
            changes.append(change.model_copy(update={"before": json.loads(seeded or "null"), "after": after}))
        with db.writing():
            self._count_past(db, changes)
            db.apply(changes, self.tables)

    def _spelt(self, db: Database, table: str, column: str, value: Any) -> Any:
        """SQLite compares times as text, so a task's are spelt as the seed's are."""
        if self.tables[table].columns[column].type != "datetime" or not isinstance(value, str):
            return value
        seeded = (json.loads(text)[column] for text in self.seed[table].values())
        return value if "T" in str(next(filter(None, seeded), "")) else value.replace("T", " ")

    def settle(self, db: Database, wanted: State, journalled: Iterable[Change] = ()) -> State:
        """Make the rows those of `wanted`, and give out no id that is in the journal. Returns the state reached."""
        found = self.read(db, wanted)
        if found[SCHEMA].keys() != wanted[SCHEMA].keys():
            raise DomainBug("The session's changes to the schema could not be made again.")
        changes = [c for c in difference(found, wanted, self.name, self.tables) if c.table != SCHEMA]
        emptied = {c.table for c in changes if c.key is None and c.before is not None}
        changes = [change for change in changes if change.table not in emptied]
        for name in sorted(emptied):
            changes += [Change(database=self.name, table=name, after=json.loads(row)) for row in wanted[name].values()]
        journalled = [change for change in journalled if change.before is None]
        if not (changes or emptied or journalled) or encoded({"object": "database"}) in found[SCHEMA]:
            return found
        with db.writing():
            db.apply(changes, self.tables, emptied)
            self._count_past(db, journalled)
        found = self.read(db, wanted)
        if mismatched := {c.table for c in difference(found, wanted, self.name, self.tables)} - {SCHEMA}:
            raise DomainBug(
                f"The rows of {', '.join(sorted(mismatched))} could not be written as the journal has them."
            )
        return found

    def reset(self, db: Database) -> None:
        """Bring a copy's rows and counters back to the seed's."""
        self.settle(db, self.seed)
        with db.reading():
            moved = [name for name, last in db.counters().items() if last != self.counters.get(name, 0)]
        if moved:
            with db.writing():
                for name in moved:
                    db.set_counter(name, self.counters.get(name, 0))

    def _count_past(self, db: Database, changes: Sequence[Change]) -> None:
        counters = db.counters()
        for (table, column), name in self._counted.items():
            given = [(change.after or {}).get(column) for change in changes if change.table == table]
            highest = max((value for value in given if isinstance(value, int)), default=None)
            if name in counters and highest is not None and highest > counters[name]:
                db.set_counter(name, highest)
                counters[name] = highest


def matching(rows: Rows, where: Row, table: Table) -> list[Row]:
    """The rows that have exactly the values in `where`."""
    exact = {name: table.columns[name].model_copy(update={"compare": "exact"}) for name in where}
    found = map(json.loads, rows.values())
    return [row for row in found if all(same(value, row[name], exact[name]) for name, value in where.items())]
