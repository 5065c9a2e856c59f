"""Starting a run as a user would, and finding the processes below it."""

import subprocess
from contextlib import contextmanager

from support.playing import TWENTYFOLD


@contextmanager
def started(*arguments, **how):
    with subprocess.Popen([*TWENTYFOLD, *map(str, arguments)], stderr=subprocess.PIPE, text=True, **how) as process:
        try:
            yield process
        finally:
            process.kill()


def below(*roots):
    """The parent and command line of each descendant, by its id."""
    listed = subprocess.run(["ps", "-Aww", "-o", "pid=,ppid=,args="], capture_output=True, text=True).stdout
    rows = [row.split(None, 2) for row in listed.splitlines()]
    found, parents = {}, set(roots)
    while more := {int(pid): (int(parent), line) for pid, parent, line in rows if int(parent) in parents}:
        found |= more
        parents = set(more)
    return found


def workers_below(*roots):
    """Each worker's parent, by its id."""
    return {pid: parent for pid, (parent, line) in below(*roots).items() if "workers.worker" in line}


def holds(folder, text):
    return [path for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]
