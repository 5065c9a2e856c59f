"""What an outside chat agent is sent each turn, and the interface to one, be it a URL or a function."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any, TypeAlias

from twentyfold_core.session import StopReason
from twentyfold_runner.agents.base import AgentContext
from twentyfold_runner.errors import ProviderError


@dataclass(frozen=True)
class Request:
    """One turn. Its fields are a template's placeholders, and a function's parameters."""

    conversation: str
    message: str
    messages: list[dict[str, str]]
    tools_url: str
    instructions: str
    policy: str
    date: str
    headers: dict[str, str]
    """The context that the agent may pass on to its tool calls."""


DEFAULT_FIELDS = ("conversation", "message", "messages", "tools_url", "instructions")
"""What is sent to an agent that does not choose."""

Send: TypeAlias = Callable[[Request], Coroutine[Any, Any, str]]
"""Returns the reply. Raises AgentStopped, ProviderError or SetupError."""


class TurnLost(ProviderError):
    """The connection to the service broke, or a gateway gave up on it, so it may still be working on the turn."""


class TurnDropped(TurnLost):
    """The service broke a turn off, and is still up. That may be its own crash, so the trial gets no second try."""

    stop: StopReason = "unknown_reply"


class ChatService(ABC):
    """Someone's chat agent."""

    replicas = 1
    fields: frozenset[str]
    """The fields of a `Request` that reach it."""
    has_answered = False

    @abstractmethod
    def begin(self, replica: int, context: AgentContext) -> Send:
        """A new conversation with one of its replicas."""

    async def wait_until_up(self, seconds: float, note: Callable[[str], None]) -> None:  # noqa: B027
        """Give it time to start. A service that is still down is reported by its first turn."""

    def settings(self) -> dict[str, Any]:
        """What, beside its name, makes it this agent."""
        return {}
