import json

import pytest

from support.runs import LETTERS, wrong_refund
from twentyfold_core.session import Call
from twentyfold_core.verdict import Finding, Verdict


def test_findings_are_grouped_across_trials_largest_first(run, report):
    run.task("a", "hhl", scenario="late")
    run.task("b", "hnn", scenario="late")
    run.task("c", "hpp", scenario="lost")
    found = report("--json").json
    assert [(f["what"], f["trials"], f["tasks"], f["scenarios"]) for f in found["findings"]] == [
        ("refunds.amount too high", 4, 3, 2),
        ("missing row in refunds", 2, 1, 1),
        ("refunds.amount too low", 1, 1, 1),
    ]
    assert found["domains"]["shop"]["failures"] == {
        "count": 7,
        "signatures": {"tool_usage": 0, "no_action": 2, "wrong_state": 5, "incomplete_resolution": 0},
        "harmful": 5,
        "harmless": 2,
        "silent": 5,
    }
    assert found["findings"][0]["tool"] == "issue_refund"


def test_what_to_fix_first_is_by_cause_with_harm_first_and_what_each_would_gain(run, report, tmp_path):
    harmful = run.task("a", "hlpp")[:2]
    run.task("b", "nnnp")
    harmful += run.task("c", "hnpp")[:1]
    run.task("d", "nppp")
    run.task("imported", "FPPP", imported=True)
    run.plan(4)
    wrong, idle = report("--json").json["causes"]
    assert (wrong["kind"], wrong["trials"], wrong["harmful"], wrong["sessions"]) == ("wrong_amount", 3, 3, harmful)
    assert (idle["kind"], idle["trials"], idle["harmful"], idle["tasks"]) == ("no_action", 5, 0, 3)
    # Task c fails in both ways, so neither fix alone gains it.
    assert (wrong["gain"], idle["gain"]) == pytest.approx((1 / 5, 2 / 5))
    assert [(part["tool"], part["trials"]) for part in wrong["tools"]] == [("issue_refund", 3)]
    assert "Wrong amount or number (issue_refund in 3 trials)" in report("--jsonl", tmp_path / "trials.jsonl").out
    causes = [json.loads(line)["cause"] for line in (tmp_path / "trials.jsonl").read_text().splitlines()]
    text = "Called issue_refund with amount=12.00 where 10.00 was right."
    assert (causes[0], causes[2]) == ({"kind": "wrong_amount", "call": 2, "tool": "issue_refund", "text": text}, None)
    assert causes[-4] == {"kind": "unclear", "call": None, "tool": None, "text": "Only the outcome is known."}


def test_no_gain_is_promised_where_tasks_stopped_at_their_first_failure(run, report):
    run.task("a", "ph")
    run.plan(4, stop_early=True)
    assert report("--json").json["causes"][0]["gain"] is None


def test_each_way_to_fail_a_reply_is_grouped_apart(run, report):
    run.task("a")
    ways = [{"expected": "1"}, {"expected": "1", "found": "2"}, {"found": "2"}, {"note": "The judge said no: Polite?"}]
    run.trial("a", Verdict(status="fail", findings=[Finding(kind="reply", **way) for way in ways]))
    assert {finding["what"] for finding in report("--json").json["findings"]} == {
        "reply lacks a required fact",
        "reply gives a wrong value",
        "reply tells what it should not",
        "The judge said no: Polite?",
    }


def test_a_finding_counts_once_a_trial(run, report):
    run.task("a")
    twice = wrong_refund("12.00").findings + wrong_refund("13.00").findings
    run.trial("a", Verdict(status="fail", signature="wrong_state", findings=twice))
    assert [finding["trials"] for finding in report("--json").json["findings"]] == [1]


def test_a_task_is_suspect_only_when_its_failures_agree(run, report):
    for name, letters in {
        "agree": "hhhhp",
        "differ": "hhhlll",
        "idle": "nnnn",
        "few": "hh",
        "rare": "hhh" + "p" * 17,
    }.items():
        run.task(name, letters)
    assert [(s["task"], s["agreeing"]) for s in report("--json").json["suspects"]] == [("agree", 4)]


def test_extra_rows_agree_whatever_their_made_up_ids(run, report):
    run.task("a")
    for key in ("RF-2", "RF-3", "RF-4"):
        extra = Finding(kind="extra", table="refunds", row={"id": key}, found={"id": key, "amount": "5.00"})
        run.trial("a", Verdict(status="fail", signature="wrong_state", findings=[extra]))
    assert report("--json").json["suspects"][0]["state"] == ["extra row in refunds"]


def test_doubtful_conduct_is_counted_apart(run, report):
    run.task("a", "p")
    run.trial("a", Verdict(status="pass", doubts=[Finding(kind="conduct")]))
    overall = report("--json").json["overall"]
    assert (overall["conduct"], overall["doubts"]) == ({}, {"claim": 0, "conduct": 1, "user": 0})
    assert "may have lacked a go-ahead" in report().out


def test_conduct_is_counted_and_changes_no_score(run, report):
    run.task("a")
    run.trial("a", Verdict(status="pass", conduct=["unverified_write"]))
    overall = report("--json").json["overall"]
    assert (overall["pass_at_1"], overall["conduct"]) == (1, {"unverified_write": 1})
    assert "wrote before the user was verified" in report().out


def test_recovery_is_reported_only_for_injected_faults(run, report):
    run.task("a")
    run.trial("a", LETTERS["p"][0], [Call(number=1, tool="t", result={"fault": "a tool's own word"})])
    assert "Recovery" not in report().out
    for letter in "phe":
        run.trial("a", LETTERS[letter][0], [Call(number=n, tool="t", fault="timeout") for n in (1, 2)])
    assert report("--json").json["faults"] == {"timeout": {"trials": 2, "passed": 1, "harmful": 1}}
    assert "Recovery by kind of fault" in report().out


def test_a_flaky_task_shows_where_it_parts(run, report):
    passing, failing = run.task("a", "ph")
    (flaky,) = report("--json").json["flaky"]
    assert flaky["session"] == failing
    assert flaky["parting"] == {
        "call": 2,
        "failing": 'issue_refund(amount="12.00")',
        "passing_session": passing,
        "passing_call": 2,
        "passing": 'issue_refund(amount="10.00")',
    }
