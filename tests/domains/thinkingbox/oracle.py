"""Plays episodes over MCP on ThinkingBox's own loader and servers, in its Python: `oracle.py CHECKOUT IN OUT`.

It shares no code with the adapter. The articles are left out, so no Typesense is needed.
"""

import asyncio
import gc
import importlib
import json
import logging
import multiprocessing
import sys
from pathlib import Path

from fastmcp import Client
from thinkingbox.common.config_types import merge_init_config
from thinkingbox.common.hydrator import iter_cases_by_names
from thinkingbox.tools.client.worker import convert_and_add_tools


def server_of(case):
    return importlib.import_module(f"tb_business_ops_servers_202606.mcp_{next(iter(case.init))}").mcp


async def play(episode):
    case = CASES[episode["uid"]]
    (config,) = merge_init_config(case.scenario.world_state, case.init).values()
    async with Client(server_of(case)) as client:

        async def call(tool, arguments):
            return json.loads((await client.call_tool_mcp(tool, arguments)).content[0].text)

        await call("__reserved__init", {"config": {**config, "sources": []}})
        results = [await call(one["tool"], one["parameters"]) for one in episode["calls"]]
        effects = await call("__reserved__geteffects", {})
    return {"results": results, **{name: effects[name] for name in ("result_db_hash", "golden_db_hash")}}


async def shown(case):
    tools = {}
    async with Client(server_of(case)) as client:
        convert_and_add_tools(tools, await client.list_tools())
    return {"policy": case.scenario.bot_instructions, "tools": {t.name: tools[t.name] for t in case.scenario.tools}}


def run(episode):
    return asyncio.run(play(episode))


if __name__ == "__main__":
    checkout, given, output = map(Path, sys.argv[1:])
    episodes = json.loads(given.read_text())
    logging.disable(logging.CRITICAL)
    names = sorted({episode["uid"] for episode in episodes})
    CASES = {case.uid: case for case in iter_cases_by_names(names, base_dir=checkout / "dataset", agent="think")}
    one_each = {next(iter(case.init)): case for case in CASES.values()}
    scenarios = {name: asyncio.run(shown(case)) for name, case in one_each.items()}
    gc.freeze()
    with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
        played = pool.map(run, episodes, chunksize=1)
    users = {uid: [case.query, case.user_context] for uid, case in CASES.items()}
    output.write_text(json.dumps({"episodes": played, "scenarios": scenarios, "users": users}))
