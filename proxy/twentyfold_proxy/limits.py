"""When a session has gone on too long, and how many may be open."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from twentyfold_core.errors import TwentyfoldError
from twentyfold_core.session import Limits, Session, StopReason
from twentyfold_core.store import Store
from twentyfold_proxy.pauses import Pauses

MAX_BODY_BYTES = 2**20
"""Of one request."""
_STUCK_SECONDS = 600.0


class Full(TwentyfoldError):
    """No more sessions may be opened for now."""


@dataclass
class _Waits:
    """How long one session's agent has waited for our answers."""

    seconds: float = 0.0
    since: float = 0.0
    calls: int = 0
    """Those in flight."""


class Deadlines:
    """Ends sessions at their idle and time limits, which count only the time in which the agent could work."""

    def __init__(self, store: Store, pauses: Pauses) -> None:
        self._store, self._pauses, self._began = store, pauses, time.time()
        self._waits: dict[str, _Waits] = {}

    @contextmanager
    def waiting(self, token: str) -> Iterator[None]:
        """During the block, a call of the session is in our hands: in a queue of ours, or being run."""
        waits = self._waits.setdefault(token, _Waits())
        waits.since = waits.since if waits.calls else time.time()
        waits.calls += 1
        try:
            yield
        finally:
            if waits.calls == 1:
                waits.seconds += time.time() - waits.since
            waits.calls -= 1

    def tokens(self) -> list[str]:
        """The sessions whose waits are remembered."""
        return list(self._waits)

    def forget(self, token: str) -> None:
        """Let go of a session that has ended."""
        self._waits.pop(token, None)

    def time_left(self, token: str, limits: Limits, started: float) -> float:
        """Seconds until the time limit. While there is time left, more may be owed than this says."""
        now = time.time()
        left = math.inf if limits.time is None else started + limits.time - now
        if left > 0:
            return left
        waits = self._waits.get(token, _Waits())
        waited = waits.seconds + (now - waits.since if waits.calls else 0.0)
        return left + waited + self._pauses.seconds_since(started)

    def passed(self, token: str, limits: Limits, started: float, active: float) -> StopReason | None:
        """The limit that has passed, if any."""
        # An agent cannot call a proxy that is down, so both clocks start again with a restart that came in time.
        start = started if self._was_missed(limits, started) else max(started, self._began)
        if self.time_left(token, limits, start) < 0:
            return "time_limit"
        waits = self._waits.get(token, _Waits())
        idle_from, idle_to = max(active, self._began), waits.since if waits.calls else time.time()
        over = -1.0 if limits.idle is None else idle_to - idle_from - limits.idle
        return "idle_limit" if over > 0 and over > self._pauses.seconds_since(idle_from) else None

    def end_if_passed(self, session: Session, active: float) -> bool:
        """End the session if it is past a limit, and say whether it was."""
        limits = session.options.limits
        if stop := self.passed(session.token, limits, session.started, active):
            missed = self._was_missed(limits, session.started)
            error = "The time limit passed while the proxy was down." if missed else None
            self._store.end(session.id, stop, error=error, release=False)
        return stop is not None

    def _was_missed(self, limits: Limits, started: float) -> bool:
        return limits.time is not None and started + limits.time < self._began

    def end_if_stuck(self, session: Session, since: float) -> bool:
        """End it as an error if its call has run too long: that is our fault, and must not pass for a time limit."""
        allowed = min(_STUCK_SECONDS, (session.options.limits.time or float("inf")) / 2)
        over = time.time() - since - allowed
        stuck = over > 0 and over > self._pauses.seconds_since(since)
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
