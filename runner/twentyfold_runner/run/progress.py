"""What a run has done and spent so far, and showing it on standard error."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from twentyfold_core.printable import printable
from twentyfold_core.session import Usage
from twentyfold_core.store import Store
from twentyfold_runner.schedule import Schedule

_LINE_SECONDS = 30
"""Between lines, where standard error is not a terminal."""


class Spend:
    """US dollars over every attempt, those of earlier invocations included."""

    def __init__(self, store: Store) -> None:
        self.known = 0.0
        self.metered = False
        self.partly_unknown = False
        self._lock = threading.Lock()
        for usage in store.usage():
            self.add(usage, usage.cost or 0.0)

    def add(self, usage: Usage, cost: float) -> None:
        """Count one request's cost. `usage` is its role's total in that session."""
        with self._lock:
            self.known += cost
            self.metered = True
            self.partly_unknown |= usage.cost is None

    def __str__(self) -> str:
        if self.partly_unknown:
            return f"at least ${self.known:,.2f}" if self.known else "cost unknown"
        return f"${self.known:,.2f}"


def say(console: Console, line: str) -> None:
    """Print a line as it is, with nothing read as markup."""
    console.print(printable(line), markup=False, highlight=False, emoji=False, soft_wrap=True)


def status_line(schedule: Schedule, spend: Spend) -> str:
    """The counts of trials and the cost so far, in one line."""
    counts = schedule.counts
    parts = [f"{counts['pass']:,} passed", f"{counts['fail']:,} failed", f"{counts['error']:,} errored"]
    parts += [f"{schedule.retried:,} retried"] if schedule.retried else []
    parts += [str(spend)] if spend.metered else []
    return f"{counts.total():,}/{schedule.total:,} trials: {', '.join(parts)}"


@contextmanager
def showing(console: Console, schedule: Schedule, spend: Spend) -> Iterator[Callable[[], None]]:
    """Yields a function to call whenever something may have changed."""
    columns = BarColumn(bar_width=20), TextColumn("{task.description}", markup=False), TimeRemainingColumn()
    live = console.is_terminal and not console.quiet
    bar = Progress(*columns, console=console, transient=True, refresh_per_second=4, redirect_stdout=False)
    row = bar.add_task("", total=schedule.total, completed=schedule.counts.total())
    printed = time.monotonic()

    def update() -> None:
        nonlocal printed
        line = status_line(schedule, spend)
        if live:
            bar.update(row, description=line, total=schedule.total, completed=schedule.counts.total())
        elif time.monotonic() - printed > _LINE_SECONDS:
            printed = time.monotonic()
            say(console, line)

    with bar if live else nullcontext():
        yield update
