"""Whether a number is simple arithmetic on others, as the lines of an honest working are."""

from collections.abc import Collection, Sequence
from decimal import Decimal
from itertools import accumulate, combinations

_MAX_TERMS = 10
_CENT = Decimal("0.01")
_USUAL_FACTORS = tuple(map(Decimal, (2, 3, 4, 5, 6, 7, 8, 12, 24, 26, 52)))
"""Small counts, and the hours, months and pay runs that a reader is taken to know."""


def totals(terms: Sequence[Decimal]) -> set[Decimal]:
    """Zero, the sum of any of the first few terms, of any run from either end, and the difference of any two."""
    reached = {Decimal(0)}
    for term in terms[:_MAX_TERMS]:
        reached |= {total + term for total in reached}
    differences = (abs(one - other) for one, other in combinations(terms[:_MAX_TERMS], 2))
    return reached.union(accumulate(terms), accumulate(reversed(terms)), differences)


def is_a_total(number: Decimal, terms: Sequence[Decimal]) -> bool:
    """Whether some of the terms may add up to it. Of very many, some add up to almost anything."""
    smaller = [term for term in terms if 0 < term <= number]
    if len(smaller) > _MAX_TERMS:
        return number <= sum(smaller)
    return number in totals(smaller) or number in totals(terms)


def is_of_two(number: Decimal, terms: Collection[Decimal]) -> bool:
    """Whether it is the sum or the difference of two of the terms."""
    known = set(terms)
    return any(number - term in known or number + term in known for term in known)


def leads_to(
    number: Decimal, others: Sequence[Decimal], beside: Sequence[Decimal], results: Collection[Decimal]
) -> bool:
    """Whether a result, or their total, is the number and some of the others, or the number less some beside it."""
    parts, deductions = totals([one for one in others if one not in results]), totals(beside)
    ends = {*results, sum(results)} - {0}
    return any(result - number in parts or number - result in deductions for result in ends)


def is_worked_out(number: Decimal, said: Sequence[Decimal], seen: Collection[Decimal]) -> bool:
    """Whether one step of arithmetic ties it to the other numbers that were said, or to those that were seen."""
    known = {*said, *seen}
    if is_a_total(number, said) or any(term and {number + term, abs(number - term)} & known for term in said):
        return True
    said = said[: 2 * _MAX_TERMS]
    shares = [one / 100 for one in said if one < 100]
    factors = {*_USUAL_FACTORS, *said, *shares, *(1 + one for one in shares), *(1 - one for one in shares)}
    factors |= {days / term for days, term in combinations((one for one in said if one and not one % 1), 2)}
    if number % 1 and any(number * factor in known or number / factor in known for factor in factors if factor):
        return True
    return any(
        abs(base * factor - number) < _CENT or abs(number * factor - base) < _CENT * max(factor, Decimal(1))
        for factor in factors
        for base in said
    )
