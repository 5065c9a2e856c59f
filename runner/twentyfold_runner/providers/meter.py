"""One session's use of models, by role."""

import threading
import time
from collections.abc import Callable

from twentyfold_core.session import Usage
from twentyfold_runner.providers.prices import Tokens


class Meter:
    """Counts a session's tokens and cost, and the time spent waiting that is not the agent's fault."""

    def __init__(self, record: Callable[[str, Usage, float], None] = lambda role, usage, cost: None) -> None:
        """`record` hears of each request at once (role, total so far, its cost), so that a kill loses no spend."""
        self.usage: dict[str, Usage] = {}
        self._record = record
        self._lock = threading.Lock()
        self._lost = 0.0
        self._waiting_since: float | None = None

    def add(self, role: str, model: str, tokens: Tokens, cost: float | None) -> None:
        """Count one request. `cost` is None if its price is unknown."""
        with self._lock:
            before = self.usage.get(role, Usage(cost=0.0))
            self.usage[role] = Usage(
                model=model,
                requests=before.requests + 1,
                input_tokens=before.input_tokens + tokens.input,
                cached_tokens=before.cached_tokens + tokens.cached,
                output_tokens=before.output_tokens + tokens.output,
                cost=None if cost is None or before.cost is None else before.cost + cost,
            )
            self._record(role, self.usage[role], cost or 0.0)

    def begin(self) -> None:
        """A request has been sent."""
        self._waiting_since = time.monotonic()

    def end(self, *, lost: bool) -> None:
        """The request came back. Its time is `lost` if the agent cannot be blamed for it."""
        if lost:
            self._lost = self.lost
        self._waiting_since = None

    @property
    def lost(self) -> float:
        """Seconds spent on retries, on the user's model, and on a request that has not come back."""
        since = self._waiting_since
        return self._lost + (0.0 if since is None else time.monotonic() - since)
