"""Writing telecom or banking_knowledge as a folder that `--domain` loads, with the user's tau2 behind it."""

import os
import shutil
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from twentyfold_core.errors import DomainBug, InputError, unknown
from twentyfold_core.task import Task
from twentyfold_servers.files.documents import FileValueError
from twentyfold_servers.files.settings_files import read_toml
from twentyfold_servers.importing.files import parsed, shaped, text_of, written_whole
from twentyfold_servers.importing.manifests import interpreter_at, toml_lines
from twentyfold_servers.python.domain import PythonBackend
from twentyfold_tau.library import adapter
from twentyfold_tau.library.tasks import converted, seed_of
from twentyfold_tau.source import TauTask
from twentyfold_tau.tasks import write_task


@dataclass(frozen=True)
class _Facts:
    """What we know of one of tau2's domains."""

    now: str
    """The time that its tools keep."""
    bases: set[str]
    """The parts of a reward whose agreement with tau2's evaluator is known."""


DOMAINS = {
    "telecom": _Facts("2025-02-25T12:08:00", {"ENV_ASSERTION", "ACTION", "COMMUNICATE", "NL_ASSERTION"}),
    "banking_knowledge": _Facts("2025-11-14T03:40:00", {"DB", "ACTION", "COMMUNICATE", "NL_ASSERTION"}),
}
RETRIEVALS = ("bm25_grep", "bm25", "grep_only", "full_kb", "no_knowledge")
"""The first is the default. tau2's others need a hosted model, a shell, or a policy for each task."""

_MANIFEST = """\
# Written by `twentyfold import tau`. The policy and the tasks beside it are tau-bench's, under its licence.
name = "{name}"
backend = "adapter.py:Tau2"
{python}
now = {now}
check_arguments = false
known_flaws = [
    "nothing", "no_work", "hand_off", "dropped", "doubled", "look_alike", "changed", "extra", "reordered", "reworded",
    "refusals", "sources",
]

[options]
{options}

[options.columns]
{columns}
"""


def import_library_domain(
    source: Path, folder: Path, python: str | None, solo: bool, split: str | None, retrieval: str | None
) -> tuple[str, int]:
    """`source` is resolved, and named as one of `DOMAINS`. Returns our name for it and its number of tasks."""
    if source.parts[-3:-1] != ("tau2", "domains"):
        raise InputError(f"tau2 reads {source.name} only from a folder DATA/tau2/domains/{source.name}, not {source}.")
    if source.name == "telecom":
        if retrieval:
            raise InputError("--retrieval is for banking_knowledge.")
        tasks = _telecom_tasks(source, split or "base")
    else:
        if solo or split:
            raise InputError("--solo and --split are for telecom.")
        retrieval = retrieval or RETRIEVALS[0]
        if retrieval not in RETRIEVALS:
            raise InputError(f"--retrieval {retrieval} is not one of those that run offline: {', '.join(RETRIEVALS)}.")
        tasks = _banking_tasks(source)
    _require_supported([task for task, _ in tasks], source)
    name, python = f"tau-{source.name}{'-solo' * solo}", _interpreter(python, source)
    options = {"source": str(source), "solo": solo, "retrieval": retrieval or "", "code": ""}
    with written_whole(folder) as draft:
        shutil.copyfile(adapter.__file__, draft / "adapter.py")
        # The adapter fills it in.
        (draft / "policy.md").touch()
        manifest = draft / "domain.toml"

        def write_manifest(columns: dict[str, list[str]]) -> None:
            fields = {"name": name, "python": toml_lines({"python": python}), "now": DOMAINS[source.name].now}
            text = _MANIFEST.format(**fields, options=toml_lines(options), columns=toml_lines(columns))
            manifest.write_bytes(text.encode())

        write_manifest({})
        ours, options["code"] = _convert(manifest, tasks, solo)
        # Banking's records have no fixed fields. Those that the tasks use get columns, for findings to name.
        columns = _fields_without_columns(ours)
        write_manifest(columns)
        if columns:
            ours, _ = _convert(manifest, tasks, solo)
        for task in ours:
            write_task(task, draft)
    return name, len(ours)


def _read(path: Path) -> Any:
    return parsed(text_of(path), path)


def _telecom_tasks(source: Path, split: str) -> list[tuple[TauTask, list[str]]]:
    """The tasks of one split, each with the names of all the splits that hold it."""
    splits = shaped(_read(source / "split_tasks.json"), dict[str, set[str]], source / "split_tasks.json")
    if split not in splits:
        raise InputError(f"--split: {unknown('split', split, splits, always_list=True)}")
    tasks = shaped(_read(source / "tasks.json"), list[TauTask], source / "tasks.json")
    chosen = [task for task in tasks if task.id in splits[split]]
    return [(task, [name for name, ids in splits.items() if task.id in ids]) for task in chosen]


def _banking_tasks(source: Path) -> list[tuple[TauTask, list[str]]]:
    """As tau2 does, from tasks/ and not from the tasks.json beside it."""
    return [(shaped(_read(path), TauTask, path), []) for path in sorted(source.glob("tasks/task_*.json"))]


def _require_supported(tasks: list[TauTask], source: Path) -> None:
    """Refuse a task whose verdict would not be tau2's."""
    if not tasks:
        raise InputError(f"{source} holds no tasks.")
    for task in tasks:
        if (task.initial_state or {}).get("message_history"):
            raise InputError(f"{source}, task {task.id}: a task with a message_history cannot be imported.")
        for basis in sorted(set(task.evaluation_criteria.reward_basis) - DOMAINS[source.name].bases):
            raise InputError(f"{source}, task {task.id}: {source.name} cannot be graded by {basis} here.")


def _interpreter(python: str | None, source: Path) -> str:
    """The one that was given, or else the checkout's own."""
    found = interpreter_at(python or source.parents[2].parent / ".venv/bin/python")
    if found is None:
        problem = f"--python {python} is not a program." if python else f"{source.name} runs on your own tau2."
        raise InputError(f"{problem} Give --python the interpreter that has it, such as tau2-bench/.venv/bin/python.")
    return found


def _convert(manifest: Path, tasks: list[tuple[TauTask, list[str]]], solo: bool) -> tuple[list[Task], str]:
    """Our tasks, and the fingerprint of the tau2 that played their gold actions."""
    try:
        domain = PythonBackend(manifest, read_toml(manifest))
    except FileValueError as error:
        # Without the manifest's path, which is in a folder that is about to go.
        raise InputError(str(error).replace(f"{manifest.parent}{os.sep}", "")) from None
    ours = []
    with closing(domain):
        seed = seed_of(domain)
        for task, tags in tasks:
            try:
                ours.append(converted(task, tags, domain, seed, solo=solo))
            except (InputError, DomainBug) as error:
                raise InputError(f"Task {task.id}: {error}") from None
    return ours, domain.about["code"]


def _fields_without_columns(tasks: Iterable[Task]) -> dict[str, list[str]]:
    fields: dict[str, dict[str, Any]] = {}
    for task in tasks:
        rows = [(table, row) for table, rows in task.rows.items() for row in rows]
        for table, row in [*rows, *((effect.table, effect.values) for effect in task.expect.effects)]:
            if row.get(adapter.OTHER):
                fields.setdefault(table, {}).update(row[adapter.OTHER])
    return {table: list(names) for table, names in fields.items()}
