import re
import shutil
from contextlib import closing
from pathlib import Path

import pytest

import twentyfold
from twentyfold_core.errors import InputError
from twentyfold_core.journal import NEXT_CONVERSATION
from twentyfold_core.session import Call, Options
from twentyfold_core.store import Store
from twentyfold_grader.export import export_state
from twentyfold_grader.grading import grade
from twentyfold_grader.regrade import regrade
from twentyfold_grader.report.summary import summarise
from twentyfold_proxy.live_session import LiveSession
from twentyfold_proxy.sessions import Sessions
from twentyfold_runner.certify.checks import check_domain, check_task
from twentyfold_servers.catalog import Catalog
from twentyfold_servers.discovery import load

HERE = Path(__file__).parent
MANIFEST = """backend = "desk.py:Desk"
now = 2026-03-02
[options]
edition = "first"
[topics]
restart = ["restart"]
"""
PAY = """user: {opening: Refund me 20.}
setup: {data: {limit: 50}}
reference: [look, refund: {amount: 20}, finish_task: {message: Done.}]
expect:
  score: {paid: 20, looked: true}
  effects: [{insert: refunds, values: {amount: 20}}]
"""
NARROW = """user: {opening: Look.}
setup: {tools: [look], policy: Only look.}
expect: {idle_passes: true, score: {looked: true}}
"""


def desk_folder(folder, above="", code=("", "")):
    (folder / "tasks").mkdir(parents=True)
    (folder / "desk.py").write_text((HERE / "desk.py").read_text().replace(*code))
    files = {
        "domain.toml": above + MANIFEST,
        "policy.md": "Be fair.",
        "tasks/pay.yaml": PAY,
        "tasks/narrow.yaml": NARROW,
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with closing(load(str(desk_folder(tmp_path_factory.mktemp("desk"))))[0]) as domain:
        yield domain


def played(domain, *steps, task="pay", earlier=(), options=None):
    with LiveSession(domain, domain.tasks[task], options) as live:
        live.restore(Call.model_validate_json(call.stored()) for call in earlier)
        for step in steps:
            live.call(*((step, {}) if isinstance(step, str) else ("refund", {"amount": step})))
        return live


def verdict_of(live):
    return grade(live.task, live.domain.rules, live.calls)


def test_the_example_in_the_doc_is_certified(tmp_path):
    text = (HERE.parents[2] / "docs/python-backend.md").read_text()
    (tmp_path / "tasks").mkdir()
    for name, body in re.findall(r"```\w+\n(?:#|<!--) ([\w./]+)[^\n]*\n(.*?)```", text, re.S):
        (tmp_path / name).write_text(body)
    with closing(load(str(tmp_path))[0]) as shop:
        report = check_task(shop, shop.tasks["cancel"])
        assert (report.status, report.lines["dropped"].status) == ("certified", "passed")
        assert check_domain(shop)["arguments"].status == "passed"


def test_the_score_decides_and_the_rows_explain(desk):
    assert verdict_of(played(desk, "look", 5, 15)).status == "pass"
    row, score = verdict_of(played(desk, "start_task", "look", 30)).findings
    assert (row.table, row.column, row.found, row.call, row.tool) == ("refunds", "amount", "30", 3, "refund")
    assert (score.expected, score.found) == (20, 30)
    (unlooked,) = verdict_of(played(desk, 20)).findings
    assert "`looked`" in unlooked.note
    assert [verdict_of(played(desk, *steps, task="narrow")).status for steps in ([], ["start_task"], ["look"])] == [
        "fail",
        "fail",
        "pass",
    ]


def test_refusals_and_bad_arguments_are_the_agents_to_read(desk):
    with LiveSession(desk, desk.tasks["pay"]) as live:
        calls = [live.call("refund", given) for given in ({"amount": 51}, {"amount": "1"}, {"amount": 1, "x": 1}, [])]
    assert [call.error for call in calls] == ["refusal", "arguments", "arguments", "arguments"]
    assert calls[0].result == "That is too much."


def test_a_number_that_json_lacks_is_a_wrong_value_and_no_error(tmp_path):
    folder = desk_folder(tmp_path, code=('Decimal(arguments["amount"])', 'float("nan")'))
    (folder / "desk.py").write_text((folder / "desk.py").read_text().replace("int(sum(", "(sum("))
    with closing(load(str(folder))[0]) as domain:
        verdict = verdict_of(played(domain, "look", earlier=played(domain, 20).calls))
    assert (verdict.status, [finding.found for finding in verdict.findings]) == ("fail", ["NaN", "NaN"])


def test_a_session_that_only_the_harness_moved_on_is_a_fail(desk):
    moved_on = Call(number=1, tool=NEXT_CONVERSATION, arguments={}, result={})
    assert grade(desk.tasks["pay"], desk.rules, [moved_on]).status == "fail"


def test_a_resumed_session_has_what_no_row_shows(desk):
    whole = played(desk, "look", 99, 5, 15)
    resumed = played(desk, 15, earlier=whole.calls[:3])
    assert resumed.calls[-1].result == whole.calls[-1].result
    assert resumed.calls[-1].result.startswith("R3-")
    assert verdict_of(resumed).status == "pass"


def test_a_session_that_cannot_be_rebuilt_is_an_error(desk):
    resumed = played(desk, "look", earlier=played(desk, "draws").calls)
    assert "run again, draws changed other rows" in resumed.error


def test_a_stale_read_lacks_the_last_write(desk):
    live = played(desk, 5, 15, "look", options=Options(faults=1, fault_kinds=["stale"]))
    assert live.calls[2].result["result"] == [live.calls[0].result]


def test_the_users_tool_is_hidden_journalled_and_run_again(desk):
    assert played(desk, "restart").calls[0].error == "unknown_tool"
    assert [*desk.model_user_tools] == ["dial"]
    calls = []
    for count in (1, 2):
        with LiveSession(desk, desk.tasks["pay"]) as live:
            live.restore(calls)
            calls.append(live.call("ask_user", {"message": "Please restart it.", "about": ["restart"]}))
        assert "It has restarted." in calls[-1].result["user"]
        assert {change.actor for change in calls[-1].changes} == {"user"}
        assert [change.after for change in calls[-1].changes if change.after] == [{"restarts": count}]


def test_a_task_has_its_own_tools_and_policy(desk, tmp_path):
    with Store(tmp_path, create=True) as store, closing(Sessions(store, Catalog.choose([desk]))) as sessions:
        narrow, wide = sessions.open("narrow").token, sessions.open("pay").token
        assert [tool.name for tool in sessions.tools(narrow)][3:] == ["look"]
        assert "refund" in [tool.name for tool in sessions.tools(wide)]
        opening = sessions.call(narrow, "start_task", {}).result
        assert opening["policy"] == "Be fair.\n\nOnly look."
        assert opening.keys() == {"how", "policy", "date", "user"}
        assert sessions.call(narrow, "refund", {"amount": 1}).is_error


def test_a_broken_call_is_an_error_of_that_session_alone(tmp_path):
    causes = {
        "raises": r"raises: KeyError: 'oops' \(.*desk.py, line \d+\)",
        "exits": "exited with status 3",
        "hangs": "no answer in 2 seconds",
        "strays": "Unknown column of refunds 'colour'",
    }
    with closing(load(str(desk_folder(tmp_path, "timeout = 2\n")))[0]) as domain:
        with LiveSession(domain, domain.tasks["pay"]) as other:
            other.call("look", {})
            for tool, cause in causes.items():
                live = played(domain, "start_task", tool)
                assert re.search(cause, live.error)
                assert verdict_of(live).status == "error"
            assert other.call("refund", {"amount": 20}).score == {"paid": 20, "looked": True}
        assert verdict_of(played(domain, "orphans")).status == "error"
        assert verdict_of(played(domain, "look", 20)).status == "pass"


def test_a_run_on_workers_regrades_without_the_interpreter(tmp_path):
    folder = desk_folder(tmp_path / "desk")
    twentyfold.run("reference", domain=folder, task="pay", trials=2, workers=2, run=tmp_path / "run")
    (folder / "domain.toml").write_text(f'python = "gone/python"\n{MANIFEST}')
    with pytest.raises(InputError, match=r"The interpreter .*gone/python cannot be started"):
        Catalog.choose([str(folder)])
    with Store(tmp_path / "run") as store:
        assert "Behind desk: edition: first." in summarise(store).notes
        assert regrade(store, [str(folder)]).passed == 2
        (folder / "tasks/pay.yaml").write_text(PAY.replace("paid: 20", "paid: 21"))
        result = regrade(store, [str(folder)])
        assert (result.sessions, result.passed) == (2, 0)
        shutil.rmtree(folder)
        assert export_state(store, next(store.sessions())[0].id, tmp_path / "end.db")


@pytest.mark.parametrize(
    ("above", "code", "message"),
    [
        ("", ("import os", "import absent"), r"No module named 'absent' \(.*desk.py, line 3\)"),
        ("", ("def state", "def rows"), "Desk needs a method `state`"),
        ("", ('"money"', '"cash"'), r"In tables\(\), at refunds.columns.amount.type"),
        ("", ('"dial"', '"look"'), "the name look is taken"),
        ("timeout = 0\n", ("", ""), "line 1: timeout must be from"),
        ('pyton = "x"\n', ("", ""), "Did you mean 'python'"),
    ],
)
def test_a_mistake_names_its_cause(tmp_path, above, code, message):
    with pytest.raises(InputError, match=message):
        load(str(desk_folder(tmp_path, above, code)))
