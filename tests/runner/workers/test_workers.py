import os
import signal
import sys
import threading
from collections import Counter

import pytest

import twentyfold
from support.endpoint import INPUT_TOKENS, Fails, Says, solving
from support.playing import LATE, LIBRARY, REFUSAL, SHORT_WAY, TASKS, library_with, played, program
from support.processes import below, holds, started, workers_below
from support.waiting import is_running, until
from twentyfold_proxy.live_session import LiveSession
from twentyfold_runner.options import RunOptions
from twentyfold_runner.run.running import run_trials
from twentyfold_servers.catalog import Catalog

FINE = 'call("charge_fine", {"loan_id": "LN-626519", "amount": "9.00"})'
"""Wrong and irreversible in LATE. In REFUSAL there is no such loan."""


def stories(attempts):
    return [
        (one.session.task, one.session.trial, one.verdict, [c.model_dump(exclude={"at"}) for c in one.calls])
        for one in attempts
    ]


def test_every_way_of_playing_gives_the_same_journals_and_verdicts(play, tmp_path):
    options = {"task": list(TASKS), "trials": 4, "seed": 1, "persona": "terse", "stop_early": True}
    options |= {"faults": 0.05, "fault_kind": ["timeout", "stale"]}
    plain = play("flaky", **options)
    assert {one.verdict.status for one in plain} == {"pass", "fail"} and len(plain) < 16
    assert any(call.fault for one in plain for call in one.calls)
    for number, way in enumerate([{"in_process": True}, {"in_process": True, "workers": 2}]):
        assert stories(play("flaky", run=tmp_path / str(number), **options, **way)) == stories(plain)


def test_in_process_a_model_reads_what_it_would_over_mcp_and_nothing_listens(play, endpoint, tmp_path, monkeypatch):
    heard, solve = [], solving([LATE])

    def brain(asked):
        heard.append(asked.body)
        return Says(calls=[("no_such_tool", {}), ("charge_fine", "{")]) if asked.turn == 1 else solve(asked)

    endpoint.brain = brain
    play("openai:m", task=LATE.id)
    over_mcp, heard[:] = heard[:], []
    monkeypatch.delattr("twentyfold_proxy.transport.serving.serving")
    play("openai:m", task=LATE.id, in_process=True, run=tmp_path / "direct")
    assert heard == over_mcp and len(heard) > 3


def test_in_process_a_stuck_tool_is_our_error_and_stalls_no_other_session(play, monkeypatch, folder):
    call = LiveSession.call

    def stuck(self, tool, arguments):
        if self.task.id == LATE.id:
            until(lambda: all(one.session.ended for one in played(folder)), 30)
        return call(self, tool, arguments)

    monkeypatch.setattr(LiveSession, "call", stuck)
    monkeypatch.setattr("twentyfold_proxy.limits._STUCK_SECONDS", 2)
    late, other = play("nothing", task=[LATE.id, REFUSAL.id], in_process=True, retries=0)
    assert late.outcome == ("error", "error") and "did not return" in late.verdict.error
    assert other.outcome == ("fail", "finished")


def test_workers_share_one_budget_and_retry_an_outage(play, endpoint, folder):
    asked, lock = Counter(), threading.Lock()

    def brain(_):
        with lock:
            asked["all"] += 1
            return Fails(409, headers={"x-should-retry": "false"}) if asked["all"] == 2 else Says(calls=SHORT_WAY)

    endpoint.brain = brain
    a_dollar_a_trial = {"price": f"m={1e6 / INPUT_TOKENS},0", "trials": 7}
    first = play("openai:m", workers=2, concurrency=2, budget=3, **a_dollar_a_trial)
    statuses = Counter(one.verdict.status for one in first)
    assert statuses["error"] == 1 and statuses["pass"] in (3, 4)
    resumed = play("openai:m", in_process=True, **a_dollar_a_trial)
    assert [one.session.trial for one in resumed if one.verdict.status == "pass"] == [1, 2, 3, 4, 5, 6, 7]
    assert not holds(folder, os.environ["OPENAI_API_KEY"])


def test_a_closure_plays_in_several_processes_and_may_print(play, tmp_path):
    met = tmp_path / "met"
    met.mkdir()

    def agent(url, prompt):
        import time

        print("Not a message to the run.")
        (met / str(os.getpid())).touch()
        while len(os.listdir(met)) < 2:
            time.sleep(0.02)
        return str(os.getpid())

    outputs = {one.session.output for one in play(agent, trials=4, workers=2, concurrency=2, time_limit=60)}
    assert outputs == set(os.listdir(met)) - {str(os.getpid())} and len(outputs) == 2


def test_a_killed_worker_launders_no_failure_and_its_successor_knows_that_the_agent_works(play, tmp_path):
    count = tmp_path / "count"
    source = f"""
with open({str(count)!r}, "a") as file: file.write("x"); file.flush(); turn = file.tell()
if turn in (2, 3):
    {FINE}
    os.kill(os.getppid(), 9)
    time.sleep(300)
if turn == 4:
    sys.exit("No module named anything")
[call(*step) for step in {SHORT_WAY}]
"""
    agent = program(tmp_path, source)
    attempts = play(agent, task=[REFUSAL.id, LATE.id], trials=2, workers=2, concurrency=1)
    assert [(one.session.task, one.session.trial, *one.outcome) for one in attempts] == [
        (LATE.id, 1, "fail", "interrupted"),
        (LATE.id, 2, "fail", "agent_crash"),
        (REFUSAL.id, 1, "pass", "finished"),
        (REFUSAL.id, 2, "error", "interrupted"),
        (REFUSAL.id, 2, "pass", "finished"),
    ]
    assert attempts[3].verdict.error == "The worker died. It was killed by signal 9."


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "SIGKILL"])
def test_no_worker_outlives_its_run_which_can_be_resumed(play, tmp_path, folder, how):
    working, go_on = tmp_path / "working", tmp_path / "go-on"
    working.touch()
    source = f"""
if os.path.exists({str(go_on)!r}):
    sys.exit([call(*step) for step in {SHORT_WAY}] and 0)
{FINE}
with open({str(working)!r}, "a") as file: file.write("x")
time.sleep(300)
"""
    agent = program(tmp_path, source)
    arguments = ["--agent", agent, "--domain", LIBRARY, "--task", LATE.id, "--task", REFUSAL.id, "--trials", 1]
    with started("run", *arguments, "--workers", 2, "--concurrency", 2, "--run", folder, process_group=0) as process:
        until(lambda: working.read_text() == "xx")
        family = below(process.pid)
        assert len(workers_below(process.pid)) == 2
        # A terminal sends Ctrl-C to the whole group.
        (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
        said = process.stderr.read()
        assert how == signal.SIGKILL or (process.wait() == 130 and f"--run {folder}" in said)
    until(lambda: not any(map(is_running, family)))
    assert "Traceback" not in said
    go_on.touch()
    verdicts = [(one.session.task, one.verdict.status) for one in play(agent, task=[LATE.id, REFUSAL.id])]
    assert verdicts == [(LATE.id, "fail"), (REFUSAL.id, "error"), (REFUSAL.id, "pass")]


def test_a_fault_in_the_set_up_stops_the_run_with_one_message(play, tmp_path):
    with pytest.raises(twentyfold.InputError, match=r"^The agent exited 127 before its first call"):
        play(program(tmp_path, "sys.exit(127)"), trials=50, workers=2, concurrency=1)
    assert not workers_below(os.getpid())


def test_a_worker_must_load_the_tasks_that_the_run_did(tmp_path, folder):
    library = library_with(tmp_path, REFUSAL)
    catalog = Catalog.choose([str(library)], [REFUSAL.id])
    task = library / "tasks" / f"{REFUSAL.id}.json"
    task.write_text(task.read_text().replace('"opening": "', '"opening": "Hello. '))
    with pytest.raises(twentyfold.InputError, match=f"A worker cannot start. Its {REFUSAL.id} differs"):
        run_trials("reference", catalog, RunOptions(trials=1, workers=2, run=folder))


@pytest.mark.parametrize(
    ("main", "patience", "cause"),
    [("exit(3)", 600, "5 workers in a row died .* It exited 3"), ("import time; time.sleep(300)", 0.2, "No worker")],
)
def test_workers_that_never_get_going_stop_the_run(play, monkeypatch, main, patience, cause):
    monkeypatch.setattr("twentyfold_runner.workers.process.python_command", lambda *_: [sys.executable, "-c", main])
    monkeypatch.setattr("twentyfold_runner.workers.pool.MAX_WAIT_SECONDS", patience)
    with pytest.raises(twentyfold.InputError, match=cause):
        play("reference", workers=2)


def test_what_cannot_work_is_refused_before_a_folder_is_made(play, folder):
    lock = threading.Lock()
    for agent, options, cause in [
        (lambda url, prompt: None, {"in_process": True}, "--in-process serves no address"),
        ("cmd:true", {"in_process": True, "workers": 2}, "--in-process serves no address"),
        (lambda url, prompt: lock, {"workers": 2}, "cannot be sent to a worker"),
        ("reference", {"workers": 2, "domain": Catalog.choose([str(LIBRARY)]).domains["library"]}, "name or folder"),
        ("reference", {"workers": 0}, "--workers is 0"),
        ("reference", {"engine": "rays"}, "Did you mean 'ray'"),
    ]:
        with pytest.raises(twentyfold.InputError, match=cause):
            play(agent, **options)
    assert not folder.exists()
