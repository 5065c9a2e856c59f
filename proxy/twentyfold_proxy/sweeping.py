"""The work that a proxy does by the clock."""

import logging
from collections.abc import Callable

import anyio

from twentyfold_core.host import HOST_ERRORS
from twentyfold_proxy.pauses import BEAT_SECONDS
from twentyfold_proxy.sessions import Sessions

_SWEEP_SECONDS = 1.0
_LOG = logging.getLogger("twentyfold.proxy")


async def keep_sweeping(sessions: Sessions) -> None:
    """End the sessions that are past their limits, and keep the heartbeat by which pauses show, until cancelled."""
    try:
        sessions.pauses.beat()
        async with anyio.create_task_group() as group:
            group.start_soon(_repeat, sessions.sweep, _SWEEP_SECONDS)
            group.start_soon(_repeat, sessions.beat, BEAT_SECONDS)
    finally:
        sessions.pauses.rest()


async def _repeat(work: Callable[[], None], seconds: float) -> None:
    # A limiter of its own, so that it never queues behind the control routes.
    limiter = anyio.CapacityLimiter(1)
    while True:
        await anyio.sleep(seconds)
        try:
            await anyio.to_thread.run_sync(work, limiter=limiter)
        except HOST_ERRORS as error:
            _LOG.error("Cannot keep the sessions' limits: %s", error)
        except Exception:
            _LOG.exception("Cannot keep the sessions' limits")
