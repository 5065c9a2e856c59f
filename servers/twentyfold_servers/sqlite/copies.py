"""A private in-memory copy of a seed that reports its row changes and resets by rollback."""

import re
import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from twentyfold_core.errors import DomainBug
from twentyfold_core.rules import Table
from twentyfold_core.session import Change
from twentyfold_servers.sqlite.guard import OURS, GuardedConnection
from twentyfold_servers.sqlite.statements import Identity, Native, Statements, quoted

_Place: TypeAlias = tuple[str, Identity]
_MAX_PASSES = 8
_STARTED = f"{OURS}_started"


class Copy:
    """All that a session does happens in one open transaction, with a savepoint for each call.

    Triggers note which rows a call touches, so raw SQL and cascades count. They pass on only a row's identity, and
    its values are read natively: `json_object` would round floats and reject BLOBs.
    """

    def __init__(self, database: str, tables: Mapping[str, Table], seed: bytes | Path) -> None:
        """A `seed` that is a path is not copied: `commit` changes that file."""
        self.database = database
        self.tables = {name: Statements(name, table) for name, table in tables.items()}
        file = ":memory:" if isinstance(seed, bytes) else seed
        self.db = sqlite3.connect(
            file, isolation_level=None, check_same_thread=False, factory=GuardedConnection, cached_statements=1024
        )
        if isinstance(seed, bytes):
            sqlite3.Connection.deserialize(self.db, seed)
        # Without recursive triggers, INSERT OR REPLACE would delete rows unseen.
        self.db.executescript("PRAGMA temp_store = MEMORY; PRAGMA foreign_keys = ON; PRAGMA recursive_triggers = ON")
        self._touched: dict[_Place, Native | None] = {}
        self._watch()
        schema = self.db.execute("SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL").fetchall()
        self._defers = any(re.search(r"INITIALLY\s+DEFERRED", sql, re.I) for _, _, sql in schema)
        # What a domain's trigger wrote is in the journal already, unless it wrote to a search index.
        indexes = [name for _, name, sql in schema if re.match(r"CREATE\s+VIRTUAL", sql, re.I)]
        self._triggers = {
            name: sql for kind, name, sql in schema if kind == "trigger" and not any(i in sql for i in indexes)
        }
        self._counted = [name for kind, name, sql in schema if kind == "table" and "AUTOINCREMENT" in sql.upper()]
        self.db.execute("BEGIN")
        self.db.guard(tables, indexes)
        self._writes = self.db.total_changes
        self.start: Sequence[Change] | None = None
        """The task's rows that it holds under a savepoint of their own."""

    def _watch(self) -> None:
        watched = list(self.tables.values())

        def leaving(index: int, *identity: Any) -> None:
            table = watched[index]
            if (table.name, identity) not in self._touched:
                self._touched[table.name, identity] = table.read(self.db, identity)

        def arrived(index: int, *identity: Any) -> None:
            self._touched.setdefault((watched[index].name, identity), None)

        self.db.create_function(f"{OURS}_leaving", -1, leaving)
        self.db.create_function(f"{OURS}_arrived", -1, arrived)
        for index, table in enumerate(watched):
            for event in ("BEFORE UPDATE", "BEFORE DELETE", "AFTER INSERT", "AFTER UPDATE"):
                function, row = ("leaving", "OLD") if event.startswith("BEFORE") else ("arrived", "NEW")
                identity = ", ".join(f"{row}.{column}" for column in table.identity)
                self.db.execute(
                    f'CREATE TEMP TRIGGER "{OURS} {index} {event}" {event} ON main.{table.sql_name} '
                    f"BEGIN SELECT {OURS}_{function}({index}, {identity}); END"
                )

    @property
    def is_reusable(self) -> bool:
        """Whether `reset` makes it equal to a new copy. A statement such as INSERT OR ROLLBACK ends the transaction."""
        return self.db.in_transaction and not self.db.spent

    @property
    def is_settled(self) -> bool:
        """Whether nothing has been written since the last call or replay, as through a connection that a tool kept."""
        return self.db.total_changes == self._writes

    def reset(self, start: Sequence[Change]) -> None:
        """Go back to the seed and a task's rows. For the next session of the same task, that is one rollback."""
        self.db.in_call = False
        if start is self.start:
            self.db.own(f"ROLLBACK TO {_STARTED}")
            return
        self.start = None
        self.db.own("ROLLBACK")
        self.db.own("BEGIN")
        self.replay([start])
        self.db.own(f"SAVEPOINT {_STARTED}")
        self.start = start

    def begin(self) -> None:
        """Start a call."""
        self._touched.clear()
        self.db.own(f"SAVEPOINT {OURS}")
        self.db.in_call, self.db.has_committed, self.db.refusal = True, False, ""

    def changes(self) -> list[Change]:
        """What the call has changed so far, in the order in which it first touched each row."""
        # Releasing a savepoint does not check deferred keys, and a PRAGMA may have deferred them all.
        if self._touched and (self._defers or self.db.spent):
            self._check_keys("PRAGMA foreign_key_check", "The call leaves a row of {} pointing at no row of {}.")
        changes = []
        for (name, identity), old in self._touched.items():
            table = self.tables[name]
            if (new := table.read(self.db, identity)) != old:
                for column, value in (new or {}).items():
                    if isinstance(value, float) and table.table.columns[column].type == "money":
                        raise DomainBug(f"{name}.{column} is set to {value} cents. Round it in Python with cents().")
                changes.append(self._change(table, old, new))
        return changes

    def _change(self, table: Statements, old: Native | None, new: Native | None) -> Change:
        before, after = old and table.portable(old), new and table.portable(new)
        # SQL compares times and JSON as text, so a restored copy must spell them as the tool did.
        was_spelt, is_spelt = table.spellings(old, before), table.spellings(new, after)
        return Change(
            database=self.database,
            table=table.name,
            key=table.table.key_of(after or before or {}),
            before=before,
            after=after,
            spellings={"before": was_spelt, "after": is_spelt} if was_spelt or is_spelt else None,
        )

    def _check_keys(self, pragma: str, message: str) -> None:
        if broken := self.db.own(pragma):
            raise DomainBug(message.format(broken[0][0], broken[0][2]))

    def end(self, *, keep: bool) -> None:
        """End a call, and keep or undo what it wrote."""
        self.db.in_call = False
        try:
            if not keep:
                self.db.own(f"ROLLBACK TO {OURS}")
            self.db.own(f"RELEASE {OURS}")
        except sqlite3.Error as error:
            self.db.spent = True
            if keep:
                raise DomainBug(f"The call ended its transaction, or left a write unfinished: {error}.") from None
        self._writes = self.db.total_changes

    def replay(self, batches: Sequence[Sequence[Change]], highest_keys: Mapping[str, int] | None = None) -> None:
        """Apply the changes of some calls, one batch a call. `highest_keys` has the last key that each table gave."""
        if any(batches):
            for name in self._triggers:
                self.db.own(f"DROP TRIGGER {quoted(name)}")
            for batch in batches:
                self._apply(batch)
            for sql in self._triggers.values():
                self.db.own(sql)
        for name, key in (highest_keys or {}).items():
            if name in self._counted:
                given = self.db.own("DELETE FROM sqlite_sequence WHERE name = ? RETURNING seq", name)
                self.db.own("INSERT INTO sqlite_sequence VALUES (?, ?)", name, *max([(key,), *given]))
        self._writes = self.db.total_changes

    def commit(self) -> None:
        """Keep what has been written. The copy cannot be reset afterwards."""
        self.db.own("COMMIT")

    def close(self) -> None:
        """Free the copy's memory."""
        self.db.in_call = False
        sqlite3.Connection.close(self.db)

    def _apply(self, batch: Sequence[Change]) -> None:
        self._touched.clear()
        targets = self._targets(batch)
        try:
            for (name, identity), row in targets.items():
                self.tables[name].write(self.db, identity, row, "ABORT")
            if not self._mismatched(targets):
                return
        except sqlite3.IntegrityError:
            pass
        # A call's net changes need not be valid one at a time: two rows may swap a unique value, or a cascade may
        # hit a row that the call had moved away. So write until every row that was touched is as it should be.
        self.db.own("PRAGMA defer_foreign_keys = ON")
        try:
            for _ in range(_MAX_PASSES):
                if not (mismatched := self._mismatched(targets)):
                    break
                for (name, identity), row in mismatched.items():
                    self.tables[name].write(self.db, identity, row, "REPLACE")
            else:
                raise DomainBug(
                    f"The rows of {', '.join(sorted({name for name, _ in mismatched}))} break a constraint."
                )
            for name in {name for name, _ in targets}:
                self._check_keys(f"PRAGMA foreign_key_check({quoted(name)})", "A row of {} points at no row of {}.")
        except sqlite3.IntegrityError as error:
            raise DomainBug(f"The rows break a constraint: {error}.") from error
        finally:
            self.db.own("PRAGMA defer_foreign_keys = OFF")

    def _targets(self, batch: Sequence[Change]) -> dict[_Place, Native | None]:
        targets: dict[_Place, Native | None] = {}
        for change in batch:
            table = self.tables[change.table]
            spelt = change.spellings or {"before": {}, "after": {}}
            identity: Identity
            if change.key is not None and None not in change.key.values():
                texts = spelt["before"] | spelt["after"]
                identity = tuple(texts.get(name, value) for name, value in table.native(change.key).items())
            elif change.before is not None:
                identity = self._twin(table, table.native(change.before) | spelt["before"], targets)
            else:
                (last,) = self.db.execute(f"SELECT coalesce(max(_rowid_), 0) FROM {table.sql_name}").fetchone()
                identity = (1 + max([last, *(place[0] for name, place in targets if name == table.name)]),)
            row = change.after and table.native(change.after) | spelt["after"]
            # A task's row may leave an integer key to the database.
            targets[table.name, identity] = row and {**row, **dict(zip(table.table.key, identity, strict=False))}
        return targets

    def _twin(self, table: Statements, row: Native, targets: Mapping[_Place, Native | None]) -> Identity:
        """Where a table with no key holds this row, or will: the world may change what the same call wrote."""
        for rowid in table.rowids(self.db, row):
            if (table.name, (rowid,)) not in targets:
                return (rowid,)
        for (name, identity), wanted in targets.items():
            if name == table.name and wanted == row:
                return identity
        raise DomainBug(f"{table.name} lacks a row that was changed.")

    def _mismatched(self, targets: Mapping[_Place, Native | None]) -> dict[_Place, Native | None]:
        """The rows that are not as the batch wants them, or that it disturbed, with what each should hold."""
        mismatched = {}
        for (name, identity), wanted in {**self._touched, **targets}.items():
            table = self.tables[name]
            found = table.read(self.db, identity)
            if (found is None) != (wanted is None) or (found and wanted and not table.holds(found, wanted)):
                mismatched[name, identity] = wanted
        return mismatched
