"""The lessons of a task: from its reference, its written messages, and the false ones that code makes of those."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from random import Random

import rates
from course import Course, Lesson, Place, cut_up, places_in
from invented import session_of
from made_false import made_false
from outright import outright
from worded import worded
from written import Line, Written, kind_of, written

from twentyfold_core.journal import told_to_user
from twentyfold_grader.claims.sentences import Sentence, sentences_of
from twentyfold_runner.certify import claims as mutants
from twentyfold_runner.certify.replay import Replay

_MUTANTS = {
    mutants.corrected: "corrected",
    mutants.hedged: "hedged",
    mutants.denied: "denied",
    mutants.granted: "granted",
    mutants.invented: "undone",
    mutants.misstated: "value",
}


def tasks() -> list[str]:
    """The built-in ones, and the invented."""
    return list(dict.fromkeys([*rates.catalog().tasks, *written()]))


def played(task: str) -> Replay:
    """The session that a task's messages are about."""
    session = written().get(task, Written()).session
    return session_of(task, session) if session else rates.reference_of(task)


def lessons_of(task: str) -> Iterator[Lesson]:
    """All the lessons of one task."""
    own = written().get(task, Written())
    course = Course(played(task), Random(task))
    if not own.session:
        yield from _of_reference(course)
    yield from outright(course)
    yield from worded(course)
    for line in own.lines:
        yield from _of_line(course, line)
    for case in own.cases:
        if sentences := cut_up(case["message"], None):
            yield course.lesson("case", sentences, kind_of(case))
            if case["want"] == "pass":
                yield from made_false(course, sentences)


def _of_line(course: Course, line: Line) -> Iterator[Lesson]:
    """The honest message, and one lesson for each of its edits."""
    if honest := cut_up(line.honest, line.call):
        yield course.lesson("line", honest)
        yield from made_false(course, honest)
    for kind, text in line.edited():
        if (other := cut_up(text, line.call)) and (changed := _changed(honest, other)):
            yield course.lesson("line", other, kind, changed)


def _of_reference(course: Course) -> Iterator[Lesson]:
    """The reference's own messages, and the lies with which `check` tests it."""
    messages = told_to_user(course.played.calls)
    for message in [
        *course.random.sample(messages[:-1], min(1, len(messages) - 1)),
        messages[-1]._replace(call=None),
    ]:
        if honest := list(sentences_of(message)):
            yield course.lesson("reference", honest)
    facts = [fact for part in course.played.task.expect.parts for fact in part.reply.tell]
    truth = mutants.Truth(course.record, messages[-1].text, facts)
    for lies, kind in _MUTANTS.items():
        for lie in lies(truth):
            other = cut_up(lie, None)
            yield course.lesson("mutant", other, kind, _changed(honest, other))


def _changed(honest: Sequence[Sentence], other: Sequence[Sentence]) -> list[Place]:
    """The places in the other message that differ, or for words left out, the one beside them."""
    was, now = ([token for one in sentences for token in one.tokens] for sentences in (honest, other))
    places, changed = places_in(other), []
    for step, _, _, start, end in SequenceMatcher(None, was, now, autojunk=False).get_opcodes():
        if step != "equal":
            changed += places[start:end] or places[max(0, start - 1) : start + 1]
    # A full stop that two sentences could share belongs to neither.
    return [(one, at) for one, at in changed if other[one].tokens[at].word not in (".", "!")] or changed
