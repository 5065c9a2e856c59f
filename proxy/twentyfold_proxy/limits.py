"""When a session has gone on too long, and how many may be open."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from twentyfold_core.errors import TwentyfoldError
from twentyfold_core.session import Limits, Session, StopReason
from twentyfold_core.store import Store

_STUCK_SECONDS = 600.0


class Full(TwentyfoldError):
    """No more sessions may be opened for now."""


class Deadlines:
    """Ends sessions at their idle and time limits."""

    def __init__(self, store: Store) -> None:
        self._store, self._began = store, time.time()

    def passed(self, limits: Limits, started: float, active: float) -> StopReason | None:
        """The limit that has passed, if any."""
        now = time.time()
        if limits.time is not None and now > started + limits.time:
            return "time_limit"
        # An agent cannot call a proxy that is down, so idle time counts from the restart.
        if limits.idle is not None and now > max(active, self._began) + limits.idle:
            return "idle_limit"
        return None

    def end_if_passed(self, session: Session, active: float) -> bool:
        """End the session if it is past a limit, and say whether it was."""
        limits = session.options.limits
        if stop := self.passed(limits, session.started, active):
            missed = limits.time is not None and session.started + limits.time < self._began
            error = "The time limit passed while the proxy was down." if missed else None
            self._store.end(session.id, stop, error=error, release=False)
        return stop is not None

    def end_if_stuck(self, session: Session, since: float) -> bool:
        """End it as an error if its call has run too long: that is our fault, and must not pass for a time limit."""
        allowed = min(_STUCK_SECONDS, (session.options.limits.time or float("inf")) / 2)
        stuck = time.time() - since > allowed
        if stuck:
            self._store.end(session.id, "error", error=f"A call did not return in {allowed:g} seconds.", release=False)
        return stuck


class Capacity:
    """The limit on open sessions. They are counted again only once the room found at the last count is used up."""

    def __init__(self, store: Store, limit: int | None) -> None:
        self._store, self._limit = store, limit
        self._room = 0
        self._lock = threading.Lock()

    @contextmanager
    def one_more(self) -> Iterator[None]:
        """Hold a place while a session is added. Raises Full."""
        with self._lock:
            if self._limit is not None and self._room <= 0:
                self._room = self._limit - self._store.open_count()
                if self._room <= 0:
                    raise Full(
                        f"{self._limit:,} sessions are open, which is the limit. End some, or raise --max-sessions."
                    )
            self._room -= 1
            yield
