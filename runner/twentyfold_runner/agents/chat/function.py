"""A Python function as a chat agent."""

import inspect
import traceback
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from functools import partial
from typing import Any

from twentyfold_runner.agents.base import AgentContext
from twentyfold_runner.agents.chat.service import DEFAULT_FIELDS, ChatService, Request, Send
from twentyfold_runner.agents.function import outcome_of, raise_if_not_its_own
from twentyfold_runner.errors import AgentStopped, SetupError

_FIELDS = [field.name for field in fields(Request)]


@dataclass(frozen=True)
class ChatFunction:
    """A function that is marked as a chat agent. It can still be called as before."""

    function: Callable[..., Any]
    scripted: bool = False
    """Whether reports must say that it is a script, and not a model."""

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.function(*arguments, **named)


def chat(function: Callable[..., Any]) -> ChatFunction:
    """Mark a function as a chat agent, for `twentyfold.run`.

    It is called once a turn, plain or async, and returns its reply. It is given what its parameters name: `message`,
    `messages`, `conversation`, `tools_url`, `instructions`, `policy`, `date` or `headers`.
    """
    return function if isinstance(function, ChatFunction) else ChatFunction(function)


class FunctionService(ChatService):
    """`chat:FILE.py:FUNCTION`, or a function given to `twentyfold.chat`."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = chat(function).function
        try:
            signature = inspect.signature(self._function)
            takes_any = any(one.kind is one.VAR_KEYWORD for one in signature.parameters.values())
            named = signature.parameters.keys() & _FIELDS
            self.fields = frozenset({*named, *DEFAULT_FIELDS} if takes_any else named)
            signature.bind(**dict.fromkeys(self.fields))
            if not self.fields & {"message", "messages"}:
                raise TypeError("it takes neither `message` nor `messages`")
        except (TypeError, ValueError) as error:
            raise SetupError(
                f"The chat function cannot be called: {error}. Name its parameters from: {', '.join(_FIELDS)}."
            ) from error

    def begin(self, replica: int, context: AgentContext) -> Send:
        return partial(self._send, context)

    async def _send(self, context: AgentContext, request: Request) -> str:
        # `asdict` copies, so a function may add to the messages that it is given.
        given = {name: value for name, value in asdict(request).items() if name in self.fields}
        result = await outcome_of(partial(self._function, **given))
        if isinstance(result, BaseException):
            context.log += "".join(traceback.format_exception(result))
            raise_if_not_its_own(result, has_worked=self.has_answered)
            raise AgentStopped("agent_crash")
        reply = result.get("reply", result) if isinstance(result, dict) else result
        if reply is None and self.has_answered:
            return ""
        if not isinstance(reply, str):
            raise SetupError(f"The chat function must return its reply as text. It returned: {result!r:.500}")
        self.has_answered = True
        return reply
