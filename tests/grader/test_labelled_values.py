"""Values marked `$label`, and matchers inside JSON."""

from itertools import permutations
from random import Random

import pytest

from twentyfold_core.matchers.fitting import fits
from twentyfold_core.rules import Column, GradingRules, Table
from twentyfold_core.session import Call, Change
from twentyfold_core.task import Expect, Expected, Fact, Reply, Task, User
from twentyfold_grader.grading import grade

COLUMNS = {"id": Column(type="integer"), "number": Column(), "kind": Column(), "about": Column(type="json")}
SET, ANY = {"$is_set": True}, {"$any": True}


def verdict(table, effects, changes, tell=(), said="Done."):
    reply = Reply(tell=[Fact(kind="id", value=value) for value in tell])
    task = Task(id="t", user=User(), expect=Expect(effects=effects, reply=reply))
    rows = [Change(database="d", table="t", key=table.key_of(after), before=old, after=after) for old, after in changes]
    calls = [Call(number=1, tool="write", changes=rows), Call(number=2, tool="finish_task", told=said, result={})]
    return grade(task, GradingRules(databases={"d": {"t": table}}), calls)


def inserted(number, kind, about):
    values = {"number": {"$label": number}, "kind": kind, "about": {"of": about}}
    return Expected(change="insert", table="t", values=values)


@pytest.mark.parametrize("key", [[], ["id"]])
def test_a_session_passes_exactly_if_some_pairing_of_its_rows_does(key):
    table, random, outcomes = Table(columns=COLUMNS, key=key, generated=bool(key)), Random(1), set()
    for _ in range(150):
        shape = [(random.choice("ab"), random.choice([None, None, *range(at)])) for at in range(4)]
        found = [(kind, random.choice([of] * 5 + [None, 0])) for kind, of in shape]
        due, told = random.sample(range(4), 2), random.sample(range(4), random.choice([2, 3]))
        effects = [inserted(f"N-{at}", k, None if of is None else f"N-{of}") for at, (k, of) in enumerate(shape)]
        rows = [
            (None, {"id": at, "number": f"INV-7{at}", "kind": k, "about": {"of": None if of is None else f"INV-7{of}"}})
            for at, (k, of) in enumerate(found)
        ]
        random.shuffle(rows)
        is_right = any(
            all(found[to[at]] == (kind, None if of is None else to[of]) for at, (kind, of) in enumerate(shape))
            and all(to[at] in told for at in due)
            for to in permutations(range(4))
        )
        said = ", ".join(f"INV-7{at}" for at in told)
        assert verdict(table, effects, rows, [f"N-{at}" for at in due], said).status == ("pass" if is_right else "fail")
        outcomes.add(is_right)
    assert outcomes == {True, False}


def test_a_label_on_an_update_needs_a_new_value():
    table, old = Table(columns=COLUMNS, key=["id"]), {"id": 1, "number": "TR-10", "kind": "a", "about": None}
    values = {"number": {"$label": "N-1"}, "kind": ANY}
    effects = [Expected(change="update", table="t", key={"id": 1}, values=values, before=old)]
    assert verdict(table, effects, [(old, old | {"number": "TR-11"})], ["N-1"], "It is TR-11.").status == "pass"
    assert verdict(table, effects, [(old, old | {"number": "TR-11"})], ["N-1"], "It is TR-10.").reply == "fail"
    for changes in ([], [(old, old | {"kind": "b"})], [(old, old | {"number": None})]):
        assert verdict(table, effects, changes).state == "fail"


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        (SET, [0, False, "x", []], [None, "", {"$raw": "null"}]),
        (ANY, [None, "x"], []),
        ({"a": 1, "b": ANY}, [{"a": 1, "b": None}, {"a": 1.0}], [{"a": True}, {"a": 1, "c": 2}, {"b": 1}, None, []]),
        ({"a": [{"b": SET}, 2]}, [{"a": [{"b": 0}, 2]}], [{"a": [{}, 2]}, {"a": [2, {"b": 0}]}, {"a": [{"b": 0}]}]),
        (
            {"at": {"$between": ["2026-10-05T09:00:00", "2026-10-05T10:00:00"]}},
            [{"at": "2026-10-05 09:30:00"}, {"at": "2026-10-05T11:30:00.120+02:00"}],
            [{"at": "2026-10-05T10:01:00Z"}, {"at": None}, {"at": "soon"}],
        ),
    ],
)
def test_matchers_inside_json(expected, right, wrong):
    assert [found for found in (*right, *wrong) if fits(expected, found, Column(type="json"))] == right


def test_each_item_of_an_unordered_list_needs_its_own():
    column = Column(type="json", compare="unordered")
    assert fits([SET, {"$one_of": [1, 2]}, 1], [1, 2, 3], column)
    assert not fits([SET, {"$one_of": [1, 2]}, 1], [1, 3, 3], column)
