"""A model as a chat agent: the plainest loop that lets it call tools until it has a reply for the user."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from twentyfold_core.journal import SESSION_TOOLS, START_TASK, is_between
from twentyfold_runner.agents.base import AgentContext
from twentyfold_runner.agents.chat.loop import EMPTY_REPLIES, Chat, ChatAgent, Respond
from twentyfold_runner.errors import AgentStopped
from twentyfold_runner.providers.chat import ChatModel, History, ToolCall, ToolResult
from twentyfold_runner.transport.base import Connection

VERSION = 2
"""Raise it with any change to the loop or to what the model is told, which moves scores."""

_NUDGE = "Your reply was empty. Call a tool, or write to the user."
_BROKEN = "The arguments were not a valid JSON object of a usable size, so nothing was done. Send the call again."


class ModelAgent(ChatAgent):
    """`openai:MODEL` or `anthropic:MODEL`. What the model writes outside a tool call is its reply."""

    def __init__(self, model: ChatModel, system_prompt: str | None = None) -> None:
        super().__init__(system_prompt)
        self.model = model

    def settings(self) -> dict[str, Any]:
        options = {"model_options": self.model.options} if self.model.options else {}
        return {**super().settings(), **options, "loop_version": VERSION}

    @asynccontextmanager
    async def conversation(self, context: AgentContext, instructions: str) -> AsyncIterator[Respond]:
        async with context.connect() as connection:
            history = self.model.chat(instructions, context.meter, "agent", await connection.tools())

            async def respond(chat: Chat) -> str | None:
                history.say(chat.message)
                return await _work(context, connection, history, chat)

            yield respond


async def _work(context: AgentContext, connection: Connection, history: History, chat: Chat) -> str | None:
    empty_replies = 0
    # The loop has fetched the opening, so a model that begins by asking for it too adds nothing to the journal.
    opening = ToolResult(json.dumps({"policy": chat.policy, "date": chat.date, "user": chat.message}))
    has_begun = len(chat.messages) > 1
    while context.current().ended is None and not (context.task.later and is_between(context.calls())):
        turn = await history.next()
        if turn.text and not turn.calls:
            return turn.text
        empty_replies = 0 if turn.calls else empty_replies + 1
        if turn.calls:
            # In the order given, so that writes asked for together land the same way every time.
            results = []
            for call in turn.calls:
                is_repeat = not has_begun and (call.name, call.arguments) == (START_TASK, {})
                results.append((call, opening if is_repeat else await _call(context, connection, call)))
                has_begun = True
            history.answer(results)
        elif empty_replies < EMPTY_REPLIES:
            history.say(_NUDGE)
        else:
            raise AgentStopped("empty_reply")
    return None


async def _call(context: AgentContext, connection: Connection, call: ToolCall) -> ToolResult:
    # A broken call is sent too, so that the journal shows it and it counts toward the call limit.
    if call.name in SESSION_TOOLS:
        # They are not listed, but a model that was trained or scripted on them may still call them.
        answer = await context.step(lambda live: live.call_session_tool(call.name, call.arguments))
        result = ToolResult(answer.text, answer.is_error)
    else:
        result = await connection.call(call.name, call.arguments)
    return ToolResult(_BROKEN, is_error=True) if call.broken and result.is_error else result
