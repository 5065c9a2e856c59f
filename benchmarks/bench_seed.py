"""Grading a session on a large seed, beside a small one."""

from bench_grading import costs
from figures import Figure, sized
from playing import TASK, grown

SESSIONS, LARGE = sized(200, 20), sized(200, 20)


def measure() -> list[Figure]:
    by_seed = []
    for megabytes in (LARGE, 2):
        with grown(megabytes) as catalog:
            by_seed.append(costs(catalog, [catalog.task(TASK)] * SESSIONS)[1])
    return [Figure(f"grading on a {LARGE} MB seed, beside a 2 MB one", by_seed[0], "CPU ms", by_seed[1], "about 1x")]
