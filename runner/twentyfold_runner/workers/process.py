"""A worker's process, which never outlives the one that started it. Every method blocks."""

import os
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

_MAIN = "import sys; sys.path[:] = sys.argv[1:]; from twentyfold_runner.workers.worker import main; main()"
# The warden leads the worker's process group, and reads a pipe that only we hold. However we die, the pipe closes.
# It waits in a subshell, since Ray kills the direct children of an actor that ends.
_WARDEN = 'trap "" HUP INT TERM TTIN TTOU; exec 3<&0; (read -r _ <&3; kill 0; rm -rf -- "$@"; kill -KILL 0) & wait'
_CHUNK_BYTES = 2**20


class WorkerProcess:
    def __init__(self, environment: Mapping[str, str] | None = None, scratch: Path | None = None) -> None:
        """The folder `scratch` is deleted when the worker ends. Raises OSError if it cannot be started."""
        self._warden = None
        if sys.platform != "win32":
            self._warden = subprocess.Popen(
                ["/bin/sh", "-c", _WARDEN, "twentyfold-warden", *([str(scratch)] if scratch else [])],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,
            )
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-c", _MAIN, *sys.path],
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                process_group=self._warden.pid if self._warden else None,
            )
        except BaseException:
            self._end_group()
            raise
        assert self._process.stdin and self._process.stdout
        self._to, self._from = self._process.stdin, self._process.stdout
        self._reading = threading.Lock()
        self._watch = threading.Thread(target=self._outlast, daemon=True)
        self._watch.start()

    def write(self, data: bytes) -> None:
        """A worker that has died is noticed by `read`."""
        with suppress(OSError, ValueError):
            self._to.write(data)
            self._to.flush()

    def read(self) -> bytes:
        """Empty once the worker has ended."""
        with self._reading:
            return b"" if self._from.closed else os.read(self._from.fileno(), _CHUNK_BYTES)

    def end(self) -> str:
        """Kill whatever is left of it, and say how it ended."""
        self._process.kill()
        self._watch.join()
        with suppress(OSError):
            self._to.close()
        # A child that left the group can hold the pipe, and so a reader, for ever.
        if self._reading.acquire(timeout=1):
            self._from.close()
            self._reading.release()
        status = self._process.returncode
        return f"It was killed by signal {-status}." if status < 0 else f"It exited {status}."

    def _outlast(self) -> None:
        # A child that it forked would keep its output open, and so hide its death.
        self._process.wait()
        self._end_group()

    def _end_group(self) -> None:
        if self._warden and self._warden.stdin:
            self._warden.stdin.close()
            self._warden.wait()
