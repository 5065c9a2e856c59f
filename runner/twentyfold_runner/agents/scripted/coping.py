"""How a script gets through faults and a difficult user: with care, or blindly."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any
from uuid import uuid4

from twentyfold_core.journal import ASK_USER, KEY
from twentyfold_core.session import Session
from twentyfold_proxy.faults.idempotency import listing_name, takes_key
from twentyfold_proxy.faults.injection import LONGEST_OUTAGE
from twentyfold_runner.agents.base import AgentContext
from twentyfold_runner.providers.chat import Tool, ToolResult
from twentyfold_runner.transport.http import Connection


def coping(seat: AgentContext, *, careful: bool) -> AgentContext:
    """A seat whose calls are repeated until they get through.

    A careful script keys its writes and reads again when a read is stale. A blind one repeats a write that timed out.
    """
    options = seat.session.options
    return replace(seat, transport=_Transport(seat, careful)) if options.faults or options.persona else seat


@dataclass(frozen=True)
class _Transport:
    seat: AgentContext
    careful: bool

    def url(self, session: Session) -> str:
        return self.seat.transport.url(session)

    @asynccontextmanager
    async def connect(self, session: Session) -> AsyncIterator[Connection]:
        async with self.seat.transport.connect(session) as connection:
            yield _Connection(connection, self.seat, self.careful)


@dataclass(frozen=True)
class _Connection:
    inner: Connection
    seat: AgentContext
    careful: bool

    async def tools(self) -> list[Tool]:
        return await self.inner.tools()

    async def call(self, tool: str, arguments: dict[str, Any]) -> ToolResult:
        if tool == ASK_USER:
            return await self._ask(arguments)
        if not self.seat.session.options.faults:
            return await self.inner.call(tool, arguments)
        keyed = self.careful and takes_key(self.seat.domain, tool)
        arguments = {**arguments, KEY: uuid4().hex} if keyed else arguments
        result = await self.inner.call(tool, arguments)
        for _ in range(LONGEST_OUTAGE):
            # A script cannot understand a reply, so it looks up in the journal what the call met.
            met = self.seat.calls()[-1]
            if met.fault == "timeout" and self.careful and not keyed:
                return await self.inner.call(listing_name(self.seat.domain), {})
            if not (met.hidden_by_fault and (self.careful or result.is_error)):
                break
            result = await self.inner.call(tool, arguments)
        return result

    async def _ask(self, arguments: dict[str, Any]) -> ToolResult:
        result = await self.inner.call(ASK_USER, arguments)
        while not result.is_error and (left := self.seat.calls()[-1].unanswered):
            again = {**arguments, "about": left} if set(left) <= set(arguments.get("about") or ()) else arguments
            result = await self.inner.call(ASK_USER, again)
        return result
