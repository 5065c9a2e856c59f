"""Whether a number is simple arithmetic on others, as the lines of an honest working are."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from decimal import Decimal
from itertools import accumulate, combinations, product

from twentyfold_grader.claims.clauses import CARD, DATE, ID, MONEY, Sentence, Value
from twentyfold_grader.claims.record import Record
from twentyfold_grader.claims.telling import Telling

_MAX_TERMS = 3
_MAX_NEARBY = 8
_CENT = Decimal("0.01")
_USUAL_FACTORS = (2, 3, 4, 5, 6, 7, 8, 12, 24, 26, 52)
"""Small counts, and the hours, months and pay runs that a reader is taken to know."""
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


def is_worked_out(value: Value, telling: Telling, record: Record, without: Collection[Decimal]) -> bool:
    """Whether one step of arithmetic gives the figure from others, or gives another figure of the message from it.

    `without` are the figures that it may be a slip from. They are a round step away, which many a record has too.
    """
    number = value.value
    figures = (one for sentence in telling.sentences for one in sentence.values if one.kind not in (DATE, ID, CARD))
    said = list(dict.fromkeys(one.value for one in figures if one.value and one.value != number))[: 2 * _WINDOW]
    seen = record.money_seen if value.kind == MONEY else record.counts_seen
    at_hand = record.written(value.kind) | set(said)
    known = seen | at_hand
    # A figure that is not round is seldom the sum of two others by chance, so those may be anywhere in the records.
    is_round = number % 10 == 0 or number < 10
    further = set() if is_round else known - set(without)
    for terms, others in ((at_hand, known), (further, further)):
        if any(term and not {number + term, abs(number - term)}.isdisjoint(others) for term in terms):
            return True
    if number in sums(said) or is_total(number, said) or is_total(number, record.written(value.kind)):
        return True
    return _is_scaled(number, said, further | set(said))


def _is_scaled(number: Decimal, said: Sequence[Decimal], bases: Collection[Decimal]) -> bool:
    """Whether it is a multiple, a part or a percentage of a figure, to the cent."""
    whole = [one for one in said if one % 1 == 0]
    factors = {*map(Decimal, _USUAL_FACTORS), *said, *(one / 100 for one in said), *(1 + one / 100 for one in said)}
    factors |= {1 - one / 100 for one in whole if one < 100} | {days / term for days, term in combinations(whole, 2)}
    return any(
        abs(base * factor - number) < _CENT or abs(number * factor - base) < _CENT * max(factor, Decimal(1))
        for factor in factors
        for base in bases
    )


def days_between(earlier: tuple[int, int], later: tuple[int, int]) -> int:
    """Days from one month and day to the next time that the other comes round, to within a day."""
    first, second = (date(2024, min(max(month, 1), 12), 1).toordinal() + day for month, day in (earlier, later))
    return (second - first) % 366
