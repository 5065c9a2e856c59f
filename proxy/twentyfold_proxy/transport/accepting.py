"""Accepting connections. We do it ourselves because uvloop, when it has no descriptor left, drops them in silence."""

import asyncio
import logging
import math
import socket
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import anyio
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from twentyfold_core.host import HOST_ERRORS, RETRY_SECONDS, descriptor_limit
from twentyfold_proxy.sessions import Sessions

_LOG = logging.getLogger("twentyfold.proxy")
_FAIR_SHARE = 16
"""The connections that one session keeps when descriptors run short."""
_GRACE_SECONDS = 0.5
"""How long a new connection has to say which session it is for, and a call to arrive whole."""
_FLOOD_SECONDS = 5.0
"""How long new connections wait for the calls on surplus ones, before those are closed too."""
_BATCH = 100


@dataclass(eq=False)
class _Connection:
    """An accepted connection, and the token in the address that it last asked for."""

    opened: float
    transport: asyncio.Transport | None = None
    token: str | None = None
    """None until its first request. Empty if that was for no session's address."""
    busy_until: float = 0.0
    """Until then it carries a call, which closing it would lose. Infinite while a whole call awaits our answer."""


class Acceptor:
    """Hands a listener's connections to a server. When none can be accepted, they wait in the system's queue.

    An agent that hoards connections would starve every session, and earn itself an error and another try. So past
    half of the process's descriptors, whoever holds more than a fair share loses the oldest, once the calls on
    them have been answered.
    """

    def __init__(self, app: ASGIApp, sessions: Sessions) -> None:
        self._app, self._sessions = app, sessions
        self._connections: dict[tuple[str, int], _Connection] = {}
        """By the client's address, oldest first. Closed ones stay until the next count."""
        self._count_at = 0
        self._has_warned = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The application, noting what each connection asks for."""
        connection = self._connections.get(scope["client"])
        if connection is None:
            return await self._app(scope, receive, send)
        path = scope["path"]
        connection.token = path.split("/")[2] if path.startswith("/s/") else ""
        if scope.get("method") != "POST":
            return await self._app(scope, receive, send)

        async def receive_call() -> Message:
            message = await receive()
            if message["type"] == "http.request" and not message.get("more_body"):
                connection.busy_until = math.inf
            return message

        async def send_answer(message: Message) -> None:
            if message["type"] == "http.response.start":
                # From here on it is the client who can keep us waiting.
                connection.busy_until = time.monotonic() + _GRACE_SECONDS
            await send(message)

        connection.busy_until = time.monotonic() + _GRACE_SECONDS
        try:
            await self._app(scope, receive_call, send_answer)
        finally:
            connection.busy_until = min(connection.busy_until, time.monotonic() + _GRACE_SECONDS)

    async def accept(self, listener: socket.socket, protocol: Callable[[], asyncio.Protocol]) -> None:
        """Accept connections until cancelled."""
        listener.setblocking(False)
        while True:
            accepted: list[tuple[socket.socket, tuple[str, int]]] = []
            await anyio.wait_readable(listener)
            try:
                while len(accepted) < max(1, min(_BATCH, descriptor_limit() // 8)):
                    accepted.append(listener.accept())
            except (BlockingIOError, ConnectionError):
                pass
            except OSError as error:
                self._sessions.pauses.report(f"Twentyfold could not accept a connection: {error.strerror}.")
                await asyncio.sleep(RETRY_SECONDS)
            try:
                await asyncio.gather(*(self._serve(client, address[:2], protocol) for client, address in accepted))
            except asyncio.CancelledError:
                # Nothing else will close a connection that came just as the server stopped.
                for client, address in accepted:
                    connection = self._connections.get(address[:2])
                    if not (connection and connection.transport):
                        client.close()
                raise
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
            # While the surplus carries calls, new connections wait, so that a flood cannot use up the descriptors.
            deadline = time.monotonic() + _FLOOD_SECONDS
            while self._close_hoarded(even_busy=time.monotonic() > deadline) and len(self._connections) > half:
                await asyncio.sleep(RETRY_SECONDS)
        count = len(self._connections)
        self._count_at = min(half, 2 * count + _BATCH) if count < half else count + _FAIR_SHARE

    def _close_hoarded(self, *, even_busy: bool) -> int:
        """Returns how many surplus connections were spared for their calls."""
        self._forget_closed()
        by_session = defaultdict(list)
        for connection in self._connections.values():
            is_real = connection.token and self._sessions.domain(connection.token)
            by_session[connection.token if is_real else None].append(connection)
        spared, now = 0, time.monotonic()
        for token, held in by_session.items():
            surplus = held[:-_FAIR_SHARE]
            closing = [one for one in surplus if even_busy or one.busy_until < now]
            spared += len(surplus) - len(closing)
            for connection in closing:
                if connection.transport:
                    connection.transport.abort()
            if closing:
                self._record_closed(token, len(closing), busy=sum(one.busy_until >= now for one in closing))
        self._forget_closed()
        return spared

    def _record_closed(self, token: str | None, count: int, *, busy: int) -> None:
        """Not in the journal, where it would make the session an error and earn a hoarder another try."""
        store = self._sessions.store
        log = store.folder / "logs" / "connections.log"
        if not self._has_warned:
            self._has_warned = True
            _LOG.warning("Descriptors are short, so surplus connections are being closed. See %s.", log)
        with suppress(*HOST_ERRORS):
            session = store.by_token(token) if token else None
            whose = f"session {session.id}" if session else "no one session"
            log.parent.mkdir(exist_ok=True)
            with log.open("a", encoding="utf-8") as file:
                file.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {whose}: {count} closed, {busy} with a call\n")

    def _forget_closed(self) -> None:
        pairs = self._connections.items()
        self._connections = {key: one for key, one in pairs if one.transport and not one.transport.is_closing()}
