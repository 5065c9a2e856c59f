"""Scripted agents under faults and personas, on real sessions but with no socket."""

import asyncio
from contextlib import asynccontextmanager

from pydantic_core import to_json

from support.playing import Played
from twentyfold_core.session import Limits, Options
from twentyfold_grader.queue import grade_session
from twentyfold_runner.agents.base import AgentContext
from twentyfold_runner.providers.chat import ToolResult
from twentyfold_runner.providers.meter import Meter


class Direct:
    def __init__(self, sessions, session):
        self.sessions, self.token = sessions, session.token

    @asynccontextmanager
    async def connect(self, session):
        yield self

    async def call(self, tool, arguments):
        answer = self.sessions.call(self.token, tool, arguments)
        text = answer.result if isinstance(answer.result, str) else to_json(answer.result).decode()
        return ToolResult(text, answer.is_error)


def trial(sessions, agent, task, **options):
    """One trial, with a call limit that leaves the reference no call to spare."""
    options = Options(limits=Limits(calls=len(task.reference)), **options)
    session = sessions.open(task.id, options=options)
    store, domain = sessions.store, sessions.catalog.domain_of(task)
    asyncio.run(agent.play(AgentContext(session, domain, task, "", Meter(), sessions, Direct(sessions, session))))
    sessions.end(session.id, "agent_exit")
    session = store.session(session.id)
    return Played(session, grade_session(store, session), store.calls(session.id))
