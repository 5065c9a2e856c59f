"""The interface between an agent and its session. http.py and direct.py implement it."""

from contextlib import AbstractAsyncContextManager
from typing import Any, Protocol

from twentyfold_core.session import Session
from twentyfold_runner.providers.chat import ToolResult
from twentyfold_servers.backend import ToolSpec


class Connection(Protocol):
    """An open connection to one session."""

    async def tools(self) -> list[ToolSpec]:
        """The tools that the session offers."""

    async def call(self, tool: str, arguments: dict[str, Any]) -> ToolResult:
        """Call a tool. A refusal or a bad argument is a result, not an exception."""


class Transport(Protocol):
    """A way to reach the sessions of a run."""

    def url(self, session: Session) -> str:
        """Where an outside agent finds the session."""

    def connect(self, session: Session) -> AbstractAsyncContextManager[Connection]:
        """Connect a built-in agent to the session."""
