"""What a process needs in order to play trials: its sessions, a way to reach them, and the participants."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from twentyfold_core.host import HOST_ERRORS
from twentyfold_core.session import Limits, Options, Session, Usage
from twentyfold_core.store import Store
from twentyfold_proxy.sessions import Sessions
from twentyfold_proxy.sweeping import keep_sweeping
from twentyfold_runner.options import RunOptions
from twentyfold_runner.providers.meter import Meter
from twentyfold_runner.transport.base import Transport
from twentyfold_runner.transport.direct import Direct
from twentyfold_runner.trial.participants import Participants
from twentyfold_servers.catalog import Catalog

OnSpend = Callable[[Usage, float], None]
"""Hears of each request to a model: its role's use so far in the session, and the request's cost."""


@dataclass(frozen=True)
class TrialRuntime:
    """All that playing a trial takes. It knows nothing of which trials there are."""

    sessions: Sessions
    transport: Transport
    participants: Participants
    options: Options
    on_spend: OnSpend = lambda usage, cost: None

    def meter(self, session: Session) -> Meter:
        """A meter that stores the session's model use as it grows."""

        def record(role: str, usage: Usage, cost: float) -> None:
            # The totals are stored again when the session ends, so a moment of full disk loses none.
            with suppress(*HOST_ERRORS):
                self.sessions.store.annotate(session.id, usage={role: usage})
            self.on_spend(usage, cost)

        return Meter(record)


@asynccontextmanager
async def open_runtime(
    store: Store,
    catalog: Catalog,
    participants: Participants,
    options: RunOptions,
    on_spend: OnSpend,
    note: Callable[[str], None] = lambda line: None,
) -> AsyncIterator[TrialRuntime]:
    """Sessions to play trials on: behind a proxy on a free loopback port, or called in process."""
    # No idle limit: a slow model is not an absent one, and the trial's time limit covers both.
    agent = participants.agent
    turns = options.turn_limit if agent.chat else None
    limits = Limits(idle=None, time=options.time_limit, turns=turns).with_calls(options.call_limit)
    session_options = Options(limits=limits, seed=options.seed, chat=agent.chat, **options.conditions())
    sessions = Sessions(store, catalog, participants.user, session_options)
    if options.in_process:
        # The sweep is what tells a stuck tool, which is our fault, from an agent that ran out of time.
        sweeper = asyncio.create_task(keep_sweeping(sessions))
        try:
            yield TrialRuntime(sessions, Direct(sessions), participants, session_options, on_spend)
        finally:
            sweeper.cancel()
            sessions.close()
        return
    # Imported here, since the MCP SDK takes as long to import as all the rest.
    from twentyfold_proxy.transport.serving import serving
    from twentyfold_runner.transport.http import over_http

    async with serving(sessions) as base_url, over_http(base_url) as transport, agent.running(sessions, note):
        yield TrialRuntime(sessions, transport, participants, session_options, on_spend)
