"""Commands on read-only and damaged runs, odd standard streams, and seed files that were saved again."""

import json
import os
import shutil
import subprocess

import pytest

import twentyfold
from support import playing
from support.playing import LIBRARY, REFUSAL, TWENTYFOLD, played
from support.runs import MadeUpRun, run_sql
from twentyfold_core.store import Store
from twentyfold_servers.catalog import Catalog

PAGE = 4096
# Root may write anywhere, unless it gives that right up.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.getuid() == 0 else []


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    twentyfold.run("reference", domain=LIBRARY, trials=1, run=folder, in_process=True, quiet=True)
    return folder


@pytest.mark.skipif(bool(UNPRIVILEGED) and not shutil.which("setpriv"), reason="root needs setpriv to lose its rights")
def test_a_read_only_run_can_be_read_even_if_it_was_killed(stored, tmp_path):
    def unprivileged(*command):
        return subprocess.run([*UNPRIVILEGED, *map(str, command)], capture_output=True, text=True, cwd=tmp_path)

    live, folder = shutil.copytree(stored, tmp_path / "live"), tmp_path / "run"
    session = played(live)[0].session.id
    with Store(live) as store:
        # So the copy has a verdict still to reach, and a write that is only in the log.
        run_sql(live, f"UPDATE sessions SET verdict = NULL WHERE id = '{session}'")
        store.annotate(session, output="Only in the log.")
        shutil.copytree(live, folder, ignore=shutil.ignore_patterns("*-shm"))
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o555 if path.is_dir() else 0o444)
    assert unprivileged("touch", folder / "new").returncode != 0
    report = json.loads(unprivileged(*TWENTYFOLD, "report", "--run", folder, "--json").stdout)
    assert report["overall"]["passed"] == len(played(stored))
    assert "Only in the log." in unprivileged(*TWENTYFOLD, "show", session, "--run", folder).stdout
    assert unprivileged(*TWENTYFOLD, "export", session, "--run", folder).stdout == f"{session}.db\n"
    refused = unprivileged(*TWENTYFOLD, "grade", "--regrade", "--run", folder)
    assert refused.returncode == 2 and "read-only" in refused.stderr


def test_a_zeroed_page_never_ends_in_a_traceback(stored, tmp_path, command):
    whole, codes = (stored / "run.db").read_bytes(), set()
    for start in range(0, len(whole), PAGE):
        folder = tmp_path / str(start)
        folder.mkdir()
        (folder / "run.db").write_bytes(whole[:start] + bytes(PAGE) + whole[start + PAGE :])
        said = command("report", "--run", folder, "--jsonl", folder / "out")
        assert said.code == 0 or (said.code == 2 and "run.db" in said.err), said.err
        codes.add(said.code)
    assert 2 in codes


def test_standard_output_that_is_closed_full_or_narrow(tmp_path):
    def report(**how):
        done = subprocess.run([*TWENTYFOLD, "report", "--run", str(tmp_path)], stderr=subprocess.PIPE, **how)
        assert b"Traceback" not in done.stderr and b"Exception" not in done.stderr
        return done

    with MadeUpRun(tmp_path) as run:
        run.task("one", "phe")
        run.plan(3, agent="返金")
    narrow = report(stdout=subprocess.PIPE, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert narrow.returncode == 0 and b"\\u8fd4" in narrow.stdout
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        assert report(stdout=pipe).returncode == 141
    assert report(preexec_fn=lambda: os.close(1)).returncode == 0
    if os.path.exists("/dev/full"):
        with open("/dev/full", "w") as full:
            done = report(stdout=full)
        assert done.returncode == 2 and b"No space left" in done.stderr


def test_a_run_from_python_takes_gates_and_files(tmp_path):
    options = {"domain": LIBRARY, "task": REFUSAL.id, "trials": 1, "in_process": True, "run": tmp_path / "run"}
    with pytest.raises(twentyfold.InputError, match="fraction"):
        twentyfold.run("nothing", min_pass_hat=90, **options)
    assert not options["run"].exists()
    found = twentyfold.run("nothing", min_pass_hat=1, junit=str(tmp_path / "junit.xml"), **options)
    assert [(gate["name"], gate["passed"]) for gate in found["gates"]] == [("pass^1", False), ("errors", True)]
    assert "<failure" in (tmp_path / "junit.xml").read_text()


def saved_as(folder, encoding):
    copy = shutil.copytree(LIBRARY, folder, ignore=shutil.ignore_patterns("__pycache__"))
    for path in (copy / "seed").iterdir():
        path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    return copy


def version_in(folder):
    catalog = Catalog.choose([str(folder)])
    return catalog.domain_of(REFUSAL).edition(catalog.task(REFUSAL.id))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_changes_no_version(tmp_path, encoding):
    assert version_in(saved_as(tmp_path / "library", encoding)).version == version_in(LIBRARY).version


def test_a_run_from_when_the_mark_counted_can_be_resumed_regraded_and_compared(tmp_path, monkeypatch, command):
    def play(domain, run, trials):
        options = {"task": REFUSAL.id, "trials": trials, "in_process": True, "quiet": True}
        return twentyfold.run("reference", domain=domain, run=tmp_path / run, **options)["tasks"][REFUSAL.id]

    with monkeypatch.context() as earlier:
        earlier.setattr("twentyfold_servers.kit.seeds.BYTE_ORDER_MARKS", ())
        old = play(saved_as(tmp_path / "then", "utf-8-sig"), "old", 1)
    marked = saved_as(tmp_path / "now", "utf-8-sig")
    new = play(marked, "new", 2)
    assert old["versions"] != new["versions"]
    compared = command("compare", tmp_path / "old", tmp_path / "new", "--json")
    assert compared.json["left_out"]["other_version"] == []
    assert play(marked, "old", 2) == new
    assert command("grade", "--regrade", "--run", tmp_path / "old", "--domain", marked).code == 0


def test_a_file_that_a_function_left_open_is_flushed_at_exit(tmp_path):
    (tmp_path / "agent.py").write_text("log = open('log', 'w')\ndef agent(*_, **__):\n    log.write('kept')\n")
    arguments = ["--agent", "py:agent.py:agent", "--domain", LIBRARY, "--task", REFUSAL.id, "--trials", 1]
    assert playing.command("run", *arguments, cwd=tmp_path).returncode == 0
    assert (tmp_path / "log").read_text() == "kept"


def test_a_command_that_other_tools_have_points_to_ours():
    done = subprocess.run([*TWENTYFOLD, "init"], capture_output=True, text=True)
    assert done.returncode == 2 and 'Did you mean "new"?' in done.stderr
