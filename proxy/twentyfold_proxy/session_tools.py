"""The three tools that every session has beside its domain's."""

from pydantic import BaseModel, ConfigDict

from twentyfold_core.errors import unknown
from twentyfold_core.task import CONFIRM
from twentyfold_proxy import texts
from twentyfold_proxy.user import tools as user_tools
from twentyfold_servers.arguments import BadArguments, Parser
from twentyfold_servers.backend import Backend, ToolSpec

MAX_TOPICS = 3


class Start(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Finish(Start):
    message: str


class Ask(Finish):
    about: list[str] | None = None


read_start, read_finish, _read_ask = Parser(Start), Parser(Finish), Parser(Ask)


def read_ask(arguments: object, domain: Backend) -> tuple[str, list[str]]:
    asked = _read_ask(arguments)
    about, topics = asked.about or [], _topics(domain)
    if len(about) > MAX_TOPICS:
        raise BadArguments(f"about: give at most {MAX_TOPICS} topics, and ask about the rest in another message.")
    for topic in about:
        if topic not in topics:
            raise BadArguments(f"about: {unknown('topic', topic, topics)}")
    return asked.message, about


def all_tools(domain: Backend) -> list[ToolSpec]:
    """What an agent sees. It is the same in every task of the domain."""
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
        _spec("start_task", texts.START_TASK),
        _spec("ask_user", texts.ASK_USER, message=message, about=about),
        _spec("finish_task", texts.FINISH_TASK, message=message),
        *domain.tools.values(),
    ]


def _topics(domain: Backend) -> list[str]:
    return list(dict.fromkeys([*domain.topics, CONFIRM]))


def _spec(name: str, description: str, **properties: object) -> ToolSpec:
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return ToolSpec(name, description, {**schema, "required": ["message"]} if properties else schema)
