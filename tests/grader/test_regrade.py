import shutil

import pytest

from support.runs import run_sql
from twentyfold_core.plan import Plan
from twentyfold_core.verdict import Verdict

TASK = "library-late-return-1"


@pytest.fixture
def regrade(command, run, library, tmp_path):
    """Regrades against a copy of the domain in which the task's file has had each (old, new) replacement."""

    def regrade_edited(*edits, flags=("--json",)):
        today = shutil.copytree(library, tmp_path / f"today-{len(list(tmp_path.iterdir()))}")
        file = today / "tasks" / f"{TASK}.json"
        for old, new in edits:
            assert old in file.read_text()
            file.write_text(file.read_text().replace(old, new))
        return command("grade", "--regrade", "--run", run.folder, "--domain", today, *flags)

    return regrade_edited


def statuses(run):
    return [status for (status,) in run_sql(run.folder, "SELECT status FROM verdicts ORDER BY session, seq")]


NEW_FINE = ('"LN-626519", "amount": "1.05"', '"LN-626519", "amount": "2.00"')


def test_each_changed_verdict_is_listed_and_the_earlier_one_kept(play, regrade, run, report):
    was_right, now_right, _ = play("1.05"), play("2.00"), play("2.00")
    found = regrade(NEW_FINE).json
    changes = {change["id"]: (change["before"]["status"], change["after"]["status"]) for change in found["changed"]}
    assert (changes[was_right], changes[now_right]) == (("pass", "fail"), ("fail", "pass"))
    assert statuses(run) == ["pass", "fail", "fail", "pass", "fail", "pass"]
    after = report("--json").json
    assert (after["overall"]["passed"], len(after["tasks"][TASK]["versions"])) == (2, 1)


def test_regrading_again_changes_and_stores_nothing(play, regrade, run):
    session = play("1.05")
    assert regrade().code == 0
    said = regrade(NEW_FINE, flags=())
    assert (said.code, session in said.out) == (1, True)
    found = regrade(NEW_FINE).json
    assert (found["regraded"], found["changed"], len(statuses(run))) == (1, [], 2)


@pytest.mark.parametrize(
    ("edit", "reason"), [(("Timber", "Tinder"), "its starting rows"), (("hi, i'm", "hello, i'm"), "its user")]
)
def test_a_task_that_the_agent_would_see_differently_needs_a_rerun(play, regrade, run, edit, reason):
    play("1.05")
    found = regrade(edit, NEW_FINE).json
    assert found["needs_rerun"] == [{"task": TASK, "reason": reason, "sessions": 1}]
    assert (found["regraded"], statuses(run)) == (0, ["pass"])
    said = regrade(edit, flags=())
    assert (said.code, "needs a rerun" in said.out) == (1, True)


def test_an_older_graders_verdict_is_reached_again_on_the_task_as_it_was_played(play, regrade, run):
    session = run.store.session(play("1.05"))
    run.store.add_verdict(session.id, session.edition, Verdict(status="fail", grader=1), replace=True)
    found = regrade(("hi, i'm", "hello, i'm"), NEW_FINE).json
    assert (found["regraded"], len(found["needs_rerun"]), statuses(run)[-2:]) == (1, 1, ["fail", "pass"])


def test_the_plan_moves_on_to_the_edition_that_was_graded(play, regrade, run):
    edition = run.store.session(play("1.05")).edition
    run.store.set_plan(Plan(agent="x", trials=1, tasks={TASK: edition}))
    regrade(NEW_FINE)
    assert "2.00" in run.store.task_version(run.store.plan().tasks[TASK]).task.expect.stored()


def test_a_task_that_is_gone_keeps_its_verdicts(play, regrade, run, library):
    play("4.20", "library-late-return-2")
    (library / "tasks/library-late-return-2.json").unlink()
    assert (regrade().json["not_found"], statuses(run)) == (["library-late-return-2"], ["pass"])


def test_a_run_with_no_sessions_or_no_known_domain_is_bad_input(play, command, run):
    said = command("grade", "--regrade", "--run", run.folder)
    assert (said.code, "no graded session" in said.err) == (2, True)
    play("1.05")
    said = command("grade", "--regrade", "--run", run.folder)
    assert (said.code, "Name its folder with --domain" in said.err) == (2, True)
