"""The loopback port at which one process of a server finds one service. Nothing that arrives here is sent on."""

import json
import socket
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import uvicorn
from starlette import requests, responses
from starlette.types import Receive, Scope, Send

MAX_BODY_BYTES = 2**20


@dataclass(frozen=True, repr=False)
class Request:
    """A request as it was sent. It may hold secrets, so there is no repr."""

    method: str
    path: str
    """Still percent-encoded, so that a slash in a parameter does not split it."""
    query: str
    headers: Mapping[str, str]
    """By their names in lower case."""
    body: bytes | None
    """None if it is past the limit."""


@dataclass(frozen=True)
class Response:
    """What a stand-in answers. The body is `text` if there is any, and else `json`."""

    status: int
    json: Any = None
    text: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)


Answer: TypeAlias = Callable[[str, Request], Response]
"""Takes a service's name, and a request for it."""


class Listener:
    """An HTTP server on a thread of its own. Its URL has no path, since many clients would drop one."""

    def __init__(self, answer: Callable[[Request], Response]) -> None:
        self._answer, self._closed = answer, False
        bound = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{bound.getsockname()[1]}"
        config = uvicorn.Config(
            self._serve,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            timeout_graceful_shutdown=1,
            # A connection that timed out while the agent was thinking would fail the server's next request.
            headers=[("connection", "close")],
        )
        self._server = uvicorn.Server(config)
        threading.Thread(target=self._server.run, args=([bound],), daemon=True).start()

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        sent, body = requests.Request(scope, receive), bytearray()
        try:
            async for chunk in sent.stream():
                if len(body) <= MAX_BODY_BYTES:
                    body += chunk
        except requests.ClientDisconnect:
            return
        path, query = scope["raw_path"].decode(errors="replace"), scope["query_string"].decode(errors="replace")
        whole = bytes(body) if len(body) <= MAX_BODY_BYTES else None
        request = Request(sent.method, path, query, dict(sent.headers), whole)
        await _http(Response(503) if self._closed else self._answer(request))(scope, receive, send)

    def close(self) -> None:
        """Answer no more requests, and free the port soon."""
        self._closed = self._server.should_exit = True


def _http(response: Response) -> responses.Response:
    if response.status in (204, 304) or (response.text is None and response.json is None):
        return responses.Response(None, response.status, response.headers)
    if response.text is not None:
        return responses.PlainTextResponse(response.text, response.status, response.headers)
    return responses.Response(json.dumps(response.json), response.status, response.headers, "application/json")
