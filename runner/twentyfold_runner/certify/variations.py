"""The nearest wrong values of an argument."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

from twentyfold_core.values import Path
from twentyfold_runner.certify.leaves import NUMBER, TIME, is_day, leaves
from twentyfold_runner.certify.replay import PlannedCall, new_ids
from twentyfold_runner.certify.schemas import choices_at, forms_at
from twentyfold_runner.certify.subject import TaskUnderTest
from twentyfold_servers.backend import Backend, Seed

_MAX_NEIGHBOURS = 3


def changes(subject: TaskUnderTest, planned: PlannedCall) -> Iterator[tuple[Path, list[Any]]]:
    """For each graded argument that is not an id: wrong values, to try until the tool takes one."""
    if planned.tool not in subject.domain.tools:
        return  # The user or the world wrote, and no argument says what.
    schema = subject.domain.tools[planned.tool].schema
    for path, value in leaves(planned.arguments):
        if choices := choices_at(schema, path):
            at = choices.index(value) if value in choices else -1
            wrong = [choice for choice in (*choices[at + 1 :], *choices[:at]) if choice != value][:_MAX_NEIGHBOURS]
        elif not neighbours(subject, value):
            wrong = _nudged(subject, planned, path, value)
        else:
            continue
        if wrong:
            yield path, wrong
    for name, form in schema.get("properties", {}).items():
        value = planned.arguments.get(name, form.get("default") if isinstance(form, dict) else None)
        if isinstance(value, list):
            if value:
                yield (name,), [value[:-1]]
            if spare := [choice for choice in choices_at(schema, (name, 0)) if choice not in value]:
                yield (name,), [[*value, spare[0]]]
        elif isinstance(value, bool) and name not in planned.arguments:
            yield (name,), [not value]


def _nudged(subject: TaskUnderTest, planned: PlannedCall, path: Path, value: Any) -> list[Any]:
    if isinstance(value, bool):
        return [not value]
    kinds = {form.get("type") for form in forms_at(subject.domain.tools[planned.tool].schema, path)}
    if not isinstance(value, str) or (NUMBER.fullmatch(value) and ("number" in kinds or "." in value)):
        step = Decimal("0.01") if "number" in kinds or "." in str(value) else 1
        kind = str if isinstance(value, str) else int if step == 1 else float
        return [kind(Decimal(str(value)) + sign * step) for sign in (1, -1)]
    if is_day(value):
        return [f"{date.fromisoformat(value[:10]) + timedelta(days)}{value[10:]}" for days in (1, -1)]
    if TIME.fullmatch(value):
        return [f"{datetime.strptime(value[:5], '%H:%M') + timedelta(hours=hours):%H:%M}" for hours in (1, -1)]
    grading = subject.grading(planned.origin, value) if planned.origin else None
    if grading == "facts":
        return ["As discussed."]
    if grading == "free" or (grading is None and " " in value):
        return []
    digit = next((at for at in reversed(range(len(value))) if value[at].isdecimal()), None)
    return [f"{value}x" if digit is None else f"{value[:digit]}{(int(value[digit]) + 1) % 10}{value[digit + 1 :]}"]


def neighbours(subject: TaskUnderTest, value: Any, *, seed_only: bool = False) -> list[str]:
    """If the value is the id of a row: other ids of its table, the task's own first unless `seed_only`."""
    if not isinstance(value, str):
        return []
    made = [pair for planned in subject.plan if planned.origin for pair in new_ids(planned.origin, subject.rules)]
    given = [
        (c.table, *c.key.values())
        for c in subject.domain.starting_changes(subject.task)
        if len(c.key or ()) == 1 and c.key
    ]
    home = next((table for table, key in (*made, *given) if key == value), None) or _home(subject.domain, value)
    others = [key for table, key in (*made, *given) if table == home and not seed_only]
    others += _first_keys(subject.domain).get(home or "", [])
    return [key for key in dict.fromkeys(others) if key != value][:_MAX_NEIGHBOURS]


def _keyed_tables(domain: Backend) -> Iterator[tuple[Seed, list[tuple[str, str]]]]:
    """Each seed, with those of its tables whose key is one column, and that column."""
    for database, tables in domain.rules.databases.items():
        if keys := [(name, table.key[0]) for name, table in tables.items() if len(table.key) == 1]:
            yield domain.seeds[database], keys


@lru_cache(maxsize=4096)
def _home(domain: Backend, key: str) -> str | None:
    """The first table of the seed that has this key."""
    return next(filter(None, (seed.table_with(key, keys) for seed, keys in _keyed_tables(domain))), None)


@lru_cache(maxsize=8)
def _first_keys(domain: Backend) -> dict[str, list[Any]]:
    """The first few keys of each table of the seed."""
    return {
        name: seed.first(name, column, _MAX_NEIGHBOURS + 1)
        for seed, keys in _keyed_tables(domain)
        for name, column in keys
    }
