"""Crossing between async and blocking code: running a coroutine from outside a loop, or a function off it."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from twentyfold_core.host import HOST_ERRORS, RETRY_SECONDS, Patience

T = TypeVar("T")


def to_the_end(work: Coroutine[Any, Any, T]) -> T:
    """Run `work` and return its result, on uvloop where that is installed."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # This thread's loop is taken, as in a notebook.
        future = in_background("runs", work)
        try:
            return future.result()
        finally:
            future.cancel()
    try:
        from uvloop import new_event_loop
    except ImportError:
        return asyncio.run(work)
    with asyncio.Runner(loop_factory=new_event_loop) as runner:
        return runner.run(work)


async def patiently(folder: Path, step: Callable[[], T]) -> T:
    """Take a step of the run in `folder`, and repeat it while the host refuses. Raises HostError in the end."""
    patience = Patience(folder)
    while True:
        try:
            return step()
        except HOST_ERRORS as error:
            patience.bear(error)
        await asyncio.sleep(RETRY_SECONDS)


def in_background(name: str, work: Coroutine[Any, Any, T]) -> Future[T]:
    """Run `work` on the loop of that name, which lasts as long as the process, as clients bound to it expect."""
    with _STARTING:
        loop = _loop(name)
    return asyncio.run_coroutine_threadsafe(work, loop)


async def in_thread(work: Callable[[], T]) -> T:
    """Like asyncio.to_thread, but with no pool to run out of, and work that never ends does not hold up our exit."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


_STARTING = threading.Lock()


@cache
def _loop(name: str) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=f"twentyfold-{name}", daemon=True).start()
    return loop
