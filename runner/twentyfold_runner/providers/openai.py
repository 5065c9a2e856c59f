"""OpenAI's two APIs: Responses, and the Chat Completions that compatible servers speak."""

import json
import os
from collections.abc import Sequence
from typing import Any

import openai
from pydantic_core import to_json

from twentyfold_runner.errors import SetupError
from twentyfold_runner.providers.blame import MODELS_OWN, cause_of_finish
from twentyfold_runner.providers.chat import (
    REQUEST_SECONDS,
    RETRIES,
    ChatModel,
    History,
    ModelReply,
    ToolCall,
    ToolResult,
)
from twentyfold_runner.providers.prices import Price, Tokens
from twentyfold_runner.providers.reasoning import spoken

_REASONING_FIELDS = ("reasoning", "reasoning_content", "reasoning_details", "extra_content")
"""Servers differ in where they put reasoning, and each wants its own field back, even when it is empty."""
_NO_REPLY = "(no reply)"
"""Mistral refuses an empty turn, and a user's message straight after a tool's."""


def open_model(prefix: str, name: str, base_url: str | None, options: dict[str, Any], price: Price | None) -> ChatModel:
    """A model behind the OpenAI SDK. `prefix` and the address choose the API."""
    base_url = base_url or os.environ.get("OPENAI_BASE_URL") or None
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    if not key and base_url is None:
        raise SetupError(f"{prefix}:{name} needs a key. Set OPENAI_API_KEY, or pass --base-url for a local server.")
    client = openai.AsyncOpenAI(
        api_key=key or "none",
        base_url=base_url,
        max_retries=RETRIES,
        timeout=openai.Timeout(REQUEST_SECONDS, connect=10),
    )
    responses = prefix == "openai-responses" or (prefix == "openai" and client.base_url.host == "api.openai.com")
    return ChatModel(f"{prefix}:{name}", name, client, openai, Responses if responses else Completions, options, price)


class Completions(History):
    """A conversation over Chat Completions."""

    def result_messages(self, results: Sequence[tuple[ToolCall, ToolResult]]) -> list[Any]:
        return [{"role": "tool", "tool_call_id": call.id, "content": result.text} for call, result in results]

    async def send(self) -> Any:
        system = [{"role": "system", "content": self.system}] if self.system else []
        functions = [{"name": t.name, "description": t.description, "parameters": t.schema} for t in self.tools]
        tools = [{"type": "function", "function": function} for function in functions]
        return await _post(self.model, "/chat/completions", messages=[*system, *self.history], tools=tools or None)

    def error(self, body: dict[str, Any]) -> Any:
        if body.get("error"):
            return body["error"]
        return body if body.get("object") == "error" else body["choices"][0].get("error")

    def finish_reason(self, body: dict[str, Any]) -> str:
        choice = body["choices"][0]
        if _message(body).get("refusal"):
            return "refusal"
        # OpenRouter says `error` of whatever it has no word for, and gives the model's own reason beside it.
        native = choice.get("native_finish_reason") or ""
        if choice.get("finish_reason") == "error" and cause_of_finish(native) in MODELS_OWN:
            return native
        return choice.get("finish_reason") or ""

    def read(self, body: dict[str, Any]) -> ModelReply:
        message = _message(body)
        content = message.get("content") or ""
        text = content if isinstance(content, str) else "".join(p["text"] for p in content if p["type"] == "text")
        kept = {name: message[name] for name in _REASONING_FIELDS if message.get(name) is not None}
        calls: list[ToolCall] = []
        for given in message.get("tool_calls") or []:
            function = given.get("function") or {}
            call = self.read_call(given.get("id"), function.get("name"), function.get("arguments"))
            calls.append(call)
            # Local servers parse the history's arguments, and refuse the whole request if they are broken.
            arguments = json.dumps(call.arguments, ensure_ascii=False)
            echo = {"name": self.names.for_provider(call.name), "arguments": arguments}
            extra = {"extra_content": given["extra_content"]} if given.get("extra_content") else {}
            kept.setdefault("tool_calls", []).append({"id": call.id, "type": "function", "function": echo, **extra})
        self.history.append({"role": "assistant", "content": content or (None if calls else _NO_REPLY), **kept})
        return ModelReply(spoken(text), calls)

    def drop(self, body: dict[str, Any]) -> None:
        reasoning = {} if _message(body).get("reasoning_content") is None else {"reasoning_content": ""}
        self.history.append({"role": "assistant", "content": _NO_REPLY, **reasoning})

    def tokens(self, usage: dict[str, Any]) -> Tokens:
        return _tokens(usage, "prompt_tokens", "completion_tokens")


class Responses(History):
    """A conversation over the Responses API, with nothing stored at the provider."""

    def result_messages(self, results: Sequence[tuple[ToolCall, ToolResult]]) -> list[Any]:
        return [{"type": "function_call_output", "call_id": call.id, "output": result.text} for call, result in results]

    async def send(self) -> Any:
        # Strict mode, the default here, would make every optional argument required.
        tools = [
            {"type": "function", "name": t.name, "description": t.description, "parameters": t.schema, "strict": False}
            for t in self.tools
        ]
        given = {"instructions": self.system or None, "input": self.history or None, "tools": tools or None}
        return await _post(self.model, "/responses", store=False, **given)

    def finish_reason(self, body: dict[str, Any]) -> str:
        if reason := (body.get("incomplete_details") or {}).get("reason"):
            return str(reason)
        if any(part["type"] == "refusal" for part in _parts(body["output"])):
            return "refusal"
        if any(item.get("status") == "incomplete" for item in body["output"]):
            return "max_output_tokens"
        return body.get("status") or ""

    def read(self, body: dict[str, Any]) -> ModelReply:
        items = list(body["output"])
        # Reasoning cannot go back without an item after it.
        while items and items[-1]["type"] == "reasoning":
            items.pop()
        if any(map(_is_only_an_id, items)):
            # Nothing is stored to look that id up in, and the items after it refer to it through their own.
            items = [_without_id(item) for item in items if not _is_only_an_id(item)]
        calls = []
        for item in items:
            if item["type"] == "function_call":
                call = self.read_call(item.get("call_id"), item.get("name"), item.get("arguments"))
                calls.append(call)
                item.update(call_id=call.id, name=self.names.for_provider(call.name))
                item["arguments"] = json.dumps(call.arguments) if call.broken else item.get("arguments")
        self.history += items
        texts = [part["text"] for part in _parts(items) if part["type"] == "output_text"]
        return ModelReply(spoken("\n".join(texts)), calls)

    def tokens(self, usage: dict[str, Any]) -> Tokens:
        return _tokens(usage, "input_tokens", "output_tokens")


async def _post(model: ChatModel, path: str, **fields: Any) -> Any:
    """Send the fields that are not None, and the model's options.

    They are plain JSON already. The SDK's `create` would walk all of them in every turn, and encode them more slowly.
    """
    body = {"model": model.name} | {name: value for name, value in fields.items() if value is not None} | model.options
    with model.client_with_room() as client:
        return await client.post(
            path,
            content=to_json(body, inf_nan_mode="null"),
            cast_to=openai.AsyncAPIResponse[object],
            # As `create` says it, so that an admin key in the environment is never sent.
            options={"security": {"bearer_auth": True}},
        )


def _message(body: dict[str, Any]) -> dict[str, Any]:
    return body["choices"][0].get("message") or {}


def _parts(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [part for item in items if item["type"] == "message" for part in item["content"]]


def _is_only_an_id(item: dict[str, Any]) -> bool:
    return item["type"] == "reasoning" and not (item.get("encrypted_content") or item.get("content"))


def _without_id(item: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in item.items() if name != "id"}


def _tokens(usage: dict[str, Any], input_field: str, output_field: str) -> Tokens:
    details = usage.get(f"{input_field}_details") or {}
    cached = int(details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or 0)
    written = int(details.get("cache_write_tokens") or 0)
    read, output, total = (int(usage.get(name) or 0) for name in (input_field, output_field, "total_tokens"))
    if cached + written > read:
        # This gateway counts as Anthropic does, with the cache apart from the rest of the input.
        read += cached + written
    # Gemini bills thinking as output, but counts it only in the total.
    return Tokens(read, cached, written, max(output, total - read) if read else output)
