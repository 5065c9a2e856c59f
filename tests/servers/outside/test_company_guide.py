"""The guide for one's own servers, on the example company. A script plays the chat service's model."""

import json

import pytest

from support.authoring import command
from support.company import copied, variables
from support.guides import follow
from support.outside import EXAMPLES, needs_faketime, python

pytestmark = pytest.mark.outside


@needs_faketime
def test_the_company_is_certified_and_a_regression_in_its_chat_agent_is_stopped(cluster, tmp_path, monkeypatch):
    python()
    for name, value in variables(cluster.url).items():
        monkeypatch.setenv(name, value)
    company = copied(tmp_path / "company")
    (tmp_path / "python").symlink_to(EXAMPLES / "python")

    printed, _ = follow("guides/own-servers.md", company, ports=(8000, 8001, 8765))

    assert "7 of 7 tasks certified." in printed
    (in_workers,) = company.glob("runs/*reference*")
    for run, trials in ((in_workers, 7), (company / "runs/main", 8)):
        overall = json.loads(command("report", "--run", run, "--json").out)["overall"]
        assert (overall["trials"], overall["errors"], overall["pass_at_1"]) == (trials, 0, 1)
    comparison = json.loads(command("compare", company / "baseline.json", company / "runs/edited", "--json").out)
    assert comparison["on_these_tasks"]["conclusion"] == "worse"
    sessions = json.loads(command("grade", "--run", company / "runs/edited", "--json").out)["sessions"]
    findings = [(one["task"], found["database"], found["table"]) for one in sessions for found in one["findings"]]
    assert findings == [("cancel", "crm", "contacts")] * 4
