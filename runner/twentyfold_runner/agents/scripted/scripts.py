"""Agents that send a fixed list of calls."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from twentyfold_core.base import digest
from twentyfold_core.errors import InputError
from twentyfold_core.journal import FINISH_TASK, START_TASK
from twentyfold_core.session import StopReason
from twentyfold_core.task import Step
from twentyfold_runner.agents.base import Agent, AgentContext
from twentyfold_runner.agents.scripted.coping import Coping
from twentyfold_runner.providers.chat import ToolCall


class Script(Agent):
    """An agent that sends a fixed list of calls."""

    scripted = True
    careful: bool | None = None
    """How it repeats a call that met a fault (see `Coping`). None if it never does."""

    async def send(self, context: AgentContext, steps: list[Step]) -> StopReason:
        """Send the steps in order, whatever their results."""
        async with context.connect() as connection:
            caller = connection if self.careful is None else Coping(connection, context, self.careful)
            for step in steps:
                await caller.call(step.tool, step.arguments)
        return "agent_exit"


class Reference(Script):
    """Sends the task's reference solution."""

    careful = True

    async def play(self, context: AgentContext) -> StopReason:
        return await self.send(context, context.task.reference)


class Nothing(Script):
    """Starts the task and says goodbye. No task should pass it."""

    async def play(self, context: AgentContext) -> StopReason:
        leave = Step(tool=FINISH_TASK, arguments={"message": "Goodbye."})
        return await self.send(context, [Step(tool=START_TASK, arguments={}), leave])


class RecordedCalls(Script):
    """Recorded calls. A task's recordings are played in turn, one a trial."""

    def __init__(self, path: Path) -> None:
        try:
            text = path.read_text(encoding="utf-8-sig")
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot read the recording {path}: {getattr(error, 'strerror', error)}.") from error
        self._digest = digest(text)
        self._recordings = _read(path, text)

    def settings(self) -> dict[str, Any]:
        return {"recording": self._digest}

    def tasks(self) -> set[str] | None:
        return None if None in self._recordings else {task for task in self._recordings if task}

    async def play(self, context: AgentContext) -> StopReason:
        recordings = self._recordings.get(context.task.id) or self._recordings[None]
        return await self.send(context, recordings[((context.session.trial or 1) - 1) % len(recordings)])


def _read(path: Path, text: str) -> dict[str | None, list[list[Step]]]:
    """A line is a whole recording (`calls`), or one call of the recording that its `task` and `trial` name."""
    recordings: dict[str | None, list[list[Step]]] = defaultdict(list)
    growing: dict[tuple[str | None, str], list[Step]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}, line {number}: not JSON ({error}). Write one JSON object a line.") from error
        calls = record.get("calls", [record]) if isinstance(record, dict) else None
        named = isinstance(calls, list) and all(isinstance(c, dict) and isinstance(c.get("tool"), str) for c in calls)
        if calls is None or not named or not isinstance(record.get("task"), str | None):
            raise InputError(
                f'{path}, line {number}: expected {{"tool": NAME, "arguments": {{...}}}} or '
                '{"task": ID, "calls": [...]}.'
            )
        task = record.get("task")
        read = [ToolCall.read("", call["tool"], call.get("arguments")) for call in calls]
        steps = [Step(tool=call.name, arguments=call.arguments) for call in read]
        place = (task, str(number) if "calls" in record else f"trial {record.get('trial')}")
        if place not in growing:
            growing[place] = []
            recordings[task].append(growing[place])
        growing[place] += steps
    if not recordings:
        raise InputError(f"The recording {path} is empty. Write one JSON object a line.")
    return dict(recordings)
