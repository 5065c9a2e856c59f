"""An event loop on a thread of its own."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")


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
