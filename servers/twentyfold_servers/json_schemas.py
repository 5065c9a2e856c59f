"""Spelling out the `$ref`s of a JSON Schema, which some clients cannot follow."""

from contextlib import suppress
from typing import Any

_MAX_REFERENCES = 2000
_MAX_NESTING = 16


def inlined(schema: dict[str, Any], *, terse: bool = False) -> dict[str, Any]:
    """The schema with each `$ref` replaced by its target. A recursive one keeps only its type and description.

    `terse` also leaves out titles, discriminators, and all of a recursive reference but that it is an object.
    """
    budget = iter(range(_MAX_REFERENCES))
    left_out = ("$defs", "definitions", *(("title", "discriminator") if terse else ()))

    def inline(node: Any, within: tuple[str, ...]) -> Any:
        if isinstance(node, list):
            return [inline(item, within) for item in node]
        if not isinstance(node, dict):
            return node
        if isinstance(pointer := node.get("$ref"), str):
            if terse and pointer in within:
                return {"type": "object"}
            found, rest = target_of(schema, pointer), {key: value for key, value in node.items() if key != "$ref"}
            if pointer in within or len(within) > _MAX_NESTING or next(budget, None) is None:
                found = {key: found[key] for key in ("type", "description") if key in found}
            return inline({**found, **rest}, (*within, pointer))
        spelt = {}
        for key, value in node.items():
            if key in ("properties", "patternProperties") and isinstance(value, dict):
                spelt[key] = {name: inline(inner, within) for name, inner in value.items()}
            elif key not in left_out:
                spelt[key] = value if key in ("default", "const", "enum", "examples") else inline(value, within)
        return spelt

    whole: dict[str, Any] = inline(schema, ())
    return whole


def target_of(node: Any, pointer: str) -> dict[str, Any]:
    """What a pointer names, or an empty schema if that is not in this document."""
    with suppress(LookupError, TypeError, ValueError):
        for part in pointer.split("/")[1:]:
            node = node[int(part) if isinstance(node, list) else part.replace("~1", "/").replace("~0", "~")]
        return node if isinstance(node, dict) and pointer.partition("/")[0] == "#" else {}
    return {}
