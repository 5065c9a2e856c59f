"""A call written out in a message, as `name({"argument": "value"})`. It is how a script has the user use a tool."""

import json
import re
from collections.abc import Collection, Iterator

from twentyfold_core.base import Row

_CALL = re.compile(r"\b(\w+)\((?=\{)")


def spelt_out(tool: str, arguments: Row) -> str:
    """A message that asks for this call."""
    return f"Please run {tool}({json.dumps(arguments, ensure_ascii=False)})."


def calls_spelt_out(message: str, tools: Collection[str]) -> Iterator[tuple[str, Row]]:
    """Each call of one of these tools that the message writes out, up to the first whose JSON is broken."""
    decoder, position = json.JSONDecoder(), 0
    while tools and (found := _CALL.search(message, position)):
        try:
            arguments, position = decoder.raw_decode(message, found.end())
        except (ValueError, RecursionError):
            return
        if found[1] in tools:
            yield found[1], arguments
