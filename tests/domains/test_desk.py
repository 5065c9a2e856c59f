"""The shared Desk tags a task by what its reference did."""

import pytest

from twentyfold_hr import builders, domain, queries
from twentyfold_hr.models import AdjustmentKind
from twentyfold_hr.playbook.desk import HrDesk
from twentyfold_hr.terms import Team
from twentyfold_servers.kit.declarations import Scenario
from twentyfold_servers.scenarios.generate import generate_task
from twentyfold_systems import by_topic


def tags_of(steps):
    def scenario(s, _):
        me = builders.hire(s)
        leave = builders.absence(s, me, s.today.replace(month=6, day=8), s.today.replace(month=6, day=9))
        desk = HrDesk(s, me, "Hello.")
        steps(desk, leave)
        desk.close()

    return generate_task(domain, Scenario("desk", scenario, [None], []), 0, 0).tags


def test_a_write_and_a_handoff_are_not_cross_system():
    def steps(desk, leave):
        desk.write("cancel_leave", leave_id=leave.id)
        desk.write("hand_off", case_id=desk.case_id, team=next(iter(Team)), note="For you.")

    assert tags_of(steps) == []


def test_an_update_and_an_insert_in_two_systems_are_cross_system():
    def steps(desk, leave):
        desk.write("cancel_leave", leave_id=leave.id)
        run, kind = queries.open_runs(desk.s)[0], AdjustmentKind.UNPAID_LEAVE
        desk.write("add_pay_adjustment", employee_id=desk.me.id, pay_run_id=run.id, kind=kind, amount="10.00")

    assert tags_of(steps) == ["cross-system"]


def test_a_search_meant_to_find_nothing_must_find_nothing():
    with pytest.raises(ValueError, match="find_employees should have found nothing"):
        tags_of(lambda desk, _: desk.finds_nothing("find_employees", name=desk.me.name))


def test_answers_that_share_a_topic_are_joined():
    assert by_topic({"dates trip": "In May.", "trip": "To Boston."}) == {
        "dates": "In May.",
        "trip": "In May. To Boston.",
    }
