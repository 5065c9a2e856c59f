"""Partial credit: the share of a task's requests that were done right."""

import pytest

from support.journals import add, edit, refund, verdict, wants, wants_order
from twentyfold import Environment
from twentyfold_servers.discovery import load

REQUESTS = [
    {
        "name": "refund",
        "alternatives": [
            {"effects": [wants("refunds", amount="5.00")], "reply": {"tell": [{"kind": "amount", "value": "5.00"}]}}
        ],
    },
    {"name": "return", "alternatives": [{"effects": [wants_order(status=one)]} for one in ("returned", "cancelled")]},
]
REFUND, RETURN = refund(7, "5.00"), edit(status="cancelled")


@pytest.mark.parametrize(
    ("steps", "share"),
    [
        ((REFUND, RETURN, "It is $5."), 1),
        ((REFUND, "It is $5."), 1 / 2),
        ((REFUND, RETURN, "Done."), 1 / 2),
        ((refund(7, "6.00"), RETURN, "It is $5."), 1 / 2),
        ((REFUND, refund(8, "5.00"), RETURN, "It is $5."), 1 / 2),
        ((REFUND, RETURN, add("tickets", id=3, size="s"), "It is $5."), 2 / 3),
        (("It is $5.",), 0),
    ],
)
def test_each_named_request_counts_once(steps, share):
    assert verdict([], *steps, requests=REQUESTS).share == share


def reward(task, steps, **options):
    with Environment(task=task.id, **options) as env:
        env.reset()
        return [env.step(step.tool, step.arguments) for step in steps[1:]][-1].reward


def test_a_partial_reward_counts_the_records_of_a_task_that_names_no_requests():
    (domain,) = load("hr")
    task = domain.tasks["hr-bereavement-4"]
    _, second = (step for step in task.reference if step.tool == "book_leave")
    half = [step for step in task.reference if step is not second]
    # Two bookings and the case as a whole.
    assert reward(task, half, partial=True) == 2 / 3
    assert reward(task, half) == 0
    assert reward(task, task.reference, partial=True) == 1
    assert reward(task, [task.reference[0], task.reference[-1]], partial=True) == 0

    last = half[-1].model_copy(update={"arguments": {"message": "I have issued you a $250.00 bonus."}})
    assert reward(task, [*half[:-1], last], partial=True) == 0
