"""What `show` and `grade` say of a failure: its cause, a right way and its rules."""

import shlex
import shutil
from pathlib import Path

import pytest

from twentyfold_core.handbook import Handbook
from twentyfold_core.session import Call
from twentyfold_core.store import Store
from twentyfold_grader.readable import outline
from twentyfold_grader.terminal import _value, open_console, print_calls
from twentyfold_proxy.live_session import Answer
from twentyfold_proxy.sessions import Sessions
from twentyfold_proxy.transport.mcp_server import _result
from twentyfold_servers.catalog import Catalog


def test_a_failure_is_shown_with_rules_that_the_run_kept(run, play, library, command):
    session = play("9.99")
    shutil.rmtree(library)
    cause = "Called charge_fine with amount=9.99 where 1.05 was right."
    assert cause in command("grade", "--run", run.folder).out
    assert command("grade", "--run", run.folder, "--json").json["sessions"][0]["cause"]["text"] == cause
    shown = command("show", session, "--run", run.folder).out
    assert cause in shown and "> differs" in shown and "charge_fine(amount=1.05" in shown
    assert "[L3] A returned book that is late is charged the daily fine" in shown
    assert "read at call" in shown and "\\n" not in shown


@pytest.mark.parametrize(
    ("result", "error", "wrapper"),
    [([{"id": 1}], None, "[...]"), ("Done.", None, '"..."'), (3, None, "..."), ({}, None, ""), ("No.", "refusal", "")],
)
def test_a_result_that_mcp_wraps_is_shown_with_its_wrapper(capsys, result, error, wrapper):
    print_calls(open_console(), [Call(number=1, tool="look", result=result, error=error)], None, whole=False)
    shown = capsys.readouterr().out
    assert shown.partition('structuredContent is {"result": ')[2].partition("}")[0] == wrapper
    assert bool(wrapper) == ("result" in _result(Answer(result, bool(error))).structured_content)


def test_an_article_that_was_not_read_is_said_to_be_so(run, library, command):
    catalog = Catalog.choose([str(library)])
    sessions = Sessions(run.store, catalog)
    session = sessions.open("library-late-return-1")
    for step in catalog.task(session.task).reference:
        if step.tool not in ("get_article", "charge_fine"):
            sessions.call(session.token, step.tool, step.arguments)
    shown = command("show", session.id, "--run", run.folder).out
    assert "Never called charge_fine(" in shown and "never read" in shown and "read at call" not in shown


def test_an_older_run_has_causes_and_says_what_it_did_not_keep(tmp_path, command):
    run = shutil.copytree(Path(__file__).parents[2] / "core/format-1", tmp_path / "run")
    causes = command("report", "--run", run, "--json").json["causes"]
    assert sum(one["trials"] for one in causes) == 3 and "unclear" not in {one["kind"] for one in causes}
    shown = command("show", causes[0]["sessions"][0], "--run", run).out
    assert "Beside one right way" in shown and "this run did not keep its text" in shown
    with Store(run) as store:
        assert store.handbook(store.task_version(next(store.sessions())[0].edition)) is None


@pytest.mark.parametrize(
    ("policy", "text"),
    [
        ("[R1] One, but see\nR1.2 below.\n\n[R1.2] Two\n- a\n\n- b\n\n## Next\nNot it.", "[R1.2] Two\n- a\n\n- b"),
        ("- **R1** One.\r\n- **R1.2** Two\r\n  lines.\r\n- **R1.21** Three.", "- **R1.2** Two\n  lines."),
        ("## R1.2: Refunds\n\nPay back.\n\n## R2: Other", "## R1.2: Refunds\n\nPay back."),
        ("Be kind (R1.25).\n\nPay back (rule R1.2).", "Pay back (rule R1.2)."),
        ("No rule of that name.", None),
    ],
)
def test_a_rule_is_found_however_the_policy_marks_it(policy, text):
    assert Handbook(policy=policy).rule("R1.2") == text


def test_a_result_reads_as_lines():
    result = '{"note": "Say \\"hi\\".\\nThen go.", "rows": [{"id": 1, "tags": ["é"]}], "none": [], "owner": {"id": 2}}'
    assert outline(result) == 'note:\n  Say "hi".\n  Then go.\nrows:\n  - id: 1, tags: [é]\nnone: []\nowner:\n  id: 2'


@pytest.mark.parametrize(("length", "is_cut"), [(223, False), (300, True)])
def test_a_value_is_cut_only_if_that_saves_something(length, is_cut):
    assert ("more characters" in _value("x" * length)) == is_cut


def test_the_report_gives_a_show_command_that_can_be_pasted(run, play, command, tmp_path):
    session = play("9.99")
    folder = tmp_path / "Ann's run"
    folder.symlink_to(run.folder)
    (line,) = (line for line in command("report", "--run", folder).out.splitlines() if "twentyfold show" in line)
    assert shlex.split(line) == ["twentyfold", "show", session, "--run", str(folder)]
    assert "Cause" in command(*shlex.split(line)[1:]).out
