"""`serve --openenv`, with OpenEnv's own clients and with a bare WebSocket."""

import json
import os
import socket
import subprocess
from contextlib import contextmanager

import pytest

import twentyfold
from support import outside
from support.proxy import LIBRARY, ROOT, serve, task
from twentyfold_servers.backend import Backend

websockets = pytest.importorskip("websockets")
connect = pytest.importorskip("websockets.sync.client").connect

KEY, TASK = "a-key-for-this-test", "library-renewal-1"
KEYED = {"Authorization": f"Bearer {KEY}"}


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    flags = ["--openenv", "--max-sessions", 2, "--idle-limit", 3]
    with serve(tmp_path_factory.mktemp("run"), *flags, env={**os.environ, "TWENTYFOLD_KEY": KEY}) as served:
        yield served


@contextmanager
def connected(proxy, headers=KEYED, host="127.0.0.1"):
    """The socket is made here, so that `host` is only ever a header."""
    with (
        socket.create_connection(("127.0.0.1", int(proxy.port))) as sock,
        connect(f"ws://{host}:{proxy.port}/ws", sock=sock, additional_headers=headers) as client,
    ):
        yield client


def ask(client, message):
    client.send(message if isinstance(message, str | bytes) else json.dumps(message))
    return json.loads(client.recv(30))


@pytest.mark.outside
def test_openenvs_clients_see_what_the_environment_gives(proxy):
    client = [outside.openenv_python(), ROOT / "tests/outside/openenv/client.py"]
    done = subprocess.run([*client, proxy.base, KEY, f"{LIBRARY}/tasks/{TASK}.json"], capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr.decode()
    seen = json.loads(done.stdout)
    with twentyfold.Environment(domain=LIBRARY) as env:
        assert seen["opening"] == {"prompt": env.prompt, "result": env.reset(TASK).result}
        assert seen["tools"] == [tool["name"] for tool in env.tools]
        ours = [env.step(step.tool, step.arguments) for step in task(TASK).reference[1:]]
    with twentyfold.Environment(domain=LIBRARY, fresh=True) as env:
        assert seen["fresh"] == [env.reset(seed=5).result] * 2
    theirs = [(step["observation"]["result"], step["reward"], step["done"]) for step in seen["steps"]]
    assert theirs == [(one.result, one.reward, one.done) for one in ours]
    assert (theirs[-1][1:], seen["reward"]) == ((1.0, True), 1.0)
    assert seen["results"] == [one.result for one in ours[:-1]]
    assert seen["state"] == {"episode_id": "first", "step_count": len(ours), "task": TASK}
    assert (seen["gave_up"]["reward"], seen["gave_up"]["done"], seen["mistake"]["done"]) == (0.0, True, False)
    assert "no_such_tool" in seen["mistake"]["observation"]["error"]["message"]
    causes = {"no_key": "401", "too_early": "reset()", "too_late": "reset()", "misspelt": "sead"}
    for name, cause in {**causes, "no_task": "library-renewal-9", "refused": "no_such_tool"}.items():
        assert cause in seen[name]


@pytest.mark.parametrize(
    ("headers", "host", "status"),
    [({}, "127.0.0.1", 401), (KEYED | {"Origin": "http://page.test"}, "127.0.0.1", 403), (KEYED, "other.test", 421)],
)
def test_the_guards_hold(proxy, headers, host, status):
    with pytest.raises(websockets.InvalidStatus) as refused, connected(proxy, headers, host):
        pass
    assert refused.value.response.status_code == status
    for method, path in (("POST", "/mcp"), ("GET", "/schema"), ("GET", "/metadata")):
        assert proxy.http.request(method, path, headers={**headers, "Host": host}).status_code == status


def test_bad_messages_lose_nothing_and_large_ones_are_refused(proxy):
    with connected(proxy) as client:
        ask(client, {"type": "reset"})
        for bad in (
            "{",
            b"\xff",
            "[" * 5000,
            {"type": "jump"},
            {"type": "step"},
            {"type": "reset", "data": {"seed": -1}},
        ):
            assert ask(client, bad)["data"]["code"] == "VALIDATION_ERROR"
        for arguments in ({"message": "\ud800"}, {"message": float("nan")}, "text"):
            action = {"type": "call_tool", "tool_name": "finish_task", "arguments": arguments}
            assert ask(client, {"type": "step", "data": action})["data"]["observation"]["error"]
        assert ask(client, {"type": "state"})["data"]["step_count"] == 3
        with pytest.raises(websockets.ConnectionClosed):
            ask(client, json.dumps({"type": "state"}) + " " * 2**20)
    assert proxy.http.post("/mcp", headers=KEYED, content=b" " * (2**20 + 1)).status_code == 413


def test_connections_are_capped_and_idle_ones_closed(proxy):
    with connected(proxy) as one, connected(proxy) as other:
        with connected(proxy) as third:
            assert json.loads(third.recv(30))["data"]["code"] == "CAPACITY_REACHED"
        for idle in (one, other):
            with pytest.raises(websockets.ConnectionClosedOK):
                idle.recv(30)
    drawn = set()
    for _ in range(6):
        with connected(proxy) as client:
            ask(client, {"type": "reset"})
            drawn.add(ask(client, {"type": "state"})["data"]["task"])
    assert len(drawn) > 1


def test_tasks_for_evaluation_only_are_refused(command, monkeypatch, tmp_path):
    monkeypatch.setattr(Backend, "evaluation_only", True)
    # These would outlast the test, in this process.
    for step in ("twentyfold.cli.serve.keep_imports", "twentyfold_proxy.monitoring.log_to_stderr"):
        monkeypatch.setattr(step, lambda **_: None)
    said = command("serve", "--domain", LIBRARY, "--openenv", "--port", 0, "--run", tmp_path / "run")
    assert said.code == 2 and "for evaluation only" in said.err
