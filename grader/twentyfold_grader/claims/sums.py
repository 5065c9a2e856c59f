"""Whether a number is simple arithmetic on others, as the lines of an honest working are."""

from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, combinations, product

from twentyfold_grader.claims.clauses import CARD, DATE, ID, Sentence, Value
from twentyfold_grader.claims.record import Record
from twentyfold_grader.claims.telling import Telling

_MAX_TERMS = 3
_MAX_NEARBY = 8
_WINDOW = 12
"""Sentences on either side that can belong to one working."""


def sums(terms: Sequence[Decimal]) -> Iterator[Decimal]:
    """Zero, every sum or difference of a few terms, and the sum of every run of terms from either end."""
    yield from accumulate(terms, initial=Decimal(0))
    yield from accumulate(reversed(terms))
    for count in range(1, _MAX_TERMS + 1):
        for chosen in combinations(terms[:_MAX_NEARBY], count):
            yield from (sum(signed, Decimal(0)) for signed in product(*((term, -term) for term in chosen)))


def is_total(value: Decimal, parts: Collection[Decimal]) -> bool:
    """Whether it is the sum of some of the parts, or the difference of two."""
    reached = {Decimal(0)}
    for part in sorted(parts)[:12]:
        reached |= {total + part for total in reached}
    return value in reached or value == sum(parts) or any(value + part in parts for part in parts)


def is_part_of_written(
    value: Value, sentence: Sentence, telling: Telling, record: Record, added_to: Collection[Decimal] = ()
) -> bool:
    """Whether the message works from this number to one that the session wrote.

    It can only add to those in `added_to`: a fee that is kept is no part of what is refunded.
    """
    written = record.written(value.kind)
    if value.kind in (DATE, ID, CARD) or not written:
        return False
    at = telling.place[sentence]
    around = telling.sentences[max(0, at - _WINDOW) : at + _WINDOW]
    # A working leads up to its result. After the last result, only the sentences next to a number can explain it.
    leads_up = any(one.value in written for later in telling.sentences[at : at + _WINDOW] for one in later.values)
    near = [one for one in around if leads_up or abs(telling.place[one] - at) <= 1 or one.heading & sentence.heading]
    near.sort(key=lambda one: abs(telling.place[one] - at))
    terms = [one.value for other in near for one in other.values if one.kind == value.kind]
    if value.value in terms:
        terms.remove(value.value)
    deducted_from = written - set(added_to)
    if any(
        total + value.value in record.amounts_seen and total + value.value not in added_to for total in deducted_from
    ):
        return True
    return any(
        other + value.value in written or abs(other - value.value) in deducted_from
        for other in sums([term for term in terms if term not in added_to][: 2 * _WINDOW])
    )
