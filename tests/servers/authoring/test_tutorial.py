import json
import sys

import pytest

from support.authoring import command
from support.tutorials import follow


@pytest.mark.skipif(sys.platform == "win32", reason="The tutorial's commands are for a POSIX shell.")
def test_the_tutorial_goes_from_an_empty_folder_to_twenty_trials_of_five_new_tasks(tmp_path):
    here = tmp_path / "empty"
    here.mkdir()
    printed, here = follow("tutorial.md", here, tmp_path)
    assert printed.count("5 of 5 tasks certified.") == 2
    assert "pass^20" in printed
    assert "4 passed" in printed
    (run,) = here.glob("runs/*flaky*")
    overall = json.loads(command("report", "--run", run, "--json").out)["overall"]
    assert (overall["tasks"], overall["trials"], overall["errors"]) == (5, 100, 0)
    assert 0 <= overall["pass_hat"]["20"] < overall["pass_at_1"] < 1
    assert all(path.name.startswith("wrap-") for path in here.glob("shop_domain/tasks/*"))
