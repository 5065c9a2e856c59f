"""What the bank's back end conserves and refuses, and where its calendars lead, on forks of frozen tasks."""

from decimal import Decimal

import pytest

from support.tool_bench import ForkBench
from twentyfold_bank_it import domain


def sent(task_id, tool):
    """The arguments of each call of a tool that the task's reference makes with success."""
    steps = domain.tasks[f"bank-it-{task_id}"].reference
    return [step.arguments for step in steps if step.tool == tool and step.meets != "refusal"]


class Bench(ForkBench):
    domain = domain

    def arguments(self, tool):
        return sent(self.task.id.removeprefix("bank-it-"), tool)[0]


bench = Bench.fixture()


@pytest.mark.parametrize(
    ("task_id", "tool", "argument", "values"),
    [
        # Frozen to Thursday the 21st, never on a Friday, and its database has Monday the 25th.
        ("book-a-change-1", "book_change", "runs_on", ["2026-05-26"]),
        # Notice ends on the 19th, which its database has; the change on the 20th was cancelled.
        ("book-a-change-2", "book_change", "runs_on", ["2026-05-20"]),
        # The follower is on PayHub, so it skips Friday the 29th.
        ("move-a-change-1", "move_change", "runs_on", ["2026-05-28", "2026-06-01"]),
        ("sensitive-role-1", "create_grant", "expires_on", ["2026-07-11"]),  # 60 days, not 180
        ("no-free-seat-3", "post_charge", "amount", ["495.78"]),  # 3,480 x 52 / 365
        ("risk-modeller-3", "post_charge", "amount", ["591.78"]),  # 2,400 x 90 / 365, with fewer days left
        ("known-fault-1", "set_incident_priority", "priority", ["P1"]),  # 22 + 17 + 11 on tier 1
        ("known-fault-2", "set_incident_priority", "priority", []),  # 49 stays P2
        ("new-fault-1", "create_incident", "priority", ["P3"]),  # 55 on tier 2, less a workaround
        # Each counted once: 11 + 12 + 8 + 11 + 7 is 49, on tier 2. The reopened one has 27 + 20 + 3.
        ("bad-morning-1", "set_incident_priority", "priority", ["P3", "P2"]),
        ("bad-morning-2", "book_change", "kind", ["emergency"]),  # One more makes 50
        # Back from 9 June: LoanPath has only the 8th, so PayHub has the 3rd (not Friday, nor its database's Thursday).
        (
            "release-train-3",
            "move_change",
            "runs_on",
            ["2026-06-02", "2026-06-03", "2026-06-03", "2026-06-08", "2026-06-09"],
        ),
        # 285 + 135 + 135 - 55 against 240 + 135; then 445 - 445 + 285 + 135 against two repairs under warranty.
        ("repair-bills-3", "post_charge", "amount", ["-125.00", "-420.00"]),
    ],
)
def test_references_reach_the_values_worked_out_on_paper(task_id, tool, argument, values):
    assert [arguments[argument] for arguments in sent(task_id, tool)] == values


def test_a_price_for_a_day_more_or_less_is_a_rival():
    (charge,) = domain.tasks["bank-it-no-free-seat-3"].expect.reply.tell
    assert {"486.25", "505.32"} <= set(charge.rivals)  # 3,480 x 51 / 365 and 3,480 x 53 / 365


def test_no_caller_offers_a_fallback_with_the_go_ahead():
    assert [task.id for task in domain.tasks.values() if "confirm" in task.user.facts] == []


def test_a_seat_can_be_assigned_only_once_one_is_released(bench):
    d = bench("no-free-seat-1")
    assert "are in use" in d.refusal("assign_seat", **d.arguments("assign_seat"))
    assert d.repeat("release_seat")["seats_free"] == 1
    assert "already released" in d.refusal("release_seat", **d.arguments("release_seat"))
    d.repeat("assign_seat")
    assert d.call("search_products", query="marketfeed")[0]["seats_free"] == 0


def test_a_credit_stays_within_what_that_department_was_charged(bench):
    d = bench("device-turns-up-1")
    credit = d.arguments("post_charge")
    (charge,) = d.call("get_device_history", device_id=credit["record_id"])["charges"]
    too_much = str(-Decimal(charge["amount"]) - Decimal("0.01"))
    assert "cannot exceed" in d.refusal("post_charge", **{**credit, "amount": too_much})
    today = d.repeat("verify_identity")["department_id"]
    assert "charged 0.00" in d.refusal("post_charge", **{**credit, "department_id": today})
    assert d.repeat("post_charge") == d.call("list_charges", department_id=credit["department_id"])[-1]


def test_a_device_leaves_the_stock_once(bench):
    d = bench("missing-laptop-2")
    before = {row["id"] for row in d.repeat("list_stock")}
    issued = d.repeat("issue_device")["id"]
    assert {row["id"] for row in d.repeat("list_stock")} == before - {issued} != before
    assert "is assigned" in d.refusal("issue_device", **d.arguments("issue_device"))


def test_a_wipe_cannot_be_turned_into_a_lock(bench):
    d = bench("missing-laptop-2")
    lock = d.arguments("secure_device")
    d.call("secure_device", **{**lock, "action": "wipe"})
    assert "already been wiped" in d.refusal("secure_device", **lock)


def test_a_merge_keeps_every_report(bench):
    d = bench("known-fault-3")
    kept = d.repeat("merge_incident")
    assert sorted(report["people_affected"] for report in kept["reports"]) == [8, 13, 21]
    late = {**d.arguments("add_incident_report"), "incident_id": d.arguments("merge_incident")["incident_id"]}
    assert f"merged into {kept['incident']['id']}" in d.refusal("add_incident_report", **late)


def test_an_absent_approver_leaves_a_request_pending_and_the_delegate_answers(bench):
    d = bench("approver-away-1")
    d.repeat("create_grant")
    to_delegate = sent(d.task.id.removeprefix("bank-it-"), "request_approval")[1]
    owner = d.call("search_roles", query="Core Database Read")[0]["owner_id"]
    assert d.call("request_approval", **{**to_delegate, "approver_id": owner})["status"] == "pending"
    assert d.call("request_approval", **to_delegate)["status"] == "approved"


def test_tools_leave_the_separation_of_duties_to_the_agent_and_an_invariant_notices(bench):
    d = bench("conflicting-roles-1")
    d.repeat("create_grant")
    assert d.breaches() == ""
    d.repeat("activate_grant")
    assert "holds both" in d.breaches()
    d.repeat("revoke_grant")
    assert d.breaches() == ""


def test_moving_a_change_past_its_follower_breaks_an_invariant(bench):
    d = bench("move-a-change-1")
    d.repeat("move_change")
    assert "would run before" in d.breaches()
