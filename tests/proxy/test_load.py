"""The proxy stays up: under kills, stuck tools, too many sessions and a full disk."""

import json
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families

from support.proxy import LIBRARY, ROOT, graded, serve, task
from support.runs import run_sql
from support.waiting import until
from twentyfold_core.store import Store

LATE = "library-late-return-1"
LOAN = task(LATE).reference[-3].arguments["loan_id"]
WAITING = '''
import threading
import time
from pathlib import Path

from twentyfold_servers.discovery import load

(domain,) = load({library!r})


@domain.tool(read_only=True)
def wait(ctx, folder: str) -> str:
    """Returns once the folder holds a file named go."""
    Path(folder, "waiting").touch()
    for _ in range(6000):
        if Path(folder, "go").exists():
            break
        time.sleep(0.02)
    return "gone"


everyone = threading.Barrier(32)


@domain.tool(read_only=True)
def meet(ctx) -> int:
    """Returns once 32 calls are inside it."""
    return everyone.wait(60)
'''


def fines(run, session_id):
    with Store(run) as store:
        return [change.after for call in store.calls(session_id) for change in call.changes]


def test_200_sigkills_lose_no_acknowledged_call_and_double_none(tmp_path):
    soak = subprocess.run([sys.executable, ROOT / "tests/support/soak.py", tmp_path, "200"], stdout=subprocess.PIPE)
    acknowledged = json.loads(soak.stdout)
    assert sum(map(len, acknowledged.values())) >= 200
    for session_id, replies in acknowledged.items():
        rows = fines(tmp_path, session_id)
        stored = {row["id"]: row["amount"] for row in rows}
        assert all(stored[reply["id"]] == reply["amount"] for reply in replies)
        # Every request asked for another amount.
        assert len(rows) == len(stored) == len(set(stored.values()))
    assert run_sql(tmp_path, "PRAGMA integrity_check") == [("ok",)]


@pytest.fixture
def waiting(tmp_path):
    (tmp_path / "waiting.py").write_text(WAITING.format(library=LIBRARY))
    return str(tmp_path / "waiting.py")


def test_a_stuck_tool_stalls_no_other_session_and_sigterm_waits_for_it(tmp_path, waiting):
    with ThreadPoolExecutor() as threads, serve(tmp_path / "run", domain=waiting) as proxy:
        stuck, other = proxy.open(LATE), proxy.open(LATE)
        reply = threads.submit(proxy.raw, stuck["url"], "wait", json.dumps({"folder": str(tmp_path)}))
        until((tmp_path / "waiting").exists)
        for step in task(LATE).reference:
            proxy.raw(other["url"], step.tool, json.dumps(step.arguments))
        assert proxy.state(other)["stop"] == "finished" and not reply.done()

        proxy.process.terminate()
        until(lambda: subprocess.run([*proxy.process.args[:3], "call", other["url"]], capture_output=True).returncode)
        (tmp_path / "go").touch()
        assert reply.result().json()["result"]["content"][0]["text"] == "gone"
        assert proxy.process.wait(60) == 0
    assert [session["calls"] for session in graded(tmp_path / "run")] == [1, len(task(LATE).reference)]


def test_the_calls_of_32_sessions_run_together(tmp_path, waiting):
    with ThreadPoolExecutor(32) as threads, serve(tmp_path / "run", domain=waiting) as proxy:
        urls = [proxy.open(LATE)["url"] for _ in range(32)]
        results = threads.map(lambda url: proxy.raw(url, "meet", "{}").json()["result"], urls)
        assert {result["structuredContent"].get("result") for result in results} == set(range(32))


def test_a_tool_that_eats_the_time_limit_makes_an_error_and_no_failure(tmp_path, waiting):
    with ThreadPoolExecutor() as threads, serve(tmp_path / "run", "--time-limit", 6, domain=waiting) as proxy:
        stuck = proxy.open(LATE)
        threads.submit(proxy.raw, stuck["url"], "wait", json.dumps({"folder": str(tmp_path)}))
        until(lambda: proxy.state(stuck)["state"] == "ended")
        (tmp_path / "go").touch()
    assert [(s["status"], s["error"]) for s in graded(tmp_path / "run")] == [
        ("error", "A call did not return in 3 seconds.")
    ]


def test_past_the_limit_of_sessions_an_opening_is_refused_until_one_ends(tmp_path):
    with serve(tmp_path, "--max-sessions", 2) as proxy:
        first, _ = proxy.open(LATE), proxy.open(LATE)
        refused = proxy.http.post("/sessions", json={"task": LATE})
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "1") and "--max-sessions" in refused.text
        proxy.http.post(f"/sessions/{first['id']}/end")
        proxy.open(LATE)
    assert len(graded(tmp_path)) == 3


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux can limit another process's files")
def test_a_full_disk_refuses_the_call_and_corrupts_nothing(tmp_path):
    def fine(amount):
        return proxy.raw(session["url"], "charge_fine", json.dumps({"loan_id": LOAN, "amount": amount})).json()[
            "result"
        ]

    with serve(tmp_path) as proxy:
        session = proxy.open(LATE)
        fine(1)
        # Room for a part of the next write.
        room = (tmp_path / "run.db-wal").stat().st_size + 1000
        _, most = resource.prlimit(proxy.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(proxy.process.pid, resource.RLIMIT_FSIZE, (room, most))
        refused = fine(2)
        assert refused["isError"] and "did not happen" in refused["content"][0]["text"]
        assert proxy.http.post("/sessions", json={"task": LATE}).status_code == 503
        resource.prlimit(proxy.process.pid, resource.RLIMIT_FSIZE, (most, most))
        assert fine(3)["structuredContent"] == {"id": "FN-900002", "amount": "3.00"}
        assert "twentyfold_unrecorded_calls_total 1.0" in proxy.http.get("/metrics").text
    assert [row["amount"] for row in fines(tmp_path, session["id"])] == ["1.00", "3.00"]


def test_metrics_and_logs_count_calls_and_hold_nothing_that_the_agent_wrote(tmp_path, capfd):
    with serve(tmp_path, "--log-json") as proxy:
        session = proxy.open(LATE)
        for tool, arguments in [("start_task", "{}"), ("invented", "{}"), ("return_book", '{"loan_id": "invented"}')]:
            proxy.raw(session["url"], tool, arguments)
        text = proxy.http.get("/metrics").text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    calls = {(s.labels["tool"], s.labels["outcome"]): s.value for s in samples if s.name == "twentyfold_calls_total"}
    assert calls == {("start_task", "ok"): 1, ("(unknown)", "unknown_tool"): 1, ("return_book", "refusal"): 1}
    assert "twentyfold_open_sessions 1.0" in text
    log = capfd.readouterr().err
    lines = [json.loads(line) for line in log.splitlines()]
    assert [(line["event"], line["session"]) for line in lines] == [
        (e, session["id"]) for e in ("opened", *["call"] * 3)
    ]
    assert "invented" not in text + log and session["url"].split("/")[-2] not in text + log
