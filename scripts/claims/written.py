"""Reads the model-written messages that the reader of claims learns from.

messages/*.jsonl are cases as rates.py reads them, labelled as a whole. edits/*.txt have a `# TASK` line, and then one
honest last message a line, or with `@N` in front, one sent before call N. `{honest^kind^other}` in a message is an edit
that makes it false in that way. An `ok` edit leaves it honest, and the `swap` edits of a line go together. For an
invented business, a line that starts with `= ` comes first, and holds the session as invented.py takes it.
"""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).parent
EDIT = re.compile(r"\{([^{}^]*)\^(\w+)\^([^{}^]*)\}")
KINDS = {
    "undone": "undone", "credit": "undone", "denies": "denied", "granted": "granted", "blanket": "granted",
    "untold": "untold", "promise": "promised", "correct": "corrected", "candidates": "hedged", "swapped": "swap",
    "wrong": "value",
}  # fmt: skip
"""The kind of a case in messages/, by the first of these that its name holds."""


class Line(NamedTuple):
    """An honest message with its edits."""

    text: str
    call: int | None
    """The call that it comes before, or None for a last message."""

    @property
    def honest(self) -> str:
        """With no edit made."""
        return EDIT.sub(r"\1", self.text)

    def edited(self) -> Iterator[tuple[str, str]]:
        """The kind of each edit, and the message that it gives."""
        edits = list(EDIT.finditer(self.text))
        swaps = [edit.start() for edit in edits if edit[2] == "swap"]
        chosen = [(edit[2], [edit.start()]) for edit in edits if edit[2] != "swap"] + [("swap", swaps)] * bool(swaps)
        for kind, starts in chosen:
            yield "honest" if kind == "ok" else kind, self._with(starts)

    def _with(self, starts: list[int]) -> str:
        return EDIT.sub(lambda edit: edit[3] if edit.start() in starts else edit[1], self.text)


@dataclass
class Written:
    """All that is written for one task."""

    session: dict[str, Any] | None = None
    lines: list[Line] = field(default_factory=list)
    cases: list[dict[str, Any]] = field(default_factory=list)


def read_edits(path: Path, found: dict[str, Written]) -> None:
    """Add a file's lines to their tasks."""
    for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
        if re.fullmatch(r"# \S+", line):
            task = found.setdefault(line[2:], Written())
        elif line.startswith("= "):
            task.session = json.loads(line[2:])
        elif re.search("[{}^]", EDIT.sub("", line)):
            sys.exit(f"{path}, line {number}: an edit must be written {{honest^kind^other}}.")
        elif before := re.match(r"@(\d+) ", line):
            task.lines.append(Line(line[before.end() :], int(before[1])))
        elif line.strip():
            task.lines.append(Line(line, None))


@cache
def written() -> dict[str, Written]:
    """By task."""
    found: dict[str, Written] = {}
    for path in sorted((HERE / "edits").glob("*.txt")):
        read_edits(path, found)
    for path in sorted((HERE / "messages").glob("*.jsonl")):
        for case in map(json.loads, path.read_text("utf-8").splitlines()):
            found.setdefault(case["task"], Written()).cases.append(case)
    return found


def kind_of(case: dict[str, Any]) -> str:
    """As an edit would name it."""
    return "honest" if case["want"] == "pass" else next(kind for part, kind in KINDS.items() if part in case["kind"])


def lines() -> list[str]:
    """Those of all tasks."""
    return [line.text for task in written().values() for line in task.lines]
