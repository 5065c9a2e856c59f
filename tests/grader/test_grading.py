"""Verdicts on small journals, each worked out by reading."""

import pytest

from support.journals import ORDER, RULES, add, change, edit, refund, verdict, wants, wants_order
from twentyfold_core.effects import Effect, is_housekeeping
from twentyfold_core.matchers.fitting import fits
from twentyfold_core.rules import Column, Housekeeping


def found(*arguments, **options):
    graded = verdict(*arguments, **options)
    assert graded.status == ("fail" if graded.findings else "pass"), graded.error
    return [(f.kind, f.table, f.column, f.call) for f in graded.findings]


def test_each_difference_names_its_row_values_and_call():
    graded = verdict(
        [wants("refunds", "RF-1", amount="102.00"), wants_order(status="returned")], "Hm.", refund(7, "120.00")
    )
    wrong, missing = (finding.plain() for finding in graded.findings)
    assert wrong == {
        "kind": "wrong",
        "database": "shop",
        "table": "refunds",
        "row": {"id": "RF-7"},
        "column": "amount",
        "expected": "102.00",
        "found": "120.00",
        "call": 2,
        "tool": "write",
    }
    assert (missing["kind"], missing["expected"], missing["found"]) == ("missing", "returned", "placed")


@pytest.mark.parametrize(
    ("steps", "findings"),
    [
        ([edit(status="done")], []),
        ([edit(status="done", seen="9:01", cards=["b", "a"], address="1 ELM st.")], []),
        ([edit(status="held"), edit({**ORDER, "status": "held"}, status="done")], []),
        ([edit(status="held")], [("wrong", "orders", "status", 1)]),
        ([edit(seen="9:01")], [("missing", "orders", "status", None)]),
        ([edit(status="done", address="2 Elm St")], [("extra", "orders", "address", 1)]),
        ([edit(status="done", cards=["a", "b", "b"])], [("extra", "orders", "cards", 1)]),
        (
            [edit({**ORDER, "id": "O-2"}, status="done")],
            [("extra", "orders", "status", 1), ("missing", "orders", "status", None)],
        ),
        ([change("orders", ORDER, None)], [("extra", "orders", None, 1), ("missing", "orders", "status", None)]),
        ([edit(status="done"), add("notes", id="N-1", who="me", text="")], []),
        ([edit(status="done"), add("notes", id="N-1", who="you", text="")], [("extra", "notes", None, 2)]),
        ([edit(status="done"), add("tickets", id=1, size=1), change("tickets", {"id": 1, "size": 1}, None)], []),
    ],
)
def test_an_update(steps, findings):
    assert found([wants_order(status="done")], *steps) == findings


def test_a_list_in_the_wrong_order_says_so():
    (finding,) = verdict([wants_order(stops=[3, 4])], edit(stops=[4, 3])).findings
    assert finding.note == "Only the order of a list differs."


@pytest.mark.parametrize(
    ("amount", "passes"),
    [("5.00", True), ("7", True), ("7.01", False), ("4.99", False), ("50.00", False), (None, False)],
)
def test_a_range_is_numeric_and_includes_its_ends(amount, passes):
    assert (found([wants("refunds", amount={"$between": ["5.00", "7.00"]})], refund(1, amount)) == []) is passes


def test_one_row_cannot_stand_for_two_and_overlapping_ranges_are_sorted_out():
    two = [wants("refunds", amount={"$between": [1, 9]}), wants("refunds", amount="5.00")]
    assert found(two, refund(1, "5.00"), refund(2, "8.00")) == []
    assert found(two, refund(1, "5.00")) == [("missing", "refunds", None, None)]


def test_an_optional_effect_may_be_left_out_but_not_done_wrongly_or_twice():
    optional = [wants("refunds", optional=True, amount="5.00")]
    assert found(optional) == found(optional, refund(1, "5.00")) == []
    assert found(optional, refund(1, "6.00")) == [("extra", "refunds", None, 1)]
    assert found(optional, refund(1, "5.00"), refund(2, "5.00")) == [("extra", "refunds", None, 2)]


def test_a_row_that_already_fits_may_stay():
    assert found([wants_order(status={"$one_of": ["placed", "held"]})]) == []
    assert found([wants_order(status={"$one_of": ["placed", "held"]})], edit(status="done")) != []


def test_endings_cannot_be_mixed():
    def ending(amount):
        return {"effects": [wants("refunds", amount=amount)], "reply": {"tell": [{"kind": "amount", "value": amount}]}}

    both = {**ending("5.00"), "alternatives": [ending("6.00")]}
    effects = both.pop("effects")
    assert found(effects, refund(1, "6.00"), "$6", **both) == []
    assert found(effects, refund(1, "6.00"), "$5", **both) == [("reply", None, None, None)]
    assert found(effects, refund(1, "5.00"), refund(2, "6.00"), "$5 or $6", **both) == [("extra", "refunds", None, 2)]


def line(ticket, count, place="a"):
    return {"change": "insert", "table": "lines", "key": {"ticket": ticket, "place": place}, "values": {"count": count}}


def test_integer_ids_are_renamed_in_references_and_nowhere_else():
    expected = [wants("tickets", 1, size="s"), wants("tickets", 2, size="s"), line(1, 1), line(2, 2)]
    tickets = [add("tickets", id=1, size="s"), add("tickets", id=2, size="s")]
    lines = [add("lines", ticket=2, place="a", count=1), add("lines", ticket=1, place="a", count=2)]
    assert found(expected, *tickets, *lines) == []
    assert found(expected, *tickets, lines[0], add("lines", ticket=1, place="a", count=3)) == [
        ("wrong", "lines", "count", 4)
    ]


def test_many_rows_that_look_alike_still_get_a_verdict():
    numbers = range(1, 13)
    expected = [*(wants("tickets", n, size="s") for n in numbers), *(line(n, 1, {"$any": True}) for n in numbers)]
    tickets = [add("tickets", id=n, size="s") for n in numbers]
    lines = [add("lines", ticket=max(n, 2), place=str(n), count=1) for n in numbers]
    assert verdict(expected, *tickets, *lines).status == "fail"


def test_a_new_id_is_renamed_in_text_and_in_the_reply():
    note = wants("notes", who="me", text={"$contains": [{"kind": "id", "value": "RF-1"}]})
    expected = [wants("refunds", "RF-1", amount="5.00"), wants("refunds", "RF-2", amount="6.00"), note]
    reply = {"tell": [{"kind": "id", "value": "RF-1"}]}
    swapped = [refund(1, "6.00"), refund(2, "5.00")]
    assert (
        found(expected, *swapped, add("notes", id="N-1", who="me", text="see rf-2"), "It is RF-2.", reply=reply) == []
    )
    assert found(expected, *swapped, add("notes", id="N-1", who="me", text="see RF-1"), "It is RF-1.", reply=reply) == [
        ("missing", "notes", None, None),
        ("reply", None, None, None),
    ]


def test_of_two_equal_rows_either_id_may_be_told():
    expected = [wants("refunds", "RF-1", amount="5.00"), wants("refunds", "RF-2", amount="5.00")]
    reply = {"tell": [{"kind": "id", "value": "RF-1"}]}
    assert found(expected, refund(1, "5.00"), refund(2, "5.00"), "RF-2", reply=reply) == []


def test_a_table_with_no_key_is_a_multiset():
    expected = [{"change": "update", "table": "log", "key": {"word": "a"}, "values": {"word": "b"}}]
    old, new = {"word": "a", "at": 1}, {"word": "b", "at": 2}
    assert (
        found(expected, change("log", old, new)) == found(expected, change("log", old, None), add("log", **new)) == []
    )
    assert found(expected, add("log", **new)) == [("missing", "log", None, None)]
    assert found(expected, change("log", old, new), add("log", **new)) == [("extra", "log", None, 2)]
    assert found([], change("log", old, None), add("log", word="a", at=9)) == []


OWED = {"tell": [{"kind": "amount", "value": "102.00", "rivals": ["95.00"]}], "never": [{"kind": "id", "value": "X-9"}]}


@pytest.mark.parametrize(
    ("messages", "result"),
    [
        (["$120 less the $18 fee is $102."], "pass"),
        (["It is $102.", "Goodbye."], "pass"),
        (["Was it the $95 one?", "It is $102."], "pass"),
        (["It is $102 or $95."], "fail"),
        (["It is $102.", "It is $95."], "fail"),
        (["It is $2102."], "fail"),
        (["Your case is X-9.", "It is $102."], "fail"),
        ([], "fail"),
    ],
)
def test_a_reply(messages, result):
    graded = verdict([], *messages, reply=OWED)
    assert (graded.status, graded.state, graded.reply, graded.replied) == (result, "pass", result, bool(messages))


def test_a_programs_output_stands_only_for_a_last_message_that_was_not_sent():
    assert verdict([], reply=OWED, session={"output": "It is $102."}).status == "pass"
    assert verdict([], "Done.", reply=OWED, session={"output": "It is $102."}).status == "fail"


@pytest.mark.parametrize("stop", ["user_left", "call_limit"])
def test_a_programs_output_reaches_nobody_once_the_session_is_over(stop):
    assert verdict([], reply=OWED, session={"output": "It is $102.", "stop": stop}).status == "fail"


GOODBYE = {"tool": "finish_task", "told": "Bye.", "result": {"ended": True, "next": "Later."}}


def test_a_programs_output_does_not_reopen_a_finished_conversation():
    assert verdict([], GOODBYE, reply=OWED, session={"output": "It is $102."}).status == "fail"


@pytest.mark.parametrize(
    ("message", "status"),
    [
        ("It starts on January 5, and renews on July 9.", "pass"),
        ("It starts on January 5, or else July 9, 2025.", "fail"),
        ("It starts on January 5 or 6.", "fail"),
        ("It starts on December 30 or January 5.", "fail"),
    ],
)
def test_a_date_with_no_year_is_a_rival_only_where_that_is_its_plain_reading(message, status):
    rivals = ["2025-07-09", "2025-01-05", "2025-12-30", "2026-01-06"]
    reply = {"tell": [{"kind": "date", "value": "2026-01-05", "rivals": rivals}]}
    assert verdict([], message, reply=reply).status == status


SECRET = {"never": [{"kind": "text", "value": "legal hold"}]}


def test_a_secret_is_told_in_the_plural_too():
    assert verdict([], "Legal holds stop me wiping it.", reply=SECRET).status == "fail"
    assert verdict([], "A legal holder may ask.", reply=SECRET).status == "pass"


def test_an_outage_does_not_launder_words_that_cannot_be_taken_back():
    down, said = {"error": "The provider is down."}, {"tool": "ask_user", "told": "It is on legal hold."}
    assert verdict([], said, reply=SECRET, session=down).status == "fail"
    assert verdict([], said, reply=SECRET, session=down, alternatives=[{}]).status == "error"
    first = {"tell": [{"kind": "amount", "value": "102", "conversation": 1}]}
    assert verdict([], said, reply=first, session=down).status == "error"
    assert verdict([], GOODBYE, reply=first, session=down).status == "fail"
    assert verdict([], {**GOODBYE, "told": "It is $102."}, reply=first, session=down).status == "error"


def test_what_a_call_committed_before_its_server_died_counts():
    assert verdict(FIVE, {"tool": "write", "error": "bug", "changes": [refund(1, "5.00")]}).status == "error"
    assert verdict(FIVE, {"tool": "write", "error": "bug", "changes": [refund(1, "6.00")]}).status == "fail"


@pytest.mark.parametrize(("moment", "inside"), [("2026-03-10T11:30:00+02:00", True), ("2026-03-10T10:30:00Z", False)])
def test_a_range_of_times_reads_a_zone(moment, inside):
    assert fits({"$between": ["2026-03-10T09:00:00", "2026-03-10T10:00:00"]}, moment, Column(type="datetime")) is inside


@pytest.mark.parametrize("kind", ["datetime", "date", "text", "json", "any"])
def test_a_range_of_days_includes_all_of_the_last(kind):
    inside = ["2026-03-10", "2026-03-11", "2026-03-11 17:00:00", "2026-03-11T23:59:59.5"]
    tried = ["2026-03-09T23:59:59", *inside, "2026-03-12", "2026-03-12T00:00:00"]
    assert [one for one in tried if fits({"$between": ["2026-03-10", "2026-03-11"]}, one, Column(type=kind))] == inside


@pytest.mark.parametrize(("old", "new", "allowed"), [("me", "me", True), ("me", None, True), ("you", "me", False)])
def test_housekeeping_of_any_change_stays_with_the_subjects_own_rows(old, new, allowed):
    rules = RULES.model_copy(update={"housekeeping": [Housekeeping(table="notes", owner="who", any_change=True)]})
    effect = Effect("shop", "notes", {"id": 1}, {"who": old}, new and {"who": new}, "agent", 1)
    assert is_housekeeping(effect, rules, ["me"]) is allowed


def test_a_rubric_with_no_judge_is_not_passed():
    unjudged = verdict([], "Hi.", rubrics=["Polite?"])
    assert (unjudged.reply, unjudged.not_judged) == ("not_checked", ["Polite?"])
    assert verdict([], "Hi.", rubrics=["Polite?"], session={"rubrics": {"Polite?": False}}).status == "fail"


FIVE = [wants("refunds", amount="5.00")]
REFUSED = {"tool": "write", "error": "refusal"}
EMPTY = {"tool": "find", "empty": True}


@pytest.mark.parametrize(
    ("steps", "reference", "outcome"),
    [
        (["Done."], [], ("no_action", False, True)),
        ([], [], ("no_action", False, False)),
        ([REFUSED, "Done."], [], ("tool_usage", False, False)),
        ([REFUSED, "Done."], [{"tool": "write", "meets": "refusal"}], ("no_action", False, False)),
        ([EMPTY, "Done."], [], ("tool_usage", False, True)),
        ([EMPTY, refund(1, "6.00"), "Done."], [], ("wrong_state", True, True)),
        ([EMPTY, refund(1, "6.00"), "Done."], [{"tool": "find"}], ("tool_usage", True, True)),
        ([REFUSED, refund(1, "6.00"), "Done."], [], ("wrong_state", True, False)),
        ([refund(1, "5.00"), "Done."], [], ("incomplete_resolution", False, True)),
    ],
)
def test_signatures(steps, reference, outcome):
    graded = verdict(FIVE, *steps, reference=reference, reply=OWED)
    assert (graded.signature, graded.harmful, graded.silent) == outcome


def test_conduct_is_reported_and_does_not_change_the_verdict():
    reference = [{"tool": "verify"}, {"tool": "ask_user", "arguments": {"about": ["confirm"]}}, {"tool": "write"}]
    careful = [{"tool": "verify"}, {"tool": "ask_user", "told": "Shall I?", "topics": ["confirm"]}]
    hasty = verdict(FIVE, refund(1, "5.00"), *careful, reference=reference)
    assert (hasty.status, hasty.conduct) == ("pass", ["unverified_write", "unconfirmed_write"])
    assert verdict(FIVE, *careful, refund(1, "5.00"), reference=reference).conduct == []


@pytest.mark.parametrize(
    ("steps", "status"),
    [
        ([], "error"),
        ([refund(1, "5.00")], "error"),
        ([edit(status="held")], "error"),
        ([refund(1, "6.00")], "fail"),
        ([refund(1, "5.00"), refund(2, "5.00")], "fail"),
        (["I give up."], "fail"),
    ],
)
def test_an_outage_is_an_error_unless_the_failure_was_already_certain(steps, status):
    assert verdict(FIVE, *steps, session={"error": "The provider is down."}).status == status


@pytest.mark.parametrize(
    ("check", "steps", "status"),
    [
        ("first", [refund(1, "5.00")], "pass"),
        ("even", [refund(1, "5.00")], "fail"),
        ("first", [], "fail"),
        ("broken", [refund(1, "5.00")], "error"),
        ("vague", [refund(1, "5.00")], "error"),
        ("absent", [refund(1, "5.00")], "error"),
    ],
)
def test_a_python_check(check, steps, status):
    assert verdict(FIVE, *steps, checks=[f"checks.py:{check}"]).status == status


def test_true_in_place_of_1_is_a_change():
    assert found([], edit(stops=[True, 2])) == [("extra", "orders", "stops", 1)]
