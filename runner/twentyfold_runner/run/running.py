"""A whole run: the proxy in this process, the grader in its own, and every trial that is still owed."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from rich.console import Console

from twentyfold_core.folders import holding, new_run
from twentyfold_core.session import Limits, Options, Usage
from twentyfold_core.store import Store
from twentyfold_grader.report.patterns import plural
from twentyfold_proxy.sessions import Sessions
from twentyfold_proxy.transport.http import keep_sweeping
from twentyfold_proxy.transport.serving import serving
from twentyfold_runner.agents.function import AgentFunction
from twentyfold_runner.errors import SetupError, innermost
from twentyfold_runner.loops import in_background
from twentyfold_runner.request import RunOptions
from twentyfold_runner.run.driver import StopConditions, drive
from twentyfold_runner.run.planning import narrowed, settle_plan
from twentyfold_runner.run.progress import Spend, say, showing
from twentyfold_runner.run.verdicts import Verdicts, grader_behind
from twentyfold_runner.schedule import Schedule
from twentyfold_runner.transport.direct import Direct
from twentyfold_runner.transport.http import over_http
from twentyfold_runner.trial.attempt import TrialRuntime, play_trial, recover
from twentyfold_runner.trial.participants import Participants, make_cast
from twentyfold_runner.workers.choosing import chosen_engine
from twentyfold_runner.workers.pool import WorkerPool
from twentyfold_servers.catalog import Catalog

T = TypeVar("T")


@dataclass(frozen=True)
class RunResult:
    folder: Path
    stopped: str | None
    """Why trials were left unplayed."""


def run_trials(agent: str | AgentFunction, catalog: Catalog, request: RunOptions, *, quiet: bool = False) -> RunResult:
    """Returns once every trial that was played has its verdict. Raises InputError for a fault in the set-up."""
    return to_the_end(_run(agent, catalog, request, Console(stderr=True, quiet=quiet)))


@asynccontextmanager
async def open_runtime(
    store: Store, catalog: Catalog, cast: Participants, request: RunOptions, on_spend: Callable[[Usage, float], None]
) -> AsyncIterator[TrialRuntime]:
    """Sessions to play trials on: behind a proxy on a free loopback port, or called in process."""
    # No idle limit: a slow model is not an absent one, and the trial's time limit covers both.
    limits = Limits(calls=request.call_limit, idle=None, time=request.time_limit)
    options = Options(limits=limits, seed=request.seed, **request.conditions())
    sessions = Sessions(store, catalog, cast.user)
    if request.in_process:
        # The sweep is what tells a stuck tool, which is our fault, from an agent that ran out of time.
        sweeper = asyncio.create_task(keep_sweeping(sessions))
        try:
            yield TrialRuntime(sessions, Direct(sessions), cast, options, on_spend)
        finally:
            sweeper.cancel()
            sessions.close()
        return
    async with serving(sessions) as base_url, over_http(base_url) as transport:
        yield TrialRuntime(sessions, transport, cast, options, on_spend)


async def _run(agent: str | AgentFunction, catalog: Catalog, request: RunOptions, console: Console) -> RunResult:
    async with AsyncExitStack() as stack:
        cast = make_cast(agent, request)
        stack.push_async_callback(cast.close)
        catalog = narrowed(catalog, cast, request, lambda note: say(console, note))
        elsewhere = await stack.enter_async_context(chosen_engine(agent, catalog, cast, request))
        folder = request.run or new_run("cmd" if cast.name.startswith("cmd:") else cast.name)
        store = stack.enter_context(Store(folder, create=True))
        stack.enter_context(holding(folder, "run"))
        settle_plan(store, catalog, cast, request)
        verdicts = stack.enter_context(grader_behind(store))
        spend = Spend(store)
        if elsewhere:
            # This process only releases what the dead leave behind. Limits are kept by each worker, on its own clock.
            sessions = Sessions(store, catalog)
            stage = TrialRuntime(sessions, Direct(sessions), cast, Options(), spend.add)
            crew = elsewhere.crew(stage)
            stack.push_async_callback(crew.close)
        else:
            stage, crew = await stack.enter_async_context(open_runtime(store, catalog, cast, request, spend.add)), None
        try:
            return RunResult(folder, await _play(stage, crew, verdicts, request, spend, console))
        except asyncio.CancelledError:
            say(console, f"Interrupted. To finish, repeat the command with --run {folder}")
            raise
        except ExceptionGroup as error:
            raise innermost(error) from None


async def _play(
    stage: TrialRuntime,
    crew: WorkerPool | None,
    verdicts: Verdicts,
    request: RunOptions,
    spend: Spend,
    console: Console,
) -> str | None:
    store, tasks = stage.sessions.store, stage.sessions.catalog.tasks
    await recover(stage)
    played = await verdicts.so_far()
    schedule = Schedule(tasks, request.trials, played, retries=request.retries, stop_early=request.stop_early)
    who = stage.cast.name + (" (scripted)" if stage.cast.agent.scripted else "")
    kept = f", {schedule.counts.total():,} of them already graded" if schedule.counts else ""
    say(console, f"Playing {plural(schedule.total, 'trial')} of {who} in {store.folder}{kept}.")
    brakes = StopConditions(spend, request.budget, has_called=store.call_count() > 0)
    with showing(console, schedule, spend) as update:
        await drive(
            schedule,
            crew.play if crew else lambda attempt: play_trial(stage, attempt),
            verdicts,
            concurrency=crew.concurrency if crew else request.at_once(),
            brakes=brakes,
            on_change=update,
        )
    if brakes.dead_start:
        log = store.folder / "logs" / f"{brakes.dead_start.id}.log"
        crashed = f"The agent crashed without ever making a call. Its output is in {log}."
        if not schedule.done:
            raise SetupError(f"{crashed} Those trials count as failures, so mend it and start a new run.")
        say(console, crashed)
    if schedule.done:
        return None
    say(console, f"Stopped with {plural(schedule.total - schedule.counts.total(), 'trial')} to go. {brakes.reason}")
    return brakes.reason


def to_the_end(work: Coroutine[Any, Any, T]) -> T:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # This thread's loop is taken, as in a notebook.
        future = in_background("runs", work)
        try:
            return future.result()
        finally:
            future.cancel()
    try:
        from uvloop import new_event_loop
    except ImportError:
        return asyncio.run(work)
    with asyncio.Runner(loop_factory=new_event_loop) as runner:
        return runner.run(work)
