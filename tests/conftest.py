import json
import os
import signal
import sys

import pytest
from hypothesis import HealthCheck, settings

from twentyfold.cli import main
from twentyfold_core.garbage import collect_seldom

collect_seldom()

# The tests start hundreds of processes, and each would compile the project again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# No test may reach a real model, or pick up a key from the person who runs it.
for name in [name for name in os.environ if name.startswith(("OPENAI_", "ANTHROPIC_", "TWENTYFOLD_KEY"))]:
    del os.environ[name]

# Tests that run side by side can starve each other of CPU, which must not be taken for a suspended run.
os.environ["TWENTYFOLD_PAUSE_SECONDS"] = "60"

# A shell's background job ignores SIGINT, and so would the runs that the tests interrupt.
if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    """The longest tests go first, so that none is left running alone at the end."""
    items.sort(key=lambda item: item.path.name not in ("test_resuming.py", "test_ray.py"))


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


class Said:
    def __init__(self, code, out, err):
        self.code, self.out, self.err = code, out, err

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def command(monkeypatch, capsys):
    """The real command line, in this process: these tests run it too often to start Python each time."""

    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["twentyfold", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Said(stopped.value.code, *capsys.readouterr())

    return run_command
