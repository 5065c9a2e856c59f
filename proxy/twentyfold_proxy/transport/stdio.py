"""MCP over standard input and output. The state lives in the run, so it outlives the process."""

import sys
from functools import partial
from typing import Any

import anyio
import mcp_types as types
from mcp import MCPError
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from twentyfold_core.errors import InputError
from twentyfold_proxy import texts
from twentyfold_proxy.transport.client import request, session_url
from twentyfold_proxy.transport.surrogates import without_lone_surrogates


class _Input(anyio.AsyncFile[str]):
    """Standard input, with what is not valid Unicode replaced."""

    async def readline(self) -> str:
        line = await anyio.to_thread.run_sync(sys.stdin.buffer.readline)
        return without_lone_surrogates(line).decode(errors="replace")


async def serve_stdio(server: Server[Any]) -> None:
    """Serve until standard input closes."""
    async with stdio_server(stdin=_Input(sys.stdin)) as (read, write):
        await server.run(read, write, server.create_initialization_options())


def bridge(url: str) -> Server[Any]:
    """A server that passes tools through to a URL. Each request connects afresh, so the proxy may restart."""
    session_url(url)

    async def list_tools(ctx: object, params: object) -> types.ListToolsResult:
        try:
            listed = await anyio.to_thread.run_sync(request, url, "tools/list")
        except InputError as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from None
        return types.ListToolsResult.model_validate({"tools": listed["tools"]})

    async def call_tool(ctx: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        send = partial(request, url, "tools/call", name=params.name, arguments=params.arguments or {})
        try:
            result = await anyio.to_thread.run_sync(send)
        except InputError as error:
            return types.CallToolResult(content=[types.TextContent(type="text", text=str(error))], is_error=True)
        return types.CallToolResult.model_validate({**result, "_meta": None})

    return Server("twentyfold", instructions=texts.PROMPT, on_list_tools=list_tools, on_call_tool=call_tool)
