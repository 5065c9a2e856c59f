"""The false alarms and power of `compare` in a seeded simulation, and its time beside that of reading the runs."""

import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from statistics import fmean, median
from tempfile import TemporaryDirectory
from typing import Any

from figures import Figure, sized

from twentyfold_grader.report.comparison.answers import read_side
from twentyfold_grader.report.comparison.change import change_between
from twentyfold_grader.report.comparison.exact import find_drop
from twentyfold_grader.report.comparison.power import power_of

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.runs import MadeUpRun
from support.simulation import mixed, pairs_of_runs, play

EARLY, ERRORS = {"stop_early": True}, {"errors": 0.1}
# Each is the number of tasks, and how runs A and B are played: 20 trials, unless it says otherwise.
DESIGNS: dict[str, tuple[int, dict[str, Any], dict[str, Any]]] = {
    "40 tasks x 20": (40, {}, {}),
    "40 x 5": (40, {"trials": 5}, {"trials": 5}),
    "40 x 20 against 40 x 5": (40, {}, {"trials": 5}),
    "10% errors in B": (40, {}, ERRORS),
    "B stops early": (40, {}, EARLY),
    "A stops early": (40, EARLY, {}),
    "both stop early": (40, EARLY, EARLY),
    "both stop early, 10% errors in B": (40, EARLY, EARLY | ERRORS),
    "1 x 1,000": (1, {"trials": 1000}, {"trials": 1000}),
    "643 x 20": (643, {}, {}),
}


def measure() -> Iterator[Figure]:
    for name, design in DESIGNS.items():
        yield from _simulated(name, *design)
    yield from _retested()
    for tasks, trials, stop_early in [(643, 20, False), (643, 20, True), (1, 1000, False)]:
        yield _timed(tasks, trials, stop_early)


def _simulated(name: str, tasks: int, before: dict[str, Any], after: dict[str, Any]) -> Iterator[Figure]:
    many, few = (1000, 50) if tasks > 100 else (600, 100) if "stop_early" in before | after else (2000, 300)
    many, few = sized(many, 20), sized(few, 10)

    def alarms(count: int, change: Callable[[list[float]], list[float]]) -> float:
        runs = pairs_of_runs(count, tasks, change=change, before=before, after=after)
        return 100 * fmean(find_drop(pairs).found for pairs in runs)

    def break_one(chances: list[float]) -> list[float]:
        best = chances.index(max(chances))
        return [0 if place == best else chance for place, chance in enumerate(chances)]

    yield Figure(f"{name}: false alarms", alarms(many, list), "%", target="at most 5%")
    yield Figure(f"{name}: a tenth of passes lost, seen", alarms(few, lambda chances: [c * 0.9 for c in chances]), "%")
    yield Figure(f"{name}: the best task broken, seen", alarms(few, break_one), "%")
    # Each pair of runs is played again, with the drop that it says it would have seen.
    stated, seen = [], []
    for seed in range(few):
        random = Random(seed)
        chances = mixed(random, tasks)
        drop = power_of(_played(random, chances, chances, before, after), 0).drop
        if drop:
            lowered = [chance * (1 - drop / fmean(chances)) for chance in chances]
            stated.append(drop)
            seen.append(find_drop(_played(random, chances, lowered, before, after)).found)
    yield Figure(f"{name}: the drop that it says it would see", 100 * median(stated), "points")
    yield Figure(f"{name}: that drop, seen", 100 * fmean(seen), "%", target="about 80%")


def _played(random: Random, first: list[float], second: list[float], before: Any, after: Any) -> list[Any]:
    pairs = zip(play(random, first, **before), play(random, second, **after), strict=True)
    return [pair for pair in pairs if pair[0].trials and pair[1].trials]


def _retested() -> Iterator[Figure]:
    """An unchanged agent plays again only the tasks that it failed."""
    naive, allowed = [], []
    for pairs in pairs_of_runs(sized(300, 20), 200, before={"trials": 5}, after={"trials": 5}):
        chosen = [(first, again) for first, again in pairs if first.failures]
        naive.append(find_drop([(again, first) for first, again in chosen]).found)
        allowed.append(find_drop([(again, first.after_first_failure()) for first, again in chosen]).found)
    yield Figure("retest of what failed in 200 x 5: falsely better", 100 * fmean(allowed), "%", target="at most 5%")
    yield Figure("the same, with no allowance for the choice", 100 * fmean(naive), "%")


def _timed(tasks: int, trials: int, stop_early: bool) -> Figure:
    random = Random(0)
    chances = mixed(random, tasks)
    with TemporaryDirectory() as temporary:
        for name in "ab":
            with MadeUpRun(Path(temporary, name)) as run:
                for number, outcomes in enumerate(play(random, chances, trials, stop_early)):
                    run.task(f"t{number}", outcomes.trials.replace("f", "h"))
                run.plan(trials, stop_early=stop_early)
        began = time.process_time()
        sides = [read_side(Path(temporary, name)) for name in "ab"]
        read = time.process_time()
        change_between(*sides)
        tested = time.process_time()
    name = f"testing {tasks} x {trials:,}{', stopped early' if stop_early else ''}, against reading both runs"
    return Figure(name, tested - read, "CPU s", read - began)
