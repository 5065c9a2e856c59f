"""The SDK's MCP client for one process of the server, behind a blocking interface."""

import socket
import threading
import time
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from typing import Any

import mcp_types as types
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp.client import ClientSession, MCPMessage, SendNext
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, LATEST_MODERN_VERSION, OLDEST_SUPPORTED_VERSION
from pydantic import ValidationError

from twentyfold_servers.outside.server.process import Failure, Process
from twentyfold_servers.outside.server.transports import NOT_MCP, Message, over_http, over_stdio

_US = types.Implementation(name="twentyfold", version="1")
_STATELESS = types.DiscoverResult(supported_versions=[LATEST_MODERN_VERSION], capabilities=types.ServerCapabilities())
_UNNAMED: Message = {"serverInfo": {"name": "", "version": ""}, "capabilities": {}}


class Client:
    """Sends one request at a time. An event loop of its own answers the server, between calls too, until it ends."""

    def __init__(self, process: Process, path: str | None, seconds: float) -> None:
        """Connect within `seconds`: at the HTTP `path`, or else over stdio. Raises Failure."""
        self._process, self._path = process, path
        self._result: Message = {}
        if path is not None:
            self._wait_for_port(seconds)
        opened: Future[tuple[BlockingPortal, ClientSession]] = Future()
        threading.Thread(target=self._run, args=(opened,), daemon=True).start()
        self._portal, self._session = opened.result()
        # The handshake goes first, since some older servers exit when they are sent `server/discover`.
        if "error" in self.request("initialize", {}, seconds):
            self._session.adopt(_STATELESS)

    def _wait_for_port(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self._process.status() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self._process.port), timeout=1):
                return
            if time.monotonic() > deadline:
                raise Failure(f"did not listen on 127.0.0.1, at the {{port}} that it was given, within {seconds:g} s")
            time.sleep(0.03)

    def _run(self, opened: Future[tuple[BlockingPortal, ClientSession]]) -> None:
        """Keep the session open for as long as the process lives."""
        try:
            with start_blocking_portal() as portal, portal.wrap_async_context_manager(self._open(portal)) as session:
                opened.set_result((portal, session))
                self._process.status(wait=None)
                time.sleep(0.2)  # Its last reply may still be on its way.
        except Exception as error:
            if opened.done():
                raise
            opened.set_exception(Failure(f"could not be connected to ({error})"))

    @asynccontextmanager
    async def _open(self, portal: BlockingPortal) -> AsyncIterator[ClientSession]:
        transport = over_stdio(self._process, portal) if self._path is None else over_http(self._process, self._path)
        async with transport as streams, ClientSession(*streams, client_info=_US, middleware=[self._keep]) as session:
            yield session

    async def _keep(self, message: MCPMessage[ClientSession], call_next: SendNext) -> Message:
        """Keep each result as the server wrote it. Many servers leave out fields that the SDK's models require."""
        self._result = await call_next(message)
        if message.method != "initialize":
            return self._result
        # Only the version matters to us, and tools are listed and called alike in those that the SDK does not know.
        version = self._result.get("protocolVersion")
        known = version if version in HANDSHAKE_PROTOCOL_VERSIONS else OLDEST_SUPPORTED_VERSION
        return {**_UNNAMED, "protocolVersion": known}

    def request(self, method: str, params: Message, seconds: float) -> Message:
        """A reply with a `result` or an `error`, each a mapping. Raises Failure, after which the process must end."""
        try:
            return self._portal.start_task_soon(self._send, method, params).result(seconds)
        except TimeoutError:
            raise Failure(f"did not answer within {seconds:g} s") from None
        except ConnectionClosedError as error:
            cause = f"broke the connection ({error.__cause__!r})" if error.__cause__ else "closed the connection"
        except MCPError as error:
            if error.code != NOT_MCP:
                return {"error": {"code": error.code, "message": error.message}}
            raise Failure(error.message) from None
        except ValidationError:
            raise Failure(f"gave a reply to {method} that is not MCP") from None
        except RuntimeError as error:
            # The portal has stopped.
            cause = f"cannot be talked to ({error})"
        status = self._process.status(wait=2)
        raise Failure(cause if status is None else f"exited with status {status}")

    async def _send(self, method: str, params: Message) -> Message:
        if method == "initialize":
            await self._session.initialize()
            return {"result": {}}
        request = types.Request[dict[str, Any], str](method=method, params=params)
        with suppress(ValidationError):
            await self._session.send_request(request, types.Result)
        return {"result": self._result}
