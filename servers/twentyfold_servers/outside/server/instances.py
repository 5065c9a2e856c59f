"""A copy of the database with the server's process on it."""

import threading
from typing import Any

from twentyfold_core.errors import DomainBug
from twentyfold_core.redaction import Passwords
from twentyfold_servers.outside.database.base import Database
from twentyfold_servers.outside.server.client import Client
from twentyfold_servers.outside.server.process import Failure, Process
from twentyfold_servers.outside.server.transports import Message
from twentyfold_servers.outside.settings import Settings


class Instance:
    """One copy of the database, and a process of the server that is started on it when first needed."""

    def __init__(self, db: Database, settings: Settings, passwords: Passwords) -> None:
        self.db, self._settings, self._passwords = db, settings, passwords
        self._process: Process | None = None
        self._client: Client | None = None
        self._lock, self._closed = threading.Lock(), False

    @property
    def running(self) -> bool:
        return self._client is not None and self._process is not None and self._process.status() is None

    def start(self) -> Client:
        """Start the process and connect to it, unless that is done. Raises DomainBug."""
        if self._client is None:
            try:
                with self._lock:
                    if self._closed:
                        raise Failure("was closed")
                    self._process = Process(self._settings, self.db)
                client = Client(self._process, self._settings.http, self._settings.start_timeout)
            except Failure as failure:
                raise self._failed(failure, "at its start") from None
            self._client = client
        return self._client

    def request(self, method: str, **params: Any) -> Message:
        """Send an MCP request. If the server fails, end its process and raise DomainBug."""
        try:
            return self.start().request(method, params, self._settings.timeout)
        except Failure as failure:
            raise self._failed(failure, f"in {params.get('name', method)}") from None

    def _failed(self, failure: Failure, when: str) -> DomainBug:
        self.stop()
        said = self._process and self._process.stderr()
        stderr = f" Its stderr ends:\n{said}" if said else " It wrote nothing to stderr." if self._process else ""
        return DomainBug(self._passwords.hide(f"The server failed {when}: it {failure}.{stderr}"))

    def stop(self, *, for_good: bool = False) -> None:
        """End the process. Unless `for_good`, the next request starts another."""
        with self._lock:
            self._client, self._closed = None, self._closed or for_good
            if self._process is not None:
                self._process.end()

    def close(self) -> None:
        """End the process, and drop the copy."""
        self.stop(for_good=True)
        self.db.drop()
