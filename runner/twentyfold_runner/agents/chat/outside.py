"""`--agent chat:...`: someone's chat agent in the loop, with its tool calls led to the right session."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import asdict
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any
from uuid import UUID

from twentyfold_core.errors import InputError
from twentyfold_core.journal import is_talk
from twentyfold_core.redaction import redacted, redacted_command
from twentyfold_proxy.matching import CallMatcher, context_headers, new_conversation_id
from twentyfold_proxy.sessions import Sessions
from twentyfold_proxy.transport.fixed import FixedAddress, serving_fixed
from twentyfold_runner.agents.base import AgentContext
from twentyfold_runner.agents.chat.function import FunctionService
from twentyfold_runner.agents.chat.http import HttpService
from twentyfold_runner.agents.chat.loop import Chat, ChatAgent, Respond
from twentyfold_runner.agents.chat.replicas import Place, Replicas
from twentyfold_runner.agents.chat.service import ChatService, Request, Send, TurnLost
from twentyfold_runner.agents.chat.template import default_template, read_template
from twentyfold_runner.agents.function import load_function
from twentyfold_runner.errors import AgentStopped
from twentyfold_runner.options import RunOptions
from twentyfold_servers.backend import Backend
from twentyfold_servers.catalog import Catalog

_IDLE_CHATS = 8
"""Chats with no tool call at all, after which we say so."""


def open_service(spec: str) -> ChatService:
    """The service that the text after `chat:` names. Raises InputError."""
    if "://" in spec:
        return HttpService(default_template(spec))
    if spec.lower().endswith(".toml"):
        return HttpService(read_template(Path(spec)))
    where, _, name = spec.rpartition(":")
    if not where or not name.replace(".", "_").isidentifier():
        raise InputError(
            f"chat:{redacted_command(spec)} names no agent. "
            "Write chat:http://HOST:PORT/PATH, chat:FILE.toml or chat:FILE.py:FUNCTION."
        )
    return FunctionService(load_function(spec, "chat"))


class OutsideChat(ChatAgent):
    """A chat agent that is not ours, and that calls the domain's tools itself over MCP."""

    launched = True

    def __init__(self, service: ChatService, options: RunOptions) -> None:
        super().__init__(options.system_prompt_text())
        self._service, self._options = service, options
        self._addresses = [FixedAddress.parse(url) for url in options.tools_at]
        self._key = os.environ.get("TWENTYFOLD_KEY")
        self._check_options()
        self._replicas: Replicas | None = None
        self._any_replica = cycle(range(service.replicas))
        self._draining: set[asyncio.Task[str]] = set()
        self._note: Callable[[str], None] = lambda line: None
        self._idle_chats: int | None = 0

    def _check_options(self) -> None:
        options, service, addresses = self._options, self._service, self._addresses
        if options.system_prompt is not None and "instructions" not in service.fields:
            raise InputError("--system-prompt has no effect, since this agent is not sent `instructions`.")
        if not addresses and "tools_url" not in service.fields:
            raise InputError(
                "This agent is not sent `tools_url`, so it could not reach the sandbox. Send it that, or pass "
                "--tools-at with the tools address that it is set up with."
            )
        if len(set(addresses)) < len(addresses):
            raise InputError("--tools-at names one address twice. Give it once if the replicas share it.")
        if 1 < len(addresses) != service.replicas > 1:
            raise InputError(f"The agent has {service.replicas} URLs, so give --tools-at once, or once for each.")
        if addresses and (options.engine != "local" or (options.workers or 1) > 1):
            raise InputError("Only one process can listen at --tools-at, so it cannot go with --workers or Ray.")
        if options.engine == "ray" and isinstance(service, HttpService):
            raise InputError("A chat service cannot reach the tools on a Ray worker's loopback. Use --workers.")
        for address in addresses:
            address.check_key(self._key)

    def settings(self) -> dict[str, Any]:
        return {**super().settings(), **self._service.settings(), "turn_timeout": self._options.turn_timeout}

    def check_tasks(self, catalog: Catalog) -> None:
        if self._addresses and len(catalog.domains) > 1:
            raise InputError(
                "An address of --tools-at serves one domain, since a service may list its tools only once. "
                f"Choose with --domain from: {', '.join(catalog.domains)}."
            )

    @asynccontextmanager
    async def running(self, sessions: Sessions, note: Callable[[str], None]) -> AsyncIterator[None]:
        self._note = note
        async with AsyncExitStack() as stack:
            if self._addresses:
                (domain,) = sessions.catalog.domains.values()
                matcher = partial(
                    CallMatcher, may_share=self._options.at_once() > 1, gap=self._options.drain, note=note
                )
                self._replicas = Replicas(self._service.replicas, self._addresses, matcher)
                await stack.enter_async_context(serving_fixed(sessions, domain, self._replicas.matchers, self._key))
                urls = ", ".join(address.url for address in self._addresses)
                note(f"Serving the tools of {domain.name} at {urls}. {_dates(domain, sessions.catalog)}")
                # A service may have to list its tools before it can start, so it cannot be up before we are.
                await self._service.wait_until_up(self._options.start_timeout, note)
                if _was_cut_off(sessions):
                    for one in self._replicas.matchers.values():
                        one.turn_lost()
            try:
                yield
            finally:
                for task in self._draining:
                    task.cancel()
                if self._idle_chats:
                    self._say_no_tool_was_called()

    @asynccontextmanager
    async def admitted(self) -> AsyncIterator[object]:
        if self._replicas is None:
            yield None
            return
        async with self._replicas.place() as place:
            yield place

    @asynccontextmanager
    async def conversation(self, context: AgentContext, instructions: str) -> AsyncIterator[Respond]:
        place = context.place if isinstance(context.place, Place) else None
        conversation, session = new_conversation_id(), context.session
        if place:
            place.hold.token = session.token
            place.hold.spoil = lambda reason: context.store.end(session.id, "error", error=reason, release=False)
            place.matcher.label(place.hold, session.token)
            place.matcher.label(place.hold, conversation.hex)
        self._service.has_answered |= self.has_worked
        send = self._service.begin(place.replica if place else next(self._any_replica), context)
        try:
            yield partial(self._turn, context, place, conversation, send)
        except AgentStopped as stopped:
            self._check_reach(context, crashed=stopped.stop == "agent_crash")
            raise
        self._check_reach(context)

    async def _turn(
        self, context: AgentContext, place: Place | None, conversation: UUID, send: Send, chat: Chat
    ) -> str:
        request = Request(
            conversation=str(conversation),
            message=chat.message,
            tools_url=place.address.session_url(context.session.token) if place else context.url,
            headers=context_headers(conversation),
            **asdict(chat),
        )
        started, strays = time.monotonic(), self._replicas.strays() if self._replicas else {}
        turn = asyncio.create_task(send(request))
        try:
            await asyncio.wait([turn], timeout=self._options.turn_timeout)
        finally:
            if place:
                self._follow(turn, place.matcher)
                place.matcher.turn_ended(place.hold, time.monotonic() - started)
            else:
                turn.cancel()
        if place and self._replicas:
            self._replicas.check_pairing(place, strays)
        if not turn.done():
            raise AgentStopped("time_limit", f"It did not reply in {self._options.turn_timeout:g} seconds.")
        reply = turn.result()
        self.has_worked = True
        return redacted(reply)

    def _follow(self, turn: asyncio.Task[str], matcher: CallMatcher) -> None:
        """A turn that we give up is left to run, since only its end tells us that the service has stopped calling."""
        drained = None if turn.done() else matcher.turn_cut_off()

        def ended(_: object = None) -> None:
            self._draining.discard(turn)
            if drained:
                drained()
            if not turn.cancelled() and isinstance(turn.exception(), TurnLost):
                matcher.turn_lost()

        if drained:
            self._draining.add(turn)
            turn.add_done_callback(ended)
        else:
            ended()

    def _check_reach(self, context: AgentContext, *, crashed: bool = False) -> None:
        """After a chat, say so if the agent seems to be set up with other tools than the sandbox's."""
        work = [call for call in context.calls() if not is_talk(call)]
        if self._addresses and any(call.error == "unknown_tool" for call in work):
            self._note(
                f"The agent called a tool that {context.domain.name} does not have. If it lists its tools only as it "
                "starts, restart it for each domain."
            )
        if work:
            self._idle_chats = None
        elif self._idle_chats is not None and not crashed:
            # A crash is reason enough for there being no call, and the run reports it.
            self._idle_chats += 1
        if self._idle_chats == _IDLE_CHATS:
            self._say_no_tool_was_called()

    def _say_no_tool_was_called(self) -> None:
        self._idle_chats = None
        advice = "If it has a fixed tools address, pass that as --tools-at."
        if self._addresses:
            advice = "Is it set up with the address of --tools-at" + (", and the key?" if self._key else "?")
        self._note(f"No tool call of the agent has reached the sandbox. {advice}")


def _dates(domain: Backend, catalog: Catalog) -> str:
    """For a service that has its own prompt, and must be given the date in it."""
    days = {(task.now or domain.now).date() for task in catalog.tasks.values()}
    others = len(days) > 1 or any(task.later for task in catalog.tasks.values())
    day = domain.now if len(days) > 1 else min(days)
    return f"The date there is {day:%Y-%m-%d}" + (", but some tasks have their own." if others else ".")


def _was_cut_off(sessions: Sessions) -> bool:
    """Whether a resumed run had ended in the middle of a turn, on which the service may still be working."""
    latest = sessions.store.latest_id()
    return latest is not None and sessions.store.session(latest).stop in (None, "interrupted", "time_limit")
