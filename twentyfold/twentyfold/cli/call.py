"""twentyfold call"""

import json
import sys
from typing import Annotated, Any

from cyclopts import Parameter

from twentyfold.cli.options import print_json
from twentyfold_core.errors import InputError
from twentyfold_core.printable import printable
from twentyfold_proxy.tool_help import tool_help
from twentyfold_proxy.transport.client import request


def call(
    url: Annotated[str, Parameter(help="A session's URL, or a standing address.")],
    tool: Annotated[str | None, Parameter(help="The tool to call. With none, the tools are listed.")] = None,
    arguments: Annotated[
        str, Parameter(help="A JSON object, or - to read one from standard input.", allow_leading_hyphen=True)
    ] = "{}",
    /,
    *,
    json: Annotated[bool, Parameter(help="List the tools as JSON, with their whole schemas.")] = False,
) -> int:
    """List a session's tools, or call one. Exits 1 if the call is refused."""
    given = _read(sys.stdin.read() if arguments == "-" else arguments)
    if tool is not None:
        result = request(url, "tools/call", name=tool, arguments=given)
        print(printable("\n".join(part.get("text", "") for part in result["content"])))
        return int(result.get("isError", False))
    tools = request(url, "tools/list")["tools"]
    if json:
        print_json(tools)
    else:
        print(printable("\n\n".join(tool_help(t["name"], t.get("description", ""), t["inputSchema"]) for t in tools)))
    return 0


def _read(text: str) -> dict[str, Any]:
    try:
        arguments = json.loads(text)
        json.dumps(arguments, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise InputError(f"The arguments are not valid JSON: {error}.") from None
    if not isinstance(arguments, dict):
        raise InputError('The arguments must be a JSON object, such as {"message": "Hello"}.')
    return arguments
