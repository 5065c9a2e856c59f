"""A domain written with the kit: models, typed tools, a policy and tasks."""

import copy
import inspect
import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, Self, TypeVar, overload

from twentyfold_core.base import Row
from twentyfold_core.errors import InputError
from twentyfold_core.rules import GradingRules, Housekeeping, Table
from twentyfold_core.task import CONFIRM, Task
from twentyfold_servers.backend import Backend, Fork, Seed, ToolSpec
from twentyfold_servers.kit.columns import Model, describe
from twentyfold_servers.kit.forks import Invariant, PooledFork
from twentyfold_servers.kit.seeds import build_seed, model_defaults
from twentyfold_servers.kit.tools import Tool
from twentyfold_servers.sqlite.pool import Pool
from twentyfold_servers.tasks.files import read_sources, read_tasks

if TYPE_CHECKING:
    from twentyfold_servers.scenarios.world import World

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Scenario:
    name: str
    write: Callable[..., None]
    variants: Sequence[Any]
    tags: Sequence[str]


class Domain(Backend):
    """Tables, seed rows, tools, a policy and tasks, served as one MCP server.

    `folder` (that of the calling file by default) holds policy.md, articles/ and migrations/. `data` (the same
    folder by default) holds seed/ and tasks/.
    `topics` gives the phrases that bring up each thing that the user can be asked about.
    """

    journal_is_all = True

    def __init__(
        self,
        name: str,
        *,
        models: type[Model],
        now: datetime,
        folder: Path | str | None = None,
        data: Path | str | None = None,
        policy: str | None = None,
        topics: Mapping[str, Sequence[str]] | None = None,
        housekeeping: Iterable[Housekeeping] = (),
        rename_ids: bool = True,
    ) -> None:
        self.name = name
        self.folder = Path(sys._getframe(1).f_globals.get("__file__", "_")).parent if folder is None else Path(folder)
        self.data = Path(data or self.folder)
        self._may_be_unfrozen = data is None
        self.topics: dict[str, Sequence[str]] = dict(topics or {})
        self.articles = {path.stem: _text(path) for path in sorted(self.folder.glob("articles/*.md"))}
        self.policy = _text(self.folder / "policy.md") if policy is None else policy
        self.metadata = [models.metadata]
        self.functions: dict[str, Tool] = {}
        self.unlisted: dict[str, Tool] = {}
        """The user's tools and the world's functions, which the agent cannot call."""
        self.user_tools: dict[str, str] = {}
        self.world_functions: list[str] = []
        self._inherited: set[str] = set()
        self.invariants: list[Invariant] = []
        self.scenarios: dict[str, Scenario] = {}
        self.seed_writer: Callable[[World], None] | None = None
        self.first_clock = now
        self._housekeeping = list(housekeeping)
        self._rename_ids = rename_ids
        self._verified_by: list[str] = []
        self._clerical: list[str] = []

    # For authors.

    @overload
    def tool(self, function: F, /) -> F: ...
    @overload
    def tool(self, /, *, read_only: bool = False, verifies: bool = False) -> Callable[[F], F]: ...
    def tool(self, function: F | None = None, /, *, read_only: bool = False, verifies: bool = False) -> Any:
        """Serve a function as a tool. Its first parameter is the Context, and its docstring is what the model reads.

        `verifies` marks a tool whose success means that the user is who they say.
        """

        def register(function: F) -> F:
            tool = Tool(function, read_only=read_only)
            self._claim(tool.name)
            self.functions[tool.name] = tool
            if verifies:
                self._verified_by.append(tool.name)
            return function

        return register if function is None else register(function)

    def user_tool(self, *phrases: str) -> Callable[[F], F]:
        """Give the user a tool that the agent lacks: a function of `(ctx, person_id)` that returns what they then say.

        Its name becomes a topic. The user runs it when `ask_user` names that, or asks for it in one of the phrases.
        """

        def register(function: F) -> F:
            name = self._unlist(function)
            if name in self.topics or name == CONFIRM:
                raise InputError(f"The user tool {name} has the name of a topic of {self.name}. Rename one of them.")
            self.topics[name], self.user_tools[name] = phrases, inspect.getdoc(function) or ""
            return function

        return register

    def world(self, function: F) -> F:
        """Declare a function of the Context that does whatever has fallen due. It runs each time the clock moves."""
        self.world_functions.append(self._unlist(function))
        return function

    def _unlist(self, function: Callable[..., Any]) -> str:
        tool = Tool(function, read_only=False)
        self._inherited.discard(tool.name)
        self._claim(tool.name)
        self.unlisted[tool.name] = tool
        return tool.name

    def _claim(self, name: str) -> None:
        if name in self._inherited:
            self._inherited.remove(name)
        elif name in self.functions or name in self.unlisted:
            raise InputError(f"The domain {self.name} has two tools named {name}.")

    def invariant(self, function: F) -> F:
        """Declare what must hold of the seed and of every expected state. The function yields each breach."""
        self.invariants.append(function)
        return function

    def seed(self, function: F) -> F:
        """Declare the function that writes the seed rows into a World, for `twentyfold generate` to freeze."""
        self.seed_writer = function
        return function

    def scenario(self, *, variants: Sequence[Any], tags: Sequence[str] = ()) -> Callable[[F], F]:
        """Declare a function of a Story and a variant. Each variant becomes one task."""

        def register(function: F) -> F:
            name = function.__name__.strip("_").replace("_", "-")
            if name in self.scenarios:
                raise InputError(f"The domain {self.name} has two scenarios named {name}.")
            self.scenarios[name] = Scenario(name, function, variants, tags)
            return function

        return register

    def include(
        self, models: type[Model], *, housekeeping: Iterable[Housekeeping] = (), clerical: Iterable[str] = ()
    ) -> None:
        """Add the tables of a system that several domains share. `clerical` names systems that are ticket upkeep."""
        if models.metadata not in self.metadata:
            self.metadata.append(models.metadata)
        self._housekeeping += housekeeping
        self._clerical += clerical

    def extended(
        self,
        name: str,
        *,
        models: type[Model],
        folder: Path | str,
        data: Path | str | None = None,
        topics: Mapping[str, Sequence[str]] | None = None,
        housekeeping: Iterable[Housekeeping] = (),
    ) -> "Domain":
        """A new domain on this one's seed, with more tables and tools. A tool with an old name replaces the old one.

        The policy.md in `folder` follows this domain's policy. This domain and its tasks stay as they are.
        """
        from twentyfold_servers.kit.derived import Extended

        return Extended(self, name, models, folder=folder, data=data, topics=topics, housekeeping=housekeeping)

    @staticmethod
    def joining(
        name: str, parts: Sequence["Domain"], *, now: datetime, folder: Path | str, data: Path | str | None = None
    ) -> "Domain":
        """A new domain whose sessions fork every part's database. The tool `x` of the part `hr` becomes `hr_x`.

        The policy.md in `folder` comes before the parts' policies.
        """
        from twentyfold_servers.kit.derived import Joined

        return Joined(parts, name, now=now, folder=folder, data=data)

    def with_data(self, data: Path | str) -> Self:
        """The same models, tools and policy on other seed rows and tasks."""
        other = copy.copy(self)
        other.data, other._may_be_unfrozen = Path(data), False
        for name in list(vars(other)):
            if isinstance(getattr(type(self), name, None), cached_property):
                del vars(other)[name]
        return other

    # For the proxy.

    @cached_property
    def now(self) -> datetime:
        suite = self.data / "suite.json"
        return datetime.fromisoformat(json.loads(suite.read_bytes())["now"]) if suite.exists() else self.first_clock

    @cached_property
    def tools(self) -> Mapping[str, ToolSpec]:
        return {name: tool.spec for name, tool in self.functions.items()}

    @cached_property
    def tables(self) -> dict[str, Table]:
        """Parents before children."""
        ordered = [table for models in self.metadata for table in models.sorted_tables]
        if twice := {table.name for table in ordered if sum(other.name == table.name for other in ordered) > 1}:
            raise InputError(f"The domain {self.name} has two tables named {min(twice)}.")
        return describe(ordered, rename_ids=self._rename_ids)

    @cached_property
    def rules(self) -> GradingRules:
        return GradingRules(
            databases={self.name: self.tables},
            housekeeping=self._housekeeping,
            verified_by=self._verified_by,
            clerical=self._clerical,
            sources=read_sources(self.data / "tasks"),
        )

    @cached_property
    def defaults(self) -> Mapping[str, Row]:
        return model_defaults(self.metadata)

    @property
    def _unfrozen(self) -> bool:
        """Until `generate` has frozen them, the seed function and the scenarios run each time the domain loads."""
        return self._may_be_unfrozen and not (self.data / "suite.json").exists()

    @cached_property
    def seeds(self) -> Mapping[str, Seed]:
        if self._unfrozen and self.seed_writer is not None:
            from twentyfold_servers.scenarios.generate import unfrozen_seed

            return {self.name: unfrozen_seed(self)}
        return {self.name: build_seed(self.data / "seed", self.folder / "migrations", self.metadata, self.tables)}

    @cached_property
    def tasks(self) -> Mapping[str, Task]:
        written = read_tasks(self.data / "tasks", self)
        if not (self._unfrozen and self.scenarios):
            return written
        from twentyfold_servers.scenarios.generate import unfrozen_tasks

        return {**unfrozen_tasks(self), **written}

    @cached_property
    def pool(self) -> Pool:
        return Pool(self.name, self.tables, self.seeds[self.name].path.read_bytes())

    def fork(self, task: Task) -> Fork:
        return PooledFork(self.pool, self.functions | self.unlisted, self.invariants, self.starting_changes(task))

    # For `generate`.

    def clock_for(self, seed: int) -> datetime:
        # Whole weeks, so that the day of the week stays.
        return self.first_clock + timedelta(weeks=Random(seed).randint(1, 4) if seed else 0)

    @property
    def pools(self) -> Mapping[str, Pool]:
        """By database."""
        return {self.name: self.pool}

    def home_of(self, tool: str) -> str:
        """The database that a tool works on."""
        return self.name


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig").strip()
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"Cannot read {path}: {error}") from error
