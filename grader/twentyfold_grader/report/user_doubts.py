"""The failures that may be the simulated user's fault, and the scores without them."""

from dataclasses import dataclass, replace

from twentyfold_core.verdict import Verdict
from twentyfold_grader.report.scores import Scores, score
from twentyfold_grader.report.trials import Run


@dataclass(frozen=True)
class UserDoubts:
    """How many failures are in doubt, and how far they move the headline scores."""

    trials: int
    pass_at_1_without: float | None
    """With those trials left out."""
    pass_hat_without: float | None
    """The headline pass^k with those trials counted as passes, since leaving one out would leave fewer than k."""


def user_doubts(run: Run, overall: Scores, k: int) -> UserDoubts:
    """Score the run again without the failures that are in doubt."""
    count = overall.doubts["user"]
    if not count:
        return UserDoubts(0, overall.pass_at_1.value, overall.hat(k).value)
    passed = Verdict(status="pass")
    left_out = [replace(task, trials=[t for t in task.trials if not t.verdict.has_doubt("user")]) for task in run.tasks]
    forgiven = [
        replace(task, trials=[replace(t, verdict=passed) if t.verdict.has_doubt("user") else t for t in task.trials])
        for task in run.tasks
    ]
    return UserDoubts(count, score(run, left_out, k, {}).pass_at_1.value, score(run, forgiven, k, {}).hat(k).value)
