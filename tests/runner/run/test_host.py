"""The host's troubles, made on real processes, are never scored as the agent's."""

import json
import os
import resource
import signal
import socket
import sqlite3
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection
from random import Random

import pytest

import twentyfold
from support.playing import LATE, LIBRARY, REFUSAL, SHORT_WAY, TWENTYFOLD, played, program
from support.processes import below, started
from support.proxy import graded, serve
from support.waiting import until
from twentyfold_core.mirror import MirroredStore
from twentyfold_proxy.live_session import LiveSession
from twentyfold_proxy.pauses import OUTAGE_SECONDS
from twentyfold_proxy.sessions import Sessions
from twentyfold_servers.catalog import Catalog

pytestmark = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux can limit another process")
CHOSEN = ["--domain", LIBRARY, "--task", REFUSAL.id]


@pytest.fixture(autouse=True)
def usual_pauses(monkeypatch):
    monkeypatch.delenv("TWENTYFOLD_PAUSE_SECONDS")


# A small client, since each trial starts Python. It never retries.
AGENT = """\
import json, os, socket, sys, time
host, port, path = os.environ["TWENTYFOLD_URL"].removeprefix("http://").replace("/", ":/", 1).split(":")
for tool, arguments in {steps}:
    body = json.dumps(dict(jsonrpc="2.0", id=1, method="tools/call", params=dict(name=tool, arguments=arguments)))
    head = "Host: localhost", "Content-Type: application/json", "Accept: application/json, text/event-stream"
    lines = f"POST {{path}} HTTP/1.1", *head, f"Content-Length: {{len(body)}}", "Connection: close", "", body
    with socket.socket() as link:
        link.settimeout({patience})
        link.connect((host.encode(), int(port)))
        link.sendall("\\r\\n".join(lines).encode())
        assert link.makefile("rb").read()
    time.sleep({pause})
"""


def agent(folder, pause=0.0, patience=60):
    command = program(folder, "")
    (folder / "agent.py").write_text(AGENT.format(steps=SHORT_WAY, pause=pause, patience=patience))
    return command


@contextmanager
def limited(pids, kind, soft):
    before = {pid: resource.prlimit(pid, kind) for pid in pids}
    for pid, (_, hard) in before.items():
        resource.prlimit(pid, kind, (soft, hard))
    try:
        yield
    finally:
        for pid, limits in before.items():
            with suppress(ProcessLookupError):
                resource.prlimit(pid, kind, limits)


def full_disk(*pids):
    return limited(pids, resource.RLIMIT_FSIZE, 0)


def no_descriptors(*pids):
    return limited(pids, resource.RLIMIT_NOFILE, 3)


@contextmanager
def suspended(*pids):
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)


@contextmanager
def locked(folder):
    with closing(sqlite3.connect(folder / "run.db", timeout=60, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        yield


def calls_in(folder):
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{folder}/run.db?mode=ro", uri=True)) as db:
        return db.execute("SELECT count(*) FROM calls").fetchone()[0]
    return 0


def finish(run):
    out, said = run.communicate(timeout=240)
    assert run.returncode == 0 and "Traceback" not in said, said
    return json.loads(out)["overall"], said


def running(who, folder, *options, **how):
    return started("run", "--agent", who, *CHOSEN, "--run", folder, "--json", *options, stdout=subprocess.PIPE, **how)


def test_a_low_limit_on_descriptors_lowers_the_concurrency_and_fails_nobody(tmp_path, folder):
    def lower():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 112))

    with running(agent(tmp_path, pause=0.2), folder, "--trials", 24, "--concurrency", 64, preexec_fn=lower) as run:
        overall, said = finish(run)
    assert overall["passed"] == 24 and "(ulimit -n) is 112, so --concurrency is lowered to 8" in said


def test_a_full_disk_and_then_ctrl_z_are_errors_with_a_trace_and_are_retried(tmp_path, folder):
    with running(agent(tmp_path, pause=0.6), folder, "--trials", 1, "--time-limit", 4) as run:
        until(lambda: calls_in(folder))
        with full_disk(run.pid):
            until(lambda: list(folder.glob("*.dropped")))
        until(lambda: len(played(folder)) == 2 and played(folder)[1].calls)
        with suspended(run.pid):
            time.sleep(4.2)
        finish(run)
    disk, asleep, *_, last = played(folder)
    assert [one.verdict.status for one in (disk, asleep, last)] == ["error", "error", "pass"]
    refused = next(call for call in disk.calls if call.dropped)
    assert (refused.tool, refused.arguments) in SHORT_WAY and "could not run or record" in disk.verdict.error
    assert "suspended" in asleep.verdict.error and not list(folder.glob("*.dropped"))


@pytest.mark.parametrize("workers", [1, 2])
def test_a_storm_of_troubles_changes_no_verdict(tmp_path, folder, workers):
    """The agent's calls are right for one task and wrong for the other. STORM_SEED gives other storms."""
    random, trials = Random(int(os.environ.get("STORM_SEED", workers))), 6
    options = ["--task", LATE.id, "--trials", trials, "--concurrency", 4, "--workers", workers, "--retries", 20]
    with running(agent(tmp_path, pause=0.4, patience=OUTAGE_SECONDS + 1), folder, *options) as run:
        until(lambda: calls_in(folder))
        ours = [run.pid, *(pid for pid, (_, line) in below(run.pid).items() if "twentyfold_" in line)]
        troubles = [
            (full_disk(*ours), 1),
            (no_descriptors(*ours), 1),
            (suspended(*ours), OUTAGE_SECONDS + 1.5),
            (locked(folder), OUTAGE_SECONDS + 1.5),
        ]
        for trouble, seconds in random.sample(troubles, len(troubles)):
            before = calls_in(folder)
            until(lambda: calls_in(folder) > before or run.poll() is not None)  # noqa: B023
            time.sleep(random.uniform(0, 0.3))
            if run.poll() is not None:
                break
            with suppress(ProcessLookupError), trouble:
                time.sleep(seconds)
        overall, _ = finish(run)
    verdicts = Counter((one.session.task, one.verdict.status) for one in played(folder))
    assert verdicts.pop((REFUSAL.id, "error")) + verdicts.pop((LATE.id, "error"), 0) >= 3
    assert verdicts == {(REFUSAL.id, "pass"): trials, (LATE.id, "fail"): trials}
    assert (overall["trials"], overall["errors"], overall["missing"]) == (2 * trials, 0, 0)


def test_a_disk_that_stays_full_ends_the_run_clearly_and_it_can_be_resumed(play, monkeypatch, folder):
    monkeypatch.setattr("twentyfold_core.host.PATIENCE_SECONDS", 0.3)
    fills = [full_disk(os.getpid())]

    def filling(url, prompt):
        if fills:
            stack.enter_context(fills.pop())

    with ExitStack() as stack, pytest.raises(twentyfold.InputError, match=r"free disk space.*--run"):
        play(filling, quiet=True)
    assert [one.outcome for one in play(filling)] == [("error", "interrupted"), ("fail", "agent_exit")]


def test_a_disk_that_fills_as_the_run_is_made_ends_it_clearly(play):
    with limited([os.getpid()], resource.RLIMIT_FSIZE, 40_000), pytest.raises(twentyfold.InputError, match="disk"):
        play("reference", quiet=True)


def test_a_remote_worker_whose_run_is_suspended_sees_a_pause(tmp_path):
    awake = threading.Event()
    with MirroredStore(tmp_path, lambda written: None, awake.wait) as store, ThreadPoolExecutor() as threads:
        sessions = Sessions(store, Catalog.choose([str(LIBRARY)]))
        session = sessions.open(REFUSAL.id)
        threads.submit(sessions.call, session.token, *SHORT_WAY[0])
        until(lambda: store.calls(session.id) and store._waiting)
        sessions.pauses.beat()
        threading.Timer(OUTAGE_SECONDS + 0.5, awake.set).start()
        sessions.beat()
        sessions.end(session.id, "harness")
        assert "suspended" in store.session(session.id).error


def test_time_in_our_hands_is_not_the_agents(play, monkeypatch):
    call = LiveSession.call
    monkeypatch.setattr(LiveSession, "call", lambda *given: time.sleep(0.8) or call(*given))
    (one,) = play("reference", in_process=True, time_limit=2)
    assert one.outcome == ("pass", "finished") and one.session.ended - one.session.started > 2


def test_a_function_that_keeps_the_process_busy_or_blames_the_host_earns_no_error(play):
    def busy(url, prompt):
        sum(range(20_000_000))
        raise OSError(24, "Too many open files")

    assert [one.outcome for one in play(busy)] == [("fail", "agent_crash")]


def test_under_serve_only_those_who_met_a_trouble_are_errors(tmp_path):
    def send(url, steps=SHORT_WAY):
        return [proxy.raw(url, tool, json.dumps(arguments)).json()["result"]["isError"] for tool, arguments in steps]

    with serve(tmp_path, "--task", REFUSAL.id) as proxy:
        resource.prlimit(proxy.process.pid, resource.RLIMIT_NOFILE, (128, 128))
        refused, bystander, hoarder = (proxy.open(REFUSAL.id) for _ in range(3))
        send(proxy.standing, [("start_task", {})])
        with full_disk(proxy.process.pid):
            assert send(refused["url"]) == [True] * 3 and send(proxy.standing, SHORT_WAY[:1]) == [True]
            # Another process grades the standing session, while the proxy still cannot write.
            assert graded(tmp_path)[-1]["status"] == "error"
        proxy.http.post(f"/sessions/{refused['id']}/end")

        request = f"GET {hoarder['url'].removeprefix(proxy.base)} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
        with ExitStack() as stack:
            for number in range(300):
                link = stack.enter_context(socket.create_connection(("127.0.0.1", int(proxy.port))))
                link.sendall(request if number % 2 else b"")
            with closing(socket.create_connection(("127.0.0.1", int(proxy.port)))) as last:
                last.sendall(b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n")
                assert b"200" in last.recv(100)
            send(bystander["url"])
        proxy.http.post(f"/sessions/{hoarder['id']}/end")
        assert f"session {hoarder['id']}" in (tmp_path / "logs" / "connections.log").read_text()

        asleep = proxy.open(REFUSAL.id)
        with suspended(proxy.process.pid):
            time.sleep(OUTAGE_SECONDS + 0.5)
        proxy.http.post(f"/sessions/{asleep['id']}/end")
    assert [one["status"] for one in graded(tmp_path)] == ["error", "pass", "fail", "error", "error"]


def test_no_call_is_lost_when_surplus_connections_are_closed(tmp_path):
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "start_task"}})
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    with serve(tmp_path, "--task", REFUSAL.id) as proxy, ExitStack() as stack:
        resource.prlimit(proxy.process.pid, resource.RLIMIT_NOFILE, (128, 128))
        path = proxy.open(REFUSAL.id)["url"].removeprefix(proxy.base)
        links = [stack.enter_context(closing(HTTPConnection("127.0.0.1", int(proxy.port)))) for _ in range(150)]
        for link in links:
            link.request("POST", path, body, headers)
        assert [link.getresponse().status for link in links] == [200] * len(links)


def test_a_limit_that_leaves_no_room_is_refused_before_anything_is_played(folder):
    def lower():
        resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40))

    command = [*TWENTYFOLD, "run", "--agent", "reference", *map(str, CHOSEN), "--run", str(folder)]
    done = subprocess.run(command, preexec_fn=lower, capture_output=True, text=True)
    assert done.returncode == 2 and "ulimit -n" in done.stderr and not folder.exists()
