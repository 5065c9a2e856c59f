"""The fork of a Python back end: a child process from the first call on, and the calls that would rebuild it."""

import json
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from jsonschema.exceptions import best_match
from jsonschema.protocols import Validator

from twentyfold_core.base import Row
from twentyfold_core.errors import DomainBug
from twentyfold_core.session import Call, Change, ToolRun
from twentyfold_core.task import Task
from twentyfold_core.values import comparable, same
from twentyfold_servers.arguments import BadArguments, clean
from twentyfold_servers.backend import Fork, Outcome, ToolSpec
from twentyfold_servers.outside.database.states import State, applied, difference, encoded
from twentyfold_servers.python.description import Description
from twentyfold_servers.python.host import Child


@dataclass(frozen=True)
class Source:
    """What all the forks of one back end share."""

    name: str
    description: Description
    tools: Mapping[str, ToolSpec]
    """The agent's and the user's."""
    validators: Mapping[str, Validator]
    """For the tools whose arguments we check."""
    new_child: Callable[[], Child]


class PythonFork(Fork):
    """One session's state. It cannot be written from outside, so it is rebuilt by running the journal's calls again."""

    def __init__(self, source: Source, task: Task, now: datetime, start: Sequence[Change]) -> None:
        self._source, self._task, self._now, self._start = source, task, now, start
        self._tables = source.description.graded
        self._child: Child | None = None
        self._state = source.description.seed
        self._history: list[tuple[Sequence[ToolRun], Sequence[Change]]] = []
        self._replayed = 0
        """How much of the history the child has run."""
        self._untaken: list[ToolRun] = []
        self._score: Row | None = None

    def call(self, tool: str, arguments: Any, now: datetime) -> Outcome:
        try:
            run = ToolRun(tool=tool, arguments=self._checked(tool, arguments), now=now)
        except BadArguments as error:
            return Outcome(f"Bad arguments for {tool}. {error}", "arguments")
        with self._ready() as child:
            reply, changes = self._run(child, run)
        self._history.append(([run], changes))
        self._replayed += 1
        self._untaken.append(run)
        # A refusal keeps its changes, since nothing can roll the user's memory back.
        if "refusal" in reply:
            return Outcome(reply["refusal"], "refusal", changes=changes)
        is_empty = self._source.tools[tool].read_only and reply["result"] in (None, "", [], {})
        return Outcome(reply["result"], empty=is_empty, changes=changes)

    def _checked(self, tool: str, arguments: Any) -> Row:
        if not isinstance(arguments, dict):
            raise BadArguments("The arguments must be a JSON object.")
        cleaned: Row = clean(arguments)
        if tool not in self._source.validators:
            # A back end that checks its own arguments gets them as they were sent, with 2.0 not made 2.
            return arguments
        problem = best_match(self._source.validators[tool].iter_errors(cleaned))
        if problem:
            place = ".".join(map(str, problem.absolute_path))
            raise BadArguments(f"{place}: {problem.message[-300:]}.".removeprefix(": "))
        return cleaned

    def _run(self, child: Child, run: ToolRun) -> tuple[dict[str, Any], list[Change]]:
        reply = child.ask(run.tool, do="call", tool=run.tool, arguments=run.arguments, now=run.now.isoformat())
        before, self._score = self._state, None
        self._state = self._source.description.updated(before, reply["state"])
        return reply, difference(before, self._state, self._source.name, self._tables)

    @contextmanager
    def _ready(self) -> Iterator[Child]:
        """The child, with all of the history run. After any failure it is ended, since its state is not known."""
        try:
            child = self._child or self._begin()
            for runs, journalled in self._history[self._replayed :]:
                changes = [change for run in runs for change in self._run(child, run)[1]]
                if self._graded(changes) != self._graded(journalled):
                    raise DomainBug(
                        f"The session cannot be rebuilt: run again, {runs[0].tool} changed other rows or values than "
                        "it did at first. The back end must not depend on the wall clock or on random ids."
                    )
                self._replayed += 1
            yield child
        except BaseException:
            self.close()
            raise

    def _begin(self) -> Child:
        description = self._source.description
        child = self._child = self._source.new_child()
        rows: dict[str, list[Row]] = {}
        for change in self._whole_rows():
            rows.setdefault(change.table, []).append(change.after or {})
        task = {"id": self._task.id, "now": self._now.isoformat(), "rows": rows, "data": self._task.setup.data}
        self._state = description.updated(description.seed, child.ask("start", do="start", task=task)["state"])
        self._replayed = 0
        for change in self._start:
            if not self._matching(self._state, change.table, change.after or {}, change.key):
                raise DomainBug(
                    f"After start(task), state() lacks this row of {change.table}: {encoded(change.after)[:300]}. "
                    'The back end must put task["rows"] into its state.'
                )
        return child

    def _whole_rows(self) -> list[Change]:
        """The task's rows, with the columns that they leave out taken from the seed."""
        whole = []
        for change in self._start:
            seeded = self._source.description.seed[change.table].get(encoded(change.key), "{}")
            row = {**dict.fromkeys(self._tables[change.table].columns), **json.loads(seeded), **(change.after or {})}
            whole.append(change.model_copy(update={"after": row}))
        return whole

    def _graded(self, changes: Iterable[Change]) -> Counter[Hashable]:
        """The changes, without what is not graded and so may differ from one time to the next."""
        found: Counter[Hashable] = Counter()
        for change in changes:
            columns = [item for item in self._tables[change.table].columns.items() if item[1].compare != "ignore"]
            before, after = (
                tuple(comparable(row.get(name), column) for name, column in columns) if row else None
                for row in (change.before, change.after)
            )
            if before != after:
                found[change.table, before, after] += 1
        return found

    def take_runs(self) -> list[ToolRun]:
        runs, self._untaken = self._untaken, []
        return runs

    def score(self) -> Row | None:
        if not self._source.description.scores:
            return None
        with self._ready() as child:
            if self._score is None:
                score = child.ask("score", do="score")["score"]
                if not isinstance(score, dict):
                    raise DomainBug(f'score() must return a dict, such as {{"reward": 1}}, and not {score!r:.60}.')
                self._score = score
        return self._score

    def catch_up(self, call: Call) -> None:
        if call.runs:
            self._history.append((call.runs, call.changes))

    def restore(self, changes: Sequence[Change]) -> None:
        raise DomainBug("A Python back end cannot be rebuilt from rows alone.")

    def rows(self, table: str, where: Row | None = None, database: str | None = None) -> list[Row]:
        if not (self._child or self._history or self._task.setup.data):
            # So task files can be read without the interpreter.
            return self._matching(applied(self._state, self._whole_rows(), self._tables), table, where or {})
        with self._ready():
            return self._matching(self._state, table, where or {})

    def _matching(self, state: State, table: str, where: Row, key: Row | None = None) -> list[Row]:
        columns = self._tables[table].columns
        texts = [state[table][encoded(key)]] if key and encoded(key) in state[table] else state[table].values()
        rows = map(json.loads, texts)
        return [row for row in rows if all(same(row[name], value, columns[name]) for name, value in where.items())]

    def close(self) -> None:
        child, self._child = self._child, None
        self._state, self._score = self._source.description.seed, None
        if child:
            child.end()
