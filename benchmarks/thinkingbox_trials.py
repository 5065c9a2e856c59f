"""Plays tasks' gold calls through ThinkingBox's own proxy and test runner, in its Python: `CHECKOUT SOURCE...`.

No model is called and no article is indexed, which both favour it.
"""

import asyncio
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from thinkingbox.common.chat_types import TestContext
from thinkingbox.common.config_types import CustomSessionConfig, merge_init_config
from thinkingbox.common.hydrator import iter_cases_by_names
from thinkingbox.common.mcp_proxy_client import MCPProxyClient
from thinkingbox.common.testrunner import TestScriptSubprocess


async def play(case: Any, endpoint: str) -> None:
    ((server, config),) = merge_init_config(case.scenario.world_state, case.init).items()
    tools = [tool.name for tool in case.scenario.tools]
    async with MCPProxyClient.session_context(endpoint, {server: {**config, "sources": []}}, tools) as session:
        for call in config["golden_test_case"]["tool_interactions"]:
            await session.client.call_tool(call["tool"], **call["parameters"])
        effects = await session.client.get_effects()
    context = TestContext(response="", tool_calls=[], tool_direct_responses=[], effects=effects, messages=[])
    unused_judge = CustomSessionConfig(factory="builtins.object")
    result = await TestScriptSubprocess(case.test_code, unused_judge).evaluate(context)
    if not result.result or result.is_system_error:
        sys.exit(f"{case.uid} did not pass: {result.tb}")


def wait_for(port: int) -> None:
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    sys.exit("Their proxy did not start.")


def main(checkout: Path, sources: list[str]) -> None:
    cases = {case.uid: case for case in iter_cases_by_names([*{*sources}], checkout / "dataset", "think")}
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = ["--host", "127.0.0.1", "--port", str(port), "--servers", str(checkout / "servers/servers.yaml")]
    command = [sys.executable, "-m", "thinkingbox.cli.main", "mcp-start", *flags]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as proxy:
        try:
            wait_for(port)
            for source in sources:
                asyncio.run(play(cases[source], f"http://127.0.0.1:{port}"))
        finally:
            proxy.terminate()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
