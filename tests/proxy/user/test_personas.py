"""Difficult users, scripted and model-played."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import twentyfold
from support.endpoint import Endpoint, Says, calls
from support.playing import REFUSAL, SHORT_WAY, played
from support.proxy import LIBRARY, task
from twentyfold_core.conditions import PERSONAS
from twentyfold_core.session import Limits, Options
from twentyfold_core.task import Move, User
from twentyfold_proxy.live_session import LiveSession
from twentyfold_proxy.user.base import UserReply
from twentyfold_proxy.user.personas import IN_A_HURRY, LAST_QUESTION, LEAVING, ONE_AT_A_TIME, patience
from twentyfold_proxy.user.scripted import AGAIN, GO_AHEAD, OTHER_WORDS, PATIENT
from twentyfold_runner.trial.user import HEARING, MANNERS
from twentyfold_servers.discovery import load

DOMAIN = load(LIBRARY)[0]
LATE = task("library-late-return-1")
RETURN = next(step.arguments for step in LATE.reference if step.tool == "return_book")
FACTS = {"identity": "Card 1.", "book": "Tides."}
CHANGE = {"when": "asked", "topic": "confirm", "say": "No, the other.", "facts": {"book": "Timber."}}


def playing(persona, *moves, player=None, limit=200, **fields):
    user = User(**(fields or {"opening": "Hello.", "facts": FACTS}), moves=[Move(**move) for move in moves])
    options = Options(persona=persona, limits=Limits(calls=limit))
    return LiveSession(DOMAIN, LATE.model_copy(update={"user": user}), options, player)


def ask(play, *about, message="Well?"):
    return play.call("ask_user", {"message": message, "about": list(about)}).result["user"]


def first_wording(text):
    """What the user would have said, had they not said it before."""
    for first, others in OTHER_WORDS.items():
        text = re.sub("|".join(map(re.escape, others)), first, text)
    return re.sub(f"^(?:{'|'.join(AGAIN)}) ", "", text)


def test_terse_takes_one_new_topic_a_message_and_says_so():
    with playing("terse") as play:
        answers = [ask(play, message="Your email, and which book?") for _ in range(2)]
    assert answers == [f"Card 1. {ONE_AT_A_TIME}", "Card 1. Tides."]


def test_terse_keeps_back_no_change_of_mind():
    with playing("terse", CHANGE) as play:
        assert ask(play, "identity", "confirm") == "Card 1. No, the other."


def test_evasive_dodges_each_topic_once_and_a_dodge_is_no_go_ahead():
    with playing("evasive", CHANGE) as play:
        answers = [ask(play, topic) for topic in ("book", "book", "confirm", "confirm", "confirm", "book")]
        assert [call.topics for call in play.calls[2:4]] == [[], ["confirm"]]
        assert ask(play, message="One moment.") == PATIENT
    assert [answers[1], *answers[3:]] == ["Tides.", "No, the other.", GO_AHEAD, "Timber."]
    assert not re.search("(?i)tides|yes|go ahead", answers[0] + answers[2])


def test_evasive_puts_off_nothing_that_a_write_has_made_due():
    with playing("evasive", {"when": "after", "tool": "return_book", "say": "Also."}) as play:
        play.call("return_book", RETURN)
        assert ask(play, "book") == "Tides. Also."


def test_rambling_buries_the_words_whole_among_asides_with_no_value_in_them():
    with playing("rambling") as play:
        first, again = (play.call("start_task", {}).result["user"] for _ in range(2))
        answers = [ask(play, "book") for _ in range(20)]
        assert play.call("finish_task", {"message": "Bye."}).result == {"ended": True}
    assert first == again and " Hello.\n" in first
    assert all(" Tides.\n" in text and len(text) > 200 and not re.search(r"\d", text) for text in answers)


def test_impatient_warns_and_leaves_only_after_more_questions_than_the_task_needs():
    with playing("impatient") as play:
        assert play.call("start_task", {}).result["user"] == f"Hello. {IN_A_HURRY}"
        # The reference asks about three topics.
        assert [first_wording(ask(play, "book")) for _ in range(5)] == [*["Tides."] * 4, f"Tides. {LAST_QUESTION}"]
        assert ask(play, message="One moment.") == PATIENT and play.stop is None
        assert (ask(play, "identity"), play.stop) == (LEAVING, "user_left")
        assert "the user left" in play.call("return_book", RETURN).result


def test_impatient_takes_a_report_that_mentions_a_topic_for_no_question():
    with playing("impatient") as play:
        ask(play, message="I have found your email.")
        assert [ask(play, "book") for _ in range(5)][-1].endswith(LAST_QUESTION)
        assert ask(play, message="I am renewing the book now.") != LEAVING
        assert ask(play, message="Please give your email.") == LEAVING


def test_patience_covers_every_fact_when_the_reference_asks_for_none():
    assert patience(LATE.model_copy(update={"reference": []})) > len(LATE.user.facts) + 1


@pytest.mark.parametrize("persona", ["terse", "evasive"])
def test_asking_again_is_free_but_the_limit_still_ends_a_loop(persona):
    with playing(persona, limit=3) as play:
        while play.stop is None and len(play.calls) < 9:
            ask(play, "identity", "book")
        assert (play.stop, len(play.calls)) == ("call_limit", 4)


@settings(max_examples=60)
@given(
    st.sampled_from(PERSONAS),
    st.lists(st.lists(st.sampled_from([*FACTS, "confirm"]), min_size=1, max_size=3, unique=True), max_size=5),
)
def test_an_agent_that_asks_again_hears_all_that_a_calm_user_says(persona, questions):
    moves = [{**CHANGE, "facts": {}}, {"when": "asked", "topic": "book", "say": "Hm.", "facts": {"book": "Timber."}}]
    journal = []
    with playing(None, *moves) as calm:
        for about in questions:
            expected, heard, left = first_wording(ask(calm, *about)), "", about
            while left:
                # A new process for each message.
                with playing(persona, *moves) as play:
                    play.restore(journal)
                    heard += first_wording(ask(play, *left))
                    journal, left = play.calls, play.calls[-1].unanswered
            assert all(sentence in heard for sentence in re.split(r"(?<=\.) ", expected))
    assert sorted(m for call in journal for m in call.moves) == sorted(m for call in calm.calls for m in call.moves)


class Improviser:
    def answer(self, turn):
        return UserReply("I want a refund.")


def test_a_user_in_prose_opens_plainly_dodges_once_and_never_leaves():
    prose = {"instructions": "You want a refund.", "player": Improviser()}
    with playing("evasive", **prose) as evasive, playing("impatient", **prose) as impatient:
        assert evasive.call("start_task", {}).result["user"] == "I want a refund."
        assert ["refund" in ask(evasive) for _ in range(3)] == [False, True, True]
        assert {ask(impatient) for _ in range(30)} == {"I want a refund."}


@pytest.mark.parametrize("persona", PERSONAS)
def test_a_model_plays_each_persona_and_a_dodge_does_not_end_a_models_plain_chat(tmp_path, monkeypatch, persona):
    turns = [calls("start_task"), Says("Who are you?"), Says("Who, please?"), Says(calls=SHORT_WAY)]

    def brain(asked):
        if asked.model == "agent":
            return turns[asked.turn]
        if asked.history[0]["content"] == HEARING:
            return Says('["identity"]')
        assert MANNERS[persona] in asked.history[0]["content"]
        return Says(f"Well. {json.loads(asked.history[-1]['content'])['answer']}")

    monkeypatch.setenv("OPENAI_API_KEY", "test-key-0123456789")
    with Endpoint() as endpoint:
        endpoint.brain = brain
        roles = {"user": "openai:user", "base_url": endpoint.base_url("openai"), "persona": persona}
        twentyfold.run("openai:agent", domain=LIBRARY, task=REFUSAL.id, trials=1, run=tmp_path, quiet=True, **roles)
    (one,) = played(tmp_path)
    assert one.outcome == ("pass", "finished")
    answered = [f"Well. {REFUSAL.user.facts['identity']}" in call.result["user"] for call in one.calls[1:3]]
    assert answered == [persona != "evasive", True]
