"""A buried fact can be found, and it alone sets a task apart from its twins."""

from collections.abc import Iterator

from twentyfold_core.task import Task
from twentyfold_runner.certify.leaves import leaves
from twentyfold_runner.certify.replay import plan_of
from twentyfold_runner.certify.results import NotApplicable
from twentyfold_runner.certify.subject import TaskUnderTest

_MOST_ROWS_APART = 3


def facts_are_shown(subject: TaskUnderTest) -> Iterator[str]:
    """The `careless` line shows that overlooking each one fails. This shows that the reference reads it."""
    buried = {path.what: path.buried for path in subject.task.careless if path.buried}
    if not buried:
        raise NotApplicable("The task declares no buried fact.")
    results = (str(value) for call in subject.solution.replayed.calls for _, value in leaves(call.result))
    shown = " ".join(" ".join(results).split())
    for what, words in buried.items():
        if " ".join(words.split()) not in shown:
            yield f'A careless path {what}, but no result of the reference says "{words}". Have it read that.'


def twins_differ(subject: TaskUnderTest) -> Iterator[str]:
    """A twin opens alike and starts from nearly the same rows, yet its reference fails here."""
    task = subject.task
    if not task.twins:
        raise NotApplicable("The task has no twin.")
    for name in task.twins:
        twin = subject.domain.tasks.get(name)
        if twin is None:
            yield f"Its twin {name} is not a task of {subject.domain.name}."
        elif twin.user.opening != task.user.opening:
            yield f"Its twin {name} has another opening."
        elif max(len(_rows(task) - _rows(twin)), len(_rows(twin) - _rows(task))) > _MOST_ROWS_APART:
            yield (
                f"More than {_MOST_ROWS_APART} of its rows differ from those of its twin {name}. "
                "Make the same random draws in both, and add a row that only one has last."
            )
        else:
            # A hard task's lookups are too many to replay. Another's may be needed, as for a rule of conduct.
            skipped = {name for name, tool in subject.domain.tools.items() if tool.read_only and task.is_hard}
            steps = [step for step in twin.reference if step.tool not in skipped or step.save]
            if subject.replay(plan_of(steps)).passed:
                yield f"The reference of its twin {name} passes here too. Let the buried fact change the outcome."


def _rows(task: Task) -> set[str]:
    return {f"{table} {row}" for table, rows in task.rows.items() for row in rows}
