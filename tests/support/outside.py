"""What examples/setup.sh installs. Each function skips its test if that has not been run."""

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


def _installed(marker):
    if not marker.exists():
        pytest.skip("Run examples/setup.sh to install what this needs.")
    return marker
