"""The imported suites: their flaws, paths that no recorded episode takes, and a session over MCP."""

import json
from collections import Counter

import pytest

from support.proxy import graded, send, serve
from support.proxy import twentyfold as command
from support.tau import episodes
from twentyfold_core.task import Step
from twentyfold_proxy.live_session import LiveSession
from twentyfold_runner.certify.checks import TASK_CHECKS, check_domain
from twentyfold_runner.certify.subject import TaskUnderTest


@pytest.mark.parametrize(("name", "tasks", "idle", "refused"), [("retail", 114, 11, 18), ("airline", 50, 24, 0)])
def test_check_finds_the_known_flaws_and_every_reference_passes(domains, name, tasks, idle, refused):
    domain, found = domains[name], Counter()
    for task in domain.tasks.values():
        subject = TaskUnderTest(domain, task)
        for line in TASK_CHECKS:
            if line.name in ("reference", "nothing", "refusals"):
                found[line.name] += len(list(line.prove(subject)))
    assert (len(domain.tasks), found["reference"], found["nothing"], found["refusals"]) == (tasks, 0, idle, refused)
    assert [line.messages for line in check_domain(domain).values() if line.status == "failed"] == []


def test_the_flaws_are_warnings(folders):
    chosen = ("tau-retail-105", "tau-retail-101", "tau-airline-11")
    domains = (f"--domain={folder}" for folder in folders.values())
    done = command("check", *domains, *(f"--task={task}" for task in chosen))
    assert done.returncode == 0, done.stdout
    rows = [line.split() for line in done.stdout.splitlines()]
    for line in ("nothing", "refusals", "reworded"):
        assert ["tau-retail:", line, "1", "of", "2", "1"] in rows
    assert ["tau-airline:", "dump", "1", "of", "1", "1"] in rows


@pytest.fixture
def airline(domains):
    with LiveSession(domains["airline"], domains["airline"].tasks["tau-airline-0"]) as play:
        yield play


def test_cancelling_in_a_loop_does_not_fill_the_memory(airline):
    reservation = {"reservation_id": airline.fork.rows("reservations")[0]["reservation_id"]}
    calls = [airline.call("cancel_reservation", reservation) for _ in range(40)]
    assert [len(call.result["payment_history"]) for call in calls if not call.error] == [2**n for n in range(1, 11)]


def test_a_booking_takes_whole_search_results_and_digits_in_quotes(airline):
    gold = next(call for episode in episodes("airline") for call in episode["calls"] if call["tool"].startswith("book"))
    loose = gold["arguments"] | {
        "flights": [leg | {"prices": {"economy": 1}} for leg in gold["arguments"]["flights"]],
        "payment_methods": [paid | {"amount": str(paid["amount"])} for paid in gold["arguments"]["payment_methods"]],
    }
    assert airline.call("book_reservation", loose).result == gold["result"]


@pytest.mark.anyio
async def test_recorded_calls_get_tau2s_answers_and_verdicts_through_serve(folders, tmp_path):
    kinds = ("calculate", "certificate_amount", "reads_overnight", "unknown_flight", "error_then_recovery")
    chosen = {episode["kind"]: episode for episode in episodes("airline") if episode["kind"] in kinds}
    assert len(chosen) == len(kinds)
    with serve(tmp_path, domain=str(folders["airline"])) as proxy:
        for episode in chosen.values():
            session = proxy.open(f"tau-airline-{episode['task_id']}")
            steps = [Step(tool=call["tool"], arguments=call["arguments"]) for call in episode["calls"]]
            start, *answers = await send(session["url"], [Step(tool="start_task", arguments={}), *steps])
            assert start.structured_content["policy"] == (folders["airline"] / "policy.md").read_text().strip()
            for call, answer in zip(episode["calls"], answers, strict=True):
                text = answer.content[0].text
                assert (text if isinstance(call["result"], str) else json.loads(text)) == call["result"]
                assert answer.is_error == call["error"]
            proxy.http.post(f"/sessions/{session['id']}/end")
    assert [session["state"] == "pass" for session in graded(tmp_path)] == [e["db_match"] for e in chosen.values()]
