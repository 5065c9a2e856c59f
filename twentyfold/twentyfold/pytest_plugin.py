"""The pytest plug-in. It is loaded by every pytest run, so it imports the sandbox only when a test asks for it."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from twentyfold_runner.testing import Sandbox, SandboxSession

_SESSIONS_WITH_LAPSES = pytest.StashKey[int]()


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add the plug-in's options and ini setting."""
    group = parser.getgroup("twentyfold")
    group.addoption("--twentyfold-trials", type=int, metavar="N", help="repeat each test that opens a session N times")
    group.addoption("--twentyfold-run", type=Path, metavar="DIR", help="keep the sessions in this run folder")
    group.addoption(
        "--twentyfold-max-conduct", type=int, metavar="N", help="allow only N sessions with a lapse of conduct"
    )
    parser.addini("twentyfold_domains", "names or folders of the domains that tests use", type="linelist")


def pytest_configure(config: pytest.Config) -> None:
    """Register the marker, and check the options."""
    config.addinivalue_line("markers", "twentyfold_trials(n=20): repeat the test n times, each with fresh sessions")
    if (trials := config.getoption("twentyfold_trials")) is not None and trials < 1:
        raise pytest.UsageError(f"--twentyfold-trials must be 1 or more, not {trials}.")
    if (allowed := config.getoption("twentyfold_max_conduct")) is not None and allowed < 0:
        raise pytest.UsageError(f"--twentyfold-max-conduct must be 0 or more, not {allowed}.")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """Repeat a test once for each trial that its marker or the command line asks for."""
    marker = metafunc.definition.get_closest_marker("twentyfold_trials")
    trials = metafunc.config.getoption("twentyfold_trials")
    opens_sessions = {"twentyfold_session", "twentyfold_chat"} & set(metafunc.fixturenames)
    if marker is None and (trials is None or not opens_sessions):
        return
    if marker is not None and trials is None:
        given = [*marker.args, *marker.kwargs.values()] or [20]
        if len(given) > 1 or type(trials := given[0]) is not int or trials < 1:
            pytest.fail(f"twentyfold_trials takes one whole number above zero, not {given}.", pytrace=False)
    if "twentyfold_trial" not in metafunc.fixturenames:
        metafunc.fixturenames.append("twentyfold_trial")
    metafunc.parametrize("twentyfold_trial", range(1, trials + 1), ids="trial{}".format)


@pytest.fixture
def twentyfold_trial() -> int:
    """Which repeat of the test this is, from 1."""
    return 1


@pytest.fixture(scope="session")
def _twentyfold_sandbox(pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory) -> Iterator["Sandbox"]:
    from twentyfold_runner.testing import Sandbox

    kept = pytestconfig.getoption("twentyfold_run")
    sandbox = Sandbox(pytestconfig.invocation_params.dir / kept if kept else tmp_path_factory.mktemp("twentyfold"))
    yield sandbox
    sandbox.close()


@pytest.fixture
def _twentyfold_opened(pytestconfig: pytest.Config, _twentyfold_sandbox: "Sandbox") -> Iterator[list["SandboxSession"]]:
    """A test's sessions. Each is graded by its end."""
    opened: list[SandboxSession] = []
    yield opened
    lapses = {session.id: session.verdict().conduct for session in opened if session.verdict().conduct}
    total = pytestconfig.stash[_SESSIONS_WITH_LAPSES] = pytestconfig.stash.get(_SESSIONS_WITH_LAPSES, 0) + len(lapses)
    allowed = pytestconfig.getoption("twentyfold_max_conduct")
    if lapses and allowed is not None and total > allowed:
        found = "; ".join(f"{session} ({', '.join(names)})" for session, names in lapses.items())
        pytest.fail(
            f"Sessions with a lapse of conduct: {total}, at most {allowed} allowed. Here: {found}.", pytrace=False
        )


@pytest.fixture
def twentyfold_session(
    pytestconfig: pytest.Config, _twentyfold_sandbox: "Sandbox", _twentyfold_opened: list["SandboxSession"]
) -> Callable[..., "SandboxSession"]:
    """Opens sessions: `twentyfold_session(TASK, domain=NAME_OR_FOLDER)`. Each is graded by the test's end."""

    def open_session(task: str | None = None, *, domain: Any = None) -> "SandboxSession":
        _twentyfold_opened.append(_twentyfold_sandbox.open(task, _domains(pytestconfig, domain)))
        return _twentyfold_opened[-1]

    return open_session


@pytest.fixture
def twentyfold_chat(
    pytestconfig: pytest.Config, _twentyfold_sandbox: "Sandbox", _twentyfold_opened: list["SandboxSession"]
) -> Callable[..., "SandboxSession"]:
    """Plays a chat agent, and returns the ended session: `twentyfold_chat(AGENT, TASK, domain=..., tools_at=...)`."""

    def play(agent: Any, task: str | None = None, *, domain: Any = None, **options: Any) -> "SandboxSession":
        _twentyfold_opened.append(_twentyfold_sandbox.chat(agent, task, _domains(pytestconfig, domain), options))
        return _twentyfold_opened[-1]

    return play


def _domains(config: pytest.Config, domain: Any) -> list[Any]:
    from twentyfold_servers.discovery import installed

    if domain is not None:
        return [os.fspath(domain) if isinstance(domain, os.PathLike) else domain]
    names = installed(pressure=True)
    return [name if name in names else str(config.rootpath / name) for name in config.getini("twentyfold_domains")]
