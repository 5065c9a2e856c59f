import json
from collections import defaultdict
from pathlib import Path

import pytest

from support.runs import LETTERS
from twentyfold_core.plan import Plan
from twentyfold_core.session import Usage
from twentyfold_core.task import Expect
from twentyfold_core.verdict import Finding, Verdict

PUBLISHED = Path(__file__).parents[4] / "shared/tau/oracle/gpt4o_airline_trials.jsonl"


@pytest.mark.skipif(not PUBLISHED.exists(), reason="tau-bench's published trials are not in ../shared")
def test_tau_benchs_published_trials_give_its_published_scores(run, report):
    letters = defaultdict(str)
    for line in PUBLISHED.read_text().splitlines():
        trial = json.loads(line)
        letters[trial["task_id"]] += "P" if trial["reward"] == 1 else "F"
    for task, played in letters.items():
        run.task(f"airline-{task}", played, imported=True)
    overall = report("--json").json["overall"]
    assert [round(value, 3) for value in overall["pass_hat"].values()] == [0.420, 0.273, 0.220, 0.200]
    assert overall["do_nothing"] is None
    assert (overall["failures"]["count"], overall["failures"]["harmless"]) == (116, 0)
    assert "42.0%" in report().out


def test_tasks_are_averaged_and_trials_are_not_pooled(run, report):
    run.task("a", "p" * 9, numbered=False, tags=["twist"])
    run.task("b", "h", numbered=False, domain="bank")
    found = report("--json").json
    assert found["overall"]["pass_at_1"] == 0.5
    assert found["overall"]["lacking"]["2"] == 1
    assert found["overall"]["bounds"]["pass_hat"]["9"] == [0.5, 0.5]
    assert {name: scores["pass_at_1"] for name, scores in found["domains"].items()} == {"shop": 1, "bank": 0}
    assert found["tags"]["twist"]["tasks"] == 1
    assert "Unequal trial counts: tasks have 1 to 9" in report().out


def test_scenarios_of_one_name_in_two_domains_are_apart(run, report):
    run.task("a", "p", scenario="refund")
    run.task("b", "h", scenario="refund", domain="bank")
    assert list(report("--json").json["scenarios"]) == ["bank/refund", "shop/refund"]


def test_one_pass_and_three_errors_is_never_a_bare_hundred(run, report):
    run.task("a", "peee")
    run.plan(4)
    overall = report("--json").json["overall"]
    assert [overall[name] for name in ("planned", "trials", "graded", "errors")] == [4, 4, 1, 3]
    assert overall["bounds"]["pass_at_1"] == [0.25, 1]
    assert overall["pass_hat"]["4"] is None
    shown = report().out
    assert "4 planned, 1 graded, 3 errored" in shown
    assert "25.0 to 100.0" in shown
    assert "The provider answered 503." in shown


def test_the_last_attempt_counts_and_every_attempt_costs(run, report):
    run.task("a")
    run.plan(2)
    used = {"agent": Usage(model="m", input_tokens=10, cost=0.5)}
    run.trial("a", *LETTERS["e"], trial=1, usage=used)
    run.trial("a", *LETTERS["p"], trial=1, attempt=2, usage=used | {"user": Usage(input_tokens=3)})
    run.trial("a", *LETTERS["e"], trial=2)
    run.trial("a", None, trial=2, attempt=2, ended=None)
    found = report("--json").json
    assert [found["overall"][name] for name in ("graded", "errors", "missing")] == [1, 0, 1]
    assert (found["open"], found["retried"]) == (1, {"The provider answered 503.": 2})
    assert (found["usage"]["agent"]["cost"], found["usage"]["user"]["cost"]) == (1, None)
    assert "Still going" in report().out


def test_an_open_session_is_kept_out(run, report):
    run.task("a", "p", numbered=False)
    run.task("b")
    run.trial("b", LETTERS["h"][0], ended=None)
    overall = report("--json").json["overall"]
    assert (overall["tasks"], overall["pass_at_1"]) == (1, 1)


def test_a_session_that_ended_is_graded_without_a_grade_command(run, report):
    run.task("a")
    run.trial("a", None, LETTERS["h"][1])
    assert report("--json").json["overall"]["failures"]["harmful"] == 1


def test_a_partial_run_counts_what_was_never_started(run, report):
    run.task("a", "pp")
    run.store.set_plan(Plan(agent="x", trials=2, tasks=run.editions | {"b": "not-kept"}))
    overall = report("--json").json["overall"]
    assert (overall["planned"], overall["missing"], overall["bounds"]["pass_at_1"]) == (4, 2, [0.5, 1])
    assert "Partial run: no verdict yet for 2 of 4" in report().out


def test_trials_may_be_numbered_from_zero(run, report):
    run.task("a")
    run.plan(2)
    for number in (0, 1):
        run.trial("a", *LETTERS["p"], trial=number)
    assert report("--json").json["overall"]["missing"] == 0


def test_an_empty_run_says_so_in_every_format(run, report, tmp_path):
    flags = [word for name in ("html", "junit", "markdown", "csv", "jsonl") for word in (f"--{name}", tmp_path / name)]
    said = report(*flags)
    assert said.code == 0
    for text in (said.out, (tmp_path / "html").read_text(), (tmp_path / "markdown").read_text()):
        assert "No trial has been graded" in text
    assert report("--json").json["overall"]["pass_at_1"] is None


def test_a_run_that_stops_early_does_not_average_its_survivors(run, report):
    for name, letters in {"a": "pppp", "b": "pph", "c": "h", "d": "ph.p"}.items():
        run.task(name, letters)
    run.plan(4, stop_early=True)
    overall = report("--json").json["overall"]
    assert overall["pass_hat"] == {"1": 0.75, "2": 0.5, "3": 0.25, "4": 0.25}
    assert overall["pass_at"] == {"1": 0.75, "2": None, "3": None, "4": None}
    assert (overall["planned"], overall["skipped"], overall["missing"]) == (16, 5, 0)


def test_a_run_that_stops_early_has_no_score_at_a_k_that_no_survivor_reached(run, report):
    run.task("a", "pp")
    run.task("b", "h")
    run.plan(4, stop_early=True)
    overall = report("--json").json["overall"]
    assert (overall["pass_hat"]["4"], overall["bounds"]["pass_hat"]["4"]) == (None, [0, 0.5])


def test_the_do_nothing_score_comes_from_grading_an_empty_journal(run, report):
    run.task("a", "p")
    run.task("b", "p", expect=Expect())
    assert report("--json").json["overall"]["do_nothing"] == 0.5


def test_mixed_versions_and_scripts_are_owned_up_to(run, report):
    run.task("a", "p", numbered=False)
    run.task("a", seen="another")
    run.trial("a", Verdict(status="pass", grader=7))
    run.plan(2, scripted=True)
    notes = " ".join(report("--json").json["notes"])
    assert "different versions are mixed in 1 task: a" in notes
    assert "different versions of the grader" in notes
    assert "not a model's" in notes


@pytest.mark.parametrize(("by", "row"), [("scenario", "shop/late"), ("tag", "twist"), ("k", "tasks lacking")])
def test_each_breakdown_prints(run, report, by, row):
    run.task("a", "ph", scenario="late", tags=["twist"])
    assert row in report("--by", by).out


def test_failures_that_may_be_the_users_fault_are_counted_and_scored_apart(run, report):
    run.task("a", "ppp")
    run.trial("a", Verdict(status="fail", signature="no_action", doubts=[Finding(kind="user")]), trial=4)
    run.task("b", "pphh")
    found = report("--json").json
    assert (found["overall"]["pass_at_1"], found["overall"]["pass_hat"]["4"]) == (0.625, 0)
    assert found["user_doubts"] == {"trials": 1, "pass_at_1_without": 0.75, "pass_hat_without": 0.5}
    assert "1 failure may be the simulated user's fault" in " ".join(report().out.split())


def test_each_kind_of_doubt_names_a_trial_to_show_even_one_that_passed(run, report, tmp_path):
    run.task("a", "p")
    doubted = run.trial("a", Verdict(status="pass", doubts=[Finding(kind="claim")]), trial=2)
    assert f"twentyfold show {doubted} --run" in report("--html", str(tmp_path / "page.html")).out
    assert "Open trial 2 of a" in (tmp_path / "page.html").read_text()


def test_the_signatures_sum_to_the_failures(run, report):
    run.task("a", "phln")
    assert "incomplete or other total" in (shown := " ".join(report().out.split()))
    assert "shop 0 1 2 0 3 Of 3 failures, 2 harmful" in shown
