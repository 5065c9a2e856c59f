"""What an author declares of a domain. Nothing here opens a database or reads a task."""

import copy
import inspect
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar, overload

from twentyfold_core.errors import InputError
from twentyfold_core.rules import Deed, Housekeeping, Prerequisite, Private
from twentyfold_core.task import CONFIRM
from twentyfold_servers.kit.columns import Model
from twentyfold_servers.kit.forks import Invariant
from twentyfold_servers.kit.tools import Tool

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Scenario:
    """One kind of request: a function that writes a task for each of its variants."""

    name: str
    write: Callable[..., None]
    variants: Sequence[Any]
    tags: Sequence[str]
    twins: int = 1
    same_opening: Sequence[Sequence[int]] = ()


class Declarations:
    """A domain's models, texts, tools, invariants and scenarios, with the decorators that add to them."""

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
        self.seed_writer: Callable[..., None] | None = None
        self.first_clock = now
        self._housekeeping = list(housekeeping)
        self._rename_ids = rename_ids
        self._conduct: list[Prerequisite | Private] = []
        self._verified_by: list[str] = []
        self._clerical: list[str] = []
        self._deeds: list[Deed] = []
        self._refusals: list[str] = []

    def _inherit(self, base: "Declarations") -> None:
        """Start from what `base` declares, but for its seed function and scenarios. A new declaration belongs here."""
        self.policy = f"{base.policy}\n\n{self.policy}"
        self.topics = {**base.topics, **self.topics}
        self.articles = {**base.articles, **self.articles}
        self.metadata = [*base.metadata, *self.metadata]
        self.functions = {name: copy.copy(tool) for name, tool in base.functions.items()}
        self.unlisted = dict(base.unlisted)
        for tool in self.functions.values():
            tool.articles = self.articles
        self.user_tools, self.world_functions = dict(base.user_tools), list(base.world_functions)
        self.invariants = list(base.invariants)
        self._conduct = list(base._conduct)
        self._inherited = set(base.functions)
        self._housekeeping = [*base._housekeeping, *self._housekeeping]
        self._rename_ids = base._rename_ids
        self._deeds, self._refusals = list(base._deeds), list(base._refusals)
        self._verified_by, self._clerical = list(base._verified_by), list(base._clerical)

    @overload
    def tool(self, function: F, /) -> F: ...
    @overload
    def tool(self, /, *, read_only: bool = False, verifies: bool = False) -> Callable[[F], F]: ...
    def tool(self, function: F | None = None, /, *, read_only: bool = False, verifies: bool = False) -> Any:
        """Serve a function as a tool. Its first parameter is the Context, and its docstring is what the model reads.

        `verifies` marks a tool whose success means that the user is who they say.
        """

        def register(function: F) -> F:
            tool = Tool(function, self.articles, read_only=read_only)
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
        tool = Tool(function, self.articles, read_only=False)
        self._inherited.discard(tool.name)
        self._claim(tool.name)
        self.unlisted[tool.name] = tool
        return tool.name

    def _claim(self, name: str) -> None:
        if name in self._inherited:
            self._inherited.remove(name)
        elif name in self.functions or name in self.unlisted:
            raise InputError(f"The domain {self.name} has two tools named {name}.")

    def claims(self, *deeds: Deed, refusals: str | None = None) -> None:
        """Declare what an agent may say that it did, so that what it tells the user is held against its calls.

        `refusals` is the `table.column` in which it records what it turned down. The user must be told of that.
        """
        self._deeds += deeds
        self._refusals += [refusals] if refusals else []

    def invariant(self, function: F) -> F:
        """Declare what must hold of the seed and of every expected state. The function yields each breach."""
        self.invariants.append(function)
        return function

    def conduct(self, *declared: Prerequisite | Private) -> None:
        """Declare the steps that the policy puts before a write, and the fields that it keeps from a caller."""
        self._conduct += declared

    def seed(self, function: F) -> F:
        """Declare the function that writes the seed rows into a World, for `twentyfold generate` to freeze."""
        self.seed_writer = function
        return function

    def scenario(
        self,
        *,
        variants: Sequence[Any],
        tags: Sequence[str] = (),
        twins: int = 1,
        same_opening: Sequence[Sequence[int]] = (),
    ) -> Callable[[F], F]:
        """Declare a function of a Story and a variant. Each variant becomes one task.

        With `twins=2`, each two variants in a row get the same random draws, and so the same people, ids and amounts.
        `same_opening` has groups of variants' numbers, from 1, that ask for the same thing. In fresh tasks each opens
        as the first of its group would on the same draws, so that only the records tell them apart.
        """
        if any(not 1 <= number <= len(variants) for group in same_opening for number in group):
            raise InputError(f"same_opening must number the variants from 1 to {len(variants)}.")
        if twins < 1 or len(variants) % twins:
            raise InputError(f"{len(variants)} variants cannot be split into sets of {twins} twins.")

        def register(function: F) -> F:
            name = function.__name__.strip("_").replace("_", "-")
            if name in self.scenarios:
                raise InputError(f"The domain {self.name} has two scenarios named {name}.")
            self.scenarios[name] = Scenario(name, function, variants, tags, twins, same_opening)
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


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig").strip()
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"Cannot read {path}: {error}") from error
