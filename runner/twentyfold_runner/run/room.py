"""Checking, before anything is played, that the machine has room for the run."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from twentyfold_core.errors import HostError
from twentyfold_core.host import descriptor_limit, process_limit, raise_limits
from twentyfold_runner.options import RunOptions

_RESERVED = 48
"""Descriptors, and processes or threads, for all but the trials."""
_FOR_ONE_TRIAL = 8
"""A program takes three pipes and its connections; and a watchdog, itself and four threads of ours."""
_LEAST_BYTES = 2**20
_BYTES_A_TRIAL = 20_000


def fitted(options: RunOptions, note: Callable[[str], None]) -> RunOptions:
    """The options, with no more trials at once than the limits allow once raised. Raises HostError if none fits."""
    raise_limits()
    if options.engine != "local":
        return options
    workers = options.workers or 1
    # Each worker has its own descriptors, but all share the user's processes.
    limits = (("open files (ulimit -n)", descriptor_limit(), workers), ("processes (ulimit -u)", process_limit(), 1))
    for name, limit, times in limits:
        room = (limit - _RESERVED) // _FOR_ONE_TRIAL * times
        if room < 1:
            raise HostError(f"The limit on {name} is {limit}. Raise it to at least {_RESERVED + _FOR_ONE_TRIAL}.")
        if room < options.at_once(workers) and not options.in_process:
            note(f"The limit on {name} is {limit:,}, so --concurrency is lowered to {room:,}.")
            options = replace(options, concurrency=room)
    return options


def check_disk(folder: Path, trials: int, note: Callable[[str], None]) -> None:
    """Raises HostError if the disk that is to hold `folder` is full, and warns if it may fill."""
    existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    free = shutil.disk_usage(existing).free
    if free < _LEAST_BYTES:
        raise HostError(f"The disk that holds {existing} is full. Make room, or choose another --run.")
    if free < trials * _BYTES_A_TRIAL:
        note(f"The disk has {free / 1e6:,.0f} MB free, and this run may take {trials * _BYTES_A_TRIAL / 1e6:,.0f} MB.")
