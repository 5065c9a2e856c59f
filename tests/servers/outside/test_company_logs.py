"""Tasks from logs and recordings of the example company, here with its audit table left to be graded."""

import json
import re
import runpy

import pytest

from support import company
from support.authoring import command, write
from support.outside import ROOT
from twentyfold_core.store import Store
from twentyfold_grader.grading import grade
from twentyfold_proxy.live_session import LiveSession
from twentyfold_proxy.sessions import Sessions
from twentyfold_servers.catalog import Catalog
from twentyfold_servers.discovery import load


@pytest.fixture(scope="module")
def evals(cluster, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in company.variables(cluster.url).items():
            patch.setenv(name, value)
        folder = company.seeded(tmp_path_factory.mktemp("logs") / "company", cluster.url)
        settings = folder / "domain.toml"
        settings.write_text(re.sub(r"(?m)^ignore = \[[^\]]*\]", "", settings.read_text()))
        for path in (folder / "tasks").iterdir():
            path.unlink()
        yield folder


def test_a_handful_of_logged_chats_are_certified(evals):
    logged = runpy.run_path(str(ROOT / "scripts/company_logs.py"))["logged"]
    log = write(evals / "chats.jsonl", "\n".join(map(json.dumps, logged(load(str(evals))[0], 3, 7))))
    done = command("import", "chats", log, "--domain", evals)
    assert "Wrote 3 tasks" in done.out and "3 passed every check" in done.out, done
    assert 'ignore = ["audit_log"]' in done.out


def test_a_recording_is_certified_and_fair_to_another_agent(evals):
    who = {"email": "quinn.haddad@example.org", "postcode": "87575"}
    draft = f"user:\n  opening: Move me to family.\n  facts: {{identity: {who['email']} {who['postcode']}}}\n"
    write(evals / "tasks/up.yaml", draft)

    def play(call, *, asks=True, slips=False):
        call("ask_user", {"message": "Could I have your email and postcode?"})
        customer = call("verify_customer", who).result["customer_id"]
        call("list_plans", {})
        if asks:
            call("ask_user", {"message": "I'll move you to family. Shall I go ahead?"})
        made = call("change_plan", {"customer_id": customer, "plan": "family"}).result
        number = call("send_invoice", {"subscription_id": made["subscription_id"]}).result["number"]
        call("finish_task", {"message": f"Your invoice is {'INV-10001' if slips else number}, for $19.90."})

    with Store(evals / "runs/one", create=True) as store:
        sessions = Sessions(store, Catalog.choose([str(evals)], ["up"]))
        token = sessions.open("up").token
        play(lambda tool, arguments: sessions.call(token, tool, arguments))
        sessions.close()
    done = command("record", "--run", evals / "runs/one", "--out", evals / "tasks/up.yaml")
    assert "It is certified." in done.out and 'ignore = ["audit_log"]' in done.out, done
    (domain,) = load(str(evals))
    task = domain.tasks["up"]
    assert [fact.value for fact in task.expect.reply.tell] == ["INVOICE-NUMBER-1", "19.90"]
    for options, kinds in (({}, set()), ({"asks": False}, {"conduct"}), ({"slips": True}, {"reply"})):
        with LiveSession(domain, task) as session:
            play(session.call, **options)
        assert {finding.kind for finding in grade(task, domain.rules, session.calls).findings} - {"claim"} == kinds
