import json
import socket
import time

import pytest

import twentyfold
from support.endpoint import CACHED_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS, Fails, Says, calls, solving
from support.playing import LATE, LIBRARY, REFUSAL, SHORT_WAY, TASKS, played
from twentyfold_runner.providers.prices import Tokens, list_price

APIS = {"openai:m": "chat", "openai-responses:m": "responses", "anthropic:m": "messages"}
WRONG_FINE = ("charge_fine", {"loan_id": "LN-626519", "amount": "9.00"})


def in_turn(*answers):
    return lambda asked: answers[min(asked.turn, len(answers) - 1)]


@pytest.mark.parametrize("agent", APIS)
def test_each_api_solves_every_task(play, endpoint, agent):
    endpoint.brain = solving(TASKS.values())
    assert [one.outcome for one in play(agent, task=())] == [("pass", "finished")] * len(TASKS)
    assert {asked.api for asked in endpoint.asked} == {APIS[agent]}


@pytest.mark.parametrize("agent", APIS)
def test_parallel_calls_and_reasoning_go_back_and_usage_is_kept(play, endpoint, agent):
    endpoint.brain = in_turn(Says(calls=SHORT_WAY[:2], thinks="private thoughts"), Says(calls=SHORT_WAY[2:]))
    (one,) = play(agent, price="m=10,100,1", model_options={"temperature": 0})
    assert one.outcome == ("pass", "finished")
    last = endpoint.asked[-1]
    assert [last.text.count(part) for part in ("private thoughts", "call_0_0", "call_0_1")] == [1, 2, 2]
    assert last.body["temperature"] == 0
    assert ("cache_control" in last.body["tools"][-1]) == (agent == "anthropic:m")
    used = one.session.usage["agent"]
    assert (used.input_tokens, used.cached_tokens) == (2 * INPUT_TOKENS, 2 * CACHED_TOKENS)
    assert used.cost == pytest.approx(2 * (600 * 10 + CACHED_TOKENS + OUTPUT_TOKENS * 100) / 1e6)


def test_a_list_price_is_known_only_at_its_provider():
    tokens = Tokens(input=1000, output=1000)
    assert list_price("gpt-4o", "https://api.openai.com/v1", tokens) > 0
    assert list_price("gpt-4o", "http://127.0.0.1:8000/v1", tokens) is None


def test_plain_text_is_a_reply_and_no_unheard_question_ends_the_chat(play, endpoint):
    texts = ["What is your email?", "<think>Hm.</think>Which book?", "And the weather?", "Who won?", "Goodbye."]
    endpoint.brain = in_turn(*map(Says, texts))
    (one,) = play("openai:m")
    assert [call.tool for call in one.calls] == ["start_task", *["ask_user"] * 4, "finish_task"]
    assert one.calls[2].told == "Which book?"
    assert one.session.usage["agent"].cost is None


def test_a_go_ahead_is_never_the_end(play, endpoint):
    ask = Says("Shall I go ahead?")
    endpoint.brain = in_turn(ask, ask, calls(*SHORT_WAY[0]), ask, Says("Doing it now."), Says(calls=SHORT_WAY[1:]))
    assert [one.outcome for one in play("openai:m")] == [("pass", "finished")]


MISTAKES = {
    "invented tool": (calls("refund_everything"), "call_limit"),
    "nameless tool": (calls("a b\n\u00e9/" * 40), "call_limit"),
    "broken arguments": (calls("list_loans", '{"member_id": '), "call_limit"),
    "lone surrogate": (calls("list_loans", '{"member_id": "\\ud800", "n": 1e999}'), "call_limit"),
    "huge arguments": (calls("list_loans", member_id="x" * 5_000_000), "call_limit"),
    "silence": (Says(), "empty_reply"),
    "refusal": (Says(refuses=True), "content_refusal"),
    "overflow": (Fails(400, {"code": "context_length_exceeded", "message": "Too long."}), "context_overflow"),
    "local parser": (Fails(500, {"message": "Failed to parse input at pos 3"}), "broken_output"),
}


def test_the_models_own_mistakes_are_graded(play, endpoint):
    waiting = list(MISTAKES.values())
    current = []

    def brain(asked):
        if asked.turn == 0:
            current[:] = waiting.pop(0)
            return calls("start_task")
        return current[0]

    endpoint.brain = brain
    outcomes = [one.outcome for one in play("openai:m", trials=len(MISTAKES), concurrency=1, call_limit=5)]
    assert outcomes == [("fail", stop) for _, stop in MISTAKES.values()]


def test_an_outage_is_retried_on_a_fresh_fork_and_never_scored(play, endpoint, folder):
    endpoint.brain = in_turn(calls(*SHORT_WAY[0]), Fails(503))
    attempts = play("openai:m", retries=1)
    assert [(one.session.attempt, one.verdict.status) for one in attempts] == [(1, "error"), (2, "error")]
    assert "503" in attempts[0].verdict.error
    endpoint.brain = in_turn(Says(calls=SHORT_WAY))
    assert [one.verdict.status for one in play("openai:m")] == ["error", "error", "pass"]


def test_an_outage_does_not_launder_an_irreversible_mistake(play, endpoint):
    endpoint.brain = in_turn(calls(*WRONG_FINE), Fails(503))
    (one,) = play("openai:m", task=LATE.id)
    assert (one.verdict.status, one.verdict.harmful) == ("fail", True)


@pytest.mark.parametrize("agent", ["openai:m", "anthropic:m"])
def test_retry_after_is_honoured(play, endpoint, agent):
    times = []

    def brain(asked):
        times.append(time.monotonic())
        return Fails(429, headers={"retry-after": "1"}) if len(times) == 1 else Says(calls=SHORT_WAY)

    endpoint.brain = brain
    assert [one.outcome for one in play(agent)] == [("pass", "finished")]
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize(("status", "advice"), [(401, "Check the key"), (404, "Check the model")])
def test_a_wrong_key_or_model_stops_the_run_and_the_key_is_not_kept(play, endpoint, folder, status, advice):
    endpoint.brain = lambda asked: Fails(status, {"message": f"Bad: {asked.headers['authorization']}"})
    with pytest.raises(twentyfold.InputError, match=advice) as raised:
        play("openai:m", trials=200, concurrency=4)
    assert len(endpoint.asked) <= 4
    assert {one.verdict.status for one in played(folder)} == {"error"}
    stored = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert b"test-key" not in stored + str(raised.value).encode()
    endpoint.brain = in_turn(Says(calls=SHORT_WAY))
    assert "pass" in [one.verdict.status for one in play("openai:mended")]


def test_a_server_that_is_down_stops_the_run(play, endpoint, monkeypatch):
    monkeypatch.setattr("twentyfold_runner.providers.openai.RETRIES", 0)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(twentyfold.InputError, match="Cannot reach"):
            play("openai:m", base_url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1")


def test_a_budget_stops_the_run_and_counts_what_was_spent_before(play, endpoint):
    endpoint.brain = in_turn(Says(calls=SHORT_WAY))
    a_dollar_a_trial = {"price": f"m={1e6 / INPUT_TOKENS},0", "trials": 9, "concurrency": 1}
    assert len(play("openai:m", budget=2.5, **a_dollar_a_trial)) == 3
    assert len(play("openai:m", budget=4, **a_dollar_a_trial)) == 4


@pytest.mark.parametrize(("budget", "played"), [(0.5, 1), (4.5, 5)])
def test_a_budget_holds_to_within_a_trial_at_any_concurrency(command, endpoint, tmp_path, budget, played):
    endpoint.brain = in_turn(Says(calls=SHORT_WAY))
    model = "--agent", "openai:m", "--price", f"m={1e6 / INPUT_TOKENS},0", "--budget", budget
    trials = "--domain", LIBRARY, "--task", REFUSAL.id, "--trials", 8, "--concurrency", 8
    done = command("run", *model, *trials, "--run", tmp_path / "run")
    assert f"spent ${played}.00, which is over the budget of ${budget}." in done.err


def test_the_model_is_shown_no_answers(play, endpoint):
    endpoint.brain = in_turn(calls("start_task"), Says(refuses=True))
    play("openai:m", task=LATE.id)
    sent = json.dumps(endpoint.asked[-1].body)
    assert LATE.user.opening in sent
    assert not [secret for secret in (LATE.id, "1.05", *LATE.user.withheld) if secret in sent]
