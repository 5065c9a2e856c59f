import json
from contextlib import closing

import pytest

from support.desks import desk
from support.proxy import over_stdio, send
from support.waiting import until
from twentyfold_core.session import Options
from twentyfold_core.task import Step
from twentyfold_proxy.live_session import LiveSession
from twentyfold_servers.discovery import load

TRANSPORTS = {
    "stdio": ("", []),
    "json": ('http = "/mcp"', ["--port", "{port}"]),
    "events": ('http = "/mcp"', ["--port", "{port}", "--events"]),
}
PRICES = '{"price": 19.90, "rate": 0.1234567890123456789}'


@pytest.fixture(scope="module", params=TRANSPORTS)
def server(request, tmp_path_factory):
    """The desk server on each transport: its name, its folder and the domain."""
    settings, arguments = TRANSPORTS[request.param]
    folder = tmp_path_factory.mktemp(request.param)
    (domain,) = load(desk(folder, f"{settings}\nreuse = true\nprocesses = 1\ntimeout = 20", arguments))
    yield request.param, folder, domain
    domain.close()


@pytest.fixture
def session(server):
    domain = server[2]
    with LiveSession(domain, domain.tasks["rename"]) as live:
        yield live


def saying(*texts, more=""):
    blocks = json.dumps([{"type": "text", "text": text} for text in texts])
    return {"raw": f'"result": {{"content": {blocks}{more}}}'}


def test_a_results_text_reaches_the_agent_as_written(session):
    for arguments, text in [
        (saying(PRICES), PRICES),
        (saying(PRICES, more=f', "structuredContent": {PRICES}'), PRICES),
        (saying(PRICES, "Paid."), f'[{PRICES},"Paid."]'),
        (saying("19.90"), "19.90"),
        (saying("half \ud83d"), "half \ufffd"),
    ]:
        assert session.answer(session.call("sql", arguments)).text == text
    assert json.loads(session.calls[0].stored())["result"] == {"price": 19.9, "rate": "0.1234567890123456789"}


def test_json_that_a_tool_returns_as_a_string_has_its_fields(session):
    text = '{"street": "14 Birch Row", "fee": 19.90}'
    call = session.call("sql", saying(text, more=f', "structuredContent": {json.dumps({"result": text})}'))
    assert (call.result, session.answer(call).text) == ({"street": "14 Birch Row", "fee": 19.9}, text)


def test_a_reply_that_a_fault_hides_is_not_read(domain):
    write = {**saying(PRICES), "script": "DELETE FROM tags"}
    with LiveSession(domain, domain.tasks["rename"], options=Options(faults=1, fault_kinds=["timeout"])) as live:
        call = live.call("sql", write)
        assert call.fault == "timeout" and "19.9" not in live.answer(call).text


@pytest.mark.anyio
async def test_the_proxy_serves_the_text_as_written(tmp_path):
    proxy = over_stdio("--domain", desk(tmp_path / "desk", "spares = 0"), "--task", "rename", "--run", tmp_path / "run")
    _, result = await send(proxy, [Step(tool="start_task"), Step(tool="sql", arguments=saying(PRICES))])
    assert result.content[0].text == PRICES


def test_the_server_is_answered_between_calls(server, session):
    transport, folder, _ = server
    if transport == "json":
        pytest.skip("A server with no stream cannot ask anything.")
    assert session.call("sql", {"chatter": True}).result == "Done."
    ping, roots = folder / "answer-to-ping", folder / "answer-to-roots"
    until(lambda: all(path.exists() and path.read_text() for path in (ping, roots)))
    assert json.loads(ping.read_text())["result"] == {}
    assert "error" in json.loads(roots.read_text())
    assert session.call("sql", {}).result == "Done."


def test_the_servers_errors_and_a_long_result_are_the_agents_to_mend(session):
    calls = [
        session.call("sql", arguments)
        for arguments in (
            {"raw": '"error": {"code": -32602, "message": "No such field."}'},
            {"raw": '"error": {"code": -32000, "message": "Closed on Sundays."}'},
            {"raw": '"error": {}'},
            {"raw": '"error": {"code": "SQLITE_CONSTRAINT", "message": "Taken."}'},
            {"raw": '"error": {"code": null, "message": null}'},
            saying("PADDING"),
            {},
        )
    ]
    assert [(call.error, call.result) for call in calls] == [
        ("arguments", "No such field."),
        ("refusal", "Closed on Sundays."),
        ("refusal", "The call failed."),
        ("refusal", "Taken."),
        ("refusal", "The call failed."),
        ("refusal", "The result is longer than 16 MiB. Ask for less."),
        (None, "Done."),
    ]


def test_a_server_with_an_unknown_version_and_loose_capabilities_is_served(tmp_path):
    hello = json.dumps({"protocolVersion": "2024-10-07", "capabilities": {"tools": True}, "serverInfo": {"name": "a"}})
    (domain,) = load(desk(tmp_path, "spares = 0", ["--hello", hello]))
    with closing(domain), LiveSession(domain, domain.tasks["rename"]) as live:
        assert live.call("sql", {}).result == "Done."


def test_a_broken_reply_is_the_servers_failure(session):
    assert session.call("sql", {"raw": '"result": 5'}).error == "bug"
    assert "it gave a reply to tools/call that is not MCP" in session.error


def test_an_http_error_is_the_servers_failure(server, session):
    if server[0] == "stdio":
        pytest.skip("It is not served over HTTP.")
    assert session.call("sql", saying("HTTP 500")).error == "bug"
    assert "it answered /mcp with HTTP 500, and no MCP reply" in session.error
