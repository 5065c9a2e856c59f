"""clock = "task", for Python and Node, on both engines. No task's time is near the wall clock's."""

import json
import shutil
from pathlib import Path

import pytest

from support.authoring import write
from support.billing_domain import SERVER, billing
from support.desks import DESK, played
from support.outside import needs_faketime
from twentyfold_core.errors import InputError
from twentyfold_grader.grading import grade
from twentyfold_proxy.live_session import LiveSession
from twentyfold_runner.certify.reference import clock_is_the_tasks
from twentyfold_runner.certify.results import Caution
from twentyfold_runner.certify.subject import TaskUnderTest
from twentyfold_runner.steps import play_steps
from twentyfold_servers.discovery import load
from twentyfold_servers.outside.clock.rewriting import on_task_clock

CLOCK = 'clock = "task"'
WINDOW = """
now: NOW
rows:
  customers: [{id: 8, name: Bo}]
  invoices:
    - {id: 1, cents: 5, sent_at: "{{$now - 29 days}}"}
    - {id: 2, cents: 5, sent_at: "{{$now - 31 days}}"}
user: {opening: "Settle what you sent since {{$today - 30 days | words}}."}
later: [{now: "{{$now + 2 days}}", user: {opening: And now?}}]
reference:
  - query: {sql: "UPDATE invoices SET paid_at = CURRENT_TIMESTAMP WHERE id IN (SELECT id FROM recent)"}
  - finish_task: Settled on {{$today | %d %B %Y}}.
expect:
  effects:
    - {update: invoices, key: 1, values: {paid_at: {$between: ["{{$now}}", "{{$now + 1 minute}}"]}}}
    - {insert: events, values: {invoice: 1, details: {on: "{{$today}}"}}}
  reply: {tell: [date: "{{$today}}"]}
"""
DAYS = {"past": "2019-06-15", "future": "2077-10-05"}
TASKS = {name: WINDOW.replace("NOW", f"{day} 09:00") for name, day in DAYS.items()}
SQLITE = """
CREATE VIEW recent AS SELECT * FROM invoices WHERE sent_at > datetime('now', '-30 days');
CREATE TRIGGER paid AFTER UPDATE ON invoices
    BEGIN INSERT INTO events VALUES (NEW.id, json_object('on', CURRENT_DATE)); END;
"""
POSTGRES = """
CREATE VIEW recent AS SELECT *, CURRENT_DATE, localtimestamp(0) FROM invoices
    WHERE sent_at > now() - interval '30 days';
CREATE FUNCTION paid() RETURNS trigger LANGUAGE plpgsql SET search_path = public
    AS 'BEGIN INSERT INTO events VALUES (NEW.id, jsonb_build_object(''on'', CURRENT_DATE)); RETURN NEW; END';
CREATE TRIGGER paid AFTER UPDATE ON invoices FOR EACH ROW WHEN (NEW.paid_at <= now()) EXECUTE FUNCTION paid();
ALTER TABLE invoices ADD CHECK (paid_at <= CURRENT_TIMESTAMP);
CREATE DOMAIN day AS date DEFAULT CURRENT_DATE CHECK (VALUE <= CURRENT_DATE);
CREATE TABLE visits (day day, seen timestamp DEFAULT LOCALTIMESTAMP);
CREATE TABLE holds (until timestamptz CHECK (until > now()));
CREATE POLICY lately ON visits USING (seen > now());
CREATE FUNCTION today() RETURNS date LANGUAGE sql RETURN CURRENT_DATE;
"""


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def domain(request, tmp_path_factory):
    cluster, more = (request.getfixturevalue("cluster"), POSTGRES) if request.param == "postgres" else (None, SQLITE)
    (found,) = load(billing(tmp_path_factory.mktemp("clock"), TASKS, cluster, CLOCK, more))
    yield found
    found.close()


def asked(live, sql):
    call = live.call("query", {"sql": sql})
    assert not call.error, call.result
    return call.result[0]


@needs_faketime
def test_a_window_a_trigger_and_a_default_follow_each_tasks_time(domain):
    for name, day in DAYS.items():
        task = domain.tasks[name]
        with LiveSession(domain, task) as live:
            assert asked(live, "SELECT joined FROM customers WHERE id = 8")[0].startswith(f"{day} 09:00:00")
            waited = live.call("wait", {}).result
            assert waited["now"].startswith(f"{day}T09:00") and waited["waited"] >= 0.04
            assert grade(task, domain.rules, play_steps(live, task.reference)).findings == []
            live.next_conversation()
            live.call("start_task", {})
            assert asked(live, "SELECT count(*), CURRENT_DATE FROM invoices WHERE id IN (SELECT id FROM recent)") == [
                0,
                f"{task.later[0].now.date()}",
            ]
    assert domain.tasks["past"].user.opening == "Settle what you sent since May 16, 2019."
    assert not list(clock_is_the_tasks(TaskUnderTest(domain, domain.tasks["past"])))


@needs_faketime
@pytest.mark.parametrize("domain", ["postgres"], indirect=True)
def test_a_check_on_the_time_does_not_stop_a_session_from_being_rebuilt(domain):
    task = domain.tasks["future"]
    with LiveSession(domain, task) as first:
        asked(first, "UPDATE invoices SET paid_at = now() WHERE id = 1 RETURNING id")
        first.next_conversation()
        first.call("start_task", {})
        asked(first, "INSERT INTO visits DEFAULT VALUES RETURNING 1")
        asked(first, "INSERT INTO holds VALUES (now() + interval '0.5 seconds') RETURNING 1")
    with LiveSession(domain, task) as rebuilt:
        rebuilt.restore(first.calls)
        assert asked(rebuilt, "SELECT count(paid_at) FROM invoices, visits, holds") == [1]


@needs_faketime
@pytest.mark.parametrize("domain", ["postgres"], indirect=True)
def test_each_of_postgresqls_forms_gives_the_tasks_time(domain):
    forms = "now(), pg_catalog.NOW (), current_timestamp(2), localtimestamp, clock_timestamp(), statement_timestamp()"
    forms += ", transaction_timestamp(), 'now'::timestamptz, date 'today', CAST('today' AS date), today()"
    forms += ', "now"(), "pg_catalog".now()'
    with LiveSession(domain, domain.tasks["future"]) as live:
        assert {value[:10] for value in asked(live, f"SELECT {forms}")} == {"2077-10-05"}
        times = "SELECT extract(year FROM age(date '2000-01-01'))::int, localtime(0)::text < '09:01', 'now()'"
        assert asked(live, times) == [77, True, "now()"]
        assert asked(live, "INSERT INTO visits DEFAULT VALUES RETURNING day, seen::date") == ["2077-10-05"] * 2


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 'now()', E'it\\'s now()', $$ now() $$, \"now\", t.current_date, my.now(), snow(), 1 AS current_time",
        "SELECT 'today' AS date, 'now' AS time_frame, 'today'::timeframe, CAST('now' AS date_kind), my.\"now\"()",
        "SELECT now, age, current_dates, é_now() FROM t WHERE word = 'today' -- now()\n /* CURRENT_DATE */",
    ],
)
def test_text_names_and_comments_are_not_rewritten(sql):
    assert on_task_clock(sql) == sql


@needs_faketime
def test_node_sees_the_tasks_time_and_its_timers_work(tmp_path, opened):
    node = shutil.which("node") or pytest.skip("Node is not installed.")
    script = Path(SERVER[1]).with_name("clock_server.js")
    tasks = {name: f"now: {day} 09:00\nuser: {{opening: Hello.}}" for name, day in DAYS.items()}
    command = ["sh", "-c", f"'{node}' '{script}'; true", "{database}"]
    domain = opened(folder=billing(tmp_path, tasks, settings=CLOCK, command=command))
    for name, day in DAYS.items():
        with LiveSession(domain, domain.tasks[name]) as live:
            waited = live.call("wait", {}).result
        assert waited["now"].startswith(f"{day}T09:00") and waited["waited"] >= 0.04


def test_check_warns_of_the_wall_clock(tmp_path, opened):
    domain = opened(folder=billing(tmp_path, {"future": TASKS["future"]}, more_sql=SQLITE))
    step = domain.tasks["future"].reference[1]
    sql = "UPDATE invoices SET paid_at = strftime('%Y-%m-%d %H:%M:%S.5')"
    task = domain.tasks["future"].model_copy(
        update={"reference": [step.model_copy(update={"arguments": {"sql": sql}})]}
    )
    (warning,) = clock_is_the_tasks(TaskUnderTest(domain, task))
    assert isinstance(warning, Caution) and "invoices.paid_at" in warning


@needs_faketime
def test_a_clock_that_cannot_be_had_is_refused_at_the_start(tmp_path, cluster, monkeypatch):
    def refused(name, said, **options):
        with pytest.raises(InputError, match=rf"domain.toml, line \d+: clock: .*{said}"):
            load(billing(tmp_path / name, {}, **{"settings": CLOCK, **options}))

    refused("unreached", "did not load libfaketime", command=["env", "-u", "LD_PRELOAD", *SERVER])
    refused("sqlite", 'write clock = "task"', settings='clock = "database"')
    hidden = "CREATE FUNCTION f() RETURNS void LANGUAGE plpgsql AS $$ BEGIN EXECUTE 'SELECT now()'; END $$"
    refused("hidden", r"function f\(\) may ask the time inside quotes", cluster=cluster, more_sql=hidden)
    refused("stored", "materialized view m", cluster=cluster, more_sql="CREATE MATERIALIZED VIEW m AS SELECT now()")
    monkeypatch.setenv("TWENTYFOLD_FAKETIME", str(tmp_path / "none.so"))
    refused("missing", "apt-get install libfaketime")


@needs_faketime
def test_turning_the_clock_on_changes_a_tasks_version(opened):
    wall, task = (opened(f"spares = 0\n{setting}") for setting in ("", CLOCK))
    assert not task.edition(task.tasks["rename"]).shows_the_same_as(wall.edition(wall.tasks["rename"]))


@needs_faketime
def test_rows_keep_their_order_across_databases(opened, tmp_path):
    servers = "".join(f'[servers.{name}]\ncommand = {json.dumps(DESK)}\nseed = "{name}.sql"\n' for name in "ab")
    for name in ("a.sql", "b.sql"):
        write(tmp_path / name, "CREATE TABLE log (at TEXT DEFAULT CURRENT_TIMESTAMP)")
    write(tmp_path / "policy.md", "Do as asked.")
    write(tmp_path / "tasks/any.yaml", "user: {opening: Hello.}")
    write(tmp_path / "domain.toml", f'now = 2019-06-15\nspares = 0\n{CLOCK}\nenv.DESK_DB = "{{database}}"\n{servers}')
    steps = [(f"{name}_sql", {"script": "INSERT INTO log DEFAULT VALUES"}) for name in "aab"]
    _, calls = played(opened(folder=tmp_path), "any", steps, respawn=True)
    assert [call.changes[0].after["at"][-5:] for call in calls] == ["00:00", "00:01", "00:02"]


def test_a_tasks_times_may_be_given_with_and_without_a_zone(opened, tmp_path):
    task = "now: 2026-10-05T23:30:00-07:00\nuser: {opening: Hi}\nlater: [{now: 2026-10-08 09:00, user: {opening: Hi}}]"
    domain = opened(folder=billing(tmp_path, {"mixed": task}))
    with LiveSession(domain, domain.tasks["mixed"]) as live:
        assert live.next_conversation().clock.isoformat() == "2026-10-08T09:00:00"
