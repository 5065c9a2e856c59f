"""How the built-in agents reach their sessions: with the official MCP client, over HTTP."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any, Protocol

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp_types import TextContent

from twentyfold_core.session import Session
from twentyfold_runner.providers.chat import Tool, ToolResult

_PROTOCOL = "2026-07-28"


class Connection(Protocol):
    async def tools(self) -> list[Tool]: ...

    async def call(self, tool: str, arguments: dict[str, Any]) -> ToolResult: ...


class Transport(Protocol):
    def url(self, session: Session) -> str:
        """Where an outside agent finds the session."""

    def connect(self, session: Session) -> AbstractAsyncContextManager[Connection]: ...


@asynccontextmanager
async def over_http(base_url: str) -> AsyncIterator[Transport]:
    # No timeout, since a trial has its own limit. The proxy is on loopback, so HTTP_PROXY must not apply.
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=None, keepalive_expiry=2)
    async with httpx2.AsyncClient(timeout=None, limits=limits, trust_env=False) as http:
        yield _Http(base_url, http)


class _Http:
    def __init__(self, base_url: str, http: httpx2.AsyncClient) -> None:
        self._base_url, self._http = base_url, http

    def url(self, session: Session) -> str:
        return f"{self._base_url}/s/{session.token}/mcp"

    @asynccontextmanager
    async def connect(self, session: Session) -> AsyncIterator[Connection]:
        streams = streamable_http_client(self.url(session), http_client=self._http)
        # The proxy is ours, so there is no version to negotiate and no result to doubt.
        async with Client(streams, mode=_PROTOCOL, validate_tool_results=False, cache=None) as client:
            yield _Mcp(client)


class _Mcp:
    def __init__(self, client: Client) -> None:
        self._client = client

    async def tools(self) -> list[Tool]:
        listed = await self._client.list_tools()
        return [Tool(tool.name, tool.description or "", tool.input_schema) for tool in listed.tools]

    async def call(self, tool: str, arguments: dict[str, Any]) -> ToolResult:
        result = await self._client.call_tool(tool, arguments)
        text = "\n".join(part.text for part in result.content if isinstance(part, TextContent))
        return ToolResult(text, result.is_error)
