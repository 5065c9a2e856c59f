"""The words that honest agents use of a tool or a field, such as "transfer" of one with "directory" in its name.

scripts/claims/learn_usage.py counts them. They go by the stems in a name, so they serve an author's tools too.
"""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Literal

USAGE = Path(__file__).with_name("weights") / "usage.json"


def said_of(subject: Literal["tools", "fields"], stems: Iterable[str]) -> set[str]:
    """The stems of the words that go with any of these stems of names."""
    table = _tables()[subject]
    return {word for stem in stems for word in table.get(stem, ())}


@cache
def _tables() -> dict[str, dict[str, list[str]]]:
    tables = json.loads(USAGE.read_text("utf-8"))
    return {subject: {stem: words.split() for stem, words in table.items()} for subject, table in tables.items()}
