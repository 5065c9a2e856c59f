import json
import shutil
from pathlib import Path

from support.proxy import twentyfold

LIBRARY = str(Path(__file__).parents[2] / "support" / "library")


def test_a_fresh_suite_is_certified_and_a_damaged_one_is_not(tmp_path):
    made = twentyfold("generate", "--seed", 7, "--domain", LIBRARY, tmp_path)
    assert (made.returncode, made.stdout.splitlines()[-1]) == (0, "4 of 4 tasks certified.")
    assert "No tool of library has a deed, so false claims about them pass." in made.stdout

    path = tmp_path / "library" / "tasks" / "library-renewal-2.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "rules": ["[red]L9\x1b[2J"]}))
    checked = twentyfold("check", "--domain", tmp_path, "--task", path.stem)
    assert checked.returncode == 1
    assert "library-renewal-2\n  rules: The task cites [red]L9\\x1b[2J," in checked.stdout
    assert checked.stdout.splitlines()[-1] == "0 of 1 tasks certified, 1 failed."


def test_processes_give_the_same_certificate():
    alone, shared = (twentyfold("check", "--domain", LIBRARY, "--json", "--jobs", jobs) for jobs in (1, 2))
    assert (alone.returncode, shared.stdout) == (0, alone.stdout)
    assert all(line.startswith("checking: ") for line in alone.stderr.splitlines())
    certificate = json.loads(alone.stdout)
    assert certificate["passed"] and certificate["mutants"]["survived"] == 0
    assert [task["status"] for task in certificate["tasks"]] == ["certified"] * 4
    assert certificate["tasks"][0]["lines"]["moves"]["status"] == "not_applicable"
    shape = certificate["domains"][0]["shape"]
    assert (shape["scenarios"], shape["seed_rows"], shape["writes_per_task"]) == (2, 20, 1.25)
    assert (shape["two_systems_or_more"], shape["tags"]["refusal"]) == (0.5, 0.25)


def test_bad_input_exits_2():
    refused = twentyfold("check", "--domain", LIBRARY, "--jobs", 0)
    assert (refused.returncode, refused.stderr) == (2, "twentyfold: --jobs must be 1 or more, not 0.\n")


def test_drift_is_named_and_nothing_that_it_stops_is_shown_as_passed(tmp_path):
    source = shutil.copytree(LIBRARY, tmp_path / "library") / "domain.py"
    source.write_text(source.read_text().replace("    due: Mapped", "    shelf: Mapped[str | None]\n    due: Mapped"))
    checked = twentyfold("check", "--domain", source.parent, "--json")
    lines = json.loads(checked.stdout)["domains"][0]["lines"]
    assert (checked.returncode, lines["arguments"]["status"]) == (1, "failed")
    assert lines["revisions"]["messages"] == [
        "The models need a revision (add_column loans.shelf). Run `twentyfold revise`."
    ]
