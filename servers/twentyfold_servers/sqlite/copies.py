"""A private in-memory copy of a seed that reports its row changes and resets by rollback."""

import re
import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from twentyfold_core.errors import DomainBug
from twentyfold_core.rules import Table
from twentyfold_core.session import Change
from twentyfold_servers.sqlite.statements import Identity, Native, Statements, quoted

_Place: TypeAlias = tuple[str, Identity]
_MAX_PASSES = 8


class _Connection(sqlite3.Connection):
    """A tool's commit and rollback reach no further than its own call."""

    in_call = False

    def commit(self) -> None:
        pass

    def rollback(self) -> None:
        if self.in_call and self.in_transaction:
            self.execute("ROLLBACK TO call")


class Copy:
    """All that a session does happens in one open transaction, with a savepoint for each call.

    Triggers note which rows a call touches, so raw SQL and cascades count. They pass on only a row's identity, and
    its values are read natively: `json_object` would round floats and reject BLOBs.
    """

    def __init__(self, database: str, tables: Mapping[str, Table], seed: bytes) -> None:
        self.database = database
        self.tables = {name: Statements(name, table) for name, table in tables.items()}
        self.db = sqlite3.connect(
            ":memory:", isolation_level=None, check_same_thread=False, factory=_Connection, cached_statements=1024
        )
        self.db.deserialize(seed)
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
        self.db.execute("BEGIN")

    def _watch(self) -> None:
        watched = list(self.tables.values())

        def leaving(index: int, *identity: Any) -> None:
            table = watched[index]
            if (table.name, identity) not in self._touched:
                self._touched[table.name, identity] = table.read(self.db, identity)

        def arrived(index: int, *identity: Any) -> None:
            self._touched.setdefault((watched[index].name, identity), None)

        self.db.create_function("twentyfold_leaving", -1, leaving)
        self.db.create_function("twentyfold_arrived", -1, arrived)
        for index, table in enumerate(watched):
            for event in ("BEFORE UPDATE", "BEFORE DELETE", "AFTER INSERT", "AFTER UPDATE"):
                function, row = ("leaving", "OLD") if event.startswith("BEFORE") else ("arrived", "NEW")
                identity = ", ".join(f"{row}.{column}" for column in table.identity)
                self.db.execute(
                    f'CREATE TEMP TRIGGER "twentyfold {index} {event}" {event} ON main.{table.sql_name} '
                    f"BEGIN SELECT twentyfold_{function}({index}, {identity}); END"
                )

    @property
    def intact(self) -> bool:
        """False once a statement such as INSERT OR ROLLBACK has ended the session's transaction."""
        return self.db.in_transaction

    def reset(self) -> None:
        self.db.in_call = False
        if self.db.in_transaction:
            self.db.execute("ROLLBACK")
        self.db.execute("BEGIN")

    def begin(self) -> None:
        self._touched.clear()
        self.db.execute("SAVEPOINT call")
        self.db.in_call = True

    def changes(self) -> list[Change]:
        """What the call has changed so far, in the order in which it first touched each row."""
        if not self.intact:
            raise DomainBug("The tool ended the session's transaction.")
        # Releasing a savepoint does not check deferred keys.
        if self._touched and self._defers and (broken := self.db.execute("PRAGMA foreign_key_check").fetchall()):
            raise DomainBug(f"The call leaves a row of {broken[0][0]} pointing at no row of {broken[0][2]}.")
        changes = []
        for (name, identity), old in self._touched.items():
            table = self.tables[name]
            if (new := table.read(self.db, identity)) != old:
                before, after = old and table.portable(old), new and table.portable(new)
                key = table.table.key_of(after or before or {})
                changes.append(Change(database=self.database, table=name, key=key, before=before, after=after))
        return changes

    def end(self, *, keep: bool) -> None:
        self.db.in_call = False
        if self.intact:
            if not keep:
                self.db.execute("ROLLBACK TO call")
            self.db.execute("RELEASE call")

    def replay(self, batches: Sequence[Sequence[Change]]) -> None:
        """Apply the changes of some calls, one batch a call."""
        for name in self._triggers:
            self.db.execute(f"DROP TRIGGER {quoted(name)}")
        for batch in batches:
            self._apply(batch)
        for sql in self._triggers.values():
            self.db.execute(sql)

    def _apply(self, batch: Sequence[Change]) -> None:
        self._touched.clear()
        targets = self._targets(batch)
        try:
            for (name, identity), row in targets.items():
                self.tables[name].write(self.db, identity, row, "ABORT")
            if not self._astray(targets):
                return
        except sqlite3.IntegrityError:
            pass
        # A call's net changes need not be valid one at a time: two rows may swap a unique value, or a cascade may
        # hit a row that the call had moved away. So write until every row that was touched is as it should be.
        self.db.execute("PRAGMA defer_foreign_keys = ON")
        try:
            for _ in range(_MAX_PASSES):
                if not (astray := self._astray(targets)):
                    break
                for (name, identity), row in astray.items():
                    self.tables[name].write(self.db, identity, row, "REPLACE")
            else:
                raise DomainBug(f"The rows of {', '.join(sorted({name for name, _ in astray}))} break a constraint.")
            for name in {name for name, _ in targets}:
                if broken := self.db.execute(f"PRAGMA foreign_key_check({quoted(name)})").fetchall():
                    raise DomainBug(f"A row of {name} points at no row of {broken[0][2]}.")
        except sqlite3.IntegrityError as error:
            raise DomainBug(f"The rows break a constraint: {error}.") from error
        finally:
            self.db.execute("PRAGMA defer_foreign_keys = OFF")

    def _targets(self, batch: Sequence[Change]) -> dict[_Place, Native | None]:
        targets: dict[_Place, Native | None] = {}
        for change in batch:
            table = self.tables[change.table]
            identity: Identity
            if change.key is not None and None not in change.key.values():
                identity = tuple(table.native(change.key).values())
            elif change.before is not None:
                twins = table.rowids(self.db, table.native(change.before))
                identity = next((rowid,) for rowid in twins if (table.name, (rowid,)) not in targets)
            else:
                (last,) = self.db.execute(f"SELECT coalesce(max(_rowid_), 0) FROM {table.sql_name}").fetchone()
                identity = (1 + max([last, *(place[0] for name, place in targets if name == table.name)]),)
            row = change.after and table.native(change.after)
            # A task's row may leave an integer key to the database.
            targets[table.name, identity] = row and {**row, **dict(zip(table.table.key, identity, strict=False))}
        return targets

    def _astray(self, targets: Mapping[_Place, Native | None]) -> dict[_Place, Native | None]:
        astray = {}
        for (name, identity), wanted in {**self._touched, **targets}.items():
            found = self.tables[name].read(self.db, identity)
            if (found is None) != (wanted is None) or (found and wanted and not wanted.items() <= found.items()):
                astray[name, identity] = wanted
        return astray
