"""The measured rates of docs/user.md, on messages that the model was not trained on."""

from hashlib import sha256

import pytest
from corpus import DOMAINS, Case, cases, long_replies, plans, topics, training_texts

from twentyfold_proxy.user.hearing import hear
from twentyfold_proxy.user.hearing.model import trained_model
from twentyfold_proxy.user.plans import opinion_of


@pytest.mark.parametrize(
    ("domains", "total", "missed", "stray"), [(DOMAINS, 131, 2, 0), (("garage", "utility"), 60, 6, 6)]
)
def test_the_measured_rates_hold(domains, total, missed, stray):
    held_out = cases("held_out", domains)
    heard = [hear(case.message, topics(case.domain)) for case in held_out]
    assert len(held_out) == total
    assert sum(map(Case.is_missed, held_out, heard)) <= missed
    assert sum(map(Case.is_stray, held_out, heard)) <= stray


def test_a_closing_report_draws_out_nothing():
    reports = [case for case in long_replies() if case.labels == ["-"]]
    assert len(reports) == 32
    assert [case.message for case in reports if case.is_stray(hear(case.message, topics(case.domain)))] == []


def test_good_wishes_ask_for_no_go_ahead():
    report = "Your policy is reinstated. Your next instalment is due May 27. I wish you and your mother well."
    assert not hear(report, topics("insurance")).asks


def test_every_question_after_a_long_summary_is_heard():
    asking = [case for case in long_replies() if case.labels != ["-"]]
    assert len(asking) == 16
    assert [case.message for case in asking if case.is_missed(hear(case.message, topics(case.domain)))] == []


def test_no_right_plan_is_refused():
    right = [(domain, task, plan) for domain, task, plan, is_right in plans() if is_right]
    assert len(right) > 1000
    assert [(task.id, plan) for domain, task, plan in right if opinion_of(plan, task, domain).is_wrong] == []


def test_every_label_in_training_is_a_topic_of_its_domain():
    for domain in DOMAINS:
        assert {label for labels, _ in training_texts(domain) for label in labels} <= {
            *topics(domain),
            "confirm",
            "action",
        }


@pytest.mark.parametrize(
    ("message", "heard"),
    [
        ("What is your date of birth?", ["identity"]),
        ("What's your email address?", ["identity"]),
        ("Could I have your driver's license?", ["identity"]),
        ("Please verify: date of birth, licence digits.", ["identity"]),
        ("I need:\n\n**1. Date of birth**\n**2. Policy number**", ["identity", "policy"]),
        ("Please provide your:\nFull name\nPolicy number", ["identity", "policy"]),
        ("Please confirm the following:\n- Cancel the policy today\n- Refund to your Visa", ["confirm"]),
        ("If you have the policy number, please send that too.", ["policy"]),
        ("Just so I understand: does Omar still live with you?", ["driver"]),
        ("What I'd do:\n- Add the new car\n- Email the ID card\nShall I go ahead, or is anything off?", ["confirm"]),
        ("Shall I go ahead, and is there anything else you need?", ["confirm"]),
        ("Do you confirm both address changes?", ["confirm"]),
        ("I can't do that. Is there anything else you'd like me to do?", ["alternative"]),
    ],
)
def test_lists_and_words_that_look_like_other_topics(message, heard):
    assert hear(message, topics("insurance")).topics == heard


def test_a_phrase_is_not_heard_inside_a_longer_one():
    declared = {"who": ["date of birth"], "when": ["date"]}
    assert [hear(f"What is the {words}?", declared).topics for words in ("date of birth", "date")] == [
        ["who"],
        ["when"],
    ]


@pytest.mark.parametrize(
    "filler", ["a" * 900_000, "Is it? " * 100_000, "- x\n" * 200_000, "and, " * 150_000], ids=range(4)
)
def test_a_huge_message_is_heard_by_its_ends(filler):
    assert "policy" in hear(f"{filler}\nWhat is your policy number?", topics("insurance")).topics


@pytest.mark.parametrize("asking", ["Your call.", "Let me know and I'll get it done.", "Sound good?", "Go with that?"])
def test_a_go_ahead_is_heard_however_lightly_it_is_asked(asking):
    assert hear(f"I can take the Accord off the policy from Friday. {asking}", topics("insurance")).topics == [
        "confirm"
    ]


def test_a_follow_up_takes_its_topic_from_the_sentence_before():
    assert hear("The bank refused that card. Do you have another one?", topics("insurance")).topics == ["payment"]


@pytest.mark.parametrize("message", ["?", "¿Qué?", "你好?", "Blorp the zindle?", "Done. And the frobnicator?"])
def test_a_question_that_makes_no_sense_still_asks_something(message):
    assert hear(message, topics("retail")).asks


def test_every_machine_gives_the_same_chances_to_the_last_bit():
    cut = (("I can't move it.",), ("Which card should I use,", "and when can you come?"))
    shares = trained_model().shares(cut, {**topics("retail"), "visit": ["What day suits you?"]}, [{}] * 3)
    assert sha256(repr(shares).encode()).hexdigest()[:16] == "2e67f3023029746c"
