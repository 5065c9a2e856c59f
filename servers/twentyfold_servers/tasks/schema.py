"""The JSON Schema of task files, for editors. `python -m twentyfold_servers.tasks.schema` prints it."""

import copy
import json
from functools import cache
from typing import Any, get_args

from twentyfold_core.task import Expected, Fact, Task
from twentyfold_servers.json_schemas import inlined

CHANGES: tuple[str, ...] = get_args(Expected.model_fields["change"].annotation)
FACT_KINDS: tuple[str, ...] = get_args(Fact.model_fields["kind"].annotation)

_HELP = {
    "id": "The file's name by default.",
    "now": "The session's clock. The domain's by default.",
    "subjects": "The ids of the people on whom housekeeping is allowed.",
    "rows": "By table: rows added to the seed, or changes to the seed's rows with the same keys.",
    "services": "By service and route: replies that come before those in domain.toml.",
    "user": "Who asks: their opening message, and their answer on each of the domain's topics.",
    "reference": "One right way to do the task, as calls.",
    "later": "The conversations after the first, each with its clock and its user.",
    "careless": "Tempting ways to get the task wrong, which `twentyfold check` proves to fail.",
    "expect": "What a session must have done. A task without it is a draft, for `twentyfold record` to complete.",
    "rules": "The ids of the policy's rules and of the articles that decide the task.",
    "calculations": "Values that the agent must work out, and how.",
    "picks": "The user's descriptions of records, as column values that fit exactly one row.",
    "twins": "The tasks with the same opening and nearly the same rows, in which something else is right.",
    "look_alikes": "For an id that the reference uses, the ids that a careless agent would use.",
}
_SAVE = "Values of the result that later steps use as {{name}}: by name, a path such as lines[0].id, or a /regex/."
_QUERY = {
    "query": {"type": "string", "description": "One SELECT on the seed, in its database's own SQL."},
    "database": {"type": "string", "description": "The server whose seed it reads. The first by default."},
}
_JOIN = {"type": "object", "properties": _QUERY, "required": ["query"], "additionalProperties": False}
_FOR_EACH = _JOIN | {
    "description": "Makes one task for each row of a query. The rest of the file uses a column as {{row.NAME}}.",
    "properties": {
        **_QUERY,
        "join": {
            "type": "array",
            "items": {"$ref": "#/$defs/Join"},
            "description": "More queries, each joined on the columns that have the same names.",
        },
        "key": {
            "type": "array",
            "items": {"type": "string"},
            "description": "The columns that tell the rows apart, and end each task's id. The first by default.",
        },
        "sample": {"type": "integer", "description": "How many rows to draw. All of them by default."},
    },
}
_VALUE = {"$ref": "#/$defs/Matcher"}
_MATCHER = {
    "description": "A value, or a matcher at any depth of JSON.",
    "properties": {
        "$one_of": {"description": "Any of these values."},
        "$between": {"type": "array", "minItems": 2, "maxItems": 2, "description": "The lowest and the highest."},
        "$contains": {"description": "Text that gives each of these facts."},
        "$any": {"const": True, "description": "Anything, even null."},
        "$is_set": {"const": True, "description": "Anything but null and empty text."},
        "$label": {"type": "string", "description": "A name, such as INVOICE-1, for a value that the server makes up."},
    },
    "additionalProperties": _VALUE,
    "items": _VALUE,
}


@cache
def long_schema() -> dict[str, Any]:
    """Of a task file whose short forms have been spelt out."""
    schema = Task.model_json_schema()
    schema["required"].remove("id")
    definitions = schema["$defs"]
    definitions.update(ForEach=_FOR_EACH, Join=_JOIN)
    schema["properties"]["for_each"] = {"$ref": "#/$defs/ForEach"}
    definitions["Step"]["required"].remove("arguments")
    definitions["Expected"]["properties"]["key"] = {"description": "The row's key, or a mapping of its key columns."}
    definitions["Pick"]["properties"]["key"] = definitions["Expected"]["properties"]["key"]
    del definitions["Expect"]["properties"]["draft"]
    definitions["Expect"]["properties"]["idle_passes"] = {
        "type": "boolean",
        "description": "Says that an agent which does nothing at all is meant to pass.",
    }
    return schema


@cache
def inlined_schema(part: str | None = None) -> dict[str, Any]:
    """`long_schema`, or the named one of its definitions, with no `$ref`."""
    schema = long_schema()
    return inlined({"$ref": f"#/$defs/{part}", "$defs": schema["$defs"]} if part else schema)


@cache
def key_places() -> dict[str, list[str]]:
    """For each key of a task file, where it can stand, outermost first."""
    schema = long_schema()
    short = {"Expected": CHANGES, "Fact": FACT_KINDS}
    places: dict[str, list[str]] = {}
    waiting, seen = [("", "", "at the top level", schema)], set()
    for title, path, place, part in waiting:
        for name in (*part["properties"], *short.get(title, ())):
            places.setdefault(name, []).append(place)
        for name, inner in part["properties"].items():
            below = inner.get("items", inner).get("$ref", "").rpartition("/")[2]
            if below and below not in seen:
                seen.add(below)
                full = f"{path}: {name}".removeprefix(": ")
                where = f"in an item of `{full}`" if "items" in inner else f"under `{full}`"
                waiting.append((below, full, where, schema["$defs"][below]))
    return places


def task_schema() -> dict[str, Any]:
    """The schema of a task file as people type it, short forms included."""
    schema = copy.deepcopy(long_schema())
    definitions = schema["$defs"]
    for name, text in _HELP.items():
        schema["properties"][name]["description"] = text
    definitions["Matcher"] = _MATCHER
    definitions["Expected"]["properties"]["values"]["additionalProperties"] = _VALUE
    definitions["Expected"] = _with_short_forms(definitions["Expected"], "change", "table", CHANGES)
    definitions["Fact"] = _with_short_forms(definitions["Fact"], "kind", "value", FACT_KINDS)
    beside = {name: definitions["Step"]["properties"][name] for name in ("meets", "save")}
    beside["save"]["description"] = _SAVE
    one_call: dict[str, Any] = {"type": "object", "properties": beside, "minProperties": 1, "maxProperties": 3}
    one_call["not"] = {"required": ["tool"]}
    definitions["Step"] = {"anyOf": [definitions["Step"], one_call, {"type": "string"}]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **_as_typed(schema), "title": "Twentyfold task"}


def _with_short_forms(long: dict[str, Any], kind: str, subject: str, kinds: tuple[str, ...]) -> dict[str, Any]:
    rest = {name: inner for name, inner in long["properties"].items() if name not in (kind, subject)}
    short = {
        "type": "object",
        "properties": {**{name: {"type": "string"} for name in kinds}, **rest},
        "additionalProperties": False,
        "oneOf": [{"required": [name]} for name in kinds],
    }
    return {"anyOf": [short, long]}


def _as_typed(node: Any) -> Any:
    """An editor reads `19.90` as a number where we read text, and we take one value for a list of one."""
    if isinstance(node, list):
        return [_as_typed(inner) for inner in node]
    if not isinstance(node, dict):
        return node
    node = {name: _as_typed(inner) for name, inner in node.items() if name not in ("title", "format")}
    if node.get("type") == "string" and "enum" not in node:
        node["type"] = ["string", "number", "boolean"]
    elif node.get("type") == "array" and isinstance(node.get("items", {}).get("type"), list):
        node["type"] = ["array", *node["items"]["type"]]
    return node


def schema_text() -> str:
    """The contents of docs/task.schema.json."""
    return json.dumps(task_schema(), indent=1) + "\n"


if __name__ == "__main__":
    print(schema_text(), end="")
