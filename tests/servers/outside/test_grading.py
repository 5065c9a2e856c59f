import sqlite3
from contextlib import closing

import pytest

from support.authoring import write
from support.desks import RENAME, SEED, desk, played, sql
from twentyfold_core.session import Options
from twentyfold_core.store import Store
from twentyfold_grader.causes.failure import Failure
from twentyfold_grader.export import export_state
from twentyfold_grader.grading import grade
from twentyfold_proxy.live_session import LiveSession
from twentyfold_proxy.sessions import Sessions
from twentyfold_servers.catalog import Catalog

SCHEMA = "twentyfold_schema_changes"
DELETE, INSERT = "DELETE FROM people WHERE id = 2", "INSERT INTO people (name) VALUES ('Cy')"
WATCH = "INSERT INTO watchers SELECT id, 1 FROM tickets WHERE title = '{}'"
LEAK = ("open_ticket", {"ticket": {"title": "Leak"}})
RETAG = "UPDATE tags SET weight = 2 WHERE rowid = (SELECT min(rowid) FROM tags WHERE label = 'red' AND weight = 1)"
SWAP = "UPDATE people SET name = 'x' || name; UPDATE people SET name = iif(name = 'xAda', 'Bo', 'Ada')"


@pytest.mark.parametrize("respawn", [False, True])
@pytest.mark.parametrize(
    ("task", "steps"),
    [
        ("replace", [sql(DELETE), sql(INSERT)]),
        ("replace", [sql(INSERT), sql(DELETE)]),
        ("replace", [sql(f"{DELETE}; {INSERT}")]),
        ("watch", [LEAK, sql(WATCH.format("Leak"))]),
        ("retag", [sql(RETAG), sql("VACUUM")]),
        ("retag", [sql("DELETE FROM tags WHERE rowid = 2"), sql("INSERT INTO tags VALUES ('red', 2)")]),
        ("charge", [sql("UPDATE people SET balance = balance - 1000, seen = '2026-03-10 14:00' WHERE id = 1")]),
        ("rename", [sql(SWAP), sql(SWAP), sql(RENAME), sql("DELETE FROM audit")]),
        ("rename", [sql("CREATE TABLE n (name)"), sql("INSERT INTO n VALUES ('Bea')"),
                    sql("UPDATE people SET name = (SELECT name FROM n) WHERE id = 2"), sql("DROP TABLE n"), sql("")]),
        ("rename", [sql("ALTER TABLE tags RENAME TO t"), sql("ALTER TABLE t RENAME TO tags"), sql(RENAME)]),
    ],
)  # fmt: skip
def test_a_valid_path_passes(domain, task, steps, respawn):
    verdict, calls = played(domain, task, steps, respawn=respawn)
    assert [call.error for call in calls] == [None] * len(steps)
    assert (verdict.status, verdict.findings) == ("pass", [])


@pytest.mark.parametrize(
    ("task", "steps", "finding"),
    [
        ("replace", [sql("UPDATE people SET name = 'Cy' WHERE id = 2")], ("extra", "people", 1)),
        ("watch", [LEAK, sql("INSERT INTO watchers VALUES ('other', 1)")], ("extra", "watchers", 2)),
        ("watch", [LEAK, sql(WATCH.format("Leak")), LEAK], ("extra", "tickets", 3)),
        ("watch", [LEAK, sql(WATCH.format("Leak")), sql("INSERT INTO tickets (title) VALUES ('Leak')")],
         ("extra", SCHEMA, 3)),
        ("retag", [sql(RETAG), sql(RETAG)], ("extra", "tags", 2)),
        ("room", [sql("INSERT INTO rooms (number) VALUES (102)")], ("extra", "rooms", 1)),
        ("charge", [sql("UPDATE people SET balance = 0.11, seen = '2026-03-10 14:00' WHERE id = 1")],
         ("wrong", "people", 1)),
        ("charge", [sql("UPDATE people SET balance = x'00', seen = CAST(x'ff' AS TEXT) WHERE id = 1")],
         ("wrong", "people", 1)),
    ],
)  # fmt: skip
def test_a_finding_names_its_call(domain, task, steps, finding):
    verdict, _ = played(domain, task, steps)
    assert verdict.status == "fail"
    assert {(f.table, f.call) for f in verdict.findings if f.call} == {finding[1:]}
    assert finding[0] in {f.kind for f in verdict.findings}


@pytest.mark.parametrize("respawn", [False, True])
@pytest.mark.parametrize(
    "damage",
    [
        "DROP TABLE tags",
        "DROP TABLE watchers",
        "DROP TRIGGER noted",
        "ALTER TABLE people DROP COLUMN seen",
        "ALTER TABLE people ADD COLUMN note",
        "DROP TABLE rooms; CREATE VIEW rooms AS SELECT * FROM nowhere",
        "CREATE TRIGGER late AFTER DELETE ON tags BEGIN DELETE FROM people; END",
        f"CREATE TABLE {SCHEMA} (object)",
        "PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = 'nonsense' WHERE name = 'tags'",
    ],
)
def test_a_changed_schema_fails_even_if_the_server_then_dies(domain, damage, respawn):
    steps = [sql(RENAME), sql(damage), sql("SELECT 1"), sql("", then="die")]
    verdict, calls = played(domain, "rename", steps, respawn=respawn)
    assert [call.error for call in calls[:2]] == [None, None]
    assert calls[2].error != "bug" and calls[2].changes == []
    assert calls[3].error == "bug"
    for seen in (verdict, grade(domain.tasks["rename"], domain.rules, calls[:3])):
        assert seen.status == "fail"
        assert (SCHEMA, 2) in {(finding.table, finding.call) for finding in seen.findings}


def test_a_call_that_drops_a_table_and_kills_the_server_fails(domain):
    assert played(domain, "rename", [sql("DROP TABLE watchers", then="die")])[0].status == "fail"


def test_the_journal_holds_what_a_failed_call_committed_and_no_more(domain):
    steps = [sql(RENAME, then="complain"), sql("BEGIN; DELETE FROM tags"), sql("UPDATE tags SET label = label")]
    verdict, calls = played(domain, "rename", steps)
    assert (calls[0].error, calls[0].result) == ("refusal", "It went wrong after the write.")
    assert {(change.table, change.after.get("name")) for change in calls[0].changes} == {
        ("audit", None),
        ("people", "Bea"),
    }
    assert (calls[1].changes, calls[2].changes, verdict.status) == ([], [], "pass")


def test_a_rebuilt_fork_holds_the_same_values_and_gives_the_same_ids(domain):
    odd = "(1, x'00ff', '[1, 2]'), (2, 'text', 'not json'), (3, 1.5, 'null'), (4, NULL, x'01')"
    steps = [
        sql(f"INSERT INTO rooms VALUES {odd}; {INSERT}; {RENAME}; INSERT INTO tags VALUES (x'61', 0.1 + 0.2)"),
        sql("DELETE FROM people WHERE name = 'Cy'"),
        sql(INSERT),
        ("read", {"query": "SELECT quote(plan), quote(replace(extras, ' ', '')), typeof(extras) FROM rooms"}),
        ("read", {"query": "SELECT id, name FROM people UNION ALL SELECT quote(label), weight FROM tags"}),
        ("read", {"query": "SELECT * FROM audit"}),
    ]
    straight, rebuilt = (played(domain, "rename", steps, respawn=respawn)[1] for respawn in (False, True))
    assert [(call.result, call.changes) for call in rebuilt] == [(call.result, call.changes) for call in straight]
    assert [4, "Cy"] in rebuilt[4].result
    assert rebuilt[5].result == [[1, "opened"], [2, "Bea"]]


def test_a_tasks_rows_get_the_databases_defaults_and_fire_no_trigger(opened, tmp_path):
    desk(tmp_path)
    rows = "rows: {people: [{id: 1, name: Al}, {id: 7, name: Di, seen: 2026-03-05 8:00}]}"
    write(
        tmp_path / "tasks/rows.yaml",
        f"{rows}\nuser: {{opening: Hi}}\nexpect: {{effects: [{{delete: people, key: 7}}]}}",
    )
    reads = [("read", {"query": f"SELECT * FROM {table}"}) for table in ("people", "audit")]
    verdict, calls = played(opened(folder=tmp_path), "rows", [*reads, sql("DELETE FROM people WHERE id = 7")])
    people = [[1, "Al", 1000.1, "2026-03-01 09:00:00"], [2, "Bo", 5, None], [7, "Di", 0, "2026-03-05 08:00:00"]]
    assert (calls[0].result, calls[1].result, verdict.status) == (people, [[1, "opened"]], "pass")


def test_a_search_index_is_not_graded_and_follows_a_rebuild(opened, tmp_path):
    desk(tmp_path, "spares = 0")
    index = """
        CREATE VIRTUAL TABLE search USING fts5(name, content=people, content_rowid=id);
        CREATE VIRTUAL TABLE memos USING fts5(body);
        CREATE TRIGGER follows AFTER INSERT ON people
        BEGIN INSERT INTO search (rowid, name) VALUES (NEW.id, NEW.name); END;
    """
    write(tmp_path / "seed.sql", SEED + index)
    found = ("read", {"query": "SELECT rowid FROM search('cy') UNION ALL SELECT body FROM memos('leak')"})
    steps = [sql(f"{INSERT}; {DELETE}; INSERT INTO memos VALUES ('A leak')"), found]
    verdict, calls = played(opened(folder=tmp_path), "replace", steps, respawn=True)
    assert calls[1].result == [[3], ["A leak"]]
    assert [(finding.kind, finding.table) for finding in verdict.findings] == [("extra", "memos")]


def test_export_needs_only_the_run(domain, tmp_path):
    with Store(tmp_path / "run", create=True) as store, closing(Sessions(store, Catalog.choose([domain]))) as sessions:
        session = sessions.open("rename")
        script = "UPDATE people SET name = name || '!', seen = 'soon'"
        for step in (sql(script), sql("DROP TABLE tags; INSERT INTO rooms VALUES (1, 'text', 'not json')")):
            assert not sessions.call(session.token, *step).is_error
        (file,) = export_state(store, session.id, tmp_path / "end.db")
    with closing(sqlite3.connect(file)) as db:
        assert db.execute("SELECT name, seen FROM people").fetchall() == [("Ada!", "soon"), ("Bo!", "soon")]
        assert db.execute("SELECT plan FROM rooms UNION ALL SELECT label FROM tags").fetchall() == [("text",)]
        assert db.execute(f"SELECT object, change FROM {SCHEMA}").fetchall() == [("table tags", "dropped")]


def test_a_stale_read_gets_a_second_fork_even_from_a_pool_of_one(opened):
    domain = opened("processes = 1")
    name = ("read", {"query": "SELECT name FROM people WHERE id = 2"})
    with LiveSession(domain, domain.tasks["rename"], Options(faults=1.0, fault_kinds=["stale"])) as live:
        _, stale, fresh = (live.call(*step) for step in (sql(RENAME), name, name))
    assert (stale.result["result"], fresh.result) == ([["Bo"]], [["Bea"]])


def test_claims_are_held_against_an_outside_servers_calls(tmp_path):
    deeds = '[[deeds]]\ntools = "sql"\nchanges = "name"\n[[deeds]]\ntools = ["open_ticket"]\nmakes = ["ticket"]'
    (domain,) = Catalog.choose([desk(tmp_path, deeds)]).domains.values()
    messages = ["I've changed your name.", "I've changed your name and opened a ticket."]
    verdicts = [played(domain, "rename", [sql(RENAME), ("finish_task", {"message": one})])[0] for one in messages]
    assert [[finding.kind for finding in verdict.findings] for verdict in verdicts] == [[], ["claim"]]
    domain.close()


def test_the_cause_on_an_outside_server_is_the_call_that_wrote_the_wrong_value(domain):
    verdict, calls = played(domain, "rename", [sql("SELECT 1"), sql(RENAME.replace("Bea", "Bee"))])
    cause = Failure(domain.tasks["rename"], domain.rules, calls, verdict, None, domain.handbook).cause
    assert (cause.kind, cause.call, cause.tool) == ("wrong_value", 2, "sql")
    assert cause.text.endswith("people.name of 2 is Bee where Bea was right.")
