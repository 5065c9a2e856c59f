from contextlib import closing

import pytest

from support.desks import RENAME, played, sql
from support.waiting import until
from twentyfold_core.store import Store
from twentyfold_grader.grading import grade
from twentyfold_proxy.sessions import Sessions
from twentyfold_servers.catalog import Catalog

NAME = ("read", {"query": "SELECT name FROM people WHERE id = 2"})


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


@pytest.mark.parametrize("wait", [0, 1])
def test_a_late_write_of_a_kept_process_does_not_reach_the_next_session(opened, tmp_path, wait):
    domain = opened(f"reuse = true\nprocesses = 1\nlate_writes = {wait}")
    played(domain, "rename", [sql(RENAME, after=0.3)])
    until((tmp_path / "desk0" / "written-late").exists)
    (call,) = played(domain, "rename", [NAME])[1]
    assert (call.result, call.changes) == ([["Bo"]], [])
