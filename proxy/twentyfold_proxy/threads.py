"""Running calls on threads, so that a stuck one stalls no other session, without paying for it on quick ones.

Two busy threads pass Python's lock back and forth at each SQL statement, which costs more than a call itself. So the
event loop stands still for a moment while a call runs, and goes on without it only if it proves slow.
"""

import asyncio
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
_PATIENCE_SECONDS = 0.02
_SLOW_FOR_SECONDS = 2.0
_IDLE_SECONDS = 10.0


class Threads:
    """For one event loop. A call whose caller is cancelled runs on, and its result is dropped."""

    def __init__(self) -> None:
        self._room = asyncio.Semaphore(_MAX_THREADS)
        self._idle: list[_Inbox] = []
        self._slow_until: dict[str, float] = {}

    async def run(self, kind: str, work: Callable[[], T]) -> T:
        """Once work of some kind has been slow, the loop does not wait for that kind for a while."""
        # A caller whose every call is quick must still let the others have their turn.
        await asyncio.sleep(0)
        async with self._room:
            future: Future[T] = Future()
            future.set_running_or_notify_cancel()
            self._inbox().put((future, work))
            if self._slow_until.get(kind, 0) < (now := time.monotonic()):
                with suppress(TimeoutError):
                    future.exception(_PATIENCE_SECONDS)
                if future.done():
                    return future.result()
                self._slow_until = {other: end for other, end in self._slow_until.items() if end > now}
                self._slow_until[kind] = now + _SLOW_FOR_SECONDS
            return await asyncio.wrap_future(future)

    def _inbox(self) -> _Inbox:
        try:
            return self._idle.pop()
        except IndexError:
            inbox: _Inbox = SimpleQueue()
            # A daemon, since a stuck call must not keep the process alive.
            threading.Thread(target=_serve, args=(inbox, self._idle), name="twentyfold call", daemon=True).start()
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
