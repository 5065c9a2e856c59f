"""What a written task must not loosen, since a wrong session would then pass."""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from twentyfold_core.matchers.fitting import fits
from twentyfold_core.rules import Column, GradingRules, Table
from twentyfold_core.session import Call, Change
from twentyfold_core.task import Task, User
from twentyfold_runner.recording.effects import CLOCK_SHIFT, Expectations, twins
from twentyfold_runner.recording.free_text import IS_SET, FreeText
from twentyfold_runner.recording.telling import facts_told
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


def sent(field, text, opening, shown=None, policy=""):
    """What is expected of a column that the agent filled with this text."""
    calls = [
        Call(number=1, tool="find", arguments={}, result=shown),
        Call(number=2, tool="send", arguments={field: text}, changes=[Change(database="d", table="orders")]),
    ]
    task = Task(id="t", user=User(opening=opening))
    matcher = FreeText(task, calls, SimpleNamespace(tools={}, policy=policy)).matcher_for(text, field, Column())
    return lambda found: fits(as_stored(matcher) or text, found, Column())


def as_stored(matcher):
    match matcher:
        case {"$one_of": options}:
            return {"$one_of": [as_stored(option) for option in options]}
        case {"$contains": facts}:
            return {"$contains": [{"kind": "text", "value": fact["text"]} for fact in facts]}
    return matcher


@pytest.mark.parametrize(
    ("field", "text", "opening", "right", "wrong"),
    [
        ("message", "Love from Sam", 'The card should say "Love from Sam".', "love from Sam!", "Get well soon"),
        ("address", "Flat 5, 12 Mill Road", "Flat 5 at 12 Mill Road.", "12 Mill Road, flat 5", "Flat 12, 5 Mill Road"),
        ("address", "7 Park Row, Leeds", "7 Park Row, same town.", "7 Park Row Leeds", "7 Park Row, York"),
        ("phone", "0113 496 0111", "It is 0113 496 0111.", "01134960111", "0113 496 0112"),
        ("phone", "+441134960111", "It is 0113 496 0111.", "0113-496-0111", "+441134960112"),
        ("title", "Torn net", "The net is torn.", "Net needs repair", ""),
        ("title", "Head Coach", "I am now Head Coach.", "head coach", "Assistant"),
    ],
)
def test_text_is_held_to_what_the_user_gave_and_no_more(field, text, opening, right, wrong):
    passes = sent(field, text, opening, {"address": "3 Elm Road, Leeds"})
    assert (passes(text), passes(right), passes(wrong)) == (True, True, False)


@pytest.mark.parametrize(
    ("policy", "is_free"),
    [
        ('The reason is "no show", or "court closed".', False),
        ("The reason is one of: no show, court closed.", False),
        ('Give a reason, such as "no show".', True),
        ("A no show is not refunded.", True),
    ],
)
def test_a_reason_that_the_policy_words_is_not_free(policy, is_free):
    assert sent("reason", "no show", "Cancel it.", policy=policy)("court closed") == is_free


def table(*names):
    return Table(columns={name: Column(type="any") for name in ("id", *names)}, key=["id"])


CLUB = GradingRules(databases={"club": {"members": table("state", "until"), "ledger": table("source", "own")}})
NOON = datetime(2026, 3, 10, 12, 7, 21, tzinfo=UTC)


def update(arguments, at=NOON, more=(), **values):
    before = {"id": 1, "state": "old", "until": None}
    change = Change(database="club", table="members", key={"id": 1}, before=before, after=before | values)
    return [Call(number=1, tool="work", arguments=arguments, changes=[change, *more], at=at.timestamp())]


@pytest.mark.parametrize(("own", "audit_tables"), [("paid", ["ledger"]), (19.9, [])])
def test_a_row_that_alone_holds_an_argument_is_no_audit_row(own, audit_tables):
    row = Change(database="club", table="ledger", key={"id": 1}, after={"id": 1, "source": "members", "own": own})
    calls = update({"id": 1, "state": "paid", "sum": "19.90"}, more=[row], state="paid")
    assert recorded(TASK, CLUB, calls).audit_tables == audit_tables


@pytest.mark.parametrize("spelt", [datetime.isoformat, lambda moment: int(moment.timestamp())])
@pytest.mark.parametrize(("wall_moves", "matcher"), [(True, "$is_set"), (False, "$between")])
def test_the_two_clocks_are_told_apart_even_when_they_move_alike(spelt, wall_moves, matcher):
    until = NOON + timedelta(days=14, seconds=0 if wall_moves else 200)
    calls = update({"id": 1, "days": 14}, until=spelt(until))
    again = update({"id": 1, "days": 14}, NOON + CLOCK_SHIFT, until=spelt(until + CLOCK_SHIFT))
    expectations = Expectations(TASK, CLUB, calls, again, {}, FreeText(TASK, calls, None))
    (effect,) = expectations.written(list(twins(calls, again)), {})
    assert list(effect["values"]["until"]) == [matcher]
    assert any("a wrong `days` would pass" in fault for fault in expectations.ungradable) == wall_moves


@pytest.mark.parametrize(
    ("opening", "policy", "is_owed"),
    [
        ("Move it to the next free day. What date is that?", "", True),
        ("Can you change the date to March 22?", "", False),
        ("Move it to March 22.", "After a move, tell the member the date.", True),
        ("Move it.", "After a move, do not tell the member the date.", False),
        ("Move it.", "Give a refund when a move fails.", False),
    ],
)
def test_a_date_is_owed_only_if_asked_for_and_its_old_value_is_no_rival(opening, policy, is_owed):
    shown = [{"id": 1, "until": "2026-03-14"}, {"id": 2, "until": "2026-03-18"}]
    (move,) = update({"member_id": 1, "until": "2026-03-22"}, until="2026-03-22")
    calls = [
        Call(number=1, tool="start_task", arguments={}, result={"user": opening}),
        Call(number=2, tool="find", arguments={}, result=shown),
        move.model_copy(update={"number": 3, "tool": "move"}),
        Call(number=4, tool="finish_task", arguments={}, told="Moved to March 22."),
    ]
    facts = facts_told(Task(id="t", user=User(opening=opening)), calls, {}, CLUB, policy)
    assert list(facts) == [({"date": "2026-03-22", "rivals": ["2026-03-18"]}, is_owed)]
