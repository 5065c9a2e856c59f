"""The machine's limits on descriptors, processes and disk, and waiting for a shortage to pass."""

import os
import sqlite3
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from twentyfold_core.errors import HostError, InputError

T = TypeVar("T")

HOST_ERRORS = (sqlite3.OperationalError, OSError, MemoryError)
"""What a full disk, a locked store, or a lack of descriptors, processes or memory raises."""
PATIENCE_SECONDS = 20.0
RETRY_SECONDS = 0.1
_ENOUGH = 65_536
# macOS reports no hard limit on descriptors, and refuses more than this.
_MAC_DESCRIPTORS = 10_240
_SPARE_DESCRIPTORS = 4


def raise_limits() -> None:
    """Raise this process's soft limits on descriptors and processes, as far as the hard ones allow."""
    if sys.platform == "win32":
        return
    import resource

    for kind in (resource.RLIMIT_NOFILE, resource.RLIMIT_NPROC):
        soft, hard = resource.getrlimit(kind)
        wanted = _MAC_DESCRIPTORS if sys.platform == "darwin" and kind == resource.RLIMIT_NOFILE else _ENOUGH
        wanted = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        if soft != resource.RLIM_INFINITY and soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(kind, (wanted, hard))


def descriptor_limit() -> int:
    """How many files and sockets this process may have open."""
    return _soft_limit("RLIMIT_NOFILE")


def process_limit() -> int:
    """How many processes and threads this user may have. Root is exempt."""
    return _soft_limit("RLIMIT_NPROC") if sys.platform == "win32" or os.getuid() else sys.maxsize


def _soft_limit(name: str) -> int:
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    soft, _ = resource.getrlimit(getattr(resource, name))
    return sys.maxsize if soft == resource.RLIM_INFINITY else soft


def require_descriptors() -> None:
    """Raise OSError if this process has run out of descriptors, or nearly."""
    # The system hands out the lowest free number, so a high one means that few are left.
    lowest = os.open(os.devnull, os.O_RDONLY)
    os.close(lowest)
    if lowest + _SPARE_DESCRIPTORS >= descriptor_limit():
        raise OSError("Too many open files")


class Patience:
    """How long to keep trying a step that the host refuses."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._until: float | None = None

    def bear(self, error: BaseException) -> None:
        """Note one more failure. Raises HostError once they have gone on for too long."""
        self._until = self._until or time.monotonic() + PATIENCE_SECONDS
        if time.monotonic() >= self._until:
            raise HostError(
                f"Cannot go on with {self._folder}, after {PATIENCE_SECONDS:g} seconds of trying: {error}. Check the "
                f"free disk space and `ulimit -a`, then repeat the command with --run {self._folder}."
            ) from error


def patiently(folder: Path, step: Callable[[], T]) -> T:
    """Take a step of the run in `folder`, and repeat it while the host refuses. Blocks. Raises HostError in the end."""
    patience = Patience(folder)
    while True:
        try:
            return step()
        except HOST_ERRORS as error:
            patience.bear(error)
        time.sleep(RETRY_SECONDS)


def seconds_setting(variable: str, default: float) -> float:
    """A length of time that the environment may set, for a machine on which the default is too short."""
    given = os.environ.get(variable) or default
    with suppress(ValueError):
        if 0 < float(given) < threading.TIMEOUT_MAX:
            return float(given)
    raise InputError(f"{variable} must be a number of seconds above 0, not {given!r}.")
