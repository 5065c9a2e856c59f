"""Domains written into a temporary folder, and commands run in this process."""

import io
import re
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent
from unittest.mock import patch

import pytest

from twentyfold.cli import main
from twentyfold_grader.grading import grade
from twentyfold_proxy.live_session import LiveSession

DOCS = Path(__file__).parents[2] / "docs"


@dataclass
class Done:
    code: int
    out: str
    err: str


def command(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with (
        patch.object(sys, "argv", ["twentyfold", *map(str, arguments)]),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as stopped,
    ):
        main()
    return Done(stopped.value.code, out.getvalue(), err.getvalue())


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
    return path


def verdict(domain, task, steps):
    with LiveSession(domain, task) as play:
        for tool, arguments in steps:
            play.call(tool, arguments)
        return grade(task, domain.rules, play.calls)


def blocks(page):
    """Each fenced block of a page: the words after the fence, and its text."""
    found = re.findall(r"(?ms)^```(\S+)[ ]?([^\n]*)\n(.*?)^```$", (DOCS / page).read_text("utf-8"))
    assert found
    return found
