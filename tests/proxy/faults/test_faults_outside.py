"""Faults in front of a server that knows nothing of them."""

import json
from contextlib import closing

from support.desks import RENAME, desk
from twentyfold_core.session import Options
from twentyfold_proxy.live_session import LiveSession
from twentyfold_servers.discovery import load

NAME = {"query": "SELECT name FROM people WHERE id = 2"}
TICKET = {"ticket": {"title": "Leak"}, "idempotency_key": "ticket"}
HALF_DONE = {"script": "INSERT INTO tags VALUES ('new', 1)", "then": "fail", "idempotency_key": "tag"}


def test_an_outside_server_gets_stale_reads_lost_replies_and_keys(tmp_path):
    (domain,) = load(desk(tmp_path, "spares = 0"))
    options = Options(faults=1, fault_kinds=["stale", "timeout"])
    with closing(domain), LiveSession(domain, domain.tasks["rename"], options) as play:
        assert play.call("sql", {"script": RENAME}).fault == "timeout"
        checked, stale, fresh = (play.call("read", NAME).result for _ in range(3))
        assert "Bea" in json.dumps(checked) and "Bo" in json.dumps(stale["result"]) and fresh == checked

        lost, again = (play.call("open_ticket", TICKET) for _ in range(2))
        (ticket,) = play.fork.rows("tickets")
        assert lost.fault == "timeout" and ticket["id"] in json.dumps(again.result)

        # Such a server can write and then report an error. The key is spent all the same.
        assert [play.call("sql", HALF_DONE).error for _ in range(2)] == ["refusal"] * 2
        assert len(play.fork.rows("tags", {"label": "new"})) == 1
