"""One session's calls, from arguments to journal entries. It knows nothing of stores or transports."""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self

from pydantic_core import to_json

from twentyfold_core.errors import DomainBug, InputError, unknown
from twentyfold_core.journal import (
    ASK_USER,
    NEXT_CONVERSATION,
    SESSION_TOOLS,
    START_TASK,
    conversation_after,
    exchanges,
    is_between,
    is_opening,
    last_scored,
)
from twentyfold_core.session import Call, Change, Options, StopReason
from twentyfold_core.task import Task
from twentyfold_core.values import frozen, with_zone
from twentyfold_proxy import texts
from twentyfold_proxy.chat_turns import take_turn
from twentyfold_proxy.faults.injection import Faults
from twentyfold_proxy.session_tools import all_tools, call_session_tool, read_no_arguments
from twentyfold_proxy.stringified import stringified
from twentyfold_proxy.user.base import UserFailed, UserPlayer
from twentyfold_proxy.user.conversation import Conversation
from twentyfold_proxy.user.personas import DifficultUser
from twentyfold_proxy.user.scripted import ScriptedUser
from twentyfold_servers.arguments import BadArguments, abridged
from twentyfold_servers.backend import Backend, BrokenCall
from twentyfold_servers.clock import call_tool, run_world_functions

_LOG = logging.getLogger("twentyfold.proxy")
_LOG.addHandler(logging.NullHandler())


@dataclass(frozen=True, slots=True)
class Answer:
    """What the agent reads."""

    result: Any
    is_error: bool = False
    written: str | None = None
    """The result as an outside server wrote it."""

    @property
    def text(self) -> str:
        """The result as text."""
        return self.written or (self.result if isinstance(self.result, str) else to_json(self.result).decode())


class LiveSession:
    """A session in memory: its fork, its clock and its journal so far. It takes one call at a time."""

    def __init__(
        self,
        domain: Backend,
        task: Task,
        options: Options | None = None,
        user: UserPlayer | None = None,
        session_id: str = "",
        trial: int = 1,
    ) -> None:
        domain = domain.for_task(task)
        self.domain, self.task, self.options = domain, task, options or Options()
        self.now = task.now or domain.now
        self.fork = domain.fork(task)
        self.calls: list[Call] = []
        self.conversation = 1
        self.harness_driven = False
        """Only `next_conversation` begins the next conversation, so that the agent cannot carry its context into it."""
        self.stop: StopReason | None = None
        self.error: str | None = None
        self._user, self._session_id = user or ScriptedUser(), session_id
        if self.options.persona:
            self._user = DifficultUser(self._user)
        self._faults = Faults(domain, task, self.options, trial) if self.options.faults else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Give the fork back."""
        self.fork.close()

    def restore(self, calls: Iterable[Call]) -> None:
        """Catch up with journalled calls, without running their tools."""
        for call in calls:
            self.fork.catch_up(call)
            self.calls.append(call)
            self.now = call.clock or self.now
        self.conversation = conversation_after(self.calls)

    def add_late_writes(self) -> Call | None:
        """Add what a server wrote after its last reply to the last call that could write, and return that call."""
        try:
            return self._add_to_last_write(self.fork.late_changes())
        except BrokenCall as broken:
            self.stop, self.error = "error", abridged(str(broken))
            return self._add_to_last_write(broken.changes, error="bug")

    def add_landed_writes(self) -> Call | None:
        """The same with no wait. Before a call, it keeps that call from getting an earlier one's credit or blame."""
        return self._add_to_last_write(self.fork.landed_changes())

    def _add_to_last_write(self, changes: list[Change], **fault: str) -> Call | None:
        tools = self.domain.tools
        made = [place for place, call in enumerate(self.calls) if call.tool in tools] if changes or fault else []
        if not made:
            return None
        writes = [place for place in made if self.calls[place].changes or not tools[self.calls[place].tool].read_only]
        databases = {change.database for change in changes}
        own = [place for place in writes if any(self.domain.reaches(self.calls[place].tool, one) for one in databases)]
        place = (own or writes or made)[-1]
        amended = {"changes": [*self.calls[place].changes, *changes], **fault}
        self.calls[place] = self.calls[place].model_copy(update=amended)
        return self.calls[place]

    def next_conversation(self, last_words: str | None = None) -> Call:
        """Begin the next conversation, as a harness does. `last_words` stand as the last message if none was sent."""
        if self.conversation > len(self.task.later):
            raise InputError(f"The task {self.task.id} has no conversation after this one.")
        ended, told = self.conversation, None if is_between(self.calls) else last_words
        fields: dict[str, Any] = {"changes": self._begin_next(), "told": told, "result": {}, "arguments": {}}
        number = len(self.calls) + 1
        self.calls.append(
            Call(number=number, tool=NEXT_CONVERSATION, conversation=ended, clock=self.now, at=time.time(), **fields)
        )
        return self.calls[-1]

    def _begin_next(self) -> list[Change]:
        self.now = max(self.now, self.task.later[self.conversation - 1].now, key=with_zone)
        self.conversation += 1
        return run_world_functions(self.fork.call, self.domain, self.now)

    def call(self, tool: str, arguments: Any) -> Call:
        """Run a call and journal it. Nothing that an agent sends raises. After the end it is refused, and not kept."""
        tool = abridged(tool[:200])
        return self._journal(
            tool, arguments, lambda: self._through_faults(tool, {} if arguments is None else arguments)
        )

    def call_session_tool(self, tool: str, arguments: Any) -> Call:
        """The same for a session tool in a chat, where only the harness can call one."""
        if is_between(self.calls):
            return self.call(tool, arguments)
        return self._journal(tool, arguments, lambda: self._talk(call_session_tool, tool, arguments))

    def reply(self, message: str) -> Call:
        """Give the user a chat agent's reply, and journal it. They answer it, or end the conversation."""
        call = self._journal(ASK_USER, {"message": message}, lambda: self._talk(take_turn, message))
        # A question that a difficult user put off must be asked again, through no fault of the agent's.
        turns = sum(not turn.call.unanswered for turn in exchanges(self._this_conversation()))
        if self.stop is None and not is_between(self.calls) and turns >= (self.options.limits.turns or turns + 1):
            self.stop = "turn_limit"
        return call

    def _journal(self, tool: str, arguments: Any, work: Callable[[], dict[str, Any]]) -> Call:
        number, kept = len(self.calls) + 1, abridged(arguments)
        if self.stop is not None:
            over = texts.ended(self.stop, standing=False)
            return Call(number=number, tool=tool, arguments=kept, result=over, error="refusal")
        fields: dict[str, Any]
        try:
            try:
                fields = work()
            except BadArguments as error:
                fields = {"result": abridged(f"Bad arguments for {tool}. {error}"), "error": "arguments"}
            fields |= self._from_the_back_end()
        except Exception as error:
            _LOG.error("%s failed in the task %s", tool, self.task.id, exc_info=error)
            ours = isinstance(error, DomainBug | UserFailed)
            self.stop, self.error = "error", abridged(str(error) if ours else f"{type(error).__name__}: {error}")
            written = error.changes if isinstance(error, BrokenCall) else []
            fields = {"result": texts.BUG, "error": "bug", "changes": written}
        if fields.get("error") in ("arguments", "refusal"):
            fields["stringified"] = stringified(self._schema(tool), kept)
        fields = {"tool": tool, **fields, "conversation": self.conversation}
        call = Call(number=number, arguments=kept, clock=self.now, at=time.time(), **fields)
        self.calls.append(call)
        if self.stop is None and self._counted() >= (
            self.options.limits.calls_in(self.domain.call_limit) or number + 1
        ):
            self.stop = "call_limit"
        return call

    def _from_the_back_end(self) -> dict[str, Any]:
        """What only a Python back end knows. A session may end at any moment, so its score is kept after each call."""
        if not self.domain.replays_calls:
            return {}
        score, scored = self.fork.score(), last_scored(self.calls)
        is_new = scored is None or frozen(scored.score) != frozen(score)
        return {"runs": self.fork.take_runs(), "score": score if is_new else None}

    def answer(self, call: Call) -> Answer:
        """What the agent reads of a journalled call."""
        # The policy is the same in every session, so the journal leaves it out.
        if is_opening(call):
            how = {} if self.options.chat else {"how": texts.HOW}
            return Answer({**how, "policy": self.domain.policy, **call.result})
        return Answer(call.result, call.error is not None, call.text)

    def _schema(self, tool: str) -> dict[str, Any]:
        if tool in self.domain.tools:
            return self.domain.tools[tool].schema
        return next((spec.schema for spec in all_tools(self.domain) if spec.name == tool), {})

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
        if between and (tool != START_TASK or self.harness_driven):
            return {"result": f"{texts.MORE_LATER} Nothing was done.", "error": "refusal"}
        if tool in self.domain.tools:
            outcome = call_tool(self.fork.call, self.domain, tool, arguments, self.now)
            self.now = outcome.clock or self.now
            result = abridged(outcome.result) if outcome.error else outcome.result
            fields = {"result": result, "text": outcome.text, "error": outcome.error}
            return {**fields, "empty": outcome.empty, "changes": outcome.changes}
        session_tools = () if self.options.chat else SESSION_TOOLS
        if tool not in session_tools:
            return {"result": unknown("tool", tool, [*session_tools, *self.domain.tools]), "error": "unknown_tool"}
        if not between:
            return self._talk(call_session_tool, tool, arguments)
        read_no_arguments(arguments)
        changes = self._begin_next()
        return {**self._talk(call_session_tool, tool, arguments), "changes": changes}

    def _this_conversation(self) -> list[Call]:
        return [call for call in self.calls if call.conversation == self.conversation]

    def _talk(self, adapter: Callable[..., dict[str, Any]], *arguments: Any) -> dict[str, Any]:
        conversation = Conversation(
            self._session_id,
            self.task.during(self.conversation),
            self.domain,
            self.options,
            self._user,
            self.fork,
            calls=self._this_conversation(),
            is_last=self.conversation > len(self.task.later),
            now=self.now,
        )
        fields = adapter(conversation, *arguments)
        self.now, self.stop = conversation.now, conversation.stop
        return fields
