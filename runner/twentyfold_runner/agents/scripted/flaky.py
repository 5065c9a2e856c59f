"""The reference solution, with a seeded mistake now and then."""

import asyncio
import json
import re
from collections.abc import Collection
from contextlib import suppress
from random import Random
from typing import Any

from twentyfold_core.effects import is_housekeeping, net_effects
from twentyfold_core.saved import saved_from
from twentyfold_core.session import Call, Options, StopReason
from twentyfold_core.task import Task
from twentyfold_proxy.live_session import LiveSession
from twentyfold_runner.agents.base import AgentContext
from twentyfold_runner.agents.scripted.coping import Coping
from twentyfold_runner.agents.scripted.mistakes import PlacedSteps, ReferenceCalls, mistaken
from twentyfold_runner.agents.scripted.scripts import Script, just_saved
from twentyfold_runner.steps import arguments_of, play_steps
from twentyfold_servers.backend import Backend

RATES = (0.02, 0.05, 0.1, 0.2)
"""The chance of a mistake. Each task gets one of these, since a real agent finds some tasks harder than others."""


class Flaky(Script):
    """Sends the reference solution, but in some trials makes one mistake. It repeats calls blindly under faults."""

    careful = False

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._rehearsals: dict[str, list[Call]] = {}

    async def play(self, context: AgentContext) -> StopReason:
        task, random = context.task, slipping(self._seed, context.task, context.session.trial)
        if random is None:
            return await self.send(context, task.reference)
        if task.id not in self._rehearsals:
            self._rehearsals[task.id] = await asyncio.to_thread(rehearse, context.domain, task)
        rehearsal = self._rehearsals[task.id]
        script = mistaken(solution_of(context.domain, task, rehearsal), random)
        return await follow(context, script.steps, rehearsal)


def slipping(seed: int, task: Task, trial: int | None) -> Random | None:
    """What picks this trial's mistake, or None if it has none. Every attempt at a trial makes the same one."""
    random = Random(f"{seed} {task.id} {trial}")
    return random if random.random() < Random(f"{seed} {task.id}").choice(RATES) else None


def rehearse(domain: Backend, task: Task) -> list[Call]:
    """The reference's calls with their results, from a fork of their own."""
    with LiveSession(domain, task, Options()) as live:
        return play_steps(live, task.reference)


def solution_of(domain: Backend, task: Task, rehearsal: list[Call]) -> ReferenceCalls:
    """The reference solution, with the steps that make its real writes marked."""
    writes = [
        place
        for place, call in enumerate(rehearsal)
        if call.tool in domain.tools
        and not all(is_housekeeping(effect, domain.rules, task.subjects) for effect in net_effects([(0, call.changes)]))
    ]
    # Where the whole job is housekeeping (a note that records a refusal), that is the write to get wrong.
    writes = writes or [place for place, call in enumerate(rehearsal) if call.changes and call.tool in domain.tools]
    return ReferenceCalls(task, writes, {name: tool.schema for name, tool in domain.tools.items()})


async def follow(context: AgentContext, script: PlacedSteps, rehearsal: list[Call]) -> StopReason:
    """Send a script as an agent would: a mistake shifts the ids of new rows, so use the ids that the tools return."""
    renamed: dict[Any, Any] = {}
    # Where the step that saves a value is dropped or refused, the rehearsal's value passes for one that was made up.
    rehearsed = zip(context.task.reference, rehearsal, strict=False)
    saved = {name: value for step, call in rehearsed for name, value in saved_from(call, step.save).items()}
    async with context.connect() as connection:
        for place, step in script:
            step = step.model_copy(update={"arguments": _renamed(step.arguments, renamed)})
            arguments = arguments_of(step, saved, context.domain)
            result = await Coping(connection, context, careful=False).call(step.tool, arguments)
            saved |= just_saved(step, context)
            if place is not None and place < len(rehearsal) and not result.is_error:
                call = rehearsal[place]
                new_keys = [change.key for change in call.changes if change.before is None and change.key]
                new_ids = [value for key in new_keys if len(key) == 1 for value in key.values()]
                with suppress(ValueError):
                    _learn(call.result, json.loads(result.text), new_ids, renamed)
    return "agent_exit"


def _learn(expected: Any, found: Any, new_ids: Collection[Any], renamed: dict[Any, Any], name: str = "id") -> None:
    if isinstance(expected, dict) and isinstance(found, dict):
        for key in (key for key in expected if key in found):
            _learn(expected[key], found[key], new_ids, renamed, key)
    elif isinstance(expected, list) and isinstance(found, list):
        # From the end, where the newest rows are.
        for one, other in zip(reversed(expected), reversed(found), strict=False):
            _learn(one, other, new_ids, renamed, name)
    elif _may_be_id(name, expected) and expected in new_ids and found != expected and type(found) is type(expected):
        renamed.setdefault(expected, found)


def _renamed(value: Any, renamed: dict[Any, Any], name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _renamed(inner, renamed, key) for key, inner in value.items()}
    if isinstance(value, list):
        return [_renamed(inner, renamed, name) for inner in value]
    if isinstance(value, str):
        return re.sub(r"\w+(?:-\w+)*", lambda word: str(renamed.get(word[0], word[0])), value)
    return renamed.get(value, value) if _may_be_id(name, value) else value


def _may_be_id(name: str, value: Any) -> bool:
    return isinstance(value, str) or (type(value) is int and name.endswith(("id", "ids")))
