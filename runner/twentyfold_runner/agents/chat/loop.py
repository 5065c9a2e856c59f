"""The chat loop: the user speaks, the agent replies, and so on until the user is done."""

from abc import abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

from twentyfold_core.base import digest
from twentyfold_core.journal import START_TASK
from twentyfold_core.printable import storable
from twentyfold_core.session import StopReason
from twentyfold_proxy.chat_turns import chat_policy, instructions
from twentyfold_proxy.live_session import LiveSession
from twentyfold_runner.agents.base import Agent, AgentContext
from twentyfold_runner.errors import AgentStopped

EMPTY_REPLIES = 3
"""In a row, after which the agent has given up."""
MAX_REPLY = 2**16
"""Characters of a reply that the user reads."""


@dataclass(frozen=True)
class Chat:
    """One conversation so far, as the agent is given it."""

    messages: list[dict[str, str]]
    """Each has a `role`, user or assistant, and a `content`. The last is the user's."""
    instructions: str
    policy: str
    date: str

    @property
    def message(self) -> str:
        """What the user has just said."""
        return self.messages[-1]["content"]


Respond: TypeAlias = Callable[[Chat], Awaitable[str | None]]
"""One turn of the agent: its reply, or None if the conversation ended while it worked."""


class ChatAgent(Agent):
    """An agent that replies in plain text. It has only the domain's tools, and the user decides when to stop."""

    chat = True

    def __init__(self, system_prompt: str | None) -> None:
        self._system_prompt = system_prompt

    @abstractmethod
    def conversation(self, context: AgentContext, instructions: str) -> AbstractAsyncContextManager[Respond]:
        """Begin a conversation, with no memory of any other."""

    def settings(self) -> dict[str, Any]:
        return {} if self._system_prompt is None else {"system_prompt": digest(self._system_prompt)}

    async def play(self, context: AgentContext) -> StopReason:
        answer = await context.step(lambda live: live.call_session_tool(START_TASK, {}))
        if answer.is_error:
            return "agent_exit"
        date, domain = answer.result["date"], context.domain
        chat = Chat([], instructions(domain, date, self._system_prompt), chat_policy(domain), date)
        empty_replies = 0
        async with self.conversation(context, chat.instructions) as respond:
            while not answer.is_error and "user" in answer.result and context.current().ended is None:
                chat = _with(chat, "user", answer.result["user"] or "")
                reply = await respond(chat)
                if reply is None:
                    break
                empty_replies = 0 if reply.strip() else empty_replies + 1
                if empty_replies == EMPTY_REPLIES:
                    raise AgentStopped("empty_reply")
                chat = _with(chat, "assistant", storable(reply[:MAX_REPLY]))
                answer = await context.step(partial(LiveSession.reply, message=chat.messages[-1]["content"]))
        return "agent_exit"


def _with(chat: Chat, role: str, content: str) -> Chat:
    return replace(chat, messages=[*chat.messages, {"role": role, "content": content}])
