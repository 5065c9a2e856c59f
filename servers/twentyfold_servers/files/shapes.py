"""Reading typed values by a JSON Schema: a task file by the task's, and a step's arguments by its tool's."""

from collections.abc import Mapping
from typing import Any

from twentyfold_core.rules import Column, ColumnType
from twentyfold_core.saved import PLACEHOLDER
from twentyfold_servers.files.cells import known_as, named, read_value, resolve
from twentyfold_servers.files.documents import Fields, FileValueError, Items, Text, is_null, natural

_SCALARS: dict[str, ColumnType] = {"integer": "integer", "number": "float", "boolean": "boolean", "string": "text"}
_FORMATS: dict[str, ColumnType] = {"date": "date", "date-time": "datetime", "time": "time"}


def conform(value: Any, schema: Any, name: str, *, keep: bool = False) -> Any:
    """The value in the types that the schema declares, with its keys in the schema's spelling.

    The schema has no `$ref`.
    With `keep`, what has no declared type stays as it was typed, and text keeps its line.
    """
    if isinstance(value, dict) and isinstance(schema, dict) and schema.get("format") == "json":
        return natural(value)
    options = _options(schema)
    if not options:
        return value if keep else natural(value)
    kinds = {option["type"]: option for option in reversed(options)}
    if is_null(value) and "null" in kinds:
        return None
    if isinstance(value, dict) and "object" in kinds:
        if sum(option["type"] == "object" for option in options) > 1:
            return natural(value)
        return _object(value, kinds["object"], name, keep)
    if "array" in kinds and (isinstance(value, list) or kinds.keys() <= {"array", "null"}):
        # One value stands for a list of one.
        given = value if isinstance(value, list) else [] if is_null(value) else [value]
        items = Items(conform(item, kinds["array"].get("items"), name, keep=keep) for item in given)
        items.line = getattr(value, "line", 0)
        return items if keep else list(items)
    if not keep and isinstance(value, str) and PLACEHOLDER.fullmatch(value):
        return str(value)
    if is_null(value):
        if "object" in kinds:
            return _object(Fields(), kinds["object"], name, keep, source=value)
        raise FileValueError(f"{name} needs a value.", value)
    scalars = [kind for kind in _SCALARS if kind in kinds]
    if isinstance(value, dict | list) or not scalars:
        wanted = "a mapping" if "object" in kinds else "one value. Put text with a colon or brackets in quotes"
        raise FileValueError(f"{name} must be {wanted}.", value)
    try:
        read = _scalar(value, scalars, kinds, name)
    except ValueError as error:
        raise FileValueError(f"{name}: {error}", value) from None
    return Text(read, getattr(value, "line", 0), bare=False) if keep and isinstance(read, str) else read


def _options(schema: Any) -> list[dict[str, Any]]:
    """The schema's alternatives, each with one type. None of them if it allows anything."""
    if not isinstance(schema, dict):
        return []
    if branches := schema.get("anyOf") or schema.get("oneOf"):
        found = [_options(branch) for branch in branches]
        return [option for options in found for option in options] if all(found) else []
    kinds = schema.get("type", [])
    return [{**schema, "type": kind} for kind in ([kinds] if isinstance(kinds, str) else kinds)]


def _object(value: dict[str, Any], schema: Any, name: str, keep: bool, source: object = None) -> dict[str, Any]:
    known, others = schema.get("properties", {}), schema.get("additionalProperties")
    given = named("key" if keep else "argument", value, known) if others is False else value
    for required in schema.get("required", ()):
        if required not in given:
            raise FileValueError(f"{name} needs {required!r}.", value, source)
    fields = Fields({key: conform(inner, known.get(key, others), key, keep=keep) for key, inner in given.items()})
    fields.line = getattr(value if source is None else source, "line", 0)
    return fields if keep else {str(key): inner for key, inner in fields.items()}


def _scalar(value: Any, scalars: list[str], kinds: Mapping[str, Any], name: str) -> Any:
    kind = scalars[-1] if "string" in scalars or "number" not in scalars else "number"
    if len(scalars) > 1:
        plain = natural(value)
        if {bool: "boolean", int: "integer"}.get(type(plain)) in scalars:
            return plain
        if "number" in scalars and "string" in scalars and isinstance(value, Text) and value.bare and "," in value:
            return read_value(value, Column(type="decimal"))
    if kind != "string":
        read = read_value(value, Column(type=_SCALARS[kind]))
        return natural(value) if kind == "number" and type(natural(value)) is int else read
    text = read_value(value, Column(type=_FORMATS.get(kinds[kind].get("format"), "text")))
    choices = [choice for choice in kinds[kind].get("enum", ()) if isinstance(choice, str)]
    return (known_as(text, choices) or resolve("value of " + name, value, choices)) if choices else text
