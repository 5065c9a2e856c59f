"""Accepting connections. We do it ourselves because uvloop, when it has no descriptor left, drops them in silence."""

import asyncio
import socket
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from starlette.types import ASGIApp, Receive, Scope, Send

from twentyfold_core.host import RETRY_SECONDS, descriptor_limit
from twentyfold_proxy.sessions import Sessions

_FAIR_SHARE = 16
"""The connections that one session keeps when descriptors run short."""
_GRACE_SECONDS = 0.5
"""How long a new connection has to say which session it is for."""
_BATCH = 100


@dataclass(eq=False)
class _Connection:
    """An accepted connection, and the token in the address that it last asked for."""

    opened: float
    transport: asyncio.Transport | None = None
    token: str | None = None
    """None until its first request. Empty if that was for no session's address."""


class Acceptor:
    """Hands a listener's connections to a server. When none can be accepted, they wait in the system's queue.

    An agent that hoards connections would starve every session, and earn itself an error and another try. So past
    half of the process's descriptors, whoever holds more than a fair share loses the oldest.
    """

    def __init__(self, app: ASGIApp, sessions: Sessions) -> None:
        self._app, self._sessions = app, sessions
        self._connections: dict[tuple[str, int], _Connection] = {}
        """By the client's address, oldest first. Closed ones stay until the next count."""
        self._count_at = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The application, noting what each connection asks for."""
        if connection := self._connections.get(scope["client"]):
            path = scope["path"]
            connection.token = path.split("/")[2] if path.startswith("/s/") else ""
        await self._app(scope, receive, send)

    async def accept(self, listener: socket.socket, protocol: Callable[[], asyncio.Protocol]) -> None:
        """Accept connections until cancelled."""
        listener.setblocking(False)
        while True:
            accepted = []
            try:
                accepted.append(await asyncio.get_running_loop().sock_accept(listener))
                while len(accepted) < min(_BATCH, descriptor_limit() // 8):
                    accepted.append(listener.accept())
            except (BlockingIOError, ConnectionError):
                pass
            except OSError as error:
                self._sessions.pauses.report(f"Twentyfold could not accept a connection: {error.strerror}.")
                await asyncio.sleep(RETRY_SECONDS)
            await asyncio.gather(*(self._serve(client, address[:2], protocol) for client, address in accepted))
            if len(self._connections) > self._count_at:
                await self._make_room()

    async def _serve(
        self, client: socket.socket, address: tuple[str, int], protocol: Callable[[], asyncio.Protocol]
    ) -> None:
        self._connections.pop(address, None)
        connection = self._connections[address] = _Connection(time.monotonic())
        try:
            connection.transport, _ = await asyncio.get_running_loop().connect_accepted_socket(protocol, client)
        except OSError:
            client.close()  # The client has already left.

    async def _make_room(self) -> None:
        half = descriptor_limit() // 2
        self._forget_closed()
        if len(self._connections) > half:
            nameless = [one for one in self._connections.values() if one.token is None]
            if len(nameless) > _FAIR_SHARE:
                await asyncio.sleep(nameless[-1].opened + _GRACE_SECONDS - time.monotonic())
            self._close_hoarded()
            self._forget_closed()
        count = len(self._connections)
        self._count_at = min(half, 2 * count + _BATCH) if count < half else count + _FAIR_SHARE

    def _close_hoarded(self) -> None:
        by_session = defaultdict(list)
        for connection in self._connections.values():
            is_real = connection.token and self._sessions.domain(connection.token)
            by_session[connection.token if is_real else None].append(connection)
        for held in by_session.values():
            for connection in held[:-_FAIR_SHARE]:
                if connection.transport:
                    connection.transport.abort()

    def _forget_closed(self) -> None:
        pairs = self._connections.items()
        self._connections = {key: one for key, one in pairs if one.transport and not one.transport.is_closing()}
