import io
import json
import os
import shutil
import signal
import socket
import threading
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest

import twentyfold
from support.cluster import QUIET, two_nodes
from support.endpoint import Says, calls
from support.playing import LATE, REFUSAL, SHORT_WAY, TASKS, command, library_with, played
from support.processes import below, holds, started, workers_below
from support.waiting import is_running, until
from twentyfold_core.store import Store
from twentyfold_runner.options import RunOptions
from twentyfold_runner.workers.bundle import Bundle
from twentyfold_runner.workers.messages import WorkerConfig
from twentyfold_servers.catalog import Catalog

needs_ray = pytest.mark.skipif(find_spec("ray") is None, reason="Ray is not installed: pip install '.[ray]'")


@pytest.fixture(scope="module")
def cluster():
    with two_nodes() as cluster:
        yield cluster


@pytest.fixture
def on_ray(cluster, tmp_path, folder):
    """Starts a run on a domain that no node can find by its path, which is relative."""
    library_with(tmp_path, REFUSAL)

    def start(*arguments):
        arguments = ["run", "--engine", "ray", "--domain", "library", "--run", folder, *arguments]
        return started(*arguments, cwd=tmp_path, env=os.environ | cluster.environment)

    yield start
    until(lambda: not workers_below(*cluster.raylets) and not list(cluster.home.glob("twentyfold-*")))


def finish(process):
    said = process.stderr.read()
    assert process.wait() == 0 and "Traceback" not in said, said


def graded(folder):
    if not (folder / "run.lock").exists():
        return 0
    with Store(folder) as store:
        return len(store.verdicts_since(0))


@needs_ray
def test_a_model_gets_its_key_and_a_killed_worker_launders_no_failure(on_ray, cluster, endpoint, folder):
    charged, killed, keys = threading.Semaphore(0), threading.Event(), set()

    def brain(asked):
        keys.add({name.lower(): value for name, value in asked.headers.items()}["authorization"])
        if killed.is_set():
            return Says(calls=SHORT_WAY)
        if asked.turn == 0:
            return calls("charge_fine", loan_id="LN-626519", amount="9.00")
        charged.release()
        killed.wait(120)
        return Says("Too late.")

    endpoint.brain = brain
    with on_ray("--agent", "openai:m", "--task", LATE.id, "--task", REFUSAL.id, "--trials", 1, "--workers", 1) as run:
        assert charged.acquire(timeout=120) and charged.acquire(timeout=120)
        (worker,) = workers_below(*cluster.raylets)
        os.kill(worker, signal.SIGKILL)
        killed.set()
        finish(run)
    attempts = played(folder)
    # The loan exists only in LATE, so only there had the fine been charged.
    assert [(one.session.task, one.verdict.status) for one in attempts] == [
        (LATE.id, "fail"),
        (REFUSAL.id, "error"),
        (REFUSAL.id, "pass"),
    ]
    assert all(one.session.usage["agent"].requests == 1 for one in attempts)
    key = os.environ["OPENAI_API_KEY"]
    assert keys == {f"Bearer {key}"} and not holds(folder, key) and not holds(cluster.home, key)


@needs_ray
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "SIGKILL"])
def test_a_function_is_shipped_and_nothing_outlives_the_run(on_ray, cluster, tmp_path, folder, how):
    (tmp_path / "mine.py").write_text(
        "import os, time\n"
        "def agent(url, prompt):\n"
        "    if not hasattr(agent, 'crashed'):\n"
        "        agent.crashed = True\n"
        "        raise ValueError(__file__)\n"
        "    open('asleep', 'w').close()\n"
        "    time.sleep(300)\n"
    )
    asleep = cluster.home / "asleep"
    with on_ray("--agent", "py:mine.py:agent", "--task", REFUSAL.id, "--trials", 2, "--concurrency", 1) as run:
        until(asleep.exists)
        asleep.unlink()
        family = [*below(run.pid), *below(*workers_below(*cluster.raylets).values())]
        run.send_signal(how)
        said = run.stderr.read()
        assert how == signal.SIGKILL or (run.wait() == 130 and f"--run {folder}" in said)
    until(lambda: not any(map(is_running, family)))
    crashed, *cut_off = played(folder)
    assert "Traceback" not in said and crashed.outcome == ("fail", "agent_crash")
    assert f"ValueError: {cluster.home.resolve()}" in (folder / "logs" / f"{crashed.session.id}.log").read_text()
    assert how == signal.SIGKILL or cut_off[0].outcome == ("error", "interrupted")


@needs_ray
def test_every_trial_counts_once_and_as_in_a_local_run_when_a_worker_and_a_node_die(
    on_ray, cluster, play, tmp_path, folder
):
    """It comes last, since it leaves the cluster with one node."""
    trials, (head, other) = 8, cluster.raylets
    with on_ray("--agent", "flaky", "--trials", trials, "--concurrency", 4) as run:
        until(lambda: len(workers_below(head)) == len(workers_below(other)) == 1 and graded(folder) >= 4)
        shutil.rmtree(tmp_path / "library")
        (actor,) = workers_below(head).values()
        family = below(actor, *workers_below(other).values())
        os.kill(actor, signal.SIGKILL)
        os.kill(other, signal.SIGKILL)
        finish(run)
    attempts = played(folder)
    until(lambda: not any(map(is_running, family)))
    counted = [one for one in attempts if one.verdict.status != "error"]
    local = play("flaky", task=list(TASKS), trials=trials, in_process=True, run=tmp_path / "local")
    assert any("The worker died" in (one.session.error or "") for one in attempts)
    assert len(counted) == len(local) == 4 * trials and {one.verdict.status for one in local} == {"pass", "fail"}
    for there, here in zip(counted, local, strict=True):
        assert (there.session.task, there.session.trial) == (here.session.task, here.session.trial)
        assert there.verdict.status == here.verdict.status
        assert there.session.error or (there.verdict, len(there.calls)) == (here.verdict, len(here.calls))
    assert json.loads(command("report", "--run", folder, "--json").stdout)["overall"]["trials"] == 4 * trials


@needs_ray
def test_a_cluster_that_is_not_there_is_refused_at_once(tmp_path, folder):
    library = library_with(tmp_path, REFUSAL)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        environment = os.environ | QUIET | {"RAY_ADDRESS": f"127.0.0.1:{closed.getsockname()[1]}"}
        arguments = ["--agent", "nothing", "--domain", library, "--engine", "ray", "--run", folder]
        done = command("run", *arguments, env=environment)
    assert done.returncode == 2 and "Cannot reach Ray at 127.0.0.1" in done.stderr and not folder.exists()


def test_without_ray_the_extra_is_named(play, monkeypatch):
    monkeypatch.setattr("twentyfold_runner.workers.choosing.find_spec", lambda name: None)
    with pytest.raises(twentyfold.InputError, match=r"pip install '?ray"):
        play("reference", engine="ray")


def test_a_bundle_has_what_a_domain_extends_and_no_hidden_file_environment_or_run(tmp_path, monkeypatch):
    library, suite, recording = library_with(tmp_path, REFUSAL), tmp_path / "suite", tmp_path / "calls.jsonl"
    shutil.copytree(library / "tasks", suite / "tasks")
    shutil.copytree(library / "seed", suite / "seed")
    (suite / "domain.toml").write_text('extends = "../library"')
    (suite / "loop").symlink_to(suite)
    recording.touch()
    for name in (".env", ".git/config", "venv/pyvenv.cfg", "runs/a/run.db", "../beside.txt"):
        (suite / name).parent.mkdir(parents=True, exist_ok=True)
        (suite / name).write_text("stays behind")
    config, catalog = (
        WorkerConfig(f"replay:{recording}", RunOptions(), [str(suite)], {}, Path()),
        Catalog.choose([str(suite)]),
    )
    bundle, node = Bundle(config, catalog), tmp_path / "node"
    with zipfile.ZipFile(io.BytesIO(bundle.archive)) as archive:
        archive.extractall(node / "files")
    for original in (library, suite):
        shutil.rmtree(original)
    there = bundle.unpacked(config, node)
    assert Catalog.choose(there.domains).tasks == catalog.tasks
    assert Path(there.agent.removeprefix("replay:")) in set(node.rglob("*.jsonl"))
    assert not holds(node, "stays behind") and not list(node.rglob("loop"))
    monkeypatch.setattr("twentyfold_runner.workers.bundle.MAX_FILES", 5)
    with pytest.raises(twentyfold.InputError, match="too large to ship"):
        Bundle(there, Catalog.choose(there.domains))
