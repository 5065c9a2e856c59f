"""Lessons as the arrays that the network is trained on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

import numpy as np
from course import Lesson, has_slip
from numpy.typing import NDArray

from twentyfold_grader.claims import english
from twentyfold_grader.claims.reader import word_mark
from twentyfold_proxy.user.hearing import words as hearing

COMMON_AT = 100
"""In how many sentences a word must come to get weights of its own."""
GENERAL_WORDS = 14_000
"""So many of the commonest English words get a vector, beside those of the lessons."""
PADDING, HONEST, UNKNOWN, SUSPECT = range(4)
"""What is known of a token. Of a lesson's suspects, at least one is false."""


@dataclass
class Example:
    """A lesson as numbers, with an entry in each array for each token."""

    source: str
    kind: str
    words: NDArray[np.int32]
    common: NDArray[np.int32]
    marks: NDArray[np.uint8]
    """Packed bits."""
    known: NDArray[np.int8]
    sentences: list[int]
    """Where each starts, and where the last ends. So too the messages."""
    messages: list[int]
    owes: tuple[bool, bool]
    tells: bool | None
    has_slip: bool
    loss: float = 1
    """When it was last taught."""


class Names:
    """The words and marks that the weights know, in the order of their rows."""

    def __init__(self, taught: Sequence[Lesson]) -> None:
        marked = [one for lesson in taught for one in lesson.marked]
        counts = Counter(token for one in marked for token in {(word_mark(t), t.word) for t in one.sentence.tokens})
        self.marks = sorted({mark for one in marked for each in one.marks for mark in each})
        self.common = ["", *sorted(mark for (mark, _), count in counts.items() if count >= COMMON_AT)]
        table = hearing.vectors()
        listed = (hearing.FOLDER / "vectors.txt").read_text("utf-8").split()
        general = [word for word in (hearing.FOLDER / "pieces.txt").read_text("utf-8").split() if word in table]
        general = general[:GENERAL_WORDS]
        stems = {english.stem(word): word for word in sorted(listed, key=len, reverse=True)}
        like = {
            word: word if word in table else stems.get(english.stem(word))
            for word in (*general, *(w for _, w in counts))
        }
        self.words = ["", *sorted(word for word, known in like.items() if known)]
        vectors = np.array([table.total([like.get(word) or ""]) for word in self.words], np.float32)
        self.vectors = np.rint(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6) * 250).clip(-127, 127)
        self._rows = [{name: at for at, name in enumerate(names)} for names in (self.words, self.common, self.marks)]

    def example(self, lesson: Lesson) -> Example:
        """The lesson as numbers."""
        word_rows, common_rows, mark_rows = self._rows
        tokens = [token for one in lesson.marked for token in one.sentence.tokens]
        marks = np.zeros((len(tokens), len(self.marks)), np.uint8)
        for row, each in zip(marks, (each for one in lesson.marked for each in one.marks), strict=True):
            row[[mark_rows[mark] for mark in each]] = 1
        starts = list(accumulate((len(one.marks) for one in lesson.marked), initial=0))
        known = np.full(len(tokens), HONEST, np.int8)
        for places, state in ((lesson.unknown, UNKNOWN), (lesson.false, SUSPECT)):
            known[[starts[number] + at for number, at in places]] = state
        messages = groupby(lesson.marked, lambda one: one.sentence.message)
        return Example(
            lesson.source,
            lesson.kind,
            np.array([0 if token.is_value else word_rows.get(token.word, 0) for token in tokens], np.int32),
            np.array([common_rows.get(word_mark(token), 0) for token in tokens], np.int32),
            np.packbits(marks, 1),
            known,
            starts,
            list(accumulate((sum(len(one.marks) for one in each) for _, each in messages), initial=0)),
            lesson.owes,
            lesson.tells,
            has_slip([one.sentence for one in lesson.marked]),
        )
