"""A session that has lost its copy goes on exactly as one that kept it, whatever its rows hold."""

from datetime import datetime

import pytest
import sqlalchemy as sa

from support.authoring import write
from twentyfold import Context, Domain, Model
from twentyfold_core.session import Change
from twentyfold_core.task import Task, User

NOW = datetime(2026, 3, 10, 9)
TASK = Task(id="t", domain="depot", user=User())


class Base(Model):
    pass


sa.Table(
    "parcels",
    Base.metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("sent", sa.DateTime),
    sa.Column("opens", sa.Time),
    sa.Column("label", sa.JSON),
    sa.Column("extras", sa.JSON, nullable=False, server_default="{}"),
)
sa.Table("days", Base.metadata, sa.Column("start", sa.DateTime, primary_key=True), sa.Column("count", sa.Integer))
sa.Table("scans", Base.metadata, sa.Column("at", sa.DateTime), sa.Column("count", sa.Integer))

AS_SQL_WRITES_IT = "datetime('2026-03-10 09:00')"
SESSIONS = {
    "a time with no fraction": [f"UPDATE parcels SET sent = {AS_SQL_WRITES_IT}, opens = time('09:00')"],
    "a time in ISO form": ["UPDATE parcels SET sent = '2026-03-10T09:00:00'", "UPDATE parcels SET label = '[]'"],
    "JSON that is only a number": ["UPDATE parcels SET label = '5', extras = '2.50'"],
    "a time in a key": [f"INSERT INTO days VALUES ({AS_SQL_WRITES_IT}, 1)", "UPDATE days SET count = 2"],
    "a time in a deleted key": [f"INSERT INTO days VALUES ({AS_SQL_WRITES_IT}, 1)", "DELETE FROM days"],
    "a time in a row with no key": [f"INSERT INTO scans VALUES ({AS_SQL_WRITES_IT}, 1)", "UPDATE scans SET count = 2"],
    "JSON null": ["UPDATE parcels SET label = 'null'"],
    "JSON null where NULL is refused": ["UPDATE parcels SET extras = 'null'"],
    "JSON as SQL writes it": ["UPDATE parcels SET extras = json_object('to', 'Zoë', 'kg', 2)"],
    "true in place of 1": ["""UPDATE parcels SET extras = '{"kg": true}'""", "INSERT INTO scans VALUES (NULL, 1)"],
    "a row with no key, changed twice": [
        "INSERT INTO scans VALUES (NULL, 1)",
        *["UPDATE scans SET count = count + 1"] * 2,
    ],
    "a row with no key, made and deleted": ["INSERT INTO scans VALUES (NULL, 1), (NULL, 2)", "DELETE FROM scans"],
}


@pytest.fixture(scope="module")
def depot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("depot")
    write(folder / "seed/all.yaml", "parcels: [{id: 1, extras: {kg: 1}}]")
    domain = Domain("depot", models=Base, folder=folder, now=NOW, policy="")

    @domain.tool
    def sql(ctx: Context, statement: str) -> list:
        result = ctx.db.connection().exec_driver_sql(statement)
        return [list(row) for row in result] if result.returns_rows else []

    return domain


def run(fork, statement):
    return fork.call("sql", {"statement": statement}, NOW)


def as_stored(fork):
    return [run(fork, f"SELECT * FROM {table}").result for table in Base.metadata.tables]


# A call that moves the clock has the changes of its tool and of the world, one after the other.
@pytest.mark.parametrize("in_one_call", [False, True])
@pytest.mark.parametrize("statements", SESSIONS.values(), ids=SESSIONS)
def test_a_restored_session_holds_what_its_tools_wrote(depot, statements, in_one_call):
    live, restored = depot.fork(TASK), depot.fork(TASK)
    journal = [[Change.model_validate_json(one.stored()) for one in run(live, sql).changes] for sql in statements]
    for changes in [[change for call in journal for change in call]] if in_one_call else journal:
        restored.restore(changes)
    assert as_stored(restored) == as_stored(live)


def test_two_versions_of_one_task_take_turns_on_their_own_rows(depot):
    versions = [TASK.model_copy(update={"rows": {"scans": [{"count": count}]}}) for count in (10, 20)]
    for _ in range(2):
        forks = [depot.fork(task) for task in versions]
        for fork in forks:
            run(fork, "UPDATE scans SET count = count + 1")
        assert [run(fork, "SELECT count FROM scans").result for fork in forks] == [[[11]], [[21]]]
        for fork in forks:
            fork.close()
