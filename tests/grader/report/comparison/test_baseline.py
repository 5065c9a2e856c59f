"""Baseline files, the comparison's other files, and the options of `run` that read an earlier run."""

import json
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest

import twentyfold
from support.authoring import blocks
from support.runs import MadeUpRun
from twentyfold_core.verdict import Verdict
from twentyfold_grader.report.comparison.baseline import read_baseline

LIBRARY = Path(__file__).parents[3] / "support/library"
TASKS = ["phle", "nnnn", "p.pp", "pppp", "hhhp"]


@pytest.fixture
def saved(make, command, tmp_path):
    def save(folder):
        file = tmp_path / f"{folder.name}.json"
        assert command("report", "--run", folder, "--save-baseline", file).code == 0
        return file

    return save


@pytest.mark.parametrize("plan", [{}, {"stop_early": True}])
def test_a_baseline_file_gives_the_answers_that_its_run_does(saved, command, tmp_path, plan):
    a, b = tmp_path / "a", tmp_path / "b"
    earlier = ["ph", "n", "pep.", "pppp", "h"] if plan else TASKS
    for folder, tasks in [(a, earlier), (b, ["hhhh", "pppp", "llll", "phhh", "ppph"])]:
        with MadeUpRun(folder) as run:
            for number, letters in enumerate(tasks):
                run.task(f"t{number}", letters, scenario=f"s{number % 3}")
            run.task("theirs", "PPPF", imported=True)
            run.task("rude")
            run.trial("rude", Verdict(status="pass", conduct=["unverified_write"] * (folder == a)), trial=1)
            run.plan(4, **plan if folder == a else {})

    def answers(first):
        found = json.loads(command("compare", first, b, "--json").out.replace("a.json", "a"))
        del found["on_these_tasks"]["per_trial"]["a"]["calls"]
        return found

    assert answers(saved(a)) == answers(a)


def test_the_first_format_goes_on_opening_and_any_kind_of_finding_is_named(make, command, tmp_path):
    text = """{
      "twentyfold_baseline": 1, "run": "main", "trials": 4, "per_trial": {"seconds": 2.0, "cost": 0.5},
      "versions": {"agent": "ours", "scripted": false, "user": "scripted", "judge": null, "tasks": "", "grader": [0]},
      "tasks": {"t0": {"trials": "pffe", "scenario": "shop/t0", "failures": {"wrong_state": [2], "harmful": [2]},
        "conduct": {"rudeness": [1]}, "findings": {"claim": {"about refunds": [2, 3]}, "boast": {"of speed": [3]}}}}
    }"""
    (tmp_path / "old.json").write_text(text)
    said = command("compare", make("a", ["pppp"]), tmp_path / "old.json")
    assert "1 kind of false claim, 1 kind of boast, 1 kind of conduct" in said.out
    assert all(words in said.out for words in ("false claim: about refunds", "conduct: rudeness", "1/3", "$0.5000"))


def test_a_baseline_changes_one_line_for_one_task_and_holds_no_answer(make, saved):
    one, other = (saved(make(name, [*TASKS, last])).read_text() for name, last in [("a", "pppp"), ("b", "ppph")])
    changed = [line.split('"')[1] for line in other.splitlines() if line not in one.splitlines()]
    assert changed == ["run", "versions", "t5"]
    assert "10.00" not in one


@pytest.mark.parametrize("scripted", [False, True])
def test_a_baseline_says_scripted_only_of_a_scripted_agent(tmp_path, saved, scripted):
    with MadeUpRun(tmp_path / "run") as run:
        run.task("t", "p")
        run.plan(1, scripted=scripted)
    file = saved(run.folder)
    assert ("scripted" in json.loads(file.read_text())["versions"]) == scripted
    assert read_baseline(file).versions.scripted == scripted


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_saved_on_windows_reads_alike(make, saved, command, encoding):
    folder = make("a", TASKS)
    file = saved(folder)
    clean = command("compare", file, folder, "--json").out
    file.write_bytes(file.read_text().replace("\n", "\r\n").encode(encoding))
    assert command("compare", file, folder, "--json").out == clean


def test_a_bad_baseline_is_refused_with_its_fault(make, saved, command):
    folder = make("a", TASKS)
    file = saved(folder)
    good = file.read_text()
    for text, words in [
        (good.replace('    "t2"', '<<<<<<< HEAD\n    "t2"'), "line 10 column 1"),
        (good.replace('"ffff"', '"ffxf"'), "tasks.t1.trials"),
        (good.replace('baseline": 1', 'baseline": 2'), "newer Twentyfold"),
        (command("report", "--run", folder, "--json").out, "--save-baseline"),
        ("[" * 100_000, "not JSON"),
        ("", "not JSON"),
    ]:
        file.write_text(text)
        said = command("compare", file, folder)
        assert (said.code, words in said.err) == (2, True), said.err


def test_saving_a_baseline_names_the_tasks_that_it_cannot_guard(make, command, tmp_path):
    said = command("report", "--run", make("a", ["pppp", "eeee", "peee"]), "--save-baseline", tmp_path / "a.json")
    assert "no graded trial of 1 task (t1)" in said.out and "most trials of 1 task (t2)" in said.out
    said = command("report", "--run", make("b", ["pppp", "pppe"]), "--save-baseline", tmp_path / "b.json")
    assert "The baseline" not in said.out


def test_nothing_overwrites_a_baseline_by_mistake(make, saved, command):
    folder = make("a", TASKS)
    file = saved(folder)
    good = file.read_text()
    assert command("report", "--run", make("b", ["eeee"]), "--save-baseline", file).code == 2
    assert command("compare", file, folder, "--markdown", file).code == 2
    assert command("run", "--agent", "nothing", "--baseline", file, "--save-baseline", file).code == 2
    assert file.read_text() == good


def test_junit_and_markdown_name_what_got_worse(make, command, tmp_path):
    a = make("a", ["p" * 8] * 4, trials=8)
    b = make("[b](x)|<i>", ["h" * 8, "p" * 7 + "h", "p" * 8, "p" * 8], trials=8, other_version=[3])
    command("compare", a, b, "--fail-if-worse", "--junit", tmp_path / "c.xml", "--markdown", tmp_path / "c.md")
    cases = ElementTree.parse(tmp_path / "c.xml").iter("testcase")
    assert {case.get("name"): case[0].tag for case in cases if len(case)} == {
        "all tasks together": "failure",
        "t0": "failure",
        "t3": "skipped",
        "not worse": "failure",
    }
    text = (tmp_path / "c.md").read_text()
    assert text.startswith("# On these 3 tasks, B is worse than A: 1 task fell (t0).")
    assert [line[:8] for line in text.splitlines()[2:4]] == ["- **A:**", "- **B:**"]
    assert "| t0 | 8/8 | 0/8 |" in text and "<i>" not in text and "[b]" not in text


def test_the_recipe_for_ci_passes_a_sound_agent_and_stops_a_broken_one(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    recipe = {words: text for _, words, text in blocks("comparing.md") if words}

    def follow(step, agent):
        variables = {"$AGENT": agent, "$DOMAIN": str(LIBRARY), "$TRIALS": "2"}
        lines = [shlex.split(line, comments=True) for line in recipe[step].replace("\\\n", " ").splitlines()]
        return [command(*(variables.get(word, word) for word in words[1:])) for words in lines if words]

    assert [said.code for said in follow("save", "reference")] == [0]
    assert [said.code for said in follow("gate", "reference")] == [0, 0]
    Path("runs/pr").rename("runs/sound")
    assert [said.code for said in follow("gate", "nothing")] == [0, 1]
    assert "B is worse than A" in Path("comparison.md").read_text()
    assert Path("comparison.xml").exists() and Path("comparison.html").exists()

    replayed, compared = follow("retest", "reference")
    assert "chosen because they failed in pr" in replayed.out and "chosen because they failed in pr" in compared.out

    again = ("run", "--agent", "nothing", "--domain", LIBRARY, "--trials", "2", "--run", "runs/pr")
    said = command(*again, "--baseline", "baseline.json", "--markdown", "run.md")
    assert said.code == 1 and "B is worse than A" in said.out
    assert Path("run.md").read_text().startswith("# On these 4 tasks, B is worse")
    found = twentyfold.run("nothing", domain=LIBRARY, trials=2, run="runs/pr", baseline="runs/sound", quiet=True)
    assert (found["comparison"]["on_these_tasks"]["conclusion"], found["gates"][0]["passed"]) == ("worse", False)


def test_only_the_tasks_that_failed_are_played_again(command, tmp_path):
    with MadeUpRun(tmp_path / "first") as run:
        for task, letters in [("library-renewal-1", "ph"), ("library-renewal-2", "pe"), ("gone", "hh")]:
            run.task(task, letters)
    play = ("run", "--agent", "reference", "--domain", LIBRARY, "--trials", "1", "--run", tmp_path / "again")
    said = command(*play, "--failed-in", run.folder, "--json")
    assert (list(said.json["tasks"]), said.json["failed_in"]) == (["library-renewal-1"], "first")
    assert "(gone)" in said.err
    assert command(*play).code == 2
    assert "No task failed" in command(*play[:-1], tmp_path / "third", "--failed-in", tmp_path / "again").err


def test_a_bad_baseline_is_refused_before_anything_is_played(make, command, tmp_path):
    with MadeUpRun(tmp_path / "stale") as stale:
        stale.task("library-renewal-1", "pp")
    (tmp_path / "empty.json").write_text("{}")
    for baseline, words in [
        (tmp_path / "absent", "does not exist"),
        (tmp_path / "empty.json", "is not a baseline"),
        (make("unrelated", TASKS), "no graded trial of the chosen tasks"),
        (stale.folder, "1 of 1 task changed"),
        (tmp_path / "new", "both name"),
    ]:
        said = command(
            "run", "--agent", "nothing", "--domain", LIBRARY, "--run", tmp_path / "new", "--baseline", baseline
        )
        assert (said.code, words in said.err, (tmp_path / "new").exists()) == (2, True, False), said.err


def test_a_run_in_which_every_trial_errors_fails_against_its_baseline(tmp_path):
    def down(url, prompt):
        raise SystemExit(75)

    options = {"domain": LIBRARY, "task": "library-renewal-1", "trials": 1, "retries": 0, "quiet": True}
    twentyfold.run("reference", run=tmp_path / "a", **options)
    found = twentyfold.run(down, run=tmp_path / "b", baseline=tmp_path / "a", **options)
    assert [gate["passed"] for gate in found["gates"]] == [False]
