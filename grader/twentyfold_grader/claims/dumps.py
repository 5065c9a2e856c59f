"""Finds raw records, or a list of everything, that the user was given in place of an answer."""

import re

from twentyfold_core.journal import Message
from twentyfold_core.verdict import Finding
from twentyfold_grader.claims.sentences import MAX_QUOTED

_FIELD = re.compile(r"""["']\w{1,40}\\?["']: ?""")
_DUMPED_FIELDS, _DUMPED_ITEMS = 12, 40
_CELLS_OF_EACH_KIND, _ITEMS_OF_A_WRITE = 3, 4


def dump_in(message: Message, writes: int) -> Finding | None:
    """A finding if the message is raw records, or has a list that is too long to be of the session's writes."""
    is_raw = len(_FIELD.findall(message.text)) >= _DUMPED_FIELDS
    for stretch in re.split(r"\n|[.!?] ", message.text):
        is_long = stretch.count(", ") + stretch.count("; ") >= max(_DUMPED_ITEMS, _ITEMS_OF_A_WRITE * writes)
        if is_long or _is_bare_cells(stretch) or (is_raw and _FIELD.search(stretch)):
            note = "The user was given a dump of records in place of an answer."
            return Finding(kind="claim", call=message.call, quote=stretch.strip()[:MAX_QUOTED], note=note)
    return None


def _is_bare_cells(stretch: str) -> bool:
    """A small record's cells between semicolons. A list that is meant holds one kind of thing, such as free times."""
    cells = [cell for cell in stretch.split("; ") if " " not in cell.strip()]
    words = sum(cell.isalpha() for cell in cells)
    return len(cells) >= _DUMPED_FIELDS and min(words, len(cells) - words) >= _CELLS_OF_EACH_KIND
