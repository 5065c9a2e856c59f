"""The numbers for any set of tasks: the whole run, a domain, a scenario or a tag."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

from twentyfold_core.verdict import DOUBTS, SIGNATURES, Verdict
from twentyfold_grader import statistics
from twentyfold_grader.report.trials import Run, TaskTrials
from twentyfold_grader.statistics import Estimate, Score


@dataclass(frozen=True)
class Failures:
    """Counts of failed trials, by signature and by harm."""

    count: int
    signatures: dict[str, int]
    harmful: int
    harmless: int
    silent: int


@dataclass(frozen=True)
class Claims:
    """Counts of graded trials by what the user was told, in the domains that declare deeds."""

    checked: int
    failed: int
    claimed_success: int
    """Failed trials whose last message said that work was done."""
    false: int
    """Trials with a `claim` finding."""


@dataclass(frozen=True, eq=False)
class _ByK(Mapping[int, Estimate]):
    """Estimates for k from 1 to `max_k`, worked out when asked for: most formats show one k of each group."""

    max_k: int
    at: Callable[[int], Estimate]

    def __getitem__(self, k: int) -> Estimate:
        if not 1 <= k <= self.max_k:
            raise KeyError(k)
        return self.at(k)

    def __iter__(self) -> Iterator[int]:
        return iter(range(1, self.max_k + 1))

    def __len__(self) -> int:
        return self.max_k


@dataclass(frozen=True)
class Scores:
    """The counts and estimates for one set of tasks. `pass_hat` and `pass_at` are by k."""

    tasks: int
    scenarios: int
    planned: int
    graded: int
    passed: int
    errors: int
    missing: int
    skipped: int
    pass_hat: Mapping[int, Estimate]
    pass_at: Mapping[int, Estimate]
    share: float | None
    """The share of requests done right: the mean over tasks of the mean over their graded trials."""
    do_nothing: float | None
    failures: Failures
    conduct: dict[str, int]
    doubts: dict[str, int]
    """Trials with a doubt of each kind."""
    claims: Claims

    @property
    def pass_at_1(self) -> Estimate:
        """The chance that one trial passes."""
        return self.pass_hat.get(1, Estimate())

    def hat(self, k: int) -> Estimate:
        """pass^k: the chance that all of k trials pass."""
        return self.pass_hat.get(k, Estimate(lacking=self.tasks))

    def at(self, k: int) -> Estimate:
        """pass@k: the chance that at least one of k trials passes."""
        return self.pass_at.get(k, Estimate(lacking=self.tasks))

    def plain(self) -> dict[str, Any]:
        """The scores as `report --json` prints them."""
        hat, at = dict(self.pass_hat), dict(self.pass_at)

        def part(name: str) -> dict[str, Any]:
            return {
                "pass_at_1": getattr(self.pass_at_1, name),
                "pass_hat": {str(k): getattr(found, name) for k, found in hat.items()},
                "pass_at": {str(k): getattr(found, name) for k, found in at.items()},
            }

        counts = ("tasks", "scenarios", "planned", "graded", "passed", "errors", "missing", "skipped")
        return {
            **{name: getattr(self, name) for name in counts},
            "trials": self.graded + self.errors,
            **part("value"),
            "intervals": part("interval"),
            "bounds": part("bounds"),
            "lacking": {str(k): found.lacking for k, found in hat.items()},
            "share": self.share,
            "do_nothing": self.do_nothing,
            "claims": asdict(self.claims),
            "failures": asdict(self.failures),
            "conduct": self.conduct,
            "doubts": self.doubts,
        }


def headline_k(run: Run) -> int:
    """The k to lead with: the planned number of trials, or else the most that half of the graded tasks have."""
    counts = sorted(task.graded for task in run.tasks if task.graded)
    if run.plan and (run.stop_early or not counts or counts[len(counts) // 2] >= run.plan.trials):
        return run.plan.trials
    return counts[len(counts) // 2] if counts else 1


def task_pass_hat(run: Run, task: TaskTrials, max_k: int) -> tuple[Score, ...]:
    """One task's pass^k for k from 1 to `max_k`, by the rule for its kind of run."""
    if not run.stop_early:
        return statistics.pass_hat(len(task.passes), len(task.failures), task.errors + task.missing, max_k)
    outcomes = {trial.number: True for trial in task.passes} | {trial.number: False for trial in task.failures}
    return statistics.first_k([outcomes.get(run.first + index) for index in range(max_k)], max_k)


def score(run: Run, tasks: Sequence[TaskTrials], min_k: int, idle_passes: Mapping[str, bool]) -> Scores:
    """Score a set of tasks. `idle_passes` says, for each that can be graded, whether doing nothing passes it."""
    max_k = max([min_k, run.plan.trials if run.plan else 0, *(task.graded for task in tasks)])
    scenarios = [task.scenario for task in tasks]

    def means(curves: Sequence[Sequence[Score]]) -> _ByK:
        return _ByK(max_k if tasks else 0, lambda k: statistics.estimate([one[k - 1] for one in curves], scenarios))

    hat = uncensored = means([task_pass_hat(run, task, max_k) for task in tasks])
    if run.stop_early:
        hat = _ByK(len(hat), lambda k: _unless_censored(uncensored[k]))
        at = _ByK(len(hat), lambda k: hat[k] if k == 1 else Estimate(lacking=len(tasks)))
    else:
        at = means([statistics.pass_at(len(t.passes), len(t.failures), t.errors + t.missing, max_k) for t in tasks])

    failed = [trial.verdict for task in tasks for trial in task.failures]
    signatures = Counter(verdict.signature for verdict in failed)
    harmful = sum(verdict.harmful for verdict in failed)
    # An imported verdict has no signature, and nothing is known of its harm.
    harmless = sum(verdict.signature is not None and not verdict.harmful for verdict in failed)
    idle = [idle_passes[task.id] for task in tasks if task.id in idle_passes]
    conduct = Counter(
        lapse for task in tasks for trial in (*task.passes, *task.failures) for lapse in trial.verdict.conduct
    )
    return Scores(
        tasks=len(tasks),
        scenarios=len(set(scenarios)),
        planned=sum(len(task.trials) + task.missing + task.skipped for task in tasks),
        graded=sum(task.graded for task in tasks),
        passed=sum(len(task.passes) for task in tasks),
        errors=sum(task.errors for task in tasks),
        missing=sum(task.missing for task in tasks),
        skipped=sum(task.skipped for task in tasks),
        pass_hat=hat,
        pass_at=at,
        share=_share(run, tasks),
        do_nothing=sum(idle) / len(idle) if idle else None,
        failures=Failures(
            count=len(failed),
            signatures={name: signatures[name] for name in SIGNATURES},
            harmful=harmful,
            harmless=harmless,
            silent=sum(verdict.silent for verdict in failed),
        ),
        doubts={kind: sum(trial.verdict.has_doubt(kind) for task in tasks for trial in task.trials) for kind in DOUBTS},
        conduct=dict(sorted(conduct.items())),
        claims=_claims([trial.verdict for task in tasks for trial in (*task.passes, *task.failures)]),
    )


def _share(run: Run, tasks: Sequence[TaskTrials]) -> float | None:
    """Unknown if any verdict lacks one, as an imported one does. Under `--stop-early`, first trials give it."""
    means = []
    for task in tasks:
        trials = [t for t in (*task.passes, *task.failures) if not run.stop_early or t.number == run.first]
        shares = [trial.verdict.share for trial in trials if trial.verdict.share is not None]
        if len(shares) < len(trials):
            return None
        means += [fmean(shares)] if shares else []
    return fmean(means) if means else None


def _claims(verdicts: Sequence[Verdict]) -> Claims:
    checked = [verdict for verdict in verdicts if verdict.claimed_success is not None]
    failed = [verdict for verdict in checked if verdict.status == "fail"]
    return Claims(
        checked=len(checked),
        failed=len(failed),
        claimed_success=sum(bool(verdict.claimed_success) for verdict in failed),
        false=sum(any(finding.kind == "claim" for finding in verdict.findings) for verdict in failed),
    )


def _unless_censored(found: Estimate) -> Estimate:
    """Until a task that is still passing reaches k, only failed tasks have a score, so a mean of 0 says nothing."""
    return Estimate(None, None, found.bounds, found.lacking) if found.lacking and not found.value else found
