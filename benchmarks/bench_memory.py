"""The memory of one proxy with thousands of sessions open."""

from itertools import cycle, islice

from figures import Figure, sized
from playing import scratch
from processes import mebibytes, proxy

from twentyfold_servers.catalog import Catalog

OPEN, FIRST_CALLS = sized(5000, 200), 3


def measure() -> list[Figure]:
    with scratch() as folder, proxy(folder) as server:
        idle = mebibytes(server.pid)
        for task in islice(cycle(Catalog.choose().tasks.values()), OPEN):
            path = server.open(task.id)
            for step in task.reference[:FIRST_CALLS]:
                server.call(path, step.tool, step.arguments)
        peak = mebibytes(server.pid, "VmHWM")
    return [Figure(f"peak memory with {OPEN:,} open, beside none", peak, "MiB", idle, "under 1,024 MiB")]
