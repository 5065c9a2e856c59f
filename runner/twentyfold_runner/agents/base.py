"""What an agent is, and what it is given for one attempt."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any

from twentyfold_core.session import Call, Session, StopReason
from twentyfold_core.store import Store
from twentyfold_core.task import Task
from twentyfold_runner.providers.meter import Meter
from twentyfold_runner.transport.base import Connection, Transport
from twentyfold_servers.backend import Backend


@dataclass
class AgentContext:
    """What an agent is given for one attempt, and where it leaves its output."""

    session: Session
    domain: Backend
    task: Task
    """With its answers. Only the scripted agents look at it."""
    prompt: str
    meter: Meter
    store: Store
    transport: Transport
    output: str | None = None
    """What the agent printed or returned. It is left here, so that it is kept when a limit cuts the agent off."""
    log: str = ""
    """A program's standard error, or a function's traceback. Kept, and never graded."""

    @property
    def url(self) -> str:
        """The session's MCP address, for an outside agent."""
        return self.transport.url(self.session)

    def connect(self) -> AbstractAsyncContextManager[Connection]:
        """Connect a built-in agent to the session."""
        return self.transport.connect(self.session)

    def current(self) -> Session:
        """The session as it is stored now."""
        return self.store.session(self.session.id)

    def calls(self) -> list[Call]:
        """The session's journal so far."""
        return self.store.calls(self.session.id)


class Agent(ABC):
    """The interface of every kind of agent. trial/participants.py picks one from the text of `--agent`."""

    scripted = False
    """Its scores are not a model's."""
    launched = False
    """It is outside code, whose spend we cannot see."""
    has_worked = False
    """It has made a call, so a crash is no longer taken for a fault in its set-up."""

    @abstractmethod
    async def play(self, context: AgentContext) -> StopReason:
        """Work the session, and return the stop reason to record if it is still open.

        Raises AgentStopped, ProviderError, SetupError or UnknownReply. A time limit and Ctrl-C cancel it.
        """

    def settings(self) -> dict[str, Any]:
        """What, beside its name, makes it this agent. A run refuses to go on with other settings."""
        return {}

    def tasks(self, known: Collection[str]) -> set[str] | None:
        """The only tasks that it can play, or None for any. `known` are those of the chosen domains."""
        return None
