"""One task file as many tasks of one scenario: one for each row that its `for_each` draws."""

from collections.abc import Iterator
from typing import Any

from twentyfold_core.task import Task
from twentyfold_servers.backend import Backend
from twentyfold_servers.files.cells import known_as
from twentyfold_servers.files.documents import Fields, FileValueError, Text, is_null, within
from twentyfold_servers.tasks.dates import with_dates
from twentyfold_servers.tasks.drawing import drawn_rows, require_told_apart
from twentyfold_servers.tasks.filling import Filler, unfilled, uses_a_row
from twentyfold_servers.tasks.reader import read_task


def top_key(document: Any, name: str) -> Any:
    """A top-level key as the file spells it, or None."""
    return next((key for key in document if known_as(key, (name,))), None) if isinstance(document, dict) else None


def read_written(document: Any, name: str, domain: Backend) -> Iterator[Task]:
    """The task of a file that a person wrote, or its tasks. Raises FileValueError."""
    key = top_key(document, "for_each")
    if key is None:
        yield _single(document, name, domain)
        return
    query = document.pop(key)
    if not uses_a_row(document):
        raise FileValueError("for_each: every task would be the same. Use a column, as in {{row.NAME}}.", key)
    stem = _name(document, "id") or name
    scenario = _name(document, "scenario") or stem
    clock = top_key(document, "now")
    # A clock that the row sets cannot be the query's too.
    fixed = {clock: document[clock]} if clock and not uses_a_row(document[clock]) else {}
    with within("for_each", key):
        drawn, rows = drawn_rows(with_dates(Fields({**fixed, key: query}), domain.now)[key], stem, domain)
    for row_name in drawn:
        words, row = rows[row_name]
        filler = Filler(document, row)
        own = Fields(document)
        own.line = document.line
        try:
            if clock:
                own[clock] = filler.filled(own[clock], clock)
            # Dates first, so that the row's text is never searched for them.
            own = with_dates(own, domain.now)
            own.update({part: filler.filled(inner, part) for part, inner in own.items() if part != clock})
            own.update(id=Text(f"{stem}-{row_name}", key.line), scenario=Text(scenario, key.line, bare=False))
            task = read_task(own, name, domain)
            filler.require_no_labels(task, domain.rules)
        except FileValueError as error:
            raise FileValueError(f"{error} This is for the row whose {words}.", error, key) from None
        yield task
    # Last, since a misspelt column has a plainer message of its own.
    with within("for_each", key):
        require_told_apart(list(rows.values()), document)


def _single(document: Any, name: str, domain: Backend) -> Task:
    try:
        return read_task(document, name, domain)
    except FileValueError as error:
        if uses_a_row(document):
            raise FileValueError(f"{error} {unfilled(str(document))}", error) from None
        raise


def _name(document: Fields, field: str) -> str | None:
    """Takes the field out of the document."""
    given = document.pop(top_key(document, field), None)
    if is_null(given):
        return None
    if not isinstance(given, str) or uses_a_row(given):
        raise FileValueError(f"{field}: give one name for all the rows. Each task's id gets its row's `key`.", given)
    return str(given)
