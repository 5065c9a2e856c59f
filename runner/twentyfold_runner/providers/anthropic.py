"""Anthropic's Messages API."""

import os
from collections.abc import Sequence
from typing import Any

import anthropic

from twentyfold_runner.errors import SetupError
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

_MAX_TOKENS = 16_000
_CACHED = {"type": "ephemeral"}


def open_model(prefix: str, name: str, base_url: str | None, options: dict[str, Any], price: Price | None) -> ChatModel:
    """A model behind the Anthropic SDK."""
    base_url = base_url or os.environ.get("ANTHROPIC_BASE_URL") or None
    key, token = (os.environ.get(name, "").strip() or None for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"))
    if not (key or token or base_url):
        raise SetupError(f"{prefix}:{name} needs a key. Set ANTHROPIC_API_KEY.")
    client = anthropic.AsyncAnthropic(
        api_key=key or (None if token else "none"),
        auth_token=token,
        base_url=base_url,
        max_retries=RETRIES,
        timeout=anthropic.Timeout(REQUEST_SECONDS, connect=10),
    )
    return ChatModel(f"{prefix}:{name}", name, client, anthropic, Messages, options, price)


class Messages(History):
    """A conversation over the Messages API."""

    def result_messages(self, results: Sequence[tuple[ToolCall, ToolResult]]) -> list[Any]:
        blocks = [
            {"type": "tool_result", "tool_use_id": call.id, "content": result.text, "is_error": result.is_error}
            for call, result in results
        ]
        return [{"role": "user", "content": blocks}]

    async def send(self) -> Any:
        tools: list[dict[str, Any]] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.schema} for tool in self.tools
        ]
        if tools:
            # Every trial of a domain shares this prefix. The marker on the request follows the conversation's end.
            tools[-1]["cache_control"] = _CACHED
        with self.model.client_with_room() as client:
            return await client.messages.with_raw_response.create(
                model=self.model.name,
                max_tokens=_MAX_TOKENS,
                system=self.system or anthropic.omit,
                messages=self.history,
                tools=tools or anthropic.omit,
                cache_control=_CACHED if tools else anthropic.omit,
                extra_body=self.model.options,
            )

    def finish_reason(self, body: dict[str, Any]) -> str:
        return body.get("stop_reason") or ""

    def read(self, body: dict[str, Any]) -> ModelReply:
        # The API sends empty text blocks and empty turns, but does not take them back.
        blocks = [block for block in body["content"] if block["type"] != "text" or block["text"].strip()]
        calls = []
        for block in blocks:
            if block["type"] == "tool_use":
                call = self.read_call(block.get("id"), block.get("name"), block.get("input"))
                calls.append(call)
                block.update(id=call.id, name=self.names.for_provider(call.name), input=call.arguments)
        text = "\n".join(block["text"] for block in blocks if block["type"] == "text").strip()
        if any(block["type"] not in ("thinking", "redacted_thinking") for block in blocks):
            self.history.append({"role": "assistant", "content": blocks})
        return ModelReply(spoken(text), calls)

    def tokens(self, usage: dict[str, Any]) -> Tokens:
        names = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")
        fresh, cached, written, output = (int(usage.get(name) or 0) for name in names)
        return Tokens(fresh + cached + written, cached, written, output)
