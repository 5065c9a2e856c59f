"""Agents that are outside code: `cmd:` and `py:`."""

import json
import sys

import openai
import pytest
from mcp import Client

import twentyfold
from support.endpoint import Fails
from support.playing import LATE, LIBRARY, REFUSAL, SHORT_WAY, command, played, program
from support.waiting import is_running, until

STEPS = [(step.tool, step.arguments) for step in LATE.reference]


def test_a_program_gets_its_session_three_ways_and_no_shell(play, tmp_path):
    source = f"""
url, prompt, config, rest = sys.argv[1:]
assert [url, prompt, config] == [os.environ["TWENTYFOLD_" + name] for name in ("URL", "PROMPT", "MCP_CONFIG")]
assert json.load(open(config))["mcpServers"]["twentyfold"]["url"] == url and "start_task" in prompt
assert rest == "$HOME; {{other}}"
for step in {SHORT_WAY}: call(*step)
"""
    agent = program(tmp_path, source, "{url}", "{prompt}", "{config}", "$HOME; {other}")
    assert [one.outcome for one in play(agent, trials=2)] == [("pass", "finished")] * 2


@pytest.mark.parametrize(("said", "status"), [(STEPS[-1][1]["message"], "pass"), ("Done.", "fail")])
def test_output_stands_as_the_last_message(play, tmp_path, said, status):
    (one,) = play(program(tmp_path, f"for step in {STEPS[:-1]}: call(*step)\nprint({said!r})"), task=LATE.id)
    assert (one.outcome, one.session.output) == ((status, "agent_exit"), said)


def test_a_crash_with_no_word_to_the_user_fails_and_keeps_no_key(play, tmp_path, folder, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "acme-1234567890")
    source = f"for step in {SHORT_WAY[:2]}: call(*step)\nprint(sys.argv)\nraise KeyError(os.environ['ACME_API_KEY'])"
    (one,) = play(program(tmp_path, source, "--api-key", "acme-on-the-line"))
    assert (one.outcome, one.verdict.state) == (("fail", "agent_crash"), "pass")
    assert "KeyError" in (folder / "logs" / f"{one.session.id}.log").read_text()
    assert not [path for path in folder.rglob("*") if path.is_file() and b"acme-" in path.read_bytes()]


def test_exit_75_is_an_error_and_is_retried(play, tmp_path):
    attempts = play(program(tmp_path, "call('start_task'); sys.exit(75)"))
    assert [one.verdict.status for one in attempts] == ["error"] * 3


def test_a_finished_session_gets_no_second_try(play, tmp_path):
    attempts = play(program(tmp_path, "call('finish_task', {'message': 'Bye.'}); sys.exit(75)"))
    assert [one.outcome for one in attempts] == [("fail", "finished")]


def test_a_time_limit_ends_the_whole_process_group(play, tmp_path):
    source = "print(subprocess.Popen(['sleep', '300']).pid, os.getpid(), flush=True); time.sleep(300)"
    (one,) = play(program(tmp_path, source), time_limit=3)
    assert one.outcome == ("fail", "time_limit")
    child, parent = one.session.output.split()
    until(lambda: not is_running(child) and not is_running(parent))


def test_a_missing_script_stops_the_run_with_one_message(folder):
    done = command("run", "--agent", f"cmd:{sys.executable} missing.py", "--domain", LIBRARY, "--run", folder)
    assert done.returncode == 2
    assert done.stderr.count("missing.py'") == 1 and "Traceback" not in done.stderr
    assert {one.verdict.status for one in played(folder)} == {"error"}


def test_the_exit_code_and_not_the_words_say_that_the_set_up_is_wrong(play, tmp_path):
    with pytest.raises(twentyfold.InputError, match=r"exited 78 .* Set the key"):
        play(program(tmp_path, "print('Set the key', file=sys.stderr); sys.exit(78)"))
    (one,) = play(program(tmp_path, "sys.exit('No module named x; set X_API_KEY')"), run=tmp_path / "words")
    assert one.outcome == ("fail", "agent_crash")
    (one,) = play(program(tmp_path, "call('start_task'); sys.exit(78)"), run=tmp_path / "late")
    assert one.outcome == ("fail", "agent_crash")


def test_a_functions_result_and_traceback_are_cut_as_a_programs_output_is(play, folder):
    huge, trials = "é" * 27_000_000 + " The end.", iter([False, True])

    def talkative(url, prompt):
        if next(trials):
            raise ValueError(huge)
        return huge

    returned, _ = play(talkative, trials=2, concurrency=1)
    assert 250_000 < len(returned.session.output.encode()) <= 256 * 1024
    assert returned.session.output.endswith("é The end.")
    assert sum(path.stat().st_size for path in folder.rglob("*")) < 2_000_000


def test_a_program_that_only_ever_crashes_fails_and_cannot_use_up_a_long_run(play, folder):
    assert [one.outcome for one in play("cmd:false", trials=2)] == [("fail", "agent_crash")] * 2
    with pytest.raises(twentyfold.InputError, match="before any tool call reached the sandbox"):
        play("cmd:false", trials=1000)
    assert len(played(folder)) < 50


async def solve(url, prompt):
    async with Client(url) as client:
        for tool, arguments in SHORT_WAY[:2]:
            await client.call_tool(tool, arguments)
    return "It cannot be renewed."


def test_an_async_function_plays_and_its_result_is_its_last_message(play):
    (one,) = play(solve)
    assert (one.outcome, one.session.output) == (("pass", "agent_exit"), "It cannot be renewed.")


def test_a_function_is_found_by_name_and_its_printing_stays_out_of_the_json(tmp_path):
    (tmp_path / "mine.py").write_text("def agent(url, prompt):\n    print('thinking')\n    raise KeyError\n")
    chosen = ["--domain", LIBRARY, "--task", REFUSAL.id, "--trials", 2]
    done = command("run", "--agent", "py:mine:agent", *chosen, "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["stops"] == {"agent_crash": 2}


@pytest.mark.parametrize(("status", "verdicts"), [(503, ["error", "error"]), (400, ["fail"])])
def test_a_functions_outage_is_an_error_and_its_bad_request_is_not(play, endpoint, status, verdicts):
    endpoint.brain = lambda asked: Fails(status)

    async def agent(url, prompt):
        async with Client(url) as client, openai.AsyncOpenAI(max_retries=0) as model:
            await client.call_tool("start_task", {})
            await model.chat.completions.create(model="m", messages=[])

    assert [one.verdict.status for one in play(agent, retries=1)] == verdicts
