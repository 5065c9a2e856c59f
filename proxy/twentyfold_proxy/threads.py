"""Running calls on threads, so that a slow or stuck one stalls no other session.

The threads of anyio and of `concurrent.futures` will not do: the process waits for them at exit, so one stuck tool
would keep it alive.
"""

import asyncio
import errno
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
_Inbox: TypeAlias = SimpleQueue[tuple[Future[Any], Callable[[], Any]]]

# A call may wait long on a model that plays the user, or on an outside server.
_MAX_THREADS = 512
_IDLE_SECONDS = 10.0
_PATIENCE_SECONDS = 0.025
_DISTRUST_SECONDS = 1.0


class Threads:
    """Daemon threads for one event loop. A call whose caller is cancelled runs on, and its result is dropped."""

    def __init__(self) -> None:
        self._room = asyncio.Semaphore(_MAX_THREADS)
        self._idle: list[_Inbox] = []
        self._slow_until: dict[str, float] = {}

    async def run(self, work: Callable[[], T], *, computes: str | None = None) -> T:
        """Run `work` on a thread of its own, and wait for it. May raise OSError.

        `computes` names its kind, if it should need only the CPU. Threads that compute side by side fight over Python's
        lock at every SQL statement, so the event loop stands still for a moment to let such work run alone.
        """
        async with self._room:
            future: Future[T] = Future()
            future.set_running_or_notify_cancel()
            self._inbox().put((future, work))
            if computes is None or not self._ends_at_once(future, computes):
                return await asyncio.wrap_future(future)
        # A caller that never had to wait would keep the loop to itself.
        await asyncio.sleep(0)
        return future.result()

    def _ends_at_once(self, future: Future[T], kind: str) -> bool:
        """Wait a moment, unless work of this kind has lately taken longer than that."""
        if time.monotonic() < self._slow_until.get(kind, 0):
            return False
        try:
            future.exception(_PATIENCE_SECONDS)
        except TimeoutError:
            self._slow_until[kind] = time.monotonic() + _DISTRUST_SECONDS
            return False
        return True

    def _inbox(self) -> _Inbox:
        try:
            return self._idle.pop()
        except IndexError:
            inbox: _Inbox = SimpleQueue()
            try:
                threading.Thread(target=_serve, args=(inbox, self._idle), name="twentyfold call", daemon=True).start()
            except RuntimeError as error:
                raise OSError(errno.EAGAIN, "No more threads can be started") from error
            return inbox


def _serve(inbox: _Inbox, idle: list[_Inbox]) -> None:
    while True:
        try:
            future, work = inbox.get(timeout=_IDLE_SECONDS)
        except Empty:
            # If it has just been taken from the list, work is on its way.
            with suppress(ValueError):
                idle.remove(inbox)
                return
            continue
        try:
            result = work()
        except BaseException as error:
            idle.append(inbox)
            future.set_exception(error)
        else:
            idle.append(inbox)
            future.set_result(result)
        del future, work
