"""Checking what an agent sends, so that no argument can reach a domain as a surprise."""

import math
from collections.abc import Iterator
from datetime import date, datetime, time
from functools import cache
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import to_json

from twentyfold_core.errors import TwentyfoldError, unknown
from twentyfold_core.printable import storable

MAX_CHARACTERS = 50_000
MAX_ITEMS = 1_000
MAX_DEPTH = 16
MAX_INTEGER = 2**53

A = TypeVar("A", bound=BaseModel)


class BadArguments(TwentyfoldError):
    """The message tells the agent what to mend."""


def clean(value: Any, path: str = "", depth: int = 0) -> Any:
    """Refuse what no back end could store, and read 2.0 as 2."""
    where = path or "the arguments"
    if isinstance(value, str):
        if len(value) > MAX_CHARACTERS:
            raise BadArguments(f"{where}: text is limited to {MAX_CHARACTERS} characters.")
        if storable(value) != value:
            raise BadArguments(f"{where}: text cannot hold a NUL or a lone surrogate.")
    elif isinstance(value, int | float) and not isinstance(value, bool):
        if abs(value) > MAX_INTEGER or math.isnan(value):
            raise BadArguments(f"{where}: a number must be finite and no larger than {MAX_INTEGER}.")
        return int(value) if value == int(value) else value
    elif isinstance(value, dict | list):
        if depth >= MAX_DEPTH or len(value) > MAX_ITEMS:
            raise BadArguments(f"{where}: the limits are {MAX_ITEMS} items and {MAX_DEPTH} levels.")
        if isinstance(value, list):
            return [clean(item, f"{path}[{index}]", depth + 1) for index, item in enumerate(value)]
        return {
            clean(name, path): clean(inner, f"{path}.{name}" if path else name, depth + 1)
            for name, inner in value.items()
        }
    return value


def abridged(value: Any, depth: int = 0) -> Any:
    """Anything that an agent sent, cut to the limits so that it is safe to journal and to print."""
    if isinstance(value, str):
        return storable(value[:MAX_CHARACTERS])
    if isinstance(value, dict | list) and depth >= MAX_DEPTH:
        return "..."
    if isinstance(value, dict):
        return {abridged(str(name)): abridged(inner, depth + 1) for name, inner in list(value.items())[:MAX_ITEMS]}
    if isinstance(value, list):
        return [abridged(item, depth + 1) for item in value[:MAX_ITEMS]]
    if value is None or (isinstance(value, int | float) and abs(value) <= MAX_INTEGER):
        return value
    return "a huge integer" if isinstance(value, int) else abridged(str(value))


class Parser(Generic[A]):
    """Reads arguments into a model, by JSON's types: "2" and true are not integers."""

    def __init__(self, model: type[A]) -> None:
        self.model = model

    def __call__(self, arguments: Any) -> A:
        if not isinstance(arguments, dict):
            raise BadArguments("The arguments must be a JSON object.")
        try:
            parsed = self.model.model_validate_json(to_json(clean(arguments), serialize_unknown=True), strict=True)
        except ValidationError as error:
            raise BadArguments(" ".join(self._explain(problem) for problem in error.errors()[:8])) from None
        for name, field, moment in _moments(parsed, "", FieldInfo()):
            if isinstance(moment, date) and not 1900 <= moment.year <= 2200:
                raise BadArguments(f"{name}: the year must be from 1900 to 2200.")
            if isinstance(moment, datetime | time) and moment.tzinfo is not None and not _needs_offset(field):
                raise BadArguments(f"{name}: give the local time, with no Z or offset.")
        return parsed

    def _explain(self, problem: Any) -> str:
        where = ".".join(str(part) for part in problem["loc"])
        if problem["type"] == "extra_forbidden" and len(problem["loc"]) == 1:
            return unknown("argument", where, (f.alias or name for name, f in self.model.model_fields.items()))
        return f"{where}: {problem['msg'].removeprefix('Value error, ')}."


def _moments(value: Any, name: str, field: FieldInfo) -> Iterator[tuple[str, FieldInfo, date | time]]:
    """Each date and time in a value, with the name and declaration of the innermost field that holds it."""
    if isinstance(value, date | time):
        yield name, field, value
    elif isinstance(value, BaseModel):
        for key, declared in type(value).model_fields.items():
            yield from _moments(getattr(value, key), declared.alias or key, declared)
    elif isinstance(value, list | tuple | set | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _moments(inner, name, field)


@cache
def _needs_offset(field: FieldInfo) -> bool:
    """Whether an AwareDatetime is part of the field's type."""
    nodes: list[Any] = [TypeAdapter(field.rebuild_annotation()).core_schema]
    for node in nodes:
        nodes += node.values() if isinstance(node, dict) else node if isinstance(node, list | tuple) else ()
    return any(isinstance(node, dict) and node.get("tz_constraint") == "aware" for node in nodes)
