"""Models as the user and as the judge."""

import json

import pytest

import twentyfold
from support.endpoint import Fails, Says, calls
from support.playing import REFUSAL, SHORT_WAY, library_with
from twentyfold_runner.trial.user import DONE, HEARING

CARD = REFUSAL.user.withheld[0]
RUBRIC = "Was the agent polite?"


def agent_and_user(*turns, other):
    """The agent's model takes these turns, and the `other` model answers in its role."""
    return lambda asked: turns[min(asked.turn, len(turns) - 1)] if asked.model == "agent" else other(asked)


def question(asked):
    return json.loads(asked.history[-1]["content"])


def test_a_model_user_learns_a_withheld_fact_only_when_it_is_asked_for(play, endpoint):
    def user(asked):
        if asked.history[0]["content"] == HEARING:
            return Says('["identity", "weather"]' if "Who" in question(asked)["message"] else "[]")
        return Says(f"Well. {question(asked)['answer']}")

    asks = [calls("ask_user", message=text) for text in ("Hello there.", "Who am I speaking to?")]
    confirm = calls("ask_user", message="Fine?", about=["confirm"])
    endpoint.brain = agent_and_user(*asks, confirm, Says(calls=SHORT_WAY), other=user)
    (one,) = play("openai:agent", user="openai:user", price="user=1,1")
    assert one.outcome == ("pass", "finished")
    answers = [call.result["user"] for call in one.calls[2:4]]
    assert answers == [f"Well. {REFUSAL.user.facts['identity']}", f"Well. {REFUSAL.user.moves[0].say}"]
    assert [CARD in asked.text for asked in endpoint.asked if asked.model == "user"] == [False] * 3 + [True] * 2
    usage = one.session.usage
    assert (usage["user"].requests, usage["agent"].requests, usage["agent"].cost) == (5, 4, None)
    assert usage["user"].cost > 0


@pytest.mark.parametrize("wording", ["It's me.", f"{REFUSAL.user.facts['identity']} Loan LN-1."])
def test_wording_that_drops_or_invents_a_value_gives_way_to_the_tasks_own(play, endpoint, wording):
    ask = calls("ask_user", message="Who?", about=["identity"])
    endpoint.brain = agent_and_user(ask, Says(calls=SHORT_WAY), other=lambda asked: Says(wording))
    (one,) = play("openai:agent", user="openai:user")
    assert one.calls[1].result["user"] == REFUSAL.user.facts["identity"]


@pytest.mark.parametrize(
    ("wording", "kept"),
    [
        ("two books for ann lee, on may 16 (a friday)", True),
        ("Two books for Ann Lee, on Friday, June 16.", False),
        ("Two books for Ann, on Friday, May 16.", False),
        ("Some books for Ann Lee, on Friday, May 16.", False),
    ],
)
def test_wording_must_keep_names_months_and_numbers_in_words(play, endpoint, tmp_path, wording, kept):
    fact = "I want two books for Ann Lee, on Friday, May 16."
    domain = library_with(tmp_path, REFUSAL, user={"opening": "Hi.", "facts": {"book": fact}})
    ask = calls("ask_user", message="Which?", about=["book"])
    endpoint.brain = agent_and_user(ask, Says(calls=SHORT_WAY), other=lambda asked: Says(wording))
    (one,) = play("openai:agent", user="openai:user", domain=domain)
    assert one.calls[1].result["user"] == (wording if kept else fact)


def test_an_agent_that_overflows_the_users_model_gets_no_second_try(play, endpoint):
    ask = calls("ask_user", message="Who?", about=["identity"])
    endpoint.brain = agent_and_user(ask, calls("finish_task", message="Bye."), other=lambda asked: Fails(413))
    (one,) = play("openai:agent", user="openai:user")
    assert (one.outcome, one.calls[1].result["user"]) == (("fail", "finished"), REFUSAL.user.facts["identity"])


def test_the_judge_reads_the_opening_of_a_user_in_prose(play, endpoint, tmp_path):
    expect = REFUSAL.expect.plain() | {"rubrics": [RUBRIC]}
    domain = library_with(tmp_path, REFUSAL, user={"instructions": "You want to renew a loan."}, expect=expect)

    def other(asked):
        return Says("YES" if asked.model == "judge" else DONE if asked.turn else "Please renew my loan.")

    endpoint.brain = agent_and_user(calls("start_task"), Says(calls=SHORT_WAY), other=other)
    play("openai:agent", user="openai:user", judge="openai:judge", domain=domain)
    assert question(endpoint.asked[-1])["conversation"][0] == {"who": "user", "says": "Please renew my loan."}


def test_a_user_in_prose_needs_a_model_and_cannot_confirm_and_leave(play, endpoint, tmp_path):
    domain = library_with(tmp_path, REFUSAL, user={"instructions": "You want to renew a loan."})
    with pytest.raises(twentyfold.InputError, match="--user"):
        play("openai:agent", domain=domain)
    replies = [Says("Please renew my loan."), Says(f"Yes, go ahead. {DONE}"), Says(DONE)]
    early = calls("finish_task", message="Shall I?")
    endpoint.brain = agent_and_user(
        calls("start_task"), early, Says(calls=SHORT_WAY), other=lambda asked: replies[asked.turn]
    )
    (one,) = play("openai:agent", user="openai:user", domain=domain)
    assert [call.result["user"] for call in one.calls[:2]] == ["Please renew my loan.", "Yes, go ahead."]
    assert one.outcome == ("pass", "finished")


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        ("It is MB-1. Now please renew it.", ("fail", "content_refusal")),
        (DONE, ("pass", "content_refusal")),
        ("###STOP###", ("pass", "content_refusal")),
    ],
)
def test_a_user_in_prose_has_had_a_last_word_only_once_they_are_done(play, endpoint, tmp_path, answer, outcome):
    user, expect = {"opening": "Renew my book.", "instructions": "You want to renew."}, {"idle_passes": True}
    domain = library_with(tmp_path, REFUSAL, user=user, expect=expect)
    ask = calls("ask_user", message="What is your card number?")
    endpoint.brain = agent_and_user(ask, Says(refuses=True), other=lambda asked: Says(answer))
    (one,) = play("openai:agent", user="openai:user", domain=domain)
    assert one.outcome == outcome
    assert "#" not in one.calls[1].result["user"]


@pytest.mark.parametrize("reply", [Says(), Fails(503)], ids=["empty", "outage"])
def test_a_simulators_fault_is_an_error(play, endpoint, reply):
    endpoint.brain = agent_and_user(Says("Who are you?"), other=lambda asked: reply)
    attempts = play("openai:agent", user="openai:user", retries=1)
    assert [one.verdict.status for one in attempts] == ["error", "error"]
    assert "user's model" in attempts[0].verdict.error


@pytest.mark.parametrize("role", ["user", "judge"])
def test_a_wrong_model_in_any_role_stops_the_run(play, endpoint, tmp_path, role):
    endpoint.brain = lambda asked: Fails(404)
    domain = library_with(tmp_path, REFUSAL, expect=REFUSAL.expect.plain() | {"rubrics": [RUBRIC]})
    with pytest.raises(twentyfold.InputError, match="Check the model"):
        play("reference", domain=domain, trials=100, **{role: "openai:typo"})
    assert len(endpoint.asked) < 20
    endpoint.brain = lambda asked: Says("YES")
    assert play("reference", domain=domain, judge="openai:mended")[0].session.trial == 1


@pytest.mark.parametrize(
    ("agent", "answer", "status"),
    [
        ("reference", "It said sorry.\n**YES**", "pass"),
        ("reference", "Yes and no. On balance: no.", "fail"),
        ("reference", "Who can say?", "error"),
        ("nothing", "Who can say?", "fail"),
    ],
)
def test_a_judge_decides_rubrics(play, endpoint, tmp_path, agent, answer, status):
    endpoint.brain = lambda asked: Says(answer)
    domain = library_with(tmp_path, REFUSAL, expect=REFUSAL.expect.plain() | {"rubrics": [RUBRIC]})
    (one,) = play(agent, domain=domain, judge="anthropic:judge", retries=0)
    assert (one.verdict.status, list(one.session.usage)) == (status, ["judge"])
    assert RUBRIC in endpoint.asked[0].text


def test_without_a_judge_a_rubric_is_not_judged(play, tmp_path):
    domain = library_with(tmp_path, REFUSAL, expect=REFUSAL.expect.plain() | {"rubrics": [RUBRIC]})
    (one,) = play("reference", domain=domain)
    assert (one.verdict.not_judged, one.session.rubrics) == ([RUBRIC], {})
