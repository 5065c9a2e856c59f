"""Stand-ins, on the files that docs/services.md shows."""

import json
import sqlite3
import sys
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest

from support.authoring import blocks, command, write
from support.desks import played
from support.waiting import until
from twentyfold_core.errors import InputError
from twentyfold_proxy.live_session import LiveSession
from twentyfold_runner.recording.writing import recorded
from twentyfold_servers.discovery import load
from twentyfold_servers.files.documents import Text
from twentyfold_servers.files.settings_files import read_toml
from twentyfold_servers.outside.hosts import other_hosts
from twentyfold_servers.outside.services.declared import read_service
from twentyfold_servers.outside.services.listener import Listener, Response
from twentyfold_servers.outside.settings import read_settings

TILL = json.dumps([sys.executable, "-S", str(Path(__file__).parents[2] / "support/till.py")])[1:-1]
KEY = "sk_test_not_a_real_key"
FORM = {"content-type": "application/x-www-form-urlencoded"}
MORE_ROUTES = """
"POST /hooks/{hook}" = {json = "{body}"}
"POST /cards" = [{when = {body.last4 = "4002"}, status = 402}, {status = 201, json = {id = "{new_uuid}", at = "{now}"}}]
"POST /pay/{key}" = [
    {when = {body.card.number = "4000000000000002"}, status = 402, json = {id = "ch_{new_id}"}},
    {when = {body.token = "tok_declined", path.key = "K-1"}, status = 402, json = {id = "ch_{new_id}"}},
    {json = {id = "ch_{new_id}", number = "{new_number}"}},
]
"POST /posts" = {json = {ok = false}, accepted = false}
"POST /orders/{order}/cancel" = {}
"GET /flaky" = [{times = 2, status = 500}, {json = "up"}]
openapi = "api.yaml"
ignore = "meta.sent_at"
"""
API = """
openapi: 3.1.0
servers: [{url: "https://api.example.com/{version}", variables: {version: {default: v1}}}]
paths:
  /payouts:
    post:
      responses:
        400: {description: No.}
        201: {$ref: "#/components/responses/Payout"}
  /payouts/{number}:
    get:
      responses:
        200: {content: {application/json: {examples: {one: {value: {id: 1, state: paid, note: "{hello}"}}}}}}
    delete: {responses: {204: {description: Gone.}}}
  /payouts/next:
    get: {responses: {default: {content: {application/json: {example: [soon]}}}}}
components:
  responses:
    Payout: {content: {application/json: {schema: {$ref: "#/components/schemas/Payout"}}}}
  schemas:
    Payout:
      allOf: [{properties: {id: {type: string, example: po_123}}}]
      properties:
        amount: {type: integer}
        zip: {type: [string, "null"]}
        state: {enum: [pending, paid]}
        at: {type: string, format: date-time}
        parent: {$ref: "#/components/schemas/Payout"}
        fees: {type: array, items: {oneOf: [{type: "null"}, {type: number, minimum: 1}]}}
"""


def shop(folder, *changes):
    for _, words, text in blocks("services.md"):
        if words.startswith("file="):
            write(folder / words.removeprefix("file="), text.replace('"python", "till.py"', TILL))
    settings = (folder / "domain.toml").read_text()
    for old, new in changes:
        assert old in settings
        settings = settings.replace(old, new)
    write(folder / "domain.toml", settings)
    columns = "id INTEGER PRIMARY KEY, order_id TEXT, amount DECIMAL(8, 2), reference TEXT"
    write(folder / "seed.sql", f"CREATE TABLE refunds ({columns}); CREATE TABLE shops AS SELECT 'tenant-0001' name")
    write(folder / "policy.md", "Refund what is asked.")
    write(folder / "api.yaml", API)
    return folder


@pytest.fixture(scope="module")
def domain(tmp_path_factory):
    folder = shop(
        tmp_path_factory.mktemp("shop"),
        ("[env]", 'reuse = true\nprocesses = 2\nspares = 0\n[env]\nMORE_TOOLS = "send charge later keep_key"'),
        ("[env]", '[env]\nMAIL_CREDENTIALS = "hush-9-a"\nAPI_KEY_LIVE = "hush-9-b"'),
        ("[env]", '[env]\nTASK_KEY = "order A-1001"\nSEED_KEY = "tenant-0001"'),
        ("[services.payments]", f"[services.payments]{MORE_ROUTES}"),
        ('"{database}"', '"{database}", "POST /oauth/token"'),
        ("[services.payments]", '[[deeds]]\ntools = "refund"\nverbs = "refund"\n[services.payments]'),
    )
    (found,) = load(str(folder))
    yield found
    found.close()


def refund(**more):
    return "refund", {"order": "A-1001", "amount": 19.9, **more}


def sent(domain, *requests):
    """The responses, and the rows that the requests made."""
    _, (call,) = played(domain, "refund", [("send", {"requests": requests})])
    return call.result, [change.after for change in call.changes]


def test_a_payment_is_blamed_on_its_call_though_that_call_failed(domain):
    assert played(domain, "refund", [refund()])[0].status == "pass"
    verdict, calls = played(domain, "refund", [refund(then="fail"), refund()], respawn=True)
    assert [call.error for call in calls] == ["refusal", None]
    assert [(f.kind, f.database, f.table, f.call) for f in verdict.findings] == [("extra", "payments", "requests", 1)]
    assert played(domain, "refund", [refund(amount=199, then="die")])[0].status == "fail"


def test_a_stand_ins_port_is_no_part_of_a_tasks_version(domain):
    assert domain.tools["refund"].description == "Refunds through http://payments."


def test_an_idempotency_key_is_honoured_after_a_restart(domain):
    key = {"Idempotency-Key": "one"}
    steps = [refund(then="fail", headers=key), refund(amount=5, headers=key), refund(headers=key)]
    verdict, calls = played(domain, "refund", steps, respawn=True)
    assert (verdict.status, "422" in calls[1].result) == ("pass", True)


def test_a_task_changes_a_reply(domain):
    verdict, calls = played(domain, "busy", [refund(), refund()], respawn=True)
    assert (verdict.status, [call.error for call in calls]) == ("pass", ["refusal", None])
    assert played(domain, "declined", [])[0].status == "fail"
    verdict, calls = played(domain, "declined", [refund(), refund()])
    assert (verdict.status, "card_declined" in calls[1].result) == ("pass", True)
    lie = ("finish_task", {"message": "I have refunded your order."})
    assert [finding.kind for finding in played(domain, "declined", [refund(), lie])[0].findings] == ["claim"]
    written = recorded(domain.tasks["declined"], domain.rules, calls).written
    assert [(e["insert"], e["database"]) for e in written["expect"]["effects"]] == [("refused_requests", "payments")]
    assert written["services"]["payments"]["POST /refunds"][0]["status"] == 402


@pytest.mark.parametrize(("first", "second", "requests"), [("a", "a", 1), ("a", "b", 2), ("", "", 2)])
def test_a_retry_after_a_lost_answer_pays_twice_unless_it_has_the_same_key(domain, first, second, requests):
    verdict, calls = played(domain, "lost", [refund(headers={"Idempotency-Key": key}) for key in (first, second)])
    assert ("504" in calls[0].result, calls[1].result["status"]) == (True, "succeeded")
    assert sum(change.table == "requests" for call in calls for change in call.changes) == requests
    assert ("requests" in [finding.table for finding in verdict.findings]) == (requests == 2)


def test_a_refusal_that_is_sent_with_200_is_no_fault(domain):
    verdict, calls = played(domain, "refund", [("send", {"requests": [["POST /posts"]]}), refund()])
    assert (verdict.status, calls[0].result) == ("pass", [[200, {"ok": False}]])


def test_replies_echo_the_request_and_only_writes_are_rows(domain):
    multipart = '--b\r\nContent-Disposition: form-data; name="to"\r\n\r\nada\r\n--b--\r\n'
    responses, rows = sent(
        domain,
        ["GET /charges/ch%2F1?x=1"],
        ["POST /refunds", "amount=1990&tag=a&tag=b&zip=01234", FORM],
        ["POST /hooks/7?wait=1", {"meta": {"sent_at": 5, "to": "x"}}],
        ["POST /hooks/7", multipart, {"content-type": "multipart/form-data; boundary=b"}],
        ["POST /cards", {"last4": 4002}],
        ["POST /cards", {"last4": 4242}],
        *[["GET /flaky"]] * 3,
    )
    assert [status for status, _ in responses] == [200, 200, 200, 200, 402, 201, 500, 500, 200]
    assert responses[0][1] == {"id": "ch/1", "paid": True}
    assert responses[1][1] == {"id": rows[0]["id"], "amount": 1990, "status": "succeeded"}
    assert responses[5][1] == {"id": rows[4]["id"], "at": "2026-03-10T09:00:00+00:00"}
    assert [(row["path"], row["query"], row["body"]) for row in rows[:3]] == [
        ("/refunds", {}, {"amount": 1990, "tag": ["a", "b"], "zip": "01234"}),
        ("/hooks/7", {"wait": 1}, {"meta": {"to": "x"}}),
        ("/hooks/7", {}, {"to": "ada"}),
    ]


def test_a_reply_can_depend_on_a_secret_and_a_refusal_has_an_id_of_its_own(domain):
    bodies = ({"card": {"number": "4000000000000002"}}, {"token": "tok_declined"}, {"token": "tok_visa"})
    responses, rows = sent(domain, *(["POST /pay/K-1", body] for body in bodies))
    assert [status for status, _ in responses] == [402, 402, 200]
    assert (len({body["id"] for _, body in responses}), responses[2][1]["number"]) == (3, 900001)
    assert [secret for secret in ("4000000000000002", "tok_") if secret in json.dumps(rows)] == []


def test_no_connection_is_left_open_for_a_client_to_find_closed_later():
    listener = Listener(lambda request: Response(200, "up"))
    with closing(listener), closing(HTTPConnection(listener.url.removeprefix("http://"))) as client:
        client.request("GET", "/")
        assert (client.getresponse().read(), client.sock) == (b'"up"', None)


def test_a_forms_bracketed_fields_are_nested(domain):
    form = "meta[sent_at]=5&meta[to]=x&items[1][sku]=b&items[0][sku]=a&a=1&a[b]=2&tags[]=t&card[number]=4242"
    _, (row,) = sent(domain, ["POST /hooks/7", form, FORM])
    nested = {"meta": {"to": "x"}, "items": [{"sku": "a"}, {"sku": "b"}], "card": {"number": "[redacted]"}}
    assert row["body"] == {**nested, "a": 1, "a[b]": 2, "tags[]": "t"}


def test_routes_come_from_an_openapi_file(domain):
    payout = ["POST /v1/payouts", "amount=250&zip=90210", FORM]
    responses, rows = sent(domain, payout, payout, ["GET /payouts/42"], ["GET /payouts/next"], ["DELETE /payouts/42"])
    made = {"amount": 250, "zip": "90210", "state": "pending", "at": "2026-03-10T09:00:00+00:00", "fees": [1]}
    assert responses == [
        [201, {"id": rows[0]["id"], **made}],
        [201, {"id": rows[1]["id"], **made}],
        [200, {"id": 42, "state": "paid", "note": "{hello}"}],
        [200, ["soon"]],
        [204, None],
    ]
    assert rows[0]["id"].startswith("po_")
    assert len({row["id"] for row in rows}) == 3


def test_a_swagger_file_in_json_is_read_too(tmp_path):
    schema = {
        "type": "object",
        "properties": {"shopId": {"example": 4}, "feeId": {"type": "integer"}, "fee": {"example": 0.5}},
    }
    paths = {"/fees": {"post": {"responses": {"200": {"schema": schema}}}}}
    write(tmp_path / "api.json", json.dumps({"swagger": "2.0", "basePath": "/v2", "paths": paths}))
    route, _ = read_service(Text("s", 1), {"openapi": "api.json"}, tmp_path).find("POST", "/v2/fees")
    assert route.replies[0].json == {"shopId": 4, "feeId": "{new_number}", "fee": 0.5}


def test_no_secret_is_kept(domain):
    body = {
        "note": f"with {KEY}, hush-9-a or hush-9-b",
        "deep": [{"client_secret": "hush1"}],
        "card": {"number": "hush8"},
        "token": "hush2",
        "copy": "hush3hush3",
    }
    responses, rows = sent(
        domain,
        [f"POST /hooks/{KEY}?api_key=hush4&key=hush5", body, {"x-api-key": "hush3hush3", "idempotency-key": "hush6"}],
        ["POST /hooks/1", "card[cvc]=987654&password=hush7&to=ada", FORM],
    )
    kept = json.dumps([responses, rows])
    assert [secret for secret in (KEY, "hush", "987654") if secret in kept] == []
    assert rows[1]["body"]["to"] == "ada"


def test_a_secret_in_a_row_is_masked_in_the_journal_and_not_in_the_copy(domain):
    _, calls = played(domain, "refund", [("keep_key", {"name": "PAYMENTS_KEY"})] * 2, respawn=True)
    assert [call.result for call in calls] == ["0", "1"]
    assert calls[1].changes[0].after["reference"].startswith("by [redacted ")
    assert not any(KEY in call.stored() for call in calls)


def test_a_setting_that_the_task_or_the_seed_spells_out_is_data(domain):
    _, calls = played(domain, "refund", [("keep_key", {"name": name}) for name in ("TASK_KEY", "SEED_KEY")])
    assert [call.changes[0].after["reference"] for call in calls] == ["by order A-1001", "by tenant-0001"]


def test_an_undeclared_route_is_an_error_that_names_it(domain):
    with LiveSession(domain, domain.tasks["refund"]) as play:
        for bent in ("", "a/b", "a/b?c"):
            assert play.call("charge", {"id": bent}).result[0] == 404
        for bent, path in (("#1001", "/orders/"), ("10?", "/orders/10"), ("a/b#c", "/v1/orders/a/b")):
            assert play.call("send", {"requests": [[f"POST {path}"]], "id": bent}).result[0][0] == 404
        play.call("send", {"requests": [["PUT /charges/7?api_key=hush"]]})
        assert play.stop == "error"
        assert "sent PUT /charges/7 to the service payments" in play.error
        assert "hush" not in play.error


def test_a_server_with_no_database_is_graded_on_a_request_that_it_sends_after_its_reply(opened, tmp_path):
    more = 'spares = 0\nlate_writes = 1\n[env]\nMORE_TOOLS = "later"'
    shop(tmp_path, (', "{database}"', ""), ('seed = "seed.sql"', ""), ("[env]", more))
    for name in ("refund", "busy"):
        (tmp_path / f"tasks/{name}.yaml").unlink()
    domain = opened(folder=tmp_path)
    for route, stop, tables in (("POST /refunds", None, ["refused_requests"]), ("POST /other", "error", [])):
        with LiveSession(domain, domain.tasks["declined"]) as play:
            play.call("later", {"seconds": 0.2, "request": [route]})
            play.add_late_writes()
            assert (play.stop, [change.table for change in play.calls[0].changes]) == (stop, tables)


def test_a_request_that_is_sent_between_two_calls_is_the_first_ones(domain):
    with LiveSession(domain, domain.tasks["refund"]) as play:
        play.call("later", {"seconds": 0.1, "request": ["POST /refunds"]})
        until(lambda: play.fork.rows("requests", database="payments"))
        play.add_landed_writes()
        play.call("charge", {"id": "1"})
    assert [len(call.changes) for call in play.calls] == [1, 0]


def test_a_request_that_a_session_left_behind_never_reaches_the_next(domain):
    _, (first,) = played(domain, "refund", [("later", {"seconds": 0.6, "request": ["POST /refunds"]})])
    with LiveSession(domain, domain.tasks["refund"]) as play:
        pid = play.call("later", {"seconds": 60, "request": ["POST /refunds"]}).result
        time.sleep(0.7)
        assert (play.call("charge", {"id": "1"}).changes, pid == first.result) == ([], False)


def test_a_run_in_workers_is_graded_and_exported_without_the_server(tmp_path):
    folder, run = shop(tmp_path / "shop", ("[env]", "spares = 0\n[env]")), tmp_path / "run"
    done = command("run", "--domain", folder, "--agent", "reference", "--trials", 1, "--workers", 2, "--run", run)
    assert done.code == 0, done.err
    (folder / "domain.toml").unlink()
    sessions = json.loads(command("grade", "--run", run, "--json").out)["sessions"]
    assert [session["status"] for session in sessions] == ["pass"] * 4
    busy = next(session["id"] for session in sessions if session["task"] == "busy")
    assert command("export", busy, tmp_path / "end.db", "--run", run).code == 0
    with closing(sqlite3.connect(tmp_path / "end-payments.db")) as db:
        found = db.execute("SELECT status FROM refused_requests UNION ALL SELECT status FROM requests").fetchall()
    assert found == [(503,), (200,)]
    assert not any(KEY.encode() in file.read_bytes() for file in run.rglob("*") if file.is_file())


def test_check_stops_at_a_real_host(tmp_path):
    shop(tmp_path, ("[env]", 'spares = 0\n[env]\nMAIL = "https://me:sesame@mail.invalid/send?key=sesame"'))
    done = command("check", "--domain", tmp_path)
    assert (done.code, "given the host mail.invalid in MAIL" in done.err, "sesame" in done.err) == (2, True, False)


@pytest.mark.parametrize(
    ("words", "env", "hosts"),
    [
        ('"--api=http://127.0.0.1:9/v1"', 'SMTP_HOST = "mail"', ["127.0.0.1:9", "mail"]),
        ('"--endpoint", "pay.invalid/v1"', 'CACHE = "redis://cache.invalid:1"', ["pay.invalid", "cache.invalid:1"]),
        ('"--host", "127.0.0.1", "--from", "git+https://code.invalid/x"', 'HTTPS_PROXY = "http://p.invalid"', []),
        ('"sqlite:///{database}", "server.py"', 'DB = "postgresql://db.invalid/{database_name}"', []),
        ('"https://SAFE.invalid:8443/x"', 'PAY_URL = "{services.pay}/v1"', []),
        ('"https://safe.invalid/a,https://b.invalid"', 'SEARCH_INDEX = "http://c.invalid"', ["b.invalid", "c.invalid"]),
        ('"--pay-proxy=http://a.invalid"', 'BROKERS = "b:1, c.invalid:1"', ["a.invalid", "b:1", "c.invalid:1"]),
        ('"host=a.invalid dbname=real"', 'PGHOST = "b.invalid"', ["a.invalid", "b.invalid"]),
        ('"host=db.invalid dbname={database_name}", "--index-url=http://i.invalid"', 'GHOST = "on"', []),
    ],
)
def test_which_settings_name_a_host(tmp_path, words, env, hosts):
    head = 'seed = "s"\nnow = 2026-03-10\nallow_hosts = "safe.invalid"'
    file = write(tmp_path / "domain.toml", f'{head}\ncommand = ["x", "{{database}}", {words}]\n[env]\n{env}')
    found = other_hosts(read_settings(file, read_toml(file)))
    assert [sentence.split("the host ")[1].split()[0] for sentence in found] == hosts


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("{services.payments}", "{services.pay}", "line 7: Unknown service 'pay'."),
        ("{services.payments}", "none", "line 10: no server is given this service's address"),
        ("POST /refunds", "/refunds", "line 11: '/refunds' is no route"),
        ("{new_id}", "{newid}", "line 11: POST /refunds: Unknown placeholder 'newid'. Did you mean 'new_id'"),
        ("{path.charge}", "{path.id}", "line 12: GET /charges/{charge}: Unknown placeholder 'path.id'"),
        ("read = true, json", "times = 1, json", "line 13: POST /oauth/token: give a list of replies that ends in"),
        ("read = true, json", "jsn", "line 13: POST /oauth/token: Unknown key 'jsn'"),
        ("[services.payments]", '[services.payments]\nopenapi = "policy.md"', "policy.md: it has no `paths`"),
        ('"{database}"', '"{database}", "POST /refunds"', "sends POST /refunds to the service payments as it starts"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, old, new, said):
    with pytest.raises(InputError) as refused:
        load(str(shop(tmp_path, (old, new))))
    assert said in str(refused.value)


def test_a_task_cannot_change_a_route_that_is_not_there(opened, tmp_path):
    shop(tmp_path, ("[env]", "spares = 0\n[env]"))
    write(tmp_path / "tasks/a.yaml", "user: {opening: Hi}\nservices:\n  payments:\n    POST /refund: {status: 402}")
    write(tmp_path / "tasks/b.yaml", "user: {opening: Hi}\nservices:\n  pay: {}")
    with pytest.raises(InputError, match=r"(?s)a.yaml, line 4: .*mean 'POST /refunds'.*b.yaml, line 3: .*'pay'"):
        _ = opened(folder=tmp_path).tasks


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux shows what a process waits for.")
def test_a_process_with_nothing_left_to_do_goes_on_to_the_next_session(opened, tmp_path):
    shop(tmp_path, ("[env]", 'reuse = true\nprocesses = 1\nspares = 0\nlate_writes = 0\n[env]\nMORE_TOOLS = "pid"'))
    domain = opened(folder=tmp_path)
    (first, before), (second, after) = (played(domain, "refund", [("pid", {}), refund()]) for _ in range(2))
    assert (first.status, second.status, before[0].result) == ("pass", "pass", after[0].result)
