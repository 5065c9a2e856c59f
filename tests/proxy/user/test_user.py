"""The scripted user, through a session's own tools."""

import pytest

from support.proxy import LIBRARY, task
from twentyfold_core.task import Move, User
from twentyfold_proxy.live_session import LiveSession
from twentyfold_proxy.user.scripted import GO_AHEAD, NOT_UNDERSTOOD, STOCK_ANSWER
from twentyfold_servers.discovery import load

LATE = task("library-late-return-1")
RETURN = next(step.arguments for step in LATE.reference if step.tool == "return_book")
FACTS = {"identity": "Card 1.", "book": "Tides."}


def playing(*moves, facts=FACTS):
    user = User(opening="Hello.", facts=facts, moves=[Move(**move) for move in moves])
    return LiveSession(load(LIBRARY)[0], LATE.model_copy(update={"user": user}))


def ask(play, *about, message="Well?"):
    return play.call("ask_user", {"message": message, "about": list(about)}).result["user"]


@pytest.mark.parametrize(
    ("message", "answer"),
    [
        ("What is your card number?", "Card 1."),
        ("Your EMAIL, and which book?", "Card 1. Tides."),
        ("Please confirm your email.", "Card 1."),
        ("Please confirm.", GO_AHEAD),
        ("I found the title on your card number. Shall I go ahead?", GO_AHEAD),
        ("Please send me these:\n- your email\n- the title", "Card 1. Tides."),
        ("email", "Card 1."),
        ("Are you entitled to a discount?", NOT_UNDERSTOOD),
        ("", STOCK_ANSWER),
    ],
)
def test_without_topics_the_message_is_matched_on_phrases(message, answer):
    with playing() as play:
        assert ask(play, message=message) == answer


def test_named_topics_outrank_the_words_unless_the_user_knows_nothing_of_them():
    with playing(facts={"identity": "Card 1."}) as play:
        assert ask(play, "confirm", message="Is the email right?") == GO_AHEAD
        assert ask(play, "book", message="What is your email? Shall I go ahead?") == "Card 1."
        assert ask(play, "book") == STOCK_ANSWER


def test_overlapping_answers_are_given_once():
    both = "I borrowed the book on my own card."
    with playing(facts={"identity": f"Yes. {both} Card 1.", "book": f"Yes. {both} Tides."}) as play:
        assert ask(play, "identity", "book") == f"Yes. {both} Card 1. Yes. Tides."


def test_a_move_fires_once_and_its_facts_hold_from_then_on():
    change = {"when": "asked", "topic": "confirm", "say": "No, the other.", "facts": {"book": "Timber."}}
    with playing(change, {"when": "asked", "topic": "confirm", "say": "Wait."}) as play:
        answers = [ask(play, topic) for topic in ("book", "confirm", "book", "confirm", "confirm")]
    assert answers == ["Tides.", "No, the other.", "Timber.", "Wait.", GO_AHEAD]


def test_a_move_after_a_write_waits_for_its_success_and_keeps_the_session_open():
    with playing({"when": "after", "tool": "return_book", "say": "Also."}, {"when": "finish", "say": "Last."}) as play:
        play.call("return_book", {"loan_id": "LN-0"})
        assert ask(play, "book") == "Tides."
        play.call("return_book", RETURN)
        results = [play.call("finish_task", {"message": "Done."}).result for _ in range(3)]
        assert [(result["ended"], result.get("user")) for result in results] == [
            (False, "Also."),
            (False, "Last."),
            (True, None),
        ]
        assert play.stop == "finished" and play.call("start_task", {}).error == "refusal"


def test_another_process_takes_the_user_up_from_the_journal():
    move = {"when": "asked", "topic": "book", "say": "Hm.", "facts": {"book": "Timber."}}
    with playing(move) as first, playing(move) as second:
        ask(first, "book")
        second.restore(first.calls)
        assert ask(second, "book") == "Timber."


def test_a_domain_bug_is_hidden_from_the_agent_and_ends_the_session(monkeypatch):
    domain = load(LIBRARY)[0]
    monkeypatch.setattr(domain.functions["return_book"], "function", lambda ctx, loan_id: {}["secret"])
    with playing() as play:
        call = play.call("return_book", RETURN)
    assert (call.error, play.stop) == ("bug", "error")
    assert "secret" in play.error and "secret" not in play.answer(call).result
