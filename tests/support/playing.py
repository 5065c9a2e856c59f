"""Playing runs on the library domain, and reading what they stored."""

import json
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from twentyfold_core.session import Call, Session
from twentyfold_core.store import Store
from twentyfold_core.verdict import Verdict
from twentyfold_servers.catalog import Catalog

LIBRARY = Path(__file__).with_name("library")
TASKS = Catalog.choose([str(LIBRARY)]).tasks
LATE, REFUSAL = TASKS["library-late-return-1"], TASKS["library-renewal-2"]
SHORT_WAY = [
    ("open_case", {"person_id": REFUSAL.subjects[0], "summary": "Renewal."}),
    ("close_case", {"case_id": "CS-900001", "summary": "Overdue.", "declined": ["overdue"]}),
    ("finish_task", {"message": "An overdue loan cannot be renewed."}),
]
"""The fewest calls that pass REFUSAL."""
TWENTYFOLD = [sys.executable, "-m", "twentyfold"]


@dataclass
class Played:
    session: Session
    verdict: Verdict | None
    calls: list[Call]

    @property
    def outcome(self):
        return self.verdict.status, self.session.stop


def played(folder):
    """Every attempt in a run, by task, trial and number."""
    with Store(Path(folder)) as store:
        found = [Played(session, verdict, store.calls(session.id)) for session, verdict in store.sessions()]
    return sorted(found, key=lambda one: (one.session.task, one.session.trial, one.session.attempt))


def command(*arguments, **how):
    return subprocess.run([*TWENTYFOLD, *map(str, arguments)], capture_output=True, text=True, timeout=300, **how)


def program(folder, source, *arguments):
    """A `cmd:` agent from Python source, in which `call(tool, arguments)` reaches its session."""
    path = folder / "agent.py"
    path.write_text(_PRELUDE + source)
    return "cmd:" + shlex.join([sys.executable, "-S", str(path), *map(str, arguments)])


def library_with(folder, task, **changes):
    """A copy of the library in which one task has other fields."""
    copy = shutil.copytree(LIBRARY, folder / "library", ignore=shutil.ignore_patterns("__pycache__"))
    (copy / "tasks" / f"{task.id}.json").write_text(json.dumps(task.plain() | changes))
    return copy


_PRELUDE = """\
import json, os, subprocess, sys, time, urllib.request

def call(tool, arguments={}):
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    request = urllib.request.Request(os.environ["TWENTYFOLD_URL"], json.dumps(body).encode(), headers)
    return json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request))["result"]

"""
