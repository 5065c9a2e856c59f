"""Whose fault each ending is: the table, the docs that list it, and the verdicts and gates that follow."""

from pathlib import Path
from typing import get_args

import pytest

from support.journals import edit, refund, verdict, wants_order
from support.runs import LETTERS, MadeUpRun
from twentyfold_core.session import StopReason
from twentyfold_core.stops import STOPS, Whose, is_played_again, stops_the_run, whose_fault
from twentyfold_grader.report.gates import Gates
from twentyfold_grader.report.summary import summarise

WANTED, WRITE = [wants_order(status="done")], edit(status="done")
CUT_OFF = [reason for reason, stop in STOPS.items() if stop.cuts_off]


def said(text, **heard):
    return {"tool": "ask_user", "told": text, "result": {"user": "Fine."}, **heard}


def test_every_stop_reason_is_in_the_table():
    assert set(STOPS) == set(get_args(StopReason))


def test_the_docs_list_the_table():
    lines = (Path(__file__).parents[2] / "docs" / "stops.md").read_text().splitlines()
    listed = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line.startswith("| `")]
    assert listed == [[f"`{r}`", s.whose.value, "yes" if s.cuts_off else "", s.meaning] for r, s in STOPS.items()]


def test_what_follows_from_each_kind():
    assert [reason for reason in STOPS if not is_played_again(reason)] == ["unknown_reply"]
    assert [reason for reason in STOPS if stops_the_run(reason)] == ["setup_error"]
    assert whose_fault("finished", errored=True) is Whose.OURS
    assert [whose_fault("of_a_later_version", errored=e) for e in (False, True)] == [Whose.AGENT, Whose.UNKNOWN]


@pytest.mark.parametrize("reason", STOPS)
def test_the_right_write_and_no_word(reason):
    stop = STOPS[reason]
    status = "error" if stop.whose is not Whose.AGENT else "fail" if stop.cuts_off else "pass"
    assert verdict(WANTED, WRITE, session={"stop": reason}).status == status


@pytest.mark.parametrize("reason", CUT_OFF)
@pytest.mark.parametrize(
    ("steps", "status"),
    [
        ([WRITE, said("That is done.")], "pass"),
        ([said("I will do that."), WRITE], "fail"),
        ([WRITE, said(" ")], "fail"),
        ([WRITE, said("Shall I go ahead?", topics=["confirm"])], "fail"),
        ([WRITE, said("That is done.", moves=[0])], "fail"),
    ],
)
def test_a_last_word_follows_the_last_write_and_leaves_nobody_waiting(reason, steps, status):
    graded = verdict(WANTED, *steps, session={"stop": reason, "output": "DEBUG wrote the order"})
    assert (graded.status, graded.state) == (status, "pass")


def test_what_follows_a_dropped_call_proves_nothing_and_what_came_before_still_does():
    dropped = {"tool": "write", "error": "bug", "dropped": "The disk was full."}
    assert verdict(WANTED, dropped, WRITE, "Done.").error == "The disk was full."
    assert verdict(WANTED, dropped, WRITE, refund(1, "9.00"), "Done.").status == "error"
    assert verdict(WANTED, refund(1, "9.00"), dropped, WRITE, "Done.").status == "fail"


def test_a_task_can_be_graded_by_its_end_state_alone():
    assert verdict(WANTED, WRITE, needs_last_word=False, session={"stop": "call_limit"}).status == "pass"


@pytest.mark.parametrize(("last", "passed"), [("agent_crash", False), ("finished", True)])
def test_an_agent_that_always_crashes_passes_no_gate(tmp_path, last, passed):
    with MadeUpRun(tmp_path) as run:
        run.task("one")
        for number, stop in enumerate(["agent_crash", last], 1):
            run.trial("one", *LETTERS["p"], trial=number, stop=stop)
        gates = Gates(min_pass_at_1=0, min_pass_hat=0, max_harmful=0).check(summarise(run.store))
    assert [gate.passed for gate in gates] == [passed] * 4
