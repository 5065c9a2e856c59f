"""Running an agent's program, and other blocking work, from the event loop."""

import asyncio
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import TypeVar

from twentyfold_core.processes import OutputTail, ProcessGroup

T = TypeVar("T")

KEPT_BYTES = 256 * 1024
"""Of each output stream, from its end."""


class Program:
    """An agent's program, with the end of its output."""

    def __init__(self, arguments: Sequence[str], environment: Mapping[str, str], scratch: Path) -> None:
        """Start it. The file `scratch` is deleted when it ends. Raises OSError if it cannot be started."""
        self._group = ProcessGroup(arguments, scratch, env=environment, stdin=DEVNULL, stdout=PIPE, stderr=PIPE)
        self._stdout = OutputTail(self._group.process.stdout, KEPT_BYTES)
        self._stderr = OutputTail(self._group.process.stderr, KEPT_BYTES)

    async def wait(self) -> int:
        """Its exit status. This does not wait for children that still hold its output open."""
        return await in_thread(self._group.process.wait)

    def end(self) -> tuple[str, str]:
        """Kill whatever is left of it, and return its standard output and error."""
        self._group.end()
        return self._stdout.text(), self._stderr.text()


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
