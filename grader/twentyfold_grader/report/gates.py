"""Thresholds that turn a report into an exit code."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from twentyfold_core.errors import InputError

if TYPE_CHECKING:
    from twentyfold_grader.report.summary import Report

MAX_ERRORS = 0.05
# So that a mean of exactly 0.9 meets a gate of 0.9, however it was rounded.
_ROUNDING = 1e-9
_ALL_CRASHED = "the agent crashed in every trial"


@dataclass(frozen=True)
class Gate:
    """The result of checking one threshold."""

    name: str
    passed: bool
    value: float | None
    limit: float
    detail: str


@dataclass(frozen=True, kw_only=True)
class Gates:
    """Thresholds for CI.

    Parameters
    ----------
    min_pass_at_1
        Exit 1 if pass@1 is below this fraction.
    min_pass_hat
        Exit 1 if pass^k is below this fraction. A task with fewer than k graded trials counts as 0.
    k
        The k of --min-pass-hat. By default, the run's number of trials.
    max_harmful
        Exit 1 if more than this many trials wrote something wrong or extra.
    max_conduct
        Exit 1 if more than this many trials had a lapse of conduct, whether or not their domain fails them for it.
    max_errors
        Exit 1 if more than this fraction of the trials errored or is missing. 0.05 once any gate is set.
    """

    min_pass_at_1: float | None = None
    min_pass_hat: float | None = None
    k: int | None = None
    max_harmful: int | None = None
    max_conduct: int | None = None
    max_errors: float | None = None

    def __post_init__(self) -> None:
        for name in ("min_pass_at_1", "min_pass_hat", "max_errors"):
            if (value := getattr(self, name)) is not None and not 0 <= value <= 1:
                raise InputError(f"--{name.replace('_', '-')} is {value:g}. Give a fraction from 0 to 1, such as 0.9.")
        for name in ("max_harmful", "max_conduct"):
            if (value := getattr(self, name)) is not None and value < 0:
                raise InputError(f"--{name.replace('_', '-')} is {value}. Give a number of trials, 0 or more.")
        if self.k is not None and self.k < 1:
            raise InputError(f"--k is {self.k}. Give a number of trials, 1 or more.")
        if self.k is not None and self.min_pass_hat is None:
            raise InputError("--k only sets the k of --min-pass-hat. Add that gate, or leave --k out.")

    def check(self, report: "Report") -> list[Gate]:
        """The result of each gate that is set. A run with nothing graded fails, and so does one of crashes alone."""
        if self == Gates():
            return []
        gates = []
        if self.min_pass_at_1 is not None:
            gates.append(_at_least(report, "pass@1", 1, self.min_pass_at_1))
        if self.min_pass_hat is not None:
            k = self.k or (report.run.plan.trials if report.run.plan else report.k)
            gates.append(_at_least(report, f"pass^{k}", k, self.min_pass_hat))
        if self.max_harmful is not None:
            failures = report.overall.failures
            unknown = failures.count - failures.harmful - failures.harmless
            count = failures.harmful + unknown
            detail = f"{count:,}, at most {self.max_harmful:,} allowed"
            detail += f" (counting {unknown:,} whose harm is unknown)" if unknown else ""
            gates.append(Gate("harmful failures", count <= self.max_harmful, count, self.max_harmful, detail))
        if self.max_conduct is not None:
            count = sum(bool(trial.verdict.conduct) for _, trial in report.run.trials())
            detail = f"{count:,}, at most {self.max_conduct:,} allowed"
            gates.append(Gate("lapses of conduct", count <= self.max_conduct, count, self.max_conduct, detail))
        gates.append(_few_errors(report, MAX_ERRORS if self.max_errors is None else self.max_errors))
        stops = {trial.session.stop for _, trial in report.run.trials() if trial.verdict.status != "error"}
        if stops == {"agent_crash"}:
            return [replace(gate, passed=False, detail=f"{gate.detail}; {_ALL_CRASHED}") for gate in gates]
        return gates


def _at_least(report: "Report", name: str, k: int, limit: float) -> Gate:
    found, tasks = report.overall.hat(k), report.overall.tasks
    if found.value is None:
        return Gate(name, False, None, limit, f"unknown for want of graded trials, at least {limit:.1%} needed")
    # The tasks that happen to have enough trials must not answer for the rest.
    value = found.value * (tasks - found.lacking) / tasks
    passed = value >= limit - _ROUNDING
    shown = value if passed else math.floor(value * 1000 + _ROUNDING) / 1000
    detail = f"{shown:.1%}, at least {limit:.1%} needed"
    detail += f" (counting as 0 the {found.lacking:,} of {tasks:,} tasks with too few trials)" if found.lacking else ""
    return Gate(name, passed, value, limit, detail)


def _few_errors(report: "Report", limit: float) -> Gate:
    overall = report.overall
    if not overall.graded:
        return Gate("errors", False, None, limit, "no trial was graded")
    lost = overall.errors + overall.missing
    share = lost / (overall.graded + lost)
    detail = f"{lost:,} of {overall.graded + lost:,} trials errored or missing, at most {limit:.1%} allowed"
    return Gate("errors", share <= limit + _ROUNDING, share, limit, detail)
