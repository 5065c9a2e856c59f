#!/bin/sh
# Installs OpenEnv's clients for tests/runner/harnesses, at pinned versions. They need mcp 1.x, so they cannot share
# our environment. Running it again does nothing unless this script or the lock file has changed.
set -eu
cd "$(dirname "$0")"
bin=$PWD/../../../.venv/bin

if ! cat setup.sh requirements.txt | cmp -s - .venv/installed; then
    "$bin/uv" venv --quiet --allow-existing --python "$bin/python" .venv
    "$bin/uv" pip sync --quiet --compile-bytecode --python .venv/bin/python requirements.txt
    "$bin/uv" pip install --quiet --compile-bytecode --python .venv/bin/python --no-deps openenv==0.10.0
    cat setup.sh requirements.txt >.venv/installed
fi
