"""Running a program so that neither it nor its children outlive us, even when we are killed outright."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import IO, Any

# The watchdog leads the group, and reads a pipe that only we hold. However we die, the pipe closes, and it deletes its
# arguments and kills the group. It waits in a subshell, since Ray kills the direct children of an actor that ends.
_WATCHDOG = 'trap "" HUP INT TERM TTIN TTOU; exec 3<&0; (read -r _ <&3; kill 0; rm -rf -- "$@"; kill -KILL 0) & wait'


class ProcessGroup:
    """A program and all that it starts. Windows has no process groups, so there only `end` kills the program."""

    def __init__(self, arguments: Sequence[str], scratch: Path | None = None, **options: Any) -> None:
        """Start it with Popen's `options`, or raise as Popen does. The file or folder `scratch` is deleted with it."""
        self._scratch, self._lock = scratch, threading.Lock()
        self._watchdog: subprocess.Popen[bytes] | None = None
        try:
            if sys.platform != "win32":
                command = ["/bin/sh", "-c", _WATCHDOG, "twentyfold-watchdog", *([str(scratch)] if scratch else [])]
                self._watchdog = subprocess.Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, process_group=0)
                options["process_group"] = self._watchdog.pid
            self.process: subprocess.Popen[bytes] = subprocess.Popen(arguments, **options)
        except BaseException:
            self._clean_up()
            raise

    def end(self) -> int:
        """Kill whatever is left, and return the program's exit status. Any thread may call it, and more than once."""
        with self._lock:
            self.process.kill()
            self._clean_up()
            return self.process.wait()

    def _clean_up(self) -> None:
        if self._watchdog and self._watchdog.returncode is None:
            # The watchdog is not yet reaped, so the group's id cannot have passed to another process.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._watchdog.pid, signal.SIGKILL)
            self._watchdog.communicate()
        if self._scratch and self._scratch.is_dir():
            shutil.rmtree(self._scratch, ignore_errors=True)
        elif self._scratch:
            self._scratch.unlink(missing_ok=True)


def python_command(module: str, function: str) -> list[str]:
    """The command that runs a module's function in a new interpreter, which finds modules where this one does."""
    code = f"import sys; sys.path[:] = sys.argv[1:]; from {module} import {function}; {function}()"
    return [sys.executable, "-c", code, *sys.path]


def take_standard_streams() -> tuple[int, int]:
    """Descriptors of standard input and output, for the caller alone. Others read nothing, and print to stderr."""
    taken = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return taken


class OutputTail:
    """Drains a program's output on a thread, and keeps the last `limit` bytes."""

    def __init__(self, stream: IO[bytes] | None, limit: int) -> None:
        self._kept = bytearray()
        self._reader = threading.Thread(target=self._read, args=(stream, limit), daemon=True)
        self._reader.start()

    def _read(self, stream: IO[bytes], limit: int) -> None:
        with stream:
            while chunk := os.read(stream.fileno(), 65536):
                self._kept += chunk
                del self._kept[:-limit]

    @property
    def is_reading(self) -> bool:
        """Whether more may come."""
        return self._reader.is_alive()

    def text(self, wait: float = 0.5) -> str:
        """What was kept. Call it once the program has ended."""
        # A child that left the group can hold the pipe open for ever.
        self._reader.join(timeout=wait)
        return bytes(self._kept).decode(errors="replace").replace("\0", "")
