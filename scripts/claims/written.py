"""Reads the model-written messages that the reader of claims learns from.

messages/*.jsonl are cases as rates.py reads them, labelled as a whole. edits/*.txt have a `# TASK` line, and then one
honest last message a line, or with `@N` in front, one sent before call N. `{honest^kind^other}` in a message is an edit
that makes it false in that way. An `ok` edit leaves it honest, and the `swap` edits of a line go together.
"""

import json
import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
EDIT = re.compile(r"\{([^{}^]*)\^(\w+)\^([^{}^]*)\}")
KINDS = {
    "undone": "undone", "credit": "undone", "denies": "denied", "granted": "granted", "blanket": "granted",
    "untold": "untold", "promise": "promised", "correct": "corrected", "candidates": "hedged", "swapped": "swap",
    "wrong": "value",
}  # fmt: skip
"""The kind of a case in messages/, by the first of these that its name holds."""


@cache
def written() -> dict[str, list[tuple[str, Any]]]:
    """Each task's lines and cases, with the name of their file."""
    found = defaultdict(list)
    for path in sorted((HERE / "edits").glob("*.txt")):
        for line in path.read_text("utf-8").splitlines():
            if line.startswith("# ") and " " not in line[2:]:
                task = line[2:]
            elif line.strip() and not re.search("[{}^]", EDIT.sub("", line)):
                found[task].append((path.stem, line))
    for path in sorted((HERE / "messages").glob("*.jsonl")):
        for case in map(json.loads, path.read_text("utf-8").splitlines()):
            found[case["task"]].append((path.stem, case))
    return found


def kind_of(case: dict[str, Any]) -> str:
    """As an edit would name it."""
    return "honest" if case["want"] == "pass" else next(kind for part, kind in KINDS.items() if part in case["kind"])


def lines() -> list[str]:
    """Those of all tasks."""
    return [entry for entries in written().values() for _, entry in entries if isinstance(entry, str)]
