import json

import pytest

from support.authoring import command, verdict, write
from twentyfold_core.folders import RUNS, STANDING
from twentyfold_core.store import Store
from twentyfold_proxy.sessions import Sessions
from twentyfold_runner.certify.checks import check_task
from twentyfold_servers.catalog import Catalog

DRAFT = "# Mine.\nuser:\n  opening: Send it.  # Short.\nexpect:\n"
AWKWARD = {
    "country": "NO #1: 'x'\n\tnull",
    "price": "19.90",
    "weight": 1e-7,
    "slot": "12:30:00",
    "tags": ["1", "~", ""],
}
STEPS = [("start_task", {}), ("amend", {"id": "none"}), ("amend", {"di": 1}), ("amend", {"id": "007", **AWKWARD})]
STEPS += [("finish_task", {"message": "Done."})]


@pytest.fixture
def played(post, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(post.data / "seed/parcels.csv", "id\n007\n")

    def play(text, steps=STEPS):
        write(post.data / "tasks/t.yaml", text)
        with Store(tmp_path / "runs/one", create=True) as store:
            sessions = Sessions(store, Catalog.choose([post]))
            session = sessions.open("t")
            for tool, arguments in steps:
                sessions.call(session.token, tool, arguments)
            sessions.close()
        return session.id

    return play


def test_a_draft_is_completed_and_then_grades_by_what_was_done(post, played):
    done = command("record", played(DRAFT)[:6])
    assert done.code == 0, done
    assert (post.data / "tasks/t.yaml").read_text().startswith(DRAFT.removesuffix("expect:\n"))
    task = post.with_data(post.data).tasks["t"]
    assert task.expect.effects[0].values == AWKWARD
    assert [step.meets for step in task.reference] == [None, "refusal", None, None]
    assert verdict(post, task, [(step.tool, step.arguments) for step in task.reference]).status == "pass"
    assert verdict(post, task, [("amend", {"id": "007", **AWKWARD, "price": "19.91"})]).status == "fail"


def test_another_task_gets_a_new_file_and_keeps_its_rows_and_reply(post, played):
    played("user: {opening: Hi}\nrows: {parcels: [{id: 008, price: 1}]}\nexpect: {reply: {tell: [text: done]}}")
    assert command("record", "--out", "tasks/u.yaml").code == 0
    tasks = post.with_data(post.data).tasks
    assert (tasks["u"].rows, tasks["u"].expect.reply) == (tasks["t"].rows, tasks["t"].expect.reply)
    assert verdict(post, tasks["u"], STEPS).status == "pass"
    before = (post.data / "tasks/t.yaml").read_text()
    done = command("record", "--out", "tasks/t.yaml")
    assert (done.code, "--force" in done.err, (post.data / "tasks/t.yaml").read_text()) == (2, True, before)
    assert command("record", "--out", "tasks/t.yaml", "--force").code == 0
    assert post.with_data(post.data).tasks["t"].expect == tasks["u"].expect


def test_free_text_over_an_old_value_must_still_be_written(post, played):
    note = ("amend", {"id": "007", "country": "somewhere far to the north"})
    count = ("amend", {"id": "007", "pieces": 2})
    draft = "user: {opening: 'Reword 007, which is 2 pieces.'}\nrows: {parcels: [{id: '007', country: old words}]}\n"
    played(draft, [STEPS[0], note, count, STEPS[-1]])
    assert command("record").code == 0
    domain = post.with_data(post.data)
    other = ("amend", {"id": "007", "country": "up north"})
    assert [verdict(domain, domain.tasks["t"], steps).status for steps in ([other, count], [count])] == ["pass", "fail"]
    assert check_task(domain, domain.tasks["t"]).lines["dropped"].status == "passed"


def test_a_session_that_changed_nothing_leaves_a_draft(post, played):
    played(DRAFT, STEPS[-1:])
    assert "still a draft" in command("record").out
    assert post.with_data(post.data).tasks["t"].expect.draft


def test_a_session_with_no_calls_or_an_unknown_one_is_refused(played):
    played(DRAFT, [])
    assert "done nothing" in command("record").err
    assert "Unknown session" in command("record", "zz").err


@pytest.fixture
def standing(post, played):
    """Plays at the standing address, on a draft `t` and then on a written task `u`."""
    write(post.data / "tasks/t.yaml", DRAFT)
    write(post.data / "tasks/u.yaml", "user: {opening: Hi}\nexpect: {reply: {tell: [text: done]}}")

    def play(steps=STEPS, task="t"):
        with Store(STANDING, create=True) as store:
            sessions = Sessions(store, Catalog.choose([post], [task]))
            token = sessions.standing.serve("post")
            answers = [sessions.call(token, tool, arguments) for tool, arguments in steps]
            sessions.close()
            return store.standing("post"), answers[-1]

    return play


def test_record_prefers_the_standing_run_and_frees_its_address(standing, played):
    session, _ = standing()
    played(DRAFT)
    done = command("record")
    assert f"from session {session} of {STANDING}" in done.out and str(STANDING) in done.err
    done = command("grade", "--run", STANDING)
    assert "DRAFT" in done.out and "ERROR" not in done.out
    assert standing([STEPS[0], STEPS[-1]], "u")[0] != session


def test_a_recorded_draft_does_not_fail_the_next_grade(standing):
    standing()
    assert command("record").code == 0
    standing([STEPS[0], STEPS[-1]], "u")
    assert command("grade").code == 0


def test_a_recording_that_is_refused_keeps_the_session(standing):
    session, _ = standing(STEPS[:1])
    assert command("record").code == 2
    assert standing(STEPS[1:])[0] == session
    assert command("record").code == 0


def test_readers_name_their_run_and_lead_to_the_standing_one(standing, played):
    session, late = standing([*STEPS, STEPS[0]])
    assert "`twentyfold grade --run runs/standing`" in late.result
    played(DRAFT)
    done = command("grade", "--json")
    assert session not in [one["id"] for one in json.loads(done.out)["sessions"]]
    assert f"Reading {RUNS / 'one'}," in done.err and "standing address. To grade it, run" in done.err
    done = command("show", session[:8], "--json")
    assert (json.loads(done.out)["id"], f"Reading {STANDING}," in done.err) == (session, True)


def test_grade_all_exits_on_every_session_that_it_shows(standing):
    for steps, code in (([STEPS[0]], 1), ([STEPS[0], STEPS[-1]], 0)):
        standing(steps, "u")
        assert command("grade").code == code
    done = command("grade", "--all")
    assert (done.code, "1 passed, 1 failed" in done.out) == (1, True)
    assert command("grade", "--all", "--json").code == 0
