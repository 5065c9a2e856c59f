"""The MCP project's mcp-server-sqlite, through the tutorial, and a server on the official SDK over HTTP."""

import json
import sys

import pytest

from support.authoring import blocks, command, write
from support.desks import installed, played
from support.tutorials import follow

pytestmark = pytest.mark.outside


@pytest.fixture
def gym(tmp_path):
    (tmp_path / "gym").mkdir()
    (tmp_path / "gym/server").symlink_to(installed(".venv/installed"))
    return tmp_path / "gym"


@pytest.fixture
def written(gym):
    for _, words, text in blocks("servers.md"):
        if words.startswith("file="):
            write(gym / words.removeprefix("file="), text)
    return gym


@pytest.mark.skipif(sys.platform == "win32", reason="The tutorial's commands are for a POSIX shell.")
def test_the_tutorial_goes_from_an_empty_folder_to_twenty_trials_of_five_tasks(gym, tmp_path):
    printed, _ = follow("servers.md", gym, tmp_path)
    assert "5 of 5 tasks certified." in printed
    assert "pass^20" in printed
    (run,) = gym.glob("runs/*flaky*")
    overall = json.loads(command("report", "--run", run, "--json").out)["overall"]
    assert (overall["tasks"], overall["trials"], overall["errors"]) == (5, 100, 0)
    assert 0 <= overall["pass_hat"]["20"] < overall["pass_at_1"] < 1
    assert overall["pass_at_1"] > 0.7


def test_a_dropped_table_fails_and_an_error_in_plain_text_is_an_error(written, opened):
    book = "INSERT INTO bookings (member_id, class_code) VALUES (1, 'yoga')"
    steps = [("write_query", {"query": query}) for query in (book, "DROP TABLE waiting", "DELETE FROM waiting")]
    verdict, calls = played(opened(folder=written), "book", steps)
    assert [call.error for call in calls] == [None, None, "refusal"]
    assert [(f.kind, f.row, f.call) for f in verdict.findings] == [("extra", {"object": "table waiting"}, 2)]


def test_a_server_with_transport_sessions_and_event_streams(written, opened):
    server = """
        import sqlite3, sys
        from mcp.server.fastmcp import Context, FastMCP

        server = FastMCP(port=int(sys.argv[2]))

        @server.tool()
        async def book(member: int, code: str, ctx: Context) -> int:
            await ctx.info("Booking.")
            await ctx.session.send_ping()
            with sqlite3.connect(sys.argv[1]) as db:
                return db.execute("INSERT INTO bookings VALUES (NULL, ?, ?, NULL)", (member, code)).lastrowid

        server.run("streamable-http")
    """
    write(written / "desk.py", server)
    settings = 'command = "server/bin/python desk.py {database} {port}"\nhttp = "/mcp"\nseed = "seed.sql"\nspares = 1'
    write(written / "domain.toml", f"{settings}\nnow = 2026-03-10")
    for task in written.glob("tasks/*"):
        task.unlink()
    effect = "{insert: bookings, values: {member_id: 1, class_code: yoga}}"
    write(written / "tasks/book.yaml", f"user: {{opening: Hi}}\nexpect: {{effects: [{effect}]}}")
    steps = [("book", {"member": "me", "code": "yoga"}), ("book", {"member": 1, "code": "yoga"})]
    verdict, calls = played(opened(folder=written), "book", steps)
    assert (verdict.status, calls[0].error, calls[1].result) == ("pass", "refusal", 3)
