"""The frozen tasks and seed rows are what the scenarios write."""

import json

import pytest

from twentyfold_servers.discovery import installed, load
from twentyfold_servers.scenarios.generate import generate


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.json")}


@pytest.mark.parametrize("name", installed())
def test_regenerating_gives_the_same_bytes(name, tmp_path):
    (domain,) = load(name)
    frozen = files(domain.data)
    generate(domain, json.loads(frozen["suite.json"])["seed"], tmp_path / name)
    fresh = files(tmp_path / name)
    stale = sorted(path for path in frozen.keys() | fresh.keys() if frozen.get(path) != fresh.get(path))
    assert stale == [], f"Run `twentyfold generate --domain {name}`."
