"""Whose fault a failed request is: the model's, the provider's, or that of whoever set the run up."""

import re
from typing import Any

from twentyfold_core.errors import TwentyfoldError
from twentyfold_core.redaction import redacted
from twentyfold_core.session import StopReason
from twentyfold_runner.errors import AgentStopped, ProviderError, SetupError

_STOP_BY_CODE: dict[str, StopReason] = {
    "context_length_exceeded": "context_overflow",
    "exceed_context_size_error": "context_overflow",
    "request_too_large": "context_overflow",
    "string_above_max_length": "context_overflow",
    "content_filter": "content_refusal",
    "content_policy_violation": "content_refusal",
    "invalid_prompt": "content_refusal",
    "tool_use_failed": "broken_output",
}
# Anthropic, vLLM, Ollama and llama.cpp give these causes no code of their own.
_STOP_BY_WORDS: dict[StopReason, re.Pattern[str]] = {
    "context_overflow": re.compile(
        r"prompt is too long|maximum context length|exceeds? .{0,40}context (size|limit|win)"
    ),
    "content_refusal": re.compile(r"content (filtering|management) policy"),
    "broken_output": re.compile(r"(failed to parse|error parsing) (tool call|input at pos)"),
}
_OUT_OF_CREDIT = re.compile(r"insufficient_quota|spend_limit_reached|credit balance is too low")
_ADVICE = {
    401: "Check the key.",
    402: "Check the account.",
    403: "Check the key.",
    404: "Check the model and base URL.",
}


def blame(who: str, status: int | None, body: Any, *, has_answered: bool) -> TwentyfoldError:
    """What to raise for a request that failed after the SDK's retries. `status` is None if nothing answered."""
    detail = body.get("error", body) if isinstance(body, dict) else body
    fields = detail if isinstance(detail, dict) else {"message": detail}
    said = " ".join(redacted(str(fields.get("message") or body)).split())[:400].rstrip(".")
    if status is None:
        if has_answered:
            return ProviderError(f"{who} did not answer: {said}.")
        return SetupError(f"Cannot reach {who}: {said}. Check the base URL, and that the server is up.")
    message = f"{who} answered {status}: {said}."
    if status in _ADVICE:
        return SetupError(f"{message} {_ADVICE[status]}")
    if _OUT_OF_CREDIT.search(str(body)):
        return SetupError(f"{message} {_ADVICE[402]}")
    if status != 429 and (stop := _stop(status, fields, said.lower())):
        return AgentStopped(stop, message)
    if 300 <= status < 500 and status not in (408, 409, 429) and not has_answered:
        return SetupError(f"{message} Check the model, the base URL and --model-options.")
    return ProviderError(message)


def _stop(status: int, fields: dict[str, Any], said: str) -> StopReason | None:
    if status == 413:
        return "context_overflow"
    by_code = (_STOP_BY_CODE.get(str(fields.get(name))) for name in ("code", "type"))
    by_words = (stop for stop, words in _STOP_BY_WORDS.items() if words.search(said))
    return next(filter(None, by_code), None) or next(by_words, None)
