"""One process of the server, which dies with us, and takes its children along."""

import os
import re
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from subprocess import PIPE, STDOUT

from twentyfold_core.processes import OutputTail, ProcessGroup
from twentyfold_servers.outside.clock.faketime import ProcessClock
from twentyfold_servers.outside.database.base import Database
from twentyfold_servers.outside.server.idleness import waits_only_for
from twentyfold_servers.outside.settings import Settings, filled

_KEPT_BYTES = 4000
# The rest stays behind: a DATABASE_URL could lead the server to a real database, and a model's key is not its business.
_INHERITED = re.compile(
    r"PATH|PATHEXT|HOME|USER|LOGNAME|SHELL|LANG|LC_\w+|TZ|TMPDIR|TEMP|TMP|SYSTEM\w+|COMSPEC|\w*APPDATA|USERPROFILE"
    r"|XDG_\w+|\w+_PROXY|SSL_CERT_\w+|NODE_EXTRA_CA_CERTS|(?:UV|PIP|NPM_CONFIG)_\w+|PGPASSWORD|PGPASSFILE|PGSSL\w+",
    re.IGNORECASE,
)
_ports: set[int] = set()
_choosing = threading.Lock()


class Failure(Exception):
    """The server failed. The message completes a sentence that starts with "it", as "exited with status 3" does."""


def _free_port() -> int:
    """A server takes time to bind its port, and until then the system could offer it again."""
    with _choosing:
        while True:
            with socket.create_server(("127.0.0.1", 0)) as probe:
                port: int = probe.getsockname()[1]
            if port not in _ports:
                _ports.add(port)
                return port


class Process:
    """A running server, with its pipes or its port. Raises Failure if it cannot be started."""

    def __init__(self, settings: Settings, database: Database, clock: ProcessClock | None = None) -> None:
        self.port = _free_port() if settings.http else 0
        places = {"database": database.location, "database_name": database.name, "port": str(self.port)}
        places["python"] = sys.executable
        environment = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
        # A task's time that names no zone is in UTC, and must be the same hour on every machine.
        environment |= {"TZ": "UTC"} if clock else {}
        environment |= {name: filled(value, **places) for name, value in settings.env.items()}
        environment |= clock.environment(environment.get("LD_PRELOAD")) if clock else {}
        command = [filled(word, **places) for word in settings.command]
        stderr = STDOUT if settings.http else PIPE
        try:
            self._group = ProcessGroup(
                command, cwd=settings.folder, env=environment, stdin=PIPE, stdout=PIPE, stderr=stderr
            )
        except (OSError, ValueError) as error:
            _ports.discard(self.port)
            reason = getattr(error, "strerror", error)
            raise Failure(f"could not be started as {settings.command[0]}: {reason}") from None
        self._process = self._group.process
        assert self._process.stdin and self._process.stdout
        self.stdin, self.stdout = self._process.stdin, self._process.stdout
        self._log = OutputTail(self._process.stderr or self.stdout, 2 * _KEPT_BYTES)

    def status(self, wait: float | None = 0) -> int | None:
        """Its exit status, or None if it still runs after `wait` seconds. With None, it waits for the end."""
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(wait)
        return None

    def is_idle(self) -> bool:
        """Whether it is known to have nothing left to do: no timer, no work under way and no reply to wait for."""
        return not self.stdin.closed and waits_only_for(self.stdin.fileno(), self._process.pid)

    def stderr(self) -> str:
        """The end of it, once the process has ended."""
        text = self._log.text()
        # A word that was cut in two may be the end of a password.
        return (text if len(text) <= _KEPT_BYTES else re.sub(r"^\S*", "...", text[-_KEPT_BYTES:])).strip()

    def end(self) -> None:
        """Kill it and its children, and free its port."""
        self._group.end()
        with suppress(OSError):
            self.stdin.close()
        port, self.port = self.port, 0
        _ports.discard(port)
