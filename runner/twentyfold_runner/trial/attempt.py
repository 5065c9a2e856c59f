"""Playing one attempt at one trial, from opening its session to handing it to the grader."""

import asyncio
import time
import traceback

from twentyfold_core.printable import storable
from twentyfold_core.redaction import redacted
from twentyfold_core.session import Session, StopReason
from twentyfold_core.stops import excuse, stops_the_run
from twentyfold_grader.grading import grade
from twentyfold_proxy.texts import PROMPT
from twentyfold_runner.agents.base import AgentContext
from twentyfold_runner.errors import AgentStopped, ProviderError, SetupError, UnknownReply, innermost
from twentyfold_runner.providers.meter import Meter
from twentyfold_runner.schedule import Attempt
from twentyfold_runner.trial.conversations import play_conversations
from twentyfold_runner.trial.judge import judge
from twentyfold_runner.trial.runtime import TrialRuntime

INTERRUPTED = "The run was interrupted."
GRACE_SECONDS = 30.0
"""How long a launched agent may go on after its session has ended, to say goodbye and exit."""


async def play_trial(runtime: TrialRuntime, attempt: Attempt) -> Session:
    """Leaves the session ended and released, whatever happens. Raises SetupError if no trial could go better."""
    sessions, participants = runtime.sessions, runtime.participants
    task = sessions.catalog.task(attempt.task)
    session = sessions.open(task.id, trial=attempt.trial, attempt=attempt.number, options=runtime.options, held=True)
    domain = sessions.catalog.domain_of(task)
    context = AgentContext(session, domain, task, PROMPT, runtime.meter(session), sessions.store, runtime.transport)
    if participants.user:
        participants.user.meters[session.id] = context.meter
    try:
        stop, error, fatal = await _outcome(runtime, context)
    except asyncio.CancelledError:
        _end(context, "interrupted", INTERRUPTED)
        if "judge" not in participants.models or excuse(context.current()):
            sessions.end(session.id, "interrupted")
        raise
    finally:
        if participants.user:
            del participants.user.meters[session.id]
    _end(context, stop, error)
    if participants.user and session.id in participants.user.stops:
        sessions.store.annotate(session.id, stop=participants.user.stops.pop(session.id))
    await release(runtime, context.current(), context.meter)
    if fatal := fatal or (participants.user.fatal if participants.user else None):
        raise fatal
    return context.current()


async def _outcome(runtime: TrialRuntime, context: AgentContext) -> tuple[StopReason, str | None, SetupError | None]:
    """The stop reason, and the error if the fault was not the agent's."""
    agent, limit = runtime.participants.agent, runtime.options.limits.time
    try:
        async with asyncio.timeout(limit) as deadline:
            watch = asyncio.create_task(_cut_short(context, deadline)) if agent.launched else None
            try:
                return await play_conversations(agent, context, runtime.sessions), None, None
            finally:
                if watch:
                    watch.cancel()
    except Exception as caught:
        if deadline.expired():
            return "time_limit", None, None
        error = innermost(caught)
        if isinstance(error, AgentStopped):
            context.log += str(error)
            return error.stop, None, None
        if isinstance(error, ProviderError | SetupError | UnknownReply):
            return error.stop, str(error), SetupError(str(error)) if stops_the_run(error.stop) else None
        context.log += "".join(traceback.format_exception(caught))
        return "error", f"The runner failed: {type(error).__name__}: {error}", None


async def _cut_short(context: AgentContext, deadline: asyncio.Timeout) -> None:
    """Bring the deadline forward once the session has ended, since outside code may never notice."""
    while context.current().ended is None:
        await asyncio.sleep(1)
    soon = asyncio.get_running_loop().time() + (GRACE_SECONDS if context.current().stop == "finished" else 1)
    if not deadline.expired():
        deadline.reschedule(min(soon, deadline.when() or soon))


def _end(context: AgentContext, stop: StopReason, error: str | None) -> None:
    """If the agent had already ended its session, that stands: a later outage gives it no second try."""
    store, session = context.store, context.session
    with store.transaction():
        store.end(session.id, stop, error=error and storable(redacted(error)), release=False)
        if context.output:
            store.annotate(session.id, output=storable(redacted(context.output)))
        lost = context.meter.lost
        if lost > (time.time() - session.started) / 2 and context.current().stop in ("time_limit", "idle_limit"):
            store.annotate(session.id, error="The time limit passed while waiting for a provider.")
    if context.log.strip():
        logs = store.folder / "logs"
        logs.mkdir(exist_ok=True)
        (logs / f"{session.id}.log").write_text(storable(redacted(context.log)), encoding="utf-8")


async def release(runtime: TrialRuntime, session: Session, meter: Meter) -> None:
    """Hand an ended session to the grader, with the judge's answers if there is a judge."""
    store, model = runtime.sessions.store, runtime.participants.models.get("judge")
    if model and not excuse(session) and (version := store.task_version(session.edition)).task.expect.rubrics:
        calls = store.calls(session.id)
        try:
            store.annotate(session.id, rubrics=await judge(model, meter, version.task, calls, session))
        except (ProviderError, UnknownReply) as error:
            # A session that fails whatever the judge would say must not get another try.
            if grade(version.task, store.rules(version.rules), calls, session).status != "fail":
                store.annotate(session.id, error=str(error), stop=error.stop)
    runtime.sessions.end(session.id, session.stop or "harness")


async def recover(runtime: TrialRuntime) -> None:
    """Hand the grader the sessions that a killed run left. An agent that had finished is graded, not played again."""
    for left in runtime.sessions.store.held_trials():
        await salvage(runtime, left, INTERRUPTED)


async def salvage(runtime: TrialRuntime, left: Session, cause: str) -> None:
    """Release a session whose process died. `cause` becomes its error, unless it had already ended."""
    store = runtime.sessions.store
    store.end(left.id, "interrupted", error=cause, release=False)
    meter = runtime.meter(left)
    meter.usage.update(left.usage)
    await release(runtime, store.session(left.id), meter)
