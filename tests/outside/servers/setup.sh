#!/bin/sh
# Installs the two third-party servers for tests/servers/outside, at pinned versions. Run examples/setup.sh first,
# for Node. Running it again does nothing unless a lock file has changed.
set -eu
cd "$(dirname "$0")"
root=$PWD/../../..

# mcp-server-sqlite needs mcp 1.x, so it cannot share our environment.
if ! cmp -s requirements.txt .venv/installed; then
    "$root/.venv/bin/uv" venv --quiet --allow-existing --python "$root/.venv/bin/python" .venv
    "$root/.venv/bin/uv" pip sync --quiet --compile-bytecode --python .venv/bin/python requirements.txt
    cp requirements.txt .venv/installed
fi

if ! cmp -s package-lock.json node_modules/.installed; then
    PATH=$root/examples/.node/bin:$PATH npm ci --silent --no-audit --no-fund --ignore-scripts
    cp package-lock.json node_modules/.installed
fi
