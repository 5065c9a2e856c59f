"""The whole suite, twice, in process, graded, beside the domains' tools with no journal, thread or grader."""

import time

from figures import Figure, sized
from runs import WORKERS, whole_suite

from twentyfold_servers.catalog import Catalog


def measure() -> list[Figure]:
    run, tools = whole_suite("--in-process"), _tools_alone()
    name = f"{run.trials:,} trials, beside what two cores allow for the tools alone"
    return [
        Figure(name, run.trials / run.seconds, "a second", WORKERS / tools, "200"),
        Figure("a trial, with everything, beside its tools", run.cpu / run.trials * 1000, "CPU ms", tools * 1000),
        Figure("calls in a trial", run.calls / run.trials, "calls"),
        Figure("disk for a trial", run.disk / run.trials / 1000, "KB", target="under 30 KB"),
    ]


def _tools_alone() -> float:
    catalog = Catalog.choose()
    tasks = list(catalog.tasks.values())[:: sized(1, 16)]
    for _ in range(2):
        began = time.process_time()
        for task in tasks:
            domain = catalog.domain_of(task)
            fork = domain.fork(task)
            for step in task.reference:
                if step.tool in domain.tools:
                    fork.call(step.tool, step.arguments, task.now or domain.now)
            fork.close()
    return (time.process_time() - began) / len(tasks)
