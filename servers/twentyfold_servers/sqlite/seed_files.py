"""Loading seed rows from JSON, YAML, CSV and SQLite files into a database whose tables exist."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from twentyfold_core.base import Row
from twentyfold_core.errors import InputError
from twentyfold_core.rules import ColumnType, Table
from twentyfold_servers.files.cells import known_as, named, notation_of, read_row, resolve
from twentyfold_servers.files.documents import (
    MAX_YAML_BYTES,
    Fields,
    FileValueError,
    Text,
    parse_json,
    parse_yaml,
    read_text,
    reading,
)
from twentyfold_servers.files.sheets import read_sheet
from twentyfold_servers.sqlite.statements import Statements, quoted

MAX_SEED_BYTES = 64 * 2**20
SQLITE = (".db", ".sqlite", ".sqlite3")
_SUFFIXES = (".json", ".yaml", ".yml", ".csv", ".tsv", *SQLITE)
_BESIDE = (".md", ".py", ".bak", "~", "-wal", "-shm", "-journal")


def seed_files(folder: Path) -> list[Path]:
    """The seed files in a folder. One of an unknown kind, or past the size limit, is an error."""
    files = [path for path in sorted(folder.glob("[!.~]*")) if path.is_file() and not path.name.endswith(_BESIDE)]
    for path in files:
        if path.suffix.lower() not in _SUFFIXES:
            raise InputError(f"{path}: a seed file's name ends in one of {', '.join(_SUFFIXES)}. Save it as CSV.")
        if path.stat().st_size > MAX_SEED_BYTES:
            raise InputError(f"{path}: the file is larger than the limit of {MAX_SEED_BYTES // 2**20} MiB.")
    return files


def read_seed(path: Path, tables: Mapping[str, Table]) -> Iterator[tuple[str, Row, str]]:
    """Each row's table, its portable values, and where it stands. A CSV file's empty cells are left out."""
    with reading(path):
        for name, given in _tables(path, tables):
            table = tables[name]
            if not isinstance(given, list):
                raise FileValueError(f"a list of the rows of {name} belongs here.", given)
            places = [
                f"line {row.line}" if getattr(row, "line", 0) else f"row {n} of {name}"
                for n, row in enumerate(given, 1)
            ]
            number = 0
            try:
                resolved = []
                for number, row in enumerate(given):  # noqa: B007
                    resolved.append(named("column", row, table.columns))
                notation = notation_of(resolved, table)
                for number, row in enumerate(resolved):
                    yield name, read_row(row, table, notation), f"{path}, {places[number]}"
            except FileValueError as error:
                raise InputError(f"{path}, {f'line {error.line}' if error.line else places[number]}: {error}") from None


def load_seed(
    db: sqlite3.Connection, files: Sequence[Path], tables: Mapping[str, Table], defaults: Mapping[str, Row]
) -> None:
    """Insert the files' rows. The error names the first fault of every file that has one."""
    statements = {name: Statements(name, table) for name, table in tables.items()}
    blanks = {name: {**_required_text(db, name, table), **defaults.get(name, {})} for name, table in tables.items()}
    places: dict[tuple[str, int], str] = {}
    faults = []
    for path in files:
        left_out = blanks if path.suffix.lower() in (".csv", ".tsv") else defaults
        try:
            for name, row, place in read_seed(path, tables):
                # An empty cell may be empty text, but a column that the file lacks is not.
                filled = {c: v for c, v in left_out.get(name, {}).items() if c in row or c in defaults.get(name, ())}
                if left_out is blanks:
                    row = {column: value for column, value in row.items() if value is not None}
                try:
                    statements[name].insert(db, statements[name].native(filled | row))
                except (ValueError, ArithmeticError, TypeError, sqlite3.Error) as error:
                    raise InputError(f"{place}: {plainly(error)}") from None
                places[name, db.execute("SELECT last_insert_rowid()").fetchone()[0]] = place
        except InputError as error:
            faults.append(str(error))
    if not faults and (broken := db.execute("PRAGMA foreign_key_check").fetchall()):
        name, rowid, parent, key = broken[0]
        columns = [found[3] for found in db.execute(f"PRAGMA foreign_key_list({quoted(name)})") if found[0] == key]
        faults.append(f"{places.get((name, rowid), name)}: {', '.join(columns)} points at no row of {parent}.")
    if faults:
        raise InputError("\n".join(faults))


def plainly(error: Exception) -> str:
    """A constraint's complaint in the author's terms."""
    _, required, column = str(error).partition("NOT NULL constraint failed: ")
    if required:
        return f"{column.rstrip('.')} needs a value."
    _, unique, column = str(error).partition("UNIQUE constraint failed: ")
    return f"another row has the same {column.rstrip('.')}." if unique else f"{str(error).rstrip('.')}."


def _required_text(db: sqlite3.Connection, name: str, table: Table) -> Row:
    sql = 'SELECT name FROM pragma_table_info(?) WHERE "notnull" AND NOT pk AND dflt_value IS NULL'
    required = {column for (column,) in db.execute(sql, (name,))}
    free = (n for n, column in table.columns.items() if column.type == "text" and not column.choices)
    return {n: "" for n in free if n in required and not table.columns[n].references}


def _tables(path: Path, tables: Mapping[str, Table]) -> list[tuple[str, Any]]:
    suffix = path.suffix.lower()
    if suffix in SQLITE:
        return _database(path, tables)
    if suffix in (".csv", ".tsv"):
        name = resolve("table", path.stem, tables)
        return [(name, read_sheet(read_text(path, MAX_SEED_BYTES), tables[name]))]
    if suffix == ".json":
        given = parse_json(read_text(path, MAX_SEED_BYTES))
    else:
        given = parse_yaml(read_text(path, MAX_YAML_BYTES)) or []
    if isinstance(given, dict):
        return list(named("table", given, tables).items())
    return [(resolve("table", path.stem, tables), given)]


def _database(path: Path, tables: Mapping[str, Table]) -> list[tuple[str, Any]]:
    """The tables and columns that the domain has. The file is copied, since even a reader may write beside it."""
    with tempfile.TemporaryDirectory() as scratch:
        for ending in ("", "-wal", "-journal"):
            if (source := Path(f"{path}{ending}")).exists():
                shutil.copyfile(source, Path(scratch, f"seed{ending}"))
        try:
            with closing(sqlite3.connect(Path(scratch, "seed"))) as db:
                theirs = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
                shared = _shared("table", theirs, tables)
                return [(ours, _stored_rows(db, name, tables[ours])) for name, ours in shared.items()]
        except sqlite3.Error as error:
            raise FileValueError(f"cannot read it as SQLite: {error}.") from None


def _shared(kind: str, theirs: Sequence[str], ours: Mapping[str, object]) -> dict[str, str]:
    shared = {name: found for name in theirs if (found := known_as(name, ours))}
    unfilled = [name for name in ours if name not in shared.values()]
    for name in theirs:
        if name not in shared and (not shared or get_close_matches(name.lower(), unfilled, cutoff=0.85)):
            resolve(kind, name, unfilled)
    return shared


def _stored_rows(db: sqlite3.Connection, name: str, table: Table) -> list[Fields]:
    declared = dict(db.execute("SELECT name, upper(type) FROM pragma_table_info(?)", (name,)))
    columns = _shared("column", list(declared), table.columns)
    kinds = [(ours, table.columns[ours].type, "INT" in declared[theirs]) for theirs, ours in columns.items()]
    found = db.execute(f"SELECT {', '.join(map(quoted, columns))} FROM {quoted(name)} NOT INDEXED")
    return [
        Fields({ours: _stored(value, kind, whole) for (ours, kind, whole), value in zip(kinds, row, strict=True)})
        for row in found
    ]


def _stored(value: Any, kind: ColumnType, whole: bool) -> Any:
    if isinstance(value, bytes):
        return (
            {"$bytes": value.hex()}
            if kind == "any"
            else value.hex()
            if kind == "blob"
            else value.decode(errors="replace")
        )
    if kind == "money" and whole and isinstance(value, int):
        return Decimal(value).scaleb(-2)
    if kind == "money" and isinstance(value, float):
        return Text(f"{value:.15g}", 0)  # Without the noise that sums of floats leave.
    return parse_json(value) if kind == "json" and isinstance(value, str) else value
