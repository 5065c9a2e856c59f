"""The Inspect AI task `twentyfold/trials`. Inspect loads this module at every start, so the rest waits for its use."""

import logging
from typing import TYPE_CHECKING

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver

if TYPE_CHECKING:
    from twentyfold_runner.harnesses.inspect_run import Trials


@task
def trials(
    domain: str | list[str] | None = None,
    task: str | list[str] | None = None,
    tag: str | list[str] | None = None,
    sample: int | None = None,
    run: str | None = None,
    name: str | None = None,
    system_prompt: str | None = None,
    call_limit: int | None = None,
    turn_limit: int | None = None,
    faults: float | None = None,
    fault_kind: str | list[str] | None = None,
    persona: str | None = None,
    seed: int | None = None,
    user: str | None = None,
    user_base_url: str | None = None,
    judge: str | None = None,
    judge_base_url: str | None = None,
) -> Task:
    """Each sample is a task and each epoch a trial. The arguments are those of `twentyfold run`."""
    given = {option: value for option, value in locals().items() if value is not None}

    from twentyfold_runner.agents.model import VERSION
    from twentyfold_runner.harnesses.inspect_run import Trials
    from twentyfold_runner.options import RunOptions
    from twentyfold_runner.selection import choose

    catalog = choose(*(given.pop(option, ()) for option in ("domain", "task", "tag")))
    options = RunOptions.of(given)
    player = Trials(catalog, options, logging.getLogger(__name__).warning)
    samples = [
        Sample(
            id=one.id,
            input=one.user.opening or one.id,
            metadata={"domain": one.domain, "scenario": f"{one.domain}/{one.scenario or one.id}", "tags": one.tags},
        )
        for one in player.catalog.tasks.values()
    ]
    return Task(samples, solver=_solver_of(player), scorer=verdict(), epochs=options.trials, version=VERSION)


def _solver_of(player: "Trials") -> Solver:
    @solver
    def chat() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            await player.play(state)
            return state

        return solve

    return chat()


@scorer(metrics=[accuracy(), stderr(cluster="scenario")])
def verdict() -> Scorer:
    """A pass is correct and a fail incorrect. An error has no score, so it counts in no metric."""
    from twentyfold_runner.harnesses.inspect_run import RESULT

    async def score(state: TaskState, target: Target) -> Score:
        result = dict(state.store.get(RESULT) or {})
        if not result:
            return Score.unscored(explanation="No session was played. Only the task's own solver plays one.")
        status, explanation = result["verdict"]["status"], result.pop("explanation")
        if status == "error":
            return Score.unscored(answer=status, explanation=explanation, metadata=result)
        value = CORRECT if status == "pass" else INCORRECT
        return Score(value=value, answer=status, explanation=explanation, metadata=result)

    return score
