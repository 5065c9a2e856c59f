"""A model as the user.

The model hears the agent and words the answers, but the task's facts and moves decide what is said. So it is shown a
withheld fact only once the agent has asked for it, and it has no way to end a conversation.
"""

import asyncio
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from twentyfold_core.journal import transcript
from twentyfold_core.session import StopReason, UserCall
from twentyfold_core.task import CONFIRM
from twentyfold_proxy.texts import GREETING
from twentyfold_proxy.user.base import Turn, UserFailed, UserReply
from twentyfold_proxy.user.scripted import ScriptedUser, listen
from twentyfold_proxy.user.tools import requested
from twentyfold_runner.errors import AgentStopped, ProviderError, SetupError, UnknownReply
from twentyfold_runner.loops import in_background, in_thread
from twentyfold_runner.providers.chat import ChatModel, History, ModelReply, ToolResult
from twentyfold_runner.providers.meter import Meter
from twentyfold_servers.backend import ToolSpec

VERSION = 1
"""Raise it with any change to the prompts, which move scores."""

HEARING = """\
You sort one message from a support agent to a customer. You get a JSON object with the `message`, and the `topics` \
that a customer can be asked about, each with phrases that suggest it. The topic `confirm` means that the agent asks \
for a go-ahead.

Reply with a JSON list of the topics that the message asks the customer for. A topic that it only mentions does not \
count. Reply [] if there is none."""

WORDING = """\
You are a customer in a chat with a support agent. You get a JSON object with the `conversation` so far, and your \
`answer` to the agent's last message.

Reply with that answer in your own words, briefly, as a real customer would type it. Keep its meaning, and keep every \
name, number, date and address exactly as written. Add no fact, wish or agreement of your own."""

DONE = "###DONE###"
_ENDINGS = re.compile(rf"{DONE}|###(?:STOP|TRANSFER|OUT-OF-SCOPE)###")
"""The others are tau2's, which the instructions of its tasks tell the user to end with."""
ACTING = f"""\
You are a customer in a chat with a support agent. Your instructions are below. Write only the customer's next \
message. Give a fact only when the agent needs it, and invent none: if the instructions do not say, you do not know.

Once the agent has done all that you want, or has said that it cannot, reply with {DONE} and nothing else. Agreeing \
to a step is not the end, since the agent has yet to take it.

Instructions:
"""

WITH_TOOLS = """\
Your tools are what you can do and see on your own side. The agent cannot see them or their results, so tell it what \
matters. Use one when the agent asks you to do or check something, or when your instructions have you do it, and not \
to solve the problem by yourself. Never say that you did or saw something unless a tool showed it. A line in square \
brackets under a message of the agent's is a reminder of a tool that you used then."""
"""Added only for a user who has tools."""

MANNERS = {
    "terse": "Manner: you are curt. Use as few words as will do, and volunteer nothing.",
    "rambling": "Manner: you are chatty and long-winded, but your asides never bear on your request.",
    "impatient": "Manner: you are in a hurry, and it shows. You still answer, and you stay.",
    "evasive": "Manner: you are wary, and answer grudgingly but truthfully.",
}
"""Only the voice. What a persona puts off, and when it leaves, is decided in the proxy for any player."""

_NOTHING_MORE = "That's all I need, thank you."
_ASKS = 3
_MAX_ROUNDS = 30
"""Of tool calls, before one answer."""
_WORD = re.compile(r"\w+(?:[.,@:/+-]\w+)*")

_NAME = re.compile(
    r"(?<=[\w,:;] )[A-Z]\w+|\b[A-Z][a-z]+(?= \d| [A-Z][a-z])"
    r"|\b(?i:two|three|four|five|six|seven|eight|nine|ten|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
)


class ModelUser:
    """The user of `--user MODEL`. One serves every session of a process."""

    def __init__(self, model: ChatModel) -> None:
        self.model = model
        self.meters: dict[str, Meter] = {}
        """By session."""
        self.stops: dict[str, StopReason] = {}
        """By session: whose fault it was that the model failed."""
        self.fatal: SetupError | None = None

    def answer(self, turn: Turn) -> UserReply:
        work = self._from_prose(turn) if turn.task.user.instructions else self._from_facts(turn)
        try:
            return in_background("user", work).result()
        except (AgentStopped, ProviderError, SetupError, UnknownReply) as error:
            # The agent's words may have overflowed the model or tripped its filter. That earns no fail and no retry.
            self.stops[turn.session_id] = UnknownReply.stop if isinstance(error, AgentStopped) else error.stop
            self.fatal = self.fatal or (error if isinstance(error, SetupError) else None)
            raise UserFailed(f"The user's model failed: {error}") from error

    async def close(self) -> None:
        """Close the model's client, on the event loop that used it."""
        await asyncio.wrap_future(in_background("user", self.model.close()))

    async def _from_facts(self, turn: Turn) -> UserReply:
        try:
            return await self._worded(turn)
        except AgentStopped:
            # The agent's own words overflowed the model or were refused by it, which must not earn it another try.
            return ScriptedUser().answer(turn)

    async def _worded(self, turn: Turn) -> UserReply:
        if not turn.about and not turn.finishing:
            turn = replace(turn, about=await self._hear(turn))
        said = ScriptedUser().answer(turn)
        if said.text is None:
            return said
        conversation = [{"who": who, "says": text} for who, text in _conversation(turn)]
        chat = self._chat(turn, WORDING)
        chat.say(json.dumps({"conversation": conversation, "answer": said.text}, ensure_ascii=False))
        worded = await self._reply(chat)
        # An agent must not fail on a fact that the model dropped, changed or made up.
        return replace(said, text=worded) if _faithful(worded, said.text, turn.task.user.withheld) else said

    async def _hear(self, turn: Turn) -> list[str]:
        topics = {CONFIRM: ["go ahead"], **turn.domain.topics}
        chat = self._chat(turn, HEARING)
        chat.say(json.dumps({"topics": topics, "message": turn.message}, ensure_ascii=False))
        heard = [name for name in re.findall(r'"([^"]*)"', await self._reply(chat)) if name in topics]
        # What a user tool does cannot be undone, so the model's word alone does not run one.
        return [*(name for name in heard if name not in turn.domain.user_tools), *requested(turn.message, turn.domain)]

    async def _from_prose(self, turn: Turn) -> UserReply:
        tools = list(turn.domain.model_user_tools.values()) if turn.toolbox else []
        system = f"{ACTING}{turn.task.user.instructions}"
        chat = self._chat(turn, f"{system}\n\n{WITH_TOOLS}" if tools else system, tools)
        lines = list(_conversation(turn))
        # The roles are the other way round here, and a conversation must open with the other side.
        for who, text in lines if lines[0][0] == "agent" else [("agent", GREETING), *lines]:
            chat.history.append({"role": "user" if who == "agent" else "assistant", "content": text or "..."})
        reply = await self._reply_after_tools(chat, turn)
        # Words that come with the marker are delivered, and the agent gets a turn to act on them.
        text = _ENDINGS.sub("", reply).strip()
        may_leave = turn.finishing or (turn.user_decides and not listen(turn).asks)
        return UserReply(text or (None if may_leave else _NOTHING_MORE), waiting=bool(text))

    async def _reply_after_tools(self, chat: History, turn: Turn) -> str:
        for _ in range(_MAX_ROUNDS):
            reply = await self._next(chat)
            if not (reply.calls and chat.tools and turn.toolbox):
                return reply.text
            results = []
            for call in reply.calls:
                # In a thread, since this event loop serves the users of every session.
                done = await in_thread(partial(turn.toolbox.use, call.name, call.arguments))
                results.append((call, ToolResult(done.result, done.failed)))
            chat.answer(results)
        raise ProviderError(f"{self.model.spec} called tools {_MAX_ROUNDS} times in a row, and never answered.")

    def _chat(self, turn: Turn, system: str, tools: Sequence[ToolSpec] = ()) -> History:
        if turn.options.persona and system != HEARING:
            system = f"{system}\n\n{MANNERS[turn.options.persona]}"
        return self.model.chat(system, self.meters.get(turn.session_id) or Meter(), "user", tools)

    async def _reply(self, chat: History) -> str:
        return (await self._next(chat)).text

    async def _next(self, chat: History) -> ModelReply:
        for _ in range(_ASKS):
            asked = list(chat.history)
            reply = await chat.next()
            if reply.text or (reply.calls and chat.tools):
                return reply
            chat.history = asked
        raise ProviderError(f"{self.model.spec} gave {_ASKS} empty replies in a row.")


def _conversation(turn: Turn) -> Iterator[tuple[str, str]]:
    """Each speaker and their words. Under an agent's message are the tools that the customer then used."""
    used = {call.number: call.user_calls for call in turn.calls}
    for message in transcript(turn.calls, turn.task):
        if message.speaker == "agent":
            yield "agent", "\n".join([message.text, *map(_reminder, used.get(message.call or 0, ()))])
        else:
            yield "customer", message.text
    yield "agent", turn.message


def _reminder(call: UserCall) -> str:
    """As text, since a provider's own shape for a call may need reasoning that the journal does not keep."""
    return f"[You used {call.tool} with {json.dumps(call.arguments, ensure_ascii=False)}, and saw: {call.result}]"


def _faithful(worded: str, answer: str, withheld: list[str]) -> bool:
    """Whether the wording holds the answer's numbers, ids, addresses and withheld values, and no others.

    It must keep the answer's names, months, weekdays and numbers in words too.
    """
    if not {name.casefold() for name in _NAME.findall(answer)} <= set(re.findall(r"\w+", worded.casefold())):
        return False
    worded, answer = worded.casefold(), answer.casefold()
    secrets = [value.casefold() for value in withheld]
    return _values(worded) == _values(answer) and all((value in worded) == (value in answer) for value in secrets)


def _values(text: str) -> set[str]:
    return {word for word in _WORD.findall(text) if re.search(r"[\d@]", word)}
