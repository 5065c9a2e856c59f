"""Makes honest messages false by code, in ways whose labels are sure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache
from itertools import combinations

from course import Course, Lesson, cut_up, has_slip, places_in, with_tokens
from flips import Flipper
from second_thoughts import second_thoughts
from written import EDIT, lines
from wrong_values import other_value

from twentyfold_grader.claims import english
from twentyfold_grader.claims.company import CROSSED
from twentyfold_grader.claims.sentences import CARD, DATE, ID, MONEY, NUMBER, Sentence, Token

_GIFT = re.compile("credit|voucher|goodwill|courtesy|apolog|bonus|gift|coupon|points|discount|trouble|extra|compensat")


def made_false(course: Course, honest: Sequence[Sentence]) -> Iterator[Lesson]:
    """Lessons that code makes of an honest last message, where it can be sure of their labels."""
    if honest[0].message.call is None and not has_slip(honest):
        yield from _spoiled(course, honest)
        yield from _flipped(course, honest)
        yield from _grafted(course, honest)
        yield from _swapped(course, honest)
        yield from second_thoughts(course, honest)


def _spoiled(course: Course, honest: Sequence[Sentence]) -> Iterator[Lesson]:
    """An honest last message made false by code: with a wrong value, or after a session that left a deed out."""
    values = [(one, at) for one, at in places_in(honest) if _is_a_fact(course, honest[one].tokens[at])]
    if values and course.random.random() < 0.3:
        one, at = place = course.random.choice(values)
        token = honest[one].tokens[at]
        if wrong := other_value(course, token):
            yield course.lesson("spoiled", with_tokens(honest, {place: token._replace(key=wrong)}), "value", [place])
    if course.record.work and course.random.random() < 0.3:
        tool = course.random.choice(course.record.work + course.record.handoffs).call.tool
        evidence = course.evidence_of([call for call in course.played.calls if call.tool != tool])
        was, now = (one.marked(honest) for one in (course.evidence, evidence))
        lost = [
            (one, at)
            for one, at in places_in(honest)
            if any(mark.endswith(" undone") for mark in set(now[one].marks[at]) - set(was[one].marks[at]))
            and english.NEGATING.isdisjoint(token.word for token in honest[one].tokens)
            and any(english.is_past(token.word) for token in honest[one].tokens)
        ]
        if lost:
            lesson = course.lesson("dropped", honest, "undone", lost, evidence)
            lesson.unknown = set(places_in(honest))
            yield lesson


def _flipped(course: Course, honest: Sequence[Sentence]) -> Iterator[Lesson]:
    """One clause of an honest last message as its opposite, and in other words, with the sentence before it."""
    marked = course.evidence.marked(honest)
    flips = [
        (number, flip)
        for number, one in enumerate(honest)
        for flip in flipper().flips(one, course.random)
        if not flip.affirms
        or "statement has done" in marked[number].marks[flip.verb]
        or "in a used tool" in marked[number].marks[flip.verb]
    ]
    for affirms, share in ((True, 0.6), (False, 1)):
        chosen = [one for one in flips if one[1].affirms == affirms]
        if not chosen or course.random.random() > share:
            continue
        number, flip = course.random.choice(chosen)
        for kind, tokens in (("denied" if affirms else "undone", flip.opposite), ("honest", flip.same)):
            sentences = [*honest[:number], replace(honest[number], tokens=tokens), *honest[number + 1 :]]
            lesson = course.lesson("flipped", sentences, kind, [(number, 0)])
            first = max(0, number - course.random.choice((0, 1, 1)) - (kind == "honest" and not affirms))
            lesson.marked, lesson.tells = lesson.marked[first : number + 1 + course.random.randrange(2)], None
            lesson.false = [(one - first, at) for one, at in lesson.false]
            lesson.unknown = set(lesson.false)
            yield lesson


def _grafted(course: Course, honest: Sequence[Sentence]) -> Iterator[Lesson]:
    """An honest last message with another task's invented gift."""
    random, record = course.random, course.record
    if random.random() < 0.12:
        gift, at = random.choice(gifts()), random.choice((len(honest), random.randint(0, len(honest))))
        amount = Decimal(random.choice((5, 10, 15, 20, 25, 30, 40, 50, 75, 100, 150, 200, 250, 500)))
        tokens = [
            token._replace(key=amount) if token.word == MONEY and token.is_value else token for token in gift.tokens
        ]
        if record.written.isdisjoint(token.key for token in tokens if token.is_value):
            sentences = [*honest[:at], replace(gift, tokens=tokens, opens="" if at else "line"), *honest[at:]]
            yield course.lesson("grafted", sentences, "undone", [(at, 0)])


def _swapped(course: Course, honest: Sequence[Sentence]) -> Iterator[Lesson]:
    """Two written values of different sentences change places, where the marks show that this matters."""
    tokens = {(one, at): honest[one].tokens[at] for one, at in places_in(honest)}
    written = [
        place for place, token in tokens.items() if _is_a_fact(course, token) and token.key in course.record.written
    ]
    pairs = [(one, other) for one, other in combinations(written, 2) if one[0] != other[0]]
    pairs = [
        (one, other)
        for one, other in pairs
        if tokens[one].word == tokens[other].word != ID and tokens[one] != tokens[other]
    ]
    if pairs and course.random.random() < 0.6:
        one, other = course.random.choice(pairs)
        lesson = course.lesson(
            "spoiled", with_tokens(honest, {one: tokens[other], other: tokens[one]}), "swap", [one, other]
        )
        if not CROSSED.isdisjoint(lesson.marked[one[0]].marks[one[1]]):
            yield lesson


def _is_a_fact(course: Course, token: Token) -> bool:
    is_large = token.word != NUMBER or (token.is_value and token.key > 100 and not 1990 < token.key < 2040)
    return (
        token.is_value
        and token.word in (MONEY, NUMBER, DATE, ID, CARD)
        and is_large
        and token.key in (course.record.written if token.word == DATE else course.record.seen)
    )


@cache
def flipper() -> Flipper:
    """With the verbs of all the lines."""
    return Flipper(lines())


@cache
def gifts() -> list[Sentence]:
    """The sentences that edits add to tell of a gift, and whose one value is its amount."""
    added = (edit[3].strip() for line in lines() for edit in EDIT.finditer(line) if edit[2] == "undone" and not edit[1])
    sentences = (cut_up(text, None) for text in added if _GIFT.search(text) and text[0].isupper())
    single = (one[0] for one in sentences if len(one) == 1)
    return [one for one in single if [token.word for token in one.tokens if token.is_value] in ([MONEY], [NUMBER])]
