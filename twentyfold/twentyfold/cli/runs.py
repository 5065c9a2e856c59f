"""Which run a command reads when it is given no --run."""

import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from twentyfold_core.errors import InputError
from twentyfold_core.folders import STANDING, latest_run
from twentyfold_core.printable import printable

if TYPE_CHECKING:
    from twentyfold_core.store import Store


def chosen_run(run: Path | None, *, session: str | None = None, prefer_standing: bool = False) -> Path:
    """The run last written, or the standing run if it alone has the session. The choice goes to standard error."""
    if run is not None:
        return run
    run, why = latest_run(), "the run last written"

    def has_it(folder: Path) -> bool:
        return _finds(folder, lambda store: store.has_session(printable(session or "")))

    try_standing = prefer_standing if session is None else not has_it(run)
    if try_standing and has_it(STANDING):
        run, why = STANDING, "the standing run"
    print(printable(f"Reading {run}, {why}. --run chooses another."), file=sys.stderr)
    return run


def point_to_standing(run: Path) -> None:
    """If a session waits to be graded in the standing run, and `run` is another, say so."""
    if run != STANDING and _finds(STANDING, lambda store: store.standing()):
        waiting = f"A session waits at a standing address. To grade it, run `{command_on(STANDING, 'grade')}`."
        print(waiting, file=sys.stderr)


def command_on(run: Path, *words: str) -> str:
    """A command to paste, with --run set to this run."""
    return printable(shlex.join(["twentyfold", *words, "--run", str(run)]))


def _finds(run: Path, question: Callable[["Store"], object]) -> bool:
    from twentyfold_core.store import Store

    try:
        with Store(run) as store:
            return bool(question(store))
    except InputError:
        return False
