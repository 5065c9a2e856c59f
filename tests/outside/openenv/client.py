"""Plays episodes with OpenEnv's own clients, and prints what they saw. Arguments: the URL, the key, a task's file."""

import asyncio
import json
import sys
from pathlib import Path

from openenv import GenericEnvClient
from openenv.core import CallToolAction, MCPToolClient
from openenv.core.env_server.types import EnvironmentMetadata, SchemaResponse
from requests import Session

URL, HEADERS = sys.argv[1], {"Authorization": f"Bearer {sys.argv[2]}"}
TASK = json.loads(Path(sys.argv[3]).read_text())
STEPS = [CallToolAction(tool_name=step["tool"], arguments=step["arguments"]) for step in TASK["reference"][1:]]


async def refusal(work):
    try:
        await work
    except (RuntimeError, ConnectionError) as error:
        return str(error)
    return None


async def main():
    seen = {"no_key": await refusal(GenericEnvClient(URL).connect())}
    async with GenericEnvClient(URL, headers=HEADERS) as one, GenericEnvClient(URL, headers=HEADERS) as other:
        seen["too_early"] = await refusal(one.step(STEPS[0]))
        seen["opening"] = (await one.reset(task=TASK["id"], episode_id="first")).observation
        await other.reset(task=TASK["id"])
        seen["misspelt"] = await refusal(one.reset(sead=1))
        seen["no_task"] = await refusal(one.reset(task="library-renewal-9"))
        seen["steps"] = [vars(await one.step(step)) for step in STEPS]
        seen["state"] = await one.state()
        seen["too_late"] = await refusal(one.step(STEPS[0]))
        seen["mistake"] = vars(await other.step({"type": "call_tool", "tool_name": "no_such_tool"}))
        seen["gave_up"] = vars(await other.step({"type": "end"}))
        seen["fresh"] = [(await env.reset(seed=5, fresh=True)).observation["result"] for env in (one, other)]
    async with MCPToolClient(URL, headers=HEADERS) as env:
        seen["tools"] = [tool.name for tool in await env.list_tools()]
        await env.reset(task=TASK["id"])
        seen["refused"] = await refusal(env.call_tool("no_such_tool"))
        seen["results"] = [await env.call_tool(step.tool_name, **step.arguments) for step in STEPS[:-1]]
        seen["reward"] = (await env.step(STEPS[-1])).reward
    with Session() as http:
        http.trust_env = False
        SchemaResponse(**http.get(f"{URL}/schema", headers=HEADERS).json())
        EnvironmentMetadata(**http.get(f"{URL}/metadata", headers=HEADERS).json())
    print(json.dumps(seen))


asyncio.run(main())
