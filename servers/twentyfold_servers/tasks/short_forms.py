"""The short ways to write a step, an effect and a fact, spelt out in the stored form."""

from collections.abc import Collection
from typing import Any

from twentyfold_core.journal import ASK_USER, FINISH_TASK
from twentyfold_core.rules import Column, ColumnType
from twentyfold_core.task import Expected, Fact
from twentyfold_servers.files.cells import known_as, named, read_value
from twentyfold_servers.files.documents import Fields, FileValueError, Text, is_null, within
from twentyfold_servers.tasks.schema import CHANGES, FACT_KINDS

_READ_AS: dict[str, ColumnType] = {"amount": "money", "number": "decimal", "date": "date", "time": "time"}


def spelt_out(node: Any) -> Any:
    """A task, or the part of one that holds endings and replies."""
    if not isinstance(node, dict):
        return node
    each = {"reference": _step, "effects": _effect, "tell": long_fact, "never": long_fact, "alternatives": spelt_out}
    each |= {"careless": spelt_out, "steps": _step, "requests": spelt_out}
    fields = _like(node, {})
    for name, value in node.items():
        if known_as(name, ("expect", "reply")):
            value = spelt_out(value)
        elif (found := known_as(name, each)) and not is_null(value):
            value = [each[found](item) for item in (value if isinstance(value, list) else [value])]
        fields[name] = value
    return fields


def _like(node: Any, content: dict[str, Any]) -> Fields:
    fields = Fields(content)
    fields.line = getattr(node, "line", 0)
    return fields


def _step(node: Any) -> Any:
    if isinstance(node, str):
        return _like(node, {"tool": node})
    if not isinstance(node, dict) or any(known_as(name, ("tool",)) for name in node):
        return node
    # A tool may itself be named `save`.
    names_another = any(not known_as(name, ("meets", "save")) for name in node)
    beside = ("meets", "save") if names_another else ("meets",)
    rest = {name: value for name, value in node.items() if known_as(name, beside)}
    if len(node) - len(rest) != 1:
        raise FileValueError("a step is `TOOL: {ARGUMENTS}`. Indent the arguments further than the tool's name.", node)
    ((tool, arguments),) = ((name, value) for name, value in node.items() if name not in rest)
    if known_as(tool, (ASK_USER, FINISH_TASK)) and isinstance(arguments, str):
        arguments = _like(arguments, {"message": arguments})
    return _like(node, {"tool": tool, "arguments": arguments, **rest})


def _long(node: Any, kind: str, subject: str, kinds: Collection[str], keys: Collection[str], example: str) -> Any:
    fields = named("key", node, [*kinds, *keys]) if isinstance(node, dict) else {}
    short = [name for name in kinds if name in fields]
    if kind in fields and not short:
        return node
    if len(short) != 1 or kind in fields or subject in fields:
        raise FileValueError(f"give exactly one of {', '.join(kinds)} here, as in `{example}`.", node)
    given = fields.pop(short[0])
    return _like(node, {kind: Text(short[0], getattr(node, "line", 0)), subject: given, **fields})


def _effect(node: Any) -> Any:
    return _long(node, "change", "table", CHANGES, Expected.model_fields, "insert: TABLE")


def long_fact(node: Any) -> Any:
    """`amount: 19.90` as `{kind: amount, value: 19.90}`."""
    return _long(node, "kind", "value", FACT_KINDS, Fact.model_fields, "amount: 19.90")


def read_fact(fact: Fields) -> Fields:
    """With its value and rivals in the one spelling that the grader reads."""

    def read(value: Text) -> str:
        with within(fact["kind"], value):
            if not value.strip():
                raise ValueError("the value is empty.")
            text = str(read_value(value, Column(type=_READ_AS.get(fact["kind"], "text"))))
        return text[:5] if fact["kind"] == "time" else text

    value, rivals = read(fact["value"]), [read(rival) for rival in fact.get("rivals", ())]
    if value in rivals:
        raise FileValueError(f"{value} is its own rival, so no reply could pass.", fact)
    return _like(fact, {**fact, "value": value, "rivals": rivals})
