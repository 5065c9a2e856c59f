"""An outside server as a domain."""

import weakref
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from twentyfold_core.base import Row, digest
from twentyfold_core.effects import is_housekeeping, net_effects
from twentyfold_core.errors import DomainBug, InputError
from twentyfold_core.rules import GradingRules
from twentyfold_core.task import Task
from twentyfold_servers.backend import Backend, Fork, Seed, ToolSpec, check_claims, distinct_names
from twentyfold_servers.conduct import checked
from twentyfold_servers.files.documents import FileValueError
from twentyfold_servers.outside.clock.needs import INSTEAD
from twentyfold_servers.outside.clock.session import SessionClock
from twentyfold_servers.outside.database.seed_file import seed_as_sqlite
from twentyfold_servers.outside.database.states import SCHEMA, difference
from twentyfold_servers.outside.fork import OutsideFork
from twentyfold_servers.outside.hosts import other_hosts
from twentyfold_servers.outside.replies import Offer, list_tools
from twentyfold_servers.outside.resources import Resources
from twentyfold_servers.outside.server.instances import Instance
from twentyfold_servers.outside.services.listener import Answer
from twentyfold_servers.outside.settings import Settings
from twentyfold_servers.tasks.expectations import expect_effects
from twentyfold_servers.tasks.files import read_sources, read_tasks


class Outside(Backend):
    """The backend for one database and the outside servers on it: their tools, tasks and forks."""

    def __init__(self, settings: Settings, unclaimed: Answer | None = None) -> None:
        """Copies the seed, and starts each server once to list its tools. Call it within `reading(settings.path)`."""
        self._settings = settings
        self.name, self.topics = settings.name, settings.topics
        self.policy = "\n\n".join(filter(None, (server.read_policy() for server in settings.servers)))
        self.other_hosts = [sentence for server in settings.servers for sentence in other_hosts(server)]
        for name in () if unclaimed else settings.services:
            raise FileValueError(f"there is no [services.{name}].", name)
        self._resources = Resources(settings, unclaimed)
        self.close = weakref.finalize(self, self._resources.close)
        """End the processes and drop the copies. It happens by itself at exit."""
        try:
            self._tools = self._probe()
        except BaseException as error:
            self.close()
            if isinstance(error, DomainBug):
                raise FileValueError(str(error), *settings.command) from None
            raise

    def _probe(self) -> dict[str, ToolSpec]:
        resources = self._resources
        instance = resources.pool.take(lambda: False, alone=True)
        offers = {
            (name, spec.name): Offer(server.settings, spec)
            for name, server in instance.servers.items()
            for spec in list_tools(server, instance.db.location, resources).values()
        }
        self.offers = {name: offers[origin] for origin, name in distinct_names(offers).items()}
        """Each tool's server, and its name there."""
        tools = {name: replace(offer.spec, name=name) for name, offer in self.offers.items()}
        try:
            self._prerequisites, self._private = checked(self._settings.conduct, tools, tools.__getitem__)
            check_claims(self._settings.deeds, self._settings.refusals, tools, resources.reader.tables)
        except InputError as error:
            raise FileValueError(str(error)) from None
        for server in instance.servers.values():
            if obstacle := server.clock_obstacle():
                raise FileValueError(f"clock: {obstacle}. {INSTEAD}", server.settings.clock)
        self._require_untouched(instance)
        resources.pool.give_back(instance, Instance.start if self._settings.spares else None)
        return tools

    def _require_untouched(self, instance: Instance) -> None:
        """Refuse a server that writes as it starts, since the agent would be blamed for those rows."""
        reader, rules = self._resources.reader, self.rules
        changes = difference(reader.seed, reader.read(instance.db, reader.seed), self.name, reader.tables)
        effects = [effect for effect in net_effects([(0, changes)]) if not is_housekeeping(effect, rules, ())]
        for effect in expect_effects(effects, rules, ()):
            if effect.table == SCHEMA:
                what = f"{(effect.key or {})['object']} is {effect.values['change']}"
                raise FileValueError(f"once the server has started, the {what}. Use a seed that it has already set up.")
            raise FileValueError(
                f"the server writes to {effect.table} as it starts. Add that table or column to `ignore`."
            )

    @property
    def now(self) -> datetime:
        return self._settings.now

    @property
    def tools(self) -> Mapping[str, ToolSpec]:
        return self._tools

    @cached_property
    def rules(self) -> GradingRules:
        sources = read_sources(self._settings.folder / "tasks")
        return GradingRules(
            databases={self.name: self._resources.reader.tables},
            housekeeping=self._resources.ignored,
            verified_by=[tool for need in self._prerequisites if need.step == "verification" for tool in need.by],
            prerequisites=self._prerequisites,
            private=self._private,
            deeds=self._settings.deeds,
            refusals=[*map(str, self._settings.refusals)],
            policy=self.policy if self._settings.deeds else "",
            sources=sources,
        )

    @cached_property
    def defaults(self) -> Mapping[str, Row]:
        return self._resources.reader.defaults

    @cached_property
    def seeds(self) -> Mapping[str, Seed]:
        """The hash also covers whose clock each server reads, since the agent sees what they make of it."""
        seed = seed_as_sqlite(self._resources.reader)
        clocks = [server.clock for server in self._settings.servers]
        return {self.name: replace(seed, hash=digest(seed.hash, clocks)) if any(clocks) else seed}

    @property
    def tasks_folder(self) -> Path:
        return self._settings.folder / "tasks"

    @cached_property
    def tasks(self) -> Mapping[str, Task]:
        return read_tasks(self.tasks_folder, self)

    def query_seed(self, sql: str, database: str) -> list[Row]:
        return self._resources.reader.query_seed(sql)

    def fork(self, task: Task, answer: Answer | None = None, clock: SessionClock | None = None) -> Fork:
        start, now = self.starting_changes(task), task.now or self.now
        return OutsideFork(self.offers, self._resources, task, start, now, answer, clock)
