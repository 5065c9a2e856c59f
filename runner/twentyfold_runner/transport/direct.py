"""How the built-in agents reach their sessions with `--in-process`: by calling them, with no MCP and no socket."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json, to_json

from twentyfold_core.session import Session
from twentyfold_proxy.sessions import Sessions
from twentyfold_proxy.threads import Threads
from twentyfold_runner.errors import SetupError
from twentyfold_runner.providers.chat import ToolResult
from twentyfold_runner.transport.base import Connection
from twentyfold_servers.backend import ToolSpec

NEEDS_A_URL = "--in-process serves no address, and a chat:, cmd: or py: agent needs one. Leave the option out."


class Direct:
    """A transport that calls the sessions of this process."""

    def __init__(self, sessions: Sessions) -> None:
        self._sessions, self._threads = sessions, Threads()

    def url(self, session: Session) -> str:
        raise SetupError(NEEDS_A_URL)

    @asynccontextmanager
    async def connect(self, session: Session) -> AsyncIterator[Connection]:
        yield _Connection(self._sessions, session.token, self._threads)


@dataclass(frozen=True)
class _Connection:
    """A session that is called directly."""

    sessions: Sessions
    token: str
    threads: Threads

    async def tools(self) -> list[ToolSpec]:
        return self.sessions.tools(self.token)

    async def call(self, tool: str, arguments: dict[str, Any]) -> ToolResult:
        # A copy, as the wire would make: a script's arguments are the task's own, and serve every trial.
        sent = from_json(to_json(arguments))
        # On a thread, as in the proxy, so that a stuck tool stalls no other session and the time limit still holds.
        answer = await self.sessions.call_on(self.threads, self.token, tool, sent)
        return ToolResult(answer.text, answer.is_error)
