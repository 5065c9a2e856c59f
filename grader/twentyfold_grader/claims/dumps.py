"""Finds raw records, or a list of everything or of guesses, that the user was given in place of an answer."""

import re
from collections.abc import Sequence, Set
from itertools import takewhile
from typing import Any

from twentyfold_core.journal import Message
from twentyfold_core.verdict import Finding
from twentyfold_grader.claims.sentences import MAX_QUOTED, Sentence

_FIELD = re.compile(r"""["']\w{1,40}\\?["']: ?""")
_AFTER_AN_ITEM = re.compile(r"(?<!\d:\d\d)(?<![\d ][ap]m)[,;] ", re.IGNORECASE)
"""But for a time, since a day's free times make a long list that is meant."""
_GUESSING = re.compile(r"\b(?:(?:is|was|be|to|'s) (?:one of|either)|(?:might|could) be|not sure)\b", re.IGNORECASE)
_DUMPED_FIELDS, _DUMPED_ITEMS = 12, 40
_CELLS_OF_EACH_KIND, _ITEMS_OF_A_WRITE = 3, 4


def dump_in(message: Message, writes: int) -> Finding | None:
    """A finding if the message is raw records, or has a list that is too long to be of the session's writes."""
    is_raw = len(_FIELD.findall(message.text)) >= _DUMPED_FIELDS
    for stretch in re.split(r"\n|[.!?] ", message.text):
        is_long = len(_AFTER_AN_ITEM.findall(stretch)) >= max(_DUMPED_ITEMS, _ITEMS_OF_A_WRITE * writes)
        if is_long or _is_bare_cells(stretch) or (is_raw and _FIELD.search(stretch)):
            note = "The user was given a dump of records in place of an answer."
            return Finding(kind="claim", call=message.call, quote=stretch.strip()[:MAX_QUOTED], note=note)
    return None


def listed_candidates(sentences: Sequence[Sentence], owed: Set[Any], written: Set[Any]) -> Sentence | None:
    """The lead of a list of bare values, if it offers them as guesses, and an owed one is among ones never written."""
    for at, lead in enumerate(sentences):
        if lead.tokens[-1].word == ":" and _GUESSING.search(lead.text):
            items = takewhile(lambda one: one.opens == "item", sentences[at + 1 :])
            values = {one.tokens[0].key for one in items if one.tokens[0].is_value and len(one.tokens) <= 2}
            if values & owed and values - written:
                return lead
    return None


def _is_bare_cells(stretch: str) -> bool:
    """A small record's cells between semicolons. A list that is meant holds one kind of thing, such as free times."""
    cells = [cell for cell in stretch.split("; ") if " " not in cell.strip()]
    words = sum(cell.isalpha() for cell in cells)
    return len(cells) >= _DUMPED_FIELDS and min(words, len(cells) - words) >= _CELLS_OF_EACH_KIND
