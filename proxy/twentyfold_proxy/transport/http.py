"""The proxy as an ASGI application."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

import anyio
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import RequestBodyLimitMiddleware
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from twentyfold_proxy.limits import MAX_BODY_BYTES
from twentyfold_proxy.sessions import Sessions
from twentyfold_proxy.sweeping import keep_sweeping
from twentyfold_proxy.transport import mcp_server
from twentyfold_proxy.transport.guard import problem
from twentyfold_proxy.transport.surrogates import without_lone_surrogates


class _Endpoint:
    """A session's MCP address. A class, because Starlette would wrap a function as a request handler."""

    def __init__(self, sessions: Sessions, mcp: ASGIApp) -> None:
        self._sessions, self._mcp = sessions, mcp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._mcp
        if self._sessions.domain(scope["path_params"]["token"]) is None:
            app = problem(404, "No session has this token. Use a URL from `twentyfold serve` or `POST /sessions`.")
        await app(scope, receive, send)


@asynccontextmanager
async def application(sessions: Sessions, control: Sequence[BaseRoute] = ()) -> AsyncIterator[ASGIApp]:
    """Every session's MCP address, /health and the `control` routes. Limits are enforced until the block ends."""
    async with mcp_app(mcp_server.build_server(sessions, _token)) as mcp, anyio.create_task_group() as group:
        group.start_soon(keep_sweeping, sessions)
        yield routed([Route("/s/{token}/mcp", _Endpoint(sessions, mcp)), Route("/health", _health), *control])
        group.cancel_scope.cancel()


@asynccontextmanager
async def mcp_app(server: Server[Any]) -> AsyncIterator[ASGIApp]:
    """An MCP server as an application, to be put behind `routed`."""
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        async def mended() -> Message:
            # The body limit has already joined the body into one message.
            message = await receive()
            return {**message, "body": without_lone_surrogates(message["body"])} if "body" in message else message

        # The manager's `asgi_app` is a size limit around its handler. Ours covers every route, so it is left out.
        await manager.asgi_app.app(scope, mended, send)

    async with manager.run():
        yield app


def routed(routes: Sequence[BaseRoute]) -> ASGIApp:
    """The routes, with no redirects and a limit on a request's size."""
    app = Starlette(routes=routes)
    app.router.redirect_slashes = False
    return RequestBodyLimitMiddleware(app, MAX_BODY_BYTES)


def _token(ctx: mcp_server.RequestContext) -> str:
    assert ctx.request is not None
    return str(ctx.request.path_params["token"])


async def _health(request: Request) -> Response:
    return JSONResponse({"status": "ready"})
