"""A chat agent's way into the conversation: it is given the user's message, and replies in plain text.

The journal keeps each turn as the session tool that would have done the same, so a chat is read, recorded and replayed
like any other session.
"""

from typing import Any

from twentyfold_core.journal import ASK_USER, FINISH_TASK
from twentyfold_proxy import texts
from twentyfold_proxy.session_tools import turn_fields
from twentyfold_proxy.user.base import UserReply
from twentyfold_proxy.user.conversation import Conversation
from twentyfold_servers.backend import Backend


def take_turn(conversation: Conversation, message: str) -> dict[str, Any]:
    """Give the user the agent's reply, and return the fields of the journal's `Call`."""
    reply = conversation.say(message, user_decides=True) if message.strip() else UserReply(texts.STILL_THERE)
    moves = conversation.task.user.moves
    finishing = reply.text is None or any(moves[index].when == "finish" for index in reply.moves)
    return {"tool": FINISH_TASK if finishing else ASK_USER, **turn_fields(conversation, message, reply, finishing)}


def instructions(domain: Backend, date: str, system_prompt: str | None = None) -> str:
    """What a chat agent is told: a prompt, then the policy and the date, unless the prompt has a place for them."""
    prompt = texts.CHAT_PROMPT if system_prompt is None else system_prompt.strip()
    policy = chat_policy(domain)
    parts = [policy.join(piece.replace("{date}", date) for piece in prompt.split("{policy}"))]
    if "{policy}" not in prompt:
        parts.append(policy)
    if "{date}" not in prompt:
        parts.append(f"It is now {date}.")
    return "\n\n".join(parts)


def chat_policy(domain: Backend) -> str:
    """The policy, and what the user can be asked to do, which an MCP agent reads in a session tool's description."""
    actions = [f"- {(domain.topics[name] or [name])[0]}: {text}" for name, text in domain.user_tools.items()]
    return "\n".join([domain.policy.strip(), *(["", texts.USER_ACTIONS, *actions] if actions else [])])
