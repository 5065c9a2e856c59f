"""Noticing when this process could not answer: it was suspended, the machine slept, or the store was locked."""

import time
from collections import deque
from typing import NamedTuple

from twentyfold_core.host import seconds_setting

BEAT_SECONDS = 0.1
OUTAGE_SECONDS = 2.0
"""A pause this long may have run out an agent's own timeouts, so giving the time back no longer makes up for it."""
_SHORTEST_PAUSE = 0.25
_BUSY_SHARE = 0.2


class Outage(NamedTuple):
    """A stretch of wall time in which no agent could rely on the proxy."""

    start: float
    end: float
    cause: str


class Pauses:
    """The gaps in a heartbeat. Until the first `beat` there are none.

    Time in which the process used the CPU is no pause, or an agent that runs in it could make one by being busy.
    """

    def __init__(self) -> None:
        self._outage_seconds = seconds_setting("TWENTYFOLD_PAUSE_SECONDS", OUTAGE_SECONDS)
        self._last_beat: tuple[float, float] | None = None
        """Wall time and CPU time."""
        self._pauses: deque[tuple[float, float]] = deque(maxlen=10_000)
        """When each ended, and its seconds."""
        self._outage: Outage | None = None

    def beat(self) -> None:
        """Note that the proxy can answer now."""
        self._outage = self.latest_outage()
        seconds = self._paused_for()
        if seconds:
            self._pauses.append((time.time(), seconds))
        self._last_beat = time.time(), time.process_time()

    def rest(self) -> None:
        """Note that the heartbeat has been stopped on purpose."""
        self._last_beat = None

    def report(self, cause: str) -> None:
        """Note an outage that is going on now, and that the heartbeat would not show."""
        self._outage = Outage(time.time() - BEAT_SECONDS, time.time(), cause)

    def seconds_since(self, moment: float) -> float:
        """How long the process has been paused since `moment`."""
        pauses = [*self._pauses.copy(), (time.time(), self._paused_for())]
        return sum(min(seconds, end - moment) for end, seconds in pauses if end > moment)

    def latest_outage(self) -> Outage | None:
        """The latest outage, even one that has only just ended and that the heartbeat has yet to notice."""
        last_beat, seconds = self._last_beat, self._paused_for()
        if last_beat is None or seconds < self._outage_seconds:
            return self._outage
        start, end = last_beat[0], time.time()
        if seconds < (end - start) * (1 - _BUSY_SHARE):
            return self._outage
        return Outage(start, end, "Twentyfold could not answer for a while: it was suspended, or its store was locked.")

    def _paused_for(self) -> float:
        last_beat = self._last_beat
        if last_beat is None:
            return 0.0
        late = time.time() - last_beat[0] - BEAT_SECONDS
        idle = late - (time.process_time() - last_beat[1]) if late > _SHORTEST_PAUSE else 0.0
        return idle if idle > _SHORTEST_PAUSE else 0.0
