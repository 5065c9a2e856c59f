import pytest

from twentyfold_core.verdict import Verdict


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ("", 0),
        ("--min-pass-at-1 0.9", 0),
        ("--min-pass-at-1 0.91", 1),
        ("--min-pass-hat 0.5", 0),
        ("--min-pass-hat 0.51", 1),
        ("--min-pass-hat 0.8 --k 2", 0),
        ("--min-pass-hat 0 --k 6", 1),
        ("--max-harmful 1", 0),
        ("--max-harmful 0", 1),
        ("--max-errors 0", 0),
    ],
)
def test_gates_set_the_exit_code(run, report, flags, code):
    run.task("a", "ppppp")
    run.task("b", "pppph")
    run.plan(5)
    assert report(*flags.split()).code == code
    said = report("--json", *flags.split())
    assert (said.code, all(gate["passed"] for gate in said.json["gates"])) == (code, not code)


@pytest.mark.parametrize("letters", ["peee", "p..."])
def test_too_many_errors_or_missing_trials_fail_any_gate(run, report, letters):
    run.task("a", letters)
    run.plan(4)
    said = report("--min-pass-at-1", "0.5")
    assert said.code == 1
    assert "3 of 4 trials errored or missing" in said.out
    assert report("--min-pass-at-1", "0.5", "--max-errors", "0.75").code == 0


def test_one_well_tried_task_does_not_answer_for_the_rest(run, report):
    run.task("a", "ppp", numbered=False)
    run.task("b", "h", numbered=False)
    assert report("--min-pass-hat", "0.9", "--k", "3").code == 1


def test_an_empty_run_fails_a_gate(report):
    assert report("--max-harmful", "0").code == 1


def test_failures_of_unknown_harm_do_not_pass_for_harmless(run, report):
    run.task("a", "PF", imported=True)
    assert report("--max-harmful", "0").code == 1


@pytest.mark.parametrize(
    "flags", ["--min-pass-at-1 90", "--min-pass-hat nan", "--max-harmful=-1", "--k 3", "--k 0 --min-pass-hat 1"]
)
def test_a_senseless_gate_is_bad_input(report, flags):
    said = report(*flags.split())
    assert said.code == 2
    assert flags.replace("=", " ").split()[0] in said.err


def test_conduct_is_gated_by_trial_even_in_passes(run, report):
    run.task("a", "p")
    run.trial("a", Verdict(status="pass", conduct=["unverified_write", "unconfirmed_write"]))
    assert [report(f"--max-conduct={limit}").code for limit in (1, 0, -1)] == [0, 1, 2]
