"""Which replica of a chat service plays the next trial, and when: a trial waits here, before its clock starts."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import cycle

from twentyfold_proxy.matching import PATIENCE, CallMatcher, Hold
from twentyfold_proxy.transport.fixed import FixedAddress
from twentyfold_runner.errors import SetupError

_POLL_SECONDS = 0.005


@dataclass(frozen=True)
class Place:
    """Where one trial is played."""

    replica: int
    address: FixedAddress
    matcher: CallMatcher
    hold: Hold


class Replicas:
    """A service's replicas, and the fixed addresses that they call.

    With as many addresses as replicas, they are pairs, in order. Otherwise any replica may call any address, as behind
    a load balancer, so the addresses count as one.
    """

    def __init__(self, count: int, addresses: Sequence[FixedAddress], new_matcher: Callable[[], CallMatcher]) -> None:
        is_paired = count == len(addresses)
        matchers = [new_matcher() for _ in addresses] if is_paired else [new_matcher()] * len(addresses)
        self.matchers = dict(zip(addresses, matchers, strict=True))
        self._routes = [(replica, addresses[replica if is_paired else 0]) for replica in range(count)]
        self._order = cycle(self._routes)
        self._distinct = list(dict.fromkeys(matchers))
        self._queue = asyncio.Lock()

    @asynccontextmanager
    async def place(self) -> AsyncIterator[Place]:
        """Wait for a replica, and hold its address for the block. Raises SetupError if none will come free."""
        async with self._queue:
            while (route := self._free()) is None:
                await asyncio.sleep(_POLL_SECONDS)
            replica, address = route
            matcher = self.matchers[address]
            hold = matcher.enter()
        try:
            yield Place(replica, address, matcher, hold)
        finally:
            matcher.leave(hold)

    def strays(self) -> dict[FixedAddress, int]:
        """How many calls have come to each address while no trial held it."""
        return {address: matcher.strays for address, matcher in self.matchers.items()}

    def check_pairing(self, place: Place, strays_before: dict[FixedAddress, int]) -> None:
        """After a turn. Raises SetupError if the replica has never called its own address, but has called another."""
        for address, strays in self.strays().items():
            if not place.matcher.matched and strays > strays_before[address]:
                raise SetupError(
                    f"Replica {place.replica + 1} called its tools at {address.url}, not at {place.address.url}. "
                    "Give --tools-at in the order of the replicas' URLs, with an address for each."
                )

    def _free(self) -> tuple[int, FixedAddress] | None:
        # A replica that is paired wrongly would write to another's trial, so each plays alone until it has called.
        untried = [matcher for matcher in self._distinct if not matcher.matched] if len(self._distinct) > 1 else []
        stuck = [matcher.is_stuck for matcher in self._distinct]
        if any(stuck) if untried else all(stuck):
            raise SetupError(
                f"The agent is still working on a trial that ended long ago, and its calls could be taken for the "
                f"next trial's. It had {PATIENCE:g} seconds. Restart it, and repeat the command with --run to go on."
            )
        if untried and not all(matcher.is_quiet for matcher in self._distinct):
            return None
        for _ in self._routes:
            route = next(self._order)
            matcher = self.matchers[route[1]]
            if matcher in untried if untried else matcher.is_shared or matcher.is_quiet:
                return route
        return None
