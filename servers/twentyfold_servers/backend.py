"""What the proxy and `check` need of a domain, whatever stands behind it."""

import sqlite3
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from twentyfold_core.base import Row, digest
from twentyfold_core.errors import DomainBug, InputError, unknown
from twentyfold_core.handbook import Handbook
from twentyfold_core.rules import Deed, GradingRules, Table
from twentyfold_core.session import Call, Change, ToolRun
from twentyfold_core.task import Setup, Task, TaskVersion

REFUSED_REQUESTS = "refused_requests"
"""The table in which a service's stand-in keeps the requests that it turned down."""


@dataclass(frozen=True, slots=True)
class ToolSpec:
    """A tool as the agent is shown it."""

    name: str
    description: str
    schema: dict[str, Any]
    read_only: bool = False
    hints: Mapping[str, bool | str] | None = None
    """MCP annotations, by their names on the wire. None for a tool that touches nothing but the session's fork."""

    @property
    def annotations(self) -> dict[str, bool | str]:
        """All of its MCP annotations. Unless `hints` says otherwise, a write may change or delete rows."""
        on_the_fork = {"destructiveHint": not self.read_only, "idempotentHint": self.read_only, "openWorldHint": False}
        return {**(on_the_fork if self.hints is None else self.hints), "readOnlyHint": self.read_only}


@dataclass(frozen=True, slots=True)
class Outcome:
    """What one call returned, and what it changed."""

    result: Any
    """A JSON value, or the text of an error."""
    error: Literal["refusal", "arguments"] | None = None
    empty: bool = False
    changes: list[Change] = field(default_factory=list)
    clock: datetime | None = None
    """The time after the call, if it took any."""
    text: str | None = None
    """The result as an outside server wrote it, which is what the agent reads."""


class BrokenCall(DomainBug):
    """An outside server failed in a call, and what it had written by then stays written."""

    def __init__(self, message: str, changes: list[Change]) -> None:
        super().__init__(message)
        self.changes = changes


@dataclass(frozen=True, slots=True)
class Seed:
    """A database's starting rows, and a hash of what they were built from."""

    hash: str
    path: Path
    """A SQLite file."""
    former: str | None = None
    """The hash that Twentyfold gave it while a file's byte-order mark still counted, if that differs."""

    def _query(self, sql: str, table: str, column: str = "", *values: Any) -> list[Any]:
        with closing(sqlite3.connect(self.path)) as db:
            return [value for (value,) in db.execute(sql.format(*_quoted(table, column)), values)]

    def count(self, table: str) -> int:
        """How many rows a table has."""
        return int(self._query("SELECT count(*) FROM {0}", table)[0])

    def table_with(self, text: str, columns: Iterable[tuple[str, str]]) -> str | None:
        """Of these tables and columns, the first table in which some row has exactly this text."""
        # One connection, since opening it and reading the schema costs far more than a lookup.
        with closing(sqlite3.connect(self.path)) as db:
            for table, column in columns:
                if (text,) in db.execute("SELECT {1} FROM {0} WHERE {1} = ?".format(*_quoted(table, column)), (text,)):
                    return table
        return None

    def first(self, table: str, column: str, count: int) -> list[Any]:
        """A column's stored values in the table's first rows."""
        return self._query("SELECT {1} FROM {0} NOT INDEXED LIMIT ?", table, column, count)


def _quoted(*names: str) -> list[str]:
    return ['"' + name.replace('"', '""') + '"' for name in names]


class Fork(ABC):
    """One session's database: the seed, the task's rows and what the session has changed. One call at a time."""

    @abstractmethod
    def call(self, tool: str, arguments: Any, now: datetime) -> Outcome:
        """Run one of the domain's tools as one transaction. Raises BrokenCall, or DomainBug with nothing changed."""

    @abstractmethod
    def restore(self, changes: Sequence[Change]) -> None:
        """Apply what one journalled call changed, without running its tool."""

    def catch_up(self, call: Call) -> None:
        """Become what the session's fork was after this journalled call."""
        self.restore(call.changes)

    def take_runs(self) -> list[ToolRun]:
        """The tools that ran since this was last asked, where `catch_up` needs them in the journal."""
        return []

    def score(self) -> Row | None:
        """The back end's own judgement of the session so far, if it makes one. Raises DomainBug."""
        return None

    @abstractmethod
    def rows(self, table: str, where: Row | None = None, database: str | None = None) -> list[Row]:
        """The rows that hold the given values, as they stand."""

    @property
    def quiet_at(self) -> float | None:
        """From when, by `time.monotonic`, `late_changes` would not wait. None if it has looked since the last write."""
        return None

    def landed_changes(self) -> list[Change]:
        """What a server has written so far since the reply of a tool that writes. It neither waits nor fails."""
        return []

    def late_changes(self, *, always_wait: bool = True) -> list[Change]:
        """What a server has written since its last reply, after a short wait for that.

        Unless `always_wait`, there is no wait after a tool that was watched before and wrote nothing late.
        Raises BrokenCall.
        """
        return []

    def breaches(self, now: datetime) -> list[str]:
        """How the state breaks the domain's invariants."""
        return []

    @abstractmethod
    def close(self) -> None:
        """Give back what the fork holds."""


class Backend(ABC):
    """A domain as the proxy and `check` see it: texts, tools, tasks, and forks of its databases."""

    name: str
    policy: str
    articles: Mapping[str, str] = {}
    topics: Mapping[str, Sequence[str]] = {}
    """What the user can be asked about, with the phrases that bring each topic up."""
    user_tools: Mapping[str, str] = {}
    """The topics that ask the user to do something, with their descriptions. `Fork.call` runs them by name."""
    model_user_tools: Mapping[str, ToolSpec] = {}
    """Tools with arguments of their own, which the user chooses and calls. `Fork.call` runs them."""
    world_functions: Sequence[str] = ()
    """What `Fork.call` is to run each time that the clock has moved."""
    invariants: Sequence[object] = ()
    """Empty when `Fork.breaches` has nothing to test."""
    known_flaws: Collection[str] = ()
    """The lines of `check` whose failures are reported as warnings, for a suite that is not ours to mend."""
    other_hosts: Sequence[str] = ()
    """A sentence for each system that its tools can reach and that is not forked. `check` stops at any."""
    about: Mapping[str, str] = {}
    """What stands behind it, such as a version, for the report to state. It is part of each task's version."""
    evaluation_only = False
    """Its terms forbid training on its tasks."""
    replays_calls = False
    """A fork is rebuilt by running its calls again, so it has `catch_up` and no `restore`."""
    unavailable: str | None = None
    """Why it cannot be played here, though its tasks can be read and graded."""
    call_limit: int | None = None
    """The calls that a session may make unless a limit is asked for, where the usual one is too low."""

    @cached_property
    def draw(self) -> int:
        """Which rows a task's `for_each` takes as its sample. It is the number that `generate --seed` was given."""
        return 0

    def reaches(self, tool: str, database: str) -> bool:
        """Whether a call of the tool can lead to a change in the database."""
        return True

    @property
    def journal_is_all(self) -> bool:
        """A fork holds nothing but its journal, so an open session's may be closed and made again unnoticed."""
        return False

    @property
    @abstractmethod
    def now(self) -> datetime:
        """The clock of a task that sets none."""

    @property
    @abstractmethod
    def tools(self) -> Mapping[str, ToolSpec]:
        """The tools that the agent can call, by name."""

    @property
    @abstractmethod
    def rules(self) -> GradingRules:
        """What the grader must know of the tables."""

    @property
    @abstractmethod
    def seeds(self) -> Mapping[str, Seed]:
        """The seed of each database, by its name."""

    @property
    @abstractmethod
    def tasks(self) -> Mapping[str, Task]:
        """The domain's tasks, by id."""

    @property
    def tasks_folder(self) -> Path:
        """Where its task files are."""
        raise InputError(f"{self.name} has no folder of tasks.")

    @abstractmethod
    def fork(self, task: Task) -> Fork:
        """A new fork that holds the seed and the task's rows."""

    def query_seed(self, sql: str, database: str) -> list[Row]:
        """The result of one SELECT on a database's seed, as Python values. Raises ValueError."""
        raise ValueError(f"{database} has no seed to query.")

    def read_services(self, given: Any) -> Any:
        """The stored form of a written task's `services`. Raises ValueError or FileValueError."""
        raise ValueError("the domain has no [services.NAME] whose replies a task could change.")

    def for_task(self, task: Task) -> "Backend":
        """The domain with the tools and policy that a session of this task has."""
        if task.setup != Setup():
            raise InputError(f"The task {task.id} has a `setup`, which only a Python back end takes.")
        return self

    @cached_property
    def defaults(self) -> Mapping[str, Row]:
        """By table: values for the columns that a written row leaves out, beyond the database's own defaults."""
        return {}

    def seed_files(self) -> dict[str, Path]:
        """The SQLite file of each database's seed."""
        return {database: seed.path for database, seed in self.seeds.items()}

    @cached_property
    def handbook(self) -> Handbook:
        """The texts that a run keeps, to explain its failures."""
        read_only = sorted(name for name, tool in {**self.tools, **self.model_user_tools}.items() if tool.read_only)
        return Handbook(
            policy=self.policy,
            articles=dict(self.articles),
            read_only=read_only,
            user_tools=sorted([*self.user_tools, *self.model_user_tools]),
            about=dict(self.about),
        )

    @cached_property
    def _hashes(self) -> tuple[str, str | None, str]:
        """Of what the agent can see; of the same with the seeds' former hashes; and of the rules."""
        seen = self._seen_hash({database: seed.hash for database, seed in self.seeds.items()})
        former = None
        if any(seed.former for seed in self.seeds.values()):
            former = self._seen_hash({database: seed.former or seed.hash for database, seed in self.seeds.items()})
        return seen, former, digest(self.rules.plain())

    def _seen_hash(self, seeds: Mapping[str, str]) -> str:
        tools = [(tool.name, tool.description, tool.schema, tool.read_only) for tool in self.tools.values()]
        seen = digest(seeds, self.policy, self.articles, self.topics, sorted(tools), self.now.isoformat())
        if self.about or self.model_user_tools:
            users = [(tool.name, tool.description, tool.schema) for tool in self.model_user_tools.values()]
            seen = digest(seen, self.about, sorted(users))
        return digest(seen, self.user_tools) if self.user_tools else seen

    def edition(self, task: Task) -> TaskVersion:
        """The task, with hashes of what the agent can see and of what is expected."""
        seen, former, rules = self._hashes
        return TaskVersion(
            task=task,
            seen=task.seen_hash(seen),
            formerly_seen=former and task.seen_hash(former),
            expected=task.expected_hash(rules),
            rules=rules,
            seeds={database: seed.hash for database, seed in self.seeds.items()},
        )

    def starting_changes(self, task: Task) -> Sequence[Change]:
        """The task's rows, as changes to the seed. Every session of the task gets the same object."""
        known = self._starts.get(task.id)
        if known is None or known[0] is not task.rows:
            known = self._starts[task.id] = task.rows, tuple(starting_changes(task, self.rules))
        return known[1]

    @cached_property
    def _starts(self) -> dict[str, tuple[object, Sequence[Change]]]:
        return {}


def starting_changes(task: Task, rules: GradingRules) -> list[Change]:
    """The task's rows, as changes to the seed."""
    changes = []
    for name, rows in task.rows.items():
        database, table = rules.home, name
        if name not in rules.databases[database]:
            database, _, table = name.rpartition(".")
        described = rules.table(database, table)
        changes += [Change(database=database, table=table, key=described.key_of(row), after=row) for row in rows]
    return changes


def distinct_names(tools: Collection[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """A name for each (server, tool): its own, or SERVER_TOOL if another server has a tool of that name."""
    counts = Counter(tool for _, tool in tools)
    names = {
        (server, tool): tool if counts[tool] == 1 else f"{server.replace('-', '_')}_{tool}" for server, tool in tools
    }
    for name in (name for name, count in Counter(names.values()).items() if count > 1):
        raise InputError(f"Two tools would be named {name}. Rename a server, or leave one out of its `tools`.")
    return names


def check_claims(
    deeds: Sequence[Deed], refusals: Sequence[str], tools: Collection[str], tables: Mapping[str, Table]
) -> None:
    """Raises InputError for a name that the domain lacks. A misspelt tool would make every true claim a false one."""
    for tool in (tool for deed in deeds for tool in deed.tools if tool not in tools):
        raise InputError(f"In a deed: {unknown('tool', tool, tools)}")
    columns = [f"{name}.{column}" for name, table in tables.items() for column in table.columns]
    for place in (place for place in refusals if place not in columns):
        raise InputError(f"In `refusals`: {unknown('column', place, columns)}")
