"""The run store answers named questions, and a reader that shows a few sessions loads only a few."""

import sqlite3
import sys
import traceback
from pathlib import Path

import pytest

import twentyfold_core
from support.runs import MadeUpRun
from twentyfold_core import queries
from twentyfold_core.store import Store
from twentyfold_proxy.sessions import Sessions
from twentyfold_servers.catalog import Catalog

LIBRARY = Path(__file__).parents[1] / "support/library"


@pytest.fixture
def long_run(tmp_path):
    with MadeUpRun(tmp_path / "run") as run:
        run.ids = run.task("refund", "h" * 199 + "p")
        yield run


@pytest.fixture
def loaded(monkeypatch):
    """The id of each session that is built from a stored row."""
    ids, build = [], queries.Session

    def counted(**fields):
        ids.append(fields["id"])
        return build(**fields)

    monkeypatch.setattr(queries, "Session", counted)
    return ids


def test_grade_loads_the_latest_session_or_else_the_new_ones(long_run, loaded, command):
    assert command("grade", "--run", long_run.folder).code == 0
    assert loaded == long_run.ids[-1:]
    loaded.clear()
    new = [long_run.trial("refund", None), long_run.trial("refund", None, ended=None, stop=None)]
    assert command("grade", "--run", long_run.folder).code == 1
    assert set(loaded) == set(new)
    assert command("grade", "--all", "--run", long_run.folder).code == 1
    assert set(loaded) == {*long_run.ids, *new}


def test_show_loads_only_its_session(long_run, loaded, command):
    assert command("show", long_run.ids[7][:10], "--run", long_run.folder).code == 0
    assert set(loaded) == {long_run.ids[7]}


def test_a_standing_address_finds_its_next_task_without_loading_the_earlier_sessions(long_run, loaded):
    sessions = Sessions(long_run.store, Catalog.choose([str(LIBRARY)]))
    token, played = sessions.standing.serve("library"), []
    for _ in range(2):
        loaded.clear()
        played.append(sessions.standing.next_task("library").id)
        sessions.sweep()
        assert loaded == []
        assert not sessions.call(token, "start_task", {}).is_error
        assert set(loaded) == {long_run.store.standing("library")}
        long_run.store.move_addresses_on()
    sessions.close()
    assert played == list(sessions.catalog.tasks)[:2]


def test_only_core_sends_sql_to_a_run(tmp_path, monkeypatch, command):
    """Watches the real connection while a run is played, resumed, graded again and reported."""
    core, callers, connect = Path(twentyfold_core.__file__).parent, set(), queries.connect

    def note_caller(_statement):
        inner, outer = (frame for (frame, _), _ in zip(traceback.walk_stack(sys._getframe(1)), range(2), strict=False))
        # The private helpers run any SQL that they are given, so it is their caller that counts.
        private = inner.f_code.co_name in ("_query", "_value")
        callers.add(Path((outer if private else inner).f_code.co_filename))

    def watched(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(note_caller)
        return connection

    monkeypatch.setattr(queries, "connect", watched)
    where = ("--domain", LIBRARY, "--run", tmp_path)
    for trials in (1, 2):
        assert (
            command("run", "--agent", "reference", "--in-process", "--workers", 1, "--trials", trials, *where).code == 0
        )
    assert command("grade", "--regrade", *where).code == 0
    assert callers == {core / "queries.py", core / "store.py"}


def test_the_store_hands_out_no_connection_and_runs_no_callers_sql(long_run):
    with Store(long_run.folder) as store, store.transaction() as given:
        public = [getattr(store, name) for name in dir(store) if not name.startswith("_")]
        assert not any(isinstance(value, sqlite3.Connection) for value in [given, *public])
        assert list(store.sessions(["1", "' OR 1 --", long_run.ids[0][:6]])) == []
