"""A Python function as the agent."""

import asyncio
import inspect
import os
import sys
import traceback
from collections.abc import Awaitable, Callable
from functools import partial, reduce
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias

from twentyfold_core.printable import storable
from twentyfold_core.session import StopReason
from twentyfold_runner.agents.base import Agent, AgentContext
from twentyfold_runner.agents.command import KEPT_BYTES, NOT_SET_UP, PROVIDER_FAILED
from twentyfold_runner.errors import ProviderError, SetupError, UnknownReply, innermost
from twentyfold_runner.loops import in_background, in_thread
from twentyfold_runner.providers.blame import blame, status_and_body

AgentFunction: TypeAlias = Callable[[str, str], Any]
"""Takes the session's URL and the prompt. It may be async, and may return its last message."""

_CHAT_PARAMETERS = ("message", "messages", "conversation", "instructions")


class Function(Agent):
    """`py:MODULE:FUNCTION`, or a function given to `twentyfold.run`."""

    launched = True

    def __init__(self, function: AgentFunction) -> None:
        try:
            signature = inspect.signature(function)
            if next(iter(signature.parameters), None) in _CHAT_PARAMETERS:
                raise SetupError(
                    "This function would be called with (url, prompt), but its parameters are a chat agent's. "
                    "Pass twentyfold.chat(FUNCTION), or write chat: in place of py:."
                )
            signature.bind("url", "prompt")
        except TypeError as error:
            raise SetupError(f"The agent must be a function that takes (url, prompt): {error}.") from error
        except ValueError:
            pass  # Some built-in callables have no signature to check.
        self._function = function

    async def play(self, context: AgentContext) -> StopReason:
        result = await outcome_of(partial(self._function, context.url, context.prompt))
        self.has_worked = self.has_worked or context.current().calls > 0
        if not isinstance(result, BaseException):
            context.output = _tail(result) if isinstance(result, str) else None
            return "agent_exit"
        if isinstance(result, SystemExit) and not result.code:
            return "agent_exit"
        context.log = _tail("".join(traceback.format_exception(result)))
        raise_if_not_its_own(result, has_worked=self.has_worked)
        return "agent_crash"


async def outcome_of(work: Callable[[], Any]) -> Any:
    """What a plain or async function returns, or else the exception that it raises."""
    # Never on the proxy's own loop, where one blocking request to the proxy would wait for ever.
    result = await in_thread(lambda: _caught(work))
    if inspect.isawaitable(result):
        return await asyncio.wrap_future(in_background("agents", _awaited(result)))
    return result


def raise_if_not_its_own(error: BaseException, *, has_worked: bool) -> None:
    """Raise if a function failed through its provider."""
    # Frameworks wrap their SDK's exceptions, so look down the chain of causes.
    sdks = (sys.modules.get(name) for name in ("openai", "anthropic"))
    api_errors = tuple(sdk.APIError for sdk in sdks if hasattr(sdk, "APIError") and sdk)
    cause: BaseException | None = error
    for _ in range(20):
        if cause is None:
            return
        cause = innermost(cause)
        if isinstance(cause, ProviderError):
            raise ProviderError(_tail(str(cause)) or "The agent's provider failed.")
        if isinstance(cause, SystemExit) and cause.code == PROVIDER_FAILED:
            raise ProviderError("The agent's provider failed.")
        if isinstance(cause, SystemExit) and cause.code in NOT_SET_UP and not has_worked:
            raise SetupError(f"The agent exited {cause.code} before its first call, so check its set-up.")
        if isinstance(cause, api_errors):
            status, body = status_and_body(cause)
            blamed = blame("The agent's provider", status, body, has_answered=has_worked, first=not has_worked)
            if isinstance(blamed, UnknownReply) and status in (400, 422):
                return  # The agent wrote the request that was turned down.
            raise blamed
        cause = cause.__cause__


def _tail(text: str) -> str:
    """As much of the text's end as is kept of a program's output."""
    return storable(text[-KEPT_BYTES:]).encode()[-KEPT_BYTES:].decode(errors="ignore")


def _caught(work: Callable[[], Any]) -> Any:
    try:
        return work()
    except BaseException as error:
        return error


async def _awaited(work: Awaitable[Any]) -> Any:
    try:
        return await work
    except BaseException as error:
        # Returned, not raised: a SystemExit would stop the loop that all trials share.
        return error


def load_function(spec: str, kind: str = "py") -> AgentFunction:
    """The function that `MODULE:FUNCTION` or `FILE.py:FUNCTION` names."""
    where, _, name = spec.rpartition(":")
    if not where or not name:
        raise SetupError(
            f"{kind}:{spec} does not name a function. Write {kind}:MODULE:FUNCTION or {kind}:FILE.py:FUNCTION."
        )
    is_file = where.endswith(".py")
    if is_file and not Path(where).is_file():
        raise SetupError(f"Cannot find the agent's file {where}.")
    folder = str(Path(where).resolve().parent) if is_file else os.getcwd()
    if folder not in sys.path:
        sys.path.insert(0, folder)
    try:
        module = import_module(Path(where).stem if is_file else where)
        function: AgentFunction = reduce(getattr, name.split("."), module)  # type: ignore[assignment]
    except (Exception, SystemExit) as error:
        raise SetupError(f"Cannot load the agent {kind}:{spec}: {type(error).__name__}: {error}") from error
    return function
