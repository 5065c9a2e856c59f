"""The proxy as an ASGI application."""

import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager

import anyio
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import RequestBodyLimitMiddleware
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from twentyfold_core.host import HOST_ERRORS
from twentyfold_proxy.pauses import BEAT_SECONDS
from twentyfold_proxy.sessions import Sessions
from twentyfold_proxy.transport import mcp_server
from twentyfold_proxy.transport.guard import problem
from twentyfold_proxy.transport.surrogates import without_lone_surrogates

MAX_BODY_BYTES = 2**20
_SWEEP_SECONDS = 1.0
_LOG = logging.getLogger("twentyfold.proxy")


class _Endpoint:
    """A session's MCP address. A class, because Starlette would wrap a function as a request handler."""

    def __init__(self, sessions: Sessions, mcp: ASGIApp) -> None:
        self._sessions, self._mcp = sessions, mcp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._mcp
        if self._sessions.domain(scope["path_params"]["token"]) is None:
            app = problem(404, "No session has this token. Use a URL from `twentyfold serve` or `POST /sessions`.")

        async def mended() -> Message:
            # The body limit has already joined the body into one message.
            message = await receive()
            return {**message, "body": without_lone_surrogates(message["body"])} if "body" in message else message

        await app(scope, mended, send)


@asynccontextmanager
async def application(sessions: Sessions, control: Sequence[BaseRoute] = ()) -> AsyncIterator[ASGIApp]:
    """Every session's MCP address, /health and the `control` routes. Limits are enforced until the block ends."""
    server = mcp_server.build_server(sessions, _token)
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    # The manager's `asgi_app` is a size limit around its handler. Ours below covers every route, so it is left out.
    endpoint = _Endpoint(sessions, manager.asgi_app.app)
    routes = [Route("/s/{token}/mcp", endpoint), Route("/health", _health), *control]
    app = Starlette(routes=routes)
    app.router.redirect_slashes = False
    async with manager.run(), anyio.create_task_group() as group:
        group.start_soon(keep_sweeping, sessions)
        yield RequestBodyLimitMiddleware(app, MAX_BODY_BYTES)
        group.cancel_scope.cancel()


def _token(ctx: mcp_server.RequestContext) -> str:
    assert ctx.request is not None
    return str(ctx.request.path_params["token"])


async def _health(request: Request) -> Response:
    return JSONResponse({"status": "ready"})


async def keep_sweeping(sessions: Sessions) -> None:
    """End the sessions that are past their limits, and keep the heartbeat by which pauses show, until cancelled."""
    try:
        sessions.pauses.beat()
        async with anyio.create_task_group() as group:
            group.start_soon(_repeat, sessions.sweep, _SWEEP_SECONDS)
            group.start_soon(_repeat, sessions.beat, BEAT_SECONDS)
    finally:
        sessions.pauses.rest()


async def _repeat(work: Callable[[], None], seconds: float) -> None:
    # A limiter of its own, so that it never queues behind the control routes.
    limiter = anyio.CapacityLimiter(1)
    while True:
        await anyio.sleep(seconds)
        try:
            await anyio.to_thread.run_sync(work, limiter=limiter)
        except HOST_ERRORS as error:
            _LOG.error("Cannot keep the sessions' limits: %s", error)
        except Exception:
            _LOG.exception("Cannot keep the sessions' limits")
