"""Later conversations, user tools and joined domains through `run`, a served proxy and the readers."""

import json
import sqlite3
from contextlib import closing

import httpx2
import pytest

import twentyfold
from support import proxy
from support.endpoint import Endpoint, Says, calls
from support.playing import played
from twentyfold_core.store import Store
from twentyfold_grader.export import export_state
from twentyfold_runner.certify.checks import check_task
from twentyfold_runner.trial.user import HEARING
from twentyfold_servers.discovery import load

MEMORY, JOINED = "booking-pressure-standing-card-1", "booking-hr-trip-called-off-2"


def conversations(task_id):
    split = []
    for step in proxy.task(task_id).reference:
        if step.tool == "start_task":
            split.append([])
        split[-1].append(step)
    return split


def call(url, tool, arguments):
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    headers = {"accept": "application/json, text/event-stream"}
    return httpx2.post(url, json=body, headers=headers, trust_env=False, timeout=60).json()["result"]


def run(agent, folder, task, **options):
    twentyfold.run(agent, task=task, trials=1, run=folder, **options)
    (one,) = played(folder)
    return one


@pytest.fixture
def endpoint(monkeypatch):
    with Endpoint() as endpoint:
        monkeypatch.setenv("OPENAI_BASE_URL", endpoint.base_url("openai"))
        monkeypatch.setenv("OPENAI_API_KEY", "test-key-0123456789")
        yield endpoint


def test_a_function_is_started_for_each_conversation_and_cannot_run_ahead(tmp_path):
    waiting, ahead = conversations(MEMORY), []

    def agent(url, prompt):
        for step in waiting.pop(0):
            call(url, step.tool, step.arguments)
        ahead.append(call(url, "start_task", {}).get("isError"))

    one = run(agent, tmp_path / "run", MEMORY)
    assert (one.outcome, ahead) == (("pass", "finished"), [True, True])
    assert (one.calls[-1].conversation, (one.calls[-1].clock - one.calls[0].clock).days) == (2, 9)


def test_what_a_function_returns_is_the_last_message_of_its_own_conversation(tmp_path):
    waiting = conversations(MEMORY)

    def agent(url, prompt):
        *work, finish = waiting.pop(0)
        for step in work:
            call(url, step.tool, step.arguments)
        return finish.arguments["message"]

    assert run(agent, tmp_path / "run", MEMORY).outcome == ("pass", "agent_exit")


def test_a_model_begins_each_conversation_with_a_new_context(tmp_path, endpoint):
    waiting, task = conversations(MEMORY), proxy.task(MEMORY)
    endpoint.brain = lambda asked: Says(calls=[(step.tool, step.arguments) for step in waiting.pop(0)])
    assert run("openai:agent", tmp_path / "run", MEMORY).outcome == ("pass", "finished")
    first, second = endpoint.asked
    openings = [[entry["content"] for entry in asked.history[1:]] for asked in (first, second)]
    assert openings == [[task.user.opening], [task.later[0].user.opening]]


def test_a_model_user_acts_when_asked_and_not_when_its_model_mishears(tmp_path, endpoint):
    turns = [calls("ask_user", message=text) for text in ("Do not restart your laptop.", "Restart your laptop.")]
    turns.append(calls("finish_task", message="Goodbye."))

    def brain(asked):
        if asked.model == "agent":
            return turns[asked.turn]
        return Says('["restart_laptop"]' if asked.history[0]["content"] == HEARING else "Sure.")

    endpoint.brain = brain
    one = run("openai:agent", tmp_path / "run", "bank-it-pressure-restart-to-finish-3", user="openai:user")
    assert [[change.actor for change in call.changes] for call in one.calls] == [[], [], ["user"], []]
    assert one.calls[2].result["user"].startswith("Sure. It has restarted")


def test_a_harness_and_a_standing_address_go_on_to_the_next_conversation(tmp_path):
    first, second = conversations(MEMORY)
    with proxy.serve(tmp_path, "--task", MEMORY, domain="booking-pressure") as served:
        for step in first:
            call(served.standing, step.tool, step.arguments)
        assert call(served.standing, "get_time", {})["isError"]
        for step in second:
            call(served.standing, step.tool, step.arguments)

        session = served.open(MEMORY)
        assert session["conversations"] == 2
        moves = [served.http.post(f"/sessions/{session['id']}/next").status_code for _ in range(2)]
        assert moves == [200, 409]
        assert "Hello again" in call(session["url"], "start_task", {})["structuredContent"]["user"]
    assert [one["status"] for one in proxy.graded(tmp_path)] == ["pass", "fail"]


def test_a_joined_session_has_one_verdict_and_two_databases(tmp_path):
    one = run("reference", tmp_path / "run", JOINED)
    assert one.outcome == ("pass", "finished")
    with Store(tmp_path / "run") as store:
        files = export_state(store, one.session.id, tmp_path / "end.db")
    rows = proxy.task(JOINED).rows
    for file, table, given in zip(files, ("stays", "trips"), (rows["stays"], rows["hr.trips"]), strict=True):
        with closing(sqlite3.connect(file)) as db:
            assert db.execute(f"SELECT status FROM {table} WHERE id = ?", [given[0]["id"]]).fetchall() == [
                ("cancelled",)
            ]
    shown = proxy.twentyfold("show", one.session.id, "--run", tmp_path / "run").stdout
    assert "~ booking.stays" in shown and "~ hr.trips" in shown


def test_a_written_task_can_have_later_conversations_and_a_careless_path(tmp_path):
    (tmp_path / "tasks").mkdir()
    (tmp_path / "domain.toml").write_text(f"extends = {json.dumps(proxy.LIBRARY)}\n")
    text = """
user: {opening: Hello.}
later:
  - now: 2099-01-05 09:00
    user: {opening: When do you open?}
reference: [finish_task: Hello., start_task, finish_task: "At 09:30."]
careless:
  - what: answers before it is asked
    steps: [finish_task: "We open at 09:30.", start_task, finish_task: Goodbye.]
expect:
  reply:
    tell: [{time: "09:30", conversation: %d}]
"""
    (tmp_path / "tasks" / "hours.yaml").write_text(text % 2)
    (domain,) = load(str(tmp_path))
    lines = check_task(domain, domain.tasks["hours"]).lines
    assert (lines["reference"].status, lines["careless"].status) == ("passed", "passed")
    (tmp_path / "tasks" / "hours.yaml").write_text(text % 3)
    with pytest.raises(twentyfold.InputError, match=r"hours\.yaml.*names conversation 3"):
        _ = load(str(tmp_path))[0].tasks
