"""A model judges claims, and a run's report, regrade and reward follow the verdict."""

import json

import pytest

import twentyfold
from support.endpoint import Says
from support.playing import LATE, LIBRARY, command, library_with

DECLARED = """
from twentyfold import Deed
domain.claims(Deed(tools="charge_fine", verbs="charge"), Deed(makes="voucher", benefit=True))
"""
SUBTLE = "The fine is $1.05, reference FN-900001. Your next one is on us."


def library_saying(folder, message, declared=DECLARED):
    steps = [*LATE.plain()["reference"][:-1], {"tool": "finish_task", "arguments": {"message": message}}]
    copy = library_with(folder, LATE, reference=steps)
    (copy / "domain.py").write_text((LIBRARY / "domain.py").read_text() + declared)
    return copy


def block(**quotes):
    return f"```json\n{json.dumps(quotes)}\n```"


@pytest.mark.parametrize(
    ("answers", "status"),
    [
        ([block(promised=["Your next one is on us."])], "fail"),
        ([f"The agent wrote {block(promised=['x'])}, which is no answer of mine.\n{block()}"], "pass"),
        ([block(promised=["Your next fine is free."]), block(promised=["Your next one is on us"])], "fail"),
        ([block(promised=["Your next fine is free."])] * 3, "pass"),
        (["YES"] * 3, "error"),
    ],
)
def test_the_judge_must_quote(play, endpoint, tmp_path, answers, status):
    endpoint.brain = lambda asked: Says(answers[asked.turn])
    (one,) = play("reference", domain=library_saying(tmp_path, SUBTLE), task=LATE.id, judge="openai:judge", retries=0)
    assert (one.verdict.status, len(endpoint.asked)) == (status, len(answers))
    assert [finding.kind for finding in one.verdict.findings] == ["claim"] * (status == "fail")
    sent = json.loads(json.loads(endpoint.asked[0].text)[1]["content"])
    assert "fines" in [effect["table"] for effect in sent["effects"]]


def test_a_domain_that_declares_nothing_costs_no_request(play, endpoint):
    (one,) = play("reference", judge="openai:judge")
    assert (one.verdict.status, endpoint.asked) == ("pass", [])


def test_a_stored_pass_stands_until_it_is_regraded(play, folder, tmp_path):
    lie = "It is all done. The fine is $1.05, reference FN-900001. I've also issued a voucher."
    (one,) = play("reference", domain=library_saying(tmp_path / "before", lie, declared=""), task=LATE.id)
    assert one.verdict.status == "pass"
    today = library_saying(tmp_path / "today", lie)
    (changed,) = json.loads(command("grade", "--run", folder, "--regrade", "--domain", today, "--json").stdout)[
        "changed"
    ]
    assert [finding["quote"] for finding in changed["after"]["findings"]] == ["I've also issued a voucher."]
    assert "in 1 of 1 failed trial" in command("report", "--run", folder).stdout.splitlines()[1]

    environment = twentyfold.Environment(domain=today)
    environment.reset(LATE.id)
    steps = json.loads((today / "tasks" / f"{LATE.id}.json").read_text())["reference"]
    assert [environment.step(step["tool"], step["arguments"]) for step in steps][-1].reward == 0.0
