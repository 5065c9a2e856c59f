"""A written task's steps: checked against the tools' schemas, and put together where requests give their own."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from twentyfold_core.errors import unknown
from twentyfold_core.journal import ASK_USER, FINISH_TASK, SESSION_TOOLS, START_TASK
from twentyfold_core.saved import NAME, PATH, pattern_of, placeholders
from twentyfold_core.task import CONFIRM
from twentyfold_servers.backend import Backend
from twentyfold_servers.files.cells import resolve
from twentyfold_servers.files.documents import Fields, FileValueError, Text, within
from twentyfold_servers.files.shapes import conform


def read_steps(steps: Sequence[Fields], domain: Backend) -> None:
    """Resolve each step's tool and read its arguments by type, in place."""
    text = {"type": "string"}
    about = {"type": "array", "items": {**text, "enum": [*domain.topics, CONFIRM]}}
    closed = {"type": "object", "additionalProperties": False}
    session_schemas: dict[str, dict[str, Any]] = {
        START_TASK: closed,
        ASK_USER: {**closed, "properties": {"message": text, "about": about}, "required": ["message"]},
        FINISH_TASK: {**closed, "properties": {"message": text}, "required": ["message"]},
    }
    for step in steps:
        tool = step["tool"] = resolve("tool", step["tool"], [*SESSION_TOOLS, *domain.tools])
        schema = session_schemas.get(tool) or {"type": "object", **domain.tools[tool].schema}
        arguments = step.get("arguments") or Text("", step.line)
        step["arguments"] = conform(arguments, schema, tool)
        for name, where in step.get("save", {}).items():
            with within(f"save: {name}", where, step):
                _check_save(name, where)


def _check_save(name: str, where: str) -> None:
    if not NAME.fullmatch(name):
        raise ValueError("a name is letters, digits and underscores, and begins with no digit.")
    if pattern := pattern_of(where):
        try:
            re.compile(pattern)
        except re.error as error:
            raise ValueError(f"the regular expression is not valid: {error}.") from None
    elif not PATH.fullmatch(where) or where.startswith("$."):
        raise ValueError("give a path in the result, such as `lines[0].id`, or a /regular expression/.")


def literal_names(node: Any) -> set[str]:
    """The names in braces in a document's `!!str` texts, which no step has to save."""
    if isinstance(node, dict | list):
        return set().union(*map(literal_names, node.values() if isinstance(node, dict) else node))
    return set(placeholders(node)) if isinstance(node, Text) and node.literal else set()


def require_saved(paths: Sequence[Sequence[Fields]], literal: Collection[str]) -> None:
    """Each `{{name}}` is saved earlier in its path, or is `literal`. In a task that saves nothing, it is only text."""
    if not any(step.get("save") for steps in paths for step in steps):
        return
    for steps in paths:
        saved: set[str] = set()
        for step in steps:
            for name in placeholders(step.get("arguments")):
                if name not in saved and name not in literal:
                    hint = f"Give an earlier step `save: {{{name}: PATH}}`."
                    raise FileValueError(f"{unknown('saved value', name, saved)} {hint}", step, *steps)
            saved.update(step.get("save", ()))


def lacks_start(steps: Sequence[Any]) -> bool:
    """Whether there are steps, and the first is not `start_task`."""
    return bool(steps) and steps[0]["tool"] != START_TASK


def join_requests(task: Fields, requests: Sequence[Fields]) -> None:
    """Make a whole path of each alternative's own steps. That of the first alternatives is the task's reference."""
    common = task.get("reference", [])
    firsts = [request["alternatives"][0].pop("reference", []) for request in requests]
    for at, request in enumerate(requests):
        first, *others = request["alternatives"]
        if firsts[at] and not lacks_start(firsts[at]):
            raise FileValueError("a first alternative's `reference` has only its own steps, and no start_task.", first)
        for other in others:
            if firsts[at] and not other["effects"] and not other.get("reply"):
                other.setdefault("reference", [])
            if "reference" not in other or (other["reference"] and not lacks_start(other["reference"])):
                continue
            if not firsts[at] and any(not effect.optional for effect in first["effects"]):
                raise FileValueError("this alternative needs its own steps as `reference`, as the others have.", first)
            other["reference"] = _joined(common, [*firsts[:at], other["reference"], *firsts[at + 1 :]])
    if any(firsts):
        task["reference"] = _joined(common, firsts)


def _joined(common: list[Any], parts: Sequence[list[Any]]) -> list[Any]:
    """The parts' steps come before the last message, and their own last messages are added to it."""
    steps, messages = [], []
    for part in (common, *parts):
        finishes = bool(part) and part[-1]["tool"] == FINISH_TASK
        steps += part[:-1] if finishes else part
        messages += [part[-1]["arguments"]["message"]] if finishes else []
    return [*steps, {"tool": FINISH_TASK, "arguments": {"message": " ".join(messages) or "Done."}}]
