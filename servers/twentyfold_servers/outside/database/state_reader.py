"""Reading a copy's state, and bringing a copy to a state."""

import json
import threading
from collections import Counter
from collections.abc import Collection, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import islice

from twentyfold_core.base import Row
from twentyfold_core.errors import DomainBug
from twentyfold_core.session import Change
from twentyfold_core.values import same
from twentyfold_servers.outside.database.base import Address, Columns, Database, Edit, Unreadable, Values
from twentyfold_servers.outside.database.multisets import checksum, surplus
from twentyfold_servers.outside.database.states import (
    SCHEMA,
    SCHEMA_TABLE,
    Rows,
    Seeded,
    State,
    added_and_gone,
    difference,
    encoded,
    numbered,
)

_MAX_READINGS = 5
_MAX_MATCHES = 5000
_MAX_SEARCHED = 200_000


class StateReader:
    """Reads and writes the states of copies. Threads may share it.

    It keeps one untouched copy, in which it looks up the seed's rows, and holds none of them in memory.
    """

    def __init__(self, name: str, original: Database) -> None:
        self.name, self._original, self._lock = name, original, threading.Lock()
        with original.reading():
            reflection = original.reflect()
            self.definitions, self.counters = original.definitions(), original.counters()
        self.tables, self.portable = reflection.tables, original.portable
        self.defaults, self._counted = reflection.defaults, reflection.counted
        in_integers = (name for (t, c), name in self._counted.items() if self.tables[t].columns[c].type == "integer")
        self._hidden_counters = self.counters.keys() - {*in_integers}
        """Those whose place cannot be told from the rows."""
        self._columns: dict[str, Columns] = {
            table: {name: column.type for name, column in described.columns.items()}
            for table, described in self.tables.items()
        }
        self._spellings: dict[tuple[str, str], bool] = {}
        self.tables[SCHEMA] = SCHEMA_TABLE
        self.seed: State = {table: {} for table in self.tables}

    @contextmanager
    def _seeded(self) -> Iterator[Database]:
        try:
            with self._lock, self._original.reading():
                yield self._original
        except Unreadable as error:
            raise DomainBug(f"Cannot read the seed: {error}.") from None

    def stored_rows(self, table: str, where: Row | None = None) -> closing[Generator[Values, None, None]]:
        """The seed's rows as its database gives them. Use it in a `with`, during which nothing else reads the seed."""

        def rows() -> Generator[Values, None, None]:
            if table != SCHEMA:
                with self._seeded() as original:
                    yield from (values for _, values in original.select(table, self._columns[table], where))

        return closing(rows())

    def row(self, table: str, values: Values) -> Row:
        """Stored values as a journal's row."""
        columns = self.tables[table].columns
        return {name: self.portable(value, c.type) for (name, c), value in zip(columns.items(), values, strict=True)}

    def query_seed(self, sql: str) -> list[Row]:
        """The result of a task file's query. Raises ValueError."""
        with self._seeded() as original:
            return original.query(sql)

    def first_rows(self, table: str, count: int) -> list[Row]:
        """Some of the seed's rows."""
        with self.stored_rows(table) as stored:
            return [self.row(table, values) for values in islice(stored, count)]

    def seed_holds(self, text: str) -> bool:
        """Whether this is part of any text in the seed. It may read every row."""
        for table in self._columns:
            with self.stored_rows(table) as stored:
                if any(isinstance(value, str) and text in value for values in stored for value in values):
                    return True
        return False

    def _narrowing(self, table: str, where: Row) -> Row:
        """The part of `where` that the database can look up, since it compares those values as we do."""
        types = {"integer": (int,), "text": (str,), "any": (int, str)}
        return {
            name: value
            for name, value in where.items()
            if type(value) in types.get(self.tables[table].columns[name].type, ())
            and (value.isprintable() if isinstance(value, str) else abs(value) < 2**63)
        }

    def matching(self, state: State, table: str, where: Row) -> list[Row]:
        """The first few thousand rows of a state that have exactly the values in `where`."""
        exact = {name: self.tables[table].columns[name].model_copy(update={"compare": "exact"}) for name in where}
        added, gone = map(Counter, added_and_gone(state[table]))

        def rows(stored: Iterable[Values]) -> Iterator[Row]:
            for values in stored:
                row = self.row(table, values)
                if gone and gone[encoded(row)] > 0:
                    gone[encoded(row)] -= 1
                else:
                    yield row
            yield from map(json.loads, added.elements())

        with self.stored_rows(table, self._narrowing(table, where)) as stored:
            found = (row for row in rows(stored) if all(same(v, row[name], exact[name]) for name, v in where.items()))
            return [*islice(found, _MAX_MATCHES)]

    def _as_present(self, table: str, present: Mapping[str, Collection[str]]) -> Columns:
        return {name: kind if name in present[table] else None for name, kind in self._columns[table].items()}

    def _surplus(
        self, db: Database, table: str, addresses: Collection[Address] | None, present: Mapping[str, Collection[str]]
    ) -> dict[Values, int]:
        """How many more of each row the copy has than the seed. With no addresses, the whole table is compared."""
        if addresses is None:
            found = db.select(table, self._as_present(table, present)) if table in present else ()
            with self.stored_rows(table) as stored:
                return surplus(stored, (values for _, values in found), table)
        moved = db.moved[table]
        before = {**self._seeded_at(table, addresses), **{at: moved[at] for at in addresses if at in moved}}
        after = db.select_at(table, self._columns[table], addresses)
        return surplus(filter(None, before.values()), after.values(), table)

    def _seeded_at(self, table: str, addresses: Collection[Address]) -> dict[Address, Values]:
        with self._seeded() as original:
            return original.select_at(table, self._columns[table], addresses)

    def _rows(self, name: str, counts: Mapping[Values, int]) -> tuple[Rows, list[str]]:
        """A table's part of a state, and apart from it the rows whose key is missing or repeated."""
        table = self.tables[name]
        added = [self.row(name, values) for values in Counter(counts).elements()]
        gone = [self.row(name, values) for values in (-Counter(counts)).elements()]
        if not table.key:
            return numbered(map(encoded, added), map(encoded, gone)), []
        rows: Rows = {Seeded(encoded(table.key_of(row))): encoded(row) for row in gone}
        strays = []
        for row in added:
            key = table.key_of(row) or {}
            usable = all(isinstance(v, str | int | float) or (v and not table.generated) for v in key.values())
            if usable and encoded(key) not in rows:
                rows[encoded(key)] = encoded(row)
            else:
                strays.append(encoded(row))
        return rows, strays

    def _read(self, db: Database) -> tuple[dict[str, Rows], dict[str, tuple[str, str]]]:
        """The rows that differ from the seed's, and by name whatever else does."""
        state = dict(self.seed)
        with db.reading():
            present, touched = db.columns(), db.touched()
            faults = self._schema_changes(db, present)
            for table in self._columns:
                addresses = touched.get(table)
                if addresses is None or addresses:
                    state[table], strays = self._rows(table, self._surplus(db, table, addresses, present))
                    if strays:
                        faults[f"key of {table}"] = "missing or repeated", ", ".join(sorted(strays))[:2000]
        if any(addresses is None or addresses for addresses in touched.values()):
            with self._seeded() as original:
                # A tool that can attach a file or open a connection could reach it.
                if any(original.touched().values()):
                    raise DomainBug("Something wrote to Twentyfold's own copy of the seed.")
        return state, faults

    def read(self, db: Database, last: State, call: Row | None = None) -> State:
        """The state now. `last` is what was known before `call`, which is noted in the schema changes that it made."""
        try:
            for _ in range(_MAX_READINGS):
                state, faults = self._read(db)
                if not db.is_behind():
                    break
            else:
                db.distrust()
                state, faults = self._read(db)
        except Unreadable as error:
            rows = map(json.loads, last[SCHEMA].values())
            earlier = {row["object"]: (row["change"], row["definition"]) for row in rows}
            state, faults = dict(last), {**earlier, "database": ("unreadable", str(error))}
        state[SCHEMA] = {}
        for name, (change, definition) in sorted(faults.items()):
            row, place = {"object": name, "change": change, "definition": definition}, encoded({"object": name})
            old = last[SCHEMA].get(place)
            state[SCHEMA][place] = (
                old if old and row.items() <= json.loads(old).items() else encoded({**row, "call": call})
            )
        return {table: last[table] if rows == last[table] else rows for table, rows in state.items()}

    def with_counters(self, db: Database, changes: list[Change]) -> list[Change]:
        """A call's changes, the last of which notes the counters that `settle` could not otherwise restore."""
        if not (changes and self._hidden_counters):
            return changes
        with suppress(Unreadable), db.reading():
            found = db.counters()
            hidden = sorted(self._hidden_counters & found.keys())
            if moved := {name: found[name] for name in hidden if found[name] != self.counters[name]}:
                return [*changes[:-1], changes[-1].model_copy(update={"counters": moved})]
        return changes

    def _schema_changes(self, db: Database, present: Mapping[str, Sequence[str]]) -> dict[str, tuple[str, str]]:
        found = db.definitions()
        changes = {name: ("dropped", "") for name in self.definitions if name not in found}
        for name, definition in found.items():
            if definition != self.definitions.get(name):
                # The journal has no place for a new table's or column's values, so a call that writes one shows here.
                if name.startswith("table ") and (columns := present.get(table := name.removeprefix("table "))):
                    count, total = checksum(values for _, values in db.select(table, dict.fromkeys(columns, "text")))
                    definition += f" ({count} rows, {total[:8]})"
                changes[name] = "altered" if name in self.definitions else "created", definition
        return changes

    def add(self, db: Database, rows: Sequence[Change]) -> None:
        """Write a task's rows, which may leave columns to the seed's row or to the database."""
        changes = []
        for change in rows:
            is_named = change.key and None not in change.key.values()
            seeded = self.matching(self.seed, change.table, change.key or {}) if is_named else []
            after = {name: self._spelt(change.table, name, value) for name, value in (change.after or {}).items()}
            changes.append(change.model_copy(update={"before": next(iter(seeded), None), "after": after}))
        with db.writing({change.table for change in changes}):
            self._count_past(db, changes)
            db.apply(changes, self.tables)

    def _spelt(self, table: str, column: str, value: object) -> object:
        """SQLite compares times as text, so a task's are spelt as the seed's are."""
        if self.tables[table].columns[column].type != "datetime" or not isinstance(value, str):
            return value
        if (table, column) not in self._spellings:
            with self.stored_rows(table) as stored:
                seeded = (self.row(table, values)[column] for values in islice(stored, _MAX_SEARCHED))
                self._spellings[table, column] = "T" in str(next(filter(None, seeded), ""))
        return value if self._spellings[table, column] else value.replace("T", " ")

    def settle(self, db: Database, wanted: State, journalled: Iterable[Change] = ()) -> State:
        """Make the rows those of `wanted`, and give out no id that is in the journal. Returns the state reached."""
        found = self.read(db, wanted)
        if found[SCHEMA].keys() != wanted[SCHEMA].keys():
            raise DomainBug("The session's changes to the schema could not be made again.")
        if encoded({"object": "database"}) in found[SCHEMA]:
            return found
        counting = [change for change in journalled if change.before is None or change.counters]
        # The second round puts right what a foreign key's cascade did in the first.
        for rounds_left in (2, 1, 0):
            changes = [c for c in difference(found, wanted, self.name, self.tables) if c.table != SCHEMA]
            tables = {change.table for change in changes}
            if not (changes or counting):
                break
            if not rounds_left:
                raise DomainBug(
                    f"The rows of {', '.join(sorted(tables))} could not be written as the journal has them."
                )
            with db.writing(tables):
                removed = [edit for table in sorted(tables) for edit in self._removals(db, table, changes)]
                kept = [c if c.key else c.model_copy(update={"before": None}) for c in changes if c.key or c.after]
                db.apply(kept, self.tables, removed)
                self._count_past(db, counting)
            found, counting = self.read(db, wanted), []
        return found

    def _removals(self, db: Database, table: str, changes: Sequence[Change]) -> Iterator[Edit]:
        """The deletes of the rows that `changes` take from a table with no key."""
        leaving = Counter(encoded(c.before) for c in changes if c.table == table and not c.key and c.before)
        if not leaving:
            return
        columns, taken = self._as_present(table, db.columns()), set()

        def candidates() -> Iterator[tuple[Address, Values]]:
            # The newest first, so that of two equal rows the seed's stays.
            yield from reversed(db.select_at(table, columns, db.touched().get(table) or ()).items())
            where = self._narrowing(table, json.loads(next(iter(leaving)))) if len(leaving) == 1 else {}
            yield from db.select(table, columns, where)

        for address, values in candidates():
            text = encoded(self.row(table, values))
            if text in leaving and address not in taken:
                taken.add(address)
                yield table, db.locator(table, address), None
                leaving[text] -= 1
                if not leaving[text]:
                    del leaving[text]
                if not leaving:
                    return

    def reset(self, db: Database, *, in_use: bool) -> bool:
        """Make a copy equal to a new one, or return False. Unless `in_use`, no server is running on it."""

        def put_back() -> None:
            self.settle(db, self.seed)
            with db.reading():
                for table, addresses in db.touched().items():
                    if addresses:
                        self._note_moves(db, table, addresses)

        try:
            return db.undo(put_back, in_use=in_use)
        except (DomainBug, Unreadable):
            return False

    def _note_moves(self, db: Database, table: str, addresses: Collection[Address]) -> None:
        seeded, found = self._seeded_at(table, addresses), db.select_at(table, self._columns[table], addresses)
        for address in addresses:
            db.moved[table].pop(address, None)
            if found.get(address) != seeded.get(address):
                db.moved[table][address] = found.get(address)

    def _count_past(self, db: Database, changes: Sequence[Change]) -> None:
        for name, last in {n: last for change in changes for n, last in (change.counters or {}).items()}.items():
            db.set_counter(name, last)
        counters = db.counters()
        for (table, column), name in self._counted.items():
            given = [(change.after or {}).get(column) for change in changes if change.table == table]
            highest = max((value for value in given if isinstance(value, int)), default=None)
            if name in counters and highest is not None and highest > counters[name]:
                db.set_counter(name, highest)
                counters[name] = highest
