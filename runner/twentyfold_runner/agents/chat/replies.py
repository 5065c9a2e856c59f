"""Finding the reply in a service's response, be it whole or streamed."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import httpx2

from twentyfold_runner.agents.chat.template import STREAM_TYPES, Template

_STREAMS = {
    "text/event-stream": "sse",
    **dict.fromkeys(("application/x-ndjson", "application/ndjson", "application/jsonl"), "ndjson"),
    **dict.fromkeys(("application/x-jsonlines", "application/jsonlines"), "ndjson"),
}
_END_OF_STREAM = "[DONE]"


@dataclass(frozen=True)
class Received:
    """What a response holds."""

    reply: str | None
    """None if the response has the wrong shape."""
    kept: dict[str, Any]
    """What it hands out for the next request."""
    error: Any
    """The service's own report that it failed, if it made one."""
    is_blank: bool
    """Whether a missing reply was a null in the reply's place, or a stream that held no text."""


def read_response(template: Template, content_type: str, body: bytes) -> Received:
    """Apply the template's expressions to the body, or to each event of a stream."""
    media_type = content_type.partition(";")[0].strip().lower()
    stream = template.stream or _STREAMS.get(media_type)
    headers = {"content-type": STREAM_TYPES[stream] if stream else content_type}
    response = httpx2.Response(200, headers=headers, content=body, request=httpx2.Request("POST", ""))
    text = response.text.removeprefix("\ufeff")
    if stream == "sse":
        events = [(event.event, event.data) for event in httpx2.EventSource(response, max_event_size=None)]
    else:
        events = [("", line) for line in text.split("\n") if line.strip()] if stream else [("", text)]
    # Flask calls any text HTML. A real page, as from a login or the wrong route, is no reply.
    is_page = media_type == "text/html" and text.lstrip().startswith("<")
    may_be_plain = template.takes_plain_text and stream != "ndjson" and not is_page
    pieces: list[str | None] = []
    kept: dict[str, Any] = {}
    error = None
    for name, data in events:
        if stream and data.strip() == _END_OF_STREAM:
            continue
        value = parsed(data)
        error = error or (template.error and template.error.find(value)) or (name == "error" and (data or name))
        found = {key: expression.find(value) for key, expression in template.kept.items()}
        kept |= {key: handed_out for key, handed_out in found.items() if handed_out is not None}
        if stream == "sse" and name != (template.event or name):
            continue
        if may_be_plain and not isinstance(value, dict | list) and name in ("", template.event or "message"):
            pieces.append(_plain(data, value, is_json=media_type.endswith("json")))
        else:
            pieces.append(_text(template.reply.find(value)))
    said = [piece for piece in pieces if piece is not None]
    reply = None if not said else "".join(said) if template.joins_pieces else said[-1]
    is_blank = reply is None and (bool(stream) or template.reply.find(parsed(text, _null_as_empty)) == "")
    return Received(reply, kept, error, is_blank)


def parsed(data: str | bytes, object_hook: Callable[[dict[str, Any]], Any] | None = None) -> Any:
    """The JSON value, or None if it is not JSON."""
    try:
        return json.loads(data, object_hook=object_hook)
    except (ValueError, RecursionError):
        return None


def _null_as_empty(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: "" if value is None else value for name, value in fields.items()}


def _plain(data: str, value: Any, *, is_json: bool) -> str | None:
    return value if isinstance(value, str) else None if is_json else data


def _text(found: Any) -> str | None:
    """Several texts, as from a bot that answers in several bubbles, are one reply."""
    if isinstance(found, list) and found and all(isinstance(one, str) for one in found):
        return "\n".join(found)
    return found if isinstance(found, str) else None
