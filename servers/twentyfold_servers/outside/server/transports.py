"""The SDK's streams to a process of ours, over its pipes or streamable HTTP.

The SDK's own stdio transport would start the process itself, with no watchdog. And the SDK reports a reply that it
cannot read as if the tool had refused, which would be held against the agent, so each reply is read here first.
"""

import json
import math
import re
import ssl
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
import httpx2
import mcp_types as types
from anyio.from_thread import BlockingPortal
from mcp.client.streamable_http import MCP_SESSION_ID, streamable_http_client
from mcp.shared.message import SessionMessage

from twentyfold_servers.files.documents import exact_number
from twentyfold_servers.outside.server.process import Process

Message = dict[str, Any]
MAX_REPLY_BYTES = 16 * 2**20
NOT_MCP = -2_000_020
"""The code of an error of our own, which stands in for a broken reply. Its message says what the server did."""
# An agent can ask for too much, and that is not the server's failure.
_TOO_LONG = f"The result is longer than {MAX_REPLY_BYTES // 2**20} MiB. Ask for less."
_SURROGATE = re.compile("[\ud800-\udfff]")
_EVENTS = "text/event-stream"
_CLOSED = (OSError, ValueError, RuntimeError, anyio.EndOfStream, anyio.BrokenResourceError, anyio.ClosedResourceError)
"""What a pipe, a stream or the portal raises once the process has ended."""


def _error(request: Message, code: int, message: str) -> types.JSONRPCMessage:
    return types.JSONRPCError(jsonrpc="2.0", id=request.get("id"), error=types.ErrorData(code=code, message=message))


def _read(data: bytes, request: Message) -> types.JSONRPCMessage | None:
    """One message from the server, while `request` waits for its reply. None for junk, such as a banner.

    A notification is None too: none is used, and the SDK takes long enough over each that a busy log would time out.
    """
    if len(data) > MAX_REPLY_BYTES:
        return _error(request, types.INTERNAL_ERROR, _TOO_LONG)
    try:
        number = exact_number if request.get("method") == "tools/call" else float
        message = json.loads(data.decode(errors="replace"), parse_float=number)
    except (ValueError, ArithmeticError, RecursionError):
        return None
    if not isinstance(message, dict) or "jsonrpc" not in message:
        return None
    if message.get("id") is None:
        if "method" in message or not message.keys() & {"result", "error"}:
            return None
        message["id"] = request.get("id")
    message["jsonrpc"] = "2.0"
    if isinstance(error := message.get("error"), dict):
        # A server may pass on its database's code, such as "SQLITE_CONSTRAINT". That is still a refusal.
        code = error["code"] if type(error.get("code")) is int else types.INTERNAL_ERROR
        message["error"] = {"code": code, "message": str(error.get("message") or "")}
    try:
        text = _SURROGATE.sub("\ufffd", json.dumps(message, ensure_ascii=False))
        return types.jsonrpc_message_adapter.validate_json(text)
    except ValueError:
        if "method" in message or message["id"] != request.get("id"):
            return None
        return _error(request, NOT_MCP, f"gave a reply to {request.get('method')} that is not MCP")


def _written(message: types.JSONRPCMessage) -> bytes:
    return message.model_dump_json(by_alias=True, exclude_unset=True).encode()


@asynccontextmanager
async def over_stdio(process: Process, portal: BlockingPortal) -> AsyncIterator[tuple[Any, Any]]:
    """The read and write streams of a session. A thread serves each pipe."""
    to_session, incoming = anyio.create_memory_object_stream[SessionMessage]()
    outgoing, from_session = anyio.create_memory_object_stream[SessionMessage](math.inf)
    request: Message = {}

    def write() -> None:
        with suppress(*_CLOSED):
            while True:
                message = portal.call(from_session.receive).message
                if isinstance(message, types.JSONRPCRequest):
                    request.update(id=message.id, method=message.method)
                process.stdin.write(_written(message) + b"\n")
                process.stdin.flush()

    def read() -> None:
        with suppress(*_CLOSED), process.stdout as stream:
            while line := stream.readline(MAX_REPLY_BYTES + 1):
                rest = line
                while rest and not rest.endswith(b"\n"):
                    rest = stream.readline(2**20)
                if message := _read(line, request):
                    portal.call(to_session.send, SessionMessage(message))
            portal.call(to_session.close)

    with to_session, incoming, outgoing, from_session:
        threading.Thread(target=write, daemon=True).start()
        threading.Thread(target=read, daemon=True).start()
        yield incoming, outgoing


@asynccontextmanager
async def over_http(process: Process, path: str) -> AsyncIterator[tuple[Any, Any]]:
    """The read and write streams of a session."""
    async with (
        httpx2.AsyncClient(transport=_Http(process), timeout=None, trust_env=False) as client,
        streamable_http_client(
            f"http://127.0.0.1:{process.port}{path}",
            http_client=client,
            terminate_on_close=False,
            max_sse_event_size=None,
            keep_open_on_network_error=True,
        ) as streams,
    ):
        yield streams


class _Http(httpx2.AsyncHTTPTransport):
    """Hands the SDK only replies that have passed through `_read`."""

    def __init__(self, process: Process) -> None:
        # The server could close a kept connection just as we use it. With no TLS, certificates are not loaded.
        super().__init__(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), limits=httpx2.Limits(max_keepalive_connections=0))
        self._process, self._listening = process, anyio.Event()

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        sent: Message = json.loads(await request.aread() or "{}")
        expects_reply = "id" in sent and "method" in sent
        if expects_reply and MCP_SESSION_ID in request.headers:
            # In a call, a server may ask us something on the GET stream, so that must be open first.
            with anyio.move_on_after(1):
                await self._listening.wait()
            self._listening.set()
        try:
            if self._process.status() is not None:
                raise httpx2.ConnectError("Whatever answers at a dead server's port is not ours.")
            response = await super().handle_async_request(request)
        except httpx2.RequestError:
            if expects_reply:
                raise
            return httpx2.Response(405)  # The SDK would log a traceback. The next call reports the failure.
        response.request = request
        if request.method == "GET":
            self._listening.set()
        is_stream = _EVENTS in response.headers.get("content-type", "")
        if not (is_stream or expects_reply):
            return response
        headers = {"content-type": _EVENTS, MCP_SESSION_ID: response.headers.get(MCP_SESSION_ID, "")}
        return httpx2.Response(200, headers=headers, stream=_Events(response, sent, is_stream))


class _Events(httpx2.AsyncByteStream):
    """The messages of a response, be it a stream of events or one JSON body, as a stream of events."""

    def __init__(self, response: httpx2.Response, sent: Message, is_stream: bool) -> None:
        self._response, self._sent, self._is_stream = response, sent, is_stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        if not self._is_stream:
            yield b"data: %b\n\n" % _written(await self._only_message())
            return
        try:
            async for event in httpx2.EventSource(self._response, max_event_size=MAX_REPLY_BYTES):
                if message := _read(event.data.encode(), self._sent):
                    yield b"data: %b\n\n" % _written(message)
        except httpx2.SSEError:
            yield b"data: %b\n\n" % _written(_error(self._sent, types.INTERNAL_ERROR, _TOO_LONG))

    async def _only_message(self) -> types.JSONRPCMessage:
        body = bytearray()
        async for chunk in self._response.aiter_bytes():
            body += chunk
            if len(body) > MAX_REPLY_BYTES:
                break
        junk = f"answered {self._response.url.path} with HTTP {self._response.status_code}, and no MCP reply"
        return _read(bytes(body), self._sent) or _error(self._sent, NOT_MCP, junk)

    async def aclose(self) -> None:
        await self._response.aclose()
