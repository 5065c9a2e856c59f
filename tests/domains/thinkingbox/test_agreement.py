"""Agreement with ThinkingBox's own code. docs/thinkingbox.md says how to run these."""

import json
import os
import shutil
import subprocess
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path
from random import Random

import pytest

from twentyfold_core.values import replaced
from twentyfold_grader.grading import grade
from twentyfold_proxy.live_session import LiveSession
from twentyfold_runner.certify.leaves import leaves
from twentyfold_runner.certify.schemas import ArgumentFactory
from twentyfold_servers.discovery import load
from twentyfold_thinkingbox.importer import import_suite
from twentyfold_thinkingbox.names import DOMAINS

CHECKOUT, PYTHON = os.environ.get("THINKINGBOX_DATA"), os.environ.get("THINKINGBOX_PYTHON")
EPISODES = Path(__file__).resolve().parents[4] / "shared/peers/thinkingbox_episodes.jsonl"
KINDS = ("shuffled", "dropped", "doubled", "changed", "respelt", "borrowed", "invented", "malformed")

pytestmark = pytest.mark.skipif(not (CHECKOUT and PYTHON), reason="THINKINGBOX_DATA and THINKINGBOX_PYTHON are not set")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """On the wall clock, as their servers are."""
    made = tmp_path_factory.mktemp("thinkingbox")
    import_suite(Path(CHECKOUT), made, PYTHON, None, True)
    return made


@pytest.fixture(scope="module")
def suite(folder):
    """Each task and its domain, by the task's source."""
    with ExitStack() as stack:
        domains = [stack.enter_context(closing(domain)) for domain in load(str(folder))]
        yield {task.source: (domain, task) for domain in domains for task in domain.tasks.values()}


def play(domain, task, calls):
    with LiveSession(domain, task) as live:
        live.call("start_task", {})
        for call in calls:
            live.call(call["tool"], call["parameters"])
    return live


def disagreements(suite, episodes):
    """Where a result, the hash or the verdict differs, or a failure does not name its row and call."""
    for episode in episodes:
        domain, task = suite[episode["uid"]]
        live = play(domain, task, episode["calls"])
        verdict = grade(task, domain.rules, live.calls)
        first = next(iter(verdict.findings), None)
        agrees = {
            "results": [json.loads(c.result) if c.error == "refusal" else c.result for c in live.calls[1:]]
            == episode["results"],
            "hash": [c.score for c in live.calls if c.score][-1] == {"hash": episode["result_db_hash"]},
            "verdict": verdict.status == ("pass" if episode["result_db_hash"] == episode["golden_db_hash"] else "fail"),
            "finding": first is None or (first.table and (first.kind == "missing" or (first.row and first.call))),
        }
        yield from ((episode["uid"], episode["kind"], name, live.error) for name, ok in agrees.items() if not ok)


def test_the_suite_is_whole(suite):
    assert len(suite) == 507
    assert sum(bool(task.expect.rubrics) for _, task in suite.values()) == 30


def test_every_recorded_episode(suite):
    if not EPISODES.exists():
        pytest.skip("The recorded episodes are not in ../shared/peers")
    episodes = [json.loads(line) for line in EPISODES.read_bytes().splitlines()]
    episodes = [{**episode, "results": [*map(json.loads, episode["results"])]} for episode in episodes]
    assert len(episodes) == 1406
    assert [*disagreements(suite, episodes)] == []


def gold_of(task):
    return [{"tool": step.tool, "parameters": step.arguments} for step in task.reference[1:-1]]


def departure(domain, task, kind, random):
    calls = gold_of(task)
    at = random.randrange(len(calls))
    if kind == "shuffled":
        calls.insert(random.randrange(len(calls)), calls.pop(at))
    elif kind == "dropped":
        del calls[at]
    elif kind == "doubled":
        calls.insert(at, calls[at])
    elif kind == "borrowed":
        calls.insert(at, random.choice(gold_of(random.choice([*domain.tasks.values()]))))
    elif kind in ("invented", "malformed"):
        factory = ArgumentFactory(play(domain, task, calls).calls, domain.now, random)
        tools = [tool for tool in domain.tools.values() if not tool.name.endswith("search_policy")]
        for tool in random.sample(tools, 4):
            likely = factory.likely(tool.schema)
            arguments = factory.disturbed(tool.schema, likely) if kind == "malformed" else likely
            calls.insert(at, {"tool": tool.name, "parameters": arguments})
    else:
        given = [(path, value) for path, value in leaves(calls[at]["parameters"]) if value is not None]
        path, value = random.choice(given)
        calls[at] = {**calls[at], "parameters": replaced(calls[at]["parameters"], path, other(value, kind))}
    return calls


def other(value, kind):
    if isinstance(value, bool):
        return str(value) if kind == "respelt" else not value
    if isinstance(value, int | float):
        return value + 1 if kind == "changed" else float(value) if isinstance(value, int) else str(value)
    return f"{value}1" if kind == "changed" else value.swapcase()


def test_seeded_departures_and_what_the_agent_is_shown(suite, tmp_path):
    episodes = []
    for source, (domain, task) in suite.items():
        random = Random(source)
        episodes += [
            {"uid": source, "kind": kind, "calls": departure(domain, task, kind, random)}
            for kind in random.sample(KINDS, 2)
        ]
    (tmp_path / "episodes.json").write_text(json.dumps(episodes))
    files = [Path(__file__).with_name("oracle.py"), CHECKOUT, tmp_path / "episodes.json", tmp_path / "theirs.json"]
    subprocess.run([PYTHON, *files], check=True)
    theirs = json.loads((tmp_path / "theirs.json").read_text())

    assert {source: [task.user.opening, task.user.instructions] for source, (_, task) in suite.items()} == theirs[
        "users"
    ]
    domains = {domain.name: domain for domain, _ in suite.values()}
    for server, shown in theirs["scenarios"].items():
        domain = domains[f"tb-{DOMAINS[server]}"]
        assert domain.policy == shown["policy"].strip()
        ours = {name: {"description": t.description, "inputSchema": t.schema} for name, t in domain.tools.items()}
        assert ours == {name: {key: tool[key] for key in ours[name]} for name, tool in shown["tools"].items()}

    judged = [{**ours, **played} for ours, played in zip(episodes, theirs["episodes"], strict=True)]
    passes = Counter(one["result_db_hash"] == one["golden_db_hash"] for one in judged)
    print(f"Of {len(judged)} departures, ThinkingBox passes {passes[True]}.")
    assert min(passes[True], passes[False]) > 200
    assert [*disagreements(suite, judged)] == []


def test_the_held_clock_keeps_a_warranty_valid(folder, suite, tmp_path):
    shutil.copytree(folder / "retail", tmp_path / "retail")
    manifest = tmp_path / "retail/domain.toml"
    manifest.write_text(manifest.read_text().replace("hold_clock = false", "hold_clock = true"))
    checked = 0
    with closing(load(str(manifest))[0]) as held:
        for task in held.tasks.values():
            for row in task.rows.get("external_retail_toolset_extend_models_warranty_contracts", []):
                if row["start_date"] < "2025-10-01" < row["end_date"] < "2026-12":
                    look = [{"tool": "check_warranty_coverage", "parameters": {n: row[n] for n in ("order_id", "sku")}}]
                    then, today = (play(one, task, look).calls[-1].result for one in (held, suite[task.source][0]))
                    assert (then["has_coverage"], today["has_coverage"]) == (True, False)
                    checked += 1
    assert checked > 10
