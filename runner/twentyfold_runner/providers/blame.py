"""What a provider's errors and finish reasons mean, and so whose fault they are.

The tables here are the only place that knows any provider's codes or words. tests/support/provider_cases.py has a case
for what each provider sends, with its source.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any

from twentyfold_core.errors import TwentyfoldError
from twentyfold_core.redaction import redacted
from twentyfold_core.session import StopReason
from twentyfold_runner.errors import AgentStopped, ProviderError, SetupError, UnknownReply


class Why(Enum):
    """Why a request ended as it did, in terms that are the same for every provider."""

    COMPLETE = auto()
    PAUSED = auto()
    CUT = auto()
    OVERFLOW = auto()
    REFUSAL = auto()
    BROKEN_OUTPUT = auto()
    OUTAGE = auto()
    KEY = auto()
    ACCOUNT = auto()
    NOT_FOUND = auto()
    NO_TOOLS = auto()
    UNKNOWN = auto()


def _by_name(names: dict[Why, str]) -> dict[str, Why]:
    return {name: cause for cause, listed in names.items() for name in listed.split()}


_BY_FINISH_REASON = _by_name(
    {
        Why.COMPLETE: "stop tool_calls function_call completed end_turn tool_use stop_sequence eos eos_token",
        Why.PAUSED: "pause_turn",
        Why.CUT: "length max_tokens max_output_tokens",
        Why.OVERFLOW: "model_length model_context_window_exceeded",
        Why.REFUSAL: "content_filter refusal safety recitation blocklist prohibited_content spii",
        Why.BROKEN_OUTPUT: "function_call_filter malformed_function_call schema_enforcement_failed repetition",
        Why.OUTAGE: "error insufficient_system_resource abort aborted",
    }
)

# A name matches in any field that `_codes` reads; FIELD=NAME matches in that field alone.
_BY_CODE = _by_name(
    {
        Why.OVERFLOW: """context_length_exceeded string_above_max_length exceed_context_size_error request_too_large
            string_too_long param=input_tokens param=input_text""",
        # In OpenRouter's `error_type`, invalid_prompt means a malformed message.
        Why.REFUSAL: """content_filter content_policy_violation code=invalid_prompt bio_policy cyber_policy
            misalignment_policy_violation refusal flagged_input""",
        Why.BROKEN_OUTPUT: "tool_use_failed model_error",
        Why.OUTAGE: "in_flight_budget_exhausted",
        Why.KEY: "API_KEY_INVALID",
        Why.ACCOUNT: """insufficient_quota credit_balance_exhausted organization_spend_limit_exceeded
            project_spend_limit_exceeded organization_usage_limit_exceeded enforced_spend_limit_reached billing_error
            data_residency_mismatch""",
    }
)

# These providers give these causes no code of their own, so their words are all that there is to go by. A parser's
# error quotes what the model wrote, which could hold any of the later phrases, so it comes first.
_BY_WORDS = [
    (re.compile(words, re.IGNORECASE), cause)
    for words, cause in (
        (r"failed to parse (input at pos|tool call)|model produced output that", Why.BROKEN_OUTPUT),  # llama.cpp
        (r"error parsing tool call", Why.BROKEN_OUTPUT),  # Ollama
        (r"prompt is too long|exceeds? .{0,40}context (size|limit|window)", Why.OVERFLOW),  # Anthropic
        (r"maximum context length", Why.OVERFLOW),  # DeepSeek, Mistral, OpenRouter, older vLLM
        (r"max_tokens must be at least 1, got -", Why.OVERFLOW),  # older vLLM
        (r"input token count .{0,20}exceeds the maximum", Why.OVERFLOW),  # Gemini
        (r"prompt is longer than the context length", Why.OVERFLOW),  # Ollama
        (r"content (filtering|management) policy", Why.REFUSAL),  # Anthropic; Azure behind a gateway
        (r"content exists risk", Why.REFUSAL),  # DeepSeek
        (r"your credit balance is too low|reached your specified .{0,20}usage limits", Why.ACCOUNT),  # Anthropic
        (r"request too large for .{0,200}tokens per min", Why.ACCOUNT),  # OpenAI
        (r"requires --jinja|requires --enable-auto-tool-choice", Why.NO_TOOLS),  # llama.cpp, vLLM
        (r"does not support tools", Why.NO_TOOLS),  # Ollama
    )
]

_BY_STATUS = {
    401: Why.KEY,
    402: Why.ACCOUNT,
    403: Why.KEY,
    404: Why.NOT_FOUND,
    413: Why.OVERFLOW,
    **dict.fromkeys((408, 409, 429, *range(500, 600)), Why.OUTAGE),
}

# Servers put these on errors of any kind, so they count only where no status says more.
_OUTAGE_CODES = {"server_error", "rate_limit_exceeded", "api_error", "overloaded_error", "rate_limit_error"}

MODELS_OWN: dict[Why, StopReason] = {
    Why.CUT: "token_limit",
    Why.OVERFLOW: "context_overflow",
    Why.REFUSAL: "content_refusal",
    Why.BROKEN_OUTPUT: "broken_output",
    Why.PAUSED: "call_limit",
}
"""The causes that are the model's own doing, each with the stop reason that it gives the session."""

_ADVICE = {
    Why.KEY: "Check the key.",
    Why.ACCOUNT: "Check the account's credit and limits.",
    Why.NOT_FOUND: "Check the model and base URL.",
    Why.NO_TOOLS: "Choose a model that calls tools, and start its server with tool calling on.",
}
ADVICE_AT_THE_START = {
    Why.OVERFLOW: "Give the model a larger context, or lower max_tokens in --model-options, which takes up room too.",
    Why.REFUSAL: "Check the provider's content filter.",
    Why.CUT: "Raise max_tokens in --model-options, or give the model a larger context.",
}
"""What to change when one of the model's own causes meets a request that no model could have done better with."""


def cause_of_finish(reason: str) -> Why:
    """What a reply's finish reason means. Gemini adds its own reason after a colon, and some servers give none."""
    name = reason.partition(":")[0].lower()
    return _BY_FINISH_REASON.get(name, Why.UNKNOWN) if name else Why.COMPLETE


def fault(cause: Why, message: str, *, first: bool = False) -> TwentyfoldError:
    """The exception for a cause. `first` says that the request held nothing of the agent's making."""
    if cause in _ADVICE:
        return SetupError(f"{message} {_ADVICE[cause]}")
    if first and cause in ADVICE_AT_THE_START:
        return SetupError(f"The first request cannot work. {message} {ADVICE_AT_THE_START[cause]}")
    if cause in MODELS_OWN:
        return AgentStopped(MODELS_OWN[cause], message)
    return ProviderError(message) if cause is Why.OUTAGE else UnknownReply(message)


def blame(who: str, status: int | None, body: Any, *, has_answered: bool, first: bool) -> TwentyfoldError:
    """The exception for an error that outlasted the SDK's retries. `status` is None if nothing answered.

    `has_answered` says that this model has worked in this run, and `first` that this request opened an agent's
    conversation.
    """
    error = _error_in(body)
    # OpenRouter keeps the words of the provider behind it apart from its own.
    upstream = _mapping(error.get("metadata")).get("raw")
    words = f"{error.get('message') or body}" + (f": {upstream}" if upstream else "")
    said = quoted(words)
    if status is None:
        if has_answered:
            return ProviderError(f"{who} did not answer: {said}.")
        return SetupError(f"Cannot reach {who}: {said}. Check the base URL, and that the server is up.")
    message = f"{who} answered {status}: {said}."
    if status == 200 and isinstance(error.get("code"), int):
        status = error["code"]
    cause = _cause(status, error, words[:2000])
    if cause is Why.UNKNOWN and status >= 300 and not has_answered:
        return SetupError(f"{message} Check the model, the base URL and --model-options.")
    # What is too long once is too long every time, but a filter that has let this opening through may do so again.
    is_certain = cause is Why.OVERFLOW or (status >= 400 and not has_answered)
    return fault(cause, message, first=first and is_certain)


def status_and_body(error: Any) -> tuple[int | None, Any]:
    """Of either SDK's APIError. A timeout counts as a 408, since something was there to wait for."""
    status = 408 if type(error).__name__ == "APITimeoutError" else getattr(error, "status_code", None)
    return status, error.body or error.message


def quoted(words: str) -> str:
    """A provider's words as one short line, without any key."""
    return " ".join(redacted(words).split())[:400].rstrip(".")


def _cause(status: int, error: dict[str, Any], words: str) -> Why:
    codes = list(_codes(error))
    for code in codes:
        if code in _BY_CODE:
            return _BY_CODE[code]
    for pattern, cause in _BY_WORDS:
        if pattern.search(words):
            return cause
    if status in _BY_STATUS:
        return _BY_STATUS[status]
    return Why.OUTAGE if status == 200 and _OUTAGE_CODES.intersection(codes) else Why.UNKNOWN


def _error_in(body: Any) -> dict[str, Any]:
    """An error's fields. Gemini wraps them in a list, and Mistral does not put them under `error`."""
    if isinstance(body, list) and body:
        body = body[0]
    error = _mapping(body).get("error") or body
    return error if isinstance(error, dict) else {"message": error}


def _codes(error: dict[str, Any]) -> Iterator[str]:
    """Every name that an error gives itself, both bare and as FIELD=NAME."""
    details = error.get("details")
    for part in (error.get("metadata"), *(details if isinstance(details, list) else [details]), error):
        fields = _mapping(part)
        for field in ("error_type", "error_code", "reason", "code", "type"):
            if isinstance(fields.get(field), str):
                yield fields[field]
                yield f"{field}={fields[field]}"
        if "flagged_input" in fields:
            yield "flagged_input"
    yield f"param={error.get('param')}"


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
