"""What `import chats` did, for people to read."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from twentyfold_core.printable import printable
from twentyfold_core.task import UNREVIEWED
from twentyfold_grader.readable import plural
from twentyfold_runner.recording.importing import UNCERTIFIED, Imported
from twentyfold_runner.recording.writing import audit_advice


def print_imported(imported: Imported, file: Path, domain: str) -> None:
    """Print each conversation that gave no certified task, then the groups, and then what to do next."""
    for line in _lines(imported, file, domain):
        print(printable(line))


def _listed(title: str, items: Sequence[tuple[str, str]]) -> list[str]:
    lines = [f"  {name}: {' '.join(text.split())}" for name, text in items]
    return [f"{title} ({len(items):,}):", *lines, ""] if items else []


def _lines(imported: Imported, file: Path, domain: str) -> Iterator[str]:
    yield from _listed(f"Not read in {file}", imported.unreadable)
    yield from _listed("Left out", imported.left_out)
    yield from _listed("Left out as repeats", [(place, f"the same work as {name}") for place, name in imported.repeats])
    yield from _listed(f"Failed a check, and set aside in {imported.folder / UNCERTIFIED}", imported.uncertified)
    yield from _listed("Written with a warning", imported.warned)
    groups = sorted(imported.groups.items(), key=lambda group: (-len(group[1]), group[0]))
    if groups:
        yield "tasks  scenario"
        yield from (f"{len(names):>5}  {scenario}" for scenario, names in groups)
        yield ""
    written = sum(len(names) for _, names in groups)
    yield (
        f"Wrote {plural(written, 'task')} in {imported.folder}, of which {written - len(imported.warned):,} "
        "passed every check."
        if written
        else "No new task was added to the suite."
    )
    if imported.existing:
        yield f"{plural(len(imported.existing), 'task')} had been imported before, and stayed untouched."
    yield from audit_advice(imported.audit_tables)
    if written or imported.uncertified:
        yield "The files hold what your customers said, and their details. Look before you commit or share them."
    if written:
        yield f"A log shows what the agent did, not what was right. Read each task, and remove its tag `{UNREVIEWED}`."
        yield f"Next:\n\n  twentyfold run --domain {shlex.quote(domain)} --agent reference --trials 1"
