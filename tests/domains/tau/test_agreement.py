"""Telecom and banking against tau2's own evaluator. docs/tau.md says how to run these."""

import json
import os
import re
import subprocess
from collections import Counter
from contextlib import closing
from itertools import cycle
from pathlib import Path
from random import Random

import pytest

from support.playing import played
from support.tau import SHARED
from twentyfold_core.spelt_calls import spelt_out
from twentyfold_grader.grading import grade
from twentyfold_grader.report.comparison.answers import read_side
from twentyfold_proxy.live_session import LiveSession
from twentyfold_servers.discovery import load
from twentyfold_tau.importer import import_domain
from twentyfold_tau.results import import_results

CHECKOUT, PYTHON = os.environ.get("TAU2_CHECKOUT"), os.environ.get("TAU2_PYTHON")
EPISODES = SHARED.with_name("peers") / "tau2_episodes.jsonl"
KINDS = ("reordered", "extra_reads", "dropped", "doubled", "changed", "borrowed", "malformed")
VARIANTS = {"telecom": ("telecom", False), "solo": ("telecom", True), "banking": ("banking_knowledge", False)}

pytestmark = pytest.mark.skipif(not (CHECKOUT and PYTHON), reason="TAU2_CHECKOUT and TAU2_PYTHON are not set")


class Suite:
    def __init__(self, name, solo, folder):
        retrieval = None if name == "telecom" else "no_knowledge"
        import_domain(Path(CHECKOUT, "data/tau2/domains", name), folder, PYTHON, solo, None, retrieval)
        (self.domain,) = load(str(folder))
        self.name, self.solo = name, solo
        self.tasks = {task.source: task for task in self.domain.tasks.values()}

    def close(self):
        self.domain.close()

    def gold(self, source):
        actions = self.tasks[source].setup.data["evaluation_criteria"]["actions"]
        return [self.call(action["name"], action["arguments"]) for action in actions]

    def call(self, name, arguments):
        return {"name": name, "arguments": arguments, "requestor": "assistant" if name in self.domain.tools else "user"}

    def disagreements(self, episodes):
        """Where an answer or the verdict differs, or a failure does not name its row and call."""
        for episode in episodes:
            task, answers = self.tasks[episode["task"]], []
            with LiveSession(self.domain, task) as live:
                live.call("start_task", {})
                for call in episode["calls"]:
                    if call["name"] in self.domain.tools:
                        made = live.call(call["name"], call["arguments"])
                        answers.append([made.result, made.error is not None])
                    else:
                        made = live.call("ask_user", {"message": spelt_out(call["name"], call["arguments"])})
                        answers += [[used.result, used.failed] for used in made.user_calls]
            verdict = grade(task, self.domain.rules, live.calls)
            rows = [one for one in verdict.findings if one.table and (one.kind == "missing" or one.call)]
            agrees = {
                "answers": _without_new_bills(answers) == _without_new_bills(episode["answers"]),
                "verdict": verdict.status == ("pass" if episode["reward"] == 1 else "fail"),
                "finding": verdict.status == "pass" or rows,
            }
            yield from ((task.id, episode["kind"], name, live.error) for name, ok in agrees.items() if not ok)


def _without_new_bills(answers):
    """tau2 draws their ids at random."""
    return re.sub(r"\bB[0-9a-f]{8}\b", "B", json.dumps(answers))


@pytest.fixture(scope="module", params=VARIANTS)
def suite(request, tmp_path_factory):
    with closing(Suite(*VARIANTS[request.param], tmp_path_factory.mktemp("tau2"))) as made:
        yield made


def off_path(suite, source, kind, random):
    calls, own = suite.gold(source), suite.domain.for_task(suite.tasks[source])
    offered = {**own.tools, **own.model_user_tools}
    others = [call for other in suite.tasks for call in suite.gold(other) if call["name"] in offered]
    place = random.choice([at for at, call in enumerate(calls) if call["arguments"]] or range(len(calls)))
    chosen = calls[place]
    if kind == "reordered":
        calls.insert(random.randrange(len(calls)), calls.pop(random.randrange(len(calls))))
    elif kind == "extra_reads":
        known = {name: value for call in calls for name, value in call["arguments"].items()}
        for tool in random.sample([tool for tool in offered.values() if tool.read_only], 4):
            arguments = {name: known.get(name, "none") for name in tool.schema.get("required", ())}
            calls.insert(random.randint(0, len(calls)), suite.call(tool.name, arguments))
        # Banking's other reads are tools that must be unlocked first.
        hidden = [call for call in others if call["arguments"].get("agent_tool_name", "").startswith("get_")]
        if read := [call for call in hidden if call["name"].startswith("call_")]:
            last = random.choice(read)
            unlock = {"agent_tool_name": last["arguments"]["agent_tool_name"]}
            calls += [suite.call("unlock_discoverable_agent_tool", unlock), last]
    elif kind == "dropped":
        del calls[random.randrange(len(calls))]
    elif kind == "doubled":
        place = random.randrange(len(calls))
        calls.insert(place, calls[place])
    elif kind == "borrowed":
        calls.insert(random.randint(0, len(calls)), random.choice(others))
    else:
        name = random.choice([*chosen["arguments"]] or ["stray"])
        values = [call["arguments"][name] for call in others if name in call["arguments"]]
        values = [value for value in values if value != chosen["arguments"].get(name)] or [1]
        value = random.choice(values if kind == "changed" else [None, "", -1, "nan", ["x"], {"x": 1.0}])
        calls[place] = {**chosen, "arguments": {**chosen["arguments"], name: value}}
    return {"task": source, "kind": kind, "calls": calls}


@pytest.fixture(scope="module")
def oracle(suite, tmp_path_factory):
    """The folder that oracle.py fills, for three departures from each task's gold path."""
    folder, kinds, random = tmp_path_factory.mktemp("oracle"), cycle(KINDS), Random(suite.domain.name)
    episodes = [off_path(suite, source, next(kinds), random) for source in suite.tasks for _ in range(3)]
    (folder / "job.json").write_text(json.dumps({"domain": suite.name, "solo": suite.solo, "episodes": episodes}))
    offline = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "PYTHON_DOTENV_DISABLED": "1"}
    command = [PYTHON, "-P", Path(__file__).with_name("oracle.py"), folder / "job.json", folder]
    subprocess.run(command, env={**offline, "TAU2_DATA_DIR": str(Path(CHECKOUT, "data"))}, check=True)
    return folder


def test_departures_from_the_gold_path_get_tau2s_answers_and_reward(suite, oracle):
    theirs = json.loads((oracle / "judged.json").read_text())
    outcomes = Counter((episode["kind"], episode["reward"]) for episode in theirs["episodes"])
    print(suite.domain.name, sorted(outcomes.items()), f"tau2 took {theirs['seconds']:.0f} s")
    assert {reward for _, reward in outcomes} == {0, 1}
    found = list(suite.disagreements(theirs["episodes"]))
    assert not found, found
    assert suite.domain.policy == theirs["policy"].strip()
    ours = {**suite.domain.tools, **suite.domain.model_user_tools}
    assert {name: tool.description for name, tool in ours.items()} == {
        tool["name"]: tool["description"] for tool in theirs["tools"]
    }


@pytest.mark.skipif(not EPISODES.exists(), reason="the recorded episodes are not in ../shared/peers")
def test_the_recorded_episodes_get_tau2s_answers_and_reward(suite):
    episodes = [one for one in map(json.loads, EPISODES.read_bytes().splitlines()) if one["domain"] == suite.name]
    for episode in episodes:
        episode["calls"] = [call for message in episode["messages"] for call in message.get("tool_calls", ())]
        episode["answers"] = [[one["content"], one["error"]] for one in episode["messages"] if one["role"] == "tool"]
    assert len(episodes) == 2 * len(suite.tasks)
    found = list(suite.disagreements(episodes))
    assert not found, found


@pytest.mark.parametrize("form", ["file/results.json", "folder"])
def test_results_that_tau2_saved_are_of_the_same_tasks(suite, oracle, tmp_path, form):
    episodes = json.loads((oracle / "judged.json").read_text())["episodes"]
    import_results(oracle / form, tmp_path / "run", None, None)
    found = Counter((one.session.task, one.verdict.status) for one in played(tmp_path / "run"))
    assert found == Counter((suite.tasks[one["task"]].id, "pass" if one["reward"] else "fail") for one in episodes)
    run = read_side(tmp_path / "run").run
    assert {task.id: task.source_hash for task in run.tasks} == {t.id: t.source_hash for t in suite.tasks.values()}
