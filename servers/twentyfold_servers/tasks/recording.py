"""Writing a task from a session that did the job: its calls are the reference, and its effects the expectation."""

import io
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from twentyfold_core.base import Row
from twentyfold_core.effects import Effect, net_effects
from twentyfold_core.errors import InputError
from twentyfold_core.journal import START_TASK, without_faults
from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Call
from twentyfold_core.task import Expected, Step, Task
from twentyfold_servers.backend import REFUSED_REQUESTS
from twentyfold_servers.files.documents import MAX_YAML_BYTES, FileValueError, natural, parse_yaml, read_text
from twentyfold_servers.tasks.expectations import expect_effects


def recorded(task: Task, rules: GradingRules, calls: Sequence[Call]) -> dict[str, Any]:
    """The task in its written form. It keeps its reply checks, Python checks and rubrics."""
    steps = [
        Step(tool=c.tool, arguments=c.arguments or {}, meets="refusal" if c.error else "nothing" if c.empty else None)
        for c in without_faults(calls)
        if c.error in (None, "refusal") and c.tool != START_TASK
    ]
    found = net_effects((call.number, call.changes) for call in calls)
    # Where the task makes a service refuse, the agent has to try. It need not try as often as this session did.
    tries = {(e.database, (e.after or {}).get("route")): e for e in found if e.table == REFUSED_REQUESTS}
    required: dict[Effect, Row] = {effect: {} for effect in tries.values() if effect.database in task.services}
    effects = expect_effects(found, rules, task.subjects, required)
    kept = task.expect.model_dump(
        mode="json", exclude_defaults=True, include={"reply", "checks", "rubrics", "advisory", "needs_last_word"}
    )
    expect: dict[str, Any] = ({"effects": [_effect(effect, rules) for effect in effects]} if effects else {}) | kept
    for facts in expect.get("reply", {}).values():
        facts[:] = [{fact.pop("kind"): fact.pop("value"), **fact} for fact in facts]
    written = task.model_dump(mode="json", exclude_defaults=True, exclude={"id", "domain", "reference", "expect"})
    written["reference"] = [
        {step.tool: step.arguments} | ({"meets": step.meets} if step.meets else {}) for step in steps
    ]
    gradable = effects or task.expect.reply.tell or task.expect.checks
    return written | {"expect": expect} if gradable else written


def _effect(effect: Expected, rules: GradingRules) -> dict[str, Any]:
    written = effect.model_dump(mode="json", exclude_defaults=True, exclude={"change", "table", "before"})
    if effect.key and len(rules.table(effect.database, effect.table).key) == 1:
        (written["key"],) = effect.key.values()
    return {effect.change: effect.table, **written}


def find_draft(task: Task) -> Path | None:
    """The one draft of this task in a tasks/ folder at or near the working folder."""
    found = [
        path
        for depth in range(4)
        for path in Path().glob(f"{'[!.]*/' * depth}tasks/{task.id}.y*ml")
        if _is_draft_of(path, task)
    ]
    return found[0] if len(found) == 1 else None


def _is_draft_of(path: Path, task: Task) -> bool:
    try:
        written = natural(parse_yaml(read_text(path, MAX_YAML_BYTES)))
        return not written.get("expect") and written["user"].get("opening", "") == task.user.opening
    except (FileValueError, OSError, AttributeError, KeyError):
        return False


def write_task(path: Path, task: Task, written: dict[str, Any], *, force: bool) -> None:
    """A draft of the task is completed, and keeps its comments. Any other file is replaced only by `force`."""
    text = _yaml(written)
    if _is_draft_of(path, task):
        text = _completed(read_text(path, MAX_YAML_BYTES), written)
    elif path.exists() and not force:
        raise InputError(f"{path} exists. Pass --force to replace it, or --out for another file.")
    partial = path.with_name(f".{path.name}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(text.encode())
        os.replace(partial, path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _completed(draft: str, written: dict[str, Any]) -> str:
    own = natural(parse_yaml(draft))
    own = {name: value for name, value in own.items() if value or name not in ("reference", "expect")}
    added: dict[str, Any] = {
        name: written[name] for name in ("reference", "expect") if name in written and not own.get(name)
    }
    text = re.sub(r"(?m)^(?:(?:reference|expect): *(?:\[\]|\{\})? *\n(?![\s#-])|\.\.\.$)", "", f"{draft.rstrip()}\n")
    text = f"{text.rstrip()}\n{_yaml(added) if added else ''}"
    try:
        if natural(parse_yaml(text)) == own | natural(parse_yaml(_yaml(added))):
            return text
    except FileValueError:
        pass
    raise InputError("The draft is laid out so that nothing can be added at its end. Pass --out for another file.")


def _yaml(written: dict[str, Any]) -> str:
    from ruamel.yaml import YAML

    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.default_flow_style, yaml.width = None, 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.representer.ignore_aliases = lambda _: True
    yaml.dump(written, text)
    return text.getvalue()
