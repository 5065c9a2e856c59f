"""Inspect's model as one more provider, so that it plays in our own model loop."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from inspect_ai.model import (
    ChatMessage,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    Model,
    ModelOutput,
    ModelRefusalError,
    ModelUsage,
)
from inspect_ai.tool import ToolCallError, ToolInfo, ToolParams
from inspect_ai.util import LimitExceededError, sample_limits

from twentyfold_core.session import StopReason
from twentyfold_runner.agents.base import AgentContext
from twentyfold_runner.agents.model import ModelAgent
from twentyfold_runner.errors import AgentStopped, ProviderError
from twentyfold_runner.providers.blame import blame, quoted
from twentyfold_runner.providers.chat import ChatModel, History, ModelReply, ToolCall, ToolResult
from twentyfold_runner.providers.meter import Meter
from twentyfold_runner.providers.prices import Tokens
from twentyfold_servers.backend import ToolSpec

_SETTINGS = {"temperature", "top_p", "top_k", "seed", "max_tokens", "reasoning_effort", "reasoning_tokens"}
"""Those of Inspect's that a run records, and refuses to mix."""
_STOPS: dict[str, StopReason] = {"token": "token_limit", "cost": "token_limit", "message": "turn_limit"}
_STOPS |= {"turn": "turn_limit", "time": "time_limit", "working": "time_limit"}
_CLOCK_SLACK = 0.05
"""Seconds by which a timer may fire before the limit's own clock runs out."""


@dataclass
class InspectModel(ChatModel):
    """Inspect's model for one sample. It keeps what Inspect's log should show."""

    messages: list[ChatMessage] = field(default_factory=list)
    """Of all the sample's conversations."""
    output: ModelOutput | None = None
    limit: LimitExceededError | None = None
    """The limit of Inspect's that stopped the model."""

    @classmethod
    def of(cls, model: Model) -> "InspectModel":
        """Wrap the model that Inspect is evaluating."""
        options = model.config.model_dump(include=_SETTINGS, exclude_none=True)
        return cls(f"inspect:{model}", model.name, model, None, _InspectHistory, options, None)

    @property
    def address(self) -> str:
        return "Inspect"

    def cost(self, tokens: Tokens) -> float | None:
        return self.output.usage.total_cost if self.output and self.output.usage else None

    async def close(self) -> None:
        """The client is Inspect's to close."""


class InspectAgent(ModelAgent):
    """Our model loop, under Inspect's time limits."""

    async def play(self, context: AgentContext) -> StopReason:
        try:
            return await super().play(context)
        except asyncio.CancelledError:
            # Inspect cancels a sample that runs out of time, which would else count as an interruption.
            left = [limit.remaining for limit in (sample_limits().time, sample_limits().working)]
            if any(seconds is not None and seconds < _CLOCK_SLACK for seconds in left):
                context.store.end(context.session.id, "time_limit", release=False)
            raise


class _InspectHistory(History):
    """A conversation in Inspect's messages. A reply's body is its `ModelOutput` as JSON."""

    model: InspectModel

    def __init__(self, model: ChatModel, system: str, tools: Sequence[ToolSpec], meter: Meter, role: str) -> None:
        super().__init__(model, system, tools, meter, role)
        self._infos = [
            ToolInfo(name=tool.name, description=tool.description, parameters=ToolParams.model_validate(tool.schema))
            for tool in self.tools
        ]
        # The model's list is the history, so that it is whole however the conversation ends.
        self.history, self._start = self.model.messages, len(self.model.messages)
        self.history.append(ChatMessageSystem(content=system))

    def user_message(self, text: str) -> Any:
        return ChatMessageUser(content=text)

    def result_messages(self, results: Sequence[tuple[ToolCall, ToolResult]]) -> list[Any]:
        return [
            ChatMessageTool(
                content=result.text,
                tool_call_id=call.id,
                function=self.names.for_provider(call.name),
                error=ToolCallError("unknown", result.text) if result.is_error else None,
            )
            for call, result in results
        ]

    async def send(self) -> ModelOutput:
        output: ModelOutput = await self.model.client.generate(self.history[self._start :], self._infos)
        return output

    async def fetch(self, first: bool) -> bytes:
        self._meter.begin()
        try:
            self.model.output = await self.send()
        except Exception as error:
            self._meter.end(lost=not isinstance(error, LimitExceededError))
            raise self._blamed(error, first) from error
        self._meter.end(lost=False)
        return self.model.output.model_dump_json().encode()

    def _blamed(self, error: Exception, first: bool) -> Exception:
        if isinstance(error, LimitExceededError):
            self.model.limit = error
            if error.type in _STOPS:
                return AgentStopped(_STOPS[error.type], error.message)
        if isinstance(error, ModelRefusalError):
            return AgentStopped("content_refusal", str(error))
        # Inspect wraps what the provider's SDK raised.
        for raised in (error.__cause__, error):
            if isinstance(status := getattr(raised, "status_code", None), int):
                body = getattr(raised, "body", None) or str(raised)
                return blame(self._who, status, body, has_answered=self.model.has_answered, first=first)
        return ProviderError(f"{self._who} failed: {type(error).__name__}: {quoted(str(error.__cause__ or error))}.")

    def error(self, body: dict[str, Any]) -> Any:
        # Inspect fills `error` beside a stop reason that it has understood, too.
        return body["error"] if not body["choices"] or body["choices"][0]["stop_reason"] == "unknown" else None

    def finish_reason(self, body: dict[str, Any]) -> str:
        reason: str = body["choices"][0]["stop_reason"]
        # Inspect's word for a reason that the server did not give, as some never do.
        return "" if reason == "unknown" else reason

    def read(self, body: dict[str, Any]) -> ModelReply:
        message = ModelOutput.model_validate(body).message
        asked = message.tool_calls or []
        # Inspect keeps only the complaint about arguments that it could not parse, and that is no JSON either.
        calls = [self.read_call(call.id, call.function, call.parse_error or call.arguments) for call in asked]
        message.tool_calls = [
            replace(given, id=call.id, function=self.names.for_provider(call.name))
            for given, call in zip(asked, calls, strict=True)
        ] or None
        self.history.append(message)
        return ModelReply(message.text.strip(), calls)

    def tokens(self, usage: dict[str, Any]) -> Tokens:
        used = ModelUsage.model_validate(usage)
        cached, written = used.input_tokens_cache_read or 0, used.input_tokens_cache_write or 0
        return Tokens(used.input_tokens + cached + written, cached, written, used.output_tokens)
