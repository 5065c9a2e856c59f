"""The careless paths that a task declares must fail."""

from collections.abc import Iterator

from twentyfold_runner.certify.replay import first_number, plan_of
from twentyfold_runner.certify.results import NotApplicable
from twentyfold_runner.certify.subject import TaskUnderTest


def paths_fail(subject: TaskUnderTest) -> Iterator[str]:
    """For their carelessness: a path that trips over a typo, or never ends, would prove nothing."""
    if not subject.task.careless:
        raise NotApplicable("The task declares no careless path.")
    for path in subject.task.careless:
        replayed = subject.replay(plan_of(path.steps))
        name = f'The careless path "{path.what}"'
        steps = zip(path.steps, replayed.calls, strict=True)
        if slip := next((call for step, call in steps if call.error and call.error != step.meets), None):
            number = slip.number - 1 + first_number(path.steps)
            yield f'{name} meets an undeclared error at step {number}, {slip.tool}: "{replayed.bug or slip.result}"'
        elif not replayed.ended:
            yield f"{name} does not end the session. End it with finish_task, as an agent would."
        elif replayed.passed:
            yield f"{name} passes. Expect the effect or the fact that it gets wrong."
        elif replayed.verdict.status == "error":
            yield f"{name} cannot be graded: {replayed.why}"
