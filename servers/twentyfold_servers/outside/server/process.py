"""One process of the server, which dies with us, and takes its children along."""

import os
import re
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO

from twentyfold_servers.outside.database.base import Database
from twentyfold_servers.outside.settings import Settings, filled

_KEPT_BYTES = 4000
# The leader of the server's process group reads a pipe that only we hold. However we die, the pipe closes.
_LEADER = ["/bin/sh", "-c", 'trap "" HUP INT TERM TTIN TTOU; read -r _; kill -KILL 0']
# The rest stays behind: a DATABASE_URL could lead the server to a real database, and a model's key is not its business.
_INHERITED = re.compile(
    r"PATH|PATHEXT|HOME|USER|LOGNAME|SHELL|LANG|LC_\w+|TZ|TMPDIR|TEMP|TMP|SYSTEM\w+|COMSPEC|\w*APPDATA|USERPROFILE"
    r"|XDG_\w+|\w+_PROXY|SSL_CERT_\w+|NODE_EXTRA_CA_CERTS|(?:UV|PIP|NPM_CONFIG)_\w+|PGPASSWORD|PGPASSFILE|PGSSL\w+",
    re.IGNORECASE,
)
_ports: set[int] = set()
_choosing = threading.Lock()


class Failure(Exception):
    """What the server did, as the rest of a sentence."""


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
    def __init__(self, settings: Settings, database: Database) -> None:
        self.port = _free_port() if settings.http else 0
        places = {"database": database.location, "database_name": database.name, "port": str(self.port)}
        environment = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
        environment |= {name: filled(value, **places) for name, value in settings.env.items()}
        self._lock, self._leader, self._kept = threading.Lock(), None, bytearray()
        if sys.platform != "win32":
            quiet = subprocess.DEVNULL
            self._leader = subprocess.Popen(_LEADER, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0)
        try:
            self._process = subprocess.Popen(
                [filled(word, **places) for word in settings.command],
                cwd=settings.folder,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if settings.http else subprocess.PIPE,
                process_group=self._leader.pid if self._leader else None,
            )
        except (OSError, ValueError) as error:
            self._end_group()
            raise Failure(
                f"could not be started as {settings.command[0]}: {getattr(error, 'strerror', error)}"
            ) from None
        assert self._process.stdin and self._process.stdout
        self.stdin, self.stdout = self._process.stdin, self._process.stdout
        self._listener = threading.Thread(target=self._listen, args=(self._process.stderr or self.stdout,), daemon=True)
        self._listener.start()

    def _listen(self, stream: IO[bytes]) -> None:
        with stream:
            while chunk := os.read(stream.fileno(), 65536):
                self._kept += chunk
                del self._kept[: -2 * _KEPT_BYTES]

    def status(self, wait: float = 0) -> int | None:
        """None while it runs."""
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(wait)
        return None

    def stderr(self) -> str:
        """The end of it, once the process has ended."""
        self._listener.join(timeout=1)
        text = bytes(self._kept).decode(errors="replace").replace("\0", "")
        # A word that was cut in two may be the end of a password.
        return (text if len(text) <= _KEPT_BYTES else re.sub(r"^\S*", "...", text[-_KEPT_BYTES:])).strip()

    def end(self) -> None:
        with self._lock:
            self._end_group()
            self._process.kill()
            self._process.wait()
            with suppress(OSError):
                self.stdin.close()

    def _end_group(self) -> None:
        leader, self._leader = self._leader, None
        if leader and leader.stdin:
            # The leader is not yet reaped, so the group's id cannot have passed to another process.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(leader.pid, signal.SIGKILL)
            leader.stdin.close()
            leader.wait()
        _ports.discard(self.port)
        self.port = 0
