"""Reflecting a SQLite schema."""

import re
import sqlite3
from collections.abc import Callable
from typing import Any

from twentyfold_core.rules import Column, ColumnType, Table
from twentyfold_servers.outside.database.base import Reflection
from twentyfold_servers.sqlite.statements import quoted

_KINDS: tuple[tuple[str, ColumnType], ...] = (
    *(("BOOL", "boolean"), ("INT", "integer"), ("JSON", "json"), ("DATETIME|TIMESTAMP", "datetime")),
    *(("DATE", "date"), ("CHAR|CLOB|TEXT|UUID|GUID|TIME|STRING", "text"), ("BLOB", "blob")),
    *(("REAL|FLOA|DOUB", "float"), ("NUM|DEC|MONEY", "decimal")),
)
_STORED_AS = {"integer": "'integer'", "datetime": "'text'", "date": "'text'", "blob": "'blob'"}
_STORED_AS |= {"boolean": "'integer'", "float": "'real', 'integer'", "decimal": "'real', 'integer'"}
_CONSTANT = re.compile(r"'(?:[^']|'')*'|[-+]?[\d.]+|TRUE|FALSE", re.IGNORECASE)
_PASSED_OVER = r"""--[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]"""
_KEY = re.compile(
    rf"{_PASSED_OVER}|(\bPRIMARY\s+KEY(?:\s*\((?:{_PASSED_OVER}|[^)])*|(?:\s+ASC)?(?:\s+ON\s+CONFLICT\s+\w+)?))",
    re.IGNORECASE | re.DOTALL,
)


def search_indexes(db: sqlite3.Connection) -> list[str]:
    """Virtual tables that only index what another table holds."""
    found = db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table' AND rootpage = 0")
    return [name for name, sql in found if re.search(r"\bcontent\s*=", sql, re.IGNORECASE)]


def stored_tables(db: sqlite3.Connection) -> list[str]:
    """The tables whose rows are graded."""
    sql = "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'virtual') ORDER BY name"
    indexes = search_indexes(db)
    return [name for (name,) in db.execute(sql) if not name.startswith("sqlite_") and name not in indexes]


def _rowid_column(db: sqlite3.Connection, table: str) -> str | None:
    keys = db.execute("SELECT name FROM pragma_table_info(?) WHERE pk", (table,)).fetchall()
    indexed = db.execute("SELECT 1 FROM pragma_index_list(?) WHERE origin = 'pk'", (table,)).fetchall()
    return keys[0][0] if len(keys) == 1 and not indexed else None


def never_reuse_ids(db: sqlite3.Connection) -> None:
    """Make each integer key AUTOINCREMENT. Else a new row could take a deleted one's id, and read as its update."""
    keyed = {table: column for table in stored_tables(db) if (column := _rowid_column(db, table))}
    if not keyed:
        return
    # SQLite makes its table of counters with the first table that needs it.
    db.executescript(
        'CREATE TABLE "twentyfold ids" (id INTEGER PRIMARY KEY AUTOINCREMENT); DROP TABLE "twentyfold ids"'
    )
    db.execute("PRAGMA writable_schema = ON")
    for table, column in keyed.items():
        (sql,) = db.execute("SELECT sql FROM sqlite_master WHERE type = 'table' AND name = ?", (table,)).fetchone()
        if "AUTOINCREMENT" not in re.sub(_PASSED_OVER, "", sql, flags=re.DOTALL).upper():
            sql = _KEY.sub(lambda found: f"{found[1]} AUTOINCREMENT" if found[1] else found[0], sql)
            db.execute("UPDATE sqlite_master SET sql = ? WHERE type = 'table' AND name = ?", (sql, table))
        if not db.execute("SELECT 1 FROM sqlite_sequence WHERE name = ?", (table,)).fetchall():
            highest = f"SELECT ?, max(0, coalesce(max({quoted(column)}), 0)) FROM {quoted(table)}"
            db.execute(f"INSERT INTO sqlite_sequence {highest}", (table,))
    db.execute("PRAGMA writable_schema = RESET")


def reflect(db: sqlite3.Connection, portable: Callable[[Any, ColumnType], Any]) -> Reflection:
    """The tables, defaults and counters of a SQLite database."""
    found = Reflection()
    names = {name.lower(): name for name in stored_tables(db)}
    for table in names.values():
        described = db.execute("SELECT name, type, dflt_value, pk FROM pragma_table_info(?)", (table,)).fetchall()
        parents = _parents(db, table, names)
        columns = {}
        for name, declared, default, _ in described:
            columns[name] = Column(type=_kind(db, table, name, declared), references=parents.get(name.lower()))
            if default and _CONSTANT.fullmatch(default):
                (value,) = db.execute(f"SELECT {default}").fetchone()
                found.defaults.setdefault(table, {})[name] = portable(value, columns[name].type)
        key = sorted((column for column in described if column[3]), key=lambda column: column[3])
        # Outside a rowid, SQLite lets a key be NULL, in any number of rows.
        if any(db.execute(f"SELECT 1 FROM {quoted(table)} WHERE {quoted(c[0])} IS NULL").fetchone() for c in key):
            key = []
        generated = len(key) == 1 and bool(key[0][2] or re.search("UUID|GUID", key[0][1].upper()))
        if counted := _rowid_column(db, table):
            found.counted[table, counted] = table
            # Every INTEGER PRIMARY KEY can count, but a room's number is not made up.
            generated = bool(re.search(r"(?i:^|_)(?i:id|pk|rowid)$|[a-z]I[Dd]$", counted))
        found.tables[table] = Table(columns=columns, key=[column[0] for column in key], generated=generated)
    return found


def _parents(db: sqlite3.Connection, table: str, names: dict[str, str]) -> dict[str, str]:
    parents = {}
    for column, parent, to in db.execute('SELECT "from", "table", "to" FROM pragma_foreign_key_list(?)', (table,)):
        key = [name.lower() for (name,) in db.execute("SELECT name FROM pragma_table_info(?) WHERE pk", (parent,))]
        if parent.lower() in names and len(key) == 1 and (to is None or to.lower() == key[0]):
            parents[column.lower()] = names[parent.lower()]
    return parents


def declared_kind(declared: str) -> ColumnType:
    """What the name of a type suggests."""
    return next((kind for words, kind in _KINDS if re.search(words, declared.upper())), "any")


def _kind(db: sqlite3.Connection, table: str, column: str, declared: str) -> ColumnType:
    """The declared type, unless the seed's own values say otherwise, as seconds in a DATETIME column do."""
    kind = declared_kind(declared)
    if kind in _STORED_AS:
        sql = f"SELECT 1 FROM {quoted(table)} WHERE typeof({quoted(column)}) NOT IN ('null', {_STORED_AS[kind]})"
        if db.execute(sql).fetchone():
            return "any"
    return kind
