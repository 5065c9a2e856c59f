"""A CSV file's rows, however a spreadsheet saved them."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from twentyfold_core.errors import unknown
from twentyfold_core.rules import Table
from twentyfold_servers.files.cells import known_as, named
from twentyfold_servers.files.documents import Fields, FileValueError, Text, parse_json

_MAX_TITLE_ROWS = 20
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?", re.IGNORECASE)
_NOTHING = ("null", "n/a", "na", "none", "\\n", "-")


def read_sheet(text: str, table: Table) -> list[Fields]:
    """Rows by the table's column names. An empty cell is an empty Text."""
    if not text.strip():
        return []
    # The header is the early row, split in whichever way, that names the most columns.
    readings = [
        (sum(known_as(cell, table.columns) is not None for cell in cells), -line, len(cells), delimiter)
        for delimiter in ",;\t|"
        for line, cells in islice(_records(text[:65_536], delimiter, strict=False), _MAX_TITLE_ROWS)
    ]
    matched, start, _, delimiter = max(readings, key=lambda reading: reading[:3], default=(0, -1, 0, ","))
    header: list[str] = []
    rows = []
    for line, cells in _records(text, delimiter, strict=False, until=-start):
        if not matched:
            raise FileValueError(
                f"no row names the table's columns. {unknown('column', cells[0], table.columns)}", line=line
            )
        if line == -start:
            header = cells
        elif sum(map(bool, cells)) >= max(matched, 3):
            raise FileValueError(f"this looks like data, but the header is below it, on line {-start}.", line=line)
    given = [Text(cell, -start) for cell in header if cell]
    if len(set(given)) < len(given):
        raise FileValueError(f"the column {str(max(given, key=given.count))!r} is given twice.", line=-start)
    places = named("column", {cell: header.index(cell) for cell in given}, table.columns)
    for line, cells in _records(text, delimiter, strict=True, after=-start):
        if cells == header or not any(cell.strip("-") for cell in cells):
            continue
        if len(cells) <= max(places.values()) or any(c for n, c in enumerate(cells) if n not in places.values()):
            count = f"the row has {len(cells)} cells, and the header names {len(places)} columns"
            raise FileValueError(
                f"{count}. Put a value that holds {delimiter!r} in quotes, and remove notes and totals.", line=line
            )
        words = [cells[n] for name, n in places.items() if cells[n] and table.columns[name].type == "text"]
        if len(words) == 1 and _TOTAL.fullmatch(words[0]) and not all(cells[n] for n in places.values()):
            raise FileValueError("this looks like a row of totals. Remove it.", line=line)
        rows.append(row := Fields({name: _cell(cells[n], name, table, line) for name, n in places.items()}))
        row.line = line
    return rows


def _cell(text: str, name: str, table: Table, line: int) -> object:
    kind = table.columns[name].type
    if guarded := re.fullmatch(r'="(.*)"', text):  # How Excel is told to keep leading zeros.
        text = guarded[1]
    if not text or (kind not in ("text", "any") and text.lower() in _NOTHING):
        return Text("", line)
    if kind == "json":
        try:
            return parse_json(text)
        except FileValueError as error:
            raise FileValueError(f"{name}: {error}", line=line) from None
    return Text(text, line, bare=kind == "any")


def _records(
    text: str, delimiter: str, *, strict: bool, after: int = 0, until: int | None = None
) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, each with the line that it starts on."""
    lines = islice(io.StringIO(text), max(after - 1, 0), None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    first = line = max(after, 1)
    try:
        for record in reader:
            if until is not None and line > until:
                return
            if line > after and any(cells := [cell.strip() for cell in record]):
                yield line, cells
            line = first + reader.line_num
    except csv.Error as error:
        if strict:
            raise FileValueError(f"not valid CSV: {error}. Look for a stray quotation mark.", line=line) from None
