"""Keeping trials in play until the schedule is done, or something says to stop."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from twentyfold_core.journal import is_talk
from twentyfold_core.session import Session
from twentyfold_core.stops import excuse
from twentyfold_core.store import Store
from twentyfold_runner.errors import SetupError
from twentyfold_runner.run.progress import Spend
from twentyfold_runner.run.verdicts import POLL_SECONDS, Verdicts
from twentyfold_runner.schedule import Attempt, Schedule

_MAX_EARLY_CRASHES = 25
_MAX_EARLY_OVERFLOWS = 10
_MAX_ERRORS_IN_A_ROW = 100


@dataclass
class StopConditions:
    """Reasons to start no more trials. Those in play are finished, since cutting them off would favour short ones."""

    store: Store
    spend: Spend
    budget: float | None
    reason: str | None = None
    early_crash: Session | None = None
    """The latest crash of an agent that has never made a call."""
    has_called: bool = False
    _crashes: int = 0
    _errors: int = 0
    _overflows: int = 0
    _has_called_twice: bool = False
    _ended: int = 0
    _played_out: int = 0
    _their_cost: float = 0.0

    def note(self, session: Session) -> None:
        """Take account of an attempt that has ended. Raises SetupError if the context has no room for the policy."""
        self._has_called_twice = self._has_called_twice or session.calls > 1
        self._overflows += session.stop == "context_overflow"
        if self._overflows >= _MAX_EARLY_OVERFLOWS and not self._has_called_twice:
            raise SetupError(
                f"{self._overflows} trials overflowed the model's context by their first call, and none got further, "
                "so it has no room for the tools and the policy. Give the model a larger context, or lower max_tokens "
                "in --model-options. Those trials count as failures, so start a new run."
            )
        self.has_called = self.has_called or self._made_a_call(session)
        self._crashes += session.stop == "agent_crash"
        if self.has_called:
            self.early_crash = None
        elif session.stop == "agent_crash":
            self.early_crash = session
        self._ended += 1
        # An attempt that an error cut short, or that used no model, says little about what a trial costs.
        if not excuse(session) and any(usage.requests for usage in session.usage.values()):
            self._played_out += 1
            self._their_cost += sum(usage.cost or 0.0 for usage in session.usage.values())
        self._errors = self._errors + 1 if excuse(session) else 0
        if self._errors >= _MAX_ERRORS_IN_A_ROW:
            self.reason = f"{self._errors} attempts in a row ended in an error. The last: {excuse(session)}"

    def _made_a_call(self, session: Session) -> bool:
        if session.options.chat:
            # A chat's turns are in the journal too, and an agent that cannot reach its tools can still talk.
            return not all(map(is_talk, self.store.calls(session.id)))
        return session.calls > 0

    def affords_another(self, playing: int) -> bool:
        """Whether the budget covers one more beside those in play, at the mean cost so far. One may always play."""
        if self.budget is None or not playing:
            return True
        if not self._played_out:
            # The cost may never be known, so the pace rises with each attempt that ends without telling it.
            return playing < self._ended
        left = self.budget - self.spend.known
        return (playing + 1) * self._their_cost / self._played_out <= left

    @property
    def should_stop(self) -> bool:
        """Whether to start no more trials."""
        if self.budget is not None and self.spend.known >= self.budget:
            self.reason = f"The budget of ${self.budget:,g} is spent."
        elif self.budget is not None and self.spend.partly_unknown:
            self.reason = "A reply did not say how many tokens it used, so the budget cannot be kept."
        return self.reason is not None or (not self.has_called and self._crashes >= _MAX_EARLY_CRASHES)


async def drive(
    schedule: Schedule,
    play: Callable[[Attempt], Awaitable[Session]],
    verdicts: Verdicts,
    *,
    concurrency: int,
    stopping: StopConditions,
    on_change: Callable[[], None],
) -> None:
    """Returns when every attempt that was started has its verdict."""
    playing = 0
    freed = asyncio.Event()

    async def play_one(attempt: Attempt) -> None:
        nonlocal playing
        stopping.note(await play(attempt))
        playing -= 1
        freed.set()

    async with asyncio.TaskGroup() as group:
        while True:
            for attempt, status in verdicts.new():
                schedule.settle(attempt, status)
            on_change()
            while (
                playing < concurrency
                and not stopping.should_stop
                and stopping.affords_another(playing)
                and (following := schedule.take())
            ):
                playing += 1
                group.create_task(play_one(following))
            if not schedule.out and not playing:
                return
            freed.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await freed.wait()
