"""What providers send, and what must come of it.

Each case is the reply to a conversation's second request. Its `source` says where its shape was read: an SDK's types,
a provider's documentation or source, a public report, or the handling in other public clients. No hosted provider was
called. A source that begins with UNCONFIRMED was not found, and the case is what we expect. Messages are cut down to
the words that matter.
"""

from dataclasses import dataclass, field
from typing import Any

UNCONFIRMED = "unconfirmed"
CLIENTS = "public clients' error handling and recorded replies"
OPENAI_SDK, ANTHROPIC_SDK, MISTRAL_SDK = "openai 3.76 types", "anthropic 2.25 types", "mistralai 3.12 types"
ANTHROPIC_STOPS = "platform.claude.com/docs/en/api/handling-stop-reasons"
OPENROUTER_ERRORS = "openrouter.ai/docs/errors"
OPENROUTER_TYPES = "openrouter.ai/docs/client-sdks/python/components/apierrortype"
DEEPSEEK_ERRORS = "api-docs.deepseek.com/quick_start/error_codes"
DEEPSEEK_API = "api-docs.deepseek.com/api/create-chat-completion"
AZURE_FILTER = "developersdigest.tech/errors/api/azure-openai"
LLAMA_SOURCE = "ggml-org/llama.cpp: tools/server"

SECRET, HELLO = "private thoughts", "Hello."
TOOL, FIRST_CALL_ID = "look_up", "call_0_0"


@dataclass(frozen=True)
class Case:
    provider: str
    name: str
    source: str
    sent: tuple[str, int, Any]
    """The API, the status and the body."""
    outcome: str = "reply"
    """`reply`, or the stop reason."""
    text: str | None = None
    """All that the user may be told."""
    calls: int | None = None
    tokens: tuple[int, int, int] | None = None
    """Input, cached and output."""
    goes_back: tuple[str, ...] = ()
    """JSON text that the next request must hold."""
    stays_out: tuple[str, ...] = ()
    once: bool = False
    """It is sent once, and a plain greeting follows. Otherwise every later request gets it."""
    options: dict = field(default_factory=dict)

    @property
    def id(self):
        return f"{self.provider}: {self.name}"


def error(status, message, api="chat", **fields):
    return api, status, {"error": {"message": message, **fields}}


def anthropic_error(status, kind, message, **fields):
    return "messages", status, {"type": "error", "error": {"type": kind, "message": message, **fields}}


def gemini_error(status, name, message, **fields):
    return "chat", status, [{"error": {"code": status, "message": message, "status": name, **fields}}]


def bare_error(status, message, **fields):
    return "chat", status, {"object": "error", "message": message, **fields}


def chat(finish="stop", content=None, *, usage=None, choice=None, **message):
    usage = usage or {"prompt_tokens": 900, "completion_tokens": 50, "total_tokens": 950}
    one = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    body = {"id": "r", "object": "chat.completion", "created": 1, "model": "m", "usage": usage}
    return "chat", 200, {**body, "choices": [one | (choice or {})]}


def call(call_id="abc123XYZ", arguments='{"id": "A"}', name=TOOL, **more):
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}, **more}


def response(*output, status="completed", reason=None, details=None, **more):
    usage = {"input_tokens": 900, "output_tokens": 50, "total_tokens": 950}
    usage |= {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
    body = {"id": "r", "object": "response", "created_at": 1, "model": "m", "status": status, "output": list(output)}
    body |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": [], "usage": usage | (details or {})}
    return "responses", 200, body | ({"incomplete_details": {"reason": reason}} if reason else {}) | more


def failed(code):
    return response(status="failed", error={"code": code, "message": "The response failed."})


def said(text=HELLO, **more):
    part = {"type": "output_text", "text": text, "annotations": []}
    return {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [part], **more}


def function_call(call_id="call_9", arguments='{"id": "A"}', **more):
    return {"type": "function_call", "id": "fc_9", "call_id": call_id, "name": TOOL, "arguments": arguments, **more}


def reasoning(**more):
    return {"type": "reasoning", "id": "rs_9", "summary": [{"type": "summary_text", "text": SECRET}], **more}


def message(stop, *content, **usage):
    body = {"id": "r", "type": "message", "role": "assistant", "model": "m", "content": list(content)}
    return "messages", 200, {**body, "stop_reason": stop, "usage": {"input_tokens": 900, "output_tokens": 50, **usage}}


def text(words=HELLO):
    return {"type": "text", "text": words}


def tool_use(call_id="toolu_9"):
    return {"type": "tool_use", "id": call_id, "name": TOOL, "input": {"id": "A"}}


def counts(prompt, completion, total, **more):
    return {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": total, **more}


OVERFLOW, REFUSAL, CUT, BROKEN = "context_overflow", "content_refusal", "token_limit", "broken_output"
OUTAGE, SETUP, UNKNOWN = "provider_error", "setup_error", "unknown_reply"
BAD = "invalid_request_error"
TOO_LONG = "This model's maximum context length is 4096 tokens. However, you requested 5000 tokens."
THINKING = {"type": "thinking", "thinking": SECRET, "signature": "signed"}
SIGNATURE = {"google": {"thought_signature": "signed"}}
EMPTY_TURNS = ('"role": "assistant", "content": ""}', '"role": "assistant", "content": null}')

# fmt: off
CASES = [
    Case("OpenAI", "overflow", "chathub-dev/chathub#126",
         error(400, TOO_LONG, type=BAD, param="messages", code="context_length_exceeded"), OVERFLOW),
    Case("OpenAI", "input flagged", OPENAI_SDK,
         error(400, "Invalid prompt: your prompt was flagged as potentially violating our usage policy.",
               type=BAD, code="invalid_prompt"), REFUSAL),
    Case("OpenAI", "output filtered", OPENAI_SDK, chat("content_filter", "Half of"), REFUSAL),
    Case("OpenAI", "the model refuses", OPENAI_SDK, chat(refusal="No."), REFUSAL),
    Case("OpenAI", "cut in a call", OPENAI_SDK, chat("length", tool_calls=[call(arguments='{"id": "A')]), CUT),
    Case("OpenAI", "cut while reasoning", OPENAI_SDK, chat("length", ""), CUT),
    Case("OpenAI", "invalid output", CLIENTS,
         error(500, "The model produced invalid content.", type="model_error"), BROKEN),
    Case("OpenAI", "down", OPENAI_SDK, error(500, "The server had an error.", type="server_error"), OUTAGE),
    Case("OpenAI", "rate limited", CLIENTS,
         error(429, "Rate limit reached on tokens per min (TPM).", type="tokens", code="rate_limit_exceeded"), OUTAGE),
    Case("OpenAI", "one request is over the rate limit", CLIENTS,
         error(429, "Request too large for m in organization o on tokens per min (TPM): Limit 30000, Requested 31000.",
               type="tokens", code="rate_limit_exceeded"), SETUP),
    Case("OpenAI", "out of credit", CLIENTS,
         error(429, "You exceeded your quota.", type="insufficient_quota", code="insufficient_quota"), SETUP),
    Case("OpenAI", "spend limit", CLIENTS, error(429, "Limit reached.", code="project_spend_limit_exceeded"), SETUP),
    Case("OpenAI", "wrong key", OPENAI_SDK, error(401, "Incorrect API key.", type=BAD, code="invalid_api_key"), SETUP),
    Case("OpenAI", "reasoning and cached tokens", OPENAI_SDK,
         chat(content=HELLO, usage=counts(900, 300, 1200, prompt_tokens_details={"cached_tokens": 512},
                                          completion_tokens_details={"reasoning_tokens": 250})),
         tokens=(900, 512, 300)),
    Case("OpenAI", "a made-up name that it would not take back", UNCONFIRMED,
         chat("tool_calls", tool_calls=[call(name="functions.look up")]), calls=1, stays_out=("functions.look up",)),

    Case("Responses", "overflow", "badlogic/pi-mono: packages/ai/src/utils/overflow.ts",
         error(400, "Your input exceeds the context window.", "responses", code="context_length_exceeded"), OVERFLOW),
    Case("Responses", "misalignment", OPENAI_SDK, failed("misalignment_policy_violation"), REFUSAL),
    Case("Responses", "misalignment as a 403", f"{UNCONFIRMED}: the status",
         error(403, "Blocked.", "responses", code="misalignment_policy_violation"), REFUSAL),
    Case("Responses", "bio policy", OPENAI_SDK, failed("bio_policy"), REFUSAL),
    Case("Responses", "cyber policy", "microsoft/PyRIT#2714",
         error(400, "Flagged.", "responses", type=BAD, code="cyber_policy"), REFUSAL),
    Case("Responses", "output filtered", OPENAI_SDK, response(status="incomplete", reason="content_filter"), REFUSAL),
    Case("Responses", "the model refuses", OPENAI_SDK,
         response(said(content=[{"type": "refusal", "refusal": "No."}])), REFUSAL),
    Case("Responses", "cut in a call", OPENAI_SDK,
         response(function_call(arguments="", status="incomplete"), status="incomplete", reason="max_output_tokens"),
         CUT),
    Case("Responses", "cut while reasoning, once", CLIENTS,
         response(reasoning(encrypted_content="sealed"), status="incomplete", reason="max_output_tokens"),
         text=HELLO, stays_out=("rs_9",), once=True),
    Case("Responses", "fails inside a 200", OPENAI_SDK, failed("server_error"), OUTAGE),
    Case("Responses", "rate limited inside a 200", OPENAI_SDK, failed("rate_limit_exceeded"), OUTAGE),
    Case("Responses", "wrong region", OPENAI_SDK, failed("data_residency_mismatch"), SETUP),
    Case("Responses", "incomplete for an undocumented reason", OPENAI_SDK,
         response(said("Half of"), status="incomplete", reason="reasoning_deadline_exceeded"), UNKNOWN),
    Case("Responses", "cancelled", OPENAI_SDK, response(status="cancelled"), UNKNOWN),
    Case("Responses", "reasoning and phase go back", OPENAI_SDK,
         response(reasoning(encrypted_content="sealed"), said(phase="final_answer")),
         text=HELLO, goes_back=('"encrypted_content": "sealed"', '"phase": "final_answer"')),
    Case("Responses", "reasoning that is only an id", CLIENTS, response(reasoning(), function_call()),
         calls=1, stays_out=("rs_9", "fc_9")),
    Case("Responses", "a call id comes again", UNCONFIRMED, response(function_call(FIRST_CALL_ID)), calls=1),
    Case("Responses", "cached tokens", OPENAI_SDK,
         response(said(), details={"input_tokens_details": {"cached_tokens": 512, "cache_write_tokens": 128}}),
         tokens=(900, 512, 50)),

    Case("Azure", "input filtered", "docs.litellm.ai/docs/errors/azure/content-filter",
         error(400, "The response was filtered due to the prompt triggering Azure OpenAI's content management policy.",
               code="content_filter",
               innererror={"code": "ResponsibleAIPolicyViolation"}), REFUSAL),
    Case("Azure", "output filtered", AZURE_FILTER, chat("content_filter"), REFUSAL),
    Case("Azure", "the filter was down, and the reply stands", f"{UNCONFIRMED}: the body",
         chat(content=HELLO, choice={"content_filter_result": {"error": {"code": "content_filter_error"}}}),
         text=HELLO),
    Case("Azure", "rate limited", f"{UNCONFIRMED}: the body", error(429, "Rate limit exceeded.", code="429"), OUTAGE),
    Case("Azure", "no such deployment", f"{UNCONFIRMED}: the body",
         error(404, "No such deployment.", code="DeploymentNotFound"), SETUP),

    Case("Anthropic", "overflow", CLIENTS,
         anthropic_error(400, BAD, "prompt is too long: 215000 tokens > 200000 maximum"), OVERFLOW),
    Case("Anthropic", "no room for max_tokens", "continuedev/continue#8454",
         anthropic_error(400, BAD, "input length and `max_tokens` exceed context limit: 143653 + 64000 > 200000"),
         OVERFLOW),
    Case("Anthropic", "too many bytes", CLIENTS, anthropic_error(413, "request_too_large", "Too large."), OVERFLOW),
    Case("Anthropic", "the reply fills the context", ANTHROPIC_STOPS,
         message("model_context_window_exceeded", tool_use()), OVERFLOW),
    Case("Anthropic", "refusal", ANTHROPIC_STOPS, message("refusal", text("Half of")), REFUSAL),
    Case("Anthropic", "output filtered", CLIENTS,
         anthropic_error(400, BAD, "Output blocked by content filtering policy"), REFUSAL),
    Case("Anthropic", "cut in a call that still parses", ANTHROPIC_STOPS, message("max_tokens", tool_use()), CUT),
    Case("Anthropic", "a call that breaks its schema", ANTHROPIC_SDK,
         message("schema_enforcement_failed", tool_use()), BROKEN),
    Case("Anthropic", "a paused turn goes on", ANTHROPIC_STOPS, message("pause_turn", text("Let me search.")),
         text=HELLO, goes_back=("Let me search.",), once=True),
    Case("Anthropic", "overloaded", ANTHROPIC_SDK, anthropic_error(529, "overloaded_error", "Overloaded"), OUTAGE),
    Case("Anthropic", "rate limited", ANTHROPIC_SDK, anthropic_error(429, "rate_limit_error", "Slow down."), OUTAGE),
    Case("Anthropic", "out of credit", CLIENTS,
         anthropic_error(400, BAD, "Your credit balance is too low to access the Anthropic API."), SETUP),
    Case("Anthropic", "own spend limit", CLIENTS,
         anthropic_error(400, BAD, "You have reached your specified API usage limits."), SETUP),
    Case("Anthropic", "the tier's spend limit", CLIENTS,
         anthropic_error(429, "rate_limit_error", "Limit.", details={"error_code": "enforced_spend_limit_reached"}),
         SETUP),
    Case("Anthropic", "thinking goes back", ANTHROPIC_SDK,
         message("end_turn", THINKING, {"type": "redacted_thinking", "data": "sealed"}, text()),
         text=HELLO, goes_back=('"signature": "signed"', '"data": "sealed"')),
    Case("Anthropic", "thinking in tags", UNCONFIRMED,
         message("end_turn", text(f"<thinking>{SECRET}</thinking>{HELLO}")), text=HELLO),
    Case("Anthropic", "an empty turn does not go back", ANTHROPIC_STOPS, message("end_turn", text("")),
         text="", stays_out=('"text": ""', '"content": []')),
    Case("Anthropic", "a call id comes again", CLIENTS, message("tool_use", tool_use(FIRST_CALL_ID)), calls=1),
    Case("Anthropic", "the cache is counted apart", ANTHROPIC_SDK,
         message("end_turn", text(), input_tokens=10, cache_read_input_tokens=700, cache_creation_input_tokens=190),
         tokens=(900, 700, 50)),

    Case("Gemini", "overflow", "google-gemini/gemini-cli#6678",
         gemini_error(400, "INVALID_ARGUMENT",
                      "The input token count (1200293) exceeds the maximum number of tokens allowed (1048576)."),
         OVERFLOW),
    Case("Gemini", "filtered", CLIENTS, chat("content_filter: PROHIBITED_CONTENT"), REFUSAL),
    Case("Gemini", "filtered, in its own word", "HKUDS/Vibe-Trading#308", chat("SAFETY"), REFUSAL),
    Case("Gemini", "malformed call", CLIENTS, chat("function_call_filter: MALFORMED_FUNCTION_CALL"), BROKEN),
    Case("Gemini", "wrong key", CLIENTS,
         gemini_error(400, "INVALID_ARGUMENT", "API key not valid.", details=[{"reason": "API_KEY_INVALID"}]), SETUP),
    Case("Gemini", "rate limited", CLIENTS,
         gemini_error(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota, please check your plan."), OUTAGE),
    Case("Gemini", "overloaded", CLIENTS, gemini_error(503, "UNAVAILABLE", "High demand."), OUTAGE),
    Case("Gemini", "thoughts in tags", CLIENTS, chat(content=f"<thought>{SECRET}</thought>{HELLO}"), text=HELLO),
    Case("Gemini", "a call's signature goes back", "earendil-works/pi#6733",
         chat("tool_calls", tool_calls=[call(extra_content=SIGNATURE)]),
         calls=1, goes_back=('"thought_signature": "signed"',)),
    Case("Gemini", "a call with no id", UNCONFIRMED, chat("stop", tool_calls=[call(""), call("")]), calls=2),
    Case("Gemini", "thinking is only in the total", "Clarifai/clarifai-python#978",
         chat(content=HELLO, usage=counts(900, 50, 3950)), tokens=(900, 0, 3050)),

    Case("OpenRouter", "overflow", "badlogic/pi-mono: packages/ai/src/utils/overflow.ts",
         error(400, "This endpoint's maximum context length is 4096 tokens.", code=400), OVERFLOW),
    Case("OpenRouter", "overflow, typed", OPENROUTER_TYPES,
         error(400, "Rejected.", code=400, metadata={"error_type": "context_length_exceeded"}), OVERFLOW),
    Case("OpenRouter", "overflow behind it", CLIENTS,
         error(400, "Provider returned error", code=400, metadata={"raw": '{"message": "prompt is too long"}'}),
         OVERFLOW),
    Case("OpenRouter", "input flagged", OPENROUTER_ERRORS,
         error(403, "Flagged.", code=403, metadata={"reasons": ["violence"], "flagged_input": "..."}), REFUSAL),
    Case("OpenRouter", "a malformed message is no refusal", OPENROUTER_TYPES,
         error(400, "Bad role.", code=400, metadata={"error_type": "invalid_prompt"}), UNKNOWN),
    Case("OpenRouter", "down inside a 200", OPENROUTER_ERRORS, error(200, "Model is down.", code=502), OUTAGE),
    Case("OpenRouter", "a choice fails", CLIENTS,
         chat("error", "Half of", choice={"error": {"code": 502, "message": "Lost."}}), OUTAGE),
    Case("OpenRouter", "a choice fails with no reason", CLIENTS, chat("error", ""), OUTAGE),
    Case("OpenRouter", "a choice fails on a malformed call", CLIENTS,
         chat("error", "", choice={"native_finish_reason": "MALFORMED_FUNCTION_CALL"}), BROKEN),
    Case("OpenRouter", "out of credit", OPENROUTER_ERRORS, error(402, "Insufficient credits.", code=402), SETUP),
    Case("OpenRouter", "credit is held by requests in flight", CLIENTS,
         error(402, "Retry.", code=402, metadata={"reason": "in_flight_budget_exhausted"}), OUTAGE),
    Case("OpenRouter", "reasoning goes back", CLIENTS,
         chat(content=HELLO, reasoning=SECRET, reasoning_details=[{"type": "reasoning.encrypted", "data": "sealed"}]),
         text=HELLO, goes_back=('"data": "sealed"',)),

    Case("DeepSeek", "overflow", f"{UNCONFIRMED}: the words", error(400, TOO_LONG, type=BAD, code=BAD), OVERFLOW),
    Case("DeepSeek", "input filtered", CLIENTS, error(400, "Content Exists Risk", type=BAD, code=BAD), REFUSAL),
    Case("DeepSeek", "out of resources", DEEPSEEK_API, chat("insufficient_system_resource", "Half of"), OUTAGE),
    Case("DeepSeek", "aborted", DEEPSEEK_API, chat("aborted", "Half of"), OUTAGE),
    Case("DeepSeek", "overloaded", DEEPSEEK_ERRORS, error(503, "Server overloaded."), OUTAGE),
    Case("DeepSeek", "only blank lines", "api-docs.deepseek.com/quick_start/rate_limit",
         ("chat", 200, b"\n\n\n"), OUTAGE),
    Case("DeepSeek", "out of credit", DEEPSEEK_ERRORS,
         error(402, "Insufficient Balance", type="unknown_error", code=BAD), SETUP),
    Case("DeepSeek", "reasoning goes back", "SillyTavern/SillyTavern#4857",
         chat("tool_calls", "", reasoning_content=SECRET, tool_calls=[call()]),
         text="", goes_back=(f'"reasoning_content": "{SECRET}"',)),
    Case("DeepSeek", "empty reasoning goes back", "EverMind-AI/Raven#297",
         chat("tool_calls", "", reasoning_content="", tool_calls=[call()]), goes_back=('"reasoning_content": ""',)),
    Case("DeepSeek", "cache hits", DEEPSEEK_API,
         chat(content=HELLO, usage=counts(900, 50, 950, prompt_cache_hit_tokens=640, prompt_cache_miss_tokens=260)),
         tokens=(900, 640, 50)),

    Case("Mistral", "overflow", CLIENTS,
         bare_error(400, "Prompt contains 140000 tokens, too large for model with 131072 maximum context length"),
         OVERFLOW),
    Case("Mistral", "the reply fills the context", MISTRAL_SDK, chat("model_length", "Half of"), OVERFLOW),
    Case("Mistral", "fails inside a 200", MISTRAL_SDK, chat("error", ""), OUTAGE),
    Case("Mistral", "at capacity", CLIENTS,
         bare_error(429, "Capacity exceeded.", type="service_tier_capacity_exceeded", code="3505"), OUTAGE),
    Case("Mistral", "thinking in content parts", MISTRAL_SDK,
         chat(content=[{"type": "thinking", "thinking": [text(SECRET)]}, text()]), text=HELLO, goes_back=(SECRET,)),
    Case("Mistral", "an empty turn does not go back", CLIENTS, chat(content=""),
         text="", stays_out=(*EMPTY_TURNS, '"Found."}, {"role": "user"')),
    Case("Mistral", "no user turn follows a tool's after a cut", CLIENTS, chat("length", ""),
         text=HELLO, stays_out=(*EMPTY_TURNS, '"Found."}, {"role": "user"'), once=True),

    Case("vLLM", "overflow", "vllm: its serving code",
         error(400, TOO_LONG, type="BadRequestError", param="input_tokens", code=400), OVERFLOW),
    Case("vLLM", "no room for max_tokens", "vllm-project/vllm#20409",
         bare_error(400, TOO_LONG, type="BadRequestError", code=400), OVERFLOW),
    Case("vLLM", "overflow as a negative limit", "vllm-project/vllm#4667",
         bare_error(400, "max_tokens must be at least 1, got -186.", type="BadRequestError", code=400), OVERFLOW),
    Case("vLLM", "a cut call leaks into the text", "vllm-project/vllm#47903",
         chat("length", '<tool_call>\n{"name": "look_up", "argu'), CUT),
    Case("vLLM", "a cut call is called whole", "vllm-project/vllm#58228",
         chat("tool_calls", tool_calls=[call(arguments="{}")]), CUT, options={"max_tokens": 50}),
    Case("vLLM", "aborted", "vllm: v1/engine/__init__.py", chat("abort", "Half of"), OUTAGE),
    Case("vLLM", "repeats itself", "vllm: v1/engine/__init__.py", chat("repetition", "la la la"), BROKEN),
    Case("vLLM", "tool calling is off", CLIENTS,
         bare_error(400, '"auto" tool choice requires --enable-auto-tool-choice', code=400), SETUP),
    Case("vLLM", "the template opened the tag", UNCONFIRMED, chat(content=f"{SECRET}</think>\n{HELLO}"), text=HELLO),
    Case("vLLM", "channels left unparsed", UNCONFIRMED,
         chat(content=f"<|channel|>analysis<|message|>{SECRET}<|end|><|channel|>final<|message|>{HELLO}"), text=HELLO),

    Case("Ollama", "overflow", "ollama/ollama: llm/llama_server.go",
         error(400, "the prompt is longer than the context length currently available", type=BAD), OVERFLOW),
    Case("Ollama", "unparsable call", "ollama/ollama: harmony/harmonyparser.go",
         error(500, "error parsing tool call: raw='{'", type="api_error"), BROKEN),
    Case("Ollama", "busy", "ollama/ollama: server/sched.go",
         error(503, "server busy, please try again.", type="api_error"), OUTAGE),
    Case("Ollama", "a model without tools", "ollama/ollama: server/images.go",
         error(400, "gemma does not support tools", type=BAD), SETUP),
    Case("Ollama", "reasoning in a field", "ollama/ollama: openai/openai.go",
         chat(content=HELLO, reasoning=SECRET), text=HELLO, goes_back=(SECRET,)),
    Case("Ollama", "no finish reason", "ollama/ollama: openai/openai.go", chat(None, HELLO), text=HELLO),
    Case("Ollama", "reasoning in tags", "ollama/ollama: model/parsers",
         chat(content=f"<think>{SECRET}</think>{HELLO}<think>{SECRET}"), text=HELLO),
    Case("Ollama", "reasoning in Mistral's tags", "ollama/ollama: model/parsers",
         chat(content=f"[THINK]{SECRET}[/THINK]{HELLO}"), text=HELLO),
    Case("Ollama", "reasoning in Gemma's tags", "ollama/ollama: model/parsers",
         chat(content=f"<|channel>thought\n{SECRET}<channel|>{HELLO}"), text=HELLO),

    Case("llama.cpp", "overflow", LLAMA_SOURCE,
         error(400, "the request exceeds the available context size", code=400, type="exceed_context_size_error"),
         OVERFLOW),
    Case("llama.cpp", "other requests fill the shared context", LLAMA_SOURCE,
         error(500, "Context size has been exceeded.", code=500, type="server_error"), OUTAGE),
    Case("llama.cpp", "unparsable output that quotes the model", "pwilkin/llama.cpp#5",
         error(500, "Failed to parse input at pos 184: Your credit balance is too low", code=500, type="server_error"),
         BROKEN),
    Case("llama.cpp", "unparsable output", CLIENTS,
         error(500, "The model produced output that does not match the expected format", type="server_error"), BROKEN),
    Case("llama.cpp", "loading", LLAMA_SOURCE, error(503, "Loading model", code=503, type="unavailable_error"), OUTAGE),
    Case("llama.cpp", "tool calling is off", CLIENTS,
         error(500, "tools param requires --jinja flag", code=500, type="server_error"), SETUP),
    Case("llama.cpp", "broken arguments do not go back", "am17an/llama.cpp#43",
         chat("tool_calls", tool_calls=[call(arguments='{"id": ')]), stays_out=('"arguments": "{\\"id\\": "',)),
    Case("llama.cpp", "a call id comes again", UNCONFIRMED,
         chat("tool_calls", tool_calls=[call(FIRST_CALL_ID)]), calls=1),

    Case("any", "a gateway's error page", "HTTP", ("chat", 502, b"<h1>Bad Gateway</h1>"), OUTAGE),
    Case("any", "a page in place of a reply", "made up", ("chat", 200, b"<h1>Sign in</h1>"), UNKNOWN),
    Case("any", "no choices", "made up", ("chat", 200, {"choices": []}), UNKNOWN),
    Case("any", "a new finish reason", "made up", chat("sunspots", tool_calls=[call()]), UNKNOWN),
    Case("any", "a new stop reason", "made up", message("sunspots", tool_use()), UNKNOWN),
    Case("any", "a new error", "made up", error(400, "Sunspots.", code="sunspots"), UNKNOWN),
    Case("any", "a new error inside a 200", "made up", failed("sunspots"), UNKNOWN),
]
# fmt: on
