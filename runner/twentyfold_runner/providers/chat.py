"""A conversation with a model, whatever its provider."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NoReturn
from urllib.parse import urlsplit

from twentyfold_core.printable import storable
from twentyfold_core.redaction import redacted
from twentyfold_proxy.limits import MAX_BODY_BYTES
from twentyfold_runner.errors import AgentStopped, ProviderError, SetupError, UnknownReply
from twentyfold_runner.providers.blame import Why, blame, cause_of_finish, fault, quoted, status_and_body
from twentyfold_runner.providers.meter import Meter
from twentyfold_runner.providers.names import CallIds, ToolNames
from twentyfold_runner.providers.prices import Price, Tokens, list_price
from twentyfold_runner.providers.truncation import PromptWatch
from twentyfold_servers.backend import ToolSpec

RETRIES = 4
"""Of one request, by the SDK, which backs off and honours Retry-After."""
REQUEST_SECONDS = 600.0
MAX_BYTES = MAX_BODY_BYTES // 4
"""Of one call's arguments. Escapes can triple that, and the proxy refuses a larger request unread."""
REQUESTS_A_CLIENT = 32
"""At once. A client walks all its connections for each request, so hundreds on one would cost more than the tools."""
_DEEPEST = 50
_MAX_PAUSES = 20
_MAX_TRIES = 3
_SEND_AGAIN = {
    Why.CUT: "Your reply was cut off at the token limit, so it was dropped and nothing was done. Send a shorter one.",
    Why.BROKEN_OUTPUT: "Your reply was malformed, so it was dropped and nothing was done. Send it again.",
}
_OUT_OF_ROOM = (Why.CUT, Why.OVERFLOW)
_LIMIT_OPTIONS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
_SHORTENING_OPTIONS = ("truncation", "context_management", "transforms", "truncate_prompt_tokens")
"""With one of these in --model-options, the provider shortens prompts because it was asked to."""


@dataclass(frozen=True)
class ToolCall:
    """A call that a model asks for, under the name that the server knows."""

    id: str
    name: str
    arguments: dict[str, Any]
    broken: bool = False
    """The model's arguments were no JSON object. `arguments` then holds their text, under a name that no tool takes."""

    @classmethod
    def read(cls, call_id: str, name: Any, given: Any) -> "ToolCall":
        """A call from whatever the model sent. Its arguments may be JSON text or a value."""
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
    """What a tool answered, as the model reads it."""

    text: str
    is_error: bool = False


@dataclass(frozen=True)
class ModelReply:
    """A whole turn of the model's, without its reasoning."""

    text: str = ""
    calls: list[ToolCall] = field(default_factory=list)


@dataclass
class ChatModel:
    """One model at one address, shared by all of a run's conversations in one role."""

    spec: str
    name: str
    client: Any
    """The SDK's async client."""
    sdk: Any
    """The SDK's module. Both name their exceptions alike."""
    dialect: Callable[["ChatModel", str, Sequence[ToolSpec], Meter, str], "History"]
    options: dict[str, Any]
    price: Price | None
    has_answered: bool = False
    """It has given a whole reply in this run, so its set-up works."""
    stops_before_answering: int = 0
    _in_flight: Counter[Any] = field(default_factory=Counter, init=False)
    """The number of requests on `client`, and on each copy of it."""

    @cached_property
    def address(self) -> str:
        """The base URL, without the parts that may hold a key."""
        parts = urlsplit(str(self.client.base_url))
        return redacted(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}".rstrip("/"))

    def chat(self, system: str, meter: Meter, role: str, tools: Sequence[ToolSpec] = ()) -> "History":
        """Begin a conversation. `role` is agent, user or judge."""
        return self.dialect(self, system, tools, meter, role)

    def cost(self, tokens: Tokens) -> float | None:
        """In US dollars, or None if the price is unknown."""
        return self.price.of(tokens) if self.price else list_price(self.name, self.address, tokens)

    @contextmanager
    def client_with_room(self) -> Iterator[Any]:
        """A client for one request: the first that has room, or a new copy with connections of its own."""
        counts = self._in_flight
        client = next((one for one in (self.client, *counts) if counts[one] < REQUESTS_A_CLIENT), None)
        if client is None:
            client = self.client.copy(http_client=self.sdk.DefaultAsyncHttpxClient())
        counts[client] += 1
        try:
            yield client
        finally:
            counts[client] -= 1

    async def close(self) -> None:
        """Close the clients' connections."""
        for client in {self.client, *self._in_flight}:
            await client.close()


class History(ABC):
    """A chat with a model, kept in its provider's own shape so that reasoning blocks go back as they came."""

    def __init__(self, model: ChatModel, system: str, tools: Sequence[ToolSpec], meter: Meter, role: str) -> None:
        self.model, self.system = model, system
        self.names = ToolNames(tool.name for tool in tools)
        self.tools = [replace(tool, name=self.names.for_provider(tool.name)) for tool in tools]
        self.history: list[Any] = []
        self._meter, self._role = meter, role
        self._who = f"{model.spec} at {model.address}"
        self._is_first = role == "agent"
        """The next request opens the agent's conversation, so all of it is ours."""
        self._call_ids, self._prompt = CallIds(), PromptWatch()
        self._prompt.add(system)

    def say(self, text: str) -> None:
        """Add a message from the user."""
        self._prompt.add(text)
        self.history.append(self.user_message(text))

    def answer(self, results: Sequence[tuple[ToolCall, ToolResult]]) -> None:
        """Give the results of all of the last turn's calls."""
        for _, result in results:
            self._prompt.add(result.text)
        self.history += self.result_messages(results)

    async def next(self) -> ModelReply:
        """The model's next whole turn. Raises AgentStopped, ProviderError, SetupError or UnknownReply."""
        try:
            return await self._whole_turn()
        except AgentStopped as stopped:
            if self._role == "agent" or self.model.has_answered:
                raise
            # A user's or judge's request holds the agent's words, so one failure does not show a wrong set-up.
            self.model.stops_before_answering += 1
            if self.model.stops_before_answering < _MAX_TRIES:
                raise
            advice = "Check its context size and its content filter."
            raise SetupError(f"The {self._role}'s model has not answered once. {stopped} {advice}") from None

    # What each API does in its own way.

    def user_message(self, text: str) -> Any:
        """The history's entry for a message from the user."""
        return {"role": "user", "content": text}

    @abstractmethod
    def result_messages(self, results: Sequence[tuple[ToolCall, ToolResult]]) -> list[Any]:
        """The history's entries for the results of one turn's calls."""

    @abstractmethod
    async def send(self) -> Any:
        """Make the request, and return the SDK's raw response."""

    async def fetch(self, first: bool) -> bytes:
        """Send, and return the reply's body. `first` says that the request holds nothing of the agent's making."""
        model = self.model
        self._meter.begin()
        try:
            response = await self.send()
        except model.sdk.APIError as error:
            self._meter.end(lost=True)
            raise blame(self._who, *status_and_body(error), has_answered=model.has_answered, first=first) from None
        self._meter.end(lost=self._role != "agent" or response.retries_taken > 0)
        content: bytes = await response.http_response.aread()
        return content

    def error(self, body: dict[str, Any]) -> Any:
        """The failure that a reply with the status 200 reports, if any."""
        return body.get("error")

    @abstractmethod
    def finish_reason(self, body: dict[str, Any]) -> str:
        """The provider's word for why the reply ended."""

    @abstractmethod
    def read(self, body: dict[str, Any]) -> ModelReply:
        """Add the reply to the history."""

    def drop(self, body: dict[str, Any]) -> None:  # noqa: B027
        """Add what the API needs in the history in place of a reply that cannot be used. Most need nothing."""

    @abstractmethod
    def tokens(self, usage: dict[str, Any]) -> Tokens:
        """The counts in a reply's `usage`."""

    def read_call(self, call_id: Any, name: Any, arguments: Any) -> ToolCall:
        """A call as the model sent it, with an id of its own and the server's name for its tool."""
        served = self.names.for_server(name) if isinstance(name, str) else name
        return ToolCall.read(self._call_ids.claim(call_id), served, arguments)

    async def _whole_turn(self) -> ModelReply:
        is_first, pauses, tries = self._is_first, 0, 0
        while True:
            cause, reason, reply = await self._request()
            if cause is Why.COMPLETE:
                return reply
            if cause is Why.PAUSED:
                pauses += 1
                if pauses < _MAX_PAUSES:
                    continue
            elif cause in _SEND_AGAIN:
                tries += 1
                if tries < _MAX_TRIES:
                    self.say(_SEND_AGAIN[cause])
                    continue
            # A model that has had room for a whole reply before ran out of it by its own rambling.
            is_ours = cause in _OUT_OF_ROOM and not self.model.has_answered
            raise fault(cause, f"{self._who} ended its reply with `{quoted(reason)}`.", first=is_first and is_ours)

    async def _request(self) -> tuple[Why, str, ModelReply]:
        """Make one request. The reply is empty unless it is complete or paused."""
        model, first = self.model, self._is_first
        self._is_first = False
        content = await self.fetch(first)
        try:
            return self._take(_well_formed(json.loads(content)), first)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            said = quoted(content.decode(errors="replace"))
        if not said:
            # Providers keep a slow request alive with blank lines, and give up by closing it.
            raise ProviderError(f"{self._who} sent an empty body.")
        message = f"{self._who} sent something that is not a model's reply: {said}."
        raise UnknownReply(message) if model.has_answered else SetupError(f"{message} Check the base URL.")

    def _take(self, body: dict[str, Any], first: bool) -> tuple[Why, str, ModelReply]:
        model, usage = self.model, body.get("usage")
        tokens = self.tokens(usage or {})
        if error := self.error(body):
            if usage:
                self._meter.add(self._role, model.spec, tokens, model.cost(tokens))
            raise blame(self._who, 200, {"error": error}, has_answered=model.has_answered, first=first)
        self._meter.add(self._role, model.spec, tokens, model.cost(tokens) if usage else None)
        self._check_prompt_was_whole(body, tokens)
        reason = self.finish_reason(body)
        # vLLM says `tool_calls` of a reply that it cut, and only the count gives that away.
        if reason == "tool_calls" and tokens.output in (model.options.get(name) for name in _LIMIT_OPTIONS):
            reason = "length"
        cause, reply = cause_of_finish(reason), ModelReply()
        if cause in (Why.COMPLETE, Why.PAUSED):
            reply = self.read(body)
        elif cause in _SEND_AGAIN:
            self.drop(body)
        model.has_answered |= cause not in _OUT_OF_ROOM
        # A paused turn that calls our tools cannot go on without their results.
        return Why.COMPLETE if reply.calls else cause, reason, reply

    def _check_prompt_was_whole(self, body: dict[str, Any], tokens: Tokens) -> None:
        was_cut = self._prompt.was_cut(tokens, counter=(body.get("provider"), body.get("model")))
        if was_cut and not any(name in self.model.options for name in _SHORTENING_OPTIONS):
            raise SetupError(
                f"{self._who} cuts prompts: it counted {tokens.input:,} tokens in a request of at least "
                f"{self._prompt.at_least:,}, so the model did not see all of it. Give the model a larger context "
                "(for Ollama, set OLLAMA_CONTEXT_LENGTH)."
            )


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
