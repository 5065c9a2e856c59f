import os
import signal
from contextlib import closing

import pytest

from support.desks import RENAME, played, sql
from support.waiting import until
from twentyfold_core.store import Store
from twentyfold_grader.grading import grade
from twentyfold_proxy.live_session import LiveSession
from twentyfold_proxy.sessions import Sessions
from twentyfold_servers.catalog import Catalog

NAME = ("read", {"query": "SELECT name FROM people WHERE id = 2"})
ABOUT = ("about", {})


@pytest.mark.parametrize("ending", ["finish_task", "harness", "exit"])
def test_a_write_after_the_last_reply_is_put_down_to_its_call(opened, tmp_path, ending):
    domain = opened("late_writes = 1.5\nspares = 0")
    with Store(tmp_path / "run", create=True) as store:
        with closing(Sessions(store, Catalog.choose([domain]))) as sessions:
            session = sessions.open("rename")
            sessions.call(session.token, *sql(RENAME, after=0.4))
            if ending == "finish_task":
                sessions.call(session.token, "finish_task", {"message": "Done."})
            elif ending == "harness":
                sessions.end(session.id, "harness")
        calls = store.calls(session.id)
    assert {change.table for change in calls[0].changes} == {"people", "audit"}
    assert grade(domain.tasks["rename"], domain.rules, calls).status == "pass"


def test_a_late_write_is_not_put_down_to_the_next_call(opened, tmp_path):
    domain = opened('late_writes = 2\nspares = 0\n[[deeds]]\ntools = "sql"\nverbs = "rename"')
    with Store(tmp_path / "run", create=True) as store, closing(Sessions(store, Catalog.choose([domain]))) as sessions:
        session = sessions.open("rename")
        sessions.call(session.token, *sql(RENAME, after=0.2))
        until((tmp_path / "desk0" / "written-late").exists)
        sessions.call(session.token, *NAME)
        sessions.call(session.token, "ask_user", {"message": "I have renamed you. Anything else?"})
        calls = store.calls(session.id)
    assert grade(domain.tasks["rename"], domain.rules, calls).findings == []
    assert [bool(call.changes) for call in calls] == [True, False, False]


@pytest.mark.parametrize("wait", [0, 1])
def test_a_late_write_of_a_kept_process_does_not_reach_the_next_session(opened, tmp_path, wait):
    domain = opened(f"reuse = true\nprocesses = 1\nlate_writes = {wait}")
    played(domain, "rename", [sql(RENAME, after=0.3)])
    until((tmp_path / "desk0" / "written-late").exists)
    (call, about), (again,) = (played(domain, "rename", steps)[1] for steps in ([NAME, ABOUT], [ABOUT]))
    assert (call.result, call.changes) == ([["Bo"]], [])
    assert wait or about.result["pid"] != again.result["pid"]


def test_an_open_session_has_its_late_write_in_the_journal(domain, tmp_path):
    with Store(tmp_path / "run", create=True) as store, closing(Sessions(store, Catalog.choose([domain]))) as sessions:
        session = sessions.open("rename")
        sessions.call(session.token, *sql(RENAME, after=0.1))
        until(lambda: store.calls(session.id)[0].changes)
        assert grade(domain.tasks["rename"], domain.rules, store.calls(session.id)).status == "pass"


def test_a_server_that_dies_with_a_write_still_queued_is_not_the_agents_fail(domain):
    with LiveSession(domain, domain.tasks["rename"]) as live:
        pid = live.call("about", {}).result["pid"]
        live.call(*sql(RENAME, after=60))
        os.kill(pid, signal.SIGKILL)
        live.call("finish_task", {"message": "Done."})
        live.add_late_writes()
    assert "failed between calls" in live.error
    assert grade(live.task, domain.rules, live.calls).status == "error"
