"""`import thinkingbox` and `import thinkingbox-results`, on a stand-in for their checkout."""

import json
import sys
from contextlib import closing
from pathlib import Path

import pytest

import twentyfold
from support.playing import played
from support.thinkingbox import ANN, BO, CODE, SERVER, SOLVE, SOURCE, write_checkout
from twentyfold_core.errors import InputError
from twentyfold_core.session import Session
from twentyfold_grader.grading import grade
from twentyfold_proxy.live_session import LiveSession
from twentyfold_servers.discovery import load
from twentyfold_thinkingbox.importer import import_suite


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    home = tmp_path_factory.mktemp("thinkingbox")
    assert import_suite(write_checkout(home / "data"), home / "tb", sys.executable, None, False) == {"tb-retail": 1}
    with closing(load(str(home / "tb"))[0]) as domain:
        yield domain


def play(domain, *steps):
    with LiveSession(domain, domain.tasks["tb-retail-seats"]) as live:
        for step in (("start_task", {}), *steps):
            live.call(*step)
    return live


def verdict_of(live, session=None):
    return grade(live.task, live.domain.rules, live.calls, session)


def test_their_hash_decides_and_a_failure_names_its_row_and_call(imported):
    reworded = ("save_ticket", {**SOLVE[1], "subject": "Other", "tags": ["b", "a"]})
    assert verdict_of(play(imported, ANN, reworded, BO)).status == "pass"
    wrong = verdict_of(play(imported, ("save_ticket", {**SOLVE[1], "status": "held"}), ANN, BO)).findings[0]
    assert (wrong.row, wrong.column, wrong.found, wrong.call) == ({"id": "2"}, "status", "held", 2)
    # The order of a table with no ids is part of their hash.
    swapped = verdict_of(play(imported, SOLVE, BO, ANN)).findings[0]
    assert (swapped.row, swapped.column, swapped.call) == ({"record_key": "bo"}, "record_position", 3)


def test_a_rubric_counts_and_a_last_word_does_not(imported):
    live = play(imported, SOLVE, ANN, BO)
    (rubric,) = live.task.expect.rubrics
    assert rubric.startswith("Was it polite?")
    cut_off = {"id": "s", "token": "t", "task": "t", "edition": "e", "started": 0, "active": 0, "stop": "call_limit"}
    statuses = [verdict_of(live, Session(**cut_off, rubrics={rubric: answer})).status for answer in (True, False)]
    assert statuses == ["pass", "fail"]


def test_what_the_agent_is_given(imported):
    steps = [("today", {}), ("search_policy", {"query": 'refunds" OR'}), ("search_policy", {"query": "?"})]
    _, today, found, any_found, refused, *hidden = play(
        imported, *steps, ("give_seat", {}), ("unlisted", {}), ("__reserved__geteffects", {})
    ).calls
    assert today.result == {"date": "2031-05-04"}
    assert [hit["source"] for hit in found.result["snippets"]] == ["b.md", "a.md"]
    assert len(any_found.result["snippets"]) == 2
    assert (refused.error, json.loads(refused.result)["tool"]) == ("refusal", "give_seat")
    assert [call.error for call in hidden] == ["unknown_tool"] * 2
    assert imported.tools["today"].schema == {"type": "object"}
    assert "not Typesense" in imported.about["search"]


def test_training_is_refused(imported):
    with pytest.raises(InputError, match="for evaluation only"):
        twentyfold.Environment(domain=imported)


def test_the_command_with_typesense_and_the_wall_clock(command, tmp_path):
    checkout, folder = write_checkout(tmp_path / "data"), tmp_path / "tb"
    flags = ["--python", sys.executable, "--typesense", "127.0.0.1:1", "--wall-clock"]
    assert "Wrote 1 task" in command("import", "thinkingbox", checkout, folder, *flags).out
    assert (folder / "LICENSE.txt").read_text() == "Their terms."
    assert [task["source"] for task in command("tasks", "--domain", folder, "--json").json] == [SOURCE]
    search = ("search_policy", {"query": "seat"})
    with closing(load(str(folder))[0]) as domain:
        _, today, found = play(domain, ("today", {}), search).calls
        assert today.result != {"date": "2031-05-04"}
        assert [hit["source"] for hit in found.result["snippets"]] == ["a.md", "b.md"]
        assert (domain.about["search"], domain.about["clock"]) == ("Typesense", "the wall clock")
        (folder / "retail/collection.txt").unlink()
        assert verdict_of(play(domain, search)).status == "error"
    (checkout / CODE / "new.py").touch()
    assert "have changed or gone since they were imported" in command("tasks", "--domain", folder).err


@pytest.mark.parametrize(
    ("changed", "given", "message"),
    [
        (None, {"checkout": Path(__file__).parent}, "Give a checkout of thinkingbox-data"),
        (None, {"python": "gone/python"}, "gone/python is not a program"),
        (None, {"python": "/bin/sh"}, "could not read"),
        (None, {"typesense": "8108"}, "takes a host and a port"),
        (None, {"typesense": "stand-in.invalid:1"}, "Typesense at stand-in.invalid:1 cannot be used"),
        (("import hashlib", "import absent"), {}, "No module named 'absent'. Give the Python of an environment"),
        (("    validate_database(x)", "    assert x"), {}, "checks or settings that version 1"),
        (("golden.apply_data_patch(_", "golden.rows['seats']['x'] = 1; (_"), {}, "do not give the hashes"),
    ],
)
def test_a_wrong_folder_version_or_interpreter_is_named(tmp_path, changed, given, message):
    usual = {"checkout": write_checkout(tmp_path / "data", changed), "python": sys.executable, "typesense": None}
    with pytest.raises(InputError, match=message):
        import_suite(**usual | given, folder=tmp_path / "tb", wall_clock=False)
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


def trial(repetition, result, uid=SOURCE, **more):
    return json.dumps({"uid": uid, "test_result": result, "metadata": {"repetition": repetition}, **more})


def test_results_keep_their_order_and_take_the_ids_of_imported_tasks(command, imported, tmp_path):
    lines = [
        trial(1, {"result": False}),
        trial(0, {"result": True}),
        trial(2, {"result": False, "is_system_error": True}),
        trial(3, None, is_system_error=True),
    ]
    (file := tmp_path / "output.jsonl").write_bytes("\r\n".join([*lines, ""]).encode("utf-8-sig"))
    assert "Wrote 4 trials" in command("import", "thinkingbox-results", file, "--run", tmp_path / "run").out
    trials = played(tmp_path / "run")
    assert [one.verdict.status for one in trials] == ["pass", "fail", "error", "error"]
    assert {one.session.task for one in trials} == imported.tasks.keys()


def shown(opening="Two seats, please.", failed_on=None, dumped=None, uid=SOURCE):
    """A trial with what it shows of its task: the opening, and the golden hash in a traceback or a test's context."""
    messages = [{"role": "system", "content": "Rules"}, {"role": "user", "content": opening}, {"tool_calls": []}]
    result = {"result": not failed_on, "tb": f"AssertionError: No\nGolden hash: {failed_on}\n" if failed_on else ""}
    context = dumped and {"effects": {"other": [], SERVER: {"golden_db_hash": dumped}}}
    return trial(0, result, uid, messages=messages if opening else [], test_context=context)


def test_compare_notices_a_task_that_differs_from_ours_or_from_another_import(command, imported, tmp_path):
    def run_of(name, *lines):
        (tmp_path / "output.jsonl").write_text("\n".join(lines))
        command("import", "thinkingbox-results", tmp_path / "output.jsonl", "--run", tmp_path / name)
        return tmp_path / name

    def notes(*runs):
        return [note for note in command("compare", *runs, "--json").json["notes"] if note.startswith("Imported")]

    ours, golden = tmp_path / "ours", imported.tasks["tb-retail-seats"].expect.score["hash"]
    command("run", "--domain", imported.tasks_folder.parent, "--agent=reference", "--trials=1", "--run", ours)
    whole = run_of("whole", shown(), shown(failed_on=golden), shown(None))
    assert notes(ours, whole) == notes(ours, run_of("dumped", shown(dumped=golden))) == []
    (note,) = notes(ours, run_of("passed", shown()))
    assert "only part of 1 task (tb-retail-seats)" in note
    twin = SOURCE.replace(".py", "_rubrics_yesno.py")
    for place, line in enumerate([shown("One."), shown(failed_on="0" * 64), shown(dumped="0" * 64), shown(uid=twin)]):
        revised = run_of(f"revised{place}", line)
        assert all("different revisions" in command("compare", run, revised).err for run in (ours, whole))

    # A task that gives no revision is named, and casts no doubt on the others.
    some = [run_of(name, shown(dumped=golden), shown(None, uid=f"{SOURCE}_2")) for name in ("first", "second")]
    (note,) = notes(*some)
    assert "by task id alone in 1 task (tb-retail-seats_2)" in note


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "holds no trials"),
        (f"{trial(0, None)}\n{trial(1, None)[:30]}", "line 2: not valid JSON"),
        (trial(0, {}), "line 1, at test_result.result"),
        (f"{trial(0, None)}\n{trial(0, None, SOURCE.replace('.py', '_rubrics_yesno.py'))}", "two forms of the task"),
        (f"{shown()}\n{shown('One seat.')}", "differ in their first message"),
        (f"{shown(failed_on='0' * 64)}\n{shown(dumped='1' * 64)}", "differ in their golden hash"),
    ],
)
def test_a_bad_results_file_is_named(command, tmp_path, text, message):
    (tmp_path / "output.jsonl").write_text(text)
    said = command("import", "thinkingbox-results", tmp_path / "output.jsonl", "--run", tmp_path / "run")
    assert (said.code, (tmp_path / "run").exists()) == (2, False)
    assert message in said.err
