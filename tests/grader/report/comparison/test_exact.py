"""The exact tests against enumeration, and their false alarms and power in a small seeded simulation."""

from itertools import combinations, product
from math import comb

import pytest

from support.simulation import pairs_of_runs
from twentyfold_grader.report.comparison.exact import Outcomes, find_drop, fisher, outcomes_of, together
from twentyfold_grader.report.comparison.power import power_of

EARLY = {"stop_early": True}
DESIGNS = {
    "whole": ({}, {}),
    "errors": ({"errors": 0.05}, {"errors": 0.2}),
    "unequal": ({"trials": 3}, {"trials": 12}),
    "B stops": ({}, EARLY),
    "A stops": (EARLY, {}),
    "both stop, with errors": (EARLY, EARLY | {"errors": 0.2}),
}


def counted(passed, failed):
    return Outcomes("p" * passed + "f" * failed)


def test_fishers_test_gives_the_textbook_values():
    assert fisher(counted(3, 1), counted(1, 3)) == pytest.approx(17 / 70)
    assert fisher(counted(100, 0), counted(0, 100)) == pytest.approx(1 / comb(200, 100), rel=1e-9, abs=0)
    assert fisher(counted(0, 5), counted(5, 0)) == pytest.approx(1)


def test_the_tasks_together_are_tested_over_every_permutation():
    pairs = [(counted(3, 1), counted(1, 2)), (counted(2, 0), counted(2, 2)), (counted(1, 2), counted(1, 1))]
    dealt = [
        [chosen.count("f") for chosen in combinations(before.trials + after.trials, len(after.trials))]
        for before, after in pairs
    ]
    totals = [sum(failures) for failures in product(*dealt)]
    assert together(pairs) == pytest.approx(sum(total >= 5 for total in totals) / len(totals))


def test_tasks_that_always_pass_do_not_dilute_one_that_broke():
    broken = (counted(5, 0), counted(0, 5))
    assert find_drop([broken, *[(counted(5, 0), counted(5, 0))] * 600]).tasks == {0: pytest.approx(1 / 252)}
    # Among 600 tasks that pass half of the time, some task does that by chance.
    assert not find_drop([broken, *[(counted(3, 2), counted(2, 3))] * 600]).tasks


@pytest.mark.parametrize(("a_stops", "b_stops"), [(False, True), (True, False), (True, True)])
@pytest.mark.parametrize("trials", [(5, 5), (3, 6), (6, 3)])
def test_p_values_hold_for_every_way_in_which_a_task_can_stop_early(a_stops, b_stops, trials):
    def every_run(size, stop_early):
        for letters in map("".join, product("pf", repeat=size)):
            yield outcomes_of([letters], stop_early=stop_early)[0], letters.count("p")

    cases = list(product(every_run(trials[0], a_stops), every_run(trials[1], b_stops)))
    for test in (fisher, lambda *pair: together([pair])):
        results = sorted((test(a, b), passed_a + passed_b) for (a, passed_a), (b, passed_b) in cases)
        for chance in (0.2, 0.5, 0.8, 0.95):
            as_small = 0
            for p_value, passed in results:
                as_small += chance**passed * (1 - chance) ** (sum(trials) - passed)
                assert as_small <= p_value + 1e-9


@pytest.mark.parametrize("design", DESIGNS)
def test_false_alarms_are_rare_and_a_real_drop_is_seen(design):
    before, after = DESIGNS[design]

    def alarms(count, change):
        runs = pairs_of_runs(count, 8, change=change, before=before, after=after)
        return sum(find_drop(pairs).found for pairs in runs) / count

    assert alarms(200, list) <= 0.05
    assert alarms(30, lambda chances: [chance * 0.4 for chance in chances]) >= 0.8


def test_the_drop_that_would_have_been_seen_is_seen_four_times_in_five():
    def steady(_, tasks):
        return [0.95] * tasks

    power = power_of(next(pairs_of_runs(1, 20, truth=steady)), 0)
    for drop, trials in [(power.drop, 20), (power.settles, power.trials)]:
        each = {"trials": trials}
        runs = pairs_of_runs(100, 20, truth=steady, change=lambda _, d=drop: [0.95 - d] * 20, before=each, after=each)
        assert 70 <= sum(find_drop(pairs).found for pairs in runs) <= 92
