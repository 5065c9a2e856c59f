"""A task for each row of an outside server's seed: on PostgreSQL, on SQLite, and across both."""

import json

import pytest

from support.authoring import write
from support.billing_domain import SERVER, SQLITE, billing
from twentyfold_core.errors import InputError
from twentyfold_runner.certify.subject import TaskUnderTest
from twentyfold_servers.discovery import load
from twentyfold_servers.files.settings_files import read_toml
from twentyfold_servers.suites import write_suite
from twentyfold_servers.tasks.files import read_task_file

UUID = "bc9a0e0c-8ec2-4615-82f2-e77077cab1f9"
ROWS = f"""
INSERT INTO customers (id, name) SELECT 8, 'Bo' UNION SELECT 9, 'Cy' UNION SELECT 10, 'Di';
INSERT INTO subscriptions VALUES ('{UUID}', 7, 'basic');
"""
TASK = """
for_each:
  query: SELECT id, name FROM customers
  join: {database: crm, query: "SELECT name, id AS contact FROM customers WHERE id > 7"}
  sample: 1
user: {opening: "I am customer {{row.id}}, contact {{row.contact}}."}
reference: [main_change_plan: {customer_id: "{{row.id}}", plan: pro}, finish_task: Done.]
expect:
  effects:
    - {insert: subscriptions, values: {customer_id: "{{row.id}}", plan: pro}}
    - {update: customers, key: "{{row.id}}", values: {prefs: {$is_set: true}}}
"""


@pytest.fixture(scope="module")
def folder(cluster, tmp_path_factory):
    folder = tmp_path_factory.mktemp("queries")
    billing(folder, {"move": TASK}, cluster, more_sql=f'{ROWS} UPDATE customers SET prefs = \'{{"lang": "en"}}\';')
    write(folder / "crm.sql", SQLITE + ROWS)
    seeds = {"main": read_toml(folder / "domain.toml")["seed"], "crm": "crm.sql"}
    servers = (f'[servers.{name}]\ncommand = {json.dumps(SERVER)}\nseed = "{seed}"\n' for name, seed in seeds.items())
    write(folder / "domain.toml", f"now = 2021-03-10\nspares = 0\nreuse = true\nlate_writes = 0\n{''.join(servers)}")
    return folder


@pytest.fixture(scope="module")
def both(folder):
    (found,) = load(str(folder))
    yield found
    found.close()


def read(domain, tmp_path, database, query, body='user: {opening: "{{row.id}}"}'):
    text = f"for_each: {json.dumps({'query': query, 'database': database})}\n{body}"
    return read_task_file(write(tmp_path / "t.yaml", text), domain)


def test_rows_are_joined_across_servers_and_another_seed_draws_another(both, folder, tmp_path):
    (task,) = both.tasks.values()
    assert TaskUnderTest(both, task).solution.replayed.passed
    ((fresh, _),) = write_suite(str(folder), 1, tmp_path)
    (other,) = fresh.tasks
    fresh.close()
    assert other != task.id and {other, task.id} < {"move-8", "move-9", "move-10"}


@pytest.mark.parametrize(("database", "amount"), [("main", "19.900::numeric"), ("crm", "24.40 - 4.50")])
def test_values_keep_their_types(both, tmp_path, database, amount):
    query = f"""SELECT s.id, c.id AS n, NULL AS none, {amount} AS amount, date('2021-03-01') AS day, '007' AS code
        FROM subscriptions s JOIN customers c ON c.id = customer_id WHERE name LIKE 'A%'"""
    fields = ", ".join(f'{name}: "{{{{row.{name}}}}}"' for name in ("id", "n", "none", "amount", "day", "code"))
    body = f"""
user: {{opening: "{{{{row.amount | money}}}} on {{{{row.day | words}}}}"}}
expect: {{effects: [{{insert: events, database: {database}, values: {{details: {{{fields}}}}}}}]}}
"""
    (task,) = read(both, tmp_path, database, query, body)
    details = {"id": UUID, "n": 7, "none": None, "amount": 19.9, "day": "2021-03-01", "code": "007"}
    assert (task.user.opening, task.expect.effects[0].values) == ("19.90 on March 1, 2021", {"details": details})


@pytest.mark.parametrize(
    ("database", "query", "said"),
    [
        ("main", "SELECT idd FROM customers", 'column "idd" does not exist. Perhaps you meant'),
        ("main", "SELECT 1 AS id; COMMIT; DELETE FROM subscriptions", "multiple commands"),
        ("main", "WITH a AS (DELETE FROM subscriptions RETURNING id) SELECT * FROM a", "data-modifying"),
        ("main", "SELECT nextval('numbers') AS id", "read-only transaction"),
        ("main", "SELECT id INTO copied FROM customers", "INTO"),
        ("main", "SELECT generate_series(1, 1000000000) AS id", "past the limit"),
        ("main", "SELECT id FROM customers WHERE joined < now()", "now() reads the wall clock"),
        ("crm", "SELECT 1 AS id; COMMIT; DELETE FROM subscriptions", "one statement"),
        ("crm", "WITH a AS (SELECT 1) DELETE FROM subscriptions RETURNING id", "syntax error"),
    ],
)
def test_a_query_can_only_read(both, tmp_path, database, query, said):
    with pytest.raises(InputError, match=r"t\.yaml, line 1: for_each: query: ") as refused:
        read(both, tmp_path, database, query)
    assert said in str(refused.value)
    assert both.query_seed("SELECT plan FROM subscriptions", database) == [{"plan": "basic"}]


def test_a_querys_setting_does_not_outlast_it(both):
    assert both.query_seed("SELECT set_config('search_path', 'none', false) AS path", "main") == [{"path": "none"}]
    assert both.query_seed("SELECT plan FROM subscriptions", "main") == [{"plan": "basic"}]
