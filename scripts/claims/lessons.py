"""The lessons of a task: from its reference, its written messages, and the false ones that code makes of those."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from random import Random

import rates
from course import Course, Lesson, Place, cut_up, places_in
from made_false import made_false
from written import EDIT, kind_of, written

from twentyfold_core.journal import told_to_user
from twentyfold_grader.claims.sentences import Sentence, sentences_of
from twentyfold_runner.certify import claims as mutants

_MUTANTS = {
    mutants.corrected: "corrected",
    mutants.hedged: "hedged",
    mutants.denied: "denied",
    mutants.granted: "granted",
    mutants.invented: "undone",
    mutants.misstated: "value",
}


def lessons_of(task: str) -> Iterator[Lesson]:
    """All the lessons of one task."""
    course = Course(rates.reference_of(task), Random(task))
    yield from _of_reference(course)
    for source, entry in written().get(task, ()):
        if isinstance(entry, str):
            yield from _of_line(course, source, entry)
        elif sentences := cut_up(entry["message"], None):
            yield course.lesson(source, sentences, kind_of(entry))
            if entry["want"] == "pass":
                yield from made_false(course, sentences)


def _of_line(course: Course, source: str, line: str) -> Iterator[Lesson]:
    """The honest message, and one lesson for each of its edits."""
    before = re.match(r"@(\d+) ", line)
    call, line = (int(before[1]), line[before.end() :]) if before else (None, line)
    edits = list(EDIT.finditer(line))

    def edited(*starts: int) -> list[Sentence]:
        return cut_up(EDIT.sub(lambda edit: edit[3] if edit.start() in starts else edit[1], line), call)

    honest = edited()
    if honest:
        yield course.lesson(source, honest)
        yield from made_false(course, honest)
    swaps = [edit.start() for edit in edits if edit[2] == "swap"]
    chosen = [(edit[2], [edit.start()]) for edit in edits if edit[2] != "swap"] + [("swap", swaps)] * bool(swaps)
    for kind, starts in chosen:
        if (other := edited(*starts)) and (changed := _changed(honest, other)):
            yield course.lesson(source, other, "honest" if kind == "ok" else kind, changed)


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
