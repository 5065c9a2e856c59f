from contextlib import closing

from support.proxy import LIBRARY
from twentyfold_core.store import Store
from twentyfold_grader.queue import grade_session
from twentyfold_proxy import sessions as module
from twentyfold_servers.catalog import Catalog


def test_sessions_beyond_those_in_memory_go_on_from_their_journals(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "_MAX_LOADED", 2)
    catalog = Catalog.choose([LIBRARY])
    with Store(tmp_path, create=True) as store, closing(module.Sessions(store, catalog)) as sessions:
        opened = [(sessions.open(task.id), task.reference) for task in catalog.tasks.values()]
        for turn in range(max(len(steps) for _, steps in opened)):
            for session, steps in opened:
                for step in steps[turn : turn + 1]:
                    sessions.call(session.token, step.tool, step.arguments)
                    assert sum(cached.live is not None for cached in sessions._cache.values()) <= 2
        assert [grade_session(store, store.session(session.id)).status for session, _ in opened] == ["pass"] * 4
