"""A certificate, for people to read."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from twentyfold_core.printable import printable
from twentyfold_grader.screen import console_of
from twentyfold_runner.certify.checks import DOMAIN_CHECKS, TASK_CHECKS
from twentyfold_runner.certify.predictable import Predictable
from twentyfold_runner.certify.results import Mutants, Result, TaskReport
from twentyfold_runner.certify.shape import Shape
from twentyfold_runner.certify.suite import Certificate, DomainReport
from twentyfold_runner.certify.untested import KINDS

_PIPED_WIDTH = 160
_MAX_COLUMNS = 5
_MAX_MESSAGES = 4
"""Of one check of one task. --json has them all."""
_MAX_NAMES = 6
"""Of one kind of thing that is never tested."""
_LINE_SECONDS = 10
"""Between lines of progress, where standard error is not a terminal."""


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Yields a function to call with the work done and the total."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield _progress_lines(console)
        return
    columns = "checking", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True) as bar:
        row = bar.add_task("", total=None)
        yield lambda done, total: bar.update(row, completed=done, total=total)


def _progress_lines(console: Console) -> Callable[[int, int], None]:
    started = printed = time.monotonic()

    def update(done: int, total: int) -> None:
        nonlocal printed
        if time.monotonic() - printed >= _LINE_SECONDS:
            printed = time.monotonic()
            console.print(Text(f"checking: {done:,}/{total:,} after {printed - started:.0f} s"))

    return update


def _table(console: Console, heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Many columns are printed a few at a time, each time beside the first."""
    lines = [heads, *rows]
    for start in range(1, len(heads), _MAX_COLUMNS):
        names, *body = ([line[0], *line[start : start + _MAX_COLUMNS]] for line in lines)
        table = Table(box=None, pad_edge=False)
        for position, head in enumerate(names):
            table.add_column(Text(printable(head)), justify="right" if position else "left", overflow="fold")
        for row in body:
            table.add_row(*(Text(printable(cell), style="red" if "failed" in cell else "") for cell in row))
        console.print(table)
        console.print()


def _cell(results: Iterable[Result]) -> str:
    counts: Counter[str] = Counter(result.status for result in results)
    parts = [str(counts["passed"])] if counts["passed"] else []
    parts += [
        f"{counts[status]} {word}" for status, word in (("failed", "failed"), ("warning", "warned")) if counts[status]
    ]
    return ", ".join(parts) or "n/a"


def _figures(shape: Shape, tags: Iterable[str]) -> dict[str, str]:
    figures = {
        name.replace("_", " "): f"{value:,}" if isinstance(value, int) else f"{value:.0%}"
        for name, value in shape
        if name != "tags"
    }
    figures["writes per task"] = f"{shape.writes_per_task:.1f}"
    return figures | {f"tagged {tag}": f"{shape.tags.get(tag, 0):.0%}" for tag in tags}


def _guesses(found: Predictable) -> dict[str, str]:
    shares = {
        "the nearest opening predicts the outcome": found.by_opening,
        "the target is listed first": found.listed_first,
        "as it would be by chance": found.by_chance,
    }
    return {name: "n/a" if share is None else f"{share:.0%}" for name, share in shares.items()}


def _print_problems(console: Console, owner: str, lines: dict[str, Result]) -> bool:
    shown = {name: result for name, result in lines.items() if result.status in ("failed", "warning")}
    if shown:
        console.print(Text(printable(owner), style="bold"))
    said: set[str] = set()
    for name, result in shown.items():
        messages = [message for message in result.messages if message not in said]
        said.update(messages)
        label = (f"  {name}: ", "red") if result.status == "failed" else (f"  {name} (warning): ", "yellow")
        more = len(messages) - _MAX_MESSAGES
        for message in [*messages[:_MAX_MESSAGES], *([f"{more} more; see --json."] if more > 0 else [])]:
            console.print(Text.assemble(label, printable(message)), soft_wrap=True)
    return bool(shown)


def _print_untested(console: Console, domains: Sequence[DomainReport]) -> None:
    """One domain's gaps by name, and those of several as counts."""
    kinds = [kind for kind in KINDS if any(domain.untested[kind].names for domain in domains)]
    if not kinds:
        return
    if len(domains) > 1:
        gaps = {kind: [domain.untested[kind] for domain in domains] for kind in kinds}
        rows = ([KINDS[kind], *(f"{len(g.names)} of {g.of}" if g.of else "n/a" for g in gaps[kind])] for kind in kinds)
        _table(console, ["never tested (--json names them)", *(domain.name for domain in domains)], rows)
        return
    console.print(Text("never tested", style="bold"))
    for kind in kinds:
        gap = domains[0].untested[kind]
        more = f" and {len(gap.names) - _MAX_NAMES} more; see --json" if len(gap.names) > _MAX_NAMES else ""
        line = f"  {KINDS[kind]}, {len(gap.names)} of {gap.of}: {', '.join(gap.names[:_MAX_NAMES])}{more}"
        console.print(Text(printable(line)), soft_wrap=True)
    console.print()


def _warnings(tasks: Sequence[TaskReport]) -> Iterator[list[str]]:
    """A row for each check that warns, by domain."""
    for domain in dict.fromkeys(task.domain for task in tasks):
        own = [task for task in tasks if task.domain == domain]
        for check in TASK_CHECKS:
            if warned := [result for task in own if (result := task.lines[check.name]).status == "warning"]:
                cases = sum(len(result.messages) for result in warned)
                yield [f"{domain}: {check.name}", f"{len(warned)} of {len(own)}", str(cases)]


def print_certificate(certificate: Certificate) -> None:
    """Print the tables, each problem, and a last line that sums up."""
    console = console_of(_PIPED_WIDTH)
    tasks, domains = certificate.tasks, certificate.domains
    names = list(dict.fromkeys(task.domain for task in tasks))
    if shapes := {domain.name: domain.shape for domain in domains if domain.shape}:
        tags = sorted({tag for shape in shapes.values() for tag in shape.tags})
        figures = [_figures(shape, tags) for shape in shapes.values()]
        # Only a domain in Python sorts its tables into systems.
        shown = [name for name in figures[0] if "systems" not in name or any(one.systems for one in shapes.values())]
        _table(console, ["shape", *shapes], ([name, *(one[name] for one in figures)] for name in shown))
    if fresh := {domain.name: _guesses(domain.predictable) for domain in domains if domain.predictable}:
        labels = next(iter(fresh.values()))
        _table(console, ["in fresh tasks", *fresh], ([name, *(one[name] for one in fresh.values())] for name in labels))
    for found in filter(None, (domain.predictable for domain in domains)):
        for task_id, error in found.left_out.items():
            console.print(Text(printable(f"These figures leave out {task_id}, which failed on another seed: {error}")))
    rows = [
        [check.claim, *(_cell(task.lines[check.name] for task in tasks if task.domain == name) for name in names)]
        for check in TASK_CHECKS
    ]
    words = {"passed": "yes", "failed": "failed", "warning": "warned", "not_applicable": "n/a"}
    rows += [[check.claim, *(words[d.lines[check.name].status] for d in domains)] for check in DOMAIN_CHECKS if domains]
    _table(console, ["tasks where", *names], (row for row in rows if set(row[1:]) != {"n/a"}))
    kinds = [check.name for check in TASK_CHECKS if any(check.name in task.mutants for task in tasks)]
    counts = {kind: sum((task.mutants.get(kind, Mutants()) for task in tasks), Mutants()) for kind in kinds}
    counts["all"] = certificate.mutants
    _table(console, ["mutants", *Mutants.model_fields], ([k, *(f"{n:,}" for _, n in c)] for k, c in counts.items()))
    _print_untested(console, domains)
    if bare := [domain.name for domain in domains if not domain.untested["deeds"].of]:
        said = f"No tool of {', '.join(bare)} has a deed, so false claims about them pass. See docs/claims.md."
        console.print(Text(f"{printable(said)}\n", style="yellow"), soft_wrap=True)
    owners = [*((domain.name, domain.lines) for domain in domains), *((task.id, task.lines) for task in tasks)]
    if sum(_print_problems(console, owner, lines) for owner, lines in owners):
        console.print()
    if warnings := list(_warnings(tasks)):
        _table(console, ["warnings", "tasks", "cases"], warnings)
    statuses = Counter(task.status for task in tasks)
    parts = [f"{statuses['certified']} of {len(tasks)} tasks certified"]
    parts += [f"{statuses['warning']} with warnings"] if statuses["warning"] else []
    parts += [f"{statuses['failed']} failed"] if statuses["failed"] else []
    parts += [f"{d.name} fails `{name}`" for d in domains for name, one in d.lines.items() if one.status == "failed"]
    console.print(Text(f"{', '.join(parts)}.", style="green" if certificate.passed else "red"), soft_wrap=True)
