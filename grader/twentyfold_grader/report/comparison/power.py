"""What the exact tests could have seen, and how many trials would show more. The first is a normal approximation."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean, median_low
from typing import NamedTuple

from twentyfold_grader.report.comparison.exact import LEVEL, Outcomes, Pair, stands_out

POWER = 0.8
"""A drop counts as one that would have been seen if it is seen this often."""
_ALARM, _SURE = NormalDist().inv_cdf(1 - LEVEL), NormalDist().inv_cdf(POWER)
_SHARED_ALARM = NormalDist().inv_cdf(1 - LEVEL / 2)
_STEPS = 10_000
_MAX_TRIALS = 100_000


@dataclass(frozen=True)
class Power:
    """The limits of a comparison that could not tell."""

    drop: float | None
    """The smallest fall in pass@1, spread over the tasks, that would have been seen. None if not even the largest."""
    task_failures: int | None
    """How many of `task_trials` a task that always passed must fail to be named by itself. None if all is too few."""
    task_trials: int
    settles: float | None
    """The gap in pass@1 that more trials would settle: the one that was seen, or if that is slight, half of `drop`."""
    trials: int | None
    """The trials of each task, in each run, that would settle it."""
    more_trials: int | None
    """How many more that is, in both runs together."""


class _Task(NamedTuple):
    """What a task's share of the test depends on."""

    passed: int
    graded: int
    before: int
    after: int


def power_of(pairs: Sequence[Pair], gap: float) -> Power:
    """`gap` is the difference in pass@1 that the runs show. Every task must have a graded trial in each run."""
    tasks = Counter(map(_task, pairs))
    pass_rate = fmean(_pass_at_1(side) for pair in pairs for side in pair)
    is_seen = _is_seen if all(side.limit is None for side in pairs[0]) else _is_seen_stopping_early
    lost = bisect_left(range(_STEPS + 1), True, lo=1, key=lambda step: is_seen(tasks, step / _STEPS))
    drop = lost / _STEPS * pass_rate if lost <= _STEPS else None
    failures, task_trials = _one_task(pairs)
    if not pass_rate:
        return Power(None, failures, task_trials, None, None, None)

    visible = drop or pass_rate
    settles = min(abs(gap), visible) if abs(gap) >= visible / 4 else visible / 2

    def is_enough(trials: int) -> bool:
        topped_up: Counter[_Task] = Counter()
        for task, count in tasks.items():
            topped_up[_Task(task.passed, task.graded, trials, trials)] += count
        return _is_seen(topped_up, settles / pass_rate)

    fewest = min(len(side.trials) for pair in pairs for side in pair)
    trials = _rounded_up(bisect_left(range(_MAX_TRIALS), True, lo=min(fewest + 1, _MAX_TRIALS), key=is_enough))
    more = sum(max(trials - len(side.trials), 0) for pair in pairs for side in pair)
    return Power(drop, failures, task_trials, settles, trials, more)


def _task(pair: Pair) -> _Task:
    before, after = pair
    both = before.trials + after.trials
    return _Task(both.count("p"), len(both), before.size, after.size)


def _pass_at_1(outcomes: Outcomes) -> float:
    trials = outcomes.trials if outcomes.limit is None else outcomes.trials[0]
    return trials.count("p") / len(trials)


def _is_seen(tasks: Counter[_Task], lost: float) -> bool:
    """Whether the test of all tasks together would see it, if this share of the later run's passes were failures."""
    shift = null_variance = variance = 0.0
    for task, count in tasks.items():
        rate = task.passed / task.graded
        # Unbiased for the square of the task's chance, which the square of its rate is not.
        square = rate * (task.passed - 1) / (task.graded - 1)
        before, after = task.before, task.after
        weight = before * after / (before + after)
        kept, kept_in_both = 1 - lost, 1 - lost * after / (before + after)
        shift += count * weight * rate * lost
        null_variance += count * weight * (kept_in_both * rate - kept_in_both**2 * square)
        variance += count * weight**2 * ((rate - square) / before + (kept * rate - kept**2 * square) / after)
    return shift - 0.5 >= _ALARM * math.sqrt(max(null_variance, 0)) + _SURE * math.sqrt(max(variance, 0))


def _is_seen_stopping_early(tasks: Counter[_Task], lost: float) -> bool:
    """The same for runs that stop early, by the test of which run failed first."""
    shift = decided = variance = 0.0
    for task, count in tasks.items():
        before = task.passed / task.graded
        after = before * (1 - lost)
        both_pass, limit = before * after, min(task.before, task.after)
        rounds = limit if both_pass == 1 else (1 - both_pass**limit) / (1 - both_pass)
        later_first, earlier_first = rounds * before * (1 - after), rounds * after * (1 - before)
        shift += count * (later_first - earlier_first)
        decided += count * (later_first + earlier_first)
        variance += count * (later_first + earlier_first - (later_first - earlier_first) ** 2)
    return shift - 1 >= _SHARED_ALARM * math.sqrt(decided) + _SURE * math.sqrt(max(variance, 0))


def _one_task(pairs: Sequence[Pair]) -> tuple[int | None, int]:
    """How many trials, of how many, a typical task that always passed would have to fail."""
    before, after = (median_low(pair[side].size for pair in pairs) for side in (0, 1))
    before_stops, after_stops = (side.limit is not None for side in pairs[0])
    clean = Outcomes("p" * before, before if before_stops else None)
    others = sorted(pairs, key=lambda pair: pair[0].failures + pair[1].failures)[1:]
    size = 1 if after_stops else after

    def is_named(failures: int) -> bool:
        broken = Outcomes("f" * failures + "p" * (size - failures), after if after_stops else None)
        return stands_out((clean, broken), others)

    failures = bisect_left(range(size + 1), True, lo=1, key=is_named)
    return failures if failures <= size else None, size


def _rounded_up(count: int) -> int:
    """To two figures, since it is an estimate."""
    step: int = 10 ** max(len(str(count)) - 2, 0)
    return -(-count // step) * step
