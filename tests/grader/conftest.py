import shutil
from pathlib import Path

import pytest

from support.runs import MadeUpRun
from twentyfold_proxy.sessions import Sessions
from twentyfold_servers.catalog import Catalog

LIBRARY = Path(__file__).parents[1] / "support/library"


@pytest.fixture
def run(tmp_path):
    with MadeUpRun(tmp_path / "run") as made:
        yield made


@pytest.fixture
def report(command, run):
    return lambda *flags: command("report", "--run", run.folder, *flags)


@pytest.fixture
def library(tmp_path):
    """A copy of the test domain, which a test may edit."""
    return shutil.copytree(LIBRARY, tmp_path / "library", ignore=shutil.ignore_patterns("__pycache__"))


@pytest.fixture
def play(run, library):
    """Plays a late return in a real session, with the given fine, and returns the session's id."""
    catalog = Catalog.choose([str(library)])
    sessions = Sessions(run.store, catalog)

    def play_return(fine, task="library-late-return-1"):
        session = sessions.open(task)
        for step in catalog.task(task).reference:
            amount = {"amount": fine} if step.tool == "charge_fine" else {}
            assert not sessions.call(session.token, step.tool, step.arguments | amount).is_error
        return session.id

    return play_return
