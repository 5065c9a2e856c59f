"""What an agent is, and what it is given for one attempt."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any

from twentyfold_core.session import Call, Session, StopReason
from twentyfold_core.store import Store
from twentyfold_core.task import Task
from twentyfold_proxy.live_session import Answer, LiveSession
from twentyfold_proxy.sessions import Sessions
from twentyfold_proxy.threads import Threads
from twentyfold_runner.providers.meter import Meter
from twentyfold_runner.transport.base import Connection, Transport
from twentyfold_servers.backend import Backend
from twentyfold_servers.catalog import Catalog


@dataclass
class AgentContext:
    """What an agent is given for one attempt, and where it leaves its output."""

    session: Session
    domain: Backend
    task: Task
    """With its answers. Only the scripted agents look at it."""
    prompt: str
    meter: Meter
    sessions: Sessions
    transport: Transport
    place: object = None
    """What the agent's `admitted` gave this attempt."""
    output: str | None = None
    """What the agent printed or returned. It is left here, so that it is kept when a limit cuts the agent off."""
    log: str = ""
    """A program's standard error, or a function's traceback. Kept, and never graded."""
    threads: Threads = field(default_factory=Threads)
    """What its steps run on."""

    @property
    def store(self) -> Store:
        """The run's store."""
        return self.sessions.store

    @property
    def url(self) -> str:
        """The session's MCP address, for an outside agent."""
        return self.transport.url(self.session)

    def connect(self) -> AbstractAsyncContextManager[Connection]:
        """Connect a built-in agent to the session."""
        return self.transport.connect(self.session)

    async def step(self, step: Callable[[LiveSession], Call]) -> Answer:
        """Take a step that no tool offers, such as a turn of a chat."""
        return await self.sessions.step_on(self.threads, self.session.token, step)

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
    chat = False
    """It is given the user's messages and replies in plain text, so it has none of the session tools."""
    has_worked = False
    """It has made a call, so a crash is no longer taken for a fault in its set-up."""

    @abstractmethod
    async def play(self, context: AgentContext) -> StopReason:
        """Work the session, and return the stop reason to record if it is still open.

        Raises AgentStopped, ProviderError, SetupError or UnknownReply. A time limit and Ctrl-C cancel it.
        """

    def running(self, sessions: Sessions, note: Callable[[str], None]) -> AbstractAsyncContextManager[None]:
        """Whatever must last for all of this process's trials. `note` tells the person who runs them something."""
        return nullcontext()

    def admitted(self) -> AbstractAsyncContextManager[object]:
        """Wait until it can take another attempt. The attempt's session opens, and its clock starts, only then."""
        return nullcontext()

    def check_tasks(self, catalog: Catalog) -> None:  # noqa: B027
        """Raises InputError if it cannot play these tasks in one run."""

    def settings(self) -> dict[str, Any]:
        """What, beside its name, makes it this agent. A run refuses to go on with other settings."""
        return {}

    def tasks(self, known: Collection[str]) -> set[str] | None:
        """The only tasks that it can play, or None for any. `known` are those of the chosen domains."""
        return None
