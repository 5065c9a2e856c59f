"""Domains made from other domains, which stay as they are."""

import os
import secrets
import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any

from twentyfold_core.base import Row, digest
from twentyfold_core.errors import InputError
from twentyfold_core.folders import cache_folder
from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Change
from twentyfold_core.task import Task
from twentyfold_servers.backend import Fork, Outcome, Seed, ToolSpec
from twentyfold_servers.kit.columns import Model
from twentyfold_servers.kit.domain import Domain
from twentyfold_servers.kit.forks import PooledFork
from twentyfold_servers.kit.seeds import build_seed
from twentyfold_servers.sqlite.pool import Pool
from twentyfold_servers.tasks.files import read_sources


class Extended(Domain):
    """The base's seed, tools and policy, with more of each and tasks of its own. Its own tables start empty."""

    def __init__(self, base: Domain, name: str, models: type[Model], **settings: Any) -> None:
        super().__init__(name, models=models, now=base.now, **settings)
        if isinstance(base, Joined):
            raise InputError(f"{base.name} joins domains, so it cannot be extended. Extend its parts, then join them.")
        self._base = base
        self.policy = f"{base.policy}\n\n{self.policy}"
        self.topics = {**base.topics, **self.topics}
        self.articles = base.articles
        self.metadata = [*base.metadata, models.metadata]
        self.functions, self.unlisted = dict(base.functions), dict(base.unlisted)
        self.user_tools, self.world_functions = dict(base.user_tools), list(base.world_functions)
        self.invariants = list(base.invariants)
        self._inherited = set(base.functions)
        self._housekeeping[:0], self._rename_ids = base._housekeeping, base._rename_ids
        self._verified_by, self._clerical = list(base._verified_by), list(base._clerical)

    def clock_for(self, seed: int) -> datetime:
        return self.first_clock  # The base's rows are frozen at its clock.

    @cached_property
    def seeds(self) -> Mapping[str, Seed]:
        below = self._base.seeds[self._base.name]
        own = [models for models in self.metadata if models not in self._base.metadata]
        tables = {name: table for name, table in self.tables.items() if name not in self._base.tables}
        empty = build_seed(None, self.folder / "migrations", own, tables)
        path = cache_folder() / f"{digest(below.path.name, empty.path.name)}.db"
        if not path.exists():
            with closing(sqlite3.connect(":memory:")) as db, closing(sqlite3.connect(":memory:")) as added:
                db.deserialize(below.path.read_bytes())
                added.deserialize(empty.path.read_bytes())
                schema = "SELECT sql FROM sqlite_master WHERE sql NOT NULL AND tbl_name != 'alembic_version'"
                db.executescript(";".join(sql for (sql,) in added.execute(schema)))
                partial = path.with_suffix(f".{secrets.token_hex(4)}.part")
                partial.write_bytes(db.serialize())
                os.replace(partial, path)
        return {self.name: Seed(digest(below.hash, empty.hash), path)}


class Joined(Domain):
    """Several domains behind one server. Each keeps its database, and its tools get its name as a prefix."""

    def __init__(self, parts: Sequence[Domain], name: str, **settings: Any) -> None:
        class NoTables(Model):
            pass

        super().__init__(name, models=NoTables, **settings)
        self._parts = {part.name: part for part in parts}
        if len(self._parts) < max(2, len(parts)) or any(isinstance(part, Joined) for part in parts):
            raise InputError(f"{name} must join two or more different domains, none of which is itself a join.")
        self.policy = "\n\n".join([self.policy, *(part.policy for part in parts)])
        self.articles = {f"{part.name} {key}": text for part in parts for key, text in part.articles.items()}
        self._homes: dict[str, str] = {}
        self.invariants = [rule for part in parts for rule in part.invariants]
        topics: dict[str, list[str]] = defaultdict(list)
        for part in parts:
            if part.user_tools:
                raise InputError(f"{part.name} cannot be joined: its user tools would not know whom they act for.")
            for ours, theirs in ((self.functions, part.functions), (self.unlisted, part.unlisted)):
                for tool in theirs:
                    ours[_prefixed(part, tool)] = theirs[tool]
                    self._homes[_prefixed(part, tool)] = part.name
            self.world_functions += [_prefixed(part, function) for function in part.world_functions]
            for topic, phrases in part.topics.items():
                topics[topic] += [phrase for phrase in phrases if phrase not in topics[topic]]
        self.topics = {**topics, **self.topics}

    def clock_for(self, seed: int) -> datetime:
        return self.first_clock  # The parts' rows are frozen.

    def home_of(self, tool: str) -> str:
        return self._homes.get(tool, self.rules.home)

    @property
    def pools(self) -> Mapping[str, Pool]:
        return {name: part.pool for name, part in self._parts.items()}

    @cached_property
    def tools(self) -> Mapping[str, ToolSpec]:
        return {name: replace(tool.spec, name=name) for name, tool in self.functions.items()}

    @cached_property
    def rules(self) -> GradingRules:
        parts = self._parts.values()
        return GradingRules(
            databases={part.name: part.tables for part in parts},
            housekeeping=[h.model_copy(update={"database": p.name}) for p in parts for h in p.rules.housekeeping],
            verified_by=[_prefixed(part, tool) for part in parts for tool in part.rules.verified_by],
            clerical=sorted({system for part in parts for system in part.rules.clerical}),
            sources=read_sources(self.data / "tasks"),
        )

    @cached_property
    def seeds(self) -> Mapping[str, Seed]:
        return {name: part.seeds[name] for name, part in self._parts.items()}

    def fork(self, task: Task) -> Fork:
        start, functions = self.starting_changes(task), {**self.functions, **self.unlisted}
        forks = {
            name: PooledFork(part.pool, functions, part.invariants, [c for c in start if c.database == name])
            for name, part in self._parts.items()
        }
        return _JoinedFork(self, forks)


def _prefixed(part: Domain, tool: str) -> str:
    return f"{part.name.replace('-', '_')}_{tool}"


class _JoinedFork(Fork):
    def __init__(self, domain: Joined, forks: Mapping[str, Fork]) -> None:
        self._domain, self._forks = domain, forks

    def call(self, tool: str, arguments: Any, now: datetime) -> Outcome:
        return self._forks[self._domain.home_of(tool)].call(tool, arguments, now)

    def restore(self, changes: Sequence[Change]) -> None:
        for name, fork in self._forks.items():
            fork.restore([change for change in changes if change.database == name])

    def rows(self, table: str, where: Row | None = None, database: str | None = None) -> list[Row]:
        return self._forks[database or self._domain.rules.home].rows(table, where)

    def breaches(self, now: datetime) -> list[str]:
        return [breach for fork in self._forks.values() for breach in fork.breaches(now)]

    def close(self) -> None:
        for fork in self._forks.values():
            fork.close()
