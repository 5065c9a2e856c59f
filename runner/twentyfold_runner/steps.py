"""Playing a task's steps, each with the values that those before it saved."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from twentyfold_core.journal import SESSION_TOOLS
from twentyfold_core.saved import filled, saved_from
from twentyfold_core.session import Call
from twentyfold_core.task import Step, Task
from twentyfold_proxy.live_session import LiveSession
from twentyfold_servers.backend import Backend, Fork

_MESSAGE = {"properties": {"message": {"type": "string"}}}


def arguments_of(step: Step, saved: Mapping[str, Any], domain: Backend) -> dict[str, Any]:
    """What to send for the step."""
    tool = None if step.tool in SESSION_TOOLS else domain.tools.get(step.tool)
    arguments: dict[str, Any] = filled(step.arguments, saved, tool.schema if tool else _MESSAGE)
    return arguments


def play_on_fork(fork: Fork, domain: Backend, task: Task, steps: Iterable[Step]) -> Iterator[Call]:
    """Send steps of the domain's own tools with no session around them. Raises DomainBug."""
    saved: dict[str, Any] = {}
    for number, step in enumerate(steps, 1):
        arguments = arguments_of(step, saved, domain)
        done = fork.call(step.tool, arguments, task.now or domain.now)
        call = Call(number=number, tool=step.tool, arguments=arguments, result=done.result)
        call = call.model_copy(update={"changes": done.changes, "runs": fork.take_runs()})
        saved |= saved_from(call, step.save)
        yield call


def play_steps(live: LiveSession, steps: Iterable[Step]) -> list[Call]:
    """Send the steps whatever their results, and return the session's journal."""
    saved: dict[str, Any] = {}
    for step in steps:
        saved |= saved_from(live.call(step.tool, arguments_of(step, saved, live.domain)), step.save)
    return list(live.calls)
