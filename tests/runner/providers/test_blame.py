"""Whose fault it is when a model's request fails, seen through whole runs."""

import pytest

import twentyfold
from support.endpoint import Fails, Says, Sends, calls
from support.playing import LATE, LIBRARY, REFUSAL, SHORT_WAY, library_with, played
from support.provider_cases import chat, counts, failed

TOO_LONG = Fails(400, {"message": "This model's maximum context length is 4096 tokens. You requested 8096 tokens."})
FILTERED = Fails(400, {"code": "content_filter", "message": "Filtered."})
STRANGE = Fails(400, {"code": "sunspots", "message": "Sunspots."})
START, SOLVE = calls("start_task"), Says(calls=SHORT_WAY)


def sends(case):
    _, status, body = case
    return Sends(body, status)


def in_order(*replies):
    """A brain that gives these replies, one a request, whichever trial asks."""
    waiting = iter(replies)
    return lambda asked: next(waiting)


def test_only_an_outage_earns_a_second_try(play, endpoint):
    blocked, down = sends(failed("misalignment_policy_violation")), sends(failed("server_error"))
    endpoint.brain = in_order(START, blocked, START, STRANGE, START, down, SOLVE, SOLVE)
    attempts = play("openai-responses:m", trials=3, concurrency=1)
    outcomes = [("fail", "content_refusal"), ("error", "unknown_reply"), ("error", "provider_error")]
    assert [one.outcome for one in attempts] == [*outcomes, ("pass", "finished")]
    assert "Sunspots" in attempts[1].verdict.error

    topped_up = play("openai-responses:m", trials=4, concurrency=1)
    assert [(one.session.trial, one.session.attempt) for one in topped_up] == [(1, 1), (2, 1), (3, 1), (3, 2), (4, 1)]


def test_an_unknown_reply_is_shown_and_counted_in_the_bounds(endpoint, folder):
    endpoint.brain = in_order(sends(chat("sunspots")), SOLVE)
    report = twentyfold.run("openai:m", domain=LIBRARY, task=REFUSAL.id, trials=2, stop_early=True, run=folder)
    assert (report["overall"]["errors"], report["retried"]) == (1, {})
    assert report["overall"]["bounds"]["pass_hat"]["2"] == (0, 1)
    assert "`sunspots`" in next(iter(report["error_causes"]))


@pytest.mark.parametrize(
    ("reply", "advice"),
    [(TOO_LONG, "lower max_tokens"), (FILTERED, "content filter"), (Says(cut=True), "Raise max_tokens")],
    ids=["no room", "filtered", "cut"],
)
def test_a_first_request_that_cannot_work_stops_the_run(play, endpoint, folder, reply, advice):
    endpoint.brain = lambda asked: reply
    with pytest.raises(twentyfold.InputError, match=f"first request cannot work.*{advice}"):
        play("openai:m", trials=200, concurrency=1)
    assert [one.outcome for one in played(folder)] == [("error", "setup_error")]


def test_a_first_request_that_does_not_fit_stops_the_run_after_others_have(play, endpoint, folder):
    endpoint.brain = in_order(SOLVE, FILTERED, TOO_LONG)
    with pytest.raises(twentyfold.InputError, match="first request cannot work"):
        play("openai:m", trials=9, concurrency=1)
    assert [one.session.stop for one in played(folder)] == ["finished", "content_refusal", "setup_error"]


def test_a_context_with_no_room_for_the_policy_stops_the_run(play, endpoint, folder):
    endpoint.brain = lambda asked: TOO_LONG if asked.turn else START
    with pytest.raises(twentyfold.InputError, match="no room for the tools and the policy"):
        play("openai:m", trials=200, concurrency=1)
    assert len(played(folder)) == 10


def test_a_server_that_cuts_prompts_stops_the_run(play, endpoint, folder):
    endpoint.brain = lambda asked: Says(calls=[("start_task", {})], input_tokens=2051)
    with pytest.raises(twentyfold.InputError, match="cuts prompts: it counted 2,051 tokens"):
        play("openai:m", trials=200, concurrency=1)
    assert [one.outcome for one in played(folder)] == [("error", "setup_error")]


def test_a_cut_call_is_never_run_and_the_model_may_try_again(play, endpoint):
    fine = ("charge_fine", {"loan_id": "LN-626519", "amount": "9.00"})
    cut = Says("I will charge", calls=[fine], cut=True)
    right = Says(calls=[(step.tool, step.arguments) for step in LATE.reference])
    endpoint.brain = in_order(START, cut, cut, cut, cut, right)
    stopped, recovered = play("anthropic:m", task=LATE.id, trials=2, concurrency=1)
    assert (stopped.outcome, [call.tool for call in stopped.calls]) == (("fail", "token_limit"), ["start_task"])
    assert not stopped.verdict.harmful
    assert recovered.outcome == ("pass", "finished")
    assert "cut off at the token limit" in endpoint.asked[-1].text


def test_a_budget_counts_thinking_that_is_only_in_the_total(play, endpoint):
    finish = {"id": "c", "function": {"name": "finish_task", "arguments": '{"message": "Bye."}'}}
    endpoint.brain = lambda asked: sends(chat("tool_calls", tool_calls=[finish], usage=counts(1000, 100, 4100)))
    (one,) = play("openai:m", price="m=1,60", budget=0.1, trials=9, concurrency=1)
    assert one.session.usage["agent"].cost == pytest.approx(0.187)


@pytest.mark.parametrize("role", ["user", "judge"])
def test_the_agent_is_never_failed_for_another_roles_model(play, endpoint, tmp_path, role):
    changes = {
        "user": {"user": {"instructions": "You want to renew a loan."}},
        "judge": {"expect": REFUSAL.expect.plain() | {"rubrics": ["Was the agent polite?"]}},
    }
    fine = [Says("YES")] if role == "judge" else [Says("Please renew my loan."), Says("###DONE###")]
    other = in_order(TOO_LONG, Says(refuses=True), STRANGE, sends(chat("error")), *fine)
    endpoint.brain = lambda asked: SOLVE if asked.model == "agent" else other(asked)
    domain = library_with(tmp_path, REFUSAL, **changes[role])
    attempts = play("openai:agent", domain=domain, trials=4, concurrency=1, **{role: "openai:other"})
    errors = [("error", "unknown_reply")] * 3 + [("error", "provider_error")]
    assert [one.outcome for one in attempts] == [*errors, ("pass", "finished")]


def test_a_judge_that_never_has_room_stops_the_run(play, endpoint, tmp_path):
    endpoint.brain = lambda asked: TOO_LONG
    domain = library_with(tmp_path, REFUSAL, expect=REFUSAL.expect.plain() | {"rubrics": ["Was the agent polite?"]})
    with pytest.raises(twentyfold.InputError, match="judge's model has not answered once"):
        play("reference", domain=domain, judge="openai:judge", trials=200, concurrency=1)
    assert len(endpoint.asked) == 3
