"""Which call is blamed, in a small shop whose tools share one running total."""

import pytest

from twentyfold_core.handbook import Handbook
from twentyfold_core.rules import Column, GradingRules, Housekeeping, Table
from twentyfold_core.session import Call, Change, Session
from twentyfold_core.task import Ending, Expect, Expected, Fact, Reply, Step, Task, User
from twentyfold_core.verdict import Finding
from twentyfold_grader.causes.failure import Failure
from twentyfold_grader.causes.passages import passages
from twentyfold_grader.causes.right_way import side_by_side
from twentyfold_grader.grading import grade

RULES = GradingRules(
    databases={
        "shop": {
            "plans": Table(columns={name: Column(type="any") for name in ("id", "seats", "tier", "total")}, key=["id"]),
            "refunds": Table(columns={"id": Column(), "amount": Column(type="money")}, key=["id"], generated=True),
            "notes": Table(columns={"id": Column(), "text": Column()}, key=["id"], generated=True),
        }
    },
    housekeeping=[Housekeeping(table="notes")],
)
START = {"id": "PL-1", "seats": 1, "tier": "basic", "total": 10}
READ, NOTE = ("get_plan", {"plan_id": "PL-1"}), ("add_note", {"text": "Asked about PL-1 today."})
SEATS, TIER = ("set_seats", {"plan_id": "PL-1", "seats": 3}), ("set_tier", {"plan_id": "PL-1", "tier": "pro"})
REFUND, BYE = ("issue_refund", {"amount": "49.00"}), ("finish_task", {"message": "I refunded $49.00."})
RIGHT = [READ, NOTE, SEATS, TIER, REFUND, BYE]
PLAN = Expected(
    change="update", table="plans", key={"id": "PL-1"}, values={"seats": 3, "tier": "pro", "total": 60}, before=START
)


def steps(calls):
    return [Step(tool=tool, arguments=arguments) for tool, arguments in calls]


def ending(amount):
    refund = Expected(change="insert", table="refunds", key={"id": "RF-1"}, values={"amount": amount})
    told = Reply(tell=[Fact(kind="amount", value=amount)], never=[Fact(kind="id", value="PIN-77")])
    return {"effects": [PLAN, refund], "reply": told}


def changed(call, **arguments):
    return call[0], call[1] | arguments


OTHER_WAY = [SEATS, TIER, changed(REFUND, amount="20.00"), changed(BYE, message="$20.00")]
TASK = Task(
    id="upgrade",
    user=User(),
    reference=steps(RIGHT),
    expect=Expect(**ending("49.00"), alternatives=[Ending(**ending("20.00"), reference=steps(OTHER_WAY))]),
)


def journal(calls):
    """A third item of a call is the fault that it meets. Seats add to the total, and a tier doubles it."""
    plan, made = START, []
    for number, (tool, arguments, *fault) in enumerate(calls, 1):
        fields = {"result": {}}
        if fault == ["outage"]:
            fields = {"error": "fault", "fault": "outage"}
        elif arguments.get("plan_id", "PL-1") != "PL-1":
            fields = {"error": "refusal", "result": "No such plan."}
        elif tool in ("set_seats", "set_tier"):
            seats = arguments.get("seats", plan["seats"])
            total = plan["total"] * 2 if tool == "set_tier" else plan["total"] + 10 * (seats - plan["seats"])
            after = plan | {"seats": seats, "tier": arguments.get("tier", plan["tier"]), "total": total}
            fields["changes"] = [Change(database="shop", table="plans", key={"id": "PL-1"}, before=plan, after=after)]
            plan = after
        elif tool in ("issue_refund", "give_credit", "add_note"):
            key, table = {"id": f"RF-{number}"}, "notes" if tool == "add_note" else "refunds"
            fields["changes"] = [Change(database="shop", table=table, key=key, after=key | arguments)]
        elif "message" in arguments:
            fields = {"told": arguments["message"], "result": {"ended": tool == "finish_task"}}
        if fault == ["timeout"]:
            fields |= {"error": "fault", "fault": "timeout"}
        made.append(Call(number=number, tool=tool, arguments=arguments, **fields))
    return made


def failure(calls, task=TASK, stop=None, handbook=None):
    made = journal(calls)
    session = stop and Session(id="s", token="t", task=task.id, edition="e", started=0, active=0, stop=stop)
    verdict = grade(task, RULES, made, session)
    assert verdict.status == "fail"
    return Failure(task, RULES, made, verdict, session, handbook)


WRONG_REFUND, WRONG_SEATS = changed(REFUND, amount="47.53"), changed(SEATS, seats=4)
TYPO, SECRET = changed(SEATS, plan_id="PL-11"), ("ask_user", {"message": "Your code is PIN-77."})
STORIES = {
    "a wrong amount": ([SEATS, TIER, WRONG_REFUND, BYE], ("wrong_amount", 3, "issue_refund")),
    "not the last writer": ([WRONG_SEATS, TIER, REFUND, BYE], ("wrong_amount", 1, "set_seats")),
    "not another valid order": ([REFUND, NOTE, WRONG_SEATS, TIER, BYE], ("wrong_amount", 3, "set_seats")),
    "not a mended try": ([TYPO, SEATS, TIER, WRONG_REFUND, BYE], ("wrong_amount", 4, "issue_refund")),
    "not a retry": ([(*SEATS, "outage"), SEATS, TIER, BYE], ("skipped", None, "issue_refund")),
    "not a change that was undone": (
        [changed(SEATS, seats=9), changed(SEATS, seats=1), SEATS, REFUND, BYE],
        ("skipped", None, "set_tier"),
    ),
    "not a change that was corrected": (
        [WRONG_SEATS, SEATS, changed(TIER, tier="max"), REFUND, BYE],
        ("wrong_value", 3, "set_tier"),
    ),
    "not an accepted alternative": ([OTHER_WAY[2], WRONG_SEATS, TIER, OTHER_WAY[3]], ("wrong_amount", 2, "set_seats")),
    "not a lookup or note left out": ([TIER, REFUND, BYE], ("skipped", None, "set_seats")),
    "not other spellings": ([changed(REFUND, amount=49), SEATS, BYE], ("skipped", None, "set_tier")),
    "an order that matters": ([TIER, SEATS, REFUND, BYE], ("wrong_order", 1, "set_tier")),
    "a typo": ([TYPO, TIER, REFUND, BYE], ("mistyped_id", 1, "set_seats")),
    "twice": ([SEATS, TIER, REFUND, REFUND, BYE], ("repeated", 4, "issue_refund")),
    "a blind retry": ([SEATS, TIER, (*REFUND, "timeout"), REFUND, BYE], ("blind_retry", 4, "issue_refund")),
    "no retry": ([SEATS, TIER, (*REFUND, "outage"), BYE], ("gave_up", 3, "issue_refund")),
    "another tool": ([SEATS, TIER, ("give_credit", {"amount": "5.00"}), BYE], ("wrong_tool", 3, "give_credit")),
    "both ways": ([SEATS, TIER, REFUND, OTHER_WAY[2], BYE], ("unwanted", 4, "issue_refund")),
    "nothing done": ([READ, BYE], ("no_action", None, "set_seats")),
    "nothing told": ([SEATS, TIER, REFUND, changed(BYE, message="Done.")], ("untold", None, None)),
    "a secret, first": ([SECRET, SEATS, TIER, WRONG_REFUND, BYE], ("disclosure", 1, "ask_user")),
    "a secret, later": ([WRONG_SEATS, SECRET, TIER, REFUND, BYE], ("wrong_amount", 1, "set_seats")),
}


@pytest.mark.parametrize("handbook", [Handbook(read_only=["get_plan"]), None], ids=["kept", "older run"])
@pytest.mark.parametrize("story", STORIES)
def test_the_cause_is_the_first_mistake(story, handbook):
    calls, expected = STORIES[story]
    cause = failure(calls, handbook=handbook).cause
    assert (cause.kind, cause.call, cause.tool) == expected, cause.text


def test_an_agent_that_stops_half_way_made_one_mistake():
    failed = failure([SEATS, BYE])
    assert failed.cause.text == "Stopped short: never called set_tier(plan_id=PL-1, tier=pro), nor issue_refund."
    assert failed.cause.follows == set(range(len(failed.verdict.findings)))


def test_an_omitted_call_says_which_of_its_ids_the_agent_never_saw():
    due = changed(REFUND, line_ids=["LN-354146", "LN-306576"])
    failed = failure([READ, SEATS, TIER, BYE], TASK.model_copy(update={"reference": steps([SEATS, TIER, due, BYE])}))
    assert failed.cause.text.endswith("The agent never looked up a record with LN-354146, LN-306576.")
    read = failed.calls[0].model_copy(update={"result": "Lines: LN-354146 and LN-306576."})
    assert "No result" not in Failure(failed.task, RULES, [read, *failed.calls[1:]], failed.verdict).cause.text


def test_only_what_follows_from_the_cause_is_folded_under_it():
    failed = failure([WRONG_SEATS, TIER, WRONG_REFUND, BYE])
    assert failed.cause.text == "Called set_seats with seats=4 where 3 was right."
    folded = {finding.column: index in failed.cause.follows for index, finding in enumerate(failed.verdict.findings)}
    assert folded == {"seats": True, "total": True, "amount": False}


def test_a_crash_is_the_cause_unless_a_mistake_came_before_it():
    crashed = failure([SEATS], stop="agent_crash")
    assert (crashed.cause.kind, crashed.cause.tool) == ("crashed", "set_tier")
    assert crashed.cause.text.startswith("The agent crashed, after call 1. It had yet to call set_tier(")
    assert len(crashed.cause.follows) == len(crashed.verdict.findings)
    assert failure([SEATS, TIER, REFUND], stop="time_limit").cause.kind == "cut_off"
    assert failure([WRONG_SEATS], stop="agent_crash").cause.kind == "wrong_amount"


def test_a_crash_names_the_error_that_came_just_before_it():
    refused = failure([SEATS, changed(READ, plan_id="PL-9")], stop="agent_crash").cause
    assert refused.text.startswith('The agent crashed, after call 2, get_plan, which was refused ("No such plan."). ')
    assert "get_plan, which failed" in failure([SEATS, (*READ, "outage")], stop="agent_crash").cause.text


def test_with_no_reference_a_call_is_blamed_only_for_a_value_that_it_was_given():
    bare = TASK.model_copy(update={"reference": [], "expect": Expect(**ending("49.00"))})
    assert failure([WRONG_SEATS, TIER, REFUND, BYE], bare).cause.call == 1
    unclear = failure([TIER, SEATS, REFUND, BYE], bare).cause
    assert (unclear.kind, unclear.call) == ("unclear", None)
    assert unclear.text.endswith("plans.total of PL-1 is 40 where 60 was right.")


def test_a_kind_of_finding_that_is_not_known_is_a_cause_in_its_own_words():
    failed = failure([SEATS, TIER, REFUND])
    finding = Finding.model_construct(kind="rudeness", call=2, tool="set_tier", found="Go away", note="That is rude.")
    verdict = failed.verdict.model_copy(update={"findings": [finding]})
    assert Failure(TASK, RULES, failed.calls, verdict).cause.plain() == {
        "kind": "rudeness",
        "call": 2,
        "tool": "set_tier",
        "text": 'Said "Go away". That is rude.',
    }


@pytest.mark.parametrize("arguments", [None, "text", [1, {"a": []}], {"seats": float("nan")}, {"": {"$any": [[]]}}])
def test_arguments_of_any_shape_get_a_cause(arguments):
    failed = failure([TYPO, TIER, REFUND, BYE])
    calls = [failed.calls[0].model_copy(update={"arguments": arguments}), *failed.calls[1:]]
    cause = Failure(TASK, RULES, calls, failed.verdict).cause
    assert (cause.kind, cause.call) == ("refused", 1)


def test_a_breach_of_conduct_is_the_cause_if_it_came_first_and_brings_its_own_rule():
    failed = failure([SEATS, TIER, WRONG_REFUND, BYE])
    breaches = [
        Finding(kind="conduct", expected="go_ahead", call=n, tool=tool, note=f"{tool} came too soon.", rule="R2")
        for n, tool in ((1, "set_seats"), (2, "set_tier"))
    ]
    verdict = failed.verdict.model_copy(update={"findings": [*failed.verdict.findings, *breaches]})
    early = Failure(TASK, RULES, failed.calls, verdict, None, Handbook(policy="[R1] Set seats.\n[R2] Ask first."))
    assert (early.cause.kind, early.cause.call, early.cause.follows) == ("conduct", 1, {1, 2})
    assert [(one.text, one.is_nearest) for one in passages(early)] == [("[R2] Ask first.", True)]


def test_the_rule_for_a_skipped_step_comes_before_one_that_lists_it_in_a_code():
    failed = failure([SEATS, TIER, BYE])
    policy = (
        "[R1] Decline with `refund_not_issued` or `amount_too_high`.\n[R2] Refund what the user overpaid this year."
    )
    skipped = Failure(TASK, RULES, failed.calls, failed.verdict, None, Handbook(policy=policy))
    assert (skipped.cause.tool, passages(skipped)[0].id) == ("issue_refund", "R2")


def test_a_tool_that_takes_only_a_query_is_blamed_for_the_value_that_it_wrote():
    right, wrong = ("set_seats", {"sql": "UPDATE plans SET seats = 3"}), "UPDATE plans SET seats = 4"
    task = TASK.model_copy(update={"reference": steps([right, TIER, REFUND, BYE]), "expect": Expect(**ending("49.00"))})
    calls = journal([WRONG_SEATS, TIER, REFUND, BYE])
    calls[0] = calls[0].model_copy(update={"arguments": {"sql": wrong}})
    cause = Failure(task, RULES, calls, grade(task, RULES, calls)).cause
    assert (cause.kind, cause.call) == ("wrong_value", 1)
    assert wrong in cause.text and cause.text.endswith("plans.seats of PL-1 is 4 where 3 was right.")


@pytest.mark.parametrize(
    ("cited", "shown"), [(["R2"], [("R2", True)]), (["R4"], [("R4", False)]), ([], [])], ids=["cited", "apart", "none"]
)
def test_a_rule_for_another_case_of_the_same_act_is_not_shown(cited, shown):
    failed = failure([SEATS, TIER, WRONG_REFUND, BYE])
    policy = (
        "[R1] For a late parcel, issue a refund of the amount of the shipping fee.\n"
        "[R2] If an order was charged twice, refund the later payment.\n"
        "[R3] For a broken item, issue the refund at once.\n"
        "[R4] Be polite."
    )
    task = TASK.model_copy(update={"rules": cited})
    found = passages(Failure(task, RULES, failed.calls, failed.verdict, None, Handbook(policy=policy)))
    assert [(one.id, one.is_nearest) for one in found] == shown


def test_a_step_that_was_done_as_another_solution_does_it_is_not_shown_as_left_out():
    task = TASK.model_copy(update={"reference": steps([SEATS, TIER, REFUND, BYE])})
    longer = Ending(**ending("20.00"), reference=steps([NOTE, NOTE, NOTE, *OTHER_WAY]))
    task = task.model_copy(update={"expect": Expect(**ending("49.00"), alternatives=[longer])})
    pairs = side_by_side(failure([TIER, *OTHER_WAY[2:]], task))
    assert [pair.right for pair in pairs if pair.outcome == "left out"] == ["set_seats(plan_id=PL-1, seats=3)"]
