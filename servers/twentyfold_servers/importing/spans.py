"""Conversations from OpenTelemetry's GenAI spans, in OTLP's JSON encoding.

A model is sent the whole history each time, so a conversation is the span that no later one continues.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from twentyfold_core.base import digest
from twentyfold_core.values import as_json
from twentyfold_servers.importing.chats import BadLogError, LoggedChat, entries_of, moment_of

_INPUT, _OUTPUT = "gen_ai.input.messages", "gen_ai.output.messages"
_INFERENCE = ("chat", "generate_content", "text_completion")
_NO_MESSAGES = (
    f"a GenAI span has no {_INPUT}. Instrumentations leave messages out unless asked: for OpenTelemetry's own, set "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only and "
    "OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental."
)


@dataclass
class Span:
    """One request to a model."""

    place: str
    conversation: Any
    """Its `gen_ai.conversation.id`, if it has one."""
    started: int
    """In nanoseconds since 1970."""
    messages: list[Any]
    """Those sent, and then the reply."""
    sent: int


def spans_in(export: dict[str, Any], place: str) -> Iterator[Span | BadLogError]:
    """The requests to models in one export. Raises BadLogError."""
    try:
        scopes = (scope for resource in export["resourceSpans"] for scope in resource.get("scopeSpans", ()))
        for span in (span for scope in scopes for span in scope.get("spans", ())):
            attributes = _mapping(span.get("attributes", ()))
            if attributes.get("gen_ai.operation.name") not in _INFERENCE:
                continue
            sent, replies = as_json(attributes.get(_INPUT)), as_json(attributes.get(_OUTPUT)) or []
            if sent is None:
                yield BadLogError(_NO_MESSAGES)
            elif not isinstance(sent, list) or not isinstance(replies, list):
                yield BadLogError("a span's messages are not a JSON list. A limit on attributes may have cut them.")
            else:
                where, started = f"{place}, span {span.get('spanId')}", int(span.get("startTimeUnixNano", 0))
                yield Span(where, attributes.get("gen_ai.conversation.id"), started, sent + replies[:1], len(sent))
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        raise BadLogError("its `resourceSpans` are not laid out as OTLP's JSON encoding has them.") from None


def _mapping(pairs: Any) -> dict[str, Any]:
    return {pair["key"]: _value(pair.get("value", {})) for pair in pairs}


def _value(typed: dict[str, Any]) -> Any:
    if "kvlistValue" in typed:
        return _mapping(typed["kvlistValue"].get("values", ()))
    if "arrayValue" in typed:
        return [*map(_value, typed["arrayValue"].get("values", ()))]
    return int(typed["intValue"]) if "intValue" in typed else next(iter(typed.values()), None)


def chats_of(spans: Sequence[Span]) -> Iterator[LoggedChat | tuple[str, BadLogError]]:
    """Each conversation, or the place of one that cannot be read, and why."""
    histories = [_histories(span) for span in spans]
    continued = {history for own in histories for history in own[:-1]}
    began: dict[str, int] = {}
    for span, own in zip(spans, histories, strict=True):
        sent = own[span.sent]
        began[sent] = max(began.get(sent, 0), span.started)
    for span, own in zip(spans, histories, strict=True):
        # A request that was retried or failed is continued too, though its own reply was never used.
        if own[-1] in continued or span.started < began[own[span.sent]]:
            continue
        try:
            yield LoggedChat(span.place, entries_of(span.messages), moment_of(span.started // 10**9 or None))
        except BadLogError as error:
            yield span.place, error


def _histories(span: Span) -> list[str]:
    """A hash of the first n messages, for each n from 0. Prompts are left out, since they may hold the time."""
    hashes = [digest(span.conversation)]
    for message in span.messages:
        role, parts = (message.get("role"), message.get("parts")) if isinstance(message, dict) else (None, None)
        # A reply may be spelt another way when it is sent back, so only texts and the ids of calls are compared.
        shown = [part for part in parts if isinstance(part, dict)] if isinstance(parts, list) else []
        gist = [ascii(part.get("id") or part.get("content")) for part in shown if part.get("type") != "reasoning"]
        gist = sorted(one for one in gist if one not in ("None", "''"))
        hashes.append(digest(hashes[-1], [] if role in ("system", "developer") else gist))
    return hashes
