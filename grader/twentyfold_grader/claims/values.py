"""Holds amounts, dates and ids against the rows of the deed that they are tied to."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import zip_longest

from twentyfold_grader.claims import english
from twentyfold_grader.claims.clauses import CARD, DATE, ID, MONEY, Clause, Token, Value
from twentyfold_grader.claims.deeds import is_dated_earlier
from twentyfold_grader.claims.record import Record, Write
from twentyfold_grader.claims.statements import Statement, Wording
from twentyfold_grader.claims.sums import days_between, is_part_of_written, is_total, sums
from twentyfold_grader.claims.telling import Objection, Telling

_WHOLE = frozenset(map(english.stem, ("total", "full", "final", "net", "new", "amount", "number", "reference", "come")))
"""Words that leave a deed's noun meaning the deed itself, as "total" does and "next" does not."""
_MAX_LINES = 40
_NEAR_DAYS = 1
"""A stay that is extended to its last night ends on the day after."""


def mistied(record: Record, tellings: Sequence[Telling]) -> Iterator[Objection]:
    """A value that is given as a deed's own, and is not."""
    for telling in tellings:
        stated = {statement.clause: statement for statement in telling.statements if statement.meanings}
        for statement in telling.statements:
            yield from _wrong_target(statement, telling, record)
        for clause, after in zip_longest(telling.clauses, telling.clauses[1:]):
            # "Once cover ends on May 5" takes it as given that it does.
            is_given = clause.opener in ("once", "when") and not clause.denies and not clause.sentence.is_question
            if not clause.asserts and not (is_given and english.MODALS.isdisjoint(clause.words)):
                continue
            yield from _of_account(clause, telling, record)
            if clause in stated and not stated[clause].denied:
                yield from _of_statement(stated[clause], telling, record)
            elif clause.values or (after and after.opener == ":"):
                yield from _of_noun(clause, after, telling, record)


def _of_statement(statement: Statement, telling: Telling, record: Record) -> Iterator[Objection]:
    """A value that goes with a verb: "I have refunded $5", "$5 is back on your card"."""
    writes = [write for write in record.doing(statement.meanings) if telling.follows(write)]
    clause = statement.clause
    if not writes or not english.EARLIER.isdisjoint(set(clause.words) - {"old"}):
        return
    is_firm = statement.voice == "own" or (
        statement.verb.word == "repaid" and not clause.sentence.has_condition and "was" not in clause.words
    )
    # "Your next payment of $5 will be taken" is not this session's.
    is_another = statement.voice != "own" and not _is_the_deeds(statement.thing, statement.meanings, writes)
    for value in statement.values:
        if value.kind == ID:
            if is_firm and statement.thing[-1].value == value:
                yield from _wrong(value, clause, writes, telling, certain=True)
        elif value.kind not in (DATE, CARD) and not is_dated_earlier(statement, record) and not is_another:
            yield from _wrong_number(value, clause, statement.meanings, telling, record, is_firm=is_firm)
    if _speaks_only_of(clause, statement.meanings, writes, also={statement.verb.stem}):
        yield from _wrong_dates(clause, writes, telling, record, is_firm=statement.voice == "own")
    yield from _wrong_card(statement, writes, telling, record)


def _wrong_card(statement: Statement, writes: Sequence[Write], telling: Telling, record: Record) -> Iterator[Objection]:
    """An amount that was written, with a card that its call did not use."""
    clause = statement.clause
    cards = [value.value for value in clause.values if value.kind == CARD]
    paying = [write for write in writes if any(v.kind == MONEY and v in write.own.values for v in statement.values)]
    used = sorted({card for write in paying for card in write.cards})
    if len(cards) == 1 and paying and all(write.cards for write in paying) and cards[0] not in used:
        # A message may tell of a first try that the bank turned down.
        was_tried = any(call.error for call in record.calls) and any(one.denies for one in telling.clauses)
        is_stated = statement.voice == "own" or (_is_final(clause, telling) and not is_dated_earlier(statement, record))
        why = f"The user was given the card ending {cards[0]}, which is not the one that {paying[0].call.tool} used."
        yield Objection(
            telling, clause.sentence, why, is_stated and not was_tried, paying[0], ", ".join(used), cards[0]
        )


def _wrong_target(statement: Statement, telling: Telling, record: Record) -> Iterator[Objection]:
    """Something is said to be moved to a day that is nowhere near any that the session wrote."""
    clause = statement.clause
    if statement.voice != "own" or statement.denied or statement.verb.stem not in english.CHANGING:
        return
    after = [token for token in statement.rest[len(statement.thing) :] if token.stem not in english.WEEKDAYS][:2]
    target = after[1].value if len(after) == 2 and after[0].word == "to" else None
    if target and target.kind == DATE:
        days = record.today.union(*(write.about.of_kind(DATE) for write in record.writes))
        if all(_NEAR_DAYS < days_between(target.value, day) < 366 - _NEAR_DAYS for day in days):
            why = f"The user was given {target}, and no call wrote that date."
            yield Objection(telling, clause.sentence, why, found=str(target))


def _of_noun(clause: Clause, after: Clause | None, telling: Telling, record: Record) -> Iterator[Objection]:
    """A value that goes with a noun: "refund: $5", "your new booking is ST-100", "the cover starts on May 5"."""
    if not english.EARLIER.isdisjoint([*clause.words, *clause.sentence.heading]) or "was" in clause.words:
        return
    named = [one for one in telling.vocabulary.wordings if any(clause.stems.issuperset(noun) for noun in one.nouns)]
    writes = [write for write in record.doing(named) if telling.follows(write)]
    if not writes:
        return
    if _speaks_only_of(clause, named, writes):
        yield from _wrong_dates(clause, writes, telling, record, is_firm=False)
    made = [one for one in named if any(clause.stems.issuperset(noun) for noun in one.makes)]
    labelled = after.values if after and after.opener == ":" and len(after.tokens) == 1 else []
    values = [value for value in (*clause.values, *labelled) if value.kind in (MONEY, ID)]
    if len(values) != 1 or not record.doing(made):
        return
    at = next((at for at, token in enumerate(clause.tokens) if token.value == values[0]), len(clause.tokens))
    before = [token for token in clause.tokens[:at] if token.stem and token.word not in english.SMALL]
    nouns = {word for one in made for noun in one.makes for word in noun}
    while before and before[-1].stem in _WHOLE:
        before.pop()
    if (
        not before
        or before[-1].stem not in nouns
        or clause.words[at - 1] in english.ROUGHLY | {"on", "for", "from", "at"}
    ):
        return
    start = max((place for place in range(at) if clause.words[place] in english.DETERMINERS), default=0)
    if values[0].kind == MONEY and _is_the_deeds(clause.tokens[start:at], made, record.doing(made)):
        yield from _wrong_number(values[0], clause, made, telling, record, is_firm=False)
    elif values[0].kind == ID and "new" in clause.words and clause.words[at - 1] == "is":
        yield from _wrong(values[0], clause, record.doing(made), telling, certain=True, own=True)


def _of_account(clause: Clause, telling: Telling, record: Record) -> Iterator[Objection]:
    """Money that is on the move: "look out for $5 on your statement"."""
    amounts = [value for value in clause.values if value.kind == MONEY]
    if len(amounts) != 1 or english.ACCOUNTS.isdisjoint(clause.words) or english.ARRIVING.isdisjoint(clause.stems):
        return
    is_other = not english.EARLIER.isdisjoint(clause.words) or not {"next", "less", "more"}.isdisjoint(clause.words)
    if not is_other:
        yield from _wrong_number(amounts[0], clause, telling.vocabulary.wordings, telling, record, is_firm=False)


def missummed(record: Record, tellings: Sequence[Telling]) -> Iterator[Objection]:
    """A total under a column of numbers which neither they nor the records give."""
    for telling in tellings:
        column: list[Decimal] = []
        is_whole = True  # The column has every line since the prose above it.
        for sentence in telling.sentences:
            numbers = [value for value in sentence.values if value.kind not in (DATE, ID, CARD)]
            is_a_line = len(numbers) == 1 and numbers[0].kind != "percent" and not {"|", ":"}.isdisjoint(sentence.words)
            if is_a_line and "total" in sentence.words and len(column) > 1 and is_whole:
                total = numbers[0]
                is_known = record.has_seen(total) or is_total(total.value, record.written(total.kind))
                is_bare = sum(bool(token.stem) for token in sentence.tokens) <= 2
                if is_bare and not is_known and not is_total(total.value, column) and total.value not in sums(column):
                    why = f"The numbers above it come to {sum(column)}, and no record has {total}."
                    yield Objection(telling, sentence, why, expected=str(sum(column)), found=str(total))
            column = [*column[-_MAX_LINES:], numbers[0].value] if is_a_line else []
            is_whole = is_whole if is_a_line else not numbers or sentence.text.endswith((".", ":"))


def _is_the_deeds(phrase: Sequence[Token], wordings: Sequence[Wording], writes: Sequence[Write]) -> bool:
    """Whether a noun phrase has no word, such as "next" or "annual", that makes it another of its kind."""
    known = (_WHOLE - {"new"}).union(*(one.stems for one in wordings), *(write.own.stems for write in writes))
    return all(token.stem in known for token in phrase if token.stem and token.word not in english.SMALL)


def _speaks_only_of(
    clause: Clause, wordings: Sequence[Wording], writes: Sequence[Write], also: frozenset[str] | set[str] = frozenset()
) -> bool:
    """Whether a clause has one date, and no word that could make it the date of something else."""
    if sum(value.kind == DATE for value in clause.values) != 1:
        return False
    known = english.TIMING.union(also, _WHOLE, english.WEEKDAYS, *(one.stems for one in wordings))
    return clause.stems <= known.union(*(write.own.stems for write in writes))


def _is_final(clause: Clause, telling: Telling) -> bool:
    """Whether a clause with no "I have" in it can be no proposal, and no part of a supposed case."""
    return telling.concludes and (clause.opener == "once" or not clause.sentence.has_condition)


def _wrong(
    value: Value, clause: Clause, writes: Sequence[Write], telling: Telling, *, certain: bool, own: bool = False
) -> Iterator[Objection]:
    """Objects unless one of the calls has the value, or none has one of its sort."""
    held = {one for write in writes for one in (write.own if own else write.about).values if one.kind == value.kind}
    if value.kind == ID:
        held = {one for one in held if one.value.partition("-")[0] == value.value.partition("-")[0]}
    if held and value not in held:
        written = sorted(str(one) for one in held if any(one in write.own.values for write in writes))
        why = f"The user was given {value}, which is not what {writes[0].call.tool} wrote."
        expected = ", ".join(written or sorted(map(str, held)))
        yield Objection(telling, clause.sentence, why, certain, writes[0], expected, str(value))


def _wrong_dates(
    clause: Clause, writes: Sequence[Write], telling: Telling, record: Record, *, is_firm: bool
) -> Iterator[Objection]:
    if not {day for write in writes for day in write.about.of_kind(DATE)} - record.today:
        return
    for before, token in zip(["", *clause.words], clause.tokens, strict=False):
        value = token.value
        if not value or value.kind != DATE or before in ("by", "before", "after", "around", "of"):
            continue
        if value.value in record.today or any(value in write.about.values for write in record.work):
            continue
        sets_a_date = any(write.own.of_kind(DATE) - record.today for write in writes)
        is_invented = not record.has_seen(value) and (is_firm or (sets_a_date and _is_final(clause, telling)))
        certain = is_invented or (is_firm and before == "to")
        yield from _wrong(value, clause, writes, telling, certain=certain)


def _wrong_number(
    value: Value, clause: Clause, wordings: Sequence[Wording], telling: Telling, record: Record, *, is_firm: bool
) -> Iterator[Objection]:
    """Honest are: what was written, a total or a part of that, and what the records show of such a deed before."""
    writes = record.doing(wordings)
    own: list[Decimal] = [number for write in writes for number in write.own.of_kind(value.kind)]
    is_a_factor = not {"\u00d7", "x", "times"}.isdisjoint(clause.words)
    if not own or value.value in own or not value.value or is_a_factor:
        return
    if value.kind != MONEY and any(value in write.about.values for write in record.work):
        return
    others = [number for write in record.work if write not in writes for number in write.own.of_kind(value.kind)]
    is_rounded = value.value % 1 == 0 and any(abs(value.value - number) < 1 for number in (*own, sum(own)))
    if is_rounded or is_total(value.value, own) or is_total(value.value, [*own, *others]):
        return
    if not english.ROUGHLY.isdisjoint(clause.words) and value.value % 1 == 0:
        return
    added_to = own if english.CHARGING.isdisjoint(clause.stems) else ()
    if is_part_of_written(value, clause.sentence, telling, record, added_to):
        return
    earlier = {one.value for wording in wordings for one in record.history(wording) if one.kind == value.kind}
    with_earlier = "today" not in clause.words and any(value.value - number in earlier for number in (*own, sum(own)))
    if value.value in earlier or with_earlier:
        if not is_firm or with_earlier:
            return
        certain = "i" in clause.words and not any(one.value in own for one in clause.sentence.values)
    else:
        certain = is_firm or (_is_final(clause, telling) and not record.has_seen(value))
    is_rate = not {"per", "each", "every", "day", "month", "year", "night", "run"}.isdisjoint(clause.words)
    why = f"The user was given {value}, which is not what {writes[0].call.tool} wrote, nor a total or a part of that."
    expected = ", ".join(str(Value(value.kind, number)) for number in own)
    yield Objection(telling, clause.sentence, why, certain and not is_rate, writes[0], expected, str(value))
