"""A copy of the database with a process of each of its servers on it."""

import threading
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from twentyfold_core.errors import DomainBug
from twentyfold_core.redaction import Passwords
from twentyfold_core.values import with_zone
from twentyfold_servers.outside.clock.faketime import ProcessClock
from twentyfold_servers.outside.database.base import Database
from twentyfold_servers.outside.server.client import Client
from twentyfold_servers.outside.server.process import Failure, Process
from twentyfold_servers.outside.server.transports import Message
from twentyfold_servers.outside.services.listener import Answer, Listener, Request, Response
from twentyfold_servers.outside.settings import SERVICE, Settings


class Instance:
    """One copy of the database, and the servers that work on it, by name."""

    def __init__(
        self,
        db: Database,
        settings: Settings,
        passwords: Passwords,
        unclaimed: Answer | None,
        clock: ProcessClock | None,
    ) -> None:
        """`unclaimed` answers the requests for services that are sent while no session holds the instance."""
        self.db, self._unclaimed = db, unclaimed
        self.answer: Answer | None = None
        """The stand-ins of the session that holds it."""
        self.is_kept = False
        """A process has come with it from an earlier session."""
        self._clock = clock
        self.servers = {
            one.name: Server(db, one, passwords, self._answer, clock if one.clock == "task" else None)
            for one in settings.servers
        }
        self.set_clock(with_zone(settings.now))

    def set_clock(self, now: datetime) -> None:
        """Make it this time for the servers and the database, where they are on the task's clock."""
        self.db.set_clock(now, running=True)
        if self._clock:
            self._clock.set(now)

    def _answer(self, service: str, request: Request) -> Response:
        answer = self.answer or self._unclaimed
        assert answer is not None
        return answer(service, request)

    @property
    def running(self) -> bool:
        return all(server.running for server in self.servers.values())

    def start(self) -> None:
        """Start each server that is not running. Raises DomainBug."""
        for server in self.servers.values():
            server.start()

    def require_alive(self, but: str | None = None) -> None:
        """Raises DomainBug if a server other than `but` has ended by itself, since it may have left work undone."""
        for name, server in self.servers.items():
            if name != but:
                server.require_alive()

    def leave_session(self) -> None:
        """End each process that could yet send a service a request on this session's behalf."""
        for server in self.servers.values():
            if server.settings.services and not server.is_idle():
                server.stop()
        self.answer = None

    def stop(self, *, for_good: bool = False) -> None:
        """End the processes. Unless `for_good`, a server's next request starts another."""
        for server in self.servers.values():
            server.stop(for_good=for_good)

    def close(self) -> None:
        """End the processes, and drop the copy."""
        self.stop(for_good=True)
        self.db.drop()
        if self._clock:
            self._clock.close()


class Server:
    """One server on one copy. Its process is started when first needed."""

    def __init__(
        self, db: Database, settings: Settings, passwords: Passwords, answer: Answer, clock: ProcessClock | None
    ) -> None:
        self._clock = clock
        self.settings, self._db, self._passwords, self._answer = settings, db, passwords, answer
        self._process: Process | None = None
        self._client: Client | None = None
        self._listeners: dict[str, Listener] = {}
        self._lock, self._closed = threading.Lock(), False

    @property
    def running(self) -> bool:
        return self._client is not None and self._process is not None and self._process.status() is None

    @property
    def addresses(self) -> dict[str, str]:
        """The base URL that its process was given for each service."""
        return {name: listener.url for name, listener in self._listeners.items()}

    def start(self) -> Client:
        """Start the process and connect to it, unless that is done. Raises DomainBug."""
        if self._client is None:
            try:
                with self._lock:
                    if self._closed:
                        raise Failure("was closed")
                    self._process = Process(self._with_stand_ins(), self._db, self._clock)
                client = Client(self._process, self.settings.http, self.settings.start_timeout)
            except Failure as failure:
                raise self._failed(failure, "at its start") from None
            self._client = client
        return self._client

    def is_idle(self) -> bool:
        """Whether its process runs, and is known to do nothing until its next request."""
        return self.running and self._process is not None and self._process.is_idle()

    def clock_obstacle(self) -> str | None:
        """Why the running process cannot see the task's clock, if it is meant to and cannot."""
        return self._clock.obstacle(self._process.stdin.fileno()) if self._clock and self._process else None

    def _with_stand_ins(self) -> Settings:
        """Open a port for each service, and return the settings with their addresses put in."""
        settings = self.settings
        if not settings.services:
            return settings
        self._listeners = {name: Listener(partial(self._answer, name)) for name in settings.services}
        addressed = partial(SERVICE.sub, lambda found: self.addresses[found[1]])
        # An inherited HTTP_PROXY would take the requests off this machine.
        env = dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1,${NO_PROXY},${no_proxy}")
        env |= {name: addressed(value) for name, value in settings.env.items()}
        return replace(settings, command=[*map(addressed, settings.command)], env=env)

    def request(self, method: str, **params: Any) -> Message:
        """Send an MCP request. If the server fails, end its process and raise DomainBug."""
        try:
            return self.start().request(method, params, self.settings.timeout)
        except Failure as failure:
            raise self._failed(failure, f"in {params.get('name', method)}") from None

    def require_alive(self) -> None:
        """Raises DomainBug if the process has ended, and we did not end it."""
        with self._lock:
            status = self._process.status() if self._client and self._process else None
        if status is not None:
            raise self._failed(Failure(f"exited with status {status}"), "between calls")

    def _failed(self, failure: Failure, when: str) -> DomainBug:
        self.stop()
        said = self._process and self._process.stderr()
        stderr = f" Its stderr ends:\n{said}" if said else " It wrote nothing to stderr." if self._process else ""
        return DomainBug(self._passwords.hide(f"{self.settings.title} failed {when}: it {failure}.{stderr}"))

    def stop(self, *, for_good: bool = False) -> None:
        """End the process. Unless `for_good`, the next request starts another."""
        with self._lock:
            self._client, self._closed = None, self._closed or for_good
            if self._process is not None:
                self._process.end()
            for listener in self._listeners.values():
                listener.close()
