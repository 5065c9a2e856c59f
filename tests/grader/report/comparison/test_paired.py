import re

import pytest

from support.runs import MadeUpRun

WEAK = ["phhh", "pphh", "hhhh", "pppp"] * 3
STRONG = ["ppph", "pppp", "phhh", "pppp"] * 3


def test_a_clear_gain_is_better_one_way_and_worse_the_other(make, command):
    weak, strong = make("weak", WEAK), make("strong", STRONG)
    found = command("compare", weak, strong, "--json").json
    assert found["conclusion"] == "better"
    assert found["pass_at_1"]["difference"] == 0.3125
    # A paired t-test on the twelve differences: 0.3125 ± 2.201 * 0.0625.
    assert found["pass_at_1"]["interval"] == pytest.approx([0.1749, 0.4501], abs=1e-4)
    assert found["pass_hat"]["difference"] == 0.25
    assert [move["difference"] for move in found["moved"]] == [0.5] * 6 + [0.25] * 3
    assert "B is worse than A" in command("compare", strong, weak).out


def test_few_tasks_or_one_scenario_cannot_tell(make, command):
    assert "Cannot tell with this many tasks" in command("compare", make("a", WEAK[:4]), make("b", STRONG[:4])).out
    found = command("compare", make("c", WEAK, scenario="one"), make("d", STRONG, scenario="one"), "--json").json
    assert (found["conclusion"], found["pass_at_1"]["interval"]) == ("cannot_tell", None)


def test_a_run_is_no_better_than_itself(make, command):
    folder = make("a", WEAK)
    found = command("compare", folder, folder, "--json").json
    assert (found["conclusion"], found["moved"]) == ("cannot_tell", [])


def test_a_better_mean_does_not_hide_a_worse_worst_case(make, command):
    steady, erratic = make("a", ["pppp", "hhhh"] * 20), make("b", ["ppph", "ppph"] * 20)
    assert (
        "B is better than A on pass@1, over 40 tasks, but it is worse on pass^4"
        in command("compare", steady, erratic).out
    )


def test_tasks_of_other_versions_are_named_and_left_out(make, command):
    first, second = make("a", ["pppp", "pppp", "pppp"]), make("b", ["pppp", "hhhh", "eeee"], other_version=[1])
    found = command("compare", first, second, "--json").json
    assert found["left_out"] == {"other_version": ["t1"], "unshared": ["t2"]}
    assert (found["tasks"], found["pass_at_1"]["difference"]) == (1, 0)
    assert "t1" in command("compare", first, second).out


def test_imported_results_are_paired_with_played_ones_by_id(make, command, tmp_path):
    for name in ("theirs", "revised"):
        with MadeUpRun(tmp_path / name) as run:
            run.task("t0", "PFFF", imported=True, seen=name)
    found = command("compare", tmp_path / "theirs", make("ours", ["ppph"]), "--json").json
    assert found["pass_at_1"]["difference"] == 0.5
    assert "paired by task id alone" in " ".join(found["notes"])
    assert "differs in version" in command("compare", tmp_path / "theirs", tmp_path / "revised").err


def test_runs_with_nothing_in_common_are_bad_input(make, command, tmp_path):
    first = make("a", ["pppp"])
    for other, words in [
        (make("b", ["pppp"], other_version=[0]), "differs in version: t0"),
        (make("c", []), "No task has a graded trial"),
        (tmp_path / "absent", "not a run folder"),
    ]:
        said = command("compare", first, other)
        assert (said.code, words in said.err) == (2, True)


def test_a_run_that_stopped_early_is_compared_by_its_own_rule(make, command):
    full, early = make("a", ["ppph", "pppp"]), make("b", ["ph", "pppp"], stop_early=True)
    found = command("compare", full, early, "--json").json
    assert (found["pass_at_1"]["b"], found["pass_hat"]["b"]) == (1, 0.5)


def test_more_runs_give_a_leaderboard(make, command):
    folders = make("weak", WEAK), make("best", ["pppp"] * 12, scripted=True), make("strong", STRONG)
    board = command("compare", *folders, "--json").json["leaderboard"]
    assert [entry["run"] for entry in board] == ["best", "strong", "weak"]
    assert board[2]["against_leader"]["conclusion"] == "worse"
    assert "best (scripted)" in command("compare", *folders).out
    assert "only whether a run would differ on other tasks" in " ".join(command("compare", *folders).out.split())


def test_a_leaderboard_with_a_run_of_single_trials_says_why_it_has_no_pass_hat(make, command):
    shown = command("compare", make("weak", WEAK), make("once", ["p"] * 12), make("strong", STRONG)).out
    assert "pass^1" not in shown and "k is 1, since half or more of the tasks have a single trial in once." in shown


def test_the_page_says_which_run_is_a_script(make, command, tmp_path):
    script, model = make("script", ["pppp"] * 12, scripted=True), make("model", WEAK)
    for name, runs in [("A", (script, model)), ("B", (model, script))]:
        command("compare", *runs, "--html", tmp_path / "page.html")
        assert re.findall(r"(\w) is a script, not a model", (tmp_path / "page.html").read_text()) == [name]
