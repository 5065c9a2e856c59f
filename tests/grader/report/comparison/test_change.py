"""The answer on these tasks, and its gates."""

import pytest

from support.runs import MadeUpRun
from twentyfold_core.session import Usage
from twentyfold_core.verdict import Finding, Verdict
from twentyfold_grader.report.results import results_of

PASSES, FAILS = "p" * 10, "h" * 10


def named(found, conclusion):
    return [task["task"] for task in found["on_these_tasks"][conclusion]]


def failed_gates(said):
    return [gate["name"] for gate in said.json["gates"] if not gate["passed"]]


@pytest.mark.parametrize(("tasks", "broken", "trials"), [(5, 5, 100), (40, 3, 10), (1, 1, 10)])
def test_broken_tasks_are_worse_however_few_the_tasks(make, command, tasks, broken, trials):
    a = make("a", ["p" * trials] * tasks, trials=trials)
    b = make("b", ["h" * trials] * broken + ["p" * trials] * (tasks - broken), trials=trials)
    said = command("compare", a, b, "--json")
    assert (said.code, said.json["conclusion"]) == (0, "cannot_tell")
    assert said.json["on_these_tasks"]["conclusion"] == "worse"
    assert named(said.json, "worse") == [f"t{number}" for number in range(broken)]
    said = command("compare", a, b, "--fail-if-worse")
    first, second, answer, *_ = said.out.splitlines()
    assert first.startswith("A is a, played by ") and second.startswith("B is b, played by ")
    assert said.code == 1 and "B is worse than A" in answer
    said = command("compare", b, a, "--fail-if-worse", "--json")
    assert (said.code, said.json["on_these_tasks"]["conclusion"]) == (0, "better")


def test_gains_elsewhere_do_not_hide_one_broken_task(make, command):
    a, b = make("a", [PASSES, *[FAILS] * 7], trials=10), make("b", [FAILS, *[PASSES] * 7], trials=10)
    said = command("compare", a, b, "--fail-if-worse", "--json")
    assert (said.code, said.json["conclusion"], named(said.json, "worse")) == (1, "better", ["t0"])
    assert len(named(said.json, "better")) == 7


def test_a_small_drop_in_many_tasks_is_worse_with_no_task_named(make, command):
    said = command("compare", make("a", ["pppp"] * 8), make("b", ["ppph"] * 8), "--fail-if-worse")
    assert said.code == 1 and "B is worse than A, though no one task's change is significant" in said.out


def test_when_it_cannot_tell_it_says_what_it_would_have_seen(make, command):
    a, b = make("a", [PASSES] * 4, trials=10), make("b", ["hh" + "p" * 8, *[PASSES] * 3], trials=10)
    said = command("compare", a, b, "--fail-if-worse", "--json")
    power = said.json["on_these_tasks"]["power"]
    assert (said.code, power["task_failures"], power["task_trials"]) == (0, 5, 10)
    assert power["more_trials"] == (power["trials"] - 10) * 8 > 0
    assert all(words in command("compare", a, b).out for words in ("Sensitivity", "5/10", "To settle it"))
    assert "too few trials" in command("compare", make("c", ["pp"], trials=2), make("d", ["hh"], trials=2)).out
    assert command("compare", make("e", ["hhhh"]), make("f", ["hhhh"])).code == 0


def test_runs_that_stop_early_are_held_against_whole_ones(make, command):
    whole = make("whole", [PASSES] * 6, trials=10)
    early = make("early", ["h"] * 3 + [PASSES] * 3, trials=10, stop_early=True)
    found = command("compare", whole, early, "--json").json["on_these_tasks"]
    # Each failure is first of the eleven places that it could have had, and two tests share the level.
    assert (found["conclusion"], found["together"]["p_worse"]) == ("worse", pytest.approx(2 * 11**-3))
    late = make("late", ["p" * 8 + "h"] * 8, trials=10, stop_early=True)
    found = command("compare", make("clean", [PASSES] * 8, trials=10), late, "--json").json["on_these_tasks"]
    assert (found["conclusion"], found["together"]["p_worse"]) == ("worse", pytest.approx(2 * 2**-8))
    broken = make("broken", [PASSES] * 5 + [FAILS], trials=10)
    assert named(command("compare", early, broken, "--json").json, "worse") == ["t5"]


@pytest.mark.parametrize("lost", ["e" * 10, "e" * 5 + "p" * 5, "pp........", ""])
def test_a_run_that_loses_the_trials_of_one_task_fails_the_gate(make, command, lost):
    a, b = make("a", [PASSES] * 25, trials=10), make("b", [lost, *[PASSES] * 24], trials=10)
    said = command("compare", a, b, "--fail-if-worse", "--json")
    assert (said.code, failed_gates(said)) == (1, ["graded"])
    assert "(t0)" in said.json["gates"][1]["detail"]
    assert command("compare", a, b, "--fail-if-worse", "--max-errors", "1").code == 0


@pytest.mark.parametrize("earlier", [["pppp", "eeee"], ["pppp", ""], ["pppp"]])
def test_errors_fail_the_gate_in_a_task_that_is_left_out(make, command, earlier):
    a, b = make("a", earlier), make("b", ["pppp", "eeee"])
    said = command("compare", a, b, "--fail-if-worse", "--json")
    assert (said.code, failed_gates(said), said.json["gates"][1]["value"]) == (1, ["graded"], 0.5)
    text = command("compare", a, b, "--fail-if-worse").out
    assert "4 of B's 8 trials (50.0%)" in text and "b has 4 errored trials" in text
    assert ["B", "b", "b", "4/8", "4", "0"] in [line.split() for line in text.splitlines()]
    assert [gate.name for gate in results_of(b, baseline=a).gates if not gate.passed] == ["graded"]


@pytest.mark.parametrize(
    ("later", "flags", "code"), [("hhhh", [], 1), ("pppp", [], 0), ("hhhh", ["--max-errors", "1"], 0)]
)
def test_failures_do_not_hide_in_a_task_that_the_baseline_lost(make, command, later, flags, code):
    a, b = make("a", ["pppp", "eeee"]), make("b", ["pppp", later])
    assert command("compare", a, b, "--fail-if-worse", *flags).code == code


def test_a_task_that_the_baseline_passed_is_not_suspect(make):
    a, b = make("a", ["pppp", "hhhh"]), make("b", ["hhhh", "hhhh"])
    assert [suspect.task for suspect in results_of(b).report.suspects] == ["t0", "t1"]
    assert [suspect.task for suspect in results_of(b, baseline=a).report.suspects] == ["t1"]


def test_errors_that_could_change_the_answer_are_pointed_out(make, command):
    erring = make("erring", ["pppe"] * 12)
    said = command("compare", make("a", ["pppp"] * 12), erring, "--fail-if-worse")
    assert said.code == 1 and "would be worse if its errors were failures" in said.out
    assert "would not be better if its errors" in command("compare", make("b", ["ppph"] * 12), erring).out
    assert command("compare", make("c", ["pppp"] * 6), make("d", ["pppe", *["pppp"] * 5]), "--fail-if-worse").code == 0


def test_a_gate_cannot_pass_on_the_few_tasks_that_did_not_change(make, command):
    a = make("a", ["pppp"] * 3)
    said = command("compare", a, make("b", ["pppp", "hhhh", "hhhh"], other_version=[1, 2]), "--fail-if-worse", "--json")
    assert failed_gates(said) == ["same tasks"]
    said = command("compare", a, make("c", ["pppp", "pppp", "hhhh"], other_version=[2]), "--fail-if-worse")
    assert said.code == 0 and "versions differ: 1 task (t2)" in said.out
    assert command("compare", a, make("d", ["eeee"] * 3), "--fail-if-worse").code == 2


@pytest.mark.parametrize("plan", [{"failed_in": "a"}, {}])
def test_tasks_chosen_for_failing_are_not_better_for_passing_next_time(make, command, plan):
    a, again = make("a", ["phpp"] * 10 + ["pppp"] * 5), make("again", ["pppp"] * 10, **plan)
    # With the retest as A, only its plan can tell it from a B that broke.
    for order in [(a, again), (again, a)] if plan else [(a, again)]:
        found = command("compare", *order, "--json").json["on_these_tasks"]
        assert found["conclusion"] == "cannot_tell" and "tend to do better" in found["notes"][0]
    broken = make("broken", ["hhhh"] * 10 + ["pppp"] * 5)
    assert command("compare", broken, again, "--json").json["on_these_tasks"]["conclusion"] == "better"


def test_new_kinds_of_trouble_are_named_with_cost_and_time(command, tmp_path):
    for name, letters, cost in [("a", "lh" + "p" * 8, 0.01), ("b", "ln" + "p" * 8, 0.03)]:
        with MadeUpRun(tmp_path / name) as run:
            run.task("t0", letters)
            run.task("t1")
            for number in range(1, 11):
                lapses = ["unverified_write"] * (name == "b" or number == 1)
                usage = {"agent": Usage(input_tokens=100, cost=cost)}
                run.trial("t1", Verdict(status="pass", conduct=lapses), trial=number, usage=usage, ended=1 + cost * 100)
    found = command("compare", tmp_path / "a", tmp_path / "b", "--json").json["on_these_tasks"]
    assert [(kind["group"], kind["a"], kind["b"]) for kind in found["new_kinds"]] == [("conduct", 1, 10)]
    assert found["per_trial"]["b"] == {"seconds": 2, "calls": 1.4, "tokens": 50, "cost": pytest.approx(0.015)}
    said = command("compare", tmp_path / "b", tmp_path / "a").out
    assert "harm: refunds.amount too high" in said and "t0/2" in said and "-67%" in said
    shown = command("show", "t0/2", "--run", tmp_path / "a", "--json").json
    assert (shown["task"], shown["trial"], shown["harmful"]) == ("t0", 2, True)
    assert "Unknown trial 't0/99'" in command("show", "t0/99", "--run", tmp_path / "a").err


def test_a_breach_or_a_false_claim_is_one_kind_wherever_it_was_made(make, command, tmp_path):
    with MadeUpRun(tmp_path / "b") as run:
        run.task("t0", seen=False)
        for number, tool in enumerate(["ask_user", "finish_task"], 1):
            findings = [Finding(kind=kind, tool=tool) for kind in ("claim", "conduct", "disclosure")]
            verdict = Verdict(status="fail", findings=findings, conduct=["unverified_write", "disclosure"])
            run.trial("t0", verdict, trial=number)
    found = command("compare", make("a", ["pp"]), tmp_path / "b", "--json").json["on_these_tasks"]
    assert [(kind["group"], kind["b"]) for kind in found["new_kinds"]] == [("claim", 2), ("conduct", 2), ("conduct", 2)]


def test_flags_that_make_no_sense_are_refused(make, command, tmp_path):
    a = make("a", ["pppp"])
    for flags in (
        [a, "--fail-if-worse"],
        [a, "--html", tmp_path / "x.html"],
        ["--max-errors", "0.1"],
        ["--fail-if-worse", "--max-errors", "5"],
    ):
        assert command("compare", a, a, *flags).code == 2


@pytest.mark.parametrize(("trials", "plan"), [(1, {}), (10, {"stop_early": True})])
def test_a_task_added_since_the_baseline_does_not_hide_that_all_the_others_broke(make, command, trials, plan):
    a, b = make("a", ["p" * trials] * 20, trials=trials), make("b", ["h"] * 21, trials=trials, **plan)
    said = command("compare", a, b, "--fail-if-worse", "--json")
    assert (said.code, failed_gates(said)) == (1, ["not worse"])
