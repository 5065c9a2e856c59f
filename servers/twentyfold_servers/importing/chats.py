"""Logged conversations, from the messages of OpenAI's two APIs, of Anthropic's, and of OpenTelemetry's GenAI spans."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from twentyfold_core.printable import storable
from twentyfold_core.session import Call
from twentyfold_core.values import as_json
from twentyfold_servers.files.documents import MAX_DEPTH

_SPEAKERS: dict[str, Literal["user", "agent"]] = {"user": "user", "assistant": "agent"}
_OTHER_ROLES = ("", "system", "developer", "tool", "function")
_TEXTS = ("text", "input_text", "output_text", "refusal")
_CALLS = ("function", "function_call", "tool_use", "tool_call", "mcp_call", "mcp_tool_use")
_RESULTS = ("function_call_output", "tool_result", "tool_call_response", "mcp_tool_result")
_MEDIA = ("image", "image_url", "input_image", "input_audio", "file", "input_file", "document", "blob", "uri")
_TIMES = ("timestamp", "started_at", "created_at", "created", "time")


class BadLogError(Exception):
    """Why a line of a log, or a conversation in it, cannot be read."""


@dataclass(frozen=True)
class Said:
    """One message between the user and the agent."""

    speaker: Literal["user", "agent"]
    text: str


@dataclass(frozen=True)
class LoggedChat:
    """One logged conversation. Each of its calls has the result that the agent was given."""

    place: str
    """Where the log has it, such as `line 7`."""
    entries: list[Said | Call]
    began: datetime | None = None


def chat_in(record: Any, place: str) -> LoggedChat:
    """The conversation in one line: a list of messages, or an object that holds them. Raises BadLogError."""
    if isinstance(record, list):
        return LoggedChat(place, entries_of(record))
    if not isinstance(record, dict):
        raise BadLogError("a line holds one conversation, as an object or as a list of messages.")
    request, response = (_object(record.get(side)) or record for side in ("request", "response"))
    asked = request.get("messages", request.get("input"))
    if not isinstance(asked, list | str):
        raise BadLogError("it has no list of `messages` or `input`, and no `resourceSpans`.")
    messages = [{"role": "user", "content": asked}] if isinstance(asked, str) else list(asked)
    if isinstance(response.get("output"), list):
        messages += response["output"]
    elif isinstance(response.get("choices"), list):
        messages += [_object(choice).get("message") for choice in response["choices"][:1]]
    elif "role" in response:
        messages.append(response)
    stamps = (holder[name] for holder in (record, response) for name in _TIMES if holder.get(name))
    return LoggedChat(place, entries_of(messages), moment_of(next(stamps, None)))


def moment_of(stamp: Any) -> datetime | None:
    """An ISO time, or one counted from 1970 in seconds or a fraction of them, as a time in UTC with no zone."""
    if stamp is None:
        return None
    try:
        if isinstance(stamp, str) and not stamp.replace(".", "", 1).isdecimal():
            moment = datetime.fromisoformat(stamp)
        else:
            seconds = float(stamp)
            unit = next((unit for unit in (1, 10**3, 10**6) if seconds / unit < 1e11), 10**9)
            moment = datetime.fromtimestamp(seconds / unit, UTC)
        if not 1970 < moment.year < 3000:
            raise BadLogError(f"its time, {str(stamp)[:40]!r}, is in the year {moment.year}.")
        return (moment.astimezone(UTC) if moment.tzinfo else moment).replace(tzinfo=None, microsecond=0)
    except (TypeError, ValueError, OverflowError, OSError):
        raise BadLogError(f"its time, {str(stamp)[:40]!r}, is neither in ISO form nor in seconds since 1970.") from None


def entries_of(messages: list[Any]) -> list[Said | Call]:
    """What was said and called, in order. Prompts and reasoning are left out. Raises BadLogError."""
    entries: list[Said | Call] = []
    waiting: list[tuple[Any, int]] = []
    for number, message in enumerate(_cleaned(messages), 1):
        if not isinstance(message, dict) or not (message.get("role") or message.get("type")):
            raise BadLogError(f"message {number} is not an object with a `role` or a `type`.")
        role = str(message.get("role") or "")
        if role not in (*_SPEAKERS, *_OTHER_ROLES):
            raise BadLogError(f"message {number} has the role {role[:40]!r}, which none of the formats has.")
        speaker = _SPEAKERS.get(role)
        parts, before = list(_parts(message)), len(entries)
        for part in parts:
            kind = part.get("type")
            if kind in _CALLS:
                waiting.append((_call_id(part), len(entries)))
                entries.append(_call(part, number))
            if kind in _RESULTS or kind == "mcp_call":
                # Some logs have no ids, and give the results in the order of the calls.
                asked = next((one for one in waiting if _call_id(part) in (one[0], None)), None)
                if asked is None:
                    raise BadLogError(f"message {number} is the result of a call that the log does not have.")
                waiting.remove(asked)
                entries[asked[1]] = _answered(entries[asked[1]], part)
            elif kind in _MEDIA and speaker == "user":
                raise BadLogError(
                    f"in message {number} the user sends an image, a sound or a file. A task has only text."
                )
            elif kind in _TEXTS and speaker:
                text = _first(part, "text", "content", "refusal")
                # An export may have made a number of an answer such as 2002.
                if isinstance(text, str | int | float) and str(text).strip():
                    entries.append(Said(speaker, str(text).strip()))
        if speaker == "user" and len(entries) == before and not any(part.get("type") in _RESULTS for part in parts):
            # It may have been the request, without which no agent could do the task.
            raise BadLogError(f"message {number}, which is the user's, has no text.")
    if waiting:
        raise BadLogError("it is cut off: a call has no result.")
    return entries


def _parts(message: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Every format as a row of typed parts, which is how Anthropic's and OpenTelemetry's have it."""
    content = message.get("parts", message.get("content"))
    if not message.get("role"):
        yield message
    elif message["role"] in ("tool", "function") and "parts" not in message:
        yield {"type": "tool_result", "content": content, "id": message.get("tool_call_id")}
    else:
        given = content if isinstance(content, list) else [content]
        parts = [part if isinstance(part, dict) else {"type": "text", "text": part} for part in given]
        # An instrumentation may list a message's calls before its text, which was written before they ran.
        yield from sorted(parts, key=lambda part: part.get("type") == "tool_call")
        calls = message.get("tool_calls") or message.get("function_call") or []
        for call in map(_object, calls if isinstance(calls, list) else [calls]):
            yield {**call, **_object(call.get("function")), "type": "function"}


def _call(part: dict[str, Any], number: int) -> Call:
    if not isinstance(part.get("name"), str):
        raise BadLogError(f"message {number} has a call with no `name`.")
    return Call(number=number, tool=part["name"], arguments=_cleaned(as_json(_first(part, "arguments", "input") or {})))


def _answered(call: Said | Call, part: dict[str, Any]) -> Call:
    assert isinstance(call, Call)
    failed = bool(part.get("is_error") or part.get("error"))
    result = as_json(_first(part, "content", "output", "response", "result", "error"))
    if isinstance(result, dict) and _texts_of(result.get("content")):
        # MCP's whole result, as some clients hand it to the model.
        failed, result = failed or bool(result.get("isError")), result["content"]
    if texts := _texts_of([result] if isinstance(result, dict) else result):
        values = [*map(as_json, texts)]
        result = "\n".join(texts) if values == texts else values[0] if len(values) == 1 else values
    return call.model_copy(update={"result": _cleaned(result), "error": "refusal" if failed else None})


def _texts_of(blocks: Any) -> list[str]:
    """The texts of a list of text blocks. Empty for anything else."""
    given = [*map(_object, blocks)] if isinstance(blocks, list) else []
    are_texts = all(block.get("type") in _TEXTS and isinstance(block.get("text"), str) for block in given)
    return [block["text"] for block in given] if are_texts else []


def _call_id(part: dict[str, Any]) -> Any:
    return _first(part, "call_id", "tool_use_id", "id")


def _first(part: dict[str, Any], *names: str) -> Any:
    return next((part[name] for name in names if part.get(name) is not None), None)


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _cleaned(value: Any, depth: int = 0) -> Any:
    """The value with only characters that can be stored."""
    if depth > MAX_DEPTH:
        raise BadLogError(f"values are nested deeper than the limit of {MAX_DEPTH} levels.")
    if isinstance(value, dict):
        return {storable(name): _cleaned(inner, depth + 1) for name, inner in value.items()}
    if isinstance(value, list):
        return [_cleaned(inner, depth + 1) for inner in value]
    return storable(value) if isinstance(value, str) else value
