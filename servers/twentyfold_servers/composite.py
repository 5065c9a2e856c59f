"""Several backends behind one server. A part may be written with the kit, or be an outside server."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeAlias

from twentyfold_core.base import Row
from twentyfold_core.errors import InputError
from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Change
from twentyfold_core.task import Task
from twentyfold_servers.backend import Backend, BrokenCall, Fork, Outcome, Seed, ToolSpec
from twentyfold_servers.conduct import joined_prerequisite, joined_private
from twentyfold_servers.tasks.files import read_sources

_Rows: TypeAlias = dict[str, list[Row | None]]


class Composite(Backend):
    """Each part keeps its own database, and a session forks them all. A subclass gives `now` and `tasks`."""

    def __init__(
        self, name: str, parts: Sequence[Backend], policy: str, topics: Mapping[str, Sequence[str]], data: Path
    ) -> None:
        self.name, self.data = name, data
        self.parts = {part.name: part for part in parts}
        if len(self.parts) < len(parts) or any(isinstance(part, Composite) for part in parts):
            raise InputError(f"{name} must join two or more different domains, none of which is itself a join.")
        phrases: dict[str, list[str]] = {}
        for part in parts:
            if part.user_tools:
                raise InputError(f"{part.name} cannot be joined: its user tools would not know whom they act for.")
            for topic, said in part.topics.items():
                phrases[topic] = phrases.get(topic, []) + [one for one in said if one not in phrases.get(topic, [])]
        self.topics = {**phrases, **topics}
        self.policy = "\n\n".join([policy, *(part.policy for part in parts)])
        self.articles = {f"{part.name} {key}": text for part in parts for key, text in part.articles.items()}
        self.invariants = [rule for part in parts for rule in part.invariants]
        self.other_hosts = [host for part in parts for host in part.other_hosts]
        self.world_functions = [self.name_of(part, function) for part in parts for function in part.world_functions]

    @cached_property
    def journal_is_all(self) -> bool:
        return all(part.journal_is_all for part in self.parts.values())

    def name_of(self, part: Backend, tool: str) -> str:
        """The name by which the agent knows a part's tool."""
        return f"{part.name.replace('-', '_')}_{tool}"

    @cached_property
    def _routes(self) -> dict[str, tuple[str, str]]:
        routes: dict[str, tuple[str, str]] = {}
        for part in self.parts.values():
            for tool in (*part.tools, *part.world_functions):
                if routes.setdefault(self.name_of(part, tool), (part.name, tool)) != (part.name, tool):
                    raise InputError(f"The domain {self.name} has two tools named {self.name_of(part, tool)}.")
        return routes

    def route(self, tool: str) -> tuple[str, str]:
        """The part that runs a tool, and the tool's name there."""
        return self._routes[tool]

    @cached_property
    def tools(self) -> Mapping[str, ToolSpec]:
        listed = ((name, self.parts[part].tools.get(tool)) for name, (part, tool) in self._routes.items())
        return {name: replace(spec, name=name) for name, spec in listed if spec}

    @cached_property
    def rules(self) -> GradingRules:
        parts = self.parts.values()
        return GradingRules(
            databases={part.name: part.rules.databases[part.name] for part in parts},
            housekeeping=[h.model_copy(update={"database": p.name}) for p in parts for h in p.rules.housekeeping],
            verified_by=[self.name_of(part, tool) for part in parts for tool in part.rules.verified_by],
            clerical=sorted({system for part in parts for system in part.rules.clerical}),
            prerequisites=[
                joined_prerequisite(need, part.name, partial(self.name_of, part))
                for part in parts
                for need in part.rules.prerequisites
            ],
            private=[
                joined_private(private, part.name, partial(self.name_of, part))
                for part in parts
                for private in part.rules.private
            ],
            deeds=[
                deed.model_copy(update={"tools": [self.name_of(part, tool) for tool in deed.tools]})
                for part in parts
                for deed in part.rules.deeds
            ],
            refusals=sorted({place for part in parts for place in part.rules.refusals}),
            policy=self.policy if any(part.rules.deeds for part in parts) else "",
            sources=read_sources(self.data / "tasks"),
        )

    @cached_property
    def seeds(self) -> Mapping[str, Seed]:
        return {name: part.seeds[name] for name, part in self.parts.items()}

    @cached_property
    def defaults(self) -> Mapping[str, Row]:
        in_full = {f"{name}.{table}": row for name, part in self.parts.items() for table, row in part.defaults.items()}
        return {**self.parts[self.rules.home].defaults, **in_full}

    def query_seed(self, sql: str, database: str) -> list[Row]:
        return self.parts[database].query_seed(sql, database)

    def fork(self, task: Task) -> Fork:
        return CompositeFork({name: self._fork_part(name, own) for name, own in self._split(task).items()}, self.route)

    def _split(self, task: Task) -> dict[str, Task]:
        """For each part, the task with only that part's rows: the same object each time, which is how it knows them."""
        known = self._rows_by_part.get(task.id)
        if known is None or known[0] is not task.rows:
            rows: dict[str, _Rows] = {name: {} for name in self.parts}
            for change in self.starting_changes(task):
                rows[change.database].setdefault(change.table, []).append(change.after)
            known = self._rows_by_part[task.id] = task.rows, rows
        return {name: task.model_copy(update={"rows": own}) for name, own in known[1].items()}

    @cached_property
    def _rows_by_part(self) -> dict[str, tuple[object, dict[str, _Rows]]]:
        return {}

    def _fork_part(self, name: str, task: Task) -> Fork:
        return self.parts[name].fork(task)


class CompositeFork(Fork):
    """One fork of each part, by the part's name."""

    def __init__(self, forks: Mapping[str, Fork], route: Callable[[str], tuple[str, str]]) -> None:
        self._forks, self._route = forks, route

    def call(self, tool: str, arguments: Any, now: datetime) -> Outcome:
        part, name = self._route(tool)
        return self._forks[part].call(name, arguments, now)

    def restore(self, changes: Sequence[Change]) -> None:
        for name, fork in self._forks.items():
            fork.restore([change for change in changes if change.database == name])

    def rows(self, table: str, where: Row | None = None, database: str | None = None) -> list[Row]:
        return self._forks[database or next(iter(self._forks))].rows(table, where)

    @property
    def quiet_at(self) -> float | None:
        return max(filter(None, (fork.quiet_at for fork in self._forks.values())), default=None)

    def landed_changes(self) -> list[Change]:
        return [change for fork in self._forks.values() for change in fork.landed_changes()]

    def late_changes(self, *, always_wait: bool = True) -> list[Change]:
        changes: list[Change] = []
        fault = None
        for fork in self._forks.values():
            try:
                changes += fork.late_changes(always_wait=always_wait)
            except BrokenCall as broken:
                changes, fault = [*changes, *broken.changes], fault or str(broken)
        if fault:
            raise BrokenCall(fault, changes)
        return changes

    def breaches(self, now: datetime) -> list[str]:
        return [breach for fork in self._forks.values() for breach in fork.breaches(now)]

    def close(self) -> None:
        with ExitStack() as stack:
            for fork in self._forks.values():
                stack.callback(fork.close)
