"""One request to a session's URL.

A shell agent starts a process for every call, and importing the SDK's client takes a second. In the stateless protocol
revision a request is a single POST, so this sends it with the standard library.
"""

import base64
import json
import re
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import SplitResult, urlsplit

from twentyfold_core.errors import InputError

_PROTOCOL = "2026-07-28"
_ENVELOPE = {"io.modelcontextprotocol/protocolVersion": _PROTOCOL, "io.modelcontextprotocol/clientCapabilities": {}}
_CONNECT_SECONDS = 10


def request(url: str, method: str, **params: Any) -> dict[str, Any]:
    """The result. Raises InputError if the URL is wrong or nothing answers there."""
    parts = session_url(url)
    headers = {
        "Accept": "application/json, text/event-stream",
        "Content-Type": "application/json",
        "MCP-Protocol-Version": _PROTOCOL,
        "Mcp-Method": method,
    }
    if (name := params.get("name")) is not None:
        encoded = base64.b64encode(name.encode(errors="replace")).decode()
        headers["Mcp-Name"] = name if re.fullmatch(r"[\w.-]+", name, re.ASCII) else f"=?base64?{encoded}?="
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": {**params, "_meta": _ENVELOPE}})
    kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
    connection = kind(parts.netloc, timeout=_CONNECT_SECONDS)
    try:
        connection.connect()
        # A reply may wait on a model that plays the user.
        connection.sock.settimeout(None)
        connection.request("POST", parts.path, body.encode(), headers)
        response = connection.getresponse()
        text = response.read().decode(errors="replace")
    except (OSError, HTTPException, UnicodeError) as error:
        raise InputError(f"Cannot reach {url} ({error}). Is `twentyfold serve` running?") from None
    finally:
        connection.close()
    try:
        return dict(json.loads(text)["result"])
    except (ValueError, LookupError, TypeError):
        hint = "" if parts.path.strip("/") else ". Use the URL that ends in /mcp."
        raise InputError(f"{url} answered {response.status} {text[:300]}{hint}") from None


def session_url(url: str) -> SplitResult:
    """The URL's parts. Raises InputError if it cannot be a session's."""
    try:
        parts = urlsplit(url)
        plain = re.fullmatch(r"[!-~]+", url) and "@" not in parts.netloc
        if plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts
    except ValueError:
        pass
    raise InputError(f"{url!r} is not a session's URL, which looks like http://127.0.0.1:8720/s/TOKEN/mcp.")
