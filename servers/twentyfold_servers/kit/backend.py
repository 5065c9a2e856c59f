"""Serving what an author has declared: its tools, its grading rules, its seed and forks of it."""

import copy
import json
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Self

from twentyfold_core.base import Row
from twentyfold_core.errors import InputError
from twentyfold_core.rules import GradingRules, Table
from twentyfold_core.task import Task
from twentyfold_servers.backend import Backend, Fork, Seed, ToolSpec, check_claims
from twentyfold_servers.conduct import checked
from twentyfold_servers.kit.columns import describe
from twentyfold_servers.kit.declarations import Declarations
from twentyfold_servers.kit.forks import PooledFork
from twentyfold_servers.kit.seeds import build_seed, model_defaults
from twentyfold_servers.kit.tools import Tool
from twentyfold_servers.sqlite.pool import Pool
from twentyfold_servers.sqlite.selecting import select_from_seed
from twentyfold_servers.tasks.files import read_sources, read_tasks


class KitBackend(Declarations, Backend):  # type: ignore[misc]  # Backend only reads what Declarations fills.
    """The backend that a set of declarations makes, on the seed rows and tasks in `data`."""

    def with_data(self, data: Path | str) -> Self:
        """The same models, tools and policy on other seed rows and tasks."""
        other = copy.copy(self)
        other.data, other._may_be_unfrozen = Path(data), False
        for name in list(vars(other)):
            if isinstance(getattr(type(self), name, None), cached_property):
                del vars(other)[name]
        return other

    def renamed(self, name: str) -> Self:
        """The same domain and seed, with another name for it and its database."""
        other = self.with_data(self.data)
        other.name, other.seeds = name, {name: self.seeds[self.name]}
        return other

    @cached_property
    def now(self) -> datetime:
        suite = self.data / "suite.json"
        return datetime.fromisoformat(json.loads(suite.read_bytes())["now"]) if suite.exists() else self.first_clock

    @cached_property
    def draw(self) -> int:
        suite = self.data / "suite.json"
        return int(json.loads(suite.read_bytes()).get("seed", 0)) if suite.exists() else 0

    @cached_property
    def tools(self) -> Mapping[str, ToolSpec]:
        return {name: tool.spec for name, tool in self.functions.items()}

    @cached_property
    def tables(self) -> dict[str, Table]:
        """The tables as the grader knows them, parents before children."""
        ordered = [table for models in self.metadata for table in models.sorted_tables]
        if twice := {table.name for table in ordered if sum(other.name == table.name for other in ordered) > 1}:
            raise InputError(f"The domain {self.name} has two tables named {min(twice)}.")
        return describe(ordered, rename_ids=self._rename_ids)

    @cached_property
    def rules(self) -> GradingRules:
        tools = self.functions
        prerequisites, private = checked(self._conduct, tools, lambda name: tools[name].spec, self._verified_by)
        check_claims(self._deeds, self._refusals, self.functions, self.tables)
        return GradingRules(
            databases={self.name: self.tables},
            housekeeping=self._housekeeping,
            verified_by=self._verified_by,
            clerical=self._clerical,
            prerequisites=prerequisites,
            private=private,
            deeds=self._deeds,
            refusals=self._refusals,
            policy=self.policy if self._deeds else "",
            sources=read_sources(self.data / "tasks"),
        )

    @cached_property
    def defaults(self) -> Mapping[str, Row]:
        return model_defaults(self.metadata)

    @cached_property
    def seeds(self) -> Mapping[str, Seed]:
        return {self.name: self._build_seed()}

    def _build_seed(self) -> Seed:
        return build_seed(self.data / "seed", self.folder / "migrations", self.metadata, self.tables)

    @cached_property
    def tasks(self) -> Mapping[str, Task]:
        return self._load_tasks()

    @property
    def tasks_folder(self) -> Path:
        return self.data / "tasks"

    def _load_tasks(self) -> dict[str, Task]:
        return read_tasks(self.tasks_folder, self)

    @cached_property
    def pool(self) -> Pool:
        """The in-memory copies of the seed, which forks borrow."""
        return Pool(self.name, self.tables, self.seeds[self.name].path.read_bytes())

    @cached_property
    def journal_is_all(self) -> bool:
        with closing(sqlite3.connect(self.seeds[self.name].path)) as db:
            found = db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'")
            return {name for (name,) in found} <= {*self.tables, "alembic_version"}

    def query_seed(self, sql: str, database: str) -> list[Row]:
        return select_from_seed(self.seeds[database].path, self.tables, sql)

    def fork(self, task: Task) -> Fork:
        return self.fork_with(task, {})

    def fork_with(self, task: Task, tools: Mapping[str, Tool]) -> Fork:
        """A fork that can run these tools too."""
        functions = {**self.functions, **self.unlisted, **tools}
        return PooledFork(self.pool, functions, self.invariants, self.starting_changes(task))

    def clock_for(self, seed: int) -> datetime:
        """The clock of the suite that `generate` makes from this seed number."""
        # Whole weeks, so that the day of the week stays.
        return self.first_clock + timedelta(weeks=Random(seed).randint(1, 4) if seed else 0)

    @property
    def pools(self) -> Mapping[str, Pool]:
        """The pool of each database that a scenario can write to."""
        return {self.name: self.pool}

    def home_of(self, tool: str) -> str:
        """The database that a tool works on."""
        return self.name
