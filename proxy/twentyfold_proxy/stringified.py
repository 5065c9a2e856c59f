"""Noticing arguments that a client turned into strings, such as "2" for 2 or "[]" for an empty list."""

import json
from typing import Any

_JSON_TYPES: dict[type, set[str]] = {
    int: {"integer", "number"},
    float: {"number"},
    bool: {"boolean"},
    list: {"array"},
    dict: {"object"},
    type(None): {"null"},
}


def stringified(schema: dict[str, Any], arguments: Any) -> list[str]:
    """The arguments that may not be strings, but are, and hold JSON of a type that they may have."""
    properties = schema.get("properties")
    if not (isinstance(arguments, dict) and isinstance(properties, dict)):
        return []
    return [name for name, value in arguments.items() if _is_stringified(value, _types(properties.get(name)))]


def _is_stringified(value: Any, allowed: set[str]) -> bool:
    if not isinstance(value, str) or "string" in allowed:
        return False
    try:
        return bool(_JSON_TYPES.get(type(json.loads(value)), set()) & allowed)
    except (ValueError, RecursionError):
        return False


def _types(schema: Any) -> set[str]:
    """The JSON types that a schema names. One that names none takes a string too."""
    if not isinstance(schema, dict):
        return {"string"}
    choices = schema.get("anyOf") or schema.get("oneOf")
    if isinstance(choices, list):
        return set().union(*map(_types, choices))
    named = schema.get("type", "string")
    return set(map(str, named)) if isinstance(named, list) else {str(named)}
