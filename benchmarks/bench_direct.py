"""The whole suite, four times, in process, graded, beside the domains' tools with no journal, thread or grader."""

from figures import Figure
from playing import tools_alone
from runs import WORKERS, whole_suite


def measure() -> list[Figure]:
    run, tools = whole_suite(4, "--in-process"), tools_alone()[0]
    name = f"{run.trials:,} trials, beside what two cores allow for the tools alone"
    return [
        Figure(name, run.trials / run.seconds, "a second", WORKERS / tools, "at least 100"),
        Figure("a trial, with everything, beside its tools", run.cpu / run.trials * 1000, "CPU ms", tools * 1000),
        Figure("calls in a trial", run.calls / run.trials, "calls"),
        Figure("disk for a trial", run.disk / run.trials / 1000, "KB", target="under 30 KB"),
    ]
