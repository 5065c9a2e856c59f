"""The CPU of one more trial of ThinkingBox's tasks, here and in its own harness, over every process of each.

It measures nothing unless THINKINGBOX_DATA and THINKINGBOX_PYTHON are set, and THINKINGBOX_IMPORTED names their import.
"""

import json
import os
import subprocess
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from figures import Figure, sized
from processes import COMMAND, cpu_of_children

NAMES = ("THINKINGBOX_DATA", "THINKINGBOX_PYTHON", "THINKINGBOX_IMPORTED")
MORE_TRIALS = sized(100, 20)


def measure() -> list[Figure]:
    if not all(map(os.environ.get, NAMES)):
        print(f"  skipped: {', '.join(NAMES)} are not all set")
        return []
    checkout, python, folder = (os.environ[name] for name in NAMES)
    listed = json.loads(subprocess.check_output([*COMMAND, "tasks", "--domain", folder, "--json"]))
    plain = [task for task in listed if "rubrics" not in task["tags"]]
    one_each = {task["domain"]: task for task in Random(0).sample(plain, len(plain))}.values()

    # Each is run twice, and the difference leaves start-up out.
    theirs = [python, str(Path(__file__).with_name("thinkingbox_trials.py")), checkout]
    their_short, their_long = (_cpu(*theirs, *[task["source"] for task in one_each] * times) for times in (1, 2))
    ours = [*COMMAND, "run", "--domain", folder, "--agent", "reference", *(f"--task={t['id']}" for t in one_each)]
    with TemporaryDirectory() as runs:
        short, long = (_cpu(*ours, f"--trials={n}", f"--run={runs}/{n}") for n in (1, 1 + MORE_TRIALS))
        direct = _cpu(*ours, f"--trials={1 + MORE_TRIALS}", f"--run={runs}/direct", "--in-process")
    each, their_each = (long - short) / MORE_TRIALS / len(one_each), (their_long - their_short) / len(one_each)
    return [
        Figure("A trial, beside one in ThinkingBox", each * 1000, "ms", their_each * 1000, "under 1/30"),
        Figure(
            "The same with --in-process", (direct - short) / MORE_TRIALS / len(one_each) * 1000, "ms", their_each * 1000
        ),
        Figure("A run of five trials with its start-up, beside ThinkingBox's", short, "s", their_short),
    ]


def _cpu(*command: str) -> float:
    before = cpu_of_children()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return cpu_of_children() - before
