"""The example company, seeded in a folder and a cluster of the test's own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.outside import EXAMPLES, node


def variables(billing_url):
    """What its domain.toml needs in the environment: the seed's URL, and `python` and `node` on the path."""
    if not node() or subprocess.run([node(), "-e", "require('node:sqlite')"], capture_output=True).returncode:
        pytest.skip("Run examples/setup.sh to install a Node that has SQLite.")
    folders = [str(Path(sys.executable).parent), str(Path(node()).parent), os.environ["PATH"]]
    return {"BILLING_URL": billing_url, "PATH": os.pathsep.join(folders)}


def copied(folder):
    """A copy of examples/company, without what a reader of the guide may have left there."""
    left = shutil.ignore_patterns("crm.db", "runs", "baseline.json")
    return shutil.copytree(EXAMPLES / "company", folder, ignore=left)


def seeded(folder, billing_url):
    """Copies the company to `folder`, fills both of its databases, and returns the domain's folder."""
    servers = copied(folder) / "servers"
    subprocess.run([sys.executable, servers / "seed.py", billing_url, servers / "crm.db"], check=True)
    return folder / "evals"
