"""The fork of a kit domain: a journal, and a pooled copy for the length of each call."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy.exc import StatementError
from sqlalchemy.orm import Session

from twentyfold_core.base import Row
from twentyfold_core.errors import DomainBug, Refusal
from twentyfold_core.session import Change
from twentyfold_servers.arguments import BadArguments
from twentyfold_servers.author_errors import raised_at
from twentyfold_servers.backend import Fork, Outcome
from twentyfold_servers.kit.context import Context
from twentyfold_servers.kit.tools import Tool
from twentyfold_servers.sqlite.copies import Copy
from twentyfold_servers.sqlite.pool import Journal, Pool

Invariant = Callable[[Context], Iterable[str]]


def transact(tool: Tool, arguments: Any, copy: Copy, ctx: Context) -> Outcome:
    """Run one call on a copy, all or nothing."""
    keep, began = False, ctx.now
    ctx.sent, ctx.articles = arguments, tool.articles
    copy.begin()
    try:
        result = tool.run(ctx, tool.parse(arguments))
        # First, since a commit flushes and runs listeners. It reaches no further than the call's savepoint.
        ctx.db.commit()
        changes = copy.changes()
        if tool.read_only and ctx.now != began:
            raise DomainBug("it is read-only, but moved the clock")
        _hold_to_declarations(tool, changes, copy)
        keep = True
        clock = None if ctx.now == began else ctx.now
        return Outcome(result, empty=tool.read_only and _is_nothing(result), changes=changes, clock=clock)
    except BadArguments as error:
        return Outcome(f"Bad arguments for {tool.name}. {error}", "arguments")
    except Refusal as refusal:
        return Outcome(str(refusal), "refusal")
    except Exception as error:
        # A sum or a date that runs off the end is the agent's doing, and must not turn its failure into an error.
        if isinstance(error.orig if isinstance(error, StatementError) else error, OverflowError):
            return Outcome(f"Bad arguments for {tool.name}. A number or date is out of range.", "arguments")
        said = f"{copy.db.refusal} {error}".lstrip() + raised_at(error, tool.function)
        raise DomainBug(f"The tool {tool.name} raised {type(error).__name__}: {said}") from error
    finally:
        if not keep:
            ctx.db.rollback()
        copy.end(keep=keep)


def _hold_to_declarations(tool: Tool, changes: Sequence[Change], copy: Copy) -> None:
    for change in changes:
        if tool.read_only:
            raise DomainBug(f"it is read-only, but wrote to {change.table}")
        if change.before is not None and copy.tables[change.table].table.append_only:
            raise DomainBug(f"{change.table} is append-only, but a row of it was changed")


def _is_nothing(result: Any) -> bool:
    if isinstance(result, dict):
        return all(value in ([], {}, None) for value in result.values())
    return result is None or result == []


class PooledFork(Fork):
    """A fork that is only a journal between calls."""

    def __init__(
        self, pool: Pool, tools: Mapping[str, Tool], invariants: Sequence[Invariant], start: Sequence[Change]
    ) -> None:
        self._pool, self._tools, self._invariants = pool, tools, invariants
        self._journal = Journal(start)

    def call(self, tool: str, arguments: Any, now: datetime) -> Outcome:
        with self._pool.lease(self._journal) as lease, Session(lease.connection, expire_on_commit=False) as db:
            outcome = transact(self._tools[tool], arguments, lease.copy, Context(db, now))
            self.restore(outcome.changes)
        return outcome

    def restore(self, changes: Sequence[Change]) -> None:
        if changes:
            self._journal.batches.append(changes)

    def rows(self, table: str, where: Row | None = None, database: str | None = None) -> list[Row]:
        with self._pool.lease(self._journal) as lease:
            return lease.copy.tables[table].rows(lease.copy.db, where)

    def breaches(self, now: datetime) -> list[str]:
        with self._pool.lease(self._journal) as lease, Session(lease.connection) as db:
            lease.copy.begin()
            try:
                ctx = Context(db, now)
                return [f"{rule.__name__}: {breach}" for rule in self._invariants for breach in rule(ctx)]
            finally:
                lease.copy.end(keep=False)

    def close(self) -> None:
        self._pool.release(self._journal)
