"""Playing a task's conversations in turn, each with a new context."""

from twentyfold_core.journal import is_between
from twentyfold_core.printable import storable
from twentyfold_core.redaction import redacted
from twentyfold_core.session import StopReason
from twentyfold_proxy.sessions import Sessions
from twentyfold_runner.agents.base import Agent, AgentContext


async def play_conversations(agent: Agent, context: AgentContext, sessions: Sessions) -> StopReason:
    """Start the agent once for each conversation. A script has no context to lose, so it is sent whole."""
    if not context.task.later or agent.scripted:
        return await agent.play(context)
    earlier_logs = ""
    with sessions.driven_by_harness(context.session.id):
        try:
            for _ in context.task.later:
                stop = await agent.play(context)
                if context.current().ended is not None or not (stop == "agent_exit" or is_between(context.calls())):
                    return stop
                sessions.next_conversation(context.session.id, context.output and storable(redacted(context.output)))
                if context.current().ended is not None:
                    return stop
                earlier_logs += context.log
                context.output, context.log = None, ""
            return await agent.play(context)
        finally:
            context.log = earlier_logs + context.log
