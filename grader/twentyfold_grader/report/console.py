"""A report in the terminal. All text goes in as `Text`, so none of it is read as markup."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from rich.table import Table as RichTable

from twentyfold_grader.report import tables
from twentyfold_grader.report.gates import Gate
from twentyfold_grader.report.summary import Report
from twentyfold_grader.screen import as_text, console_of, plain_table

_PIPED_WIDTH = 120


def print_report(
    report: Report, gates: Sequence[Gate], by: Sequence[str], show: Callable[[str], str], max_rows: int = 5
) -> None:
    """Print a report, with each long table cut to `max_rows`. `show` gives a session's command to paste."""
    title = f"{tables.agent_name(report)}, in the run named {report.run.name}"
    print_tables(title, tables.facts(report), report.notes, tables.text_tables(report, gates, by, max_rows, show))


def print_tables(
    title: str,
    facts: Mapping[str, str],
    notes: Iterable[str],
    shown: Iterable[tables.ReportTable],
    lead: Iterable[str] = (),
) -> None:
    """Print any `lead`, a title, facts, warnings and tables: the layout that `report`, `compare` and `demo` share."""
    console = console_of(_PIPED_WIDTH)
    for line in lead:
        console.print(as_text(line), soft_wrap=True)
    console.print(as_text(title, "bold"))
    grid = RichTable.grid(padding=(0, 2))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for name, value in facts.items():
        grid.add_row(as_text(name, "dim"), as_text(value))
    if facts:
        console.print(grid)
    for note in notes:
        console.print(as_text(note, "yellow"), soft_wrap=True)
    for table in shown:
        console.print()
        console.print(as_text(table.title, "bold"))
        console.print(_rich(table))
        if table.caption:
            console.print(as_text(table.caption, "dim"), soft_wrap=True)


def _rich(table: tables.ReportTable) -> RichTable:
    made = plain_table()
    for name, letter in zip(table.columns, table.align, strict=True):
        made.add_column(
            as_text(name), justify="right" if letter == "r" else "left", overflow="fold", no_wrap=letter == "s"
        )
    for row in table.rows:
        made.add_row(*map(as_text, row))
    return made
