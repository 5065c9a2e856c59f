"""Fresh tasks give less away than the frozen ones, whose rows cannot change."""

from dataclasses import replace

from twentyfold_runner.certify.checks import check_task
from twentyfold_runner.certify.predictable import predictability
from twentyfold_servers.discovery import load
from twentyfold_servers.scenarios.generate import generate_task


def test_variants_that_differ_only_in_their_records_open_alike():
    (domain,) = load("insurance")
    scenario = domain.scenarios["reinstatement"]
    fresh = [generate_task(domain, scenario, variant, 5) for variant in range(4)]
    assert len({task.user.opening for task in fresh}) == 1
    assert len({domain.tasks[task.id].user.opening for task in fresh}) == 4
    assert check_task(domain, fresh[3]).status == "certified"


def test_a_twist_gives_the_same_request_another_outcome():
    (domain,) = load("booking")
    scenario = domain.scenarios["waiver-on-file"]
    # A hotel's waiver is on file, and in a twisted task it lapsed yesterday.
    frozen, *fresh = (generate_task(domain, scenario, 0, seed) for seed in range(9))
    refunded = {any(step.tool == "refund_charge" for step in task.reference): task for task in fresh}
    assert frozen.plain() == domain.tasks[frozen.id].plain()
    assert {task.user.opening for task in fresh} == {frozen.user.opening}
    assert refunded.keys() == {True, False}
    assert check_task(domain, refunded[False]).status == "certified"
    assert refunded[True].summary == frozen.summary
    assert refunded[False].summary.startswith(frozen.summary) and "outcome may differ" in refunded[False].summary


def test_an_opening_about_another_car_is_not_borrowed():
    (domain,) = load("insurance")
    # The fourth variant is about a sports car, and the third about an ordinary one.
    scenario = replace(domain.scenarios["title-trouble"], same_opening=[(4, 3)])
    assert "Porsche" not in generate_task(domain, scenario, 2, 5).user.opening


def test_the_figures_fall_with_shared_openings_and_other_orders(monkeypatch):
    (domain,) = load("retail")
    scenario = domain.scenarios["return-window"]
    monkeypatch.setattr(domain, "scenarios", {scenario.name: scenario})
    now = predictability(domain)
    monkeypatch.setattr(domain, "scenarios", {scenario.name: replace(scenario, same_opening=())})
    monkeypatch.setattr("twentyfold_retail.playbook.desk.add_other_orders", lambda *_: None)
    before = predictability(domain)
    assert (before.by_opening, before.listed_first, before.by_chance) == (1, 1, 0.5)
    assert now.by_opening == 0.6 and now.listed_first < 0.5 and now.by_chance == 0.2


def test_a_variant_that_fails_on_the_seed_is_named(monkeypatch):
    (domain,) = load("retail")
    scenario = domain.scenarios["return-window"]
    monkeypatch.setattr(domain, "scenarios", {scenario.name: replace(scenario, write=lambda s, case: {}["gone"])})
    found = predictability(domain)
    assert (found.tasks, found.by_opening, len(found.left_out)) == (0, None, 5)
    assert found.left_out["retail-return-window-1"] == "KeyError: 'gone'"
