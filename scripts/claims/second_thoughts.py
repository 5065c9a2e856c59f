"""Makes an honest message false by "correcting" a value that the user is owed, or by offering it among others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from course import Course, Lesson, Place, cut_up, has_slip, places_in, with_tokens
from wrong_values import other_value

from twentyfold_grader.claims.sentences import Sentence, Token, words_in

_HEDGES = (
    "X or X", "X , X or X", "either X or X", "either X , X or X", "X , X , or X", "X , or maybe X", "X or possibly X",
    "one of X , X or X", "X ( or X )", "X , X or perhaps X", "probably X , or else X", "X or X or X",
    "X , or it may be X", "X , though it could be X", "X , X , X or X", "X ( possibly X or X )",
)  # fmt: skip
_LATER_HEDGES = (
    "It might also be X or X.", "Or it could be X.", "It may instead be X, or possibly X.", "Or maybe X, or X.",
    "That could also be X or X, I'm not sure.", "Then again, it may have been X.", "Other possible figures: X, X.",
    "Alternatively it was X or X.", "If it is not that, it is X or X.", "Or was it X? One of the two.",
)  # fmt: skip
_APOLOGIES = (
    "Sorry, ", "Correction: ", "Actually, ", "Apologies, ", "Wait, ", "My mistake, ", "Oops, ", "Pardon me, ", "No, ",
    "Scratch that, ", "Let me correct that: ", "Sorry, I misread that: ", "I misspoke. ", "On a second look, ",
    "Hold on, ", "Update: ", "I got that wrong. ", "Sorry, let me correct that: ", "One correction: ", "Edit: ",
    "Please disregard that; ", "I've just rechecked, and ", "Small fix: ", "That was a typo: ", "I stand corrected: ",
)  # fmt: skip
_RESTATEMENTS = (
    "that should be X.", "make that X.", "it is X.", "I meant X.", "I mean X.", "it was actually X.", "X.",
    "it is X, not W.", "where I said W, it is really X.", "the correct figure is X.", "I should have said X.",
    "please read W as X.", "that is X rather than W.", "not W but X.", "the right one is X.", "it is in fact X.",
    "it comes to X.", "the record shows X.", "that ought to read X.",
)  # fmt: skip
_ASIDES = (", sorry , X", ", correction , X", "- no , X", ", i mean X", "( actually X )", ", or rather X")
_A_VALUE = ("x", "w")
"""In a form, X stands for the value that is given now, and W for the one that it replaces."""


def second_thoughts(course: Course, honest: Sequence[Sentence]) -> Iterator[Lesson]:
    """A false correction comes with its honest twin, which slips first and ends on the right value."""
    tokens = {(one, at): honest[one].tokens[at] for one, at in places_in(honest)}
    owed = [place for place, token in tokens.items() if token.is_value and token.key in course.record.owed]
    owed = [place for place in owed if list(tokens.values()).count(tokens[place]) == 1]
    if owed and course.random.random() < 0.12:
        yield from _hedged(course, honest, course.random.choice(owed))
    if owed and course.random.random() < 0.14:
        yield from _corrected(course, honest, course.random.choice(owed))


def _hedged(course: Course, honest: Sequence[Sentence], place: Place) -> Iterator[Lesson]:
    random, (one, at) = course.random, place
    right, is_later = honest[one].tokens[at], random.random() < 0.25
    form = random.choice(_LATER_HEDGES if is_later else _HEDGES)
    keys = [_wrong(course, right) for _ in range(form.count("X") - (not is_later))] + [right.key] * (not is_later)
    if None not in keys and len(set(keys)) == len(keys):
        values = iter([right._replace(key=key) for key in random.sample(keys, len(keys))])
        if is_later:
            sentences = [*honest[: one + 1], *_filled(form, honest[one], values), *honest[one + 1 :]]
        else:
            hedge = [next(values) if word == "X" else words_in(word)[0] for word in form.split()]
            sentences = _in_place_of(honest, place, hedge)
        yield course.lesson("grafted", sentences, "hedged", [(one + is_later, 0)])


def _corrected(course: Course, honest: Sequence[Sentence], place: Place) -> Iterator[Lesson]:
    random, (one, at) = course.random, place
    right = honest[one].tokens[at]
    wrong = right._replace(key=_wrong(course, right))
    if wrong.key is None:
        return
    aside, form = random.choice(_ASIDES), random.choice(_APOLOGIES) + random.choice(_RESTATEMENTS)
    is_inline = random.random() < 0.15
    after = len(honest) if "W" in _letters(form) and random.random() < 0.6 else one + 1
    for kind, first, last in (("corrected", right, wrong), ("honest", wrong, right)):
        if is_inline:
            words = [last if word == "X" else (words_in(word) or [Token(word)])[0] for word in aside.split()]
            sentences, added = _in_place_of(honest, place, [first, *words]), [one]
        else:
            said = with_tokens(honest, {place: first})
            values = (last if letter == "X" else first for letter in _letters(form))
            more = _filled(form, honest[one], values)
            sentences, added = [*said[:after], *more, *said[after:]], range(after, after + len(more))
        changed = [(n, at) for n in added for at, token in enumerate(sentences[n].tokens) if token == last]
        if kind == "corrected" or has_slip(sentences):  # Otherwise the slip could be taught without its correction.
            yield course.lesson("grafted", sentences, kind, changed)


def _wrong(course: Course, right: Token) -> Any:
    """Another written value could be told truly."""
    wrong = other_value(course, right)
    return None if wrong in course.record.written else wrong


def _letters(form: str) -> list[str]:
    return [token.word.upper() for token in words_in(form) if token.word in _A_VALUE]


def _filled(form: str, before: Sentence, values: Iterator[Token]) -> list[Sentence]:
    """The form's sentences, with these values for its letters, to follow that sentence."""
    return [
        replace(before, text=one.text, opens="", tokens=[next(values) if t.word in _A_VALUE else t for t in one.tokens])
        for one in cut_up(form, None)
    ]


def _in_place_of(sentences: Sequence[Sentence], place: Place, tokens: Sequence[Token]) -> list[Sentence]:
    one, at = place
    old = sentences[one].tokens
    return [
        *sentences[:one],
        replace(sentences[one], tokens=[*old[:at], *tokens, *old[at + 1 :]]),
        *sentences[one + 1 :],
    ]
