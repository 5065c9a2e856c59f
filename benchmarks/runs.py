"""`twentyfold run --agent reference`, timed from its spawn to its exit."""

import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from figures import sized
from playing import scratch
from processes import COMMAND, cpu_of_children

from twentyfold_core.store import Store

WORKERS = 2


@dataclass(frozen=True)
class Run:
    trials: int
    calls: int
    seconds: float
    cpu: float
    """Seconds, in all its processes."""
    disk: int


def command(folder: Path, *options: str) -> list[str]:
    return [*COMMAND, "run", "--agent", "reference", "--run", str(folder), *options]


def counted(folder: Path) -> tuple[int, int, int]:
    """The trials, all of which must have passed; their calls; and the folder's bytes."""
    with Store(folder) as store:
        statuses = store.status_counts()
        trials, calls = statuses.total(), store.call_count()
        if statuses["pass"] != trials:
            raise RuntimeError("A reference did not pass.")
    return trials, calls, sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def whole_suite(trials: int, *options: str) -> Run:
    sample = ("--sample", str(tasks)) if (tasks := sized(0, 20)) else ()
    with scratch() as folder:
        began, cpu = time.perf_counter(), cpu_of_children()
        arguments = command(folder, "--workers", str(WORKERS), "--trials", str(sized(trials, 1)), *sample, *options)
        subprocess.run(arguments, check=True, capture_output=True, timeout=3600)
        seconds, cpu = time.perf_counter() - began, cpu_of_children() - cpu
        played, calls, disk = counted(folder)
    return Run(played, calls, seconds, cpu, disk)
