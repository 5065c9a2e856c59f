import json
import os
import re
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from support.desks import RENAME, SEED, desk, played, sql
from support.proxy import graded, over_stdio, send, serve
from support.waiting import is_running, until
from twentyfold_core.task import Step
from twentyfold_proxy.live_session import LiveSession

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="These tests look for processes in /proc.")
ABOUT = ("about", {})


def processes_in(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cwd").readlink() == folder and b"desk.py" in (process / "cmdline").read_bytes():
                found.append(int(process.name))
        except OSError:
            continue
    return found


def test_tools_pass_through_with_hints_and_no_refs(domain):
    assert {name: tool.read_only for name, tool in domain.tools.items()} == {
        "sql": False, "read": True, "open_ticket": False, "about": False,
    }  # fmt: skip
    ticket = {"type": "object", "properties": {"title": {"type": "string"}, "parent": {"type": "object"}}}
    assert domain.tools["open_ticket"].schema == {"type": "object", "properties": {"ticket": ticket}}
    assert domain.tools["read"].description == "Reads DATABASE."
    calls = played(domain, "rename", [("read", {"query": "SELECT 1 WHERE 0"}), sql("\0"), ("sql", [1])])[1]
    assert [(call.error, call.empty) for call in calls] == [(None, True), ("arguments", False), ("arguments", False)]


@pytest.mark.parametrize(
    ("settings", "arguments"),
    [
        ("", ["--stateless"]),
        ('http = "/mcp"', ["--port", "{port}"]),
        ('http = "/"', ["--port", "{port}", "--stateless"]),
    ],
)
def test_each_transport_and_era_works_and_reports_a_death(opened, settings, arguments):
    domain = opened(f"{settings}\nspares = 0", arguments=arguments)
    assert played(domain, "rename", [sql(RENAME)])[0].status == "pass"
    with LiveSession(domain, domain.tasks["rename"]) as live:
        live.call(*sql("", then="die"))
    assert "exited with status 3" in live.error and "About to die" in live.error


@pytest.mark.parametrize(("how", "said"), [("die", "exited with status 3"), ("hang", "did not answer within 3 s")])
def test_a_server_that_dies_or_hangs_gives_an_error_with_its_stderr_and_no_password(opened, caplog, how, said):
    domain = opened("timeout = 3\nspares = 0", env='UPSTREAM = "https://me:open%20sesame@example.com/"')
    with LiveSession(domain, domain.tasks["rename"]) as live:
        about = live.call(*ABOUT).result
        call = live.call(*sql(RENAME, then=how))
    assert (call.error, live.stop, len(call.changes)) == ("bug", "error", 2)
    assert said in live.error
    assert f"About to {how}, with https://me:[redacted]@example.com/" in live.error
    assert "sesame" not in f"{about}{caplog.text}"
    until(lambda: not is_running(about["pid"]) and not is_running(about["child"]))


def test_sessions_get_their_own_process_and_copy_and_none_of_our_environment(opened, monkeypatch, tmp_path):
    monkeypatch.setenv("DATABASE_URL", "the real one")
    monkeypatch.setenv("COLOUR", "teal")
    domain = opened(env='PAINT = "${COLOUR}"')
    ahead = set()
    for _ in range(2):
        about = played(domain, "rename", [ABOUT, sql(RENAME)])[1][0].result
        assert (about["env"]["PAINT"], about["env"].get("DATABASE_URL")) == ("teal", None)
        until(lambda about=about: not Path(about["env"]["DESK_DB"]).exists())
        assert not ahead or about["pid"] in ahead
        until(lambda: len(processes_in(tmp_path / "desk0")) == 2)
        ahead = set(processes_in(tmp_path / "desk0"))
        assert about["pid"] not in ahead
    domain.close()
    assert processes_in(tmp_path / "desk0") == []


def test_more_sessions_than_processes_stay_apart_and_within_the_bound(opened, tmp_path):
    domain, counts = opened("processes = 3"), []

    def work(number, live):
        live.call(*sql(f"UPDATE people SET balance = {number} WHERE id = 1"))
        counts.append(len(processes_in(tmp_path / "desk0")))
        return live

    with ExitStack() as stack, ThreadPoolExecutor(5) as threads:
        sessions = [stack.enter_context(LiveSession(domain, domain.tasks["rename"])) for _ in range(5)]
        read = {"query": "SELECT balance FROM people WHERE id = 1"}
        sessions = list(threads.map(work, range(5), sessions))
        assert list(threads.map(lambda live: live.call("read", read).result, sessions)) == [[[n]] for n in range(5)]
    assert max(counts) == 3


def test_a_reused_copy_is_as_new_unless_its_schema_was_touched(opened):
    domain = opened("reuse = true\nprocesses = 1")
    work = [ABOUT, sql(f"{RENAME}; INSERT INTO people (name) VALUES ('Cy'); DELETE FROM tags WHERE label = 'red'")]
    first, second, third = (
        played(domain, "rename", steps)[1] for steps in (work, [*work, sql("DROP TABLE rooms")], work)
    )
    assert first[1].changes == second[1].changes == third[1].changes
    assert first[0].result["pid"] == second[0].result["pid"] != third[0].result["pid"]


def test_the_seed_is_never_written_to_and_is_hashed_by_content(opened, domain, tmp_path):
    desk(tmp_path, seed="shop.db")
    with closing(sqlite3.connect(tmp_path / "shop.db")) as db:
        # Its rows are still in the log, as they are while the user's own server runs.
        db.executescript(f"PRAGMA page_size = 1024; PRAGMA journal_mode = WAL; {SEED}")
        before = {path.name: path.read_bytes() for path in tmp_path.glob("shop.db*")}
        own = opened(folder=tmp_path)
        assert played(own, "rename", [sql(RENAME)])[0].status == "pass"
        assert {path.name: path.read_bytes() for path in tmp_path.glob("shop.db*")} == before
        db.executescript("UPDATE tags SET weight = 3")
    assert own.edition(own.tasks["rename"]) == domain.edition(domain.tasks["rename"])
    assert opened(folder=tmp_path).seeds["desk"].hash != own.seeds["desk"].hash


def test_a_script_that_asks_for_the_time_or_for_chance_builds_the_same_rows(opened, tmp_path):
    desk(tmp_path, seed="stamped.sql")
    stamps = """
    CREATE TABLE stamps (made TEXT DEFAULT CURRENT_TIMESTAMP, token TEXT DEFAULT (hex(randomblob(16))), due TEXT, n);
    INSERT INTO stamps (due, n) VALUES (datetime('now', '+1 day'), random());
    """
    (tmp_path / "stamped.sql").write_text(SEED + stamps)
    first, second = opened(folder=tmp_path), opened(folder=tmp_path)
    assert first.seeds["desk"].hash == second.seeds["desk"].hash
    (call,) = played(first, "rename", [("read", {"query": "SELECT made, due FROM stamps"})])[1]
    assert re.findall(r"2026[-\d :]+", str(call.result)) == ["2026-03-10 09:00:00", "2026-03-11 09:00:00"]


@pytest.mark.anyio
async def test_a_session_survives_a_killed_proxy_and_leaves_nothing_behind(tmp_path):
    folder, run, scratch = desk(tmp_path / "desk"), tmp_path / "run", tmp_path / "scratch"
    scratch.mkdir()
    with serve(run, "--task", "replace", domain=folder, env={**os.environ, "TMPDIR": str(scratch)}) as proxy:
        proxy.raw(proxy.standing, "start_task", "{}")
        proxy.raw(proxy.standing, "sql", json.dumps({"script": "DELETE FROM people WHERE id = 2"}))
        child = int(re.search(r'"child": ?(\d+)', proxy.raw(proxy.standing, "about", "{}").text)[1])
        assert is_running(child) and processes_in(tmp_path / "desk") and list(scratch.iterdir())
    until(lambda: not (is_running(child) or processes_in(tmp_path / "desk") or list(scratch.iterdir())))
    step = Step(tool="sql", arguments={"script": "INSERT INTO people (name) SELECT 'Cy' FROM people"})
    (result,) = await send(over_stdio("--domain", folder, "--task", "replace", "--run", run), [step])
    assert not result.is_error
    assert [session["status"] for session in graded(run)] == ["pass"]
    until(lambda: not processes_in(tmp_path / "desk"))
