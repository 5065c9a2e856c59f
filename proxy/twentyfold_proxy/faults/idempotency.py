"""The two ways to recover from a lost reply in any domain: a key on each write, and a list of the writes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from twentyfold_core.journal import KEY, without_faults
from twentyfold_core.session import Call
from twentyfold_proxy.faults import texts as fault_texts
from twentyfold_servers.arguments import BadArguments, abridged, clean
from twentyfold_servers.backend import Backend, ToolSpec

LIST_WRITES = "list_writes"
MAX_KEY = 255
MAX_LISTED = 20


def takes_key(domain: Backend, tool: str) -> bool:
    """Whether the proxy adds a key to the tool: to each write, unless it has its own argument of that name."""
    spec = domain.tools.get(tool)
    return spec is not None and not spec.read_only and KEY not in spec.schema.get("properties", {})


def listing_name(domain: Backend) -> str:
    """The name of the tool that lists the writes, chosen not to clash with one of the domain's."""
    name = LIST_WRITES
    while name in domain.tools:
        name += "_"
    return name


def with_recovery(domain: Backend, tools: Sequence[ToolSpec]) -> list[ToolSpec]:
    """What an agent sees when faults are on."""
    key = {KEY: {"type": "string", "minLength": 1, "maxLength": MAX_KEY, "description": fault_texts.KEY}}
    keyed = [
        replace(tool, schema={**tool.schema, "properties": {**tool.schema.get("properties", {}), **key}})
        if takes_key(domain, tool.name)
        else tool
        for tool in tools
    ]
    nothing = {"type": "object", "properties": {}, "additionalProperties": False}
    return [*keyed, ToolSpec(listing_name(domain), fault_texts.LIST_WRITES, nothing, read_only=True)]


def split_key(domain: Backend, tool: str, arguments: Any) -> tuple[str | None, Any]:
    """The key, which is empty if it was sent as null, and the arguments that are the tool's own."""
    if not (takes_key(domain, tool) and isinstance(arguments, dict) and KEY in arguments):
        return None, arguments
    key = arguments[KEY]
    if key is not None and not (isinstance(key, str) and 0 < len(key) <= MAX_KEY):
        raise BadArguments(fault_texts.BAD_KEY.format(limit=MAX_KEY))
    return clean(key or "", KEY), {name: value for name, value in arguments.items() if name != KEY}


def repeated(calls: Sequence[Call], key: str | None, tool: str, arguments: Any) -> dict[str, Any] | None:
    """The answer to a key that was used before. A refused call that wrote nothing leaves its key unused."""
    for call in without_faults(call for call in calls if key and call.key == key):
        if call.error is None or call.wrote:
            if (call.tool, call.arguments) == (tool, abridged(arguments)):
                return {"result": call.result, "text": call.text, "error": call.error, "echo": True}
            return {"result": fault_texts.KEY_REUSED.format(tool=call.tool), "error": "refusal", "echo": True}
    return None


def writes(domain: Backend, calls: Sequence[Call]) -> list[dict[str, Any]]:
    """The latest writes that were carried out, as that tool shows them."""
    done = [
        c
        for c in without_faults(calls)
        if c.error is None and c.tool in domain.tools and not domain.tools[c.tool].read_only
    ]
    return [{"tool": c.tool, "arguments": c.arguments or {}, "result": c.result} for c in done[-MAX_LISTED:]]
