"""The README and the guides, followed from their own text. The one that needs PostgreSQL is in servers/outside/."""

import json
import re
import sys

import pytest

from support.authoring import command
from support.guides import follow
from support.outside import EXAMPLES
from support.tau import write_source
from support.thinkingbox import write_checkout

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The commands are for a POSIX shell.")


@pytest.fixture
def clone(tmp_path):
    """All that the pages use of a clone."""
    (tmp_path / "clone").mkdir()
    (tmp_path / "clone/examples").symlink_to(EXAMPLES)
    return tmp_path / "clone"


def overall(run):
    return json.loads(command("report", "--run", run, "--json").out)["overall"]


def passes(run):
    """How many trials passed, and how many there were. None may be an error."""
    scores = overall(run)
    assert scores["errors"] == 0
    return round(scores["pass_at_1"] * scores["trials"]), scores["trials"]


def test_the_readme_gets_each_of_three_people_going_from_a_wheel(clone, tmp_path):
    printed, _ = follow("../README.md", clone, wheel_in=tmp_path, ports=(8000, 8765))
    assert "2 of 2 tasks certified." in printed and "has a deed, so false claims" not in printed
    assert re.search(r"(?m)^tables +2\b", printed) and re.search(r"(?m)^seed rows +5\b", printed)
    assert [passes(run) for run in sorted(clone.glob("runs/*/"))] == [(2, 3), (2, 2), (3, 3), (1, 1)]


def test_a_chat_service_and_a_function_are_graded(clone):
    printed, _ = follow("guides/chat-agent.md", clone, in_process=True, ports=(8000, 8765))
    assert (passes(clone / "runs/first"), passes(clone / "runs/function")) == ((4, 6), (0, 1))
    assert printed.count("FAIL  retail-charged-twice-3") == 2
    assert (clone / "report.html").is_file()
    assert not list(clone.glob("runs/function/logs/*")), "The function crashed."


def test_an_agent_that_only_says_so_fails_on_one_server(clone):
    printed, _ = follow("guides/one-server.md", clone)
    assert "2 of 2 tasks certified." in printed and passes(clone / "runs/hasty") == (0, 2)
    assert "Never called cancel_order(order_id=OR-1001)" in printed and "something that was not done" in printed
    assert "finish_task" not in printed


def test_a_log_becomes_a_reviewed_task(clone):
    printed, _ = follow("guides/tasks-from-logs.md", clone)
    assert "1 passed every check" in printed and "line 2: it does not match the seed" in printed
    assert "tags: [unreviewed]" in printed
    (task,) = clone.glob("shop/tasks/change-address-*")
    assert "tags:" not in task.read_text()


def test_a_domain_in_python_goes_from_an_empty_folder_to_twenty_trials_from_a_wheel(tmp_path):
    (tmp_path / "empty").mkdir()
    printed, here = follow("guides/python-domain.md", tmp_path / "empty", wheel_in=tmp_path)
    assert "7 of 7 tasks certified." in printed
    assert "4 passed" in printed
    (run,) = here.glob("runs/*flaky*")
    scores = overall(run)
    assert (scores["tasks"], scores["trials"], scores["errors"]) == (7, 140, 0)
    assert 0 <= scores["pass_hat"]["20"] < scores["pass_at_1"] < 1


def test_a_baseline_stops_a_regression(tmp_path):
    follow("guides/ci.md", tmp_path, in_process=True)
    assert "B is worse than A" in (tmp_path / "comparison.md").read_text()
    assert (tmp_path / "comparison.html").is_file()


def test_each_benchmark_is_played(tmp_path):
    """The two checkouts are small invented ones, in the layouts of the real ones."""
    (domains := tmp_path / "tau2-bench/data/tau2/domains").mkdir(parents=True)
    write_source(domains / "retail")
    write_checkout(tmp_path / "thinkingbox-data")
    (tmp_path / "thinkingbox").mkdir()
    (tmp_path / "thinkingbox/.venv").symlink_to(sys.prefix)
    follow("guides/benchmark.md", tmp_path, in_process=True)
    assert [passes(tmp_path / "runs" / name) for name in ("suite", "tau", "thinkingbox")] == [(2, 2), (1, 1), (1, 1)]


def test_the_rollouts_of_a_group_share_their_task(tmp_path):
    follow("guides/train.md", tmp_path)
    rollouts = [json.loads(line) for line in (tmp_path / "rollouts.jsonl").read_text().splitlines()]
    assert [one["reward"] for one in rollouts] == [0.0] * 8
    assert len({json.dumps(one["steps"]) for one in rollouts}) == len({one["seed"] for one in rollouts}) == 2
