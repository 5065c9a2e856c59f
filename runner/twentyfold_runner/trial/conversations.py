"""Playing a task's conversations in turn, each with a new context."""

from twentyfold_core.journal import is_between
from twentyfold_core.printable import storable
from twentyfold_core.redaction import redacted
from twentyfold_core.session import StopReason
from twentyfold_proxy.sessions import Sessions
from twentyfold_runner.agents.base import Agent, AgentContext


async def play_conversations(agent: Agent, seat: AgentContext, sessions: Sessions) -> StopReason:
    """Start the agent once for each conversation. A script has no context to lose, so it is sent whole."""
    if not seat.task.later or agent.scripted:
        return await agent.play(seat)
    earlier_logs = ""
    with sessions.driven_by_harness(seat.session.id):
        try:
            for _ in seat.task.later:
                stop = await agent.play(seat)
                if seat.current().ended is not None or not (stop == "agent_exit" or is_between(seat.calls())):
                    return stop
                sessions.next_conversation(seat.session.id, seat.output and storable(redacted(seat.output)))
                if seat.current().ended is not None:
                    return stop
                earlier_logs += seat.log
                seat.output, seat.log = None, ""
            return await agent.play(seat)
        finally:
            seat.log = earlier_logs + seat.log
