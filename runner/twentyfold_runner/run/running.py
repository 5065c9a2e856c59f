"""A whole run: the proxy in this process, the grader in its own, and every trial that is still owed."""

import asyncio
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from rich.console import Console

from twentyfold_core.folders import RUNS, holding, new_run
from twentyfold_core.session import Options
from twentyfold_core.store import Store
from twentyfold_grader.readable import plural
from twentyfold_proxy.sessions import Sessions
from twentyfold_runner.agents.function import AgentFunction
from twentyfold_runner.errors import SetupError, innermost
from twentyfold_runner.loops import to_the_end
from twentyfold_runner.options import RunOptions
from twentyfold_runner.run.driver import StopConditions, drive
from twentyfold_runner.run.planning import narrowed, settle_plan
from twentyfold_runner.run.progress import Spend, say, showing
from twentyfold_runner.run.room import check_disk, fitted
from twentyfold_runner.run.verdicts import Verdicts, grader_process
from twentyfold_runner.schedule import Schedule
from twentyfold_runner.transport.direct import Direct
from twentyfold_runner.trial.attempt import play_trial, recover
from twentyfold_runner.trial.participants import make_participants
from twentyfold_runner.trial.runtime import TrialRuntime, open_runtime
from twentyfold_runner.workers.choosing import chosen_engine
from twentyfold_runner.workers.pool import WorkerPool
from twentyfold_servers.catalog import Catalog


@dataclass(frozen=True)
class RunResult:
    """Where a run is stored, and whether it stopped short."""

    folder: Path
    stopped: str | None
    """Why trials were left unplayed."""


def run_trials(agent: str | AgentFunction, catalog: Catalog, options: RunOptions, *, quiet: bool = False) -> RunResult:
    """Returns once every trial that was played has its verdict. Raises InputError for a fault in the set-up."""
    return to_the_end(_run(agent, catalog, options, Console(stderr=True, quiet=quiet)))


async def _run(agent: str | AgentFunction, catalog: Catalog, options: RunOptions, console: Console) -> RunResult:
    async with AsyncExitStack() as stack:
        participants = make_participants(agent, options)
        stack.push_async_callback(participants.close)
        catalog = narrowed(catalog, participants, options, lambda note: say(console, note))
        options = fitted(options, lambda note: say(console, note))
        check_disk(options.run or RUNS, len(catalog.tasks) * options.trials, lambda note: say(console, note))
        remote = await stack.enter_async_context(chosen_engine(agent, catalog, participants, options))
        kind = participants.name.partition(":")[0]
        folder = options.run or new_run(options.name or (kind if kind in ("cmd", "chat") else participants.name))
        store = stack.enter_context(Store(folder, create=True))
        stack.enter_context(holding(folder, "run"))
        taken_over = settle_plan(store, catalog, participants, options)
        verdicts = stack.enter_context(grader_process(store, afresh=taken_over))
        spend = Spend(store)
        if remote:
            # This process only closes the sessions of workers that died. Each worker keeps its own time limits.
            sessions = Sessions(store, catalog)
            runtime = TrialRuntime(sessions, Direct(sessions), participants, Options(), spend.add)
            pool = remote.pool(runtime)
            stack.push_async_callback(pool.close)
        else:
            pool = None
            # Replicas find out the same things, and each is said once.
            opening = open_runtime(store, catalog, participants, options, spend.add, cache(partial(say, console)))
            runtime = await stack.enter_async_context(opening)
        try:
            return RunResult(folder, await _play(runtime, pool, verdicts, options, spend, console))
        except asyncio.CancelledError:
            say(console, f"Interrupted. To finish, repeat the command with --run {folder}")
            raise
        except ExceptionGroup as error:
            raise innermost(error) from None


async def _play(
    runtime: TrialRuntime,
    pool: WorkerPool | None,
    verdicts: Verdicts,
    options: RunOptions,
    spend: Spend,
    console: Console,
) -> str | None:
    store, tasks = runtime.sessions.store, runtime.sessions.catalog.tasks
    await recover(runtime)
    played = await verdicts.so_far()
    schedule = Schedule(
        tasks,
        options.trials,
        played,
        retries=options.retries,
        stop_early=options.stop_early,
        final=verdicts.not_retried,
    )
    who = runtime.participants.name + (" (scripted)" if runtime.participants.agent.scripted else "")
    kept = f", {schedule.counts.total():,} of them already graded" if schedule.counts else ""
    if schedule.counts.total() < schedule.total:
        say(console, f"Playing {plural(schedule.total, 'trial')} of {who} in {store.folder}{kept}.")
    else:
        say(console, f"Every trial of {who} in {store.folder} has been played. To play again, give another --run.")
    stopping = StopConditions(store, spend, options.budget, has_called=store.call_count() > 0)
    with showing(console, schedule, spend) as update:
        await drive(
            schedule,
            pool.play if pool else lambda attempt: play_trial(runtime, attempt),
            verdicts,
            concurrency=pool.concurrency if pool else options.at_once(),
            stopping=stopping,
            on_change=update,
        )
    if options.budget is not None and spend.known > options.budget:
        over = f"The run has spent {spend}, which is over the budget of ${options.budget:,g}."
        say(console, f"{over} A trial that has started is played to its end.")
    if stopping.early_crash:
        log = store.folder / "logs" / f"{stopping.early_crash.id}.log"
        crashed = "The agent crashed before any tool call reached the sandbox."
        with suppress(OSError):
            lines = log.read_text("utf-8").strip().splitlines()
            ending = " / ".join(lines[-3:])[-400:]
            crashed += "" if ending == " / ".join(lines) else f" Its output is in {log}, and ends:"
            crashed += f" {ending.removesuffix('.')}."
        if not schedule.done:
            raise SetupError(f"{crashed} Those trials count as failures, so mend it and start a new run.")
        say(console, crashed)
    if schedule.done:
        return None
    say(
        console,
        f"Stopped with {plural(schedule.total - schedule.counts.total(), 'trial')} to go. {stopping.reason}",
    )
    return stopping.reason
