from contextlib import closing

from support.proxy import LIBRARY
from twentyfold_core.session import Options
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


def test_a_session_that_is_rebuilt_for_each_call_has_the_same_answers_and_journal(tmp_path):
    catalog = Catalog.choose([LIBRARY])
    options = Options(faults=0.3, fault_kinds=["outage", "stale", "timeout"], persona="evasive")

    def played(sessions, task, *, rebuilt):
        session, answers = sessions.open(task.id, trial=1, attempt=1 + rebuilt), []
        for step in task.reference:
            if rebuilt:
                sessions.close()
            answers.append(sessions.call(session.token, step.tool, step.arguments).text)
        return answers, [call.model_dump(exclude={"at"}) for call in store.calls(session.id)]

    with Store(tmp_path, create=True) as store, closing(module.Sessions(store, catalog, options=options)) as sessions:
        for task in catalog.tasks.values():
            answers, journal = played(sessions, task, rebuilt=True)
            assert (answers, journal) == played(sessions, task, rebuilt=False)
            assert len(journal) == len(answers)
        assert store.faults_met()
