"""A user's Python back end as a domain."""

import copy
import sys
import threading
import weakref
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.protocols import Validator

from twentyfold_core.base import Row
from twentyfold_core.errors import DomainBug, InputError, unknown
from twentyfold_core.rules import GradingRules
from twentyfold_core.task import Task
from twentyfold_core.whole_files import replacing
from twentyfold_servers.backend import Backend, Fork, Seed, ToolSpec
from twentyfold_servers.files.documents import MAX_YAML_BYTES, FileValueError, read_text, reading
from twentyfold_servers.python.description import Description, read_description
from twentyfold_servers.python.fork import PythonFork, Source
from twentyfold_servers.python.host import Child, Host
from twentyfold_servers.python.settings import Settings, read_settings
from twentyfold_servers.sqlite.selecting import select_from_seed
from twentyfold_servers.tasks.files import read_sources, read_tasks

SAVED = ".twentyfold-backend.json"
"""The back end's last description, beside domain.toml, for a regrade where its interpreter is absent."""


class _Hosting:
    """Keeps one host running. If it dies, the next session starts another."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._lock = settings, threading.Lock()
        self._host: Host | None = None
        self._first: dict[str, Any] | None = None

    def host(self) -> Host:
        """Raises DomainBug."""
        with self._lock:
            if self._host is None or not self._host.is_running:
                self.close()
                self._host = Host(self._settings)
                self._first = self._first or self._host.description
            if self._host.description != self._first:
                raise DomainBug("The back end was started again, and its tools or its state were no longer the same.")
            return self._host

    def new_child(self) -> Child:
        """A process for one session."""
        return self.host().fork()

    def close(self) -> None:
        """End the host and its children."""
        if self._host:
            self._host.close()


class PythonBackend(Backend):
    """The backend for a domain.toml that names a `backend`."""

    replays_calls = True

    def __init__(self, path: Path, document: Any) -> None:
        """Starts the interpreter, and asks what the back end offers. Call it within `reading(path)`."""
        if sys.platform == "win32":
            raise FileValueError("a Python back end is forked for each session, which Windows cannot do. Use WSL.")
        settings = self._settings = read_settings(path, document)
        self.name, self.topics = settings.name, settings.topics
        self.evaluation_only, self.known_flaws = settings.evaluation_only, settings.known_flaws
        if not settings.policy.is_file():
            raise FileValueError(f"there is no {settings.policy}. It holds the rules that the agent is given.")
        with reading(settings.policy):
            self.policy = read_text(settings.policy, MAX_YAML_BYTES).strip()
        hosting = _Hosting(settings)
        self.close = weakref.finalize(self, hosting.close)
        """End the processes. It happens by itself at exit."""
        try:
            description = self._describe(hosting, path)
            self._seed = description.seed_file()
            self._tools, users = description.specs("agent"), description.specs("user")
            validators = _validators(self._tools) if settings.check_arguments else {}
        except DomainBug as bug:
            self.close()
            raise FileValueError(str(bug)) from None
        self.about = description.about
        self.user_tools = {name: tool.description for name, tool in users.items() if name in self.topics}
        self.model_user_tools = {name: tool for name, tool in users.items() if name not in self.topics}
        self._source = Source(self.name, description, {**self._tools, **users}, validators, hosting.new_child)
        self._whole = self

    def _describe(self, hosting: _Hosting, path: Path) -> Description:
        saved = self._settings.folder / SAVED
        try:
            host = hosting.host()
        except DomainBug as bug:
            self.unavailable = f"{path}: {bug}"
            with suppress(OSError, ValueError):
                return Description.model_validate_json(saved.read_bytes())
            raise
        description = read_description(host.description)
        text = description.stored().encode()
        # The folder may be read-only, and the copy is only a convenience.
        with suppress(OSError):
            if not saved.exists() or saved.read_bytes() != text:
                with replacing(saved) as partial:
                    partial.write_bytes(text)
        return description

    @property
    def now(self) -> datetime:
        return self._settings.now

    @property
    def tools(self) -> Mapping[str, ToolSpec]:
        return self._tools

    @cached_property
    def rules(self) -> GradingRules:
        sources = read_sources(self._settings.folder / "tasks")
        return GradingRules(databases={self.name: self._source.description.graded}, sources=sources)

    @property
    def seeds(self) -> Mapping[str, Seed]:
        return {self.name: self._seed}

    @property
    def tasks_folder(self) -> Path:
        return self._settings.folder / "tasks"

    @cached_property
    def tasks(self) -> Mapping[str, Task]:
        tasks = read_tasks(self.tasks_folder, self._whole)
        for task in tasks.values():
            for name in set(task.setup.tools or ()) - self._source.tools.keys():
                raise InputError(f"In the `setup` of the task {task.id}: {unknown('tool', name, self._source.tools)}")
            if task.expect.score and not self._source.description.scores:
                raise InputError(f"The task {task.id} expects a `score`, so {self._settings.factory} needs score().")
        return tasks

    def for_task(self, task: Task) -> "PythonBackend":
        whole, offered = self._whole, task.setup.tools
        if offered is None and not task.setup.policy:
            return whole
        # Worked out first, so that the copy shares them: a task's version is made of the whole domain's hashes.
        _ = whole.rules, whole._hashes
        own = copy.copy(whole)
        own.policy = f"{whole.policy}\n\n{task.setup.policy}".strip()
        if offered is not None:
            own._tools = {name: tool for name, tool in whole.tools.items() if name in offered}
            own.user_tools = {name: text for name, text in whole.user_tools.items() if name in offered}
            own.model_user_tools = {name: tool for name, tool in whole.model_user_tools.items() if name in offered}
        return own

    def query_seed(self, sql: str, database: str) -> list[Row]:
        return select_from_seed(self._seed.path, self.rules.databases[database], sql)

    def fork(self, task: Task) -> Fork:
        return PythonFork(self._source, task, task.now or self.now, self.starting_changes(task))


def _validators(tools: Mapping[str, ToolSpec]) -> dict[str, Validator]:
    validators: dict[str, Validator] = {}
    for name, tool in tools.items():
        try:
            Draft202012Validator.check_schema(tool.schema)
        except SchemaError as error:
            raise DomainBug(f"In tools(), the input_schema of {name}: {error.message}.") from None
        # A stray argument would crash a function that is called with **arguments, and the agent would be excused.
        validators[name] = Draft202012Validator({"additionalProperties": False, **tool.schema})
    return validators
