"""A domain's Alembic revisions: building its tables from them, and writing the next one."""

import re
import sqlite3
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal

import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.operations import ops

from twentyfold_core.errors import InputError
from twentyfold_servers.author_errors import authors_code
from twentyfold_servers.sqlite.money import Cents

_NAMES = {"fk": "fk_%(table_name)s_%(column_0_N_name)s", "uq": "uq_%(table_name)s_%(column_0_N_name)s"}


@contextmanager
def _connected(db: sqlite3.Connection) -> Iterator[sa.Connection]:
    with sa.create_engine("sqlite://", creator=lambda: db, poolclass=sa.StaticPool).begin() as connection:
        yield connection


def _render(kind: str, item: Any, _: Any) -> str | Literal[False]:
    # Revisions name only what the database stores, so they import nothing of the domain's.
    if kind == "type" and isinstance(item, Cents | sa.Enum):
        return "sa.Integer()" if isinstance(item, Cents) else "sa.String()"
    return False


def _options(metadata: Sequence[sa.MetaData]) -> dict[str, Any]:
    return {
        "target_metadata": list(metadata),
        "render_as_batch": True,
        "render_item": _render,
        # Tables that no model knows, such as a search index, are the revisions' own business.
        "include_name": lambda name, kind, _: kind != "table" or not re.search(r"_fts(_|$)", name),
    }


def _config(folder: Path, connection: sa.Connection, metadata: Sequence[sa.MetaData]) -> Config:
    config = Config(attributes={"connection": connection, **_options(metadata)}, cmd_opts=Namespace(quiet=True))
    config.set_main_option("script_location", str(Path(__file__).with_name("alembic_env")).replace("%", "%%"))
    config.set_main_option("path_separator", "newline")
    config.set_main_option("version_locations", str(folder).replace("%", "%%"))
    return config


def revision_files(folder: Path) -> list[Path]:
    """The Alembic revisions in a folder, in order of name."""
    return sorted(path for path in folder.glob("*.py") if path.name != "__init__.py")


def build_tables(db: sqlite3.Connection, folder: Path, metadata: Sequence[sa.MetaData]) -> None:
    """Create the tables from the revisions in `folder`, or straight from the models if there are none."""
    with _connected(db) as connection:
        if revision_files(folder):
            with authors_code(folder.resolve(), folder):
                command.upgrade(_config(folder, connection, metadata), "head")
        else:
            for models in metadata:
                models.create_all(connection)


def drift(folder: Path, metadata: Sequence[sa.MetaData]) -> list[Any]:
    """How the models differ from what the revisions build, in Alembic's terms."""
    with closing(sqlite3.connect(":memory:")) as db:
        build_tables(db, folder, metadata)
        with _connected(db) as connection:
            context = MigrationContext.configure(connection, opts=_options(metadata))
            return list(compare_metadata(context, list(metadata)))  # type: ignore[arg-type]


def revise(folder: Path, metadata: Sequence[sa.MetaData], message: str) -> Path | None:
    """Write the revision that brings the tables up to the models. None if they are there already."""
    earlier = revision_files(folder)
    if earlier and not drift(folder, metadata):
        return None
    folder.mkdir(exist_ok=True)
    with closing(sqlite3.connect(":memory:")) as db, _connected(db) as connection:
        config = _config(folder, connection, metadata)
        with authors_code(folder.resolve(), folder):
            command.upgrade(config, "head")
        docstring = message.replace("\\", "/").replace('"', "'")
        number = 1 + max([len(earlier), *(int(p.name[:4]) for p in earlier if p.name[:4].isdecimal())])
        command.revision(
            config, docstring, autogenerate=True, rev_id=f"{number:04}", process_revision_directives=_name_constraints
        )
    (written,) = set(revision_files(folder)) - set(earlier)
    text = re.sub(r" *(# ###|info=\{).*\n", "", written.read_text("utf-8"))
    if "batch_op.drop_constraint(" in text:
        # Lets the table's copy know a constraint that was made with no name by the name that the revision drops.
        text = text.replace(", schema=None) as batch_op", ", naming_convention=NAMES) as batch_op")
        text = text.replace("\n\n\ndef upgrade", f"\nNAMES = {_NAMES!r}\n\n\ndef upgrade")
    written.write_text(text, "utf-8")
    if drift(folder, metadata):
        raise InputError(f"{written} does not make every change that the models need. Finish it by hand.")
    return written


def _name_constraints(_context: Any, _revision: Any, scripts: list[ops.MigrationScript]) -> None:
    """SQLite alters a table by copying it, and Alembic can then add or drop only a constraint that has a name."""
    scripts[0].downgrade_ops_list[0].ops.clear()  # Seeds are only ever built upwards.
    for table in scripts[0].upgrade_ops_list[0].ops:
        # Alembic would not notice the removal of a unique constraint that has no name.
        for part in table.columns if isinstance(table, ops.CreateTableOp) else ():
            if isinstance(part, sa.UniqueConstraint):
                part.name = part.name or _usual_name(part)
        for step in getattr(table, "ops", ()):
            if isinstance(step, ops.CreateForeignKeyOp | ops.CreateUniqueConstraintOp | ops.DropConstraintOp):
                step.constraint_name = step.constraint_name or _usual_name(step.to_constraint())


def _usual_name(constraint: Any) -> str:
    kind = "fk" if isinstance(constraint, sa.ForeignKeyConstraint) else "uq"
    return "_".join([kind, constraint.table.name, *constraint.columns.keys()])
