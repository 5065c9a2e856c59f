"""The server's tools and results, as the proxy serves them."""

import json
import re
from typing import Any, NamedTuple

from twentyfold_core.journal import SESSION_TOOLS
from twentyfold_core.printable import storable
from twentyfold_core.session import Change
from twentyfold_servers.backend import Outcome, ToolSpec
from twentyfold_servers.files.cells import resolve
from twentyfold_servers.files.documents import FileValueError, exact_number
from twentyfold_servers.json_schemas import inlined
from twentyfold_servers.outside.database.raw import from_json, raw_of
from twentyfold_servers.outside.resources import Resources
from twentyfold_servers.outside.server.instances import Server
from twentyfold_servers.outside.server.transports import Message
from twentyfold_servers.outside.settings import Settings

_MAX_PAGES = 100
_INVALID_PARAMS = -32602


class Offer(NamedTuple):
    """A tool under the name that its server knows it by, and that server."""

    server: Settings
    spec: ToolSpec


def list_tools(server: Server, location: str, resources: Resources) -> dict[str, ToolSpec]:
    """The tools to serve, as its settings choose them. `location` is its copy's. Raises FileValueError or DomainBug."""
    listed: list[Any] = []
    cursor: Message = {}
    for _ in range(_MAX_PAGES):
        reply = _sanitized(server.request("tools/list", **cursor), resources)
        if "error" in reply:
            raise FileValueError(f"the server would not list its tools: {reply['error'].get('message')}")
        # Some servers name their database or a service in a description, which would then differ for each process.
        text = json.dumps(reply["result"]).replace(
            json.dumps(resources.passwords.hide_in_result(location))[1:-1], "DATABASE"
        )
        for service, url in server.addresses.items():
            text = text.replace(url, f"http://{service}")
        page = json.loads(re.sub(r"twentyfold_[0-9a-f]{16}_\w+", "DATABASE", text))
        listed += page.get("tools") or []
        if not (cursor := {"cursor": page["nextCursor"]} if page.get("nextCursor") else {}):
            break
    offered = {tool["name"]: tool for tool in listed if isinstance(tool, dict) and isinstance(tool.get("name"), str)}
    if not offered:
        raise FileValueError("the server has no tools.", *server.settings.command)
    chosen = [resolve("tool", name, offered) for name in server.settings.tools] or [*offered]
    if taken := [name for name in chosen if name in SESSION_TOOLS]:
        raise FileValueError(
            f"every session has a tool named {taken[0]}, and so has the server. List its others under `tools`."
        )
    reads = {resolve("tool", name, offered) for name in server.settings.read_only}
    return {
        name: ToolSpec(
            name,
            offered[name].get("description") or "",
            {"type": "object", "properties": {}, **inlined(offered[name].get("inputSchema") or {})},
            name in reads or _hints(offered[name]).get("readOnlyHint") is True,
            _hints(offered[name]),
        )
        for name in chosen
    }


def _hints(tool: dict[str, Any]) -> dict[str, bool | str]:
    """The server's own annotations, but for any of the wrong type, which would break a client's whole listing."""
    given = tool.get("annotations")
    return {
        name: value
        for name, value in (given.items() if isinstance(given, dict) else ())
        if (name == "title" and isinstance(value, str)) or (name.endswith("Hint") and isinstance(value, bool))
    }


def outcome_of(reply: Message, tool: Offer, resources: Resources, changes: list[Change]) -> Outcome:
    """The outcome of a call, from its reply. An error keeps its changes: an outside server need not roll back."""
    reply = _sanitized(reply, resources)
    if error := reply.get("error"):
        said = str(error.get("message") or "The call failed.")
        return Outcome(said, "arguments" if error.get("code") == _INVALID_PARAMS else "refusal", changes=changes)
    result = reply.get("result", {})
    blocks = [_text(block) for block in result.get("content") or () if isinstance(block, dict)]
    text, structured = "\n".join(blocks), result.get("structuredContent")
    if result.get("isError") or text.startswith(tool.server.error_prefixes):
        return Outcome(text or json.dumps(structured), "refusal", changes=changes)
    values = [_value(block) for block in blocks]
    value = values[0] if len(values) == 1 else values if any(not isinstance(one, str) for one in values) else text
    written = None if isinstance(value, str) else _as_written(blocks, values)
    if structured is not None:
        # The SDKs wrap what is not an object, and repeat it as text.
        wrapped = isinstance(structured, dict) and structured.keys() == {"result"}
        inner = structured["result"] if wrapped else structured
        # A tool that returns its JSON as a string has fields all the same.
        inner = value if inner == text else inner
        repeats = not text or inner in (value, values, text) or structured == value or json.dumps(inner) == text
        whole = inner if repeats else {"text": text, "structured": structured}
        value, written = whole, written if whole == value else None
    is_nothing = value in (None, "", "null", "None", [], {})
    return Outcome(value, empty=tool.spec.read_only and is_nothing, changes=changes, text=written)


def _as_written(blocks: list[str], values: list[Any]) -> str:
    """The blocks as one JSON text in the server's own spelling, in which 19.90 is not 19.9."""
    pairs = zip(blocks, values, strict=True)
    pieces = [json.dumps(block, ensure_ascii=False) if isinstance(value, str) else block for block, value in pairs]
    return pieces[0] if len(pieces) == 1 else f"[{','.join(pieces)}]"


def _text(block: Message) -> str:
    inner = block.get("resource") if isinstance(block.get("resource"), dict) else block
    assert inner is not None
    return str(inner.get("text", inner.get("uri", f"[{block.get('type')} left out]")))


def _value(text: str) -> Any:
    """Text that is a JSON object or list is kept as one, so that the ids in it can be followed."""
    is_json = text.lstrip()[:1] in ("{", "[") and raw_of(from_json(text)) is None
    return json.loads(text, parse_float=exact_number) if is_json else text


def _sanitized(value: Any, resources: Resources, depth: int = 0) -> Any:
    """A reply without passwords, characters that cannot be stored, or nesting deeper than 64."""
    if isinstance(value, str):
        return storable(resources.passwords.hide_in_result(value))
    if isinstance(value, dict | list) and depth > 64:
        return "..."
    if isinstance(value, dict):
        return {_sanitized(name, resources): _sanitized(inner, resources, depth + 1) for name, inner in value.items()}
    return [_sanitized(inner, resources, depth + 1) for inner in value] if isinstance(value, list) else value
