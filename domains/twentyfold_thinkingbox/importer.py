"""Writing a checkout of thinkingbox-data as a folder of domains that `--domain` loads."""

import json
import re
import shutil
import subprocess
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from twentyfold_core.errors import DomainBug, InputError
from twentyfold_core.processes import ProcessGroup
from twentyfold_servers.files.documents import reading
from twentyfold_servers.files.settings_files import read_toml
from twentyfold_servers.importing.files import written_whole
from twentyfold_servers.importing.manifests import interpreter_at, toml_lines
from twentyfold_servers.python.domain import PythonBackend
from twentyfold_thinkingbox import adapter, reader
from twentyfold_thinkingbox.names import DOMAINS
from twentyfold_thinkingbox.tasks import converted

_MANIFEST = """\
# Written by `twentyfold import thinkingbox`. The policy, articles and tasks are ThinkingBox's: see ../LICENSE.txt.
name = "tb-{name}"
backend = "adapter.py:ThinkingBox"
{python}
now = {now}
check_arguments = false
evaluation_only = true
known_flaws = ["nothing", "dropped", "doubled", "look_alike", "changed", "reordered", "reworded", "sources"]

# If your Typesense has a key other than ThinkingBox's default:
# [env]
# TYPESENSE_API_KEY = "${{TYPESENSE_API_KEY}}"

[options]
{options}
"""
_STORY_DATE = re.compile(r"Current Date[^\n]*?(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)Z")


def import_suite(checkout: Path, folder: Path, python: str, typesense: str | None, wall_clock: bool) -> dict[str, int]:
    """Returns each domain's number of tasks, by its name."""
    checkout = checkout.resolve()
    _require_checkout(checkout)
    found = interpreter_at(python)
    if found is None:
        raise InputError(
            f"--python {python} is not a program. Give ThinkingBox's, such as thinkingbox/.venv/bin/python."
        )
    python = found
    if typesense and not re.fullmatch(r"[\w.-]+:\d{1,5}", typesense):
        raise InputError(f"--typesense takes a host and a port, such as 127.0.0.1:8108, and not {typesense!r}.")
    shared = {"checkout": str(checkout), "commit": _commit(checkout), "code": adapter.fingerprint(str(checkout))}
    options = {**shared, "hold_clock": not wall_clock, "typesense": typesense or ""}
    counts = {}
    with written_whole(folder) as draft:
        suite = _read(checkout, python)
        shutil.copyfile(checkout / "LICENSE.txt", draft / "LICENSE.txt")
        for server, scenario in suite["scenarios"].items():
            if server not in DOMAINS:
                raise InputError(f"{checkout} has the scenario {server}, which version 1 of the benchmark lacks.")
            tasks = [task for task in suite["tasks"] if task["server"] == server]
            manifest = _write_domain(draft / DOMAINS[server], scenario, python, {**options, "server": server})
            _write_tasks(manifest, tasks)
            counts[f"tb-{DOMAINS[server]}"] = len(tasks)
    return counts


def _require_checkout(checkout: Path) -> None:
    for part in (reader.TEST_LIST, f"servers/{reader.PACKAGE}", "dataset/test_case", "LICENSE.txt"):
        if not (checkout / part).exists():
            raise InputError(
                f"{checkout} has no {part}. Give a checkout of thinkingbox-data (not of thinkingbox), at the tag "
                "thinkingbox-bench-v1.0 or later."
            )


def _commit(checkout: Path) -> str:
    """The checkout's commit, marked if its files differ from it. A downloaded archive has none."""
    if (checkout / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            command = ["git", "-C", str(checkout), "describe", "--always", "--abbrev=12", "--dirty", "--exclude=*"]
            return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    return "unknown"


def _read(checkout: Path, python: str) -> Any:
    with tempfile.TemporaryDirectory() as scratch:
        output, log = Path(scratch, "suite.json"), Path(scratch, "log")
        try:
            with log.open("wb") as stream:
                # -E, since a PYTHONPATH would lead it to packages that the back end will not see.
                command = [python, "-E", reader.__file__, str(checkout), str(output)]
                group = ProcessGroup(command, stdin=subprocess.DEVNULL, stdout=stream, stderr=stream)
        except OSError as error:
            raise InputError(f"--python {python} cannot be started: {error.strerror}.") from None
        try:
            group.process.wait()
        finally:
            group.end()
        if not output.exists():
            said = log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise InputError(f"{python} could not read {checkout}. {said or 'It said nothing: is it a Python?'}")
        return json.loads(output.read_bytes())


def _write_domain(folder: Path, scenario: dict[str, Any], python: str, options: dict[str, Any]) -> Path:
    """Write all but the tasks, and return the path of domain.toml."""
    date = _STORY_DATE.search(scenario["policy"])
    if date is None:
        raise InputError(f"The instructions of {options['server']} give no current date, as those of version 1 do.")
    (folder / "tasks").mkdir(parents=True)
    shutil.copyfile(adapter.__file__, folder / "adapter.py")
    (folder / "policy.md").write_bytes(scenario["policy"].encode())
    (folder / adapter.ARTICLES).write_text(json.dumps(scenario["articles"], indent=1))
    lines = toml_lines({**options, "offered": scenario["tools"]})
    manifest = _MANIFEST.format(name=folder.name, python=toml_lines({"python": python}), now=date[1], options=lines)
    (folder / "domain.toml").write_bytes(manifest.encode())
    return folder / "domain.toml"


def _write_tasks(manifest: Path, tasks: list[dict[str, Any]]) -> None:
    with reading(manifest):
        domain = PythonBackend(manifest, read_toml(manifest))
    with closing(domain):
        for task in tasks:
            try:
                ours = converted(task, domain)
            except DomainBug as error:
                raise InputError(f"{task['source']}: {error}") from None
            path = manifest.with_name("tasks") / f"{ours.id}.json"
            if path.exists():
                raise InputError(f"{task['source']} would have the id {ours.id}, which another task has.")
            path.write_bytes(f"{ours.model_dump_json(exclude_defaults=True, indent=1)}\n".encode())
