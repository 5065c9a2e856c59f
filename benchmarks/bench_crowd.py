"""Sessions that take turns on one proxy, as they do behind a model, beside the same sessions one after another."""

from itertools import cycle, islice

from figures import Figure, sized
from playing import DOMAIN, scratch
from processes import Server, cpu_seconds, proxy

from twentyfold_core.task import Task
from twentyfold_servers.catalog import Catalog

IN_TURN, CALLS = 200, sized(100, 8)


def measure() -> list[Figure]:
    # Of one domain, so that they all share its copies.
    tasks = list(islice(cycle(Catalog.choose([DOMAIN]).tasks.values()), IN_TURN))
    with scratch() as folder, proxy(folder, "--domain", DOMAIN) as server:
        _played(server, tasks, together=True)
        many, one = _played(server, tasks, together=True), _played(server, tasks, together=False)
    return [Figure(f"a call when {IN_TURN} take turns, beside one after another", many, "CPU ms", one, "at most 1.3x")]


def _played(server: Server, tasks: list[Task], *, together: bool) -> float:
    """The proxy's milliseconds of CPU for a call. Each session is played to its end."""
    scripts = [(server.open(task.id), [*task.reference[:-1][:CALLS], task.reference[-1]]) for task in tasks]
    calls = [(turn, path, step) for path, steps in scripts for turn, step in enumerate(steps)]
    began = cpu_seconds(server.pid)
    for _, path, step in sorted(calls, key=lambda call: call[0]) if together else calls:
        server.call(path, step.tool, step.arguments)
    return (cpu_seconds(server.pid) - began) / len(calls) * 1000
