"""One session's calls, from arguments to journal entries. It knows nothing of stores or transports."""

import logging
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from twentyfold_core.conversations import MOVED_ON, conversation_after, is_between
from twentyfold_core.errors import DomainBug, InputError, unknown
from twentyfold_core.session import Call, Change, Options
from twentyfold_core.task import SESSION_TOOLS, Task
from twentyfold_proxy import texts
from twentyfold_proxy.faults.injection import Faults
from twentyfold_proxy.session_tools import read_ask, read_finish, read_start
from twentyfold_proxy.user import personas
from twentyfold_proxy.user.scripted import ScriptedUser, Turn, UserFailed, UserPlayer
from twentyfold_servers.arguments import BadArguments, storable
from twentyfold_servers.backend import Backend, BrokenCall
from twentyfold_servers.clock import call_tool, run_world_functions, use_tools

_LOG = logging.getLogger("twentyfold.proxy")
_LOG.addHandler(logging.NullHandler())


@dataclass(frozen=True, slots=True)
class Answer:
    """What the agent reads."""

    result: Any
    is_error: bool = False


class LiveSession:
    def __init__(
        self,
        domain: Backend,
        task: Task,
        options: Options | None = None,
        user: UserPlayer | None = None,
        session_id: str = "",
        trial: int = 1,
    ) -> None:
        self.domain, self.task, self.options = domain, task, options or Options()
        self.now = task.now or domain.now
        self.fork = domain.fork(task)
        self.calls: list[Call] = []
        self.conversation = 1
        self.harness_driven = False
        """Only `move_on` begins the next conversation, so that the agent cannot carry its context into it."""
        self.stop: str | None = None
        self.error: str | None = None
        self._user, self._session_id = user or ScriptedUser(), session_id
        if self.options.persona:
            self._user = personas.DifficultUser(self._user)
        self._faults = Faults(domain, task, self.options, trial) if self.options.faults else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.fork.close()

    def restore(self, calls: Iterable[Call]) -> None:
        """Catch up with journalled calls, without running their tools."""
        for call in calls:
            self.fork.restore(call.changes)
            self.calls.append(call)
            self.now = call.clock or self.now
        self.conversation = conversation_after(self.calls)

    def move_on(self, last_words: str | None = None) -> Call:
        """Begin the next conversation, as a harness does. `last_words` stand as the last message if none was sent."""
        if self.conversation > len(self.task.later):
            raise InputError(f"The task {self.task.id} has no conversation after this one.")
        ended, told = self.conversation, None if is_between(self.calls) else last_words
        fields: dict[str, Any] = {"changes": self._next_conversation(), "told": told, "result": {}, "arguments": {}}
        number = len(self.calls) + 1
        self.calls.append(
            Call(number=number, tool=MOVED_ON, conversation=ended, clock=self.now, at=time.time(), **fields)
        )
        return self.calls[-1]

    def _next_conversation(self) -> list[Change]:
        self.now = max(self.now, self.task.later[self.conversation - 1].now)
        self.conversation += 1
        return run_world_functions(self.fork.call, self.domain, self.now)

    def call(self, tool: str, arguments: Any) -> Call:
        """Nothing that an agent sends makes this raise. A call after the end is refused, and is not kept."""
        number, kept = len(self.calls) + 1, storable(arguments)
        tool = storable(tool[:200])
        if self.stop is not None:
            over = texts.ended(self.stop, standing=False)
            return Call(number=number, tool=tool, arguments=kept, result=over, error="refusal")
        fields: dict[str, Any]
        try:
            fields = self._through_faults(tool, {} if arguments is None else arguments)
        except BadArguments as error:
            fields = {"result": storable(f"Bad arguments for {tool}. {error}"), "error": "arguments"}
        except Exception as error:
            _LOG.error("%s failed in the task %s", tool, self.task.id, exc_info=error)
            ours = isinstance(error, DomainBug | UserFailed)
            self.stop, self.error = "error", storable(str(error) if ours else f"{type(error).__name__}: {error}")
            written = error.changes if isinstance(error, BrokenCall) else []
            fields = {"result": texts.BUG, "error": "bug", "changes": written}
        fields["conversation"] = self.conversation
        call = Call(number=number, tool=tool, arguments=kept, clock=self.now, at=time.time(), **fields)
        self.calls.append(call)
        if self.stop is None and self._counted() >= (self.options.limits.calls or number + 1):
            self.stop = "call_limit"
        return call

    def answer(self, call: Call) -> Answer:
        # The policy is the same in every session, so the journal leaves it out.
        if call.tool == "start_task" and call.error is None:
            return Answer({"how": texts.HOW, "policy": self.domain.policy, **call.result})
        return Answer(call.result, call.error is not None)

    def _counted(self) -> int:
        """A call that must be made again, through no fault of the agent's, does not use up its limit."""
        if not (self.options.faults or self.options.persona):
            return len(self.calls)
        return sum(not (call.hidden_by_fault or call.unanswered) for call in self.calls)

    def _through_faults(self, tool: str, arguments: Any) -> dict[str, Any]:
        if self._faults is None or is_between(self.calls):
            return self._run(tool, arguments)
        return self._faults.call(tool, arguments, self._run, self.calls, self.now, self.conversation)

    def _run(self, tool: str, arguments: Any) -> dict[str, Any]:
        between = bool(self.task.later) and is_between(self.calls)
        if between and (tool != "start_task" or self.harness_driven):
            return {"result": f"{texts.MORE_LATER} Nothing was done.", "error": "refusal"}
        if tool in self.domain.tools:
            outcome = call_tool(self.fork.call, self.domain, tool, arguments, self.now)
            self.now = outcome.clock or self.now
            result = storable(outcome.result) if outcome.error else outcome.result
            return {"result": result, "error": outcome.error, "empty": outcome.empty, "changes": outcome.changes}
        match tool:
            case "start_task":
                read_start(arguments)
                changes = self._next_conversation() if between else []
                return {
                    "result": {"date": f"{self.now:%A %Y-%m-%d %H:%M}", "user": self._opening()},
                    "changes": changes,
                }
            case "ask_user":
                message, about = read_ask(arguments, self.domain)
                said = self._user.answer(self._turn(message, about))
                person = next(iter(self.task.subjects), "")
                asked = about if self.task.user.instructions else said.topics
                done = use_tools(self.fork.call, self.domain, person, asked, self.now)
                self.now, text = done.clock or self.now, f"{said.text} {done.result}" if done.result else said.text
                heard = {"told": message, "topics": said.topics, "moves": said.moves, "unanswered": said.unanswered}
                if said.leaves:
                    self.stop = "user_left"
                return {"result": {"user": text}, "changes": done.changes, **heard}
            case "finish_task":
                return self._finish(read_finish(arguments).message)
        return {"result": unknown("tool", tool, [*SESSION_TOOLS, *self.domain.tools]), "error": "unknown_tool"}

    def _opening(self) -> str | None:
        user = self.task.during(self.conversation).user
        if user.opening or user.instructions is None:
            return personas.opening(user.opening, self.task, self.options)
        for call in self.calls:
            if call.tool == "start_task" and call.error is None and call.conversation == self.conversation:
                return str(call.result["user"])
        return self._user.answer(self._turn(texts.GREETING)).text

    def _finish(self, message: str) -> dict[str, Any]:
        said = self._user.answer(self._turn(message, finishing=True))
        if said.text is None and self.conversation <= len(self.task.later):
            return {"result": {"ended": True, "next": texts.MORE_LATER}, "told": message}
        if said.text is None:
            self.stop = "finished"
        result = {"ended": True} if said.text is None else {"ended": False, "user": said.text, "how": texts.STILL_OPEN}
        return {"result": result, "told": message, "topics": said.topics, "moves": said.moves}

    def _turn(self, message: str, about: Iterable[str] = (), *, finishing: bool = False) -> Turn:
        task, calls = (
            self.task.during(self.conversation),
            [c for c in self.calls if c.conversation == self.conversation],
        )
        return Turn(self._session_id, task, self.domain, self.options, calls, message, [*about], finishing)
