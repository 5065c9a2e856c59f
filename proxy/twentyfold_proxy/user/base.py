"""What any player of the user is asked, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from twentyfold_core.errors import TwentyfoldError
from twentyfold_core.session import Call, Change, Options, UserCall
from twentyfold_core.task import Task
from twentyfold_proxy.user.toolbox import Toolbox
from twentyfold_servers.backend import Backend


class UserFailed(TwentyfoldError):
    """The simulator could not answer. The trial is an error."""


@dataclass(frozen=True, slots=True)
class Turn:
    """One message to the user, with all that a player needs to answer it."""

    session_id: str
    task: Task
    domain: Backend
    options: Options
    calls: Sequence[Call]
    """This conversation so far. A player keeps no state of its own, so that any process can go on with a session."""
    message: str
    about: Sequence[str] = ()
    finishing: bool = False
    user_decides: bool = False
    """The message is a chat agent's reply. If it asks nothing and the user has no move left, the user is done."""
    greeting: bool = False
    """The message is not the agent's: it draws the opening out of a user written as prose."""
    toolbox: Toolbox | None = None
    """Runs the domain's `model_user_tools`. There is none for the opening."""


@dataclass(frozen=True, slots=True)
class UserReply:
    """The user's answer to one message. The journal's `Call` explains the fields that the two share."""

    text: str | None
    """None, when the agent is finishing or the user decides, lets the conversation end."""
    topics: list[str] = field(default_factory=list)
    moves: list[int] = field(default_factory=list)
    unanswered: list[str] = field(default_factory=list)
    leaves: bool = False
    changes: list[Change] = field(default_factory=list)
    """What the user wrote with their own tools. The conversation fills this in, not a player."""
    user_calls: list[UserCall] = field(default_factory=list)
    """Filled in likewise."""
    unheard: bool = False
    declined: bool = False
    farewell: bool = False
    waiting: bool = False
    nearly_heard: list[str] = field(default_factory=list)

    def for_journal(self) -> dict[str, Any]:
        """The fields of the journal's `Call` that say what the user made of the message, and did."""
        names = ("topics", "moves", "unanswered", "changes", "unheard", "declined", "farewell", "nearly_heard")
        return {name: getattr(self, name) for name in (*names, "user_calls", "waiting")}


class UserPlayer(Protocol):
    """A script, a model or a persona that plays the user."""

    def answer(self, turn: Turn) -> UserReply:
        """Runs in a worker thread. Raises UserFailed."""
