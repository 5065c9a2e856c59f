"""What the HR back end conserves and refuses, and what its invariants notice, on forks of frozen tasks."""

from decimal import Decimal

import pytest

from support.tool_bench import ForkBench
from twentyfold_hr import domain


class Bench(ForkBench):
    domain = domain

    @property
    def me(self):
        return self.task.subjects[0]

    def balance(self):
        return Decimal(self.call("get_leave", employee_id=self.me)["vacation_balance"])


bench = Bench.fixture()


def test_a_booking_takes_its_hours_and_cancelling_returns_them(bench):
    d = bench("book-vacation-1")
    before, wanted = d.balance(), d.arguments("book_leave")
    booked = d.call("book_leave", **wanted)
    assert d.balance() == before - wanted["hours"]
    assert "overlap" in d.refusal("book_leave", **wanted)
    d.call("cancel_leave", leave_id=booked["id"])
    assert d.balance() == before


def test_sick_leave_stops_at_the_balance(bench):
    d = bench("ill-on-vacation-3")
    days = {"employee_id": d.me, "kind": "sick", "first_day": "2027-09-13", "last_day": "2027-09-15"}
    assert "Only 16" in d.refusal("book_leave", hours=24, **days)
    d.call("book_leave", hours=16, **days)


def test_a_run_closes_at_its_cutoff(bench):
    d = bench("reach-the-retirement-limit-3")
    line = {"employee_id": d.me, "pay_run_id": "RUN-2027-04B", "kind": "bonus", "amount": "10.00"}
    assert "The next open run is RUN-2027-05A" in d.refusal("add_pay_adjustment", **line)
    d.now = d.now.replace(hour=16, minute=59)
    added = d.call("add_pay_adjustment", **line)
    d.now = d.now.replace(hour=17, minute=0)
    assert "closed" in d.refusal("remove_pay_adjustment", adjustment_id=added["id"])


def test_withdrawing_frees_the_seat_and_keeps_no_more_than_was_charged(bench):
    d = bench("book-course-3")
    before, wanted = d.call("find_courses", query="negotiation"), d.arguments("enroll_in_course")
    assert "from 0 to the fee" in d.refusal("enroll_in_course", **{**wanted, "budget_charge": "-1"})
    seat = d.call("enroll_in_course", **wanted)
    assert d.call("find_courses", query="negotiation") != before
    assert "present charge" in d.refusal("withdraw_from_course", enrollment_id=seat["id"], charge_kept="1190.01")
    d.call("withdraw_from_course", enrollment_id=seat["id"], charge_kept=0)
    assert d.call("find_courses", query="negotiation") == before


def test_an_approval_needs_a_record_of_its_kind(bench):
    d = bench("late-claim-4")
    wanted = d.arguments("request_approval")
    assert "No course session" in d.refusal("request_approval", **{**wanted, "kind": "training"})
    assert d.call("request_approval", **wanted)["status"] == "rejected"


@pytest.mark.parametrize(
    ("task_id", "tool", "changed", "invariant"),
    [
        ("long-vacation-2", "book_leave", {}, "unpaid_leave_is_deducted"),
        ("wrong-expense-2", "correct_expense", {}, "corrected_expenses_are_settled"),
        ("new-child-1", "add_dependent", {}, "tiers_follow_dependents"),
        ("staff-a-project-1", "add_assignment", {"percent": 65}, "nobody_is_overbooked"),
        ("client-access-1", "set_client_access", {"expires_on": "2030-01-01"}, "access_has_an_nda"),
    ],
)
def test_invariants_notice_a_job_half_done(bench, task_id, tool, changed, invariant):
    d = bench(task_id)
    assert not d.breaches()
    d.call(tool, **{**d.arguments(tool), **changed})
    assert invariant in d.breaches()


def test_a_go_ahead_hints_at_no_catch():
    assert [task.id for task in domain.tasks.values() if "confirm" in task.user.facts] == []
