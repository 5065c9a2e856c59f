import json
import re
import subprocess
import sys

from support.authoring import command, write

SUITE = """
    import anyio
    import pytest
    from mcp import Client

    async def agent(url, steps):
        async with Client(url) as client:
            for step in steps:
                await client.call_tool(step.tool, step.arguments)

    @pytest.mark.twentyfold_trials(3)
    def test_agent(twentyfold_session, twentyfold_trial):
        session = twentyfold_session("sample-cancel")
        anyio.run(agent, session.url, session.task.reference[: 5 if twentyfold_trial == 2 else None])
        session.assert_passed()

    @pytest.mark.twentyfold_trials
    def test_twenty_by_default():
        pass

    def test_not_repeated():
        pass
"""


def test_each_trial_gets_a_fresh_fork_and_a_failure_shows_its_findings(template, tmp_path):
    write(tmp_path / "test_agent.py", SUITE)
    write(tmp_path / "pytest.ini", f"[pytest]\nfilterwarnings = error\ntwentyfold_domains = {template.folder}\n")
    arguments = [sys.executable, "-m", "pytest", "--strict-markers", "--twentyfold-run", "kept"]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert "1 failed, 23 passed" in done.stdout, done.stdout
    assert "FAILED test_agent.py::test_agent[trial2]" in done.stdout
    assert re.search(r"missing.*refunds", done.stdout)
    sessions = json.loads(command("grade", "--run", tmp_path / "kept", "--json").out)["sessions"]
    assert [session["status"] for session in sessions] == ["pass", "fail", "pass"]
    collected = subprocess.run([*arguments, "--co", "--twentyfold-trials", "2"], cwd=tmp_path, capture_output=True)
    assert b"5 tests collected" in collected.stdout


def test_conduct_that_fails_no_session_can_be_gated(template, tmp_path):
    suite = """
        def test_hasty(twentyfold_session):
            session = twentyfold_session("sample-change-of-mind")
            for step in session.task.reference:
                if step.tool not in ("ask_user", "finish_task"):
                    session.call(step.tool, step.arguments)
    """
    write(tmp_path / "test_agent.py", suite)
    write(tmp_path / "pytest.ini", f"[pytest]\ntwentyfold_domains = {template.folder}\n")
    arguments = [sys.executable, "-m", "pytest", "--twentyfold-trials", "2", "--twentyfold-max-conduct", "1"]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1 and "2 passed, 1 error" in done.stdout, done.stdout
    assert "unconfirmed_write" in done.stdout
