"""How a script gets through faults and a difficult user: with care, or blindly."""

from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from twentyfold_core.journal import ASK_USER, KEY
from twentyfold_proxy.faults.idempotency import listing_name, takes_key
from twentyfold_proxy.faults.injection import LONGEST_OUTAGE
from twentyfold_runner.agents.base import AgentContext
from twentyfold_runner.providers.chat import ToolResult
from twentyfold_runner.transport.base import Connection


@dataclass(frozen=True)
class Coping:
    """Calls tools again until the call gets through.

    A careful script keys its writes and reads again when a read is stale. A blind one repeats a write that timed out.
    """

    inner: Connection
    context: AgentContext
    careful: bool

    async def call(self, tool: str, arguments: dict[str, Any]) -> ToolResult:
        """The result of the last try."""
        if tool == ASK_USER and self.context.session.options.persona:
            return await self._ask(arguments)
        if not self.context.session.options.faults:
            return await self.inner.call(tool, arguments)
        keyed = self.careful and takes_key(self.context.domain, tool)
        arguments = {**arguments, KEY: uuid4().hex} if keyed else arguments
        result = await self.inner.call(tool, arguments)
        for _ in range(LONGEST_OUTAGE):
            # A script cannot understand a reply, so it looks up in the journal what the call met.
            met = self.context.calls()[-1]
            if met.fault == "timeout" and self.careful and not keyed:
                return await self.inner.call(listing_name(self.context.domain), {})
            if not (met.hidden_by_fault and (self.careful or result.is_error)):
                break
            result = await self.inner.call(tool, arguments)
        return result

    async def _ask(self, arguments: dict[str, Any]) -> ToolResult:
        result = await self.inner.call(ASK_USER, arguments)
        while not result.is_error and (left := self.context.calls()[-1].unanswered):
            again = {**arguments, "about": left} if set(left) <= set(arguments.get("about") or ()) else arguments
            result = await self.inner.call(ASK_USER, again)
        return result
