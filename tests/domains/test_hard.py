"""The hard tasks: how they are chosen, their frame, and the lines of `check` that are theirs."""

import json
from datetime import date
from decimal import Decimal
from functools import cache

import pytest

from twentyfold_core.session import Limits, Options
from twentyfold_hard.hr import rules
from twentyfold_hard.hr.playbook.seating import Seating, Step
from twentyfold_hard.hr.playbook.shared_leave import Account, Call, Replay
from twentyfold_proxy.live_session import LiveSession
from twentyfold_runner.certify import buried
from twentyfold_runner.certify.replay import plan_of
from twentyfold_runner.certify.subject import TaskUnderTest
from twentyfold_servers.catalog import Catalog
from twentyfold_servers.scenarios.generate import generate_task

SUMMER, TWIN = "hr-hard-summer-plan-1", "hr-hard-summer-plan-2"


@cache
def hr():
    return Catalog.choose(["hr-hard"]).domains["hr-hard"]


def test_they_are_chosen_only_on_purpose():
    assert set(Catalog.choose(["hr"]).domains) == {"hr"}
    assert "hr-hard" not in Catalog.choose().domains
    assert Catalog.choose(["hr"], tags=["hard"]).tasks.keys() == hr().tasks.keys()
    assert Catalog.choose(tags=["hard"]).tasks.keys() >= hr().tasks.keys()
    assert SUMMER in Catalog.choose(["hr"], tags=["hard-prose"]).tasks
    assert list(Catalog.choose(tasks=[SUMMER]).tasks) == list(Catalog.choose(["hr"], [SUMMER]).tasks) == [SUMMER]


def test_each_hard_domain_is_large_and_frozen_as_it_stands():
    for domain in Catalog.choose(tags=["hard"]).domains.values():
        frozen = json.loads((domain.data / "suite.json").read_bytes())["versions"]
        assert {key: domain.edition(task).version for key, task in domain.tasks.items()} == frozen
        assert len(domain.articles) >= 100
        assert all(any(path.buried for path in task.careless) for task in domain.tasks.values())


def test_a_scenario_writes_its_frozen_task_again():
    fresh = generate_task(hr(), hr().scenarios["six-trips"], 1, 0)
    assert fresh.plain() == json.loads((hr().data / "tasks" / f"{fresh.id}.json").read_bytes())


@pytest.mark.parametrize(("limits", "calls"), [(Limits(), 600), (Limits().with_calls(200), 200)])
def test_the_call_limit_is_higher_unless_one_is_asked_for(limits, calls):
    with LiveSession(hr(), hr().tasks[SUMMER], Options(limits=limits)) as play:
        while play.stop is None:
            play.call("start_task", {})
    assert (play.stop, len(play.calls)) == ("call_limit", calls)


def test_a_search_gives_every_match_once_in_pages():
    with LiveSession(hr(), hr().tasks[SUMMER]) as play:
        pages = play.call("search_articles", {"query": "wayfarer"}).result["pages"]
        calls = [play.call("search_articles", {"query": "wayfarer", "page": page + 1}) for page in range(pages + 1)]
    found = [hit["id"] for call in calls[:-1] for hit in call.result["items"]]
    assert pages > 1 and sorted(found) == sorted(key for key, text in hr().articles.items() if "Wayfarer" in text)
    assert calls[-1].result == f"The last page is {pages}."


def test_amendments_apply_by_day_and_only_when_read():
    boston = rules.Visit(rules.HAULIER, rules.INDEPENDENTS["Boston, MA"], date(2027, 3, 16), date(2027, 3, 19))
    room, taxes = Decimal(315), Decimal(0)
    assert rules.lodging(boston, room, taxes) == 315 + 315 + 284
    assert rules.lodging(boston, room, taxes, ["FB-2718"]) == 3 * 315
    assert rules.lodging(boston, room, taxes, ["FB-2714"]) == 3 * 284


def problems(line, **changes):
    return " ".join(line(TaskUnderTest(hr(), hr().tasks[SUMMER].model_copy(update=changes))))


def test_false_twins_are_reported():
    task = hr().tasks[SUMMER]
    assert task.twins == [TWIN] and problems(buried.twins_differ) == ""
    assert "another opening" in problems(buried.twins_differ, twins=["hr-hard-six-trips-1"])
    assert "is not a task" in problems(buried.twins_differ, twins=["nobody"])
    assert "rows differ" in problems(buried.twins_differ, rows=hr().tasks["hr-hard-six-trips-1"].rows)
    assert "rows differ" in problems(buried.twins_differ, rows={})


def passes(task, steps):
    return TaskUnderTest(hr(), task).replay(plan_of(steps)).passed


def test_a_solution_fails_for_what_it_overlooks_and_not_for_its_lack_of_lookups():
    # The `careless` and `twins` lines replay no lookups. Were those needed, neither line could fail.
    for domain in Catalog.choose(tags=["hard"]).domains.values():
        task = next(iter(domain.tasks.values()))
        same = TaskUnderTest(domain, task.model_copy(update={"twins": [task.id]}))
        assert "passes here too" in " ".join(buried.twins_differ(same))


def test_a_seat_given_up_too_early_goes_to_the_waiting_list():
    task = hr().tasks["hr-hard-course-seats-1"]
    withdrawals = [step for step in task.reference if step.tool == "withdraw_from_course"]
    first, last = task.reference.index(withdrawals[0]), withdrawals[-1]
    with LiveSession(hr(), task) as play:
        play.call("start_task", {})
        assert play.call(last.tool, last.arguments).result["seat_passed_to"] is not None
    others = [step for step in task.reference[first:] if step is not last]
    assert passes(task, task.reference)
    assert not passes(task, [*task.reference[:first], last, *others])


def test_a_seat_is_freed_by_letting_whoever_waits_for_it_into_another():
    plans = Seating(
        held={"ben": 1, "cy": 2},
        usable={"ana": [1], "ben": [1, 3], "cy": [2, 3]},
        kept={1: Decimal(0), 2: Decimal(0)},
        free={3: 2},
        waiting={1: ["oz"], 2: ["oz"]},
    ).best_plans()
    assert plans == [[Step("cy", None), Step("ben", None), Step("ana", 1), Step("ben", 3), Step("cy", 3)]]


def test_a_gift_of_leave_keeps_the_reserve_and_makes_room_under_the_ceiling():
    hired, one_day = date(2025, 6, 9), (date(2027, 1, 4), date(2027, 1, 4))
    accounts = {
        "ana": Account(hired, 0, one_day),
        "ben": Account(hired, 45, one_day),
        "cy": Account(hired, 138, one_day),
    }
    history = Replay(accounts, [Call("ana", date(2027, 2, 8), date(2027, 2, 17), {"ben": 4, "cy": 2})]).history
    # They have 12, 57 and 150 hours in hand. Of eight days, one is the applicant's own and four are given.
    assert history.drawn == {("ana", "ben"): 2, ("ana", "cy"): 2} and history.unpaid["ana"] == 3
    assert history.accruals["cy", date(2027, 3, 1)] == 136 - (150 - 16)


@pytest.mark.parametrize("sign", ["-", "\N{MINUS SIGN}"])
def test_hours_taken_away_may_be_told_with_a_sign(sign):
    task = hr().tasks["hr-hard-leave-replay-1"]
    *steps, finish = task.reference
    message = finish.arguments["message"].replace("loses ", f"gets {sign}").replace("gains ", "gets +")
    assert sign in message and passes(task, [*steps, finish.model_copy(update={"arguments": {"message": message}})])
