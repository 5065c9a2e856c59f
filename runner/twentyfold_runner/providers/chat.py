"""A conversation with a model, whatever its provider."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn
from urllib.parse import urlsplit

from twentyfold_core.printable import storable
from twentyfold_core.redaction import redacted
from twentyfold_core.session import StopReason
from twentyfold_proxy.transport.http import MAX_BODY_BYTES
from twentyfold_runner.errors import ProviderError, SetupError
from twentyfold_runner.providers.blame import blame
from twentyfold_runner.providers.meter import Meter
from twentyfold_runner.providers.prices import Price, Tokens, list_price
from twentyfold_servers.backend import ToolSpec

RETRIES = 4
"""Of one request, by the SDK, which backs off and honours Retry-After."""
REQUEST_SECONDS = 600.0
MAX_BYTES = MAX_BODY_BYTES // 4
"""Of one call's arguments. Escapes can triple that, and the proxy refuses a larger request unread."""
_DEEPEST = 50
_THOUGHTS = re.compile(r"\A\s*<think>.*?(</think>|\Z)|\A.*?</think>", re.DOTALL)


@dataclass(frozen=True)
class ToolCall:
    """A tool call that a model asked for."""

    id: str
    name: str
    arguments: dict[str, Any]
    broken: bool = False
    """The model's arguments were no JSON object. `arguments` then holds their text, under a name that no tool takes."""

    @classmethod
    def read(cls, call_id: str, name: Any, given: Any) -> "ToolCall":
        """The call as a model wrote it. Arguments that cannot be used give a `broken` call."""
        try:
            arguments = json.loads(given or "{}", parse_constant=_refuse) if isinstance(given, str) else given or {}
            # This also turns down 1e999 and lone surrogates, which the transport would change or choke on.
            size = len(json.dumps(arguments, allow_nan=False, ensure_ascii=False).encode())
            usable = isinstance(arguments, dict) and size <= MAX_BYTES and _depth(arguments) <= _DEEPEST
        except (ValueError, RecursionError):
            usable = False
        name = storable(str(name or "unnamed"))[:200]
        if usable:
            return cls(call_id, name, arguments)
        return cls(call_id, name, {"unreadable_arguments": storable(str(given))[:2000]}, broken=True)


@dataclass(frozen=True)
class ToolResult:
    """A tool's reply, as the model reads it."""

    text: str
    is_error: bool = False


@dataclass(frozen=True)
class ModelReply:
    """One turn of a model: its words, its tool calls, or why it stopped."""

    text: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    stop: StopReason | None = None
    """`content_refusal` or `context_overflow`."""


@dataclass
class ChatModel:
    """One model at one address, shared by all its chats."""

    spec: str
    name: str
    client: Any
    """The SDK's async client, shared by all conversations."""
    sdk: Any
    """The SDK's module. Both name their exceptions alike."""
    dialect: Callable[["ChatModel", str, Sequence[ToolSpec], Meter, str], "Chat"]
    options: dict[str, Any]
    price: Price | None
    has_answered: bool = False

    @property
    def address(self) -> str:
        """The base URL, without the parts that may hold a key."""
        parts = urlsplit(str(self.client.base_url))
        return redacted(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}".rstrip("/"))

    def chat(self, system: str, meter: Meter, role: str, tools: Sequence[ToolSpec] = ()) -> "Chat":
        """Begin a chat, whose tokens `meter` counts under `role`."""
        return self.dialect(self, system, tools, meter, role)

    def cost(self, tokens: Tokens) -> float | None:
        """In US dollars, or None if the price is unknown."""
        return self.price.of(tokens) if self.price else list_price(self.name, self.address, tokens)

    async def close(self) -> None:
        """Close the SDK's client."""
        await self.client.close()


class Chat(ABC):
    """Keeps the history in its provider's own shape, so that reasoning blocks go back as they came."""

    def __init__(self, model: ChatModel, system: str, tools: Sequence[ToolSpec], meter: Meter, role: str) -> None:
        self.model, self.system, self.tools = model, system, tools
        self.history: list[Any] = []
        self._meter, self._role = meter, role

    def say(self, text: str) -> None:
        """Add a user's message to the history."""
        self.history.append({"role": "user", "content": text})

    @abstractmethod
    def answer(self, results: Sequence[tuple[ToolCall, ToolResult]]) -> None:
        """Give the results of all of the last turn's calls."""

    @abstractmethod
    async def send(self) -> Any:
        """Make the request, and return the SDK's raw response."""

    @abstractmethod
    def read(self, body: dict[str, Any]) -> ModelReply:
        """Add the reply to the history."""

    @abstractmethod
    def tokens(self, usage: dict[str, Any]) -> Tokens:
        """Read the usage in a reply."""

    async def next(self) -> ModelReply:
        """The model's next turn. Raises AgentStopped, ProviderError or SetupError."""
        model = self.model
        who = f"{model.spec} at {model.address}"
        self._meter.begin()
        try:
            response = await self.send()
        except model.sdk.APIError as error:
            self._meter.end(lost=True)
            raise blame(who, *status_and_body(error), has_answered=model.has_answered) from None
        self._meter.end(lost=self._role != "agent" or response.retries_taken > 0)
        try:
            body = _well_formed(json.loads(await response.http_response.aread()))
            if body.get("error"):
                # Gateways, and the Responses API, report some failures inside a 200.
                raise blame(who, 200, body, has_answered=True)
            self._count(body.get("usage"))
            turn = self.read(body)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            message = f"{who} sent something that is not a model's reply."
            raise (
                ProviderError(message) if model.has_answered else SetupError(f"{message} Check the base URL.")
            ) from None
        model.has_answered = True
        return turn

    def _count(self, usage: dict[str, Any] | None) -> None:
        tokens = self.tokens(usage or {})
        self._meter.add(self._role, self.model.spec, tokens, self.model.cost(tokens) if usage else None)


def status_and_body(error: Any) -> tuple[int | None, Any]:
    """Of either SDK's APIError. A timeout counts as a 408, since something was there to wait for."""
    status = 408 if type(error).__name__ == "APITimeoutError" else getattr(error, "status_code", None)
    return status, error.body or error.message


def spoken(text: str) -> str:
    """A reply without the reasoning that some servers leave in it. Reasoning must not count as told to the user."""
    return _THOUGHTS.sub("", text).strip()


def _well_formed(value: Any) -> Any:
    if isinstance(value, dict):
        return {storable(name): _well_formed(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_well_formed(inner) for inner in value]
    return storable(value) if isinstance(value, str) else value


def _depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)
