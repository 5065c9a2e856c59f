import random
import signal
import subprocess
from collections import Counter

import pytest

import twentyfold
from support.endpoint import Fails, Says
from support.playing import (
    LATE,
    LIBRARY,
    REFUSAL,
    SHORT_WAY,
    TWENTYFOLD,
    command,
    library_with,
    played,
    program,
)
from support.waiting import is_running, until
from twentyfold_core.folders import holding
from twentyfold_core.store import Store


def start(*arguments):
    return subprocess.Popen([*TWENTYFOLD, *map(str, arguments)], stderr=subprocess.PIPE, text=True)


def children(process):
    rows = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True).stdout.splitlines()
    return [pid for pid, parent in map(str.split, rows) if parent == str(process.pid)]


def test_a_thousand_trials_survive_three_kills_and_a_failing_endpoint(endpoint, folder):
    chance, answered = random.Random(0), Counter()

    def brain(asked):
        fails = chance.random() < 0.1
        answered["failed" if fails else "well"] += 1
        return Fails(chance.choice([429, 500, 503])) if fails else Says(calls=SHORT_WAY)

    endpoint.brain, endpoint.keep = brain, False
    arguments = ["run", "--agent", "openai:m", "--domain", LIBRARY, "--task", REFUSAL.id, "--trials", 1000]
    arguments += ["--run", folder]
    for mark in (150, 450, 750):
        with start(*arguments) as process:
            try:
                until(lambda mark=mark: answered["well"] >= mark or process.poll() is not None)
            finally:
                process.kill()
        assert process.returncode == -signal.SIGKILL
    assert command(*arguments).returncode == 0
    attempts = played(folder)
    graded = [(one.session.trial, one.verdict.status) for one in attempts if one.verdict.status != "error"]
    assert graded == [(trial, "pass") for trial in range(1, 1001)]
    assert len(attempts) > 1000 and answered["failed"] > 50
    assert "has been played. To play again" in command(*arguments).stderr


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "SIGKILL"])
def test_no_child_outlives_a_run_and_an_interruption_launders_nothing(play, tmp_path, folder, how):
    pids, go_on = tmp_path / "pids", tmp_path / "go-on"
    pids.touch()
    source = f"""
if os.path.exists({str(go_on)!r}):
    sys.exit([call(*step) for step in {SHORT_WAY}] and 0)
call("charge_fine", {{"loan_id": "LN-626519", "amount": "9.00"}})
with open({str(pids)!r}, "a") as file: print(os.getpid(), subprocess.Popen(["sleep", "300"]).pid, file=file)
time.sleep(300)
"""
    agent = program(tmp_path, source)
    tasks = ["--task", LATE.id, "--task", REFUSAL.id]
    with start("run", "--agent", agent, "--domain", LIBRARY, *tasks, "--trials", 1, "--run", folder) as process:
        try:
            until(lambda: len(pids.read_text().split()) == 4)
            family = [*children(process), *pids.read_text().split()]
        finally:
            process.send_signal(how)
        said = process.stderr.read()
    until(lambda: not any(map(is_running, family)))
    assert "Traceback" not in said
    assert how == signal.SIGKILL or (process.returncode == 130 and f"--run {folder}" in said)
    go_on.touch()
    # The loan exists only in LATE, so only there had the fine been charged.
    verdicts = [(one.session.task, one.verdict.status) for one in play(agent, task=[LATE.id, REFUSAL.id])]
    assert verdicts == [(LATE.id, "fail"), (REFUSAL.id, "error"), (REFUSAL.id, "pass")]


def test_a_run_is_topped_up_but_never_mixed(play, folder, tmp_path, endpoint):
    first = [one.session.id for one in play("reference", trials=2)]
    assert [one.session.id for one in play("reference", trials=3)][:-1] == first
    other_user = REFUSAL.user.plain() | {"opening": "Hello."}
    for agent, options, cause in [
        ("flaky", {}, "the agent 'reference', not 'flaky'"),
        ("reference", {"user": "openai:m"}, "the user 'scripted'"),
        ("reference", {"stop_early": True}, "stop early"),
        ("reference", {"domain": library_with(tmp_path / "a", REFUSAL, user=other_user)}, "cannot mix versions"),
        ("reference", {"domain": library_with(tmp_path / "b", REFUSAL, expect={})}, "--regrade"),
    ]:
        with pytest.raises(twentyfold.InputError, match=cause):
            play(agent, trials=4, **options)
    assert len(played(folder)) == 3


def test_two_runs_cannot_share_a_folder(play, folder):
    with Store(folder, create=True), holding(folder, "run"), pytest.raises(twentyfold.InputError, match="Another"):
        play("reference")


def test_stopping_early_keeps_pass_hat_exact(tmp_path, monkeypatch):
    monkeypatch.setattr("twentyfold_runner.agents.scripted.flaky.RATES", (0.02, 0.3))
    full, early = (
        twentyfold.run("flaky", domain=LIBRARY, trials=4, run=tmp_path / str(stop), stop_early=stop)["overall"]
        for stop in (False, True)
    )
    assert 0 < early["pass_hat"]["4"] == full["pass_hat"]["4"] < 1
    assert early["trials"] < full["trials"]
    firsts = [one.verdict.status == "pass" for one in played(tmp_path / "False") if one.session.trial == 1]
    assert early["pass_at_1"] == sum(firsts) / len(firsts)
