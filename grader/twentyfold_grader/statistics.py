"""The arithmetic of reliability: values in, values out. docs/statistics.md gives the reasons."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

Range: TypeAlias = tuple[float, float]

CONFIDENCE = 0.95
# A standard error below this is what rounding leaves of zero.
_ROUNDING = 1e-12


class Score(NamedTuple):
    """One task's score at one k, and the range left open by its ungraded trials."""

    value: float | None
    """None when too few trials were graded."""
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean over tasks."""

    value: float | None = None
    interval: Range | None = None
    bounds: Range | None = None
    """The mean if every ungraded trial had failed, and if every one had passed."""
    lacking: int = 0
    """Tasks left out of `value` for want of trials."""


@dataclass(frozen=True, slots=True)
class Difference:
    """A mean of paired differences."""

    value: float | None = None
    interval: Range | None = None
    sign_test: float | None = None
    """The two-sided p-value that stands in for an interval when every scenario moved alike."""
    conclusion: Literal["better", "worse", "cannot_tell"] = "cannot_tell"


def _all_drawn(hits: int, size: int) -> list[float]:
    """C(hits, k) / C(size, k) for k from 1 to size, as a running product so that no number grows large."""
    chances, chance = [], 1.0
    for drawn in range(size):
        chance *= max(hits - drawn, 0) / (size - drawn)
        chances.append(chance)
    return chances


@lru_cache(maxsize=4096)
def pass_hat(passed: int, failed: int, ungraded: int, limit: int) -> tuple[Score, ...]:
    """A task's pass^k for k from 1 to `limit`."""
    graded = passed + failed
    size = graded + ungraded
    values, lows, highs = _all_drawn(passed, graded), _all_drawn(passed, size), _all_drawn(passed + ungraded, size)
    known = [Score(values[i] if i < graded else None, lows[i], highs[i]) for i in range(min(size, limit))]
    return (*known, *[Score(None, 0.0, 0.0 if failed else 1.0)] * (limit - size))


@lru_cache(maxsize=4096)
def pass_at(passed: int, failed: int, ungraded: int, limit: int) -> tuple[Score, ...]:
    """A task's pass@k for k from 1 to `limit`: one minus the chance that all k fail."""
    all_fail = pass_hat(failed, passed, ungraded, limit)[1:]
    rest = (Score(None if value is None else 1 - value, 1 - high, 1 - low) for value, low, high in all_fail)
    return (*pass_hat(passed, failed, ungraded, limit)[:1], *rest)


def first_k(outcomes: Sequence[bool | None], limit: int) -> tuple[Score, ...]:
    """Whether a task's first k trials passed, for a run that stops tasks early. None is an ungraded trial."""
    scores, score = [], Score(1.0, 1.0, 1.0)
    for index in range(limit):
        outcome = outcomes[index] if index < len(outcomes) else None
        if outcome is False:
            score = Score(0.0, 0.0, 0.0)
        elif outcome is None and score.value:
            score = Score(None, 0.0, 1.0)
        scores.append(score)
    return tuple(scores)


def estimate(scores: Sequence[Score], scenarios: Sequence[Hashable]) -> Estimate:
    """Average tasks' scores. `scenarios` names each task's cluster."""
    if not scores:
        return Estimate()
    bounds = (math.fsum(s.low for s in scores) / len(scores), math.fsum(s.high for s in scores) / len(scores))
    known = [(s.value, scenario) for s, scenario in zip(scores, scenarios, strict=True) if s.value is not None]
    if not known:
        return Estimate(bounds=bounds, lacking=len(scores))
    mean, error, clusters = clustered(known)
    interval = None
    if clusters >= 2:
        size = mean * (1 - mean) / error**2 if error else clusters
        interval = wilson(mean, size, t_critical(clusters - 1))
    return Estimate(mean, interval, bounds, len(scores) - len(known))


def difference(pairs: Sequence[tuple[float, Hashable]]) -> Difference:
    """Judge per-task differences, each given with its scenario."""
    if not pairs:
        return Difference()
    mean, error, clusters = clustered(pairs)
    if abs(mean) < _ROUNDING:
        mean = 0.0
    if clusters < 2:
        return Difference(mean)
    direction: Literal["better", "worse"] = "better" if mean > 0 else "worse"
    if not error:
        # Every scenario moved by the mean, so all the signs agree.
        chance = 2 * 0.5**clusters if mean else 1.0
        return Difference(mean, None, chance, direction if chance < 1 - CONFIDENCE else "cannot_tell")
    margin = t_critical(clusters - 1) * error
    interval = (max(mean - margin, -1.0), min(mean + margin, 1.0))
    return Difference(mean, interval, None, direction if abs(mean) > margin else "cannot_tell")


def clustered(values: Sequence[tuple[float, Hashable]]) -> tuple[float, float, int]:
    """The mean, its cluster-robust standard error, and the number of clusters."""
    mean = math.fsum(value for value, _ in values) / len(values)
    residuals: defaultdict[Hashable, float] = defaultdict(float)
    for value, cluster in values:
        residuals[cluster] += value - mean
    count = len(residuals)
    if count < 2:
        return mean, 0.0, count
    error = math.sqrt(count / (count - 1) * sum(total**2 for total in residuals.values())) / len(values)
    return mean, error if error > _ROUNDING else 0.0, count


def wilson(share: float, size: float, critical: float) -> Range:
    """The Wilson score interval of a share, at an effective sample size."""
    weight = critical**2 / (size + critical**2)
    centre = share + weight * (0.5 - share)
    margin = critical * math.sqrt(size * share * (1 - share) + critical**2 / 4) / (size + critical**2)
    # Rounding must not put the share outside its own interval.
    return max(min(centre - margin, share), 0.0), min(max(centre + margin, share), 1.0)


@lru_cache(maxsize=1024)
def t_critical(freedom: int) -> float:
    """The two-sided critical value of Student's t, by bisection on its exact distribution."""
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        if _t_within(angle, freedom) < CONFIDENCE:
            low = angle
        else:
            high = angle
    return math.sqrt(freedom) * math.tan(low)


def _t_within(angle: float, freedom: int) -> float:
    """P(|T| < sqrt(freedom) * tan(angle)), which is a finite series for whole degrees of freedom."""
    odd, cosine = freedom % 2, math.cos(angle)
    total, term = 0.0, cosine if odd else 1.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= cosine**2 * (power + 1) / (power + 2)
    return (angle + math.sin(angle) * total) * 2 / math.pi if odd else math.sin(angle) * total
