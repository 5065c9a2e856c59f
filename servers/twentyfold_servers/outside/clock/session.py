"""What time it is in one session, for all of its servers."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from twentyfold_core.values import with_zone


class SessionClock:
    """It runs only in calls, so that a slow agent meets the same time as a quick one."""

    def __init__(self) -> None:
        self._writes = 0
        self._reached = datetime.min.replace(tzinfo=UTC)
        """The time that a server saw at the end of the last call."""

    def note_write(self) -> None:
        """A second for each write keeps rows in their order, even in a session that was rebuilt from its journal."""
        self._writes += 1

    def reading(self, now: datetime) -> datetime:
        """The time at which the next call begins, in a conversation whose time is `now`."""
        return max(with_zone(now) + timedelta(seconds=self._writes), self._reached)

    @contextmanager
    def running(self, start: datetime) -> Iterator[None]:
        """Count the time of a call that begins at `start`."""
        began = time.monotonic()
        yield
        self._reached = start + timedelta(seconds=time.monotonic() - began)
