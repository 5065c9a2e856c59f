"""Playing one attempt at one trial, from opening its session to handing it to the grader."""

import asyncio
import time
import traceback
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from twentyfold_core.host import HOST_ERRORS, require_descriptors
from twentyfold_core.printable import storable
from twentyfold_core.redaction import redacted
from twentyfold_core.session import Session, StopReason
from twentyfold_core.stops import Whose, excuse, stops_the_run, whose_fault
from twentyfold_grader.grading import grade
from twentyfold_proxy.texts import PROMPT
from twentyfold_runner.agents.base import AgentContext
from twentyfold_runner.errors import AgentStopped, ProviderError, SetupError, UnknownReply, innermost
from twentyfold_runner.loops import patiently
from twentyfold_runner.providers.meter import Meter
from twentyfold_runner.schedule import Attempt
from twentyfold_runner.trial.conversations import play_conversations
from twentyfold_runner.trial.judge import judge
from twentyfold_runner.trial.runtime import TrialRuntime

INTERRUPTED = "The run was interrupted."
GRACE_SECONDS = 30.0
"""How long a launched agent may go on after its session has ended, to say goodbye and exit."""
_LOOK_SECONDS = 1.0
_BREATHER_SECONDS = 1.0
"""The wait after a host error, so that a short trouble does not use up a trial's retries."""


async def play_trial(runtime: TrialRuntime, attempt: Attempt) -> Session:
    """Leaves the session ended and released, whatever happens. Raises SetupError if no trial could go better."""
    return await play_task(runtime, attempt.task, attempt.trial, attempt.number)


async def play_task(runtime: TrialRuntime, task_id: str, trial: int | None = None, attempt: int = 1) -> Session:
    """The same for any session, whether or not a run counts it as a trial."""
    async with runtime.participants.agent.admitted() as place:
        session = await patiently(runtime.sessions.store.folder, partial(_open, runtime, task_id, trial, attempt))
        return await _play_session(runtime, session, place)


async def _play_session(runtime: TrialRuntime, session: Session, place: object) -> Session:
    sessions, participants = runtime.sessions, runtime.participants
    task = sessions.catalog.task(session.task)
    domain = sessions.catalog.domain_of(task).for_task(task)
    context = AgentContext(session, domain, task, PROMPT, runtime.meter(session), sessions, runtime.transport, place)
    if participants.user:
        participants.user.meters[session.id] = context.meter
    try:
        stop, error, fatal = await _outcome(runtime, context)
    except asyncio.CancelledError:
        # If the store cannot take this, resuming will do it.
        with suppress(*HOST_ERRORS):
            _end(runtime, context, "interrupted", INTERRUPTED)
            if "judge" not in participants.models or excuse(context.current()):
                sessions.end(session.id, "interrupted")
        raise
    finally:
        if participants.user:
            del participants.user.meters[session.id]
    await patiently(sessions.store.folder, partial(_end, runtime, context, stop, error))
    ended = context.current()
    if ended.stop == "host_error":
        await asyncio.sleep(_BREATHER_SECONDS)
    await release(runtime, ended, context.meter)
    if fatal := fatal or (participants.user.fatal if participants.user else None):
        raise fatal
    return context.current()


def _open(runtime: TrialRuntime, task_id: str, trial: int | None, attempt: int) -> Session:
    require_descriptors()
    return runtime.sessions.open(task_id, trial=trial, attempt=attempt, options=runtime.options, held=True)


async def _outcome(runtime: TrialRuntime, context: AgentContext) -> tuple[StopReason, str | None, SetupError | None]:
    """The stop reason, and the error if the fault was not the agent's."""
    try:
        async with asyncio.timeout(None) as deadline:
            watch = asyncio.create_task(_watch(runtime, context, deadline))
            try:
                return await play_conversations(runtime.participants.agent, context, runtime.sessions), None, None
            finally:
                watch.cancel()
                runtime.sessions.check_descriptors()
    except Exception as caught:
        if deadline.expired():
            return "time_limit", None, None
        error = innermost(caught)
        if isinstance(error, AgentStopped):
            context.log += str(error)
            return error.stop, None, None
        if isinstance(error, ProviderError | SetupError | UnknownReply):
            return error.stop, str(error), SetupError(str(error)) if stops_the_run(error.stop) else None
        if isinstance(error, HOST_ERRORS):
            return "host_error", f"The machine refused the runner: {type(error).__name__}: {error}", None
        context.log += "".join(traceback.format_exception(caught))
        return "error", f"The runner failed: {type(error).__name__}: {error}", None


async def _watch(runtime: TrialRuntime, context: AgentContext, deadline: asyncio.Timeout) -> None:
    """Set the deadline once the agent's time is up, its session has ended, or our own trouble has spoilt the trial."""
    sessions, session = runtime.sessions, context.session
    left = sessions.time_left(session)
    while left > 0 and session.ended is None:
        await asyncio.sleep(min(left, _LOOK_SECONDS))
        with suppress(*HOST_ERRORS):
            session = context.current()
        spoilt = session.ended is None and (session.error or sessions.troubles.affects(session))
        left = 0 if spoilt else sessions.time_left(session)
    if runtime.participants.agent.launched:
        # Outside code may never notice that its session has ended.
        left = min(left, GRACE_SECONDS if session.stop == "finished" else 1)
    deadline.reschedule(asyncio.get_running_loop().time() + left)


def _end(runtime: TrialRuntime, context: AgentContext, stop: StopReason, error: str | None) -> None:
    """If the agent had already ended its session, that stands: a later outage gives it no second try."""
    store, session, user = context.store, context.session, runtime.participants.user
    runtime.sessions.troubles.write_for(context.current())
    with store.transaction():
        if whose_fault(stop, errored=False) is Whose.AGENT and context.current().error:
            stop = "host_error"
        store.end(session.id, stop, error=error and storable(redacted(error)), release=False)
        output = storable(redacted(context.output)) if context.output else None
        users_stop = user.stops.get(session.id) if user else None
        if output or users_stop or context.meter.usage:
            store.annotate(session.id, output=output, usage=context.meter.usage, stop=users_stop)
        lost = context.meter.lost
        if lost > (time.time() - session.started) / 2 and context.current().stop in ("time_limit", "idle_limit"):
            store.annotate(session.id, error="The time limit passed while waiting for a provider.")
    if context.log.strip():
        keep_log(store.folder, session.id, storable(redacted(context.log)).encode())


def keep_log(folder: Path, session_id: str, log: bytes) -> None:
    """Write an agent's log into the run folder. No verdict rests on it, so it is dropped if there is no room."""
    with suppress(OSError):
        (folder / "logs").mkdir(exist_ok=True)
        (folder / "logs" / f"{session_id}.log").write_bytes(log)


async def release(runtime: TrialRuntime, session: Session, meter: Meter) -> None:
    """Hand an ended session to the grader, with the judge's answers if there is a judge."""
    store, model = runtime.sessions.store, runtime.participants.models.get("judge")
    if model and not excuse(session):
        version, calls = store.task_version(session.edition), store.calls(session.id)
        rules = store.rules(version.rules)
        found: dict[str, Any] = {}
        try:
            found = {"rubrics": await judge(model, meter, version.task, rules, calls, session)}
        except (ProviderError, UnknownReply) as error:
            # A session that fails whatever the judge would say must not get another try.
            if grade(version.task, rules, calls, session).status != "fail":
                found = {"error": str(error), "stop": error.stop}
        await patiently(store.folder, partial(store.annotate, session.id, usage=meter.usage, **found))
    await patiently(store.folder, partial(runtime.sessions.end, session.id, session.stop or "harness"))


async def recover(runtime: TrialRuntime) -> None:
    """Hand the grader the sessions that a killed run left. An agent that had finished is graded, not played again."""
    for left in runtime.sessions.store.held_trials():
        await salvage(runtime, left, INTERRUPTED)


async def salvage(runtime: TrialRuntime, left: Session, cause: str) -> None:
    """Release a session whose process died. `cause` becomes its error, unless it had already ended."""
    store = runtime.sessions.store
    await patiently(store.folder, partial(store.end, left.id, "interrupted", error=cause, release=False))
    meter = runtime.meter(left)
    meter.usage.update(left.usage)
    await release(runtime, store.session(left.id), meter)
