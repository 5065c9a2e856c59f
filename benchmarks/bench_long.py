"""100,000 sessions in one run: the memory of all its processes as it goes, and the disk that it takes.

They are of a small domain, so that the run takes minutes. The disk for the suite's longer trials is in `direct`.
"""

import subprocess
import time
from pathlib import Path

from figures import Figure, sized
from playing import scratch
from processes import family, mebibytes
from runs import WORKERS, command, counted

from twentyfold_core.errors import InputError
from twentyfold_core.store import Store

SESSIONS = sized(100_000, 4_000)
SMALL_DOMAIN, ITS_TASKS = Path(__file__).parents[1] / "tests/support/library", 4


def measure() -> list[Figure]:
    options = ("--domain", str(SMALL_DOMAIN), "--trials", str(SESSIONS // ITS_TASKS), "--workers", str(WORKERS))
    samples = []
    with scratch() as folder:
        deadline, quiet = time.monotonic() + 3600, subprocess.DEVNULL
        with subprocess.Popen(command(folder, *options, "--in-process"), stdout=quiet, stderr=quiet) as run:
            try:
                while run.poll() is None and time.monotonic() < deadline:
                    samples.append((_opened(folder), sum(map(mebibytes, family(run.pid)))))
                    time.sleep(0.25)
            finally:
                run.kill()
        trials, _, disk = counted(folder)
    if trials != SESSIONS:
        raise RuntimeError(f"The run played {trials} of {SESSIONS} sessions.")
    early = max(memory for opened, memory in samples if opened <= SESSIONS / 5)
    late = max(memory for opened, memory in samples if opened > SESSIONS / 5)
    return [
        Figure(f"peak memory of {SESSIONS:,} sessions, beside that of the first fifth", late, "MiB", early, "about 1x"),
        Figure("disk for one", disk / trials / 1000, "KB", target="under 30 KB"),
    ]


def _opened(folder: Path) -> int:
    try:
        with Store(folder) as store:
            return store.status_counts().total()
    except InputError:
        return 0
