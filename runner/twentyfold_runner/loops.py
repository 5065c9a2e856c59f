"""Running a coroutine from code that is not async: to its end, or on a thread in the background."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from functools import cache
from typing import Any, TypeVar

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


def in_background(name: str, work: Coroutine[Any, Any, T]) -> Future[T]:
    """Run `work` on the loop of that name, which lasts as long as the process, as clients bound to it expect."""
    with _STARTING:
        loop = _loop(name)
    return asyncio.run_coroutine_threadsafe(work, loop)


_STARTING = threading.Lock()


@cache
def _loop(name: str) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=f"twentyfold-{name}", daemon=True).start()
    return loop
