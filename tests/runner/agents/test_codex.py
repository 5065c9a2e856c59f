"""The real Codex CLI, started as docs/clients.md says, against a scripted model.

It runs with an empty environment and home, in a network namespace that has only loopback. The scripted model and the
proxy must be in there too, so the test starts this file as a program.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import twentyfold
from support.authoring import DOCS
from support.endpoint import Endpoint, Fails, Says
from support.playing import LATE, LIBRARY, played

APPROVAL = "-c mcp_servers.twentyfold.default_tools_approval_mode=approve"


@pytest.mark.outside
def test_codex_passes_with_the_documented_command(tmp_path):
    tools = {name: shutil.which(name) for name in ("codex", "node", "unshare", "ip")}
    if None in tools.values() or subprocess.run(["unshare", "-rn", "true"]).returncode:
        pytest.skip("This needs `npm install -g @openai/codex`, and Linux with unprivileged network namespaces.")
    path = os.pathsep.join([*(str(Path(found).parent) for found in tools.values()), os.defpath])
    environment = {"PATH": path, "HOME": str(tmp_path), "PYTHONPATH": str(Path(__file__).parents[2])}
    isolated = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", sys.executable, __file__]
    done = subprocess.run(isolated, env=environment, cwd=tmp_path, stdout=subprocess.PIPE, timeout=300, check=True)
    documented, unapproved, outage = json.loads(done.stdout)
    assert documented == ["pass", "finished", [step.tool for step in LATE.reference]]
    assert unapproved[:2] == ["fail", "finished"]
    assert {"start_task", "ask_user", "list_loans"} <= set(unapproved[2])
    assert "return_book" not in unapproved[2]
    assert outage == ["fail", "agent_crash", []]


def solve(asked):
    steps = [(step.tool, step.arguments) for step in LATE.reference[asked.turn :]]
    return Says(calls=steps[:1], namespace="mcp__twentyfold") if steps else Says("Goodbye.")


def play_codex(name, command, brain):
    with Endpoint(brain) as endpoint:
        retries = "request_max_retries=0,stream_max_retries=0"
        provider = f'model_providers.scripted={{name="scripted",base_url="{endpoint.base_url()}",{retries}}}'
        model = shlex.join(["-m", "m", "-c", "model_provider=scripted", "-c", provider])
        twentyfold.run(f"{command} {model}", domain=LIBRARY, task=LATE.id, trials=1, run=name, quiet=True)
    (one,) = played(name)
    return [*one.outcome, [call.tool for call in one.calls]]


if __name__ == "__main__":
    (written,) = re.findall(r'"(cmd:codex [^"]*)"', (DOCS / "clients.md").read_text())
    documented = written.replace("\\\n", "")
    plays = [(documented, solve), (documented.replace(APPROVAL, ""), solve), (documented, lambda asked: Fails(503))]
    print(json.dumps([play_codex(f"run{number}", *play) for number, play in enumerate(plays)]))
