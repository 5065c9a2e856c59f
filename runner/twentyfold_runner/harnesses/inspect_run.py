"""Playing Inspect's samples as the trials of a run."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import anyio
from inspect_ai.model import get_model
from inspect_ai.solver import TaskState
from inspect_ai.util import LimitExceededError

from twentyfold_core.errors import TwentyfoldError
from twentyfold_core.folders import holding, new_run
from twentyfold_core.session import Session
from twentyfold_core.stops import is_played_again
from twentyfold_core.store import Store
from twentyfold_core.verdict import Verdict
from twentyfold_grader.queue import grade_session
from twentyfold_runner.harnesses.inspect_model import InspectAgent, InspectModel
from twentyfold_runner.loops import in_thread
from twentyfold_runner.options import RunOptions
from twentyfold_runner.run.planning import narrowed, settle_plan
from twentyfold_runner.testing import explained
from twentyfold_runner.trial.attempt import INTERRUPTED, play_task, salvage
from twentyfold_runner.trial.participants import Participants, make_participants
from twentyfold_runner.trial.runtime import TrialRuntime, open_runtime
from twentyfold_servers.catalog import Catalog

RESULT = "twentyfold"
"""The key of a trial's result in the sample's store."""


class _Run:
    """One model's run. Inspect does not tell a task when it ends, so the folder is open while a sample is in play."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.roles_that_worked: frozenset[str] = frozenset()
        self.settled: set[tuple[str, int]] = set()
        """The trials that will get no other attempt."""
        self._planned: dict[str, str] = {}
        self._trials = 0
        self._opened, self._in_play = ExitStack(), 0

    @contextmanager
    def store(self) -> Iterator[Store]:
        """The run's store, which its samples share."""
        if not self._in_play:
            with ExitStack() as stack:
                self._store = stack.enter_context(Store(self.folder, create=True))
                stack.enter_context(holding(self.folder, "run"))
                self._opened = stack.pop_all()
        self._in_play += 1
        try:
            yield self._store
        finally:
            self._in_play -= 1
            if not self._in_play:
                self._opened.close()

    def plan(self, catalog: Catalog, participants: Participants, options: RunOptions) -> None:
        """Add a trial to the plan. It grows with the samples, since Inspect chooses which are played and how often."""
        settle_plan(self._store, catalog, participants, options)
        plan = self._store.plan()
        assert plan is not None
        self._planned, self._trials = self._planned | plan.tasks, max(self._trials, plan.trials)
        self._store.set_plan(plan.model_copy(update={"tasks": self._planned, "trials": self._trials}))


class Trials:
    """Plays samples for any of Inspect's models. Raises InputError if the tasks cannot be played with the options."""

    def __init__(self, catalog: Catalog, options: RunOptions, note: Callable[[str], None]) -> None:
        self._options, self._runs = replace(options, in_process=True), dict[str, _Run]()
        self.catalog = narrowed(catalog, self._participants(InspectModel.of(get_model("none/none"))), options, note)

    async def play(self, state: TaskState) -> None:
        """Play the sample, and leave its result in its store. Raises for an error that another attempt may mend."""
        model, trial = InspectModel.of(get_model()), (str(state.sample_id), state.epoch)
        run = self._run_for(model, trial)
        async with self._runtime(run, model, *trial) as runtime:
            attempt = 1
            while (earlier := await _graded(runtime, *trial, attempt)) and not _is_final(*earlier):
                attempt += 1
            try:
                if earlier is None:
                    await play_task(runtime, *trial, attempt)
            finally:
                # Inspect scores a sample that it has cancelled for its time.
                with anyio.CancelScope(shield=True):
                    graded = await _graded(runtime, *trial, attempt)
                    if graded is not None:
                        state.store.set(RESULT, await in_thread(lambda: _result(runtime.sessions.store, *graded)))
                        _show(state, model)
        assert graded is not None
        if not _is_final(*graded):
            raise TwentyfoldError(f"Neither a pass nor a fail: {graded[1].error}")
        run.settled.add(trial)
        if model.limit is not None:
            raise model.limit

    def _participants(self, model: InspectModel) -> Participants:
        return make_participants(InspectAgent(model, self._options.system_prompt_text()), self._options)

    def _run_for(self, model: InspectModel, trial: tuple[str, int]) -> _Run:
        name = f"{model.spec} {model.options}"
        # A settled trial comes again when one task object is evaluated a second time.
        if name not in self._runs or trial in self._runs[name].settled:
            self._runs[name] = _Run((self._options.run or new_run(self._options.name or model.spec)).resolve())
        return self._runs[name]

    @asynccontextmanager
    async def _runtime(self, run: _Run, model: InspectModel, task_id: str, trial: int) -> AsyncIterator[TrialRuntime]:
        task = self.catalog.task(task_id)
        catalog = Catalog({task.domain: self.catalog.domain_of(task)}, {task.id: task}, self.catalog.sources)
        options, participants = replace(self._options, trials=trial), self._participants(model)
        participants.mark_working(run.roles_that_worked)
        async with AsyncExitStack() as stack:
            stack.push_async_callback(participants.close)
            store = stack.enter_context(run.store())
            run.plan(catalog, participants, options)
            try:
                yield await stack.enter_async_context(
                    open_runtime(store, catalog, participants, options, lambda usage, cost: None)
                )
            finally:
                run.roles_that_worked |= participants.roles_that_worked()


async def _graded(runtime: TrialRuntime, task_id: str, trial: int, attempt: int) -> tuple[Session, Verdict] | None:
    """The attempt's session and verdict, if it was ever begun."""
    store = runtime.sessions.store
    for session_id, is_held in store.sessions_of_attempt(task_id, trial, attempt):
        if is_held:
            await salvage(runtime, store.session(session_id), INTERRUPTED)
        ((session, verdict),) = store.sessions([session_id])
        if verdict is None:
            verdict = await in_thread(partial(grade_session, store, session))
            store.add_verdict(session.id, session.edition, verdict)
        return session, verdict
    return None


def _is_final(session: Session, verdict: Verdict) -> bool:
    return verdict.status != "error" or not is_played_again(session.stop)


def _result(store: Store, session: Session, verdict: Verdict) -> dict[str, Any]:
    where = {"run": str(store.folder), "session": session.id, "stop": session.stop}
    return {**where, "verdict": verdict.model_dump(mode="json"), "explanation": explained(store, session, verdict)}


def _show(state: TaskState, model: InspectModel) -> None:
    """Put the conversations in Inspect's log."""
    state.output = model.output or state.output
    state.messages = []
    # Inspect refuses messages past its limit, which must not hide why the sample ended.
    with suppress(LimitExceededError):
        for message in model.messages:
            state.messages.append(message)
