"""An agent on the A2A SDK, run by the examples' Python. It answers with a message, a task that waits, or a done one.

Its last reply says which messages went on with a task, and every second conversation fails.
"""

import json
import sys
from collections import defaultdict

import uvicorn
from a2a.helpers import new_task_from_user_message, new_text_message, new_text_part
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCard
from starlette.applications import Starlette


class Desk(AgentExecutor):
    def __init__(self):
        self.heard = defaultdict(list)

    async def execute(self, context, event_queue):
        heard = self.heard[context.context_id]
        heard.append("resumed" if context.current_task else "new")
        if len(heard) == 1:
            await event_queue.enqueue_event(new_text_message("What is your email?", context_id=context.context_id))
            return
        if not context.current_task:
            await event_queue.enqueue_event(new_task_from_user_message(context.message))
        task = TaskUpdater(event_queue, context.task_id, context.context_id)
        if len(self.heard) % 2 == 0:
            await task.failed(task.new_agent_message([new_text_part("Out of order.")]))
        elif len(heard) == 2:
            await task.requires_input(task.new_agent_message([new_text_part("Which book is it?")]))
        else:
            text = "Shall I go ahead?" if len(heard) == 3 else f"That is done: {json.dumps(heard)}."
            await task.add_artifact([new_text_part(text)])
            await task.complete()

    async def cancel(self, context, event_queue):
        raise NotImplementedError


handler = DefaultRequestHandler(Desk(), InMemoryTaskStore(), AgentCard(name="desk"))
app = Starlette(routes=create_jsonrpc_routes(handler, "/", enable_v0_3_compat=True))
uvicorn.run(app, port=int(sys.argv[1]), log_level="warning")
