"""Saved values, labels and matchers inside JSON, by the task in docs/tasks.md, on both engines."""

import functools
import json
import re

import pytest

from support import desks
from support.authoring import blocks, command
from support.billing_domain import billing
from twentyfold_core.errors import InputError
from twentyfold_core.task import Step
from twentyfold_grader.causes.alignment import Alignment
from twentyfold_grader.grading import grade
from twentyfold_proxy.live_session import LiveSession
from twentyfold_runner.certify.checks import check_task
from twentyfold_runner.certify.labelling import new_rows_are_labelled
from twentyfold_runner.certify.subject import TaskUnderTest
from twentyfold_runner.steps import play_steps
from twentyfold_servers.discovery import load
from twentyfold_servers.tasks.files import read_task_file
from twentyfold_servers.tasks.short_forms import spelt_out

(TASK,) = (text for _, words, text in blocks("tasks.md") if words.endswith("upgrade.yaml"))
(PROGRAM,) = (text for kind, _, text in blocks("tasks.md") if kind == "py")


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def domain(request, tmp_path_factory):
    cluster = request.getfixturevalue("cluster") if request.param == "postgres" else None
    (found,) = load(billing(tmp_path_factory.mktemp("billing"), {"upgrade": TASK}, cluster))
    yield found
    found.close()


def played(domain, steps):
    task = domain.tasks["upgrade"]
    with LiveSession(domain, task) as live:
        calls = play_steps(live, steps)
    return grade(task, domain.rules, calls), calls


def altered(step, **arguments):
    return step.model_copy(update={"arguments": step.arguments | arguments})


def edited(domain, tmp_path, old, new):
    assert old in TASK
    (tmp_path / "task.yaml").write_text(TASK.replace(old, new))
    return read_task_file(tmp_path / "task.yaml", domain)[0]


def test_the_real_number_passes_and_one_that_a_refused_call_used_up_fails(domain):
    start, change, send, finish = domain.tasks["upgrade"].reference
    work = [start, change, altered(send, cents=0), send]
    assert played(domain, [*work, finish])[0].status == "pass"
    verdict, calls = played(domain, [*work, altered(finish, message="{{subscription}} has the invoice INV-1001.")])
    assert [(one.kind, one.expected) for one in verdict.findings] == [
        ("reply", re.search(r"INV-\d+", calls[3].result)[0])
    ]
    assert played(domain, [*work, altered(finish, message="SUB-1 has {{number}}.")])[0].reply == "fail"


@pytest.mark.parametrize(
    ("sql", "column"),
    [
        ("UPDATE invoices SET sent_at = NULL", "sent_at"),
        ("UPDATE events SET invoice = 99", "invoice"),
        ("""UPDATE events SET details = '{"invoice": 1, "text": "Sent INV-1 to 7"}'""", "details"),
        (
            """UPDATE customers SET prefs = '{"lang": "en", "changed_at": "x", "history": [{"subscription": "x"}]}'""",
            "prefs",
        ),
    ],
)
def test_a_wrong_value_is_the_one_finding(domain, sql, column):
    *work, finish = domain.tasks["upgrade"].reference
    verdict, _ = played(domain, [*work, Step(tool="query", arguments={"sql": sql}), finish])
    assert [(one.kind, one.column) for one in verdict.findings] == [("wrong", column)]


def test_the_right_way_has_the_sessions_own_values(domain):
    start, change, send, finish = (task := domain.tasks["upgrade"]).reference
    _, calls = played(domain, [start, change, altered(send, cents=490), finish])
    alignment = Alignment(task, domain.rules, calls, None)
    assert [one.name for due in alignment.steps for one in due.differences] == ["cents"]
    assert alignment.solution[2].arguments["subscription_id"] == calls[1].result["subscription"]["id"]


def test_check_certifies_it(domain):
    report = check_task(domain, domain.tasks["upgrade"])
    assert report.status == "certified", [one for one in report.lines.values() if one.status in ("failed", "warning")]
    assert report.mutants["changed"].caught and report.mutants["untold"].caught == 2


@pytest.mark.parametrize("domain", ["postgres"], indirect=True)
def test_check_warns_of_a_number_that_is_no_label(domain, tmp_path):
    (tmp_path / "task.yaml").write_text(TASK.replace("{$label: NUMBER-1}", "NUMBER-1").replace("NUMBER-1", "INV-1001"))
    (task,) = read_task_file(tmp_path / "task.yaml", domain)
    assert "number: {$label: INV-1001}" in str(list(new_rows_are_labelled(TaskUnderTest(domain, task))))


@pytest.mark.parametrize("domain", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("{{number}}", "{{numbr}}", "line 8: .*numbr.*number"),
        ("subscription.id}", "subscription..id}", "line 5: save: subscription: give a path"),
        (r"INV-\d+", "INV-(", "line 7: save: number: the regular expression"),
        ("$label: NUMBER-1", "$label: number", "line 18: .*both letters and digits"),
        ("$label: NUMBER-1", "$label: SUB-1", "line 18: the label SUB-1 is given twice"),
        ("changed_at: {$is_set: true}", "changed_at: {$is_set: false}", r"line 15: prefs: \$is_set: write"),
    ],
)
def test_a_mistake_is_refused_at_its_line(domain, tmp_path, old, new, said):
    with pytest.raises(InputError, match=said):
        edited(domain, tmp_path, old, new)


def test_the_scripted_agents_and_a_program_play_it(tmp_path, opened):
    folder = billing(tmp_path / "billing", {"upgrade": TASK})
    flags = ["--domain", folder, "--trials", 2, "--in-process", "--run", tmp_path / "run"]
    assert command("run", "--agent", "reference", *flags).code == 0
    assert json.loads(command("report", "--run", tmp_path / "run", "--json").out)["overall"]["pass_at_1"] == 1
    (listed,) = json.loads(command("tasks", "--domain", folder, "--json").out)
    domain = opened(folder=folder)
    with LiveSession(domain, domain.tasks["upgrade"]) as live:
        names = {"task": listed, "call": lambda *sent: live.answer(live.call(*sent)).text}
        exec(PROGRAM, names | {"re": re, "json": json, "functools": functools})
    assert grade(live.task, domain.rules, live.calls).status == "pass"


def test_a_tool_may_be_named_save():
    written = {"reference": [{"save": {"id": 1}, "meets": "refusal"}, {"save": {"id": "id"}, "load": {}}]}
    assert spelt_out(written)["reference"] == [
        {"tool": "save", "arguments": {"id": 1}, "meets": "refusal"},
        {"tool": "load", "arguments": {}, "save": {"id": "id"}},
    ]


@pytest.mark.parametrize("domain", ["postgres"], indirect=True)
def test_a_rebuilt_session_gives_out_no_invoice_number_twice(domain):
    draw = {"sql": "INSERT INTO invoices (number) VALUES ('INV-' || nextval('numbers')) RETURNING id, number"}
    _, calls = desks.played(domain, "upgrade", [("query", draw)] * 2, respawn=True)
    assert [call.result for call in calls] == [[[1, "INV-1001"]], [[2, "INV-1002"]]]
