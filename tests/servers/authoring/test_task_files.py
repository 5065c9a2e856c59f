import json
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from support.authoring import DOCS, blocks, command, verdict, write
from twentyfold import InputError
from twentyfold_core.task import Expected
from twentyfold_servers.discovery import load
from twentyfold_servers.files.documents import FileValueError, parse_yaml
from twentyfold_servers.tasks.reader import read_task
from twentyfold_servers.tasks.schema import schema_text, task_schema

USER = "user: {opening: Hello.}\n"
SEED = """
    parcels: [{id: "007", price: 5}, {id: P-200}]
    stops: [{parcel_id: P-200, number: 1, town: Ely}]
    remarks: [{who: Ann, stars: 1}, {who: Ann, stars: 2}, {who: Bo, stars: 2}]
"""


@pytest.fixture
def read(post):
    write(post.data / "seed/all.yaml", SEED)

    def reader(content, name="t.yaml"):
        write(post.data / "tasks" / name, content)
        return post.with_data(post.data).tasks[Path(name).stem]

    return reader


def effect(text):
    return f"{USER}expect:\n  effects:\n    - {text}\n"


def test_values_keep_their_meaning_by_type(post, read):
    values = "country: NO, price: 19.90, pieces: 01234, fragile: NO, slot: 12:30, sent: 25 Mar 2026, tags: [NO, '1']"
    task = read(
        f"{effect(f'{{update: parcels, key: 007, values: {{{values}}}}}')}reference: [amend: {{id: 007, {values}}}]"
    )
    same = {"country": "NO", "price": "19.90", "pieces": 1234, "fragile": False, "slot": "12:30:00"}
    same |= {"sent": "2026-03-25", "tags": ["NO", "1"]}
    (expected,) = task.expect.effects
    assert (expected.key, expected.values, expected.before["price"]) == ({"id": "007"}, same, "5.00")
    assert [step.arguments for step in task.reference] == [{}, {"id": "007", **same}]
    assert verdict(post, task, [("amend", {"id": "007", **same})]).status == "pass"
    assert verdict(post, task, [("amend", {"id": "007", **same, "price": "19.91"})]).status == "fail"


def test_a_row_that_already_fits_need_not_be_touched(post, read):
    fits = "{update: parcels, key: 007, values: {price: {$between: [1, 9]}}}"
    task = read(effect(f"{fits}\n    - {{update: parcels, key: P-200, values: {{pieces: 2}}}}"))
    assert verdict(post, task, [("amend", {"id": "P-200", "pieces": 2})]).status == "pass"


@pytest.mark.parametrize(
    ("last", "meant"),
    [("2026-03-11", "2026-03-11"), ("11 Mar 2026", "2026-03-11"), ("2026-03-11 00:00", "2026-03-11T00:00:00")],
)
def test_a_range_of_times_that_ends_on_a_day_does_not_end_at_its_midnight(read, last, meant):
    task = read(effect(f"{{update: parcels, key: 007, values: {{scanned: {{$between: [2026-03-10, {last}]}}}}}}"))
    assert task.expect.effects[0].values == {"scanned": {"$between": ["2026-03-10T00:00:00", meant]}}


def test_task_rows_take_defaults_or_change_seed_rows(read):
    task = read(
        effect("{update: parcels, key: 007, values: {price: 5}}") + "rows: {parcels: [{id: 007, price: 7}, {id: N}]}"
    )
    assert task.rows["parcels"][0] == {"id": "007", "price": "7.00"}
    assert task.rows["parcels"][1] == {"id": "N", "label": "plain", "fragile": False, "size": "small", "tags": []}
    assert task.expect.effects[0].before == {"price": "7.00"}


def test_keys_of_several_columns_and_of_none(read):
    stop, remark = read(
        effect(
            "{insert: stops, values: {town: Ely, number: 2, parcel_id: 007}}\n    - {delete: remarks, key: {who: Bo}}"
        )
    ).expect.effects
    assert stop == Expected(
        change="insert", table="stops", key={"parcel_id": "007", "number": 2}, values={"town": "Ely"}
    )
    assert remark.key == {"who": "Bo", "stars": 2}


def test_other_spellings_of_a_file_give_the_same_task(read):
    clean = effect("{update: parcels, key: P-200, values: {price: 19.90}}") + "tags: [a]\n"
    task = read(clean)
    for other in (
        clean.replace("\n", "\r\n").encode("utf-8-sig"),
        f"---\n{clean}...\n".encode("utf-16"),
        clean.replace("user", "User").replace("parcels", "PARCELS").replace("19.90", '"19,9"').replace("[a]", "a"),
        clean.replace("update: parcels", "change: update, table: parcels").replace("P-200", "{id: P-200}"),
        clean.replace("values: {price: 19.90}", "values: {<<: &cheap {price: 19.90}}"),
    ):
        assert read(other) == task
    as_json = json.dumps(YAML(typ="safe").load(clean), indent="\t")
    assert read(as_json, "u.json") == task.model_copy(update={"id": "u"})


def test_the_reader_changes_nothing_in_a_frozen_task():
    (library,) = load(str(Path(__file__).parents[2] / "support/library"))
    for task in library.tasks.values():
        assert read_task(parse_yaml(task.stored()), "other", library) == task


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 12)
)
BAD = [
    (USER + "expcet: {}", "line 2: Unknown key 'expcet'. Did you mean 'expect'?"),
    ("user:\n  opening: Hi\n  facts: {adress: Ely}", "line 3: Unknown topic 'adress'. Did you mean 'address'?"),
    ("user:\n  opening: Hi\n  moves: [{when: after, say: Oh}]", "line 3: user.moves.0: a move has a tool exactly"),
    ("user:\n  opening: Cancel order #1234 now", "line 2: YAML drops the line from '#1234' on"),
    ("user:\n  opening: Note: this", "line 2: not valid YAML"),
    ("user:\n\topening: Hi", "Indent with spaces"),
    ("user: {opening: Hi, I need help}", "Inside { }, put text that holds a comma in quotes"),
    ("user: {facts: {}}", "line 1: the user needs an `opening`"),
    ("summary: Hi", "a task needs 'user'"),
    (USER + USER, "line 2: the key 'user' is given twice"),
    (USER + "---\n" + USER, "line 3: a second document"),
    ("", "a task file holds one task"),
    (USER + "id: two words", "line 2: a task's id"),
    (USER + "reference:\n  - amnd: {id: A}", "line 3: Unknown tool 'amnd'. Did you mean 'amend'?"),
    (USER + "reference:\n  - amend:\n      prise: 1", "line 4: Unknown argument 'prise'. Did you mean 'price'?"),
    (USER + "reference:\n  - amend", "line 3: amend needs 'id'"),
    (USER + "rows:\n  stops: [{parcel_id: Z, number: 1, town: Ely}]", "line 3: rows: A row of stops points at no row"),
    (USER + "rows:\n  stops: [{parcel_id: P-200, number: 2}]", "stops.town needs a value"),
    (USER + "rows:\n  parcels: [{price: 1}]", "line 3: a row of parcels needs its id"),
    (effect("updte: parcels"), "line 4: Unknown key 'updte'. Did you mean 'update'?"),
    (effect("insert: parcles"), "line 4: Unknown table 'parcles'. Did you mean 'parcels'?"),
    (
        effect("insert: parcels\n      values:\n        prise: 1"),
        "line 6: Unknown column 'prise'. Did you mean 'price'?",
    ),
    (effect("{insert: parcels, key: P-200}"), "has the row P-200 at the start"),
    (effect("{delete: parcels, key: P-20}"), "line 4: parcels has no row P-20 at the start. Did you mean 'P-200'?"),
    (effect("{update: parcels, values: {price: 1}}"), "needs a `key`"),
    (effect("{delete: stops, key: P-200}"), "is named by parcel_id and number"),
    (effect("{delete: remarks, key: {who: Ann}}"), "2 different rows of remarks fit Ann"),
    (effect("{delete: parcels, key: 007}\n    - {delete: parcels, key: 007}"), "line 5: a row has one net effect"),
    (effect("{insert: parcels, values: {tags: {$oneoff: [a]}}}"), "Did you mean '$one_of'?"),
    (effect("{insert: parcels, values: {price: {$between: [10, 9]}}}"), "price: $between: give the lowest and then"),
    (effect("{insert: parcels, values: {label: {$between: [a, b]}}}"), "a range needs numbers"),
    (USER + "expect: {reply: {tell: [19.90]}}", "as in `amount: 19.90`"),
    (USER + "expect: {reply: {tell: [{date: soon}]}}", "date: 'soon' is not a date"),
    (USER + "expect: {reply: {tell: [{amount: 5, rivals: [5.00]}]}}", "5.00 is its own rival"),
    (USER + "expect:\n  checks: [checks.py:f]", "line 3: checks: Unknown file 'checks.py'"),
    (USER + "summary: !!python/object/apply:os.getcwd []", "line 2: tags such as"),
    (USER + "tags: &loop [*loop]", "no finished anchor"),
    (BOMB, "line 6: with its aliases spelt out"),
    ("a: &a " + "x" * 200_000 + "\nb: [" + "*a, " * 100 + "]", "line 2: with its aliases spelt out"),
    ("a: " + "[" * 200_000, "line 1: values are nested deeper than the limit of 32"),
    ("a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99)), "limit of 32 levels"),
    ("#" * (2**20 + 1), "limit of 1 MiB"),
]


@pytest.mark.parametrize(("content", "message"), BAD, ids=[message[:40] for _, message in BAD])
def test_a_fault_is_named(read, content, message):
    with pytest.raises(InputError) as caught:
        read(content.encode())
    assert "t.yaml" in str(caught.value)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    "expect",
    [
        "{effects: []}",
        "{reply: {never: [text: secret]}}",
        "{rubrics: [Was it polite]}",
        "{effects: [{delete: parcels, key: 007, optional: true}]}",
        "{effects: [{update: parcels, key: 007, values: {price: 5.0}}]}",
        "{effects: [{update: parcels, key: 007, values: {price: {$one_of: [5, 6]}, label: {$any: true}}}]}",
        "{effects: [{delete: parcels, key: 007}], alternatives: [{effects: []}]}",
    ],
)
def test_the_author_is_told_when_doing_nothing_would_pass(post, read, expect):
    with pytest.raises(InputError, match="line 2: an agent that does nothing would pass"):
        read(f"{USER}expect: {expect}")
    assert verdict(post, read(f"{USER}expect: {{idle_passes: true, {expect[1:]}"), []).status == "pass"


@pytest.mark.parametrize(("label", "idle"), [("paid 119.90", False), ("paid $19.9", True)])
def test_the_loader_reads_a_matcher_as_the_grader_does(post, read, label, idle):
    task = effect("{update: parcels, key: 007, values: {label: {$contains: [amount: 19.90]}}}")
    task += f"rows: {{parcels: [{{id: 007, label: {label}}}]}}"
    if idle:
        with pytest.raises(InputError, match="does nothing would pass"):
            read(task)
    else:
        assert verdict(post, read(task), []).status == "fail"


@pytest.mark.parametrize("expect", ["", "expect:", "expect: {}"])
def test_a_draft_never_passes(post, read, expect):
    found = verdict(post, read(USER + expect), [])
    assert found.status == "error"
    assert "draft" in found.error
    write(post.data / "tasks/u.json", '{"id": "u", "domain": "post", "user": {"opening": "Hi"}, "expct": {}}')
    with pytest.raises(InputError, match=r"u.json, line 1: Unknown key 'expct'"):
        read(USER)


def test_python_checks_are_kept_with_the_rules(post, read):
    checks = write(
        post.data / "tasks/checks.py", "def heavy(seen):\n    return seen.updated('parcels')[0]['weight'] > 2"
    )
    written = effect("{update: parcels, key: 007, values: {weight: {$any: true}}}")
    task = read(written + "  checks: [checks.py:heavy]")
    statuses = [verdict(post, task, [("amend", {"id": "007", "weight": weight})]).status for weight in (3, 1)]
    assert statuses == ["pass", "fail"]
    with pytest.raises(InputError, match=r"line 5: checks: Unknown function of checks.py 'hevy'. Did you mean 'heavy'"):
        read(written + "  checks: [checks.py:hevy]")
    before = post.edition(task)
    write(checks, "def heavy(seen):\n    return True")
    after = post.with_data(post.data).edition(task)
    assert (after.seen, after.expected != before.expected) == (before.seen, True)
    write(checks, "\n#\ndef heavy(:")
    with pytest.raises(InputError, match=r"checks.py, line 2: SyntaxError"):
        read(written)


EVERYTHING = """
now: 2026-03-11 10:00
rows: {parcels: [{id: N, tags: [a]}], remarks: [{who: Cy}]}
user: {opening: Hi, facts: {address: Ely}, withheld: [Ely], moves: [{when: after, tool: amend, say: Oh}]}
reference: [{amend: {id: N, pieces: 1, tags: [b]}, meets: refusal}, ask_user: {message: Hm, about: [address]}]
expect:
  effects:
    - {update: parcels, database: post, key: N, values: {label: {$contains: [id: A1]}, price: {$between: [1, 2]}}}
    - {insert: stops, key: {parcel_id: N, number: 1}, values: {town: {$one_of: [Ely]}}, optional: true}
    - {delete: remarks, key: {who: Cy}}
  reply: {tell: [{amount: 1, rivals: [2], table: parcels}]}
  alternatives: [{reply: {tell: [time: 9:30]}, reference: [finish_task: Bye]}]
picks: [{table: parcels, where: {label: plain}, key: N}]
look_alikes: {N: [P-200]}
"""


def places(node):
    for name in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, name
        yield from places(node[name])


def test_any_value_in_any_place_is_read_or_refused_with_a_line(post, read):
    assert read(EVERYTHING).picks[0].key == {"id": "N"}
    document, refused = parse_yaml(EVERYTHING), []
    for wrong in parse_yaml("[null, '', 99999999999999999999, [], [[x]], {}, {x: {$bytes: z}}]"):
        for node, name in places(document):
            right, node[name] = node[name], wrong
            try:
                read_task(document, "t", post)
            except FileValueError as misfit:
                refused.append(misfit)
            node[name] = right
    assert len(refused) > 300
    assert [misfit for misfit in refused if not misfit.line] == []


def test_the_published_schema_is_current():
    fix = "python -m twentyfold_servers.tasks.schema > docs/task.schema.json"
    assert (DOCS / "task.schema.json").read_text("utf-8") == schema_text(), fix


def test_the_schema_takes_our_examples_and_not_a_misspelt_one(template):
    jsonschema.Draft202012Validator.check_schema(task_schema())
    validator, yaml = jsonschema.Draft202012Validator(task_schema()), YAML(typ="safe")
    pages = ("tasks.md", "guides/python-domain.md")
    texts = [text for page in pages for kind, _, text in blocks(page) if kind == "yaml"]
    texts += [path.read_text() for path in template.data.glob("tasks/*.yaml")]
    for text in texts:
        validator.validate(yaml.load(text))
    for right, wrong in (("values", "valeus"), ("update", "updte"), ("rivals", "rival"), ("opening", "opener")):
        assert not validator.is_valid(yaml.load(texts[0].replace(right, wrong)))


def test_the_manuals_examples_are_certified(template, tmp_path):
    write(tmp_path / "domain.toml", f"extends = {json.dumps(str(template.folder))}")
    for path in template.data.glob("seed/*"):
        write(tmp_path / "seed" / path.name, path.read_bytes())
    for number, (kind, words, text) in enumerate(blocks("tasks.md")):
        write(tmp_path / (f"tasks/t{number}.yaml" if kind == "yaml" else words.removeprefix("file=")), text)
    done = command("check", "--domain", tmp_path)
    assert done.code == 0, done
    assert "7 of 7 tasks certified" in done.out
