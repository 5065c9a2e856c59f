"""As bench_waiting.py, with the tools called in process."""

from collections.abc import Iterator

from bench_waiting import waiting
from figures import Figure


def measure() -> Iterator[Figure]:
    return waiting("in process", "--in-process")
