"""docs/developing.md leads a newcomer to files that exist, and leaves no folder out."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FLOORS = re.findall(r"^## [^\n]*`(\w+/\w+)/`\n(.*?)(?=^## |\Z)", (ROOT / "docs/developing.md").read_text(), re.M | re.S)


def test_the_map_has_every_floor():
    assert {floor.split("/")[0] for floor, _ in FLOORS} == {
        "twentyfold",
        "runner",
        "proxy",
        "grader",
        "servers",
        "core",
    }


@pytest.mark.parametrize(("floor", "text"), FLOORS, ids=[floor for floor, _ in FLOORS])
def test_the_map_matches_the_code(floor, text):
    named = set(re.findall(r"`(\w[\w/]*(?:\.py|/))`", text))
    assert [path for path in named if not (ROOT / floor / path).exists()] == []
    folders = {f"{package.parent.name}/" for package in (ROOT / floor).glob("*/__init__.py")}
    assert folders <= named
