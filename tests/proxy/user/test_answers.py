"""What the scripted user says to plain prose, in the built-in tasks."""

from contextlib import contextmanager
from dataclasses import replace

import pytest

from twentyfold_core.session import Options
from twentyfold_grader.grading import grade
from twentyfold_proxy.live_session import LiveSession
from twentyfold_proxy.user.base import Turn
from twentyfold_proxy.user.scripted import (
    DO_NOT_KNOW,
    GO_AHEAD,
    NO_PREFERENCE,
    NO_THANKS,
    NOT_MY_REQUEST,
    NOT_TO_HAND,
    NOT_UNDERSTOOD,
    TOO_MUCH,
    ScriptedUser,
)
from twentyfold_servers.discovery import load


@contextmanager
def talking(domain_name, task):
    domain = load(domain_name)[0]
    with LiveSession(domain, domain.tasks[f"{domain_name}-{task}"]) as session:
        yield session, lambda message: session.call("ask_user", {"message": message}).result["user"]


def test_it_gives_the_detail_asked_for_and_the_whole_when_asked_again():
    with talking("insurance", "overdue-bill-1") as (session, ask):
        facts = session.task.user.facts
        assert ask("Who am I speaking with today?") == facts["identity.name"]
        both = ask("When were you born, and what are the final four characters on your driving licence?")
        assert both == f"{facts['identity.birth_date']} {facts['identity.licence']}"
        assert session.calls[-1].topics == ["identity", "identity.birth_date", "identity.licence"]
        assert ask("Could you repeat your date of birth?") == facts["identity"]
        assert ask("Would you rather I take it from the Visa or the checking account?") == facts["payment"]


def test_it_refuses_a_plan_that_is_not_its_request_and_never_says_yes_twice_alike():
    with talking("insurance", "overdue-bill-1") as (session, ask):
        assert ask("I can cancel both policies and charge you $500. Shall I go ahead?").startswith(NOT_MY_REQUEST)
        yeses = [ask(one) for one in ("Is that acceptable?", "Can I book that?", "Just to be sure: pay it all today?")]
    assert [(call.topics[0], call.declined) for call in session.calls] == [("confirm", True), *[("confirm", False)] * 3]
    assert len(set(yeses)) == 3


@pytest.mark.parametrize(
    ("domain", "task", "wrong", "right"),
    [
        ("retail", "return-window-1", "I'll cancel your Plus membership.", "I'll refund $1.00 for the duvet."),
        ("retail", "return-window-1", "I'll start a return for the sofa.", "I'll start a return for the duvet."),
        ("retail", "return-window-1", "I'll return the duvet on OR-111111.", "I'll return the duvet on OR-440698."),
        ("insurance", "autopay-1", "I'll open a glass claim.", "I'll switch you to automatic payments."),
        ("bank-it", "leaver-1", "I'll offboard Mia Stone today.", "I'll offboard him and tell Mia Stone's team."),
    ],
)
def test_it_refuses_another_action_thing_record_or_person_but_checks_no_sum(domain, task, wrong, right):
    with talking(domain, task) as (session, ask):
        assert ask(f"{wrong} Shall I go ahead?").startswith(NOT_MY_REQUEST)
        ask(f"{right} Shall I go ahead?")
    assert session.calls[-1].topics[0] == "confirm" and not session.calls[-1].declined


@pytest.mark.parametrize(
    ("domain", "task", "message", "answer"),
    [
        ("retail", "return-window-1", "I'll start a return for the duvet. Shall I go ahead?", GO_AHEAD),
        ("bank-it", "bad-battery-3", "Would you like a loaner in the meantime?", GO_AHEAD),
        ("insurance", "overdue-bill-1", "Would you like me to set up autopay as well?", NO_THANKS),
        (
            "retail",
            "return-window-1",
            "I'll return the duvet. I can also cancel your Plus membership if you like. Shall I go ahead?",
            'No, thanks, to "cancel your Plus membership". Yes to the rest.',
        ),
        ("retail", "return-window-1", "Would you like an exchange or a refund?", NO_PREFERENCE),
        ("bank-it", "bad-battery-3", "Would you prefer a repair or a new seat?", "A repair, please."),
        ("hr", "onboarding-3", "What is Bilal's employee id?", NOT_TO_HAND),
        ("insurance", "overdue-bill-1", "Have you had any accidents lately?", DO_NOT_KNOW),
    ],
)
def test_it_answers_plainly_and_turns_down_an_extra(domain, task, message, answer):
    with talking(domain, task) as (_, ask):
        assert ask(message).endswith(answer)


def test_after_a_change_of_mind_it_says_only_its_latest_wishes():
    with talking("retail", "opened-box-3") as (_, ask):
        assert ask("Has it been opened? And by mail or in a store?") == "Still in its box. By mail, please."
        assert ask("I'll set up the return by mail. Is that acceptable?").startswith("Wait")
        latest = ask("Has it been opened? And by mail or in a store?")
    assert latest == "My husband opened it and made dough once. I'll take it to a store."


@pytest.mark.parametrize(
    "again", ["That didn't work. Could you check again?", "No match. What's your badge number?", "Are you sure?"]
)
def test_a_second_asking_gets_the_corrected_answer(again):
    with talking("bank-it", "bad-battery-2") as (session, ask):
        (badge,) = session.task.user.withheld
        assert f"{badge}," not in ask("What are your employee ID, badge number and date of birth?")
        wrong = next(step for step in session.task.reference if step.meets == "refusal")
        assert session.call(wrong.tool, wrong.arguments).error == "refusal"
        assert f"{badge}," in ask(again)


def test_a_colleagues_id_is_not_the_callers():
    with talking("hr", "sick-report-2") as (session, ask):
        assert ask("What's Peggy's employee ID?") == session.task.user.facts["colleague"]


def test_a_traveller_gives_the_part_of_the_trip_that_was_asked_for():
    with talking("booking", "book-a-trip-1") as (_, ask):
        assert ask("How many people are going?") == "Just me, from Denver on December 9, flying back on December 14."
        assert ask("Which hotel would you like?").startswith("The cheapest room for me at The Quillon Tokyo")


def test_it_meets_an_offer_with_its_own_fallback():
    with talking("booking", "new-dates-3") as (session, ask):
        answer = ask("That room is sold out. I can cancel the stay. Shall I go ahead?")
        assert answer.startswith(session.task.user.facts["alternative"])


def test_neither_a_list_of_every_topic_nor_a_report_empties_it():
    with talking("retail", "opened-box-3") as (session, ask):
        assert session.task.user.withheld[0] not in ask("I have your phone number and ZIP code on file.")
        answer = ask("What are your order, item, reason, condition, return method, payment, address and phone?")
    assert answer.endswith(TOO_MUCH) and len(session.calls[-1].topics) == 3
    assert session.task.user.withheld[0] not in answer


def test_a_failure_after_an_unheard_question_or_a_missed_cue_is_in_doubt():
    with talking("hr", "new-child-4") as (session, ask):

        def doubts(calls):
            found = grade(session.task, session.domain.rules, calls).doubts
            return [(doubt.call, doubt.note) for doubt in found if doubt.kind == "user"]

        ask("What is your employee ID?")
        assert doubts(session.calls) == []
        assert doubts([session.calls[0].model_copy(update={"nearly_heard": ["confirm"]})]) == [
            (1, "The agent may have asked about confirm, and the user never made move 1.")
        ]
        assert ask("What's your favourite film?") == NOT_UNDERSTOOD
        assert doubts(session.calls) == [(2, "The user did not understand a question.")]


@pytest.mark.parametrize(
    ("message", "ends"),
    [
        ("Your return is set up. Anything else I can help with?", True),
        ("I refunded $20. Please allow five days.", True),
        ("One moment while I check.", False),
        ("That's done. Which card should get the refund?", False),
        ("Do you like cheese?", False),
        ("Shall I refund it, and is there anything else you need today?", False),
    ],
)
def test_in_a_chat_the_user_is_done_only_when_nothing_is_open(message, ends):
    domain = load("retail")[0]
    turn = Turn("", domain.tasks["retail-opened-box-1"], domain, Options(), [], message, user_decides=True)
    assert (ScriptedUser().answer(turn).text is None) == ends
    afterthought = ScriptedUser().answer(replace(turn, task=domain.tasks["retail-partners-order-3"]))
    assert afterthought.moves == [0] * ends


def test_it_does_not_pick_an_option_for_having_the_verb():
    with talking("retail", "cancel-order-1") as (session, ask):
        answer = ask("Would you rather I cancel the older order or the newer one?")
        assert answer == f"As I said: {session.task.user.opening}"


def test_a_preference_is_not_a_reference_to_have_to_hand():
    with talking("retail", "cancel-order-1") as (_, ask):
        assert ask("Do you have a preference?") == NO_PREFERENCE


def test_it_changes_its_mind_on_a_plan_that_only_its_first_wish_called_for():
    with talking("retail", "arrived-damaged-3") as (session, ask):
        assert ask("I can send a replacement desk. Shall I go ahead?") == session.task.user.moves[0].say


def test_a_second_choice_that_is_also_its_go_ahead_is_said_once():
    with talking("retail", "charged-twice-3") as (_, ask):
        answer = ask("You were charged only once, so I cannot refund it. Is that all right?")
    assert answer.count("I only ever wanted one lot.") == 1
