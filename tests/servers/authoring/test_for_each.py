"""One task file for many rows, on domains written with the kit."""

import json
import re
import shutil

import pytest

from support.authoring import blocks, command, verdict, write
from support.proxy import LIBRARY
from twentyfold import InputError
from twentyfold_runner.certify.checks import check_task
from twentyfold_servers.discovery import load
from twentyfold_servers.sqlite import selecting
from twentyfold_servers.suites import write_suite

(MANUAL,) = (text for kind, _, text in blocks("tasks.md") if kind == "yaml" and "for_each" in text)
SEED = [
    {"id": "007", "price": "19.90", "sent": "2026-03-01", "fragile": True, "tags": ["NO", "1"], "weight": 1.25},
    {"id": "P 2", "price": "5.00", "country": "null", "scanned": "2026-03-02T10:30:00", "label": "fragile"},
]
BODY = """
user: {opening: "About {{row.id}}."}
expect: {effects: [{update: parcels, key: "{{row.id}}", values: {pieces: 2}}]}
"""
NUMBERS = "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n) "


@pytest.fixture
def read(post):
    def reader(for_each, body=BODY, seed=SEED, draw=0):
        write(post.data / "seed/parcels.json", json.dumps(seed))
        for_each = {"query": for_each} if isinstance(for_each, str) else for_each
        write(post.data / "tasks/t.yaml", f"for_each: {json.dumps(for_each)}{body}")
        reader.domain = post.with_data(post.data)
        reader.domain.draw = draw
        return reader.domain.tasks

    return reader


def test_whole_values_keep_their_types_and_each_task_is_graded_on_its_own_row(read):
    names = ("price", "sent", "fragile", "tags", "country", "weight")
    values = ", ".join(f'{name}: "{{{{row.{name}}}}}"' for name in names)
    body = f"""
user: {{opening: "${{{{row.price}}}}, ${{{{row.less | money}}}}, {{{{row.less}}}}, {{{{row.day | words}}}}"}}
reference: [amend: {{id: "{{{{row.id}}}}", {values}}}]
expect: {{effects: [{{update: parcels, key: "{{{{row.id}}}}", values: {{pieces: 2, {values}}}}}]}}
"""
    query = "SELECT *, price - 4.50 AS less, coalesce(sent, scanned) AS day FROM parcels WHERE price < 20; -- all"
    first, second = read(query, body).values()
    assert (first.id, first.scenario, second.scenario) == ("t-007", "t", "t")
    assert first.user.opening == "$19.90, $15.40, 15.4, March 1, 2026"
    assert second.user.opening == "$5.00, $0.50, 0.5, March 2, 2026 at 10:30"
    assert first.reference[1].arguments == {**SEED[0], "country": None}
    empty = {"price": "5.00", "sent": None, "fragile": False, "tags": [], "country": "null", "weight": None}
    assert second.expect.effects[0].values == {"pieces": 2, **empty}
    steps = [("amend", {"id": "007", "pieces": 2})]
    assert [verdict(read.domain, task, steps).status for task in (first, second)] == ["pass", "fail"]


def test_a_row_keeps_its_id_and_its_place_in_a_sample(read):
    def drawn(numbers, sample, draw=0):
        seed = [{"id": f"parcel {number}"} for number in numbers]
        tasks = read({"query": "SELECT id FROM parcels", "sample": sample}, seed=seed, draw=draw)
        return {(task.id, task.user.opening) for task in tasks.values()}

    five, every = drawn(range(30), 5), drawn(range(31), 99)
    assert (len(five), len(every)) == (5, 31)
    assert five == drawn(reversed(range(30)), 5) < drawn(range(30), 8) < every
    assert len(five - drawn(range(31), 5)) <= 1
    assert five != drawn(range(30), 5, draw=7) < every


def test_a_row_can_set_the_clock_and_a_query_can_read_it(read):
    query = "SELECT id, sent FROM parcels WHERE sent > '{{$today - 10 days}}'"
    (task,) = read(query, BODY.replace("About", "{{$today + 1 day}}") + 'now: "{{row.sent}}"').values()
    assert (task.now.isoformat(), task.user.opening) == ("2026-03-01T00:00:00", "2026-03-02 007.")


@pytest.mark.parametrize("text", ['{"$any": true}', "{{$today}}", "{{row.id}}", "{{other}}", "~", "", "a: [b] #1"])
def test_a_rows_text_stays_text(read, text):
    body = """
user: {opening: "On {{$today}}: {{row.label}}"}
reference:
  - {amend: {id: "{{row.id}}", country: "{{row.label}}"}, save: {done: .}}
expect: {effects: [{update: parcels, key: "{{row.id}}", values: {country: "{{row.label}}"}}]}
"""
    (task,) = read("SELECT id, label FROM parcels", body, [{"id": "A", "label": text}]).values()
    assert (task.user.opening, task.reference[1].arguments["country"]) == (f"On 2026-03-10: {text}", text)
    for sent, status in ((text, "pass"), ("anything", "fail"), ('{"any": 1}', "fail")):
        assert verdict(read.domain, task, [("amend", {"id": "A", "country": sent})]).status == status


def setting(values, more=""):
    return BODY.replace("pieces: 2", values) + more


ALL = "SELECT * FROM parcels"
SAVING = 'reference: [{amend: {id: "{{row.x}}"}, save: {done: .}}, finish_task: "{{row.id}} {{dne}}"]'


@pytest.mark.parametrize(
    ("for_each", "body", "said"),
    [
        ("SELECT id FRM parcels", BODY, 'line 1: for_each: query: near "parcels": syntax error.'),
        ("SELECT idd FROM parcels", BODY, "line 1: for_each: query: no such column: idd."),
        (f"{ALL} WHERE price > 20", BODY, "line 1: for_each: query: it finds no rows in the seed of post"),
        ("DELETE FROM parcels RETURNING id", BODY, "query: it must be one SELECT"),
        ("WITH a AS (SELECT 1) DELETE FROM parcels RETURNING id", BODY, 'query: near "DELETE"'),
        (f"{ALL}; DELETE FROM parcels", BODY, "query: You can only execute one statement at a time."),
        ("SELECT id, label AS id FROM parcels", BODY, "query: two of its columns are named id"),
        (f"{ALL} ORDER BY random()", BODY, "query: random gives other rows each time"),
        (f"{ALL} WHERE sent < date('now')", BODY, "query: 'now' reads the wall clock"),
        (f"{ALL} WHERE strftime('%Y', sent) < strftime('%Y')", BODY, "query: strftime reads the wall clock"),
        (f"{ALL} WHERE sent < DATE 'yesterday'", BODY, "query: DATE 'yesterday' reads the wall clock"),
        ('SELECT id, "random"() AS x FROM parcels', BODY, "query: it gives other rows each time"),
        (f"{NUMBERS} SELECT i FROM n", BODY, "query: its result is past the limit of 100,000 rows"),
        (f"{NUMBERS} SELECT i, hex(zeroblob(9e6)) FROM n", BODY, "query: its result is past the limit"),
        (f"{NUMBERS} SELECT i FROM n LIMIT 1001", BODY, "query: it finds 1,001 rows"),
        ("SELECT size, id FROM parcels", BODY, "for_each: key: in more than one row, size is small."),
        ({"query": ALL, "key": ["id", "sent"]}, BODY, "key: in a row, id is P 2 and sent is null."),
        ({"query": ALL, "key": "idd"}, BODY, "key: Unknown column 'idd'. Did you mean 'id'?"),
        ({"query": ALL, "sample": 0}, BODY, "for_each: sample: give a number from 1"),
        ({"query": ALL, "smple": 1}, BODY, "for_each: Unknown key 'smple'. Did you mean 'sample'?"),
        ({"query": ALL, "database": "crm"}, BODY, "for_each: database: Unknown database 'crm'"),
        ({"query": ALL, "join": {"query": "SELECT 1 AS a"}}, BODY, "join: its query needs a column to join on"),
        ({"query": ALL, "join": {"query": "SELECT 1 AS id"}}, BODY, "join: none of its rows has the same id"),
        ({}, BODY, "for_each: it needs 'query'"),
        (ALL, BODY.replace("row.id}}.", "row.idd}}."), "line 2: {{row.idd}}: Unknown column 'idd'. Did you mean 'id'?"),
        (ALL, BODY.replace("row.id}}.", "id}}."), "line 2: {{id}}: for the row's value, write {{row.id}}."),
        (ALL, BODY.replace("{{row.id}}.", "{row.id}"), "line 2: {row.id}: a row's value is written {{row.NAME}}."),
        (ALL, BODY.replace("id}}.", "country}}."), "line 2: {{row.country}}: it is null"),
        (
            ALL,
            BODY.replace("id}}.", "label | money}}."),
            "'plain' is not an amount. This is for the row whose id is 007.",
        ),
        (ALL, BODY.replace("{{row.id}}", "007"), "line 1: for_each: every task would be the same"),
        (
            {"query": "SELECT id, 'my parcel' AS x FROM parcels", "sample": 1},
            BODY.replace("About {{row.id}}", "About {{row.x}}"),
            "the user says the same for the row whose id is 007 and the one whose id is P 2",
        ),
        (ALL, BODY + 'id: "t-{{row.id}}"', "line 4: id: give one name for all the rows"),
        (ALL, setting('pieces: "{{row.price}}"'), "line 3: pieces: '19.90' is not a whole number. This is for the row"),
        (ALL, setting('tags: "{{row.tags}}"'), "line 3: {{row.tags}}: it has a field $any"),
        ("SELECT id, '$any' AS x FROM parcels", setting('tags: {"{{row.x}}": true}'), "it has a field $any"),
        (
            "SELECT id, 'see TAG-1' AS x FROM parcels",
            setting('label: {$label: TAG-1}, country: "{{row.x}}"'),
            "line 3: {{row.x}}: it holds TAG-1, which is a label of this task",
        ),
        (
            "SELECT id, '{{done}}' AS x FROM parcels",
            BODY + SAVING,
            "line 4: {{row.x}}: it holds {{done}}, which a step",
        ),
        ("SELECT id, id AS x FROM parcels", BODY + SAVING, "line 4: Unknown saved value 'dne'"),
        ("SELECT id, '{new_id}' AS x FROM parcels", BODY + 'services: {a: {b: {text: "{{row.x}}"}}}', "holds braces"),
    ],
)
def test_each_mistake_names_its_file_and_field(read, for_each, body, said):
    with pytest.raises(InputError) as refused:
        read(for_each, body, [{**SEED[0], "tags": [{"$any": True}]}, SEED[1]])
    assert "t.yaml, line " in str(refused.value) and said in str(refused.value)


def test_a_rows_value_with_no_for_each_is_pointed_out(post):
    hint = "{{row.id}} is only text here, since it takes a `for_each`"
    write(post.data / "seed/parcels.json", json.dumps(SEED))
    write(post.data / "tasks/t.yaml", BODY)
    with pytest.raises(InputError, match=re.escape(hint)):
        _ = post.with_data(post.data).tasks
    body = BODY.replace('key: "{{row.id}}"', 'key: "007"') + 'reference: [amend: {id: "007", pieces: 2}]'
    write(post.data / "tasks/t.yaml", body)
    domain = post.with_data(post.data)
    assert hint in check_task(domain, domain.tasks["t"]).lines["sources"].messages[0]


def test_a_query_that_never_ends_is_stopped(read, monkeypatch):
    monkeypatch.setattr(selecting, "MAX_SECONDS", 0)
    with pytest.raises(InputError, match="query: it took more than"):
        read(f"{NUMBERS} SELECT max(i) FROM n")


def ids(domain, *options):
    return [task["id"] for task in json.loads(command("tasks", "--domain", domain, "--json", *options).out)]


def test_workers_play_the_rows_a_run_resumes_and_another_seed_draws_others(template, tmp_path):
    shop, run = tmp_path / "shop", tmp_path / "run"
    write(shop / "domain.toml", f"extends = {json.dumps(str(template.folder))}")
    shutil.copytree(template.data / "seed", shop / "seed")
    write(shop / "tasks/cancel.yaml", MANUAL)
    before = ids(shop)
    made = command("generate", "--seed", 7, "--domain", shop, tmp_path / "fresh")
    assert (made.code, made.out.splitlines()[-1]) == (0, "2 of 2 tasks certified.")
    assert ids(shop) == before != ids(tmp_path / "fresh")

    play = ("run", "--domain", tmp_path / "fresh", "--task", "cancel", "--agent", "reference", "--run", run)
    assert command(*play, "--trials", 1, "--workers", 2).code == command(*play, "--trials", 2).code == 0
    overall = json.loads(command("report", "--run", run, "--json").out)["overall"]
    assert (overall["tasks"], overall["trials"], overall["pass_at_1"]) == (2, 4, 1)


def test_a_fresh_suite_of_scenarios_takes_the_queries_along(tmp_path, forget):
    library = shutil.copytree(LIBRARY, tmp_path / "library")
    task = "for_each: {query: SELECT id FROM members, sample: 1}\nuser: {opening: 'I am {{row.id}}.'}"
    write(load(str(library))[0].tasks_folder / "hello.yaml", task)
    ((_, home),) = write_suite(str(library), 7, tmp_path / "fresh")
    (fresh,) = load(str(home))
    assert (fresh.draw, [task.scenario for task in fresh.tasks.values()].count("hello")) == (7, 1)
