"""Playing one attempt at one trial, from opening its session to handing it to the grader."""

import asyncio
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass

from twentyfold_core.printable import storable
from twentyfold_core.redaction import redacted
from twentyfold_core.session import Options, Session, StopReason, Usage
from twentyfold_grader.grading import grade
from twentyfold_proxy.sessions import Sessions
from twentyfold_proxy.texts import PROMPT
from twentyfold_runner.agents.base import AgentContext
from twentyfold_runner.errors import AgentStopped, ProviderError, SetupError, innermost
from twentyfold_runner.providers.meter import Meter
from twentyfold_runner.schedule import Attempt
from twentyfold_runner.transport.http import Transport
from twentyfold_runner.trial.conversations import play_conversations
from twentyfold_runner.trial.judge import judge
from twentyfold_runner.trial.participants import Participants

INTERRUPTED = "The run was interrupted."
GRACE_SECONDS = 30.0
"""How long a launched agent may go on after its session has ended, to say goodbye and exit."""


@dataclass(frozen=True)
class TrialRuntime:
    """All that playing a trial takes. It knows nothing of which trials there are."""

    sessions: Sessions
    transport: Transport
    cast: Participants
    options: Options
    on_spend: Callable[[Usage, float], None] = lambda usage, cost: None

    def meter(self, session: Session) -> Meter:
        def record(role: str, usage: Usage, cost: float) -> None:
            self.sessions.store.annotate(session.id, usage={role: usage})
            self.on_spend(usage, cost)

        return Meter(record)


async def play_trial(stage: TrialRuntime, attempt: Attempt) -> Session:
    """Leaves the session ended and released, whatever happens. Raises SetupError if no trial could go better."""
    sessions, cast = stage.sessions, stage.cast
    task = sessions.catalog.task(attempt.task)
    session = sessions.open(task.id, trial=attempt.trial, attempt=attempt.number, options=stage.options, held=True)
    domain = sessions.catalog.domain_of(task)
    seat = AgentContext(session, domain, task, PROMPT, stage.meter(session), sessions.store, stage.transport)
    if cast.user:
        cast.user.meters[session.id] = seat.meter
    try:
        stop, error, fatal = await _outcome(stage, seat)
    except asyncio.CancelledError:
        _end(seat, "interrupted", INTERRUPTED)
        if "judge" not in cast.models or seat.current().error:
            sessions.end(session.id, "interrupted")
        raise
    finally:
        if cast.user:
            del cast.user.meters[session.id]
    _end(seat, stop, error)
    await release(stage, seat.current(), seat.meter)
    if fatal := fatal or (cast.user.fatal if cast.user else None):
        raise fatal
    return seat.current()


async def _outcome(stage: TrialRuntime, seat: AgentContext) -> tuple[StopReason, str | None, SetupError | None]:
    """The stop reason, and the error if the fault was not the agent's."""
    agent, limit = stage.cast.agent, stage.options.limits.time
    try:
        async with asyncio.timeout(limit) as deadline:
            watch = asyncio.create_task(_cut_short(seat, deadline)) if agent.launched else None
            try:
                return await play_conversations(agent, seat, stage.sessions), None, None
            finally:
                if watch:
                    watch.cancel()
    except Exception as caught:
        if deadline.expired():
            return "time_limit", None, None
        error = innermost(caught)
        if isinstance(error, AgentStopped):
            seat.log += str(error)
            return error.stop, None, None
        if isinstance(error, ProviderError | SetupError):
            return "error", str(error), error if isinstance(error, SetupError) else None
        seat.log += "".join(traceback.format_exception(caught))
        return "error", f"The runner failed: {type(error).__name__}: {error}", None


async def _cut_short(seat: AgentContext, deadline: asyncio.Timeout) -> None:
    """Bring the deadline forward once the session has ended, since outside code may never notice."""
    while seat.current().ended is None:
        await asyncio.sleep(1)
    soon = asyncio.get_running_loop().time() + (GRACE_SECONDS if seat.current().stop == "finished" else 1)
    if not deadline.expired():
        deadline.reschedule(min(soon, deadline.when() or soon))


def _end(seat: AgentContext, stop: StopReason, error: str | None) -> None:
    """If the agent had already ended its session, that stands: a later outage gives it no second try."""
    store, session = seat.store, seat.session
    with store.transaction():
        store.end(session.id, stop, error=error and storable(redacted(error)), release=False)
        if seat.output:
            store.annotate(session.id, output=storable(redacted(seat.output)))
        lost = seat.meter.lost
        if lost > (time.time() - session.started) / 2 and seat.current().stop in ("time_limit", "idle_limit"):
            store.annotate(session.id, error="The time limit passed while waiting for a provider.")
    if seat.log.strip():
        logs = store.folder / "logs"
        logs.mkdir(exist_ok=True)
        (logs / f"{session.id}.log").write_text(storable(redacted(seat.log)), encoding="utf-8")


async def release(stage: TrialRuntime, session: Session, meter: Meter) -> None:
    """Hand an ended session to the grader, with the judge's answers if there is a judge."""
    store, model = stage.sessions.store, stage.cast.models.get("judge")
    if model and session.error is None and (edition := store.task_version(session.edition)).task.expect.rubrics:
        calls = store.calls(session.id)
        try:
            store.annotate(session.id, rubrics=await judge(model, meter, edition.task, calls, session))
        except ProviderError as error:
            # A session that fails whatever the judge would say must not get another try.
            if grade(edition.task, store.rules(edition.rules), calls, session).status != "fail":
                store.annotate(session.id, error=str(error))
    stage.sessions.end(session.id, session.stop or "harness")


async def recover(stage: TrialRuntime) -> None:
    """Release what a killed run left behind. An agent that had finished is graded, not played again."""
    for left in stage.sessions.store.held_trials():
        await salvage(stage, left, INTERRUPTED)


async def salvage(stage: TrialRuntime, left: Session, cause: str) -> None:
    """Release a session whose process died. `cause` becomes its error, unless it had already ended."""
    store = stage.sessions.store
    store.end(left.id, "interrupted", error=cause, release=False)
    meter = stage.meter(left)
    meter.usage.update(left.usage)
    await release(stage, store.session(left.id), meter)
