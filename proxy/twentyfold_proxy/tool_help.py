"""A tool's schema as a few lines that a person or a shell agent can read."""

import json
import textwrap
from collections.abc import Iterator
from typing import Any

_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "minItems", "maxItems", "minLength", "maxLength", "pattern")


def tool_help(name: str, description: str, schema: dict[str, Any]) -> str:
    """The tool's name and description, then a line for each argument."""
    return "\n".join([name, textwrap.indent(description, "  "), *_fields(schema, "  ")])


def _fields(schema: Any, margin: str) -> Iterator[str]:
    if not isinstance(schema, dict):
        return
    for inner in (schema.get("items"), *_options(schema)):
        yield from _fields(inner, margin)
    for name, field in schema.get("properties", {}).items():
        field = field if isinstance(field, dict) else {}
        default = f", default {json.dumps(field['default'])}" if field.get("default") is not None else ""
        need = "" if name in schema.get("required", ()) else f" (optional{default})"
        yield f"{margin}- {name}{need}: {_kind(field)}. {field.get('description', '')}".rstrip()
        yield from _fields(field, margin + "  ")


def _options(schema: dict[str, Any]) -> list[Any]:
    return [*schema.get("anyOf", ()), *schema.get("oneOf", ())]


def _kind(schema: Any) -> str:
    if not isinstance(schema, dict):
        return "any"
    if options := _options(schema):
        return " or ".join(_kind(option) for option in options)
    if "enum" in schema or "const" in schema:
        return " | ".join(json.dumps(choice) for choice in schema.get("enum") or [schema.get("const")])
    kind = schema.get("format") or schema.get("type", "any")
    kind = f"list of {_kind(schema.get('items'))}" if kind == "array" else str(kind)
    bounds = ", ".join(f"{name} {schema[name]}" for name in _BOUNDS if name in schema)
    return f"{kind} [{bounds}]" if bounds else kind
