"""The conversation: the agent says something, and the user answers or leaves. It knows nothing of how they meet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from twentyfold_core.journal import is_opening, transcript
from twentyfold_core.session import Call, Options, StopReason
from twentyfold_core.task import Task
from twentyfold_proxy.texts import GREETING
from twentyfold_proxy.user import personas
from twentyfold_proxy.user.base import Turn, UserPlayer, UserReply
from twentyfold_proxy.user.toolbox import Toolbox
from twentyfold_servers.backend import Backend, Fork
from twentyfold_servers.clock import use_tools

FAREWELL = "No, that's all. Thank you."


@dataclass
class Conversation:
    """One conversation of a session. Whoever speaks through it journals the turn, and takes over `now` and `stop`."""

    session_id: str
    task: Task
    """With the user of this conversation."""
    domain: Backend
    options: Options
    user: UserPlayer
    fork: Fork
    calls: Sequence[Call]
    """The journal since this conversation began."""
    is_last: bool
    now: datetime
    """The session's clock, which the user's own tools may move."""
    stop: StopReason | None = None
    """Set once a turn has ended the session."""

    def opening(self) -> str | None:
        """The user's first message. It is the same however often it is asked for."""
        user = self.task.user
        if user.opening or user.instructions is None:
            return personas.opening(user.opening, self.task, self.options)
        # A user written as prose makes their opening up, so it is drawn out once and then read from the journal.
        if any(map(is_opening, self.calls)):
            return next((message.text for message in transcript(self.calls) if message.is_opening), "")
        return self.user.answer(replace(self._turn(GREETING), greeting=True)).text

    def say(
        self, text: str, about: Sequence[str] = (), *, finishing: bool = False, user_decides: bool = False
    ) -> UserReply:
        """Send the user a message. If the agent is `finishing` or the `user_decides`, a reply with no text ends it."""
        toolbox = Toolbox(self.fork, self.domain, self.now)
        turn = replace(self._turn(text, about, finishing=finishing), user_decides=user_decides, toolbox=toolbox)
        reply = self._settled(turn, self.user.answer(turn))
        return replace(reply, changes=[*toolbox.changes, *reply.changes], user_calls=toolbox.calls)

    def _settled(self, turn: Turn, reply: UserReply) -> UserReply:
        """The reply once it has ended the conversation, or has set off the tools that are topics."""
        text, about, finishing, user_decides = turn.message, turn.about, turn.finishing, turn.user_decides
        if user_decides and reply.text is None and "?" in text and not any(call.farewell for call in self.calls):
            # An agent that asks "Anything else?" may be waiting for the answer before it closes its records.
            return UserReply(FAREWELL, nearly_heard=reply.nearly_heard, farewell=True)
        if reply.leaves:
            self.stop = "user_left"
        elif reply.text is None and self.is_last:
            self.stop = "finished"
        if finishing or reply.text is None:
            return reply
        person = next(iter(self.task.subjects), "")
        # A user written as prose reports no topics, so only those that the agent named can set their tools off.
        asked = list(about) if self.task.user.instructions else reply.topics
        done = use_tools(self.fork.call, self.domain, person, asked, self.now)
        self.now = done.clock or self.now
        return replace(reply, text=f"{reply.text} {done.result}" if done.result else reply.text, changes=done.changes)

    def _turn(self, text: str, about: Sequence[str] = (), *, finishing: bool = False) -> Turn:
        return Turn(self.session_id, self.task, self.domain, self.options, self.calls, text, list(about), finishing)
