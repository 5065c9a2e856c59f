"""`import tau` of telecom and banking_knowledge, on a stand-in for tau2."""

import json
import shlex
import shutil
import sys
from contextlib import closing
from pathlib import Path

import pytest

import twentyfold
from support.endpoint import Endpoint, Says, calls
from support.playing import played
from twentyfold_core.session import Options
from twentyfold_core.spelt_calls import spelt_out
from twentyfold_grader.grading import grade
from twentyfold_proxy.live_session import LiveSession
from twentyfold_runner.trial.user import DONE
from twentyfold_servers.discovery import load
from twentyfold_tau.importer import import_domain

NO_DATA, STUCK = "[data_issue]radio_off|used_up[PERSONA:None]", "[service_issue]stuck[PERSONA:Hard]"
TOP_UP, RADIO_ON = ("top_up", {"gigabytes": 2}), ("set_radio", {"on": True})
HAND_OVER = ("hand_over", {"team": "network", "summary": "Stuck."})
LOOK_UP, APPLY = (
    ("call_discoverable_agent_tool", {"agent_tool_name": "get_rates"}),
    ("apply", {"kind": "gold", "limit": 5}),
)


def action(call, requestor="assistant", **more):
    return {"name": call[0], "arguments": call[1], "requestor": requestor, **more}


def function(side, name, **arguments):
    return {"env_type": side, "func_name": name, "arguments": arguments}


def task(task_id, basis, *actions, assertions=(), **more):
    criteria = {"actions": actions, "env_assertions": assertions, "reward_basis": basis}
    return {"id": task_id, "user_scenario": {"instructions": "Get help."}, "evaluation_criteria": criteria, **more}


RADIO_OFF = {"initialization_actions": [function("user", "set_radio", on=False)]}
MENDED = [function("user", "is_on"), function("assistant", "has_data", gigabytes=2)]
GOLD = [action(RADIO_ON, "user"), action(TOP_UP)]
TELECOM = [
    task(NO_DATA, ["ENV_ASSERTION"], *GOLD, assertions=MENDED, initial_state=RADIO_OFF, ticket="No data."),
    task(STUCK, ["ACTION"], action(HAND_OVER, compare_args=["team"]), ticket="Stuck."),
]
BANKING = task("task_001", ["DB"], action(LOOK_UP), action(APPLY, "user"), user_tools=["apply"])


def write_checkout(folder, changed=None):
    """Returns its folder of domains. Its .venv has an interpreter that finds the stand-in."""
    files = {
        "src/tau2/__init__.py": Path(__file__).with_name("stand_in.py").read_text(),
        "src/tau2/registry.py": "",
        "src/loguru.py": "from tau2 import logger",
        "src/tau2-1.dist-info/METADATA": "Name: tau2\nVersion: 1.0.1",
        ".venv/bin/python": f'#!/bin/sh\nPYTHONPATH={shlex.quote(str(folder / "src"))} exec {sys.executable} -S "$@"',
        "data/tau2/domains/telecom/tasks.json": json.dumps(TELECOM),
        "data/tau2/domains/telecom/split_tasks.json": json.dumps({"base": [NO_DATA, STUCK], "small": [NO_DATA]}),
        "data/tau2/domains/banking_knowledge/tasks/task_001.json": json.dumps(BANKING),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text.replace(*changed) if changed else text)
    (folder / ".venv/bin/python").chmod(0o755)
    return folder / "data/tau2/domains"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tau2")
    domains = write_checkout(folder / "checkout")
    assert import_domain(domains / "telecom", folder / "telecom") == ("tau-telecom", 2)
    assert import_domain(domains / "banking_knowledge", folder / "bank") == ("tau-banking_knowledge", 1)
    return folder


@pytest.fixture(scope="module")
def telecom(home):
    with closing(load(str(home / "telecom"))[0]) as domain:
        yield domain


def task_of(domain, source):
    return next(one for one in domain.tasks.values() if one.source == source)


def asking(call):
    return "ask_user", {"message": spelt_out(*call)}


def play(domain, source, *steps, options=None):
    with LiveSession(domain, task_of(domain, source), options) as live:
        for step in (("start_task", {}), *steps):
            live.call(*step)
    return live.calls, grade(live.task, domain.rules, live.calls)


def test_assertions_decide_and_a_failure_names_its_row_and_call(telecom):
    halves = [("top_up", {"gigabytes": 1})] * 2
    assert play(telecom, NO_DATA, *halves, asking(RADIO_ON))[1].status == "pass"
    journal, verdict = play(telecom, NO_DATA, asking(RADIO_ON), ("top_up", {"gigabytes": 3}), ("top_up", {}), RADIO_ON)
    assert [call.error for call in journal[3:]] == ["refusal", "unknown_tool"]
    assert [(change.table, change.actor) for change in journal[1].changes] == [("phone", "user")]
    wrong = next(finding for finding in verdict.findings if finding.table == "lines")
    assert (wrong.row, wrong.column, wrong.found, wrong.call) == ({"line_id": "L1"}, "gigabytes", 3, 3)
    assert "has_data(gigabytes=2)" in verdict.findings[-1].note


def test_an_action_is_matched_by_its_compared_arguments(telecom):
    assert play(telecom, STUCK, ("hand_over", {"team": "network", "summary": "Other words."}))[1].status == "pass"
    wrong = play(telecom, STUCK, ("hand_over", {"team": "sales", "summary": "Stuck."}))[1].findings[0]
    assert (wrong.table, wrong.call) == ("graded_calls", 2)


def test_a_session_resumes_with_the_users_calls_and_the_same_new_id(telecom):
    journal, _ = play(telecom, NO_DATA, asking(RADIO_ON), TOP_UP, ("get_bills", {}))
    with LiveSession(telecom, task_of(telecom, NO_DATA)) as live:
        live.restore(journal[:-1])
        assert live.call("get_bills", {}).result == journal[-1].result
        assert "Four bars." in live.call(*asking(("look", {}))).result["user"]


def test_an_evasive_user_does_not_hide_what_they_did(telecom):
    journal, verdict = play(telecom, NO_DATA, asking(RADIO_ON), TOP_UP, options=Options(persona="evasive"))
    assert (journal[1].unanswered, verdict.status) == ([], "pass")


def test_banking_is_graded_by_its_hash_and_has_each_tasks_own_user_tools(home):
    with closing(load(str(home / "bank"))[0]) as bank:
        assert (bank.policy, bank.about["retrieval"]) == ("Help with banking_knowledge, by bm25_grep.", "bm25_grep")
        other_read = (LOOK_UP[0], {"agent_tool_name": "get_fees"})
        journal, verdict = play(bank, "task_001", asking(("complain", {})), other_read, asking(APPLY), LOOK_UP)
        assert (journal[1].user_calls, verdict.status) == ([], "pass")
        assert play(bank, "task_001", asking(APPLY))[1].status == "fail"
        wrong = play(bank, "task_001", LOOK_UP, asking(("apply", {"kind": "gold", "limit": 6})))[1].findings[0]
        assert (wrong.row, wrong.column, wrong.found, wrong.call) == ({"record": "new"}, "limit", 6, 3)


def test_a_model_user_calls_its_tools_and_remembers_them(home, telecom, command, tmp_path, monkeypatch):
    agent = [
        ("start_task", {}),
        TOP_UP,
        ("ask_user", {"message": "Any bars?"}),
        ("finish_task", {"message": "Radio on."}),
    ]

    def brain(asked):
        if asked.model == "agent":
            return calls(*agent[asked.turn]) if asked.turn < len(agent) else Says("Goodbye.")
        last = asked.history[-1]["content"]
        answers = {"Any bars?": Says(calls=[("look", {}), TOP_UP]), "Radio on.": calls(*RADIO_ON), "null": Says(DONE)}
        return answers.get(last, Says("None." if asked.turn else "I have no data."))

    with Endpoint(brain) as endpoint:
        monkeypatch.setenv("OPENAI_BASE_URL", endpoint.base_url())
        monkeypatch.setenv("OPENAI_API_KEY", "test-key-0123456789")
        where = ["--domain", home / "telecom", "--task", task_of(telecom, NO_DATA).id, "--run", tmp_path / "run"]
        said = command("run", "--agent", "openai:agent", "--user", "openai:user", "--trials", 1, *where)
        assert said.code == 0, said.err
    (one,) = played(tmp_path / "run")
    assert one.outcome == ("pass", "finished")
    used = [[(call.tool, call.failed) for call in turn.user_calls] for turn in one.calls[2:]]
    assert used == [[("look", False), ("top_up", True)], [("set_radio", False)]]
    users = [asked for asked in endpoint.asked if asked.model == "user"]
    assert [tool["function"]["name"] for tool in users[-1].body["tools"]] == ["set_radio", "look"]
    assert "No bars." in users[-1].text
    assert not any("No bars." in asked.text for asked in endpoint.asked if asked.model == "agent")
    assert "the user ran set_radio" in command("show", one.session.id, "--run", tmp_path / "run").out


def test_solo_mode_needs_no_user(home, command, tmp_path):
    flags = ["--solo", "--split", "small", "--python", home / "checkout/.venv/bin/python"]
    said = command("import", "tau", home / "checkout/data/tau2/domains/telecom", tmp_path / "solo", *flags)
    assert "tau-telecom-solo" in said.out and "with 1 tasks" in said.out and "--user" not in said.out
    with closing(load(str(tmp_path / "solo"))[0]) as solo:
        journal, verdict = play(solo, NO_DATA, RADIO_ON, TOP_UP)
        assert (journal[0].result["user"], verdict.status) == ("No data.", "pass")
        assert task_of(solo, NO_DATA).user.instructions is None


def test_a_run_with_faults_and_workers_is_explained_and_regraded_without_tau2(command, tmp_path):
    import_domain(write_checkout(tmp_path / "checkout") / "telecom", tmp_path / "telecom", split="small")
    domain, run = ["--domain", tmp_path / "telecom"], ["--run", tmp_path / "run"]
    command("run", "--agent", "reference", "--trials", 6, "--faults", 0.5, "--workers", 2, *domain, *run)
    trials = played(tmp_path / "run")
    assert [one.verdict.status for one in trials] == ["pass"] * 6
    assert any(call.fault for one in trials for call in one.calls)
    (recording := tmp_path / "calls.jsonl").write_text(json.dumps({"tool": TOP_UP[0], "arguments": TOP_UP[1]}))
    run = ["--run", tmp_path / "failed"]
    command("run", "--agent", f"replay:{recording}", "--trials", 1, *domain, *run)

    (tmp_path / "checkout/data/tau2/domains/telecom/db.toml").write_text("changed = true")
    assert "has changed since the import" in command("run", "--agent", "reference", *domain, *run).err
    shutil.rmtree(tmp_path / "checkout")
    assert command("grade", "--regrade", *domain, *run).err == ""
    assert command("report", "--json", *run).json["domains"]["tau-telecom"]["trials"] == 1
    (failed,) = played(tmp_path / "failed")
    assert failed.verdict.status == "fail"
    cause = next(line for line in command("show", failed.session.id, *run).out.splitlines() if "Cause" in line)
    assert "set_radio" in cause


@pytest.mark.parametrize(
    ("domain", "changed", "given", "message"),
    [
        ("telecom", None, {"python": "gone/python"}, "gone/python is not a program"),
        ("telecom", None, {"python": sys.executable}, "has no tau2. Give the Python"),
        ("telecom", ("1.0.1", "1.0.0"), {}, "is tau2 1.0.0. Its reward is known only"),
        ("telecom", ("import uuid", "import absent"), {}, "No module named 'absent'"),
        ("telecom", None, {"split": "bse"}, "Unknown split 'bse'"),
        ("telecom", None, {"retrieval": "bm25"}, "is for banking_knowledge"),
        ("telecom", ('["ACTION"]', '["DB"]'), {}, "stuck.*cannot be graded by DB"),
        ("telecom", ('"name": "top_up"', '"name": "fly"'), {}, "radio_off.*action 2: Unknown tool 'fly'"),
        ("telecom", ('"initialization_actions": [', '"message_history": ['), {}, "message_history"),
        ("banking_knowledge", None, {"solo": True}, "are for telecom"),
        ("banking_knowledge", None, {"retrieval": "alltools"}, "run offline: bm25_grep"),
    ],
)
def test_a_wrong_version_interpreter_or_option_is_named(tmp_path, domain, changed, given, message):
    with pytest.raises(twentyfold.InputError, match=message):
        import_domain(write_checkout(tmp_path / "checkout", changed) / domain, tmp_path / "out", **given)
    assert [path.name for path in tmp_path.iterdir()] == ["checkout"]


def test_a_wrong_folder_or_package_is_named(tmp_path):
    domains = write_checkout(tmp_path / "checkout")
    with pytest.raises(twentyfold.InputError, match="only from a folder DATA/tau2/domains/telecom"):
        import_domain(shutil.copytree(domains / "telecom", tmp_path / "telecom"), tmp_path / "out")
    (tmp_path / "checkout/src/tau2/registry.py").unlink()
    with pytest.raises(twentyfold.InputError, match="on PyPI is another project"):
        import_domain(domains / "telecom", tmp_path / "out")
    shutil.rmtree(tmp_path / "checkout/.venv")
    with pytest.raises(twentyfold.InputError, match=r"runs on your own tau2\. Give --python"):
        import_domain(domains / "telecom", tmp_path / "out")


def test_results_take_the_ids_of_imported_tasks(telecom, command, tmp_path):
    simulations = [{"task_id": one["id"], "reward_info": {"reward": 1}} for one in TELECOM]
    document = {"info": {"environment_info": {"domain_name": "telecom"}}, "tasks": TELECOM, "simulations": simulations}
    (tmp_path / "results.json").write_text(json.dumps(document))
    command("import", "tau-results", tmp_path / "results.json", "--run", tmp_path / "theirs")
    assert {one.session.task for one in played(tmp_path / "theirs")} == telecom.tasks.keys()
    document["info"]["agent_info"] = {"implementation": "llm_agent_solo"}
    (tmp_path / "results.json").write_text(json.dumps(document))
    said = command("import", "tau-results", tmp_path / "results.json", "--run", tmp_path / "solo")
    assert "2 trials of tau-telecom-solo" in said.out
