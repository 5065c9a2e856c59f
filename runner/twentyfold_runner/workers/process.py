"""A worker's process, which never outlives the one that started it. Every method blocks."""

import os
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE

from twentyfold_core.processes import ProcessGroup, python_command

_CHUNK_BYTES = 2**20


class WorkerProcess:
    """A worker on this machine, and the pipes to and from it."""

    def __init__(self, environment: Mapping[str, str] | None = None, scratch: Path | None = None) -> None:
        """The folder `scratch` is deleted when the worker ends. Raises OSError if it cannot be started."""
        command = python_command("twentyfold_runner.workers.worker", "main")
        self._group = ProcessGroup(command, scratch, env=environment, stdin=PIPE, stdout=PIPE)
        self._process = self._group.process
        assert self._process.stdin and self._process.stdout
        self._to, self._from = self._process.stdin, self._process.stdout
        self._reading = threading.Lock()
        threading.Thread(target=self._end_with_worker, daemon=True).start()

    def write(self, data: bytes) -> None:
        """Send bytes to it. If it has died, `read` will say so."""
        with suppress(OSError, ValueError):
            self._to.write(data)
            self._to.flush()

    def read(self) -> bytes:
        """The next bytes from it. Empty once it has ended."""
        with self._reading:
            return b"" if self._from.closed else os.read(self._from.fileno(), _CHUNK_BYTES)

    def end(self) -> str:
        """Kill whatever is left of it, and say how it ended."""
        status = self._group.end()
        with suppress(OSError):
            self._to.close()
        # A child that left the group can hold the pipe, and so a reader, for ever.
        if self._reading.acquire(timeout=1):
            self._from.close()
            self._reading.release()
        return f"It was killed by signal {-status}." if status < 0 else f"It exited {status}."

    def _end_with_worker(self) -> None:
        # A child that it forked would keep its output open, and so hide its death.
        self._process.wait()
        self._group.end()
