"""100,000 sessions in one run, and their report: the memory of all its processes, and the disk that it takes.

Each session makes one write, so that the run takes minutes. The disk for the suite's longer trials is in `direct`.
"""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from figures import Figure, sized
from playing import scratch
from processes import COMMAND, family, mebibytes
from runs import WORKERS, command, counted

SESSIONS, TASKS = sized(100_000, 4_000), 20
DOMAIN = '''
from datetime import datetime
from pathlib import Path

from sqlalchemy.orm import Mapped, mapped_column

from twentyfold import Context, Domain, Model

class Base(Model):
    pass

class Order(Base):
    __tablename__ = "orders"
    id: Mapped[int] = mapped_column(primary_key=True)
    size: Mapped[int]

domain = Domain("counter", models=Base, folder=Path(__file__).parent, now=datetime(2026, 3, 10), policy="Take orders.")

@domain.tool
def order(ctx: Context, size: int) -> int:
    """Place an order."""
    return ctx.add(Order(size=size)).id
'''
TASK = """
user: {opening: "Order SIZE, please."}
reference:
  - {tool: order, arguments: {size: SIZE}}
  - {tool: finish_task, arguments: {message: Done.}}
expect:
  effects:
    - {insert: orders, values: {size: SIZE}}
"""


def measure() -> list[Figure]:
    with scratch() as folder:
        domain = _domain(folder / "counter")
        # Side by side, since nothing here is timed.
        with ThreadPoolExecutor() as threads:
            small = threads.submit(_run, folder / "tenth", domain, SESSIONS // 10)
            (playing, many), (_, few) = _run(folder / "all", domain, SESSIONS), small.result()
        disk = counted(folder / "all")[2] / SESSIONS
    fifth = len(playing) // 5
    early, late = max(playing[:fifth]), max(playing[fifth:])
    return [
        Figure(f"peak memory in playing {SESSIONS:,} sessions, beside the first fifth", late, "MiB", early, "about 1x"),
        Figure("peak memory of their report, beside that of a tenth as many", many, "MiB", few, "about 1x"),
        Figure("disk for one", disk / 1000, "KB", target="under 30 KB"),
    ]


def _domain(folder: Path) -> Path:
    (folder / "tasks").mkdir(parents=True)
    (folder / "domain.py").write_text(DOMAIN)
    for size in range(1, TASKS + 1):
        (folder / f"tasks/order-{size}.yaml").write_text(TASK.replace("SIZE", str(size)))
    return folder


def _run(folder: Path, domain: Path, sessions: int) -> tuple[list[float], float]:
    return _played(folder, domain, sessions), _reported(folder)


def _played(folder: Path, domain: Path, sessions: int) -> list[float]:
    """The run's memory for as long as it has its workers."""
    options = (f"--domain={domain}", f"--trials={sessions // TASKS}", f"--workers={WORKERS}", "--in-process")
    samples = _watched(command(folder, *options))
    if (trials := counted(folder)[0]) != sessions:
        raise RuntimeError(f"The run played {trials} of {sessions} sessions.")
    return [sum(processes) for processes in samples if len(processes) > WORKERS]


def _reported(folder: Path) -> float:
    samples = _watched([*COMMAND, "report", "--run", str(folder), "--html", str(folder / "report.html")], "VmHWM")
    return max(map(sum, samples))


def _watched(arguments: list[str], field: str = "VmRSS") -> list[list[float]]:
    """The MiB of each of a command's processes, ten times a second."""
    samples, deadline = [], time.monotonic() + 3600
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None and time.monotonic() < deadline:
                samples.append([mebibytes(pid, field) for pid in family(process.pid)])
                time.sleep(0.1)
        finally:
            process.kill()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return samples
