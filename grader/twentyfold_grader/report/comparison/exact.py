"""Exact tests of whether the same tasks fail more often than before. docs/statistics.md gives the reasons."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from operator import mul
from random import Random
from typing import NamedTuple, Self, TypeAlias

LEVEL = 0.025
"""The false alarms allowed to each of the two tests, so that together they raise at most 5%."""
SMALLEST_P = 1e-9
"""Sums drop negligible tails to stay quick, so the p-value of all tasks together is never given as less."""
_NEGLIGIBLE = 1e-14
# Scores of first failures are rounded to quarters, so that their sum has an exact distribution on whole numbers.
_SCORE_STEPS = 4
# So that two chances that are equal on paper count as equal.
_ROUNDING = 1 + 1e-9


class Outcomes(NamedTuple):
    """One task's graded trials in one run."""

    trials: str
    """In order: `p` for a pass and `f` for a failure."""
    limit: int | None = None
    """If the task stops at its first failure, the number of graded trials that it would have had without one."""

    @property
    def failures(self) -> int:
        """The number of trials that failed."""
        return self.trials.count("f")

    @property
    def size(self) -> int:
        """The number of graded trials, had none been dropped."""
        return self.limit or len(self.trials)

    def after_first_failure(self) -> Self:
        """The trials that played no part in choosing a task that was chosen because it failed."""
        return self._replace(trials=self.trials[self.trials.index("f") + 1 :]) if self.failures else self


Pair: TypeAlias = tuple[Outcomes, Outcomes]
"""One task, before and after."""


class _Margins(NamedTuple):
    """All that Fisher's test holds fixed: the failures of both runs together, and each run's trials."""

    failures: int
    before: int
    after: int


class _Distribution(NamedTuple):
    """The chance of each whole number from `lowest` up."""

    lowest: int
    chances: Sequence[float]


@dataclass(frozen=True)
class Drop:
    """The evidence that tasks fail more often than before."""

    together: float
    """The p-value of all the tasks together."""
    tasks: dict[int, float]
    """Each task that fell by itself, by its place among the pairs, with its p-value corrected for their number."""

    @property
    def found(self) -> bool:
        """Whether either test raises the alarm."""
        return self.together <= LEVEL or bool(self.tasks)


def outcomes_of(tasks: Sequence[str], *, stop_early: bool) -> list[Outcomes]:
    """A run's graded trials, from a letter for each trial of each task: `p`, `f`, `e` (error) or `-` (none)."""
    graded = [letters.replace("e", "").replace("-", "") for letters in tasks]
    if not stop_early:
        return [Outcomes(trials) for trials in graded]
    # A task that failed must not be given a higher limit than one that played on and lost trials to errors, or the
    # test is biased. So errors are drawn for its dropped trials, at the run's rate, and a run cut short cuts them too.
    played = [letters.rstrip("-") for letters in tasks]
    error_rate = sum(letters.count("e") for letters in played) / max(sum(map(len, played)), 1)
    is_cut_short = any("f" not in letters and letters.endswith("-") for letters in tasks)
    reached = max(map(len, played)) if is_cut_short else None
    random, found = Random(0), []
    for letters, trials in zip(tasks, graded, strict=True):
        if "f" not in trials:
            found.append(Outcomes(trials, len(trials)))
            continue
        kept = trials[: trials.index("f") + 1]
        dropped = letters[letters.index("f") + 1 : reached]
        found.append(Outcomes(kept, len(kept) + sum(random.random() >= error_rate for _ in dropped)))
    return found


def find_drop(pairs: Sequence[Pair]) -> Drop:
    """Run both tests. If no task got worse, they find a drop at most 5% of the time."""
    return Drop(together(pairs), _each_task(pairs))


def together(pairs: Iterable[Pair]) -> float:
    """The one-sided p-value of a permutation test stratified by task, over every permutation and not a sample."""
    played = [(before, after) for before, after in pairs if before.trials and after.trials]
    if not any(_stops_early(*pair) for pair in played):
        return _upper_tail([(after.failures, _hypergeometric(_margins(before, after))) for before, after in played])
    # The first sees a slight drop in many tasks, and the second a steep one in a few. They share the level.
    which_first = _upper_tail([_which_failed_first(*pair) for pair in played])
    how_soon = _upper_tail([_first_failure(*pair) for pair in played])
    return min(2 * min(which_first, how_soon), 1.0)


def fisher(before: Outcomes, after: Outcomes) -> float:
    """The one-sided p-value of Fisher's exact test that one task fails more often."""
    margins = _margins(before, after)
    return _tails(margins)[min(margins.failures, margins.after) - after.failures]


def stands_out(pair: Pair, others: Sequence[Pair]) -> bool:
    """Whether this task would be named by itself, beside these others."""
    return _corrected(fisher(*pair), Counter(map(_family_key, [pair, *others]))) <= LEVEL


def _each_task(pairs: Sequence[Pair]) -> dict[int, float]:
    """Step down from the smallest p-value, correcting each for the tasks that are not yet named."""
    remaining = Counter(map(_family_key, pairs))
    found, corrected = {}, 0.0
    for p_value, place in sorted((fisher(*pair), place) for place, pair in enumerate(pairs)):
        corrected = max(corrected, _corrected(p_value, remaining))
        if corrected > LEVEL:
            break
        found[place] = corrected
        remaining[_family_key(pairs[place])] -= 1
    return found


def _family_key(pair: Pair) -> _Margins | None:
    """None where a task stops early: its number of trials is then a result, and cannot be held fixed."""
    return None if _stops_early(*pair) else _margins(*pair)


def _corrected(p_value: float, family: Counter[_Margins | None]) -> float:
    """The chance that any task of the family has a p-value this small. One that cannot get there adds nothing."""
    log_none = 0.0
    for margins, count in family.items():
        chance = p_value
        if margins is not None:
            tails = _tails(margins)
            reachable = bisect_right(tails, p_value * _ROUNDING)
            chance = tails[reachable - 1] if reachable else 0.0
        if count and chance >= 1:
            return 1.0
        log_none += count * math.log1p(-chance) if count else 0.0
    return abs(math.expm1(log_none))


def _stops_early(before: Outcomes, after: Outcomes) -> bool:
    return before.limit is not None or after.limit is not None


def _margins(before: Outcomes, after: Outcomes) -> _Margins:
    return _Margins(before.failures + after.failures, len(before.trials), len(after.trials))


@lru_cache(maxsize=4096)
def _hypergeometric(margins: _Margins) -> _Distribution:
    """How many of the failures fall in the later run, if they are dealt at random."""
    failures, before, after = margins
    counts = range(max(failures - before, 0), min(failures, after) + 1)
    ways = _log_choose(before + after, failures)
    chances = [math.exp(_log_choose(after, n) + _log_choose(before, failures - n) - ways) for n in counts]
    total = math.fsum(chances)
    return _Distribution(counts[0], [chance / total for chance in chances])


@lru_cache(maxsize=4096)
def _tails(margins: _Margins) -> list[float]:
    """Every p-value that Fisher's test can give with these margins, smallest first."""
    return [min(tail, 1.0) for tail in accumulate(reversed(_hypergeometric(margins).chances))]


def _log_choose(size: int, chosen: int) -> float:
    return math.lgamma(size + 1) - math.lgamma(chosen + 1) - math.lgamma(size - chosen + 1)


def _upper_tail(scored: Sequence[tuple[int, _Distribution]]) -> float:
    """The chance of a total score this high, from each task's score and its distribution if nothing changed."""
    total = _sum_of([null for _, null in scored])
    observed = sum(score for score, _ in scored)
    return max(1 - math.fsum(total.chances[: max(observed - total.lowest, 0)]), SMALLEST_P)


def _which_failed_first(before: Outcomes, after: Outcomes) -> tuple[int, _Distribution]:
    """Score 1 if the later run failed at an earlier trial: a coin's toss if nothing changed. A tie says nothing."""
    side_by_side = zip(before.trials, after.trials, strict=False)
    earlier, later = next((letters for letters in side_by_side if "f" in letters), ("p", "p"))
    return (0, _Distribution(0, [1.0])) if earlier == later else (int(later == "f"), _Distribution(0, [0.5, 0.5]))


def _first_failure(before: Outcomes, after: Outcomes) -> tuple[int, _Distribution]:
    """Score how soon the later run first failed, and give that score's distribution if nothing changed.

    The later run's trials up to its first failure, followed by the earlier run's, are then one series of like trials.
    Within a window whose length does not depend on that failure's place, every order of them is as likely as another.
    """
    first = after.trials.find("f") + 1
    played = after.trials[:first] if first else after.trials
    limit, length = after.size, before.size + 1
    if before.limit is None:
        window = (played + before.trials)[:length]
    else:
        # The earlier run shows nothing past its own first failure, so the window ends before a second one.
        window = (played + before.trials)[: min(length, limit + 1)]
        window = "f".join(window.split("f")[:2])
    scores, null = _log_rank(len(window), window.count("f"), limit)
    return scores[min(first or len(scores), len(scores)) - 1], null


@lru_cache(maxsize=4096)
def _log_rank(length: int, failures: int, limit: int) -> tuple[list[int], _Distribution]:
    """The score of a first failure at each place in a window, then that of none up to `limit`; and their chances."""
    scores, unfailed, expected = [], 1.0, 0.0
    chances: defaultdict[int, float] = defaultdict(float)
    for passed in range(min(limit, length, length - failures + 1)):
        hazard = failures / (length - passed)
        expected += hazard
        scores.append(round((1 - expected) * _SCORE_STEPS))
        chances[scores[-1]] += unfailed * hazard
        unfailed *= 1 - hazard
    scores.append(round(-expected * _SCORE_STEPS))
    chances[scores[-1]] += unfailed
    lowest = min(chances)
    return scores, _Distribution(lowest, [chances[score] for score in range(lowest, max(chances) + 1)])


def _sum_of(parts: Sequence[_Distribution]) -> _Distribution:
    """The distribution of a sum of independent parts. Halving keeps most of the convolutions short."""
    if len(parts) < 2:
        return _trimmed(parts[0]) if parts else _Distribution(0, [1.0])
    one, other = _sum_of(parts[: len(parts) // 2]), _sum_of(parts[len(parts) // 2 :])
    backwards, last = other.chances[::-1], len(other.chances) - 1
    chances = [
        sum(map(mul, one.chances[max(total - last, 0) : total + 1], backwards[max(last - total, 0) :]))
        for total in range(len(one.chances) + last)
    ]
    return _trimmed(_Distribution(one.lowest + other.lowest, chances))


def _trimmed(distribution: _Distribution) -> _Distribution:
    kept = [place for place, chance in enumerate(distribution.chances) if chance > _NEGLIGIBLE]
    return _Distribution(distribution.lowest + kept[0], distribution.chances[kept[0] : kept[-1] + 1])
