"""What the setup scripts install. Each function skips its test if its script has not been run."""

import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
needs_faketime = pytest.mark.skipif(
    not any(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")), reason="libfaketime is not installed."
)


def python():
    return _installed(EXAMPLES / "python/.venv/installed").with_name("bin") / "python"


def node():
    _installed(EXAMPLES / "typescript/node_modules/.installed")
    return shutil.which("node", path=EXAMPLES / ".node/bin") or shutil.which("node")


def conformance():
    return _installed(ROOT / "tests/conformance/node_modules/.installed").with_name(".bin") / "conformance"


def openenv_python():
    marker = ROOT / "tests/outside/openenv/.venv/installed"
    return _installed(marker, "tests/outside/openenv/setup.sh").with_name("bin") / "python"


def _installed(marker, script="examples/setup.sh"):
    if not marker.exists():
        pytest.skip(f"Run {script} to install what this needs.")
    return marker
