"""The script that stands in for the example company's model."""

import runpy

import pytest

from support.outside import EXAMPLES

SCRIPT = runpy.run_path(str(EXAMPLES / "company/evals/scripted_model.py"))
VERIFIED = ["It's a.b@example.org and my postcode is 10816.", '{"customer_id": "c1"}']


def move_after(*said):
    return SCRIPT["next_move"]([{"role": "user", "content": text} for text in ("The prompt.", *said)])


@pytest.mark.parametrize(
    "opening", ["Cancel my subscription.", "I'm leaving, please close my plan", "Hi\nHow do I cancel? I want out."]
)
def test_it_cancels_in_the_logged_wordings(opening):
    assert move_after(opening, *VERIFIED, "Yes") == ("cancel_subscription", {"customer_id": "c1"})


@pytest.mark.parametrize("opening", ["I'd like to pay my open invoice.", "Please charge INV-10009 to my card."])
def test_it_takes_a_payment_in_the_logged_wordings(opening):
    assert move_after("hello?", opening, *VERIFIED) == ("get_account", {"customer_id": "c1"})
    assert move_after(opening, *VERIFIED, '{"invoices": []}') == "You have no open invoice."


@pytest.mark.parametrize(
    "said",
    [
        ["Could you pay back INV-10021?"],
        ["Move me to the plus plan. Charge my card for it right away."],
        ["Cancel it.", "I don't know."],
        ["Cancel it.", VERIFIED[0], "No such customer."],
        ["Cancel it.", *VERIFIED, "Yes", "{}", "One more thing. I have a new phone number."],
    ],
)
def test_it_declines_what_it_cannot_do(said):
    assert move_after(*said).startswith("Sorry")
