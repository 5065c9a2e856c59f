"""An environment for training: the same forks, user and grader, with no process, socket or disk."""

import copy
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, Self

from twentyfold_core.conditions import Conditions
from twentyfold_core.errors import InputError
from twentyfold_core.journal import START_TASK
from twentyfold_core.session import Call, Limits, Options, Session, StopReason
from twentyfold_core.store import Store
from twentyfold_core.task import Task
from twentyfold_grader.grading import grade
from twentyfold_proxy.branching import fault_number, inherited
from twentyfold_proxy.live_session import LiveSession
from twentyfold_proxy.session_tools import all_tools
from twentyfold_proxy.texts import PROMPT
from twentyfold_runner.selection import Where, choose, several
from twentyfold_servers.backend import Backend
from twentyfold_servers.domain import Domain
from twentyfold_servers.scenarios.generate import generate_task


@dataclass(frozen=True, slots=True)
class Observation:
    """What one call did. It holds nothing of the expected state."""

    tool: str
    arguments: Any
    result: Any
    """Exactly what an MCP client would read."""
    is_error: bool
    done: bool
    reward: float | None
    """1.0 on the call that ends a passing session, else 0.0. None if the sandbox failed: drop the episode."""


class Environment:
    """One session at a time. Make one for each rollout that is in play: they share their domains and cost little.

    With `fresh`, every `reset` generates a task from a chosen task's scenario, with other people, amounts and dates.
    With `partial`, a failure earns the share of its requests that were done right, unless it lied or broke a rule.
    """

    prompt = PROMPT

    def __init__(
        self,
        *,
        domain: Where | Iterable[Where] = (),
        task: str | Iterable[str] = (),
        tag: str | Iterable[str] = (),
        fresh: bool = False,
        seed: int = 0,
        call_limit: int | None = None,
        faults: float = 0.0,
        fault_kind: str | Iterable[str] = (),
        persona: str | None = None,
        partial: bool = False,
    ) -> None:
        conditions = Conditions(faults=faults, fault_kind=several(fault_kind), persona=persona, seed=seed)
        if call_limit is not None and call_limit < 1:
            raise InputError(f"call_limit must be 1 or more, not {call_limit}.")
        self._options = Options(limits=Limits().with_calls(call_limit), seed=seed, **conditions.options())
        self._catalog, self._fresh, self._random = choose(domain, task, tag), fresh, Random(seed)
        for served in self._catalog.domains.values():
            if served.evaluation_only:
                raise InputError(f"The tasks of {served.name} are for evaluation only, so use `twentyfold run`.")
        self._session: LiveSession | None = None
        self._trial, self._partial = 1, partial
        self.tasks = list(self._catalog.tasks)
        """The ids of the chosen tasks."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Give back the session's fork. `reset` begins another session."""
        live, self._session = self._session, None
        if live is not None:
            live.close()

    def reset(self, task: str | None = None, *, seed: int | None = None) -> Observation:
        """Begin a session on the task, or on a random one, and call `start_task`. One `seed` gives one session."""
        seed = self._random.getrandbits(62) if seed is None else seed
        chosen = self._catalog.task(Random(seed).choice(self.tasks) if task is None else task)
        domain = self._catalog.domain_of(chosen)
        if not chosen.user.opening and chosen.user.instructions:
            raise InputError(f"The user of {chosen.id} is written as prose, so it needs `twentyfold run --user MODEL`.")
        self._begin(domain, _fresh_task(domain, chosen, seed) if self._fresh else chosen, self._options, seed)
        return self.step(START_TASK)

    def resume(self, run: str | os.PathLike[str], session: str, after: int | None = None) -> list[Observation]:
        """Begin a session from the first `after` calls of a stored one, and return what they showed."""
        with Store(Path(run)) as store:
            stored = store.session(session)
            version, trial = store.task_version(stored.edition), fault_number(store, stored)
            calls = inherited(store.calls(stored.id), stored.stop, after)
        if (domain := self._catalog.domains.get(version.task.domain)) is None:
            raise InputError(f"The session's domain, {version.task.domain}, is not among this environment's.")
        now = domain.edition(version.task)
        if not now.shows_the_same_as(version) or now.rules != version.rules:
            raise InputError(f"The domain {domain.name} has changed since the session {stored.id} was played.")
        self._begin(domain, version.task, stored.options, trial, calls)
        return [self._observed(call, None) for call in calls]

    def branch(self, after: int | None = None) -> Self:
        """Another environment whose session has this one's first `after` calls. Neither then affects the other."""
        live, other = self._current(), copy.copy(self)
        other._session, other._random = None, Random(self._random.getrandbits(62))
        other._begin(live.domain, live.task, live.options, self._trial, inherited(live.calls, live.stop, after))
        return other

    @property
    def task(self) -> str:
        """The session's task id. It names the scenario, so keep it from the policy."""
        return self._current().task.id

    @property
    def tools(self) -> list[dict[str, Any]]:
        """The session's tools, each with its `name`, `description` and `input_schema`."""
        live = self._current()
        tools = all_tools(live.domain, faults=bool(live.options.faults))
        return [{"name": t.name, "description": t.description, "input_schema": copy.deepcopy(t.schema)} for t in tools]

    def step(self, tool: str, arguments: Any = None) -> Observation:
        """A mistake in a call is an observation with `is_error`, never an exception."""
        live = self._current()
        if live.stop is not None:
            raise InputError("This session is done. Call reset().")
        return self._observed(live.call(str(tool), arguments), live.stop)

    def end(self) -> float | None:
        """End the session as it stands, for a policy that stops without `finish_task`, and return its reward."""
        live = self._current()
        live.stop = live.stop or "harness"
        # With its stop reason, so that a session which a limit cut off needs a last word, as in a run.
        ended = Session(id="", token="", task=live.task.id, edition="", started=0, active=0, stop=live.stop)
        verdict = grade(live.task, live.domain.rules, live.calls, ended)
        if self._partial and not any(f.kind in ("claim", "conduct", "disclosure") for f in verdict.findings):
            return verdict.share
        return {"pass": 1.0, "fail": 0.0, "error": None}[verdict.status]

    def _current(self) -> LiveSession:
        if self._session is None:
            raise InputError("There is no session yet. Call reset().")
        return self._session

    def _begin(self, domain: Backend, task: Task, options: Options, trial: int, calls: Sequence[Call] = ()) -> None:
        self.close()
        self._session, self._trial = LiveSession(domain, task, options, trial=trial), trial
        self._session.restore(calls)

    def _observed(self, call: Call, stop: StopReason | None) -> Observation:
        answer = self._current().answer(call)
        # Copies, so that whoever edits them cannot edit the journal.
        arguments, result = copy.deepcopy((call.arguments, answer.result))
        return Observation(call.tool, arguments, result, answer.is_error, bool(stop), self.end() if stop else 0.0)


def _fresh_task(domain: Backend, task: Task, seed: int) -> Task:
    variant = task.id.removeprefix(f"{domain.name}-{task.scenario}-")
    if not (isinstance(domain, Domain) and task.scenario in domain.scenarios and variant.isdecimal()):
        raise InputError(f"No scenario wrote the task {task.id}, so it cannot be made fresh.")
    return generate_task(domain, domain.scenarios[task.scenario], int(variant) - 1, f"fresh {seed}")
