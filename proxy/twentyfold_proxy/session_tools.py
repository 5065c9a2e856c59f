"""The three tools that every session has beside its domain's: an MCP agent's way into the conversation."""

from typing import Any

from twentyfold_core.base import Data
from twentyfold_core.errors import unknown
from twentyfold_core.journal import ASK_USER, FINISH_TASK, START_TASK
from twentyfold_core.task import CONFIRM
from twentyfold_proxy import texts
from twentyfold_proxy.faults.idempotency import with_recovery
from twentyfold_proxy.user import tools as user_tools
from twentyfold_proxy.user.base import UserReply
from twentyfold_proxy.user.conversation import Conversation
from twentyfold_servers.arguments import BadArguments, Parser
from twentyfold_servers.backend import Backend, ToolSpec

MAX_TOPICS = 3


class _Finish(Data):
    """The arguments of the agent's last message."""

    message: str


class _Ask(_Finish):
    """The arguments of a question to the user."""

    about: list[str] | None = None


read_no_arguments, _read_finish, _read_ask = Parser(Data), Parser(_Finish), Parser(_Ask)


def call_session_tool(conversation: Conversation, tool: str, arguments: object) -> dict[str, Any]:
    """Speak for the agent, and return the fields of the journal's `Call`. Raises BadArguments."""
    if tool == START_TASK:
        read_no_arguments(arguments)
        return {"result": {"date": f"{conversation.now:%A %Y-%m-%d %H:%M}", "user": conversation.opening()}}
    if tool == ASK_USER:
        asked = _read_ask(arguments)
        reply = conversation.say(asked.message, _checked_topics(asked.about or [], conversation.domain))
        return turn_fields(conversation, asked.message, reply, finishing=False)
    message = _read_finish(arguments).message
    return turn_fields(conversation, message, conversation.say(message, finishing=True), finishing=True)


def turn_fields(conversation: Conversation, message: str, reply: UserReply, finishing: bool) -> dict[str, Any]:
    """The fields of the journal's `Call` for one message to the user and their answer."""
    result: dict[str, Any]
    if not finishing:
        result = {"user": reply.text}
    elif reply.text is not None:
        result = {"ended": False, "user": reply.text, "how": texts.STILL_OPEN}
    else:
        result = {"ended": True} if conversation.is_last else {"ended": True, "next": texts.MORE_LATER}
    return {"result": result, "told": message, **reply.for_journal()}


def _checked_topics(about: list[str], domain: Backend) -> list[str]:
    if len(about) > MAX_TOPICS:
        raise BadArguments(f"about: give at most {MAX_TOPICS} topics, and ask about the rest in another message.")
    topics = _topics(domain)
    for topic in about:
        if topic not in topics:
            raise BadArguments(f"about: {unknown('topic', topic, topics)}")
    return about


def all_tools(domain: Backend, *, faults: bool = False, chat: bool = False) -> list[ToolSpec]:
    """What an agent sees."""
    tools = [*([] if chat else _session_tools(domain)), *domain.tools.values()]
    return with_recovery(domain, tools) if faults else tools


def _session_tools(domain: Backend) -> list[ToolSpec]:
    asked = {topic: ways for topic, ways in domain.topics.items() if ways and topic not in domain.user_tools}
    hints = "; ".join(f"{topic} ({', '.join(ways[:4])})" for topic, ways in asked.items())
    about = {
        "type": "array",
        "items": {"type": "string", "enum": _topics(domain)},
        "maxItems": MAX_TOPICS,
        "description": (f"{texts.ABOUT} Others: {hints}." if hints else texts.ABOUT) + user_tools.described(domain),
    }
    message = {"type": "string", "description": "What the user reads."}
    return [
        _spec(START_TASK, texts.START_TASK),
        _spec(ASK_USER, texts.ASK_USER, message=message, about=about),
        _spec(FINISH_TASK, texts.FINISH_TASK, message=message),
    ]


def _topics(domain: Backend) -> list[str]:
    return list(dict.fromkeys([*domain.topics, CONFIRM]))


def _spec(name: str, description: str, **properties: object) -> ToolSpec:
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    # MCP takes a tool to be destructive unless told otherwise, and a client may then want approval for each call.
    hints = {"destructiveHint": False, "idempotentHint": name == START_TASK, "openWorldHint": False}
    return ToolSpec(name, description, {**schema, "required": ["message"]} if properties else schema, hints=hints)
