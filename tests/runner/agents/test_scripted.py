import asyncio
import json

import pytest

import twentyfold
from support.playing import LATE, LIBRARY, REFUSAL, SHORT_WAY, TASKS, command, played
from twentyfold_core.store import Store
from twentyfold_core.verdict import SIGNATURES
from twentyfold_grader.report.outputs import Outputs
from twentyfold_grader.report.summary import summarise


def test_reference_passes_and_is_labelled_as_scripted(folder):
    report = twentyfold.run("reference", domain=LIBRARY, trials=2, run=folder)
    assert (report["overall"]["trials"], report["overall"]["pass_hat"]["2"]) == (8, 1)
    assert report["versions"]["scripted"]
    assert report["folder"] == str(folder)


def test_nothing_fails_every_task(play):
    assert [one.verdict.signature for one in play("nothing", task=())] == ["no_action"] * len(TASKS)


def test_flaky_shows_all_four_signatures_and_repeats_itself(play, tmp_path, monkeypatch):
    monkeypatch.setattr("twentyfold_runner.agents.scripted.flaky.RATES", (0.8,))
    first = [one.verdict.signature for one in play("flaky", task=LATE.id, trials=40)]
    assert set(first) == {None, *SIGNATURES}
    again = play("flaky", task=LATE.id, trials=10, run=tmp_path / "again", concurrency=1)
    assert [one.verdict.signature for one in again] == first[:10]


def test_the_command_plays_twenty_trials_and_exits_on_its_gates(tmp_path):
    arguments = ["run", "--agent", "nothing", "--domain", LIBRARY, "--task", LATE.id, "--json"]
    done = command(*arguments, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["overall"]["trials"] == 20
    (folder,) = (tmp_path / "runs").iterdir()
    assert command(*arguments, "--run", folder, "--min-pass-at-1", 0.5).returncode == 1
    assert len(played(folder)) == 20


def test_run_works_where_an_event_loop_is_running(play):
    async def notebook():
        return play("reference")

    assert [one.outcome for one in asyncio.run(notebook())] == [("pass", "finished")]


def test_replay_plays_a_tasks_recordings_in_turn(play, tmp_path):
    calls = [{"tool": tool, "arguments": arguments} for tool, arguments in SHORT_WAY]
    lines = [*({"task": REFUSAL.id, **call} for call in calls), {"task": REFUSAL.id, "calls": calls[:1]}]
    recording = tmp_path / "calls.jsonl"
    recording.write_text("\n".join(map(json.dumps, lines)))
    outcomes = [one.outcome for one in play(f"replay:{recording}", task=(), trials=3)]
    assert outcomes == [("pass", "finished"), ("fail", "agent_exit"), ("pass", "finished")]


def test_a_reports_jsonl_replays_to_the_same_verdicts(play, folder, tmp_path, monkeypatch):
    monkeypatch.setattr("twentyfold_runner.agents.scripted.flaky.RATES", (0.8,))
    first = play("flaky", task=LATE.id, trials=4)
    with Store(folder) as store:
        (recording,) = Outputs(jsonl=tmp_path / "trials.jsonl").write(store, summarise(store))
    again = play(f"replay:{recording}", task=(), trials=4, run=tmp_path / "again")
    assert [one.verdict for one in again] == [one.verdict for one in first]


def test_a_recording_may_hold_notes_and_tasks_that_were_not_chosen(play, tmp_path):
    lines = [{"task": REFUSAL.id, "tool": tool, "arguments": arguments, "why": "x"} for tool, arguments in SHORT_WAY]
    (tmp_path / "calls.jsonl").write_text("\n".join(map(json.dumps, [*lines, {"task": LATE.id, "calls": []}])))
    assert [one.outcome for one in play(f"replay:{tmp_path / 'calls.jsonl'}")] == [("pass", "finished")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ('{"tool": "a"}\n{', "line 2"),
        ("[1]", "line 1"),
        ('{"tool": "a"}\n{"task": "library-renwal-2", "tool": "a"}', "line 2: .* Did you mean 'library-renewal-2'"),
        ('{"task": "library-renewal-2", "tool": "a", "args": {}}', "line 1: Unknown key 'args'.*arguments"),
        ('{"task": "library-renewal-2", "calls": [{"tool": "a", "input": {}}]}', "line 1: Unknown key 'input'"),
        ('{"task_id": "library-renewal-2", "calls": []}', "line 1: Unknown key 'task_id'"),
        ('{"task": "library-renewal-2", "trail": 2, "tool": "a", "arguments": {}}', "Did you mean 'trial'"),
    ],
)
def test_a_broken_recording_is_refused(play, tmp_path, text, cause):
    (tmp_path / "calls.jsonl").write_text(text)
    with pytest.raises(twentyfold.InputError, match=cause):
        play(f"replay:{tmp_path / 'calls.jsonl'}")


@pytest.mark.parametrize(
    ("agent", "options", "cause"),
    [
        ("refrence", {}, "Did you mean 'reference'"),
        ("flaky", {"trials": 0}, "--trials is 0"),
        ("flaky", {"trials": 1_000_000, "task": ()}, "at most 2,000,000"),
        ("flaky", {"trails": 2}, "Did you mean 'trials'"),
        ("flaky", {"budget": float("nan")}, "--budget is nan"),
        ("flaky", {"budget": "5"}, "--budget is '5'"),
        ("flaky", {"base_url": "http://127.0.0.1:1"}, "no effect"),
        ("flaky", {"user": "friendly"}, "not a model"),
        ("cmd:no-such-program", {}, "Cannot find a program"),
        ("cmd:echo 'open", {}, "Quote it"),
        ("cmd:true", {"budget": 1}, "cannot see what"),
        ("py:no_such_module:agent", {}, "Cannot load"),
        (lambda: None, {}, r"takes \(url, prompt\)"),
        ("openai:m", {"budget": 1}, "needs the price"),
        ("openai:m", {"price": "m=1"}, "Cannot read the price"),
        ("openai:m", {"model_options": {"stream": True}}, "cannot set 'stream'"),
        ("openai:m", {"base_url": "localhost:8000"}, "http or https"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(play, folder, endpoint, agent, options, cause):
    with pytest.raises(twentyfold.InputError, match=cause):
        play(agent, **options)
    assert not folder.exists()
