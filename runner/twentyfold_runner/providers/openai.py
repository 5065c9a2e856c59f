"""OpenAI's two APIs: Responses, and the Chat Completions that compatible servers speak."""

import json
import os
from collections.abc import Sequence
from typing import Any

import openai

from twentyfold_runner.errors import SetupError
from twentyfold_runner.providers.chat import (
    REQUEST_SECONDS,
    RETRIES,
    Chat,
    ChatModel,
    ModelReply,
    ToolCall,
    ToolResult,
    spoken,
)
from twentyfold_runner.providers.prices import Price, Tokens


def open_model(prefix: str, name: str, base_url: str | None, options: dict[str, Any], price: Price | None) -> ChatModel:
    """A model behind OpenAI's SDK. Raises SetupError if there is neither a key nor a base URL."""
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


class Completions(Chat):
    """A chat over the Chat Completions API."""

    def answer(self, results: Sequence[tuple[ToolCall, ToolResult]]) -> None:
        self.history += [{"role": "tool", "tool_call_id": call.id, "content": result.text} for call, result in results]

    async def send(self) -> Any:
        system = [{"role": "system", "content": self.system}] if self.system else []
        functions = [{"name": t.name, "description": t.description, "parameters": t.schema} for t in self.tools]
        return await self.model.client.chat.completions.with_raw_response.create(
            model=self.model.name,
            messages=[*system, *self.history],
            tools=[{"type": "function", "function": function} for function in functions] or openai.omit,
            extra_body=self.model.options,
        )

    def read(self, body: dict[str, Any]) -> ModelReply:
        choice = body["choices"][0]
        message = choice.get("message") or {}
        if choice.get("finish_reason") == "content_filter" or message.get("refusal"):
            return ModelReply(stop="content_refusal")
        content = message.get("content") or ""
        text = content if isinstance(content, str) else "".join(p["text"] for p in content if p["type"] == "text")
        # Servers differ in where they put reasoning, and each wants its own field back.
        kept = {
            name: message[name] for name in ("reasoning", "reasoning_content", "reasoning_details") if message.get(name)
        }
        calls: list[ToolCall] = []
        for given in message.get("tool_calls") or []:
            call_id = given.get("id")
            if not call_id or any(call.id == call_id for call in calls):
                call_id = f"call_{len(self.history)}_{len(calls)}"
            function = given.get("function") or {}
            call = ToolCall.read(call_id, function.get("name"), function.get("arguments"))
            calls.append(call)
            # Local servers parse the history's arguments, and refuse the whole request if they are broken.
            echo = {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)}
            extra = {"extra_content": given["extra_content"]} if given.get("extra_content") else {}
            kept.setdefault("tool_calls", []).append({"id": call.id, "type": "function", "function": echo, **extra})
        self.history.append({"role": "assistant", "content": content or (None if calls else ""), **kept})
        return ModelReply(spoken(text), calls)

    def tokens(self, usage: dict[str, Any]) -> Tokens:
        return _tokens(usage.get("prompt_tokens"), usage.get("prompt_tokens_details"), usage.get("completion_tokens"))


class Responses(Chat):
    """A chat over the Responses API."""

    def answer(self, results: Sequence[tuple[ToolCall, ToolResult]]) -> None:
        self.history += [
            {"type": "function_call_output", "call_id": call.id, "output": result.text} for call, result in results
        ]

    async def send(self) -> Any:
        # Strict mode, the default here, would make every optional argument required.
        tools = [
            {"type": "function", "name": t.name, "description": t.description, "parameters": t.schema, "strict": False}
            for t in self.tools
        ]
        return await self.model.client.responses.with_raw_response.create(
            model=self.model.name,
            instructions=self.system or openai.omit,
            input=self.history,
            tools=tools or openai.omit,
            store=False,
            extra_body=self.model.options,
        )

    def read(self, body: dict[str, Any]) -> ModelReply:
        texts: list[str] = []
        calls = []
        refused = (body.get("incomplete_details") or {}).get("reason") == "content_filter"
        items = list(body["output"])
        # A reply that was cut off while reasoning cannot be sent back: reasoning must have an item after it.
        while items and items[-1]["type"] == "reasoning":
            items.pop()
        for item in items:
            if item["type"] == "function_call":
                calls.append(ToolCall.read(item["call_id"], item.get("name"), item.get("arguments")))
                item["arguments"] = json.dumps(calls[-1].arguments) if calls[-1].broken else item.get("arguments")
            elif item["type"] == "message":
                refused = refused or any(part["type"] == "refusal" for part in item["content"])
                texts += [part["text"] for part in item["content"] if part["type"] == "output_text"]
        self.history += items
        return ModelReply(stop="content_refusal") if refused else ModelReply(spoken("\n".join(texts)), calls)

    def tokens(self, usage: dict[str, Any]) -> Tokens:
        return _tokens(usage.get("input_tokens"), usage.get("input_tokens_details"), usage.get("output_tokens"))


def _tokens(total: int | None, details: dict[str, Any] | None, output: int | None) -> Tokens:
    cached, written = (int((details or {}).get(name) or 0) for name in ("cached_tokens", "cache_write_tokens"))
    return Tokens(int(total or 0), cached, written, int(output or 0))
