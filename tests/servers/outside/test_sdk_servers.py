"""The MCP project's mcp-server-sqlite, set up as docs/servers.md shows, and a server on the official SDK over HTTP."""

import pytest

from support.authoring import blocks, write
from support.desks import installed, played

pytestmark = pytest.mark.outside

SEED = """
CREATE TABLE bookings (id INTEGER PRIMARY KEY, member_id INTEGER, class_code TEXT, booked_at DATETIME);
CREATE TABLE waiting (member_id INTEGER, class_code TEXT);
INSERT INTO bookings VALUES (1, 1, 'box', '2026-03-02 10:00:00'), (2, 2, 'spin', '2026-03-03 18:30:00');
"""


@pytest.fixture
def written(tmp_path):
    gym, effect = tmp_path / "gym", "{insert: bookings, values: {member_id: 1, class_code: yoga}}"
    write(gym / "domain.toml", next(text for _, _, text in blocks("servers.md") if "mcp-server-sqlite" in text))
    write(gym / "seed.sql", SEED)
    write(gym / "policy.md", "Do as asked.")
    write(gym / "tasks/book.yaml", f"user: {{opening: Hi}}\nexpect: {{effects: [{effect}]}}")
    (gym / "server").symlink_to(installed(".venv/installed"))
    return gym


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
    steps = [("book", {"member": "me", "code": "yoga"}), ("book", {"member": 1, "code": "yoga"})]
    verdict, calls = played(opened(folder=written), "book", steps)
    assert (verdict.status, calls[0].error, calls[1].result) == ("pass", "refusal", 3)
