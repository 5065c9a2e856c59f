"""Bad input gets a clear error and changes nothing."""

import json
import os
import sqlite3
import subprocess
from contextlib import closing

import pytest

from support.proxy import COMMAND, ERAS, LIBRARY, serve, task, twentyfold
from twentyfold_core.store import Store

LATE = "library-late-return-1"
LOAN = task(LATE).reference[-3].arguments["loan_id"]


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("run")) as started:
        yield started


def journal(proxy, session):
    with Store(proxy.run) as store:
        return store.calls(session["id"])


@pytest.mark.parametrize("era", ERAS)
@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("renew_laon", '{"loan_id": LOAN, "days": 2}', "Did you mean 'renew_loan'"),
        ("renew_loan", '{"loan_id": LOAN, "days": 2, "dayz": 2}', "Did you mean 'days'"),
        ("renew_loan", '{"loan_id": LOAN}', "days: Field required"),
        ("renew_loan", '{"loan_id": LOAN, "days": "2"}', "days: Input should be a valid integer"),
        ("renew_loan", '{"loan_id": LOAN, "days": true}', "days: Input should be a valid integer"),
        ("renew_loan", '{"loan_id": LOAN, "days": 2.5}', "days: Input should be a valid integer"),
        ("renew_loan", '{"loan_id": LOAN, "days": NaN}', "days"),
        ("renew_loan", '{"loan_id": LOAN, "days": 1e999}', "days"),
        ("renew_loan", '{"loan_id": LOAN, "days": 100000000000000000000000}', "days: a number must be finite"),
        ("renew_loan", '{"loan_id": LOAN, "days": 4000000}', "out of range"),
        ("charge_fine", '{"loan_id": LOAN, "amount": "NaN"}', "amount"),
        ("renew_loan", r'{"loan_id": "a\u0000b", "days": 2}', "loan_id: text cannot hold a NUL"),
        ("renew_loan", r'{"loan_id": "a\ud800b", "days": 2}', "surrogate"),
        ("renew_loan", '{"loan_id": ' + "[" * 40 + "]" * 40 + "}", "levels"),
        ("ask_user", '{"message": "Who?", "about": ["identty"]}', "Did you mean 'identity'"),
        ("ask_user", '{"message": "Who?", "about": ["book", "book", "book", "book"]}', "at most 3"),
        ("finish_task", "{}", "message: Field required"),
    ],
)
def test_a_bad_call_is_an_error_result_that_names_the_cause(proxy, era, tool, arguments, cause):
    session = proxy.open(LATE)
    result = proxy.raw(session["url"], tool, arguments.replace("LOAN", f'"{LOAN}"'), era).json()["result"]
    assert result["isError"] and cause in result["content"][0]["text"]
    (call,) = journal(proxy, session)
    assert call.error in ("arguments", "unknown_tool") and not call.changes
    assert proxy.state(session)["state"] == "open"


def test_a_whole_float_is_an_integer(proxy):
    result = proxy.raw(proxy.open(LATE)["url"], "renew_loan", f'{{"loan_id": "{LOAN}", "days": 2.0}}').json()["result"]
    assert result["structuredContent"]["due"] == "2026-03-09"


@pytest.mark.parametrize("era", ERAS)
@pytest.mark.parametrize(
    ("arguments", "headers", "status"),
    [
        ("{broken", {}, 400),
        pytest.param("[" * 100_000, {}, 400, id="deep"),
        pytest.param(json.dumps({"message": "x" * 2**20}), {}, 413, id="large"),
        ("{}", {"host": "rebound.example.com"}, 421),
        ("{}", {"host": "localhost.example.com:80"}, 421),
        ("{}", {"origin": "https://example.com"}, 403),
        ("{}", {"origin": "null"}, 403),
    ],
)
def test_a_bad_request_never_reaches_the_session(proxy, era, arguments, headers, status):
    session = proxy.open(LATE)
    assert proxy.raw(session["url"], "start_task", arguments, era, **headers).status_code == status
    assert journal(proxy, session) == []


@pytest.mark.parametrize(("method", "path"), [("GET", "/health"), ("POST", "/sessions"), ("GET", "/sessions/1")])
def test_host_and_origin_are_checked_on_every_route(proxy, method, path):
    assert proxy.http.request(method, path, headers={"host": "example.com"}).status_code == 421
    assert proxy.http.request(method, path, headers={"origin": "http://example.com"}).status_code == 403


def test_a_local_page_may_call(proxy):
    assert proxy.http.get("/health", headers={"origin": "http://localhost:6274"}).status_code == 200


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ('{"task": "library-late-retrun-1"}', 404, "Did you mean 'library-late-return-1'"),
        ('{"task": 1}', 400, "task: Input should be a valid string"),
        ('{"task": "a", "trial": 1}', 400, "trial"),
        (r'{"task": "\ud800"}', 400, "Invalid JSON"),
        ("{", 400, "Invalid JSON"),
        ("", 400, "Invalid JSON"),
    ],
)
def test_a_bad_opening(proxy, body, status, cause):
    response = proxy.http.post("/sessions", content=body)
    assert response.status_code == status and cause in response.json()["error"]


def test_an_unknown_token_or_session(proxy):
    session = proxy.open(LATE)
    for token in ("0" * 32, session["id"], "%00", "%ff"):
        response = proxy.raw(f"/s/{token}/mcp", "start_task", "{}")
        assert response.status_code == 404 and "No session has this token" in response.text
    assert proxy.http.post(f"/sessions/{session['id'][:8]}/end").status_code == 404
    assert proxy.http.post(session["url"] + "/").status_code == 404


def refused(*arguments, **options):
    done = twentyfold(*arguments, **options)
    assert (done.returncode, done.stdout) == (2, "") and "Traceback" not in done.stderr
    return done.stderr


def test_a_port_or_run_that_is_taken(proxy, tmp_path):
    assert f"Port {proxy.port} on 127.0.0.1 is in use" in refused(
        "serve", "--domain", LIBRARY, "--run", tmp_path, "--port", proxy.port
    )
    assert "Another `twentyfold serve` holds" in refused("serve", "--domain", LIBRARY, "--run", proxy.run, "--port", 0)


def test_a_run_that_a_newer_version_wrote_is_left_alone(tmp_path):
    Store(tmp_path, create=True).close()
    with closing(sqlite3.connect(tmp_path / "run.db")) as db:
        db.execute("PRAGMA user_version = 99")
    before = (tmp_path / "run.db").read_bytes()
    assert "newer Twentyfold" in refused("serve", "--domain", LIBRARY, "--run", tmp_path, "--port", 0)
    assert "newer Twentyfold" in refused("grade", "--run", tmp_path)
    assert (tmp_path / "run.db").read_bytes() == before


def test_mistakes_on_the_command_line(proxy, tmp_path):
    assert "Did you mean 'library-renewal-1'" in refused("stdio", "--domain", LIBRARY, "--task", "library-renewl-1")
    assert "Did you mean 'retail'" in refused("tasks", "--domain", "retial")
    assert "There is no run under" in refused("grade", cwd=tmp_path)
    assert "not valid JSON" in refused("call", proxy.standing, "ask_user", "{'message': 'hi'}")
    assert "not a session's URL" in refused("call", "retail")
    assert "Use the URL that ends in /mcp" in refused("call", proxy.base)
    assert "No session has this token" in refused("call", f"{proxy.base}/s/0/mcp")


def test_off_loopback_serve_will_not_start_without_a_key(tmp_path):
    assert "need a key" in refused("serve", "--domain", LIBRARY, "--run", tmp_path, "--host", "0.0.0.0")


def test_with_a_key_the_session_routes_need_it_and_a_session_url_does_not(tmp_path):
    with serve(tmp_path, "--allow-host", "sandbox", env={**os.environ, "TWENTYFOLD_KEY": "sesame"}) as keyed:
        for headers in ({}, {"authorization": "Bearer wrong"}):
            assert keyed.http.post("/sessions", json={"task": LATE}, headers=headers).status_code == 401
        headers = {"authorization": "Bearer sesame", "host": "sandbox:1"}
        session = keyed.http.post("/sessions", json={"task": LATE}, headers=headers).json()
        assert keyed.http.post(f"/sessions/{session['id']}/end").status_code == 401
        path = session["url"].removeprefix("http://sandbox:1")
        assert path.startswith("/s/") and not keyed.raw(path, "start_task", "{}").json()["result"]["isError"]
    assert "sesame" not in keyed.welcome


def test_over_stdio_broken_lines_and_lone_surrogates_do_not_stop_the_server(tmp_path):
    meta = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
    calls = [("start_task", {}), ("ask_user", {"message": "a\ud800"}), ("ask_user", {"message": "\U0001f600 \\ud800"})]
    command = [*COMMAND, "stdio", "--domain", LIBRARY, "--run", str(tmp_path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        results = []
        for number, (name, arguments) in enumerate(calls):
            params = {"name": name, "arguments": arguments, "_meta": meta}
            request = {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}
            print("{broken", json.dumps(request), sep="\n", file=server.stdin, flush=True)
            results.append(next(r["result"] for line in server.stdout if (r := json.loads(line)).get("id") == number))
    assert [result["isError"] for result in results] == [False, True, False]
    with Store(tmp_path) as store:
        assert store.calls(store.standing("library"))[-1].told == "\U0001f600 \\ud800"
