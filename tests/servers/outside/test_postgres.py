"""@henkey/postgres-mcp-server, in Node, on a cluster of our own and with a role that is no superuser."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from support import outside
from support.authoring import command, write
from support.desks import installed, played
from support.proxy import graded, serve
from support.waiting import until
from twentyfold_core.errors import InputError
from twentyfold_grader.grading import grade
from twentyfold_proxy.live_session import LiveSession
from twentyfold_servers.discovery import load
from twentyfold_servers.outside.database.janitor import MARK

psycopg = pytest.importorskip("psycopg")
pytestmark = pytest.mark.outside

SCHEMA = "twentyfold_schema_changes"
SEED = """
CREATE TYPE state AS ENUM ('open', 'paid');
CREATE SCHEMA logs;
CREATE TABLE customers (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name text UNIQUE, tags text[] DEFAULT '{new}');
CREATE TABLE orders (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(), customer_id int REFERENCES customers ON DELETE CASCADE,
    total numeric(8, 2), state state NOT NULL DEFAULT 'open', due timestamptz, extras jsonb, scan bytea, weight float8,
    twice numeric GENERATED ALWAYS AS (total * 2) STORED, created_at timestamptz DEFAULT clock_timestamp()
);
CREATE TABLE lines (order_id uuid REFERENCES orders ON DELETE CASCADE, "No. %" int, PRIMARY KEY (order_id, "No. %"));
CREATE TABLE logs.notes (body text);
CREATE TABLE spare (id serial PRIMARY KEY);
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN INSERT INTO logs.notes VALUES (NEW.state); RETURN NEW; END';
CREATE TRIGGER noted AFTER INSERT ON orders FOR EACH ROW EXECUTE FUNCTION note();
INSERT INTO customers (name) VALUES ('Ada'), ('Bo');
"""
TASK = """
rows: {customers: [{id: 3, name: Cy}]}
user: {opening: Order for a new customer.}
expect:
  effects:
    - {insert: customers, key: 900, values: {name: Di, tags: [vip, 'a "b", c']}}
    - {insert: orders, key: OR-1, values: {customer_id: 900, total: 19.9, due: 2026-03-10 12:00, extras: {gift: true}}}
    - {insert: lines, values: {order_id: OR-1, "No. %": 1}}
    - {insert: logs.notes, values: {body: open}}
"""


def sql(text):
    return "pg_execute_sql", {"sql": text, "expectRows": False}


STEPS = [
    ("pg_execute_mutation", {"operation": "insert", "table": "customers", "data": {"name": "Di"}}),
    sql("""UPDATE customers SET tags = ARRAY['vip', 'a "b", c'] WHERE name = 'Di'"""),
    sql(
        "INSERT INTO orders (customer_id, total, due, extras, scan, weight) SELECT id, 19.90, '2026-03-10 14:00+02', "
        """'{"gift": true}', '\\x00ff', 'NaN' FROM customers WHERE name = 'Di'"""
    ),
    sql("INSERT INTO lines SELECT id, 1 FROM orders"),
]


@pytest.fixture(scope="module")
def cluster(cluster):
    with psycopg.connect(cluster.url) as seed:
        seed.execute(SEED)
    return cluster


def copies(cluster):
    return {name for (name,) in cluster.execute("SELECT datname FROM pg_database WHERE datname ~ '^twentyfold'")}


@pytest.fixture(scope="module")
def folder(cluster, tmp_path_factory):
    server = installed("node_modules/.installed") / "@henkey/postgres-mcp-server/build/index.js"
    folder = tmp_path_factory.mktemp("shop")
    write(folder / "policy.md", "Do as asked.")
    write(folder / "tasks/order.yaml", TASK)
    settings = f"""
        command = {json.dumps([outside.node(), str(server)])}
        seed = "{cluster.url}"
        now = 2026-03-10
        ignore = ["*.created_at"]
        tools = ["pg_execute_sql", "pg_execute_mutation"]
        spares = 1
        [env]
        POSTGRES_CONNECTION_STRING = "{{database}}"
    """
    write(folder / "domain.toml", settings)
    return folder


@pytest.fixture(scope="module")
def shop(folder):
    (found,) = load(str(folder))
    yield found
    found.close()


def test_uuid_composite_and_absent_keys_grade_through_rebuilds(shop):
    verdict, calls = played(shop, "order", STEPS, respawn=True)
    assert (verdict.status, [call.error for call in calls]) == ("pass", [None] * 4)
    assert calls[0].changes[0].after == {"id": 4, "name": "Di", "tags": ["new"]}
    assert "$ref" not in json.dumps([tool.schema for tool in shop.tools.values()])


def test_a_cascade_and_a_write_before_an_error_are_put_down_to_their_calls(shop):
    half = sql("UPDATE orders SET total = 20; COMMIT; SELECT 1 / 0")
    verdict, calls = played(shop, "order", [*STEPS, half, sql("DELETE FROM customers WHERE id > 2")])
    assert (calls[4].error, [change.after["total"] for change in calls[4].changes]) == ("refusal", ["20.00"])
    assert sorted(change.table for change in calls[5].changes) == ["customers", "customers", "lines", "orders"]
    assert [(f.table, f.row, f.call) for f in verdict.findings if f.kind == "extra"] == [("customers", {"id": 3}, 6)]


def test_a_schema_change_fails_until_it_is_undone(shop):
    undone = [
        ("ALTER TABLE orders DISABLE TRIGGER noted", "ALTER TABLE orders ENABLE TRIGGER noted"),
        ("ALTER TABLE customers RENAME name TO called", "ALTER TABLE customers RENAME called TO name"),
        ("REVOKE SELECT ON spare FROM shop", "DROP TABLE spare; CREATE TABLE spare (id serial PRIMARY KEY)"),
    ]
    steps = [*STEPS, *(sql(text) for pair in undone for text in pair)]
    _, calls = played(shop, "order", [*steps, sql("DROP TABLE lines")])
    verdicts = [grade(shop.tasks["order"], shop.rules, calls[:end]).status for end in range(4, 12)]
    assert verdicts == ["pass", "fail"] * 4
    with LiveSession(shop, shop.tasks["order"]) as live:
        live.restore(calls)
        call = live.call(*sql("SELECT * FROM lines"))
    assert (call.error, call.changes) == ("refusal", [])
    assert 'relation "lines" does not exist' in call.result


def test_a_reused_copy_gives_the_same_rows_and_ids(folder, opened, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    write(tmp_path / "domain.toml", f"reuse = true\nprocesses = 1\n{(folder / 'domain.toml').read_text()}")
    domain = opened(folder=tmp_path)
    steps = [
        *STEPS,
        ("pg_execute_sql", {"sql": "SELECT current_database(), nextval('spare_id_seq'), * FROM customers"}),
    ]
    (first, calls), (second, again) = (played(domain, "order", steps) for _ in range(2))
    assert (first.status, second.status) == ("pass", "pass")
    assert calls[-1].result == again[-1].result and "twentyfold_" in calls[-1].result


def test_a_killed_proxy_leaves_no_database_and_no_password(cluster, shop, folder, tmp_path):
    run = tmp_path / "run"
    with serve(run, domain=str(folder)) as proxy:
        session = proxy.open("order")
        for tool, arguments in STEPS:
            assert not proxy.raw(session["url"], tool, json.dumps(arguments)).json()["result"]["isError"]
        found = proxy.raw(session["url"], "pg_execute_sql", '{"sql": "SELECT current_database()"}').text
        (name,) = (name for name in copies(cluster) if f'"{name}\\' in found)
    until(lambda: not any(other.startswith(name[:27]) for other in copies(cluster)))
    assert played(shop, "order", STEPS)[0].status == "pass"
    assert [one["status"] for one in graded(run)] == ["pass"]
    assert not any(b"sesame" in path.read_bytes() for path in run.rglob("*") if path.is_file())
    assert command("export", session["id"], tmp_path / "end.db", "--run", run).code == 0
    with closing(sqlite3.connect(tmp_path / "end.db")) as db:
        assert db.execute("SELECT total, scan FROM orders").fetchall() == [("19.90", b"\x00\xff")]
        assert db.execute("SELECT name, tags FROM customers WHERE id = 3").fetchall() == [("Cy", '["new"]')]
    with psycopg.connect(cluster.url) as seed:
        assert seed.execute("SELECT count(*), (SELECT count(*) FROM orders) FROM customers").fetchall() == [(2, 0)]


def test_a_start_drops_what_a_crashed_machine_left_and_nothing_else(cluster, shop, folder, opened):
    left, theirs = "twentyfold_0123456789abcdef_1", "twentyfold_0123456789abcdef_2"
    for name in (left, theirs):
        cluster.execute(f"CREATE DATABASE {name} OWNER shop")
    cluster.execute(f"COMMENT ON DATABASE {left} IS '{MARK}'")
    templates = {name for name in copies(cluster) if name.endswith("_0")}
    second = opened(folder=folder)
    assert second.edition(second.tasks["order"]) == shop.edition(shop.tasks["order"])
    second.close()
    assert left not in copies(cluster) and theirs in copies(cluster)
    assert {name for name in copies(cluster) if name.endswith("_0")} == templates != set()


def test_a_refused_password_is_not_repeated(folder, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    write(tmp_path / "domain.toml", (folder / "domain.toml").read_text().replace("sesame-42", "sesame-%zz"))
    with pytest.raises(InputError, match="line 2: seed: cannot copy the database shop") as refused:
        load(str(tmp_path))
    assert "sesame" not in str(refused.value)
