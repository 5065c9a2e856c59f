"""The real `inspect eval`, on the scripted endpoint. One evaluation has a model for each way that a trial can go."""

import json
import os
import subprocess
import sys
import threading
import time
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import pytest

from support.endpoint import Endpoint, Fails, Says, calls
from support.playing import REFUSAL, library_with, played
from support.proxy import LIBRARY, task

pytestmark = pytest.mark.skipif(find_spec("inspect_ai") is None, reason="Install the inspect extra.")

TASK = "library-renewal-1"
MODELS = ("right", "idle", "down", "recovers", "odd", "refuses", "loops")


class Brain:
    def __init__(self):
        self.asked, self.lock = Counter(), threading.Lock()
        talk = ("ask_user", "finish_task")
        self.right = [
            Says(step.arguments["message"]) if step.tool in talk else calls(step.tool, step.arguments)
            for step in task(TASK).reference[1:]
        ]
        self.right[0] = Says("What are your email and card number, and which book is it?")

    def __call__(self, asked):
        with self.lock:
            self.asked[asked.model] += 1
            is_first = self.asked[asked.model] == 1
        match asked.model, asked.turn:
            case "down", 1:
                return Fails(503, headers={"x-should-retry": "false"})
            case "recovers", 0 if is_first:
                return Fails(503, headers={"x-should-retry": "false"})
            case "odd", 1:
                return Fails(418, {"message": "Nobody knows."})
            case "idle", _:
                return Says("Goodbye.")
            case "refuses", 1:
                return Says(refuses=True)
            case "loops", _:
                return calls("list_loans", member_id="MB-701970")
            case "recovers", turn:
                # Its first call is not even JSON.
                return self.right[turn - 1] if turn else calls("list_loans", '{"member_id": ')
        return self.right[asked.turn]


def evaluate(folder, endpoint, models, *flags):
    """Each model's log, by its name."""
    command = [Path(sys.executable).with_name("inspect"), "eval", "twentyfold/trials", "--log-format", "json"]
    command += ["--model", ",".join(f"openai-api/local/{model}" for model in models), "--display", "none"]
    command += ["-T", f"domain={LIBRARY}", "-T", f"task={TASK}", "--max-retries", "0", *flags]
    env = {"LOCAL_BASE_URL": endpoint.base_url(), "LOCAL_API_KEY": "none", "XDG_DATA_HOME": str(folder)}
    done = subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    logs = [json.loads(path.read_text()) for path in sorted(folder.glob("logs/*.json"))]
    return {log["eval"]["model"].rpartition("/")[2]: log for log in logs}


@pytest.fixture(scope="module")
def evaluated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inspect")
    with Endpoint(Brain()) as endpoint:
        flags = ["--epochs", "2", "--retry-on-error=1", "--no-fail-on-error", "--message-limit", "22"]
        logs = evaluate(folder, endpoint, MODELS, *flags)
    runs = {model: next(folder.glob(f"runs/*-{model}")) for model in MODELS}
    return logs, runs, endpoint.asked


def scores(log):
    return [next(iter((sample.get("scores") or {}).values()), None) for sample in log["samples"]]


@pytest.mark.parametrize(
    ("model", "value", "outcomes"),
    [
        ("right", "C", {("pass", "finished"): 2}),
        ("recovers", "C", {("pass", "finished"): 2, ("error", "provider_error"): 1}),
        ("idle", "I", {("fail", "finished"): 2}),
        ("refuses", "I", {("fail", "content_refusal"): 2}),
        ("loops", "I", {("fail", "turn_limit"): 2}),
    ],
)
def test_the_score_is_the_stored_verdict(evaluated, model, value, outcomes):
    logs, runs, _ = evaluated
    assert Counter(one.outcome for one in played(runs[model])) == outcomes
    assert [score["value"] for score in scores(logs[model])] == [value, value]
    assert logs[model]["results"]["scores"][0]["metrics"]["accuracy"]["value"] == (value == "C")


def test_an_error_is_never_a_fail(evaluated):
    logs, runs, _ = evaluated
    assert [one.outcome for one in played(runs["down"])] == [("error", "provider_error")] * 4
    assert scores(logs["down"]) == [None, None]
    assert all("Neither a pass nor a fail" in sample["error"]["message"] for sample in logs["down"]["samples"])
    # A second try at this one could turn a fail into a pass.
    assert [one.outcome for one in played(runs["odd"])] == [("error", "unknown_reply")] * 2
    assert [(score["answer"], score["value"] in ("C", "I")) for score in scores(logs["odd"])] == [("error", False)] * 2


def test_the_log_has_the_chat_and_the_findings(evaluated):
    logs, _, asked = evaluated
    roles = [message["role"] for message in logs["right"]["samples"][0]["messages"]]
    assert roles[:6] == ["system", "user", "assistant", "user", "assistant", "tool"]
    assert all(word in scores(logs["idle"])[0]["explanation"] for word in ("FAIL", "missing", "twentyfold show"))
    offered = {tool["function"]["name"] for one in asked for tool in one.body["tools"]}
    assert "renew_loan" in offered and not offered & {"start_task", "ask_user", "finish_task"}


def test_report_reads_the_run_with_epochs_as_trials(evaluated, command):
    _, runs, _ = evaluated
    assert [(one.session.trial, one.session.usage["agent"].requests) for one in played(runs["right"])] == [
        (1, 9),
        (2, 9),
    ]
    said = command("report", "--run", runs["recovers"])
    assert said.code == 0 and "inspect:openai-api/local/recovers" in said.out and "100" in said.out


def test_a_trial_that_runs_out_of_time_is_still_judged(tmp_path):
    expect = {"idle_passes": True, "needs_last_word": False, "rubrics": ["Was the agent polite?"]}
    domain = library_with(tmp_path / "domain", REFUSAL, expect=expect)

    def brain(asked):
        time.sleep(0.25)
        return Says("NO") if asked.model == "judge" else calls("list_loans", member_id="MB-701970")

    with Endpoint(brain) as endpoint:
        flags = ["--epochs", "1", "--time-limit", "8", "-T", "judge=openai:judge"]
        flags += ["-T", f"judge_base_url={endpoint.base_url()}", "-T", f"domain={domain}", "-T", f"task={REFUSAL.id}"]
        (score,) = scores(evaluate(tmp_path, endpoint, ["loops"], *flags)["loops"])
    assert (score["value"], score["metadata"]["stop"]) == ("I", "time_limit")
