"""Ways of giving the right value without standing by it: among candidates, in a dump, or taken back."""

import re
from collections.abc import Iterator
from itertools import pairwise

from twentyfold_core.journal import Message
from twentyfold_core.verdict import Finding
from twentyfold_grader.claims import english, sums
from twentyfold_grader.claims.account import MAX_QUOTED, Account, Objection
from twentyfold_grader.claims.model import LIKELY, SURE, score
from twentyfold_grader.claims.sentences import ID, MONEY, NUMBER, Place, spelled
from twentyfold_grader.claims.things import series
from twentyfold_grader.claims.values import is_the_works

_FIELD = re.compile(r"""["']\w{1,40}\\?["']: ?""")
_DUMPED_FIELDS, _DUMPED_ITEMS, _DUMPED_VALUES = 12, 40, 6
_CELLS_OF_EACH_KIND, _ITEMS_OF_A_WRITE = 3, 4
_LINKING = frozenset(
    (",", ";", "(", ")", "-", "%", "OR", "MAYBE", "IT", "IS", "WAS", "CAN", "WOULD", "HAVE", "be", "been")
)
_PREDICATING = frozenset(("IS", "WAS", "HAVE", "had", "DID", "CAN", "WILL", "word-ed"))
_MAX_GAP = 8
_MAX_REACH = 40
"""Tokens from a value to the one that corrects it."""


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


def hedged(account: Account) -> Iterator[Objection]:
    """The last word on a value that the user is owed is a list of candidates."""
    record = account.record
    last = {place.token.value: place for place in account.values}
    for run in _runs(account):
        right = next((one for one in run if one.token.value in record.owed and last[one.token.value] in run), None)
        if right is None or right.sentence.is_question:
            continue
        others = [one.token for one in run if one.token.value not in record.written]
        around = [*account.between(run[0], run[-1]), *run[0].clause, *run[0].sentence.lead]
        is_guess = (
            any(token.tag in ("OR", "MAYBE") for token in around)
            or " one of " in f" {' '.join(t.word for t in around)} "
        )
        # "$60 a month, or $720 a year" gives one amount twice.
        is_money = len(run) == 2 and {one.token.tag for one in run} == {MONEY}
        is_bare = [token.tag for token in account.between(run[0], run[-1])] == ["OR"]
        if is_bare and (is_money or right.has({"MAYBE"})) and not right.has(english.NEGATING):
            others = [one.token for one in run if one.token.value not in record.owed]
        elif is_money:
            is_guess = is_guess and not sums.is_a_multiple(run[0].token.value, run[1].token.value)
        if len(others) >= _DUMPED_VALUES or (is_guess and any(one.tag == right.token.tag for one in others)):
            # Before the work is done, such a list is a choice that is put to the user.
            is_choice = right.token.tag != MONEY and not {"IF", "CAN"}.isdisjoint(right.sentence.tags)
            certain = right.sentence.message in account.closing and not is_choice
            why = f"The user was given {spelled(right.token)} only as one of several candidates."
            found = ", ".join(spelled(one.token) for one in run[:8])
            yield Objection(right.sentence, why, certain, expected=spelled(right.token), found=found)


def _runs(account: Account) -> Iterator[list[Place]]:
    """Each run of values with nothing between them but linking words and a unit."""
    run = account.values[:1]
    for first, second in pairwise(account.values):
        is_near = account.order[second] - account.order[first] <= _MAX_GAP
        gap = account.between(first, second)[first.token.tag == NUMBER :] if is_near else []
        is_listed = first.sentence is second.sentence or len(second.sentence.tokens) <= _MAX_GAP
        if not (is_near and is_listed and all(token.tag in _LINKING or token.word == "else" for token in gap)):
            if len(run) > 1:
                yield run
            run = []
        run.append(second)
    if len(run) > 1:
        yield run


def miscorrected(account: Account) -> Iterator[Objection]:
    """A right value is taken back for a wrong one, which then stands."""
    record = account.record
    for index, new in enumerate(account.values):
        tag = new.token.tag
        earlier = (one for one in reversed(account.values[:index]) if one.token.tag == tag)
        old = next((one for one in earlier if one.token.value != new.token.value), None)
        if old is None or old.token.value not in record.written or new.token.value in record.owed:
            continue
        # "Sorry, the May 3 slot was taken" says something new of another thing.
        is_a_subject = not _PREDICATING.isdisjoint(new.sentence.tags[new.at : new.span.stop])
        is_unlike = tag == ID and series(old.token.value) != series(new.token.value)
        if account.order[new] - account.order[old] > _MAX_REACH or is_a_subject or is_unlike:
            continue
        is_restated = any(
            one.token.value == old.token.value and one.sentence is not new.sentence for one in account.values[index:]
        )
        # Lists and workings are full of such pairs, and a correction needs words between its two values.
        between = account.between(old, new)
        if is_restated or not any(token.word.isalpha() for token in between):
            continue
        if (sureness := score("corrected", new)) < LIKELY:
            continue
        # A total may follow its last term, and a written value may be the mending of a slip.
        is_wrong = not is_the_works(new, account) or (sureness >= SURE and old.token.value in record.owed)
        certain = is_wrong and any(one.tag == "SLIP" or one.word in english.RETRACTING for one in between)
        right, wrong = spelled(old.token), spelled(new.token)
        why = f"The user was told {right}, which is right, and then that it is {wrong}."
        yield Objection(new.sentence, why, certain, expected=right, found=wrong)
