"""How the built-in agents reach their sessions: with the official MCP client, over HTTP."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from typing import Any

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp_types import TextContent

from twentyfold_core.session import Session
from twentyfold_runner.providers.chat import ToolResult
from twentyfold_runner.transport.base import Connection, Transport
from twentyfold_servers.backend import ToolSpec

_PROTOCOL = "2026-07-28"


@asynccontextmanager
async def over_http(base_url: str) -> AsyncIterator[Transport]:
    """A transport to the proxy at `base_url`. All its sessions share one pool of HTTP connections."""
    # No timeout, since a trial has its own limit. The proxy is on loopback, so HTTP_PROXY must not apply.
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=None, keepalive_expiry=2)
    async with httpx2.AsyncClient(timeout=None, limits=limits, trust_env=False) as http:
        yield _Http(base_url, http)


@dataclass(frozen=True)
class _Http:
    """Reaches sessions through the proxy at `base_url`."""

    base_url: str
    http: httpx2.AsyncClient

    def url(self, session: Session) -> str:
        return f"{self.base_url}/s/{session.token}/mcp"

    def connect(self, session: Session) -> AbstractAsyncContextManager[Connection]:
        return connection_to(self.url(session), self.http)


@asynccontextmanager
async def connection_to(url: str, http: httpx2.AsyncClient) -> AsyncIterator[Connection]:
    """The tools at one of the proxy's MCP addresses."""
    streams = streamable_http_client(url, http_client=http)
    # The proxy is ours, so there is no version to negotiate and no result to doubt.
    async with Client(streams, mode=_PROTOCOL, validate_tool_results=False, cache=None) as client:
        yield _Connection(client)


@dataclass(frozen=True)
class _Connection:
    """A session behind an MCP client."""

    client: Client

    async def tools(self) -> list[ToolSpec]:
        listed = await self.client.list_tools()
        return [ToolSpec(tool.name, tool.description or "", tool.input_schema) for tool in listed.tools]

    async def call(self, tool: str, arguments: dict[str, Any]) -> ToolResult:
        result = await self.client.call_tool(tool, arguments)
        text = "\n".join(part.text for part in result.content if isinstance(part, TextContent))
        return ToolResult(text, result.is_error)
