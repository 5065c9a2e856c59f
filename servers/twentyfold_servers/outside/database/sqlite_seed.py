"""A SQLite seed: the template that is built from a file or a script, and its copies' files."""

import itertools
import os
import random
import re
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

from twentyfold_core.errors import DomainBug
from twentyfold_servers.files.documents import FileValueError, Text, read_text, reading
from twentyfold_servers.outside.clock.sqlite import stop_clock
from twentyfold_servers.outside.database.sqlite_pages import Pages, Template
from twentyfold_servers.outside.database.sqlite_schema import never_reuse_ids, stored_tables
from twentyfold_servers.sqlite.seed_files import MAX_SEED_BYTES
from twentyfold_servers.sqlite.statements import quoted

_COMPARED_BYTES = 8 * 2**20
"""Up to this size, comparing a copy with the template takes a few milliseconds, and needs no write-ahead log."""
_COMPARED_ROWS = 200_000
TABLES = "SELECT name, rootpage, replace(sql, '\"', '') FROM sqlite_master WHERE type = 'table'"


class SqliteSeed:
    """Makes copies of a SQLite file, or of the database that a .sql script builds."""

    def __init__(
        self,
        source: Path,
        scratch: Path,
        setting: Text,
        *,
        wal: bool = True,
        now: datetime | None = None,
        on_task_clock: bool = False,
    ) -> None:
        """With `wal`, the copies of a large seed may be in WAL mode. `now` is the time that a script sees."""
        self.now = now if on_task_clock else None
        self._scratch, self._numbers = scratch, itertools.count(1)
        self._template = scratch / "seed"
        if not source.is_file():
            raise FileValueError(
                f"seed: there is no file {source}. Give a SQLite file, a .sql file or a postgresql:// URL.", setting
            )
        is_script = source.suffix.lower() == ".sql"
        with reading(source):
            # Even a reader may write beside a database, so SQLite never opens the user's file.
            for ending in () if is_script else ("", "-wal", "-journal"):
                if (part := Path(f"{source.resolve()}{ending}")).exists():
                    shutil.copyfile(part, f"{self._template}{ending}")
            try:
                with closing(sqlite3.connect(self._template, isolation_level=None)) as db:
                    db.execute("PRAGMA synchronous = OFF")
                    if now:
                        stop_clock(db, now)
                    if is_script:
                        _fix_chance(db)
                        _run_script(db, read_text(source, MAX_SEED_BYTES))
                    never_reuse_ids(db)
                    self.is_large = self._template.stat().st_size > _COMPARED_BYTES
                    self.is_logged = wal and self.is_large and self._needs_log(db)
                    if self.is_logged:
                        db.execute("PRAGMA journal_mode = WAL")
                    self.tables = {name: (root, sql) for name, root, sql in db.execute(TABLES)}
                    self.keys = {name: stored_key(db, name) for name, (root, _) in self.tables.items() if root}
                    roots = [root for (root,) in db.execute("SELECT rootpage FROM sqlite_master WHERE rootpage")]
            except sqlite3.Error as error:
                raise FileValueError(f"cannot read it as SQLite: {error}.") from None
        self._file = self._template.open("rb", buffering=0)
        self._stamp = stamped(self._template)
        self._pages = Template(Pages(self._file), roots)

    def _needs_log(self, db: sqlite3.Connection) -> bool:
        """Not every server works in WAL mode, so a seed that is not in it already is put in it only if very large."""
        if db.execute("PRAGMA journal_mode").fetchone() == ("wal",) or self._template.stat().st_size > MAX_SEED_BYTES:
            return True
        counts = (db.execute(f"SELECT count(*) FROM {quoted(table)}").fetchone() for table in stored_tables(db))
        return sum(int(count) for (count,) in counts) > _COMPARED_ROWS

    def template(self) -> Template:
        """The pages that every copy starts with. Raises DomainBug if something has written to them."""
        if stamp(self._template) != self._stamp:
            raise DomainBug("Something wrote to Twentyfold's own copy of the seed.")
        return self._pages

    def close(self) -> None:
        """Close the template's file."""
        self._file.close()

    def new_file(self) -> Path:
        """Copy the template into a folder of its own."""
        path = self._scratch / str(next(self._numbers)) / "database.db"
        path.parent.mkdir()
        shutil.copyfile(self._template, path)
        return path


def stamp(path: Path) -> tuple[int, int]:
    """It changes when the file is written to or replaced."""
    found = path.stat()
    return found.st_ino, found.st_mtime_ns


def stamped(path: Path) -> tuple[int, int]:
    """Date a file long ago, so that a write shows however coarse the system's clock is."""
    os.utime(path, (10**9, 10**9))
    return stamp(path)


def stored_key(db: sqlite3.Connection, table: str) -> list[str]:
    """The columns by which a WITHOUT ROWID table is stored. Empty for any other."""
    sql = "SELECT i.name FROM pragma_table_list(?1) t, pragma_table_info(?1) i WHERE t.wr AND pk ORDER BY pk"
    return [name for (name,) in db.execute(sql, (table,))]


def _fix_chance(db: sqlite3.Connection) -> None:
    """Have the random functions give the same values on every run, since the rows are part of each task's version."""
    chance = random.Random(0)
    db.create_function("random", 0, lambda: chance.getrandbits(64) - 2**63)
    db.create_function("randomblob", 1, lambda size: chance.randbytes(max(1, int(size or 0))))


def _run_script(db: sqlite3.Connection, script: str) -> None:
    start = 0
    for end in [*(found.end() for found in re.finditer(";", script)), len(script)]:
        statement = script[start:end]
        if end == len(script) or sqlite3.complete_statement(statement):
            try:
                db.execute(statement)
            except sqlite3.Error as error:
                first = start + len(statement) - len(statement.lstrip())
                raise FileValueError(f"{error}.", line=script.count("\n", 0, first) + 1) from None
            start = end
    db.commit()
