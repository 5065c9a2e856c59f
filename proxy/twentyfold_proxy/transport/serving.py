"""Putting the proxy on a socket."""

import asyncio
import errno
import socket
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing, contextmanager
from functools import partial
from typing import TypeVar

import anyio
import uvicorn
from starlette.routing import BaseRoute, WebSocketRoute
from starlette.types import ASGIApp

from twentyfold_core.errors import InputError
from twentyfold_proxy.limits import MAX_BODY_BYTES
from twentyfold_proxy.sessions import Sessions
from twentyfold_proxy.transport.accepting import Acceptor
from twentyfold_proxy.transport.guard import Guard, is_loopback
from twentyfold_proxy.transport.http import application
from twentyfold_proxy.transport.routes import control_routes

T = TypeVar("T")

DRAIN_SECONDS = 30
# Longer than clients keep an idle connection, or one could send a call just as we close it.
_KEEP_ALIVE_SECONDS = 650


class _Server(uvicorn.Server):
    """uvicorn, on the connections that an `Acceptor` hands it."""

    def __init__(self, config: uvicorn.Config, acceptor: Acceptor) -> None:
        super().__init__(config)
        self._acceptor = acceptor
        self._accepting: list[asyncio.Task[None]] = []

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals belong to whoever hosts us."""
        yield

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets=[])
        protocol: Callable[..., asyncio.Protocol] = self.config.http_protocol_class
        fresh = partial(protocol, config=self.config, server_state=self.server_state, app_state={})
        self._accepting = [asyncio.create_task(self._acceptor.accept(one, fresh)) for one in sockets or ()]

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for task in self._accepting:
            task.cancel()
        await asyncio.gather(*self._accepting, return_exceptions=True)
        await super().shutdown(sockets)


@asynccontextmanager
async def serving(
    sessions: Sessions,
    host: str = "127.0.0.1",
    port: int = 0,
    *,
    control: bool = False,
    key: str | None = None,
    allowed_hosts: Sequence[str] = (),
    more_routes: Sequence[BaseRoute] = (),
) -> AsyncIterator[str]:
    """Serve until the block ends, then answer the calls in flight. Yields the base URL.

    `control` adds the /sessions routes. A run leaves them out, so that its agents cannot open sessions to rehearse in.
    `more_routes` get the same checks of Host, Origin and size, and check the key themselves.
    """
    local = is_loopback(host)
    if control and not local and not key:
        raise InputError(f"Other machines can reach {host}, so the /sessions routes need a key. Set TWENTYFOLD_KEY.")
    names = [*allowed_hosts] if local else [*allowed_hosts, host, socket.gethostname()]
    routes = [*(control_routes(sessions, key) if control else ()), *more_routes]
    websockets = any(isinstance(route, WebSocketRoute) for route in routes)
    with closing(sessions):
        async with (
            unwrapped(application(sessions, routes)) as app,
            listening(
                sessions, Guard(app, names=names, any_address=not local), host, port, websockets=websockets
            ) as base_url,
        ):
            yield base_url


@asynccontextmanager
async def listening(
    sessions: Sessions, app: ASGIApp, host: str, port: int, option: str = "--port", *, websockets: bool = False
) -> AsyncIterator[str]:
    """Serve an application until the block ends. Yields the base URL. `option` is how a person chose the port."""
    acceptor = Acceptor(app, sessions)
    config = uvicorn.Config(
        acceptor,
        interface="asgi3",
        lifespan="off",
        ws="websockets-sansio" if websockets else "none",
        ws_max_size=MAX_BODY_BYTES,
        ws_per_message_deflate=False,
        # A trainer cannot answer a ping while it blocks on its model. The idle limit finds those that are gone.
        ws_ping_interval=None,
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    server = _Server(config, acceptor)
    with _listen(host, port, option) as listener:
        async with unwrapped(anyio.create_task_group()) as group:
            group.start_soon(server.serve, [listener])
            while not server.started:
                await anyio.sleep(0.002)
            try:
                yield _base_url(listener)
            finally:
                server.should_exit = True


@asynccontextmanager
async def unwrapped(manager: AbstractAsyncContextManager[T]) -> AsyncIterator[T]:
    """If the block raises, leave `manager` as usual and raise after it, or its task group would wrap the exception."""
    failure: Exception | None = None
    async with manager as value:
        try:
            yield value
        except Exception as error:
            failure = error
    if failure is not None:
        raise failure


def _listen(host: str, port: int, option: str) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"--port must be from 0 to 65535, not {port}.")
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP)
        family, _, protocol, _, address = min(found, key=lambda way: way[0] != socket.AF_INET)
        bound = socket.create_server(address[:2], family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(f"Port {port} on {host} is in use. Stop what holds it, or pass {option}.") from None
        raise InputError(f"Cannot listen on {host} port {port}: {error}") from None
    # asyncio turns Nagle's delay off only on a socket that names its protocol.
    return socket.socket(family, socket.SOCK_STREAM, protocol, bound.detach())


def _base_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
