"""Building a domain's seed database from its revisions and rows, once for each content."""

import hashlib
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from twentyfold_core.base import Row, digest
from twentyfold_core.errors import InputError
from twentyfold_core.folders import cache_folder
from twentyfold_core.rules import Table
from twentyfold_core.values import portable
from twentyfold_core.whole_files import replacing
from twentyfold_servers.backend import Seed
from twentyfold_servers.files.documents import BYTE_ORDER_MARKS, read_text, reading
from twentyfold_servers.kit.columns import cents
from twentyfold_servers.sqlite.money import Cents
from twentyfold_servers.sqlite.seed_files import MAX_SEED_BYTES, SQLITE, load_seed, seed_files


def build_seed(
    rows: Path | None, revisions: Path, metadata: Sequence[sa.MetaData], tables: Mapping[str, Table]
) -> Seed:
    """The seed from a folder of seed files; with no folder, empty tables."""
    files = seed_files(rows) if rows else []
    defaults = model_defaults(metadata)
    # The hash is of the sources, since SQLite's bytes differ from version to version.
    paths = [*files, *sorted(revisions.glob("*.py"))]
    shapes = [_shape(table) for models in metadata for _, table in sorted(models.tables.items())]
    # Generated rows give every column, so only written ones depend on the models' defaults.
    is_generated = not files or (
        files[0].parent.with_name("suite.json").exists() and all(file.suffix == ".json" for file in files)
    )

    def key_of(sources: Mapping[str, str]) -> str:
        key = digest(sources, shapes)
        return key if is_generated else digest(key, defaults)

    as_saved = {path.name: _content(path) for path in paths}
    key = key_of(as_saved | {path.name: _text_content(path) for path in paths if _is_marked(path)})
    choices = [column.choices for table in tables.values() for column in table.columns.values()]
    path = cache_folder() / f"{digest(key, choices, defaults)}.db"
    if not path.exists():
        from twentyfold_servers.kit.revisions import build_tables, drift

        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("PRAGMA user_version = 0")  # A database that was never written to cannot be serialized.
            build_tables(db, revisions, metadata)
            _require_columns(db, tables, revisions)
            try:
                load_seed(db, files, tables, defaults)
            except InputError as error:
                if not drift(revisions, metadata):
                    raise
                raise InputError(
                    f"{error}\nThe models have drifted from the revisions. Run `twentyfold revise`."
                ) from None
            db.commit()
            _save(db, path)
    former = key_of(as_saved)
    return Seed(key, path, None if former == key else former)


def with_tables(seed: Seed, empty: Seed) -> Seed:
    """`seed` with the tables of `empty` added."""
    path = cache_folder() / f"{digest(seed.path.name, empty.path.name)}.db"
    if not path.exists():
        with closing(sqlite3.connect(":memory:")) as db, closing(sqlite3.connect(empty.path)) as added:
            db.deserialize(seed.path.read_bytes())
            schema = "SELECT sql FROM sqlite_master WHERE sql NOT NULL AND tbl_name != 'alembic_version'"
            db.executescript(";".join(sql for (sql,) in added.execute(schema)))
            _save(db, path)
    key, former = digest(seed.hash, empty.hash), digest(seed.former or seed.hash, empty.former or empty.hash)
    return Seed(key, path, None if former == key else former)


def _save(db: sqlite3.Connection, path: Path) -> None:
    """In one step, since another process may be building the same seed."""
    with replacing(path) as partial:
        partial.write_bytes(db.serialize())


def model_defaults(metadata: Sequence[sa.MetaData]) -> dict[str, Row]:
    """The defaults that are the same each time. The database knows nothing of them."""
    defaults: dict[str, Row] = {}
    for table in (table for models in metadata for table in models.tables.values()):
        for column in table.columns:
            given = getattr(column.default, "arg", None)
            if callable(given):
                given = {"list": [], "dict": {}}.get(getattr(given, "__name__", ""))
            if isinstance(given := portable(given), str | int | float | list | dict):
                money = isinstance(column.type, Cents)
                defaults.setdefault(table.name, {})[column.name] = str(cents(str(given))) if money else given
    return defaults


def _content(path: Path) -> str:
    with reading(path):
        if path.suffix.lower() not in SQLITE:
            return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
        log = Path(f"{path}-wal")
        return hashlib.sha256(path.read_bytes() + (log.read_bytes() if log.exists() else b"")).hexdigest()


def _is_marked(path: Path) -> bool:
    with reading(path), path.open("rb") as file:
        return file.read(4).startswith(BYTE_ORDER_MARKS)


def _text_content(path: Path) -> str:
    """What `_content` gives for the same text saved as plain UTF-8."""
    with reading(path):
        return hashlib.sha256(read_text(path, MAX_SEED_BYTES).encode()).hexdigest()


def _require_columns(db: sqlite3.Connection, tables: Mapping[str, Table], revisions: Path) -> None:
    missing = []
    for name, table in tables.items():
        built = {column for (column,) in db.execute("SELECT name FROM pragma_table_xinfo(?)", (name,))}
        missing += [f"{name}.{column}" for column in table.columns if column not in built] if built else [name]
    if missing:
        drifted = f"The models have drifted from the revisions in {revisions}, which lack {', '.join(missing)}."
        raise InputError(f"{drifted} Run `twentyfold revise`.")


def _shape(table: sa.Table) -> list[object]:
    columns = [
        (c.name, type(c.type).__name__, c.nullable, c.primary_key, sorted(k.target_fullname for k in c.foreign_keys))
        for c in table.columns
    ]
    limits = sorted(
        (
            type(limit).__name__,
            [column.name for column in getattr(limit, "columns", ())],
            str(getattr(limit, "sqltext", "")),
        )
        for limit in (*table.constraints, *table.indexes)
    )
    return [table.name, columns, limits]
