"""500 trials at once of a model that takes 2 s a turn, beside the time that the model takes by itself."""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

from figures import Figure, sized
from playing import scratch
from processes import COMMAND, cpu_of_children, listening
from runs import WORKERS, counted

from twentyfold_core.store import Store
from twentyfold_core.task import Task
from twentyfold_servers.catalog import Catalog

TASKS, TRIALS, SECONDS = sized(100, 10), 5, sized(2000, 500) / 1000
ENDPOINT = [sys.executable, str(Path(__file__).with_name("endpoint.py"))]


def measure() -> Iterator[Figure]:
    return waiting("over HTTP")


def waiting(how: str, *options: str) -> Iterator[Figure]:
    suite = Catalog.choose().tasks.values()
    # The endpoint knows a task by its opening.
    openings = Counter(task.user.opening for task in suite)
    tasks = Random(0).sample([task for task in suite if openings[task.user.opening] == 1], TASKS)
    scripts = {task.user.opening: [(step.tool, step.arguments) for step in task.reference[1:]] for task in tasks}
    with scratch() as folder:
        (folder / "scripts.json").write_text(json.dumps(scripts))
        with listening(*ENDPOINT, str(folder / "scripts.json"), str(SECONDS)) as endpoint:
            yield from _played(how, folder / "run", tasks, "--base-url", endpoint.url, *options)


def _played(how: str, folder: Path, tasks: list[Task], *options: str) -> Iterator[Figure]:
    at_once = TASKS * TRIALS
    sizes = (f"--trials={TRIALS}", f"--concurrency={at_once}", f"--workers={WORKERS}")
    command = [*COMMAND, "run", "--agent=openai:scripted", f"--run={folder}", *sizes, *options]
    cpu = cpu_of_children()
    subprocess.run([*command, *(f"--task={task.id}" for task in tasks)], check=True, capture_output=True, timeout=3600)
    cpu = cpu_of_children() - cpu
    counted(folder)
    with Store(folder) as store:
        sessions = [session for session, _ in store.sessions()]
    turns = [session.usage["agent"].requests for session in sessions]
    each = sum(session.active - session.started for session in sessions) / at_once
    whole = max(session.active for session in sessions) - min(session.started for session in sessions)
    name, target = f"{at_once} at once {how}", "at most 1.05x"
    yield Figure(f"{name}: a trial, beside its turns alone", each, "s", sum(turns) * SECONDS / at_once, target)
    yield Figure(f"{name}: all, beside the longest one's turns alone", whole, "s", max(turns) * SECONDS, target)
    yield Figure(f"{name}: a turn, with start-up and grading", cpu / sum(turns) * 1000, "CPU ms")
