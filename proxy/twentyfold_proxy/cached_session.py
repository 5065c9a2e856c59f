"""An open session in this process's memory: its fork, and the writes that land after its last reply."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

from twentyfold_core.host import HOST_ERRORS
from twentyfold_core.session import Session
from twentyfold_core.store import Store
from twentyfold_proxy.live_session import LiveSession
from twentyfold_servers.backend import Backend

_LOOK_SECONDS = 5


@dataclass(eq=False)
class CachedSession:
    """An open session that this process has worked on. It is only a cache of the store."""

    session: Session
    domain: Backend
    active: float
    live: LiveSession | None = None
    busy_since: float | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)
    timer: threading.Timer | None = None
    """It looks for late writes once their time is over."""

    def unload(self) -> None:
        """Give the fork back."""
        live, self.live = self.live, None
        if self.timer:
            self.timer.cancel()
        if live is not None:
            live.close()

    def unload_if_idle(self) -> None:
        """The same, unless a call is running."""
        if self.lock.acquire(blocking=False):
            try:
                self.unload()
            finally:
                self.lock.release()

    def look_later(self, store: Store, quiet_at: float) -> None:
        """A session that no run ends may be graded at any time, from its journal alone."""

        def look() -> None:
            with self.lock, suppress(*HOST_ERRORS):
                # After a later call it is that call's turn.
                if self.timer is timer and (live := self.live):
                    if amended := live.add_late_writes():
                        store.amend(self.session.id, amended)
                    if live.error:
                        store.end(self.session.id, "error", error=live.error, release=False)
                        self.unload()

        if self.timer:
            self.timer.cancel()
        timer = self.timer = threading.Timer(quiet_at - time.monotonic(), look)
        timer.daemon = True
        timer.start()

    def journal_late_writes(self, store: Store) -> None:
        """Add to the journal what a server wrote after its last reply."""
        # It waits for a look that is under way, but not for a call.
        if self.lock.acquire(timeout=0 if self.busy_since else _LOOK_SECONDS):
            try:
                if self.live and (amended := self.live.add_late_writes()):
                    store.amend(self.session.id, amended)
            finally:
                self.lock.release()
