"""What to fix first: failures grouped by their cause, with what each group costs."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from twentyfold_core.journal import ASK_USER, FINISH_TASK
from twentyfold_grader import statistics
from twentyfold_grader.causes.cause import Cause, heading
from twentyfold_grader.report.trials import Run, TaskTrials, Trial

_NOT_CALLED = {"crashed": "before ", "cut_off": "before ", "skipped": "no ", "no_action": "no "}
_MESSAGES = {ASK_USER: "a message", FINISH_TASK: "the last message"}


@dataclass(frozen=True)
class Fix:
    """The failures that have one kind of cause, or that have it in one tool."""

    kind: str
    what: str
    tool: str | None
    trials: int
    harmful: int
    tasks: int
    gain: float | None
    """How much the run's pass^k would rise if these trials had passed. None where that cannot be known."""
    example: str
    """The cause of the first of `sessions`."""
    sessions: list[str]
    """The harmful ones first."""
    tools: list["Fix"] = field(default_factory=list)

    @property
    def place(self) -> str | None:
        """The tool, as it is shown: so that one which was only due, or only carried a message, is not blamed."""
        if self.tool in _MESSAGES and self.kind not in _NOT_CALLED:
            return _MESSAGES[self.tool]
        return self.tool and f"{_NOT_CALLED.get(self.kind, '')}{self.tool}"


def fixes(run: Run, causes: Mapping[str, Cause], k: int) -> list[Fix]:
    """One for each kind of cause, the most harmful first, and then the most costly. `causes` are by session."""
    scored = sum(task.graded >= k for task in run.tasks)

    def fix(failures: Sequence[tuple[TaskTrials, Trial]], tool: str | None, tools: Sequence[Fix] = ()) -> Fix:
        trials = sorted((trial for _, trial in failures), key=lambda trial: not trial.verdict.harmful)
        by_task = Counter(task for task, _ in failures)
        first = causes[trials[0].session.id]
        # A task that was stopped at its first failure may have failed again.
        is_known = scored and not run.stop_early
        return Fix(
            kind=first.kind,
            what=heading(first.kind),
            tool=tool,
            trials=len(trials),
            harmful=sum(trial.verdict.harmful for trial in trials),
            tasks=len(by_task),
            gain=sum(_gain(task, mended, k) for task, mended in by_task.items()) / scored if is_known else None,
            example=first.text,
            sessions=[trial.session.id for trial in trials],
            tools=sorted(tools, key=_urgency),
        )

    groups: defaultdict[str, list[tuple[TaskTrials, Trial]]] = defaultdict(list)
    for task in run.tasks:
        for trial in task.failures:
            if trial.verdict.findings:
                groups[causes[trial.session.id].kind].append((task, trial))
    found = []
    for failures in groups.values():
        by_tool = defaultdict(list)
        for task, trial in failures:
            by_tool[causes[trial.session.id].tool].append((task, trial))
        found.append(fix(failures, None, [fix(some, tool) for tool, some in by_tool.items()]))
    return sorted(found, key=_urgency)


def _urgency(fix: Fix) -> tuple[float | str, ...]:
    return -fix.harmful, -(fix.gain or 0), -fix.trials, fix.kind, fix.tool or ""


def _gain(task: TaskTrials, mended: int, k: int) -> float:
    def pass_hat(more: int) -> float:
        return statistics.pass_hat(len(task.passes) + more, len(task.failures) - more, 0, k)[-1].value or 0.0

    return pass_hat(mended) - pass_hat(0)
