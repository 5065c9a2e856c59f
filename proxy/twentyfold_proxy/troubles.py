"""Putting our own troubles in the journals of the sessions that met them, which makes those sessions errors."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Sequence
from contextlib import suppress

from twentyfold_core.host import HOST_ERRORS
from twentyfold_core.journal import OUTAGE
from twentyfold_core.session import Call, Session
from twentyfold_core.store import Store
from twentyfold_proxy.pauses import Outage, Pauses

_KEPT_FOR_ONE_SESSION = 10
_NEAR_SECONDS = 1.0


class Troubles:
    """Refused calls and outages. The store may be the very trouble, so each waits here until the store takes it."""

    def __init__(self, store: Store, pauses: Pauses, session_at: Callable[[str], Session | None]) -> None:
        """`session_at` finds the session that a token's URL leads to."""
        self._store, self._pauses, self._session_at = store, pauses, session_at
        self._waiting: deque[tuple[str, Call]] = deque()
        self._counts: Counter[str] = Counter()
        self._writing = threading.Lock()

    def refused(self, token: str, call: Call) -> None:
        """Keep a call that we could not run or could not record."""
        if self._counts[token] < _KEPT_FOR_ONE_SESSION:
            self._counts[token] += 1
            self._waiting.append((token, call))
        with suppress(*HOST_ERRORS):
            if session := self._session_at(token):
                self._store.mark_dropped(session.id)

    def affects(self, session: Session) -> bool:
        """Whether the session has met a trouble that its journal does not hold yet."""
        return session.token in self._counts or self._outage_of(session, ()) is not None

    def write(self) -> bool:
        """Journal every refused call that waits, and say whether any did. Raises if the store still refuses."""
        if not self._waiting:
            return False
        with self._writing:
            while self._waiting:
                token, call = self._waiting[0]
                if session := self._session_at(token):
                    self._store.add_dropped(session.id, call)
                    self._store.unmark_dropped(session.id)
                self._waiting.popleft()
                self._counts -= Counter([token])
        return True

    def write_for(self, session: Session, *calls_at: float) -> bool:
        """As `write`, and journal the outage that the session met, if any. `calls_at` are its latest calls' times."""
        wrote = self.write()
        outage = self._outage_of(session, calls_at)
        if outage is None:
            return wrote
        entry = Call(number=0, tool=OUTAGE, error="bug", dropped=outage.cause, at=max(outage.start, session.started))
        return self._store.add_dropped(session.id, entry) or wrote

    def _outage_of(self, session: Session, calls_at: Sequence[float]) -> Outage | None:
        outage = self._pauses.latest_outage()
        if outage is None or session.error or outage.end <= session.started:
            return None
        if session.address is None:
            return outage
        # A person may leave a standing address for days, so only an outage around one of its calls counts.
        moments = calls_at or (session.active,)
        return outage if any(outage.start - _NEAR_SECONDS < at < outage.end + _NEAR_SECONDS for at in moments) else None
