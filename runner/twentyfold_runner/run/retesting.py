"""Choosing the tasks that failed in an earlier run, for `run --failed-in`."""

from collections.abc import Callable
from pathlib import Path

from twentyfold_core.errors import InputError
from twentyfold_grader.readable import first_few, plural
from twentyfold_grader.report.comparison.answers import read_side
from twentyfold_servers.catalog import Catalog


def only_failed(catalog: Catalog, earlier: Path, note: Callable[[str], None]) -> Catalog:
    """The chosen tasks that have a failure in an earlier run or baseline. Raises InputError if there is none."""
    run = read_side(earlier).run
    failed = [task.id for task in run.tasks if task.failures]
    if unscored := [task.id for task in run.tasks if not task.graded]:
        note(f"Not replayed, since {earlier} has no graded trial of them: {first_few(unscored)}.")
    if not failed:
        raise InputError(f"No task failed in {earlier}, so there is nothing to play again.")
    tasks = {task_id: catalog.tasks[task_id] for task_id in failed if task_id in catalog.tasks}
    if left_out := [task_id for task_id in failed if task_id not in tasks]:
        words = f"{plural(len(left_out), 'task')} that failed in {earlier} ({first_few(left_out)})"
        if not tasks:
            raise InputError(f"The chosen tasks leave out the {words}. Give that run's --domain and --tag.")
        note(f"The chosen tasks leave out {words}.")
    return Catalog(catalog.domains, tasks, catalog.sources)
