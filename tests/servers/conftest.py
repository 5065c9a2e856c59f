"""A domain whose one tool runs any SQL, over tables with every awkward feature."""

from contextlib import nullcontext, suppress
from datetime import datetime

import pytest
import sqlalchemy as sa

from twentyfold import Context, Domain, Model, Refusal


class Base(Model):
    pass


def table(name, *columns):
    return sa.Table(name, Base.metadata, *columns)


table(
    "owners",
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.String, unique=True),
    sa.Column("score", sa.Float),
    sa.Column("photo", sa.LargeBinary),
)
table(
    "pets",
    sa.Column("owner", sa.ForeignKey("owners.id", ondelete="CASCADE", onupdate="CASCADE"), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("name", sa.String),
)
table(
    "visits",
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("owner", sa.ForeignKey("owners.id", deferrable=True, initially="DEFERRED")),
)
table("marks", sa.Column("mark", sa.Integer))
table("ledger", sa.Column("id", sa.Integer, primary_key=True), sa.Column("line", sa.String)).info["append_only"] = True
table("tickets", sa.Column("id", sa.Integer, primary_key=True)).dialect_options["sqlite"]["autoincrement"] = True
for unmodelled in (
    "CREATE TABLE hidden (note)",
    "CREATE VIRTUAL TABLE owners_fts USING fts5(name)",
    "CREATE TRIGGER indexed_name AFTER INSERT ON owners BEGIN INSERT INTO owners_fts VALUES (NEW.name); END",
    "CREATE TRIGGER logged AFTER INSERT ON ledger WHEN NEW.id > 1 BEGIN INSERT INTO hidden VALUES (NEW.line); END",
):
    sa.event.listen(Base.metadata, "after_create", sa.DDL(unmodelled))
TRIGGER = "CREATE TRIGGER noted AFTER UPDATE OF name ON pets BEGIN INSERT INTO marks VALUES (9); END"
sa.event.listen(Base.metadata, "after_create", sa.DDL(TRIGGER))

SEED = """
owners: [{id: 1, name: a}, {id: 2, name: b}]
pets: [{owner: 1, number: 1, name: a}, {owner: 2, number: 1, name: b}]
marks: [{mark: 1}, {mark: 1}]
ledger: [{id: 1, line: first}]
"""


def raw(ctx):
    return ctx.db.connection().connection.driver_connection


def in_a_with_block(ctx):
    with raw(ctx):
        raw(ctx).execute("DELETE FROM marks")


def drop_triggers(ctx):
    for (name,) in raw(ctx).execute("SELECT name FROM sqlite_temp_master WHERE type = 'trigger'").fetchall():
        raw(ctx).execute(f'DROP TRIGGER "{name}"')


def write_at_commit(ctx):
    sa.event.listen(ctx.db, "before_commit", lambda db: db.execute(sa.text("DELETE FROM marks")))


ACTIONS = {
    "commit": lambda ctx: ctx.db.commit(),
    "rollback": lambda ctx: ctx.db.rollback(),
    "close": lambda ctx: ctx.db.connection().close(),
    "close session": lambda ctx: ctx.db.close(),
    "invalidate": lambda ctx: ctx.db.connection().invalidate(),
    "autocommit": lambda ctx: setattr(raw(ctx), "isolation_level", None),
    "executescript": lambda ctx: raw(ctx).executescript("DELETE FROM marks"),
    "cursor script": lambda ctx: raw(ctx).cursor().executescript("DELETE FROM marks"),
    "function": lambda ctx: raw(ctx).create_function("upper", 1, lambda text: "leaked"),
    "collation": lambda ctx: raw(ctx).create_collation("BINARY", lambda one, other: 0),
    "row factory": lambda ctx: setattr(raw(ctx), "row_factory", lambda cursor, row: (0,) * len(row)),
    "no authorizer": lambda ctx: raw(ctx).set_authorizer(None),
    "blob": lambda ctx: raw(ctx).blobopen("owners", "name", 1).write(b"q"),
    "listener": lambda ctx: sa.event.listen(ctx.db.connection(), "before_cursor_execute", lambda *_: 1 / 0),
    "with": in_a_with_block,
    "drop triggers": drop_triggers,
    "write at commit": write_at_commit,
}


def perform(ctx, statement):
    """SQL, or the name of an action. After "try ", its failure is swallowed."""
    with suppress(Exception) if statement.startswith("try ") else nullcontext():
        statement = statement.removeprefix("try ")
        if statement in ACTIONS:
            ACTIONS[statement](ctx)
        else:
            ctx.db.connection().exec_driver_sql(statement)


@pytest.fixture(scope="module")
def vet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vet")
    (folder / "seed").mkdir()
    (folder / "seed/all.yaml").write_text(SEED)
    domain = Domain("vet", models=Base, folder=folder, now=datetime(2026, 3, 10), policy="")

    @domain.tool
    def sql(ctx: Context, statements: list[str]) -> None:
        for statement in statements:
            if statement == "refuse":
                raise Refusal("No.")
            perform(ctx, statement)

    @domain.tool(read_only=True)
    def peek(ctx: Context, statement: str) -> list:
        result = ctx.db.connection().exec_driver_sql(statement)
        return [list(row) for row in result] if result.returns_rows else []

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        yield domain
