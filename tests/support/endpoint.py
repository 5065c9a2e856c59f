"""A scripted model endpoint on loopback that speaks Chat Completions, Responses and Anthropic's Messages.

A test gives it a `brain`: a function from what was `Asked` to a `Says`, a `Fails` or a `Sends`.
"""

import json
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


@dataclass
class Asked:
    api: str
    body: dict
    headers: dict

    @property
    def model(self):
        return self.body["model"]

    @property
    def history(self):
        return self.body["input" if self.api == "responses" else "messages"]

    @property
    def text(self):
        return json.dumps(self.history, ensure_ascii=False)

    @property
    def turn(self):
        """How many times the model has spoken."""
        by_model = [
            item.get("role") == "assistant" or item.get("type") in ("function_call", "reasoning")
            for item in self.history
        ]
        return sum(now and not before for before, now in zip([False, *by_model], by_model, strict=False))


@dataclass
class Says:
    text: str = ""
    calls: list = field(default_factory=list)
    """(name, arguments) pairs. Arguments that are a string are sent as they are."""
    thinks: str = ""
    refuses: bool = False
    cut: bool = False
    """The reply ends at the token limit."""
    input_tokens: int | None = None
    namespace: str | None = None
    """Of the calls, on Responses."""


@dataclass
class Fails:
    status: int = 500
    error: Any = field(default_factory=lambda: {"message": "The server had an error."})
    headers: dict = field(default_factory=lambda: {"retry-after-ms": "1"})


@dataclass
class Sends:
    """A body exactly as given: a JSON value, or bytes."""

    body: Any
    status: int = 200


def calls(tool, arguments=None, /, **more):
    return Says(calls=[(tool, more if arguments is None else arguments)])


def solving(tasks):
    """A brain that follows the reference of whichever task fits all that it has read, then says goodbye."""

    def brain(asked):
        text = asked.text

        def fit(task):
            answers = [task.user.opening, *task.user.facts.values()]
            return sum(json.dumps(answer, ensure_ascii=False)[1:-1] in text for answer in answers)

        steps = max(tasks, key=fit).reference
        if asked.turn >= len(steps):
            return Says("Goodbye.")
        return calls(steps[asked.turn].tool, steps[asked.turn].arguments)

    return brain


INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS = 1000, 400, 100


def _raw(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _chat(says, turn):
    message = {"role": "assistant", "content": says.text or None}
    if says.thinks:
        message["reasoning_content"] = says.thinks
    if says.calls:
        message["tool_calls"] = [
            {"id": f"call_{turn}_{n}", "type": "function", "function": {"name": name, "arguments": _raw(arguments)}}
            for n, (name, arguments) in enumerate(says.calls)
        ]
    reason = "content_filter" if says.refuses else "tool_calls" if says.calls else "stop"
    read = says.input_tokens or INPUT_TOKENS
    usage = {"prompt_tokens": read, "completion_tokens": OUTPUT_TOKENS}
    usage |= {"total_tokens": read + OUTPUT_TOKENS, "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS}}
    choices = [{"index": 0, "message": message, "finish_reason": "length" if says.cut else reason}]
    return {"object": "chat.completion", "created": 1, "choices": choices, "usage": usage}


def _responses(says, turn):
    output = []
    if says.thinks:
        output.append({"type": "reasoning", "id": f"rs_{turn}", "summary": [], "encrypted_content": says.thinks})
    if says.text or says.refuses:
        said = {"type": "output_text", "text": says.text, "annotations": []}
        part = {"type": "refusal", "refusal": "No."} if says.refuses else said
        output.append(
            {"type": "message", "id": f"msg_{turn}", "role": "assistant", "status": "completed", "content": [part]}
        )
    for n, (name, arguments) in enumerate(says.calls):
        ids = {"id": f"fc_{turn}_{n}", "call_id": f"call_{turn}_{n}"}
        ids |= {"namespace": says.namespace} if says.namespace else {}
        output.append({"type": "function_call", "name": name, "arguments": _raw(arguments), **ids})
    read = says.input_tokens or INPUT_TOKENS
    usage = {
        "input_tokens": read,
        "input_tokens_details": {"cached_tokens": CACHED_TOKENS, "cache_write_tokens": 0},
        "output_tokens": OUTPUT_TOKENS,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": read + OUTPUT_TOKENS,
    }
    ending = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}} if says.cut else {}
    return {"object": "response", "created_at": 1, "status": "completed", "output": output, "usage": usage, **ending}


def _messages(says, turn):
    content = [{"type": "thinking", "thinking": says.thinks, "signature": "signed"}] if says.thinks else []
    content += [{"type": "text", "text": says.text}] if says.text else []
    for n, (name, arguments) in enumerate(says.calls):
        content.append({"type": "tool_use", "id": f"call_{turn}_{n}", "name": name, "input": arguments})
    read = says.input_tokens or INPUT_TOKENS
    usage = {"input_tokens": read - CACHED_TOKENS, "cache_read_input_tokens": CACHED_TOKENS}
    reason = "max_tokens" if says.cut else "refusal" if says.refuses else "tool_use" if says.calls else "end_turn"
    usage["output_tokens"] = OUTPUT_TOKENS
    return {"type": "message", "role": "assistant", "content": content, "stop_reason": reason, "usage": usage}


def _events(response):
    """A Responses reply as a stream, with each item whole."""
    items = [{"type": "response.output_item.done", "item": item} for item in response["output"]]
    events = [{"type": "response.created", "response": {"id": response["id"]}}, *items]
    events.append({"type": "response.completed", "response": response})
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()


_APIS = {"/v1/chat/completions": "chat", "/v1/responses": "responses", "/v1/messages": "messages"}
_WRITERS = {"chat": _chat, "responses": _responses, "messages": _messages}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        api = _APIS.get(self.path.partition("?")[0])
        asked = Asked(api, body, {name.lower(): value for name, value in self.headers.items()})
        if self.server.keep:
            self.server.asked.append(asked)
        answer = self.server.brain(asked) if api else Fails(404, {"message": "No such route."})
        if isinstance(answer, Fails):
            status, headers, reply = answer.status, answer.headers, {"error": answer.error}
        elif isinstance(answer, Sends):
            status, headers, reply = answer.status, {"retry-after-ms": "1"}, answer.body
        else:
            status, headers, reply = 200, {}, {"id": f"r{asked.turn}", "model": asked.model}
            reply |= _WRITERS[api](answer, asked.turn)
        payload = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        if api == "responses" and body.get("stream") and status == 200:
            payload, headers = _events(reply), {"content-type": "text/event-stream"}
        self.send_response(status)
        for name, value in {"content-type": "application/json", "content-length": len(payload), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass


class Endpoint(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, brain=None, *, keep=True):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.brain, self.keep, self.asked = brain, keep, []

    def base_url(self, agent="openai"):
        return f"http://127.0.0.1:{self.server_port}" + ("" if agent.startswith("anthropic") else "/v1")

    def handle_error(self, request, client_address):
        """Clients are killed in mid-request on purpose, so only a brain's own bug is worth a traceback."""
        if not isinstance(sys.exception(), ConnectionError | json.JSONDecodeError):
            super().handle_error(request, client_address)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
