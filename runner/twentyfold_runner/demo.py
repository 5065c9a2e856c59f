"""The run that `twentyfold demo` shows."""

from pathlib import Path

from twentyfold_core.task import Task
from twentyfold_core.verdict import Verdict
from twentyfold_grader.grading import grade
from twentyfold_proxy.live_session import LiveSession
from twentyfold_runner.agents.scripted.flaky import rehearse, slipping, solution_of
from twentyfold_runner.agents.scripted.mistakes import mistaken
from twentyfold_runner.options import RunOptions
from twentyfold_runner.run.planning import sample
from twentyfold_runner.run.running import run_trials
from twentyfold_runner.steps import play_steps
from twentyfold_servers.backend import Backend
from twentyfold_servers.catalog import Catalog

_TASKS = 6


def play_demo(folder: Path | None) -> Path:
    """Play `flaky` on a few retail tasks, with the first seed at which it makes a silent wrong write."""
    retail = Catalog.choose(["retail"])
    tasks = sample(list(retail.tasks.values()), _TASKS, seed=0)
    seed = next(seed for seed in range(100) if any(_slips_silently(retail.domain_of(t), t, seed) for t in tasks))
    chosen = Catalog(retail.domains, {task.id: task for task in tasks})
    return run_trials("flaky", chosen, RunOptions(seed=seed, run=folder)).folder


def is_silent_wrong_write(verdict: Verdict) -> bool:
    """Whether the agent finished with no failed call, and its only mistakes are wrong values."""
    return verdict.silent and all(finding.kind == "wrong" for finding in verdict.findings)


def _slips_silently(domain: Backend, task: Task, seed: int) -> bool:
    solution = solution_of(domain, task, rehearse(domain, task))
    for random in filter(None, (slipping(seed, task, trial + 1) for trial in range(RunOptions.trials))):
        with LiveSession(domain, task) as live:
            calls = play_steps(live, [step for _, step in mistaken(solution, random).steps])
            if is_silent_wrong_write(grade(task, domain.rules, calls)):
                return True
    return False
