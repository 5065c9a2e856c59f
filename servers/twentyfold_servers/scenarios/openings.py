"""Whether one variant of a scenario can open with another's words."""

import re
from collections.abc import Iterable

from twentyfold_core.task import Task

_NAME_OR_NUMBER = re.compile(r"\b(?:[A-Z][a-z]+|\d+)\b")


def is_true_of(lender: Task, said: Iterable[str]) -> bool:
    """Whether each name and number in the lender's opening is one that this user would have `said` too.

    Variants that branch early make different draws, and so are about other people, cars or dates.
    """
    opening, own = lender.user.opening, " ".join(said)
    rows = set(_NAME_OR_NUMBER.findall(str(lender.rows)))
    for found in _NAME_OR_NUMBER.finditer(opening):
        word, begins_sentence = found[0], opening[: found.start()].rstrip()[-1:] in ".!?"
        is_value = word.isdecimal() or not begins_sentence or word in rows
        if is_value and not re.search(rf"\b{word}s?\b", own, re.IGNORECASE):
            return False
    return True
