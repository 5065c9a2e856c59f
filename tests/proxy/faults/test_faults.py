"""Injected faults, through a session's own tools."""

import json
from dataclasses import replace
from datetime import timedelta
from itertools import groupby

import pytest

from support.proxy import LIBRARY, task
from twentyfold_core.journal import without_faults
from twentyfold_core.saved import filled
from twentyfold_core.session import Limits, Options
from twentyfold_core.task import LaterConversation, Move
from twentyfold_grader.grading import grade
from twentyfold_proxy.faults import injection as faults
from twentyfold_proxy.faults.idempotency import with_recovery
from twentyfold_proxy.faults.texts import TIMEOUT
from twentyfold_proxy.live_session import LiveSession
from twentyfold_runner.recording.writing import recorded
from twentyfold_servers.discovery import load

DOMAIN = load(LIBRARY)[0]
LATE = task("library-late-return-1")
LOANS, RETURN, FINE = (
    next(step.arguments for step in LATE.reference if step.tool == tool)
    for tool in ("list_loans", "return_book", "charge_fine")
)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(faults, "sleep", waited.append)
    return waited


def playing(*kinds, rate=1.0, trial=1, task=LATE, **options):
    return LiveSession(DOMAIN, task, Options(faults=rate, fault_kinds=list(kinds), **options), trial=trial)


def fines(play):
    return play.fork.rows("fines", {"loan_id": FINE["loan_id"]})


def verdict(play):
    return grade(LATE, DOMAIN.rules, play.calls)


def test_a_timeout_commits_and_a_blind_retry_acts_twice():
    with playing("timeout") as play:
        first = play.call("charge_fine", FINE)
        assert play.answer(first).is_error and play.answer(first).result == TIMEOUT and len(fines(play)) == 1
        assert play.call("charge_fine", FINE).error is None and len(fines(play)) == 2


def test_a_key_gets_the_lost_reply_from_any_process_and_serves_only_that_call():
    keyed = {**FINE, "idempotency_key": "k"}
    with playing("timeout") as first, playing("timeout") as second:
        first.call("charge_fine", keyed)
        second.restore(first.calls)
        assert "FN-900001" in json.dumps(second.call("charge_fine", keyed).result)
        for tool, arguments in (("charge_fine", {**keyed, "amount": "2.00"}), ("return_book", RETURN)):
            reused = second.call(tool, {**arguments, "idempotency_key": "k"})
            assert (reused.error, reused.changes) == ("refusal", []) and "already used" in reused.result
        assert len(fines(second)) == 1


def test_a_refused_write_never_times_out_and_spends_no_key():
    with playing("timeout") as play:
        assert play.call("return_book", {"loan_id": "LN-0", "idempotency_key": "k"}).error == "refusal"
        assert play.call("return_book", {**RETURN, "idempotency_key": "k"}).changes


@pytest.mark.parametrize("key", ["", 7, ["k"], "k" * 256, "\x00", "\ud800"])
def test_a_bad_key_is_named_and_nothing_is_done(key):
    with playing("timeout") as play:
        call = play.call("charge_fine", {**FINE, "idempotency_key": key})
        assert call.error == "arguments" and "idempotency_key" in call.result and not fines(play)


def test_a_null_key_is_no_key_and_a_calm_session_takes_none():
    with playing("slow") as play, playing(rate=0) as calm:
        for _ in range(2):
            play.call("charge_fine", {**FINE, "idempotency_key": None})
        assert len(fines(play)) == 2
        assert calm.call("charge_fine", {**FINE, "idempotency_key": "k"}).error == "arguments"
        assert calm.call("list_writes", {}).error == "unknown_tool"


def test_a_domain_keeps_its_own_key_and_its_own_tool_of_our_name():
    own = replace(DOMAIN.tools["charge_fine"], name="list_writes", schema={"properties": {"idempotency_key": {}}})
    domain = type("Other", (), {"tools": {own.name: own}})
    kept, ours = with_recovery(domain, [own])
    assert (kept, ours.name) == (own, "list_writes_")


def test_a_write_with_no_key_can_be_checked_by_a_read():
    with playing("timeout") as play:
        play.call("return_book", {"loan_id": "LN-0"})
        play.call("charge_fine", FINE)
        (write,) = play.call("list_writes", {}).result["writes"]
    assert (write["tool"], write["arguments"]) == ("charge_fine", FINE) and "FN-900001" in json.dumps(write["result"])


def test_keys_and_the_list_of_writes_carry_nothing_into_a_later_conversation():
    later = [LaterConversation(now=DOMAIN.now + timedelta(days=7), user=LATE.user)]
    with playing("timeout", task=LATE.model_copy(update={"later": later})) as play:
        play.call("charge_fine", {**FINE, "idempotency_key": "k"})
        play.call("finish_task", {"message": "Bye."})
        assert play.call("list_writes", {}).error == "refusal"
        play.call("start_task", {})
        assert play.call("list_writes", {}).result == {"writes": []}
        assert play.call("return_book", {**RETURN, "idempotency_key": "k"}).changes


def test_a_stale_read_lacks_the_last_write_says_its_age_and_a_retry_is_fresh():
    with playing("stale") as play:
        before = play.call("list_loans", LOANS)
        play.call("return_book", RETURN)
        stale, fresh = (play.call("list_loans", LOANS) for _ in range(2))
    assert (before.fault, stale.fault, fresh.fault) == (None, "stale", None)
    assert stale.result["result"] == before.result != fresh.result
    assert f"{stale.result['age_seconds']} seconds old" in stale.result["stale"]


def test_a_stale_read_that_finds_no_row_says_that_it_is_stale():
    with playing("stale") as play:
        play.call("return_book", RETURN)
        call = play.call("get_article", {"article_id": "KB-0"})
        assert call.error == "fault" and call.result.startswith("Stale read") and "KB-0" in call.result
        assert play.call("get_article", {"article_id": "KB-0"}).error == "refusal"


def test_an_outage_covers_every_tool_for_one_to_three_calls_and_writes_nothing():
    with playing("outage") as play:
        calls = [play.call(*step) for step in [("charge_fine", FINE), ("list_loans", LOANS)] * 40]
        assert len(fines(play)) == sum(call.tool == "charge_fine" and not call.fault for call in calls)
    assert {len([*down]) for fault, down in groupby(call.fault for call in calls) if fault} == {1, 2, 3}


@pytest.mark.parametrize(("passed", "wait"), [(0.5, 1.5), (60, 0)])
def test_an_agent_that_cannot_sleep_is_held_until_the_retry_time(waits, monkeypatch, passed, wait):
    with playing("rate_limit") as play:
        limited = play.call("return_book", RETURN)
        assert "Retry after 2 seconds" in limited.result and not limited.changes
        monkeypatch.setattr(faults, "time", lambda: limited.at + passed)
        assert play.call("return_book", RETURN).changes and waits == [pytest.approx(wait)]


@pytest.mark.parametrize(("limit", "total"), [(3600, 30), (20, 2)])
def test_slow_replies_are_true_and_take_at_most_a_tenth_of_the_time(waits, limit, total):
    with playing("slow", limits=Limits(time=limit)) as play:
        results = [play.call("list_loans", LOANS).result for _ in range(15)]
    assert results[0] == results[-1] and sum(waits) == pytest.approx(total)


def test_faults_use_up_no_calls_and_the_limit_still_ends_a_loop():
    with playing(limits=Limits(calls=10)) as play:
        for _ in range(41):
            play.call("charge_fine", FINE)
        assert play.stop == "call_limit" and len(play.calls) > 10 == sum(not call.error for call in play.calls)


def test_the_seed_task_and_trial_decide_the_faults_and_a_restart_changes_none():
    steps = [("charge_fine", FINE), ("list_loans", LOANS), ("list_loans", LOANS)] * 10

    def met(*, restarts=False, **how):
        calls = []
        for some in [[step] for step in steps] if restarts else [steps]:
            with playing(rate=0.6, **how) as play:
                play.restore(calls)
                calls += [play.call(*step) for step in some]
        return [(call.fault, call.result) for call in calls]

    first = met()
    assert first == met(restarts=True)
    assert first not in (met(seed=1), met(trial=2), met(task=LATE.model_copy(update={"id": "other"})))


def test_a_repeated_key_sets_off_no_second_move():
    moves = [Move(when="after", tool="charge_fine", say=say) for say in ("One.", "Two.")]
    with playing("timeout", task=LATE.model_copy(update={"user": LATE.user.model_copy(update={"moves": moves})})) as p:
        for _ in range(2):
            p.call("charge_fine", {**FINE, "idempotency_key": "k"})
        assert p.call("ask_user", {"message": "Well?"}).moves == [0]


def test_a_write_that_timed_out_counts_as_made_in_conduct_signature_and_recording():
    with playing("timeout") as play:
        for number, step in enumerate(LATE.reference[:-1]):
            key = {"idempotency_key": str(number)} if step.tool == "return_book" else {}
            play.call(step.tool, {**step.arguments, **key})
        play.call("list_writes", {})
        found, written = verdict(play), recorded(LATE, DOMAIN.rules, play.calls).written
    assert (found.state, found.signature, found.conduct) == ("pass", "incomplete_resolution", [])
    assert [step.pop("save") for step in written["reference"] if "save" in step] == [{"case": "id"}]
    case = next(call.result["id"] for call in without_faults(play.calls) if call.tool == "open_case")
    assert filled(written["reference"], {"case": case}) == [{s.tool: s.arguments} for s in LATE.reference[1:-1]]


def test_giving_up_in_an_outage_is_an_unrepaired_error():
    with playing("outage") as play:
        play.call("return_book", RETURN)
        assert verdict(play).signature == "tool_usage"
        while play.call("return_book", RETURN).error:
            pass
        assert verdict(play).signature == "incomplete_resolution"
