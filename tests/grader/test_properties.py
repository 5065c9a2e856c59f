"""The grader against a brute-force judge, and on the real tasks with their journals rearranged."""

import json
import re
from functools import cache
from itertools import permutations

from hypothesis import given, settings
from hypothesis import strategies as st

from twentyfold_core.effects import is_housekeeping, net_effects
from twentyfold_core.journal import SESSION_TOOLS
from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Call, Change
from twentyfold_core.task import Task
from twentyfold_core.values import matcher
from twentyfold_grader.grading import grade
from twentyfold_proxy.live_session import LiveSession
from twentyfold_servers.catalog import Catalog

NODES = {"key": ["id"], "generated": True, "columns": {"id": {}, "colour": {}, "next": {"references": "nodes"}}}
RULES = GradingRules.model_validate({"databases": {"d": {"nodes": NODES}}})


def graphs(least, most):
    """Rows that point at each other, which is the hardest case for renaming."""

    def of_size(size):
        return st.lists(st.tuples(st.sampled_from("rg"), st.integers(0, size)), min_size=size, max_size=size)

    return st.integers(least, most).flatmap(of_size)


def rows(graph):
    return {n + 1: (colour, following or None) for n, (colour, following) in enumerate(graph)}


def brute_force(wanted, optional, made):
    for order in set(permutations([*made, *[None] * (len(wanted) - len(made))])) if len(made) <= len(wanted) else ():
        new = dict(zip(wanted, order, strict=True))
        if all(
            n in optional if new[n] is None else made[new[n]] == (colour, following and (new[following] or "absent"))
            for n, (colour, following) in wanted.items()
        ):
            return True
    return False


@settings(max_examples=400)
@given(graphs(1, 5), st.sets(st.integers(1, 5)), st.data())
def test_the_verdict_is_that_of_trying_every_renaming(graph, optional, data):
    wanted = rows(graph)
    kept = [n for n in wanted if n not in optional or data.draw(st.booleans())]
    new = dict(zip(kept, data.draw(st.permutations(range(1, 6))), strict=False))
    made = {new[n]: (wanted[n][0], new.get(wanted[n][1])) for n in kept}
    if made and data.draw(st.booleans()):
        made[data.draw(st.sampled_from(sorted(made)))] = ("r", data.draw(st.sampled_from([None, *sorted(made)])))
    effects = [
        {
            "change": "insert",
            "table": "nodes",
            "key": {"id": n},
            "values": {"colour": c, "next": f},
            "optional": n in optional,
        }
        for n, (c, f) in wanted.items()
    ]
    changes = [
        Change(database="d", table="nodes", key={"id": n}, after={"id": n, "colour": c, "next": f})
        for n, (c, f) in sorted(made.items())
    ]
    verdict = grade(
        Task(id="t", user={}, expect={"effects": effects}), RULES, [Call(number=1, tool="w", changes=changes)]
    )
    assert verdict.status == ("pass" if brute_force(wanted, optional, made) else "fail")


@cache
def catalog():
    return Catalog.choose(["retail", "insurance"])


@cache
def solved(task_id):
    task = catalog().task(task_id)
    with LiveSession(catalog().domain_of(task), task) as play:
        return task, play.domain.rules, [play.call(step.tool, step.arguments) for step in task.reference]


task_ids = st.deferred(lambda: st.sampled_from(sorted(catalog().tasks)))


def renamed(calls, random):
    numbers = random.sample(range(900_001, 900_041), 40)
    text = json.dumps([call.plain() for call in calls])
    return [
        Call(**call) for call in json.loads(re.sub(r"(?<=[A-Z]-)9000(\d\d)\b", lambda m: str(numbers[int(m[1])]), text))
    ]


def reordered(calls, rules, random):
    """Neighbours change places unless both wrote one row, or one is a message or a step that the policy puts first."""
    calls = list(calls)
    steps = {*SESSION_TOOLS, *rules.verified_by, *(tool for one in rules.prerequisites for tool in one.by)}
    for _ in range(60):
        at = random.randrange(len(calls) - 2)
        one, other = ({(c.table, str(c.key)) for c in call.changes} for call in calls[at : at + 2])
        if not one & other and steps.isdisjoint(call.tool for call in calls[at : at + 2]):
            calls[at : at + 2] = calls[at + 1], calls[at]
    return [call.model_copy(update={"number": number}) for number, call in enumerate(calls, 1)]


@settings(max_examples=60)
@given(task_ids, st.randoms(use_true_random=False), st.booleans())
def test_renaming_new_ids_or_reordering_independent_writes_never_changes_a_verdict(task_id, random, drop):
    task, rules, calls = solved(task_id)
    if drop:
        lost = random.choice([call for call in calls if call.changes])
        calls = [call for call in calls if call is not lost]
    status = grade(task, rules, calls).status
    assert status == "pass" or (drop and status == "fail")
    assert grade(task, rules, reordered(renamed(calls, random), rules, random)).status == status


def other_than(value):
    if isinstance(value, bool | int | float | list):
        return [*value, "x"] if isinstance(value, list) else (not value if isinstance(value, bool) else value + 1)
    return f"{value}1"


@settings(max_examples=25)
@given(task_ids)
def test_changing_any_graded_value_always_changes_the_verdict(task_id):
    task, rules, calls = solved(task_id)
    task = task.model_copy(update={"expect": task.expect.model_copy(update={"alternatives": []})})
    loose = {(e.table, name) for e in task.expect.effects for name, value in e.values.items() if matcher(value)}
    tried = 0
    for effect in net_effects((call.number, call.changes) for call in calls):
        table = rules.table(effect.database, effect.table)
        for name, value in (effect.after or {}).items():
            free = name in table.key or table.columns[name].compare == "ignore" or (effect.table, name) in loose
            if free or is_housekeeping(effect, rules, task.subjects):
                continue
            after = {**effect.after, name: other_than(value)}
            slip = Change(
                database=effect.database, table=effect.table, key=effect.key, before=effect.after, after=after
            )
            verdict = grade(task, rules, [*calls, Call(number=len(calls) + 1, tool="slip", changes=[slip])])
            assert verdict.status == "fail", (effect, name)
            tried += 1
    assert tried
