"""What must hold of a domain's tools and tables, whatever the task."""

import json
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from random import Random
from typing import Any

from twentyfold_core.errors import DomainBug
from twentyfold_core.saved import saved_from
from twentyfold_core.session import Call
from twentyfold_core.task import Task
from twentyfold_runner.certify.results import NotApplicable
from twentyfold_runner.certify.schemas import ArgumentFactory
from twentyfold_runner.steps import arguments_of, play_on_fork
from twentyfold_servers.backend import Backend, ToolSpec
from twentyfold_servers.domain import Domain

_STATES = 3
_TRIES = 20
"""In each state."""
_LOOKUPS_KEPT = 4
_DROPPED_BY_LANGCHAIN = ("config", "run_manager", "runtime")


def never_crash(domain: Backend) -> Iterator[str]:
    """Each tool is tried where some references call it, so that awkward values get past its first lookups."""
    for tool in domain.tools.values():
        rng = Random(f"{domain.name} {tool.name}")
        tasks = list(domain.tasks.values())
        users = [task for task in tasks if any(step.tool == tool.name for step in task.reference)] or tasks
        crashes: dict[str, str] = {}
        for task in rng.choices(users, k=1 if all(task.is_hard for task in users) else _STATES):
            for arguments, bug in _crashes(domain, task, tool, rng):
                # The end of the message has the file and line.
                said = text if len(text := str(bug)) <= 500 else f"{text[:250]}...{text[-250:]}"
                tried = f"in {task.id}, with {json.dumps(arguments)[:300]}"
                crashes.setdefault(said[:60], f"{said} ({tried}). {_advice(bug.__cause__)}")
        yield from crashes.values()


def _advice(cause: BaseException | None) -> str:
    """No argument is to blame for a misspelt name, a broken declaration or a server that died."""
    misspelt = isinstance(cause, NameError | ImportError) or (
        isinstance(cause, AttributeError) and cause.obj is not None
    )
    if cause is None or misspelt or isinstance(cause, DomainBug):
        return "Mend the tool."
    return "If these arguments are to blame, raise Refusal, or narrow the argument's type."


def _crashes(domain: Backend, task: Task, tool: ToolSpec, rng: Random) -> Iterator[tuple[Any, DomainBug]]:
    now = task.now or domain.now
    steps = [step for step in task.reference if step.tool in domain.tools]
    at = next((at for at, step in enumerate(steps) if step.tool == tool.name and not step.meets), len(steps))
    if task.is_hard:
        # Most of its calls are lookups, which change nothing. The first and last few give values enough to try.
        far = range(_LOOKUPS_KEPT, at - _LOOKUPS_KEPT)
        skipped = {number for number in far if domain.tools[steps[number].tool].read_only}
        steps, at = [step for number, step in enumerate(steps) if number not in skipped], at - len(skipped)
    calls: list[Call] = []
    # A reference that crashes is reported with its task, and the tool is tried from as far as it got.
    with closing(domain.fork(task)) as fork, suppress(DomainBug):
        calls.extend(play_on_fork(fork, domain, task, steps[:at]))
    saved = {name: one for s, call in zip(steps, calls, strict=False) for name, one in saved_from(call, s.save).items()}
    right = arguments_of(steps[at], saved, domain) if steps[at:] else None
    factory = ArgumentFactory(calls, now, rng)
    tries = [factory.likely(tool.schema)]
    tries += [
        factory.disturbed(tool.schema, factory.likely(tool.schema) if right is None else right) for _ in range(_TRIES)
    ]
    while tries:
        with closing(domain.fork(task)) as fork:
            for call in calls:
                fork.catch_up(call)
            while tries:
                arguments = tries.pop()
                try:
                    if fork.call(tool.name, arguments, now).changes:
                        fork.call(tool.name, arguments, now)  # As a retry would.
                        # Once a tool is seen not to write late, the next fork need not wait for this one.
                        fork.late_changes(always_wait=False)
                        break
                except DomainBug as bug:
                    yield arguments, bug
                    break


def schemas_suit_clients(domain: Backend) -> Iterator[str]:
    """No tool has a name or a schema that a common client refuses."""
    for tool in domain.tools.values():
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", tool.name):
            yield f"OpenAI refuses the tool name {tool.name!r}. Use up to 64 letters, digits, _ and -."
        if tool.schema.get("type") != "object":
            yield f"The schema of {tool.name} must have the type `object`."
        for name in _DROPPED_BY_LANGCHAIN:
            if name in tool.schema.get("properties", {}):
                yield f"LangChain drops the argument `{name}` of {tool.name}. Rename it."
        yield from _awkward_parts(tool.schema, tool.name)


def _awkward_parts(schema: Any, where: str) -> Iterator[str]:
    if not isinstance(schema, dict):
        yield f"The schema of {where} is {json.dumps(schema)}, which breaks TypeScript's listing. Give it a type."
        return
    if "$ref" in schema:
        yield f"The schema of {where} has a $ref, which some clients cannot follow. Inline it."
    for name, inner in schema.get("properties", {}).items():
        yield from _awkward_parts(inner, f"{where}.{name}")
    for inner in (*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())):
        yield from _awkward_parts(inner, where)
    if isinstance(schema.get("items"), dict | bool):
        yield from _awkward_parts(schema["items"], f"{where}[]")


def revisions_match_models(domain: Backend) -> Iterator[str]:
    """The Alembic revisions build the tables that the models describe."""
    from twentyfold_servers.kit.revisions import drift, revision_files

    if not isinstance(domain, Domain) or not revision_files(domain.folder / "migrations"):
        raise NotApplicable("The domain has no Alembic revisions.")
    for difference in drift(domain.folder / "migrations", domain.metadata):
        kind, *parts = difference[0] if isinstance(difference, list) else difference
        names = [name for part in parts if isinstance(name := getattr(part, "name", part), str)]
        yield f"The models need a revision ({kind} {'.'.join(names)}). Run `twentyfold revise`."
