"""Agents that send a fixed list of calls."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from twentyfold_core.base import digest
from twentyfold_core.errors import InputError, unknown
from twentyfold_core.journal import FINISH_TASK, START_TASK, without_faults
from twentyfold_core.saved import saved_from
from twentyfold_core.session import Call, StopReason
from twentyfold_core.task import Step
from twentyfold_runner.agents.base import Agent, AgentContext
from twentyfold_runner.agents.scripted.coping import Coping
from twentyfold_runner.providers.chat import ToolCall
from twentyfold_runner.steps import arguments_of
from twentyfold_servers.discovery import installed, load

_OF_A_CALL = ("tool", "arguments")
_OF_A_LONE_CALL = ("task", "trial", *_OF_A_CALL)
_OF_A_RECORDING = ("task", "trial", "calls")
_IN_A_REPORT = {"session", "status", "calls"}
"""Keys that mark a line as written by `report --jsonl`."""


class Script(Agent):
    """An agent that sends a fixed list of calls."""

    scripted = True
    careful: bool | None = None
    """How it repeats a call that met a fault (see `Coping`). None if it never does."""

    async def send(self, context: AgentContext, steps: list[Step]) -> StopReason:
        """Send the steps in order, whatever their results."""
        async with context.connect() as connection:
            caller = connection if self.careful is None else Coping(connection, context, self.careful)
            saved: dict[str, Any] = {}
            for step in steps:
                await caller.call(step.tool, arguments_of(step, saved, context.domain))
                saved |= just_saved(step, context)
        return "agent_exit"


def just_saved(step: Step, context: AgentContext) -> dict[str, Any]:
    """What the step that was just sent saves. The journal has its result even if a fault lost the reply."""
    calls = [call for call in without_faults(context.calls()) if call.tool == step.tool] if step.save else []
    return saved_from(calls[-1], step.save) if calls else {}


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
        self._recordings, self._typed_tasks = _read(path, text)

    def settings(self) -> dict[str, Any]:
        return {"recording": self._digest}

    def tasks(self, known: Collection[str]) -> set[str] | None:
        others = {task: where for task, where in self._typed_tasks.items() if task not in known}
        elsewhere = _installed_tasks(others) if others else set()
        for task, where in others.items():
            if task not in elsewhere:
                hint = "If it is in a domain of your own, add that --domain."
                raise InputError(f"{where}: {unknown('task', task, {*known, *elsewhere})} {hint}")
        return None if None in self._recordings else {task for task in self._recordings if task}

    async def play(self, context: AgentContext) -> StopReason:
        recordings = self._recordings.get(context.task.id) or self._recordings[None]
        return await self.send(context, recordings[((context.session.trial or 1) - 1) % len(recordings)])


def _installed_tasks(wanted: Iterable[str]) -> set[str]:
    """The tasks of each installed domain whose name starts one of these ids."""
    homes = [name for name in installed(pressure=True) if any(task.startswith(f"{name}-") for task in wanted)]
    return {task for name in homes for domain in load(name) for task in domain.tasks}


def _read(path: Path, text: str) -> tuple[dict[str | None, list[list[Step]]], dict[str, str]]:
    """The recordings by task, and where each task is first named on a line that `report --jsonl` did not write.

    A line is a whole recording (`calls`), or one call of the recording that its `task` and `trial` name.
    """
    recordings: dict[str | None, list[list[Step]]] = defaultdict(list)
    typed_tasks: dict[str, str] = {}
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
        if not record.keys() >= _IN_A_REPORT:
            where = f"{path}, line {number}"
            _check_keys(record, _OF_A_RECORDING if "calls" in record else _OF_A_LONE_CALL, where)
            for call in record.get("calls", ()):
                _check_keys(call, _OF_A_CALL, where)
            if task is not None:
                typed_tasks.setdefault(task, where)
        read = [ToolCall.read("", call["tool"], call.get("arguments")) for call in calls if not call.get("dropped")]
        steps = [Step(tool=call.name, arguments=call.arguments) for call in read]
        place = (task, str(number) if "calls" in record else f"trial {record.get('trial')}")
        if place not in growing:
            growing[place] = []
            recordings[task].append(growing[place])
        growing[place] += steps
    if not recordings:
        raise InputError(f"The recording {path} is empty. Write one JSON object a line.")
    return dict(recordings), typed_tasks


def _check_keys(given: dict[str, Any], expected: tuple[str, ...], where: str) -> None:
    """A note of one's own is harmless. A key that may stand for a missing one would change what is played."""
    missing = [name for name in expected if name not in given]
    for name in given:
        if name in expected or name in Call.model_fields:
            continue
        if get_close_matches(name.lower(), missing) or {"task", "arguments"} & set(missing):
            raise InputError(f"{where}: {unknown('key', name, expected, always_list=True)}")
