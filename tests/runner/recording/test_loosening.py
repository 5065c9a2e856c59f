"""What a written task must not loosen, since a wrong session would then pass."""

import pytest

from twentyfold_core.rules import Column
from twentyfold_core.session import Call, Change
from twentyfold_core.task import Task, User
from twentyfold_runner.recording.free_text import IS_SET, FreeText
from twentyfold_runner.recording.writing import recorded
from twentyfold_servers.discovery import load

TASK = Task(id="t", user=User(opening="Send it to my office."))
OFFICE = "14 Old Alder Road, Denver"


@pytest.mark.parametrize(
    ("shown", "matcher"),
    [
        (f"Maren's office is at {OFFICE}.", {"$contains": [{"text": OFFICE}]}),
        (
            {"street": "14 Old Alder Road", "city": "Denver"},
            {"$contains": [{"text": word} for word in ("14", "Old", "Alder", "Road", "Denver")]},
        ),
        ("Nothing of the kind.", IS_SET),
    ],
)
def test_text_that_came_from_a_record_is_not_free(shown, matcher):
    calls = [
        Call(number=1, tool="find", arguments={}, result=shown),
        Call(number=2, tool="send", arguments={"to": OFFICE}, changes=[Change(database="d", table="orders")]),
    ]
    assert FreeText(TASK, calls, None).matcher_for(OFFICE, "address", Column(type="text")) == matcher


@pytest.mark.parametrize(("number", "audit_tables"), [(0, ["declines"]), (1, [])])
def test_a_row_that_names_a_table_is_an_audit_row_only_in_the_call_that_changed_it(shop, number, audit_tables):
    (domain,) = load("outlet")

    def insert(table, **row):
        return Change(database="outlet", table=table, key={"id": row["id"]}, after={**row, "order_id": "OR-2001"})

    changes = [[insert("refunds", id="RF-1", amount="1.00")], []]
    changes[number].append(insert("declines", id="DE-1", reason="refunds"))
    calls = [Call(number=at, tool="work", arguments={}, changes=some) for at, some in enumerate(changes, 1)]
    assert recorded(TASK, domain.rules, calls).audit_tables == audit_tables
