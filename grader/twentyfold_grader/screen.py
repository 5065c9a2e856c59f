"""What verdicts and reports share in the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from twentyfold_core.printable import printable


def console_of(piped_width: int) -> Console:
    """A console that is at least this wide when its output is piped."""
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = max(console.width, piped_width)
    return console


def plain_table() -> Table:
    """An empty table with a rule under its head and no borders."""
    return Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0), header_style="dim")


def as_text(words: str, style: str = "") -> Text:
    """Never read as markup or as an escape sequence."""
    return Text(printable(words), style)
