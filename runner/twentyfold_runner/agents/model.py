"""A model as the agent: the plainest loop that lets it call tools until the session ends."""

import json
from typing import Any

from twentyfold_core.journal import ASK_USER, FINISH_TASK, exchange, is_between
from twentyfold_core.session import StopReason
from twentyfold_runner.agents.base import Agent, AgentContext
from twentyfold_runner.errors import AgentStopped
from twentyfold_runner.providers.chat import MAX_BYTES, ChatModel, ToolCall, ToolResult
from twentyfold_runner.transport.base import Connection

_EMPTY_REPLIES = 3
_NUDGE = "Your reply was empty. Call a tool, or write to the user."
_BROKEN = "The arguments were not a valid JSON object of a usable size, so nothing was done. Send the call again."


class ModelAgent(Agent):
    """`openai:MODEL` or `anthropic:MODEL`. What the model writes outside a tool call is said to the user."""

    def __init__(self, model: ChatModel) -> None:
        self.model = model

    def settings(self) -> dict[str, Any]:
        return {"model_options": self.model.options} if self.model.options else {}

    async def play(self, context: AgentContext) -> StopReason:
        async with context.connect() as connection:
            chat = self.model.chat("", context.meter, "agent", await connection.tools())
            chat.say(context.prompt)
            empty_replies = 0
            user_is_done = False
            while context.current().ended is None and not (context.task.later and is_between(context.calls())):
                turn = await chat.next()
                empty_replies = 0 if turn.calls or turn.text else empty_replies + 1
                if turn.calls:
                    # In the order given, so that writes asked for together land the same way every time.
                    chat.answer([(call, await _call(connection, call)) for call in turn.calls])
                    user_is_done = False
                elif turn.text:
                    tool = FINISH_TASK if user_is_done else ASK_USER
                    chat.say(_words(await connection.call(tool, {"message": turn.text[: MAX_BYTES // 4]})))
                    user_is_done = tool == ASK_USER and _nothing_new(context)
                elif empty_replies < _EMPTY_REPLIES:
                    chat.say(_NUDGE)
                else:
                    raise AgentStopped("empty_reply")
        return "agent_exit"


async def _call(connection: Connection, call: ToolCall) -> ToolResult:
    # A broken call is sent too, so that the journal shows it and it counts toward the call limit.
    result = await connection.call(call.name, call.arguments)
    return ToolResult(_BROKEN, is_error=True) if call.broken and result.is_error else result


def _words(result: ToolResult) -> str:
    """What the user said, as the chat message that the model expects after its own."""
    return result.text if result.is_error else json.loads(result.text).get("user") or result.text


def _nothing_new(context: AgentContext) -> bool:
    """Whether the user gave the stock answer, or only repeated what they have said since the agent last acted."""
    *earlier, last = context.calls()
    answered: set[str] = set()
    for turn in map(exchange, reversed(earlier)):
        if turn is None or turn.finishing or turn.call.moves:
            break
        answered.update(turn.call.topics)
    return not (last.moves or last.unanswered) and set(last.topics) <= answered
