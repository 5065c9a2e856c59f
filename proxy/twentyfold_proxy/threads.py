"""Running calls on threads, so that a slow or stuck one stalls no other session.

The threads of anyio and of `concurrent.futures` will not do: the process waits for them at exit, so one stuck tool
would keep it alive.
"""

import asyncio
import errno
import threading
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


class Threads:
    """Daemon threads for one event loop. A call whose caller is cancelled runs on, and its result is dropped."""

    def __init__(self) -> None:
        self._room = asyncio.Semaphore(_MAX_THREADS)
        self._idle: list[_Inbox] = []

    async def run(self, work: Callable[[], T]) -> T:
        """Run `work` on a thread of its own, and wait for it without holding up the event loop. May raise OSError."""
        async with self._room:
            future: Future[T] = Future()
            future.set_running_or_notify_cancel()
            self._inbox().put((future, work))
            return await asyncio.wrap_future(future)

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
