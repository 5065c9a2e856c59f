"""Values that a step saves from its result, and that later steps use as `{{name}}`."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from twentyfold_core.journal import without_faults
from twentyfold_core.session import Call
from twentyfold_core.task import Ending, Step, Task

NAME = re.compile(r"[^\W\d]\w*")
PLACEHOLDER = re.compile(rf"\{{\{{ *({NAME.pattern}) *\}}\}}")
PATH = re.compile(r"\.|(?:[^.\[\]]+|\[-?\d{1,9}\])(?:\.[^.\[\]]+|\[-?\d{1,9}\])*")
_PATH_PART = re.compile(r"\[(-?\d+)\]|([^.\[\]]+)")


def pattern_of(where: str) -> str | None:
    """The regular expression of a place that is written `/like this/`."""
    return where[1:-1] if len(where) > 2 and where[0] == where[-1] == "/" else None


def picked(result: Any, where: str) -> Any:
    """The single value at a path such as `lines[0].id`, or the first match of a pattern. None if there is none."""
    if pattern := pattern_of(where):
        found = re.search(pattern, _text(result))
        return found and found[1 if found.re.groups else 0]
    try:
        for index, name in _PATH_PART.findall(where):
            result = result[name or int(index)] if isinstance(result, dict | list) else None
    except (LookupError, TypeError):
        return None
    return None if isinstance(result, dict | list) else result


def saved_from(call: Call, save: Mapping[str, str]) -> dict[str, Any]:
    """The values that a call gives for a step's `save`, by name. A call that failed gives none."""
    values = {name: picked(call.result, where) for name, where in save.items() if call.error is None}
    return {name: value for name, value in values.items() if value is not None}


def placeholders(value: Any) -> Iterator[str]:
    """The names that a step's arguments use."""
    if isinstance(value, str):
        yield from PLACEHOLDER.findall(value)
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from placeholders(inner)


def filled(value: Any, saved: Mapping[str, Any], schema: Any = None) -> Any:
    """Arguments with saved values in place of their names. One that stands alone takes the schema's type."""
    if not saved:
        return value
    forms = _forms(schema)
    if isinstance(value, dict):
        fields = {name: inner for form in forms for name, inner in form.get("properties", {}).items()}
        return {name: filled(inner, saved, fields.get(name)) for name, inner in value.items()}
    if isinstance(value, list):
        return [filled(inner, saved, {"anyOf": [form.get("items") for form in forms]}) for inner in value]
    if not isinstance(value, str):
        return value
    alone = PLACEHOLDER.fullmatch(value)
    if alone and alone[1] in saved:
        return _typed(saved[alone[1]], forms)
    return PLACEHOLDER.sub(lambda used: _text(saved.get(used[1], used[0])), value)


def _forms(schema: Any) -> list[dict[str, Any]]:
    if not isinstance(schema, dict):
        return []
    return [schema, *(form for one in (*schema.get("anyOf", ()), *schema.get("oneOf", ())) for form in _forms(one))]


def _typed(value: Any, forms: Sequence[Mapping[str, Any]]) -> Any:
    declared = [form.get("type", []) for form in forms]
    kinds = {kind for one in declared for kind in ([one] if isinstance(one, str) else one)} - {"null"}
    if kinds == {"string"}:
        return _text(value)
    if kinds and "string" not in kinds and isinstance(value, str):
        with suppress(ValueError):
            return json.loads(value)
    return value


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def as_played(task: Task, calls: Sequence[Call]) -> Task:
    """The task, its references filled in from a session's own results. A name that no call gave stays as it is."""
    expect = task.expect
    references = [task.reference, *(part.reference for part in expect.parts)]
    if not any(step.save for reference in references for step in reference):
        return task
    real = without_faults(calls)

    def played(ending: Ending) -> Ending:
        return ending.model_copy(update={"reference": _followed(ending.reference, real)})

    requests = [one.model_copy(update={"alternatives": [*map(played, one.alternatives)]}) for one in expect.requests]
    expect = expect.model_copy(update={"alternatives": [*map(played, expect.alternatives)], "requests": requests})
    return task.model_copy(update={"reference": _followed(task.reference, real), "expect": expect})


def _followed(steps: Sequence[Step], calls: Sequence[Call]) -> list[Step]:
    """A step saves from the same call, or else from the nearest write by its tool. Another lookup proves nothing."""
    saved: dict[str, Any] = {}
    unused, followed = [call for call in calls if call.error is None], []
    for step in steps:
        arguments = filled(step.arguments, saved)
        followed.append(step.model_copy(update={"arguments": arguments}))
        alike = [c for c in unused if c.tool == step.tool and (c.changes or c.arguments == arguments)]
        if step.save and alike:
            shared = [sum((c.arguments or {}).get(n) == value for n, value in arguments.items()) for c in alike]
            nearest = alike[shared.index(max(shared))]
            unused.remove(nearest)
            saved |= saved_from(nearest, step.save)
    return followed
