"""A process that runs tasks' Python checks, so that one which never returns can be killed."""

import atexit
import os
import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from subprocess import PIPE
from typing import Any, TypeVar

from twentyfold_core.errors import GraderError
from twentyfold_core.processes import ProcessGroup, python_command, take_standard_streams

T = TypeVar("T")
_START_SECONDS = 120.0
_idle: list["_Process"] = []


def call_with_limit(function: Callable[..., T], *arguments: Any, seconds: float) -> T:
    """Call a module's function in another process. Raises GraderError if it runs too long, or the process dies."""
    process = _take_idle()
    if process is None:
        process = _Process()
        # This has it import the function, so that its start is not counted against the first call.
        process.call(callable, (function,), _START_SECONDS)
    result: T = process.call(function, arguments, seconds)
    _idle.append(process)
    return result


def _take_idle() -> "_Process | None":
    """A waiting process that still lives. One that died since its last call must not be blamed on the next."""
    with suppress(IndexError):
        while not (process := _idle.pop()).is_alive:
            process.end()
        return process
    return None


class _Process:
    """One child process, which answers one call at a time."""

    def __init__(self) -> None:
        try:
            self._group = ProcessGroup(python_command(__name__, "serve"), stdin=PIPE, stdout=PIPE)
        except OSError as error:
            raise GraderError(f"could not be started: {error.strerror}") from None
        assert self._group.process.stdin and self._group.process.stdout
        self._requests, self._replies = self._group.process.stdin, self._group.process.stdout

    @property
    def is_alive(self) -> bool:
        return self._group.process.poll() is None

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...], seconds: float) -> Any:
        late = threading.Event()

        def kill() -> None:
            late.set()
            self._group.end()

        timer = threading.Timer(seconds, kill)
        timer.daemon = True
        timer.start()
        try:
            pickle.dump((function, arguments), self._requests)
            self._requests.flush()
            return pickle.load(self._replies)
        except BaseException as error:
            status = self.end()
            if not isinstance(error, OSError | EOFError | pickle.UnpicklingError):
                raise
            why = f"did not return in {seconds:g} seconds" if late.is_set() else f"ended its process (exit {status})"
            raise GraderError(why) from None
        finally:
            timer.cancel()

    def end(self) -> int:
        status = self._group.end()
        with suppress(OSError), self._replies, self._requests:
            pass
        return status


def serve() -> None:
    """Answer calls until standard input closes. What a check prints goes to standard error."""
    incoming, outgoing = take_standard_streams()
    requests, replies = os.fdopen(incoming, "rb"), os.fdopen(outgoing, "wb")
    with suppress(EOFError):
        while True:
            function, arguments = pickle.load(requests)
            pickle.dump(function(*arguments), replies)
            replies.flush()


@atexit.register
def _end_idle() -> None:
    while _idle:
        _idle.pop().end()


if sys.platform != "win32":
    # A forked process must not share its parent's pipes.
    os.register_at_fork(after_in_child=_idle.clear)
