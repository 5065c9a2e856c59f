"""The official MCP conformance suite, on the scenarios that apply to a server without its fixture tools."""

import json

import anyio
import pytest

from support.outside import conformance, node
from support.playing import LATE, LIBRARY
from twentyfold_core.store import Store
from twentyfold_proxy.sessions import Sessions
from twentyfold_proxy.transport.serving import serving
from twentyfold_servers.catalog import Catalog

pytestmark = pytest.mark.outside

SCENARIOS = [
    "server-initialize",
    "ping",
    "tools-list",
    "dns-rebinding-protection",
    "http-header-validation",
    "server-stateless",
    "caching",
]
# Both call `test_missing_capability`, a fixture tool that would have to ask the client for sampling.
NEED_A_FIXTURE = {"sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400"}


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_proxy_conforms(tmp_path, scenario):
    suite = [node(), conformance(), "server", "--scenario", scenario, "--output-dir", tmp_path / "results"]

    async def examine(sessions):
        async with serving(sessions) as base_url:
            await anyio.run_process([*suite, "--url", f"{base_url}/s/{sessions.open(LATE.id).token}/mcp"], check=False)

    with Store(tmp_path / "run", create=True) as store:
        anyio.run(examine, Sessions(store, Catalog.choose([str(LIBRARY)])))
    (results,) = tmp_path.glob("results/*/checks.json")
    checks = [check for check in json.loads(results.read_text()) if check["id"] not in NEED_A_FIXTURE]
    assert [check for check in checks if check["status"] not in ("SUCCESS", "INFO", "SKIPPED")] == []
    assert any(check["status"] == "SUCCESS" for check in checks)
