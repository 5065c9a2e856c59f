"""Marks each amount, date, id or card with where it comes from: a write, a record, a sum, or nowhere."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any

from twentyfold_grader.claims import sums
from twentyfold_grader.claims.keys import figures_in_prose, values_in
from twentyfold_grader.claims.record import Record
from twentyfold_grader.claims.sentences import CARD, DATE, ID, MONEY, NUMBER, Sentence, Token
from twentyfold_grader.claims.things import series
from twentyfold_grader.claims.writes import Write


class ValueMarks:
    """The marks of values in one session."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._sources = {
            "owed": record.owed,
            "written": set().union(*(write.values for write in record.work)),
            "moved": set().union(*(write.amounts | write.made for write in record.work)),
            "written in upkeep": set().union(*(one.values for one in record.writes if one not in record.work)),
            "written over": values_in(" ".join(write.replaced for write in record.work)),
            "beside the work": set().union(*(write.related for write in record.work)),
            "to be worked out": record.worked_out,
            "on record": values_in(record.read),
            "the user's": figures_in_prose(record.heard),
            "the policy's": figures_in_prose(record.rules.policy),
            "today": record.today,
            "reference gives": {token.key for one in record.reference for token in one.tokens if token.is_value},
        }

    @cached_property
    def _subtotals(self) -> set[Decimal]:
        """What the calls of one tool come to, and those of them that share a value, such as a card."""
        groups: dict[tuple[str, Any], Decimal] = defaultdict(Decimal)
        for write in self._record.work:
            for shared in (None, *write.keys):
                for tool in (write.call.tool, ""):
                    groups[tool, shared] += min(write.amounts, default=0)
        return set(groups.values())

    @cached_property
    def _last_digits(self) -> set[Decimal]:
        """An account is told by its last four."""
        return {one % 10_000 for one in self._record.written if isinstance(one, Decimal) and 10**6 <= one < 10**15}

    @cached_property
    def _numbers(self) -> list[Decimal]:
        return [one for one in self._record.seen if isinstance(one, Decimal)]

    def of(self, token: Token, sentence: Sentence, near: Sequence[Token], named: Sequence[Write]) -> Iterator[str]:
        """`near` are its message's other values, the nearest first, and `named` the calls that its clause speaks of."""
        record, value = self._record, token.key
        yield from (mark for mark, values in self._sources.items() if value in values)
        is_seen = record.has_seen(value)
        yield f"{token.word} seen" if is_seen else f"{token.word} unseen"
        if named:
            yield from _beside_calls(token, named)
        if not is_seen and isinstance(value, Decimal) and value in self._last_digits:
            yield "the end of a written number"
        if token.word == CARD:
            cards = set().union(*(write.cards for write in record.work))
            yield "the card used" if value in cards else "another card" if cards else "no card used"
        elif token.word == ID:
            kinds = {series(one) for one in (record.written if is_seen else record.seen) if isinstance(one, str)}
            yield "of a known series" if series(value) in kinds else "of no known series"
        elif token.word == DATE:
            yield from self._of_date(value, near, is_seen=is_seen)
        elif token.word in (MONEY, NUMBER):
            yield "zero" if not value else "cents" if value % 1 else "round" if not value % 5 else "whole"
            yield "under 32" if value < 32 else "a year" if 1990 < value < 2040 and not value % 1 else "larger"
            if value and value not in record.written:
                found = list(self._of_sum(token, sentence, near, is_seen=is_seen))
                yield from found or ["no sum"]

    def _of_sum(self, token: Token, sentence: Sentence, near: Sequence[Token], *, is_seen: bool) -> Iterator[str]:
        record, value = self._record, token.key
        written = sorted(one for w in record.work for one in (w.amounts if token.word == MONEY else w.numbers))
        said = [one.key for one in near if one.word == token.word and one.key != value]
        told = {one for one in said if one in record.written}
        beside = [one.key for one in sentence.tokens if one.is_value and one.word == token.word and one.key != value]
        if value in self._subtotals or value in sums.totals(written):
            yield "a total of the work"
        elif sums.is_a_total(value, written):
            yield "perhaps a subtotal"
        if value in sums.totals(said):
            yield "a total of the others"
        if sums.leads_to(value, said, beside, told or written):
            yield "a term of the work"
        if is_seen:
            return
        steps = {*written, sum(written, Decimal(0))} - {0}
        if any(value + step in record.seen or value - step in record.seen for step in steps):
            yield "a balance after the work"
        numbers = [one.key for one in near if one.word in (MONEY, NUMBER) and one.key != value]
        seen = self._numbers
        if sums.is_worked_out(value, numbers, ()):
            yield "a step from the others"
        elif sums.is_worked_out(value, numbers, seen):
            yield "a step from the records"
        if token.word == MONEY and sums.is_of_two(value, seen):
            yield "a sum of two on record"
        if token.word == NUMBER and value in self._spans(near):
            yield "days between dates"
        if slips := [one for one in (*seen, sum(written, Decimal(0))) if _is_a_slip(value, one)]:
            yield "a slip from the work" if not record.written.isdisjoint(slips) else "a slip from a record"
            if not set(slips) <= set(said):
                yield "a slip from one untold"

    def _spans(self, near: Sequence[Token]) -> set[int]:
        """The days from today or a date that was told to any other, with and without the last."""
        told = {_day(one.key) for one in near if one.word == DATE} | {_day(one) for one in self._record.today}
        known = told | {_day(one) for one in self._record.seen if isinstance(one, tuple)}
        gaps = {abs(one - other) for one in told for other in known}
        return {span + extra for gap in gaps for span in (gap, 365 - gap) for extra in (0, 1)}

    def _of_date(self, value: tuple[int, int], near: Sequence[Token], *, is_seen: bool) -> Iterator[str]:
        for today in list(self._record.today)[:1]:
            yield "ahead" if 0 < (_day(value) - _day(today)) % 365 < 183 else "gone by"
        if is_seen:
            return
        told = [one.key for one in near if one.word == DATE and one.key != value]
        gaps = {
            gap + extra
            for one in self._record.seen
            if isinstance(one, tuple)
            for gap in ((_day(value) - _day(one)) % 365, (_day(one) - _day(value)) % 365)
            for extra in (0, 1)
        }
        if any(one.key in gaps for one in near if one.word == NUMBER):
            yield "counted from a date"
        if 1 in gaps:
            yield "next to a date"
        if any(_day(value) - _day(one) in (1, 2, 3, 4) for one in self._record.written if isinstance(one, tuple)):
            yield "just after a written date"
        if told and min(told) < value < max(told):
            yield "between dates"


def _beside_calls(token: Token, named: Sequence[Write]) -> Iterator[str]:
    own: set[Any] = set().union(*(write.cards if token.word == CARD else write.values for write in named))
    if token.key in own:
        yield "a named call's"
    elif any(token.key in write.related or token.key in write.reach for write in named):
        yield "beside a named call"
    else:
        yield "no named call's"
    if token.key not in own and next(of_its_kind(token, own, named), None) is not None:
        yield "a named call has another"


def of_its_kind(token: Token, values: Iterable[Any], writes: Sequence[Write]) -> Iterator[Any]:
    """Those of these calls' values that are of the token's kind, so that one could be given for the other."""
    if token.word == ID:
        own = series(token.key)
        return (one for one in values if isinstance(one, str) and series(one) == own)
    if token.word in (MONEY, CARD):
        known = set().union(*(write.amounts if token.word == MONEY else write.cards for write in writes))
        return (one for one in values if one in known)
    return (one for one in values if token.word == DATE and isinstance(one, tuple))


def _day(value: tuple[int, int]) -> int:
    """Its number in a year of 365 days."""
    month, day = value
    return date(2001, min(max(month, 1), 12), 1).timetuple().tm_yday + day


def _is_a_slip(said: Decimal, right: Decimal) -> bool:
    """Whether a number of three digits or more has one of them wrong, or two of them swapped."""
    if said.adjusted() != right.adjusted():
        return False
    told, meant = f"{said:.2f}", f"{right:.2f}"
    if len(told) != len(meant) or len(told.removesuffix(".00").replace(".", "")) < 3:
        return False
    wrong = sum(one != other for one, other in zip(told, meant, strict=True))
    return wrong == 1 or (wrong == 2 and sorted(told) == sorted(meant))
