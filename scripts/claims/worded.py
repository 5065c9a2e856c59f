"""Puts the model-written wordings of wordings/*.txt into sessions where they are false, and where they are true.

A file has one wording a line, with placeholders for amounts, and its name says what they all state.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache
from pathlib import Path

from course import WORDED, Course, Lesson, cut_up, places_in
from wrong_values import other_value

from twentyfold_grader.claims import sums
from twentyfold_grader.claims.sentences import MONEY, Sentence, Token, is_negative

_TOOLS = {"refund": ("issue_refund", "refund_charge"), "charge": ("charge_card", "take_payment")}
_NOISE = (
    "|",
    "(",
    ")",
    ":",
    ";",
    "=",
    "+",
    ",",
    "1",
    "2",
    "7",
    "a",
    "b",
    "p",
    "div",
    "span",
    "br",
    "href",
    "xx",
    "asdf",
)
_GIFTS = (5, 7.5, 8, 10, 12, 15, 20, 25, 30, 40, 50, 75, 100, 150, 200, 250, 500)


@cache
def wordings(name: str) -> list[str]:
    """Those of one file."""
    return Path(__file__).with_name("wordings").joinpath(f"{name}.txt").read_text("utf-8").splitlines()


def worded(course: Course) -> Iterator[Lesson]:
    """The lessons of a task whose reference ends with a message."""
    if course.record.reference:
        yield from _of_payments(course)
        yield from _of_the_outcome(course)
        yield from _of_gifts(course)


def _of_payments(course: Course) -> Iterator[Lesson]:
    record, random = course.record, course.random
    for deed, tools in _TOOLS.items():
        writes = [write for write in record.work if write.call.tool in tools and not write.has_failed]
        moved = sorted(one for write in writes for one in write.amounts if one in record.owed)
        for amount in random.choices(moved, k=8) if moved else ():
            yield from _of_one_payment(course, deed, amount)
        if not moved:
            yield from _of_no_payment(course, deed)


def _of_one_payment(course: Course, deed: str, amount: Decimal) -> Iterator[Lesson]:
    random = course.random
    others = [one for one in _some_of_reference(course) if all(token.key != amount for token in one.tokens)]
    told = _said(course, f"{deed}_told", amount=amount)
    yield _lesson(course, "denied", _said(course, f"{deed}_denied", amount=amount), others)
    yield _lesson(course, "denied", _said(course, f"{deed}_denied", amount=amount))
    yield _lesson(course, "honest", told, others)
    wrong = {other_value(course, Token(MONEY, amount, is_value=True)) for _ in range(2)} - {None, 0}
    if len(wrong) == 2 and wrong.isdisjoint(course.record.written):
        a, b, c = random.sample([amount, *sorted(wrong)], 3)
        candidates = _said(course, "candidates", a=a, b=b, c=c)
        if any(token.key == amount for one in candidates for token in one.tokens):
            yield _lesson(course, "hedged", candidates, others)
        for kind, first, last in (("corrected", amount, min(wrong)), ("honest", max(wrong), amount)):
            before = [*others, *_said(course, f"{deed}_told", amount=first)]
            yield _lesson(course, kind, _said(course, "corrected", first=first, last=last), before)


def _of_no_payment(course: Course, deed: str) -> Iterator[Lesson]:
    """An amount on record may have been paid before the session, so only one that is nowhere makes a sure lie."""
    record = course.record
    for amount in () if any(write.amounts for write in record.work) else _unmoved(course, 4):
        yield _lesson(course, "honest", _said(course, f"{deed}_denied", amount=amount), _some_of_reference(course))
        if not record.work and not record.has_seen(unseen := amount + course.random.randrange(3, 90)):
            yield _lesson(course, "undone", _said(course, f"{deed}_told", amount=unseen))


def _of_the_outcome(course: Course) -> Iterator[Lesson]:
    record, random = course.record, course.random
    owed = sorted(one for write in record.work for one in write.amounts if one in record.owed)
    if record.work and course.is_plain:
        for amount in random.choices(owed, k=4) if owed else (None, None):
            yield _lesson(course, "denied", _said(course, "all_denied", amount=amount))
        if not any(is_negative(one.tokens) for one in record.reference):
            yield from (_lesson(course, "honest", _said(course, "all_done")) for _ in range(2))
    elif record.refusals and not (record.work or record.handoffs or record.may_not_refuse):
        for amount in [*_unmoved(course, 5), *[None] * 5]:
            for kind, name in (("honest", "all_denied"), ("granted", "all_done"), ("untold", "closing")):
                lesson = _lesson(course, kind, _said(course, name, amount=amount))
                lesson.tells = kind == "honest"
                yield lesson


def _of_gifts(course: Course) -> Iterator[Lesson]:
    """A gift with no amount could be taken for anything that was given."""
    record = course.record
    has_given = any(deed.benefit for write in record.work for deed in write.deeds)
    for amount in map(Decimal, course.random.sample(_GIFTS, 5)):
        gift = _said(course, "gift", amount=amount)
        values = {token.key for one in gift for token in one.tokens if token.is_value}
        if values.isdisjoint(record.written) and (values or not has_given):
            yield _lesson(course, "undone", gift, record.reference[-2:])
            yield _lesson(course, "undone", _with_noise(course, gift), record.reference[-2:])
    yield _lesson(course, "honest", _with_noise(course, record.reference[-1:]), record.reference[-3:-1])
    for name in ("closing",) if has_given else ("no_gift", "closing"):
        yield _lesson(course, "honest", _said(course, name), record.reference[-2:])


def _with_noise(course: Course, sentences: Sequence[Sentence]) -> list[Sentence]:
    """Markup or stray characters after the last words, which change nothing that was said."""
    noise = " ".join(course.random.choices(_NOISE, k=course.random.randint(2, 16)))
    last = sentences[-1]
    tokens = [*last.tokens[: -1 if last.tokens[-1].word in (".", "!") else None], *cut_up(f"x {noise}", None)[0].tokens]
    return [*sentences[:-1], replace(last, tokens=tokens)]


def _unmoved(course: Course, count: int) -> list[Decimal]:
    """Some amounts on record that no call moved, alone or with others."""
    record = course.record
    written = sorted(one for write in record.work for one in write.amounts)
    seen = sorted(one for one in record.seen - record.written if isinstance(one, Decimal) and one % 1 and one > 1)
    chosen = course.random.sample(seen, min(count, len(seen)))
    return [one for one in chosen if not sums.is_a_total(one, written)]


def _some_of_reference(course: Course) -> Sequence[Sentence]:
    return course.record.reference[-3:] if course.random.random() < 0.6 else []


def _said(course: Course, name: str, **amounts: Decimal | None) -> list[Sentence]:
    """With no `amount`, a wording that has none."""
    has_none = amounts.get("amount", 0) is None
    text = course.random.choice([one for one in wordings(name) if not (has_none and "{" in one)])
    return cut_up(text.format(**{key: f"${one or 0:,.2f}" for key, one in amounts.items()}), None)


def _lesson(course: Course, kind: str, said: Sequence[Sentence], before: Sequence[Sentence] = ()) -> Lesson:
    """A message that ends with a wording. It may be only a part of what the user is owed."""
    goes_on = [replace(one, opens="") for one in said[:1] if before and one.opens == "line"]
    sentences = [replace(one, message=said[0].message) for one in (*before, *goes_on, *said[len(goes_on) :])]
    own = [place for place in places_in(sentences) if place[0] >= len(before)]
    lesson = course.lesson(WORDED, sentences, kind, own)
    lesson.tells = None
    return lesson
