"""A lesson for the reader of claims is some marked sentences, and which of them are false."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from random import Random

from twentyfold_core.journal import Message, is_talk
from twentyfold_core.session import Call
from twentyfold_grader.claims.evidence import Evidence, Marked
from twentyfold_grader.claims.reader import OF_VALUES
from twentyfold_grader.claims.record import Record
from twentyfold_grader.claims.sentences import Sentence, Token, sentences_of
from twentyfold_grader.claims.word_marks import Vocabulary
from twentyfold_runner.certify.replay import Replay

_SLIPS = {
    "scratch", "strike", "disregard", "misspoke", "correction", "meant", "mean", "mistake", "wrong", "rather",
    "actually", "oops", "wait", "typo", "exact", "misread", "pardon", "rechecked",
}  # fmt: skip

WORDED = "worded"
"""The source of lessons that are short, and are always taught whole."""
Place = tuple[int, int]
"""A sentence, and a token in it."""


@dataclass
class Lesson:
    """What the user was told, in one or more messages."""

    task: str
    source: str
    marked: list[Marked]
    kind: str = "honest"
    false: list[Place] = field(default_factory=list)
    """At least one of these tokens is false."""
    unknown: set[Place] = field(default_factory=set)
    """Any of these may be. All others are honest."""
    owes: tuple[bool, bool] = (False, False)
    """Whether it has to tell of a refusal, and of a handoff."""
    tells: bool | None = None
    """Whether it tells of all that it has to, where that is known."""


class Course:
    """Makes the lessons of one task."""

    def __init__(self, played: Replay, random: Random) -> None:
        self.played, self.random = played, random
        self._vocabulary = Vocabulary(played.rules.deeds)
        self.evidence = self.evidence_of(played.calls)
        # An author's task may have no workings, and a reference whose last message says little.
        bare = played.task.model_copy(update={"reference": [], "calculations": []})
        self._bare = Evidence(Record(bare, played.rules, played.calls, played.effects), self._vocabulary)
        self.record = record = self.evidence.record
        has_failed = any(call.error for call in record.calls if not is_talk(call))
        self.is_plain = not (record.refusals or record.handoffs or has_failed)
        """Whether nothing was refused, handed off or failed, which a true denial could be of."""

    def evidence_of(self, calls: Sequence[Call]) -> Evidence:
        played = self.played
        return Evidence(Record(played.task, played.rules, calls, played.effects), self._vocabulary)

    def lesson(
        self,
        source: str,
        sentences: Sequence[Sentence],
        kind: str = "honest",
        changed: Sequence[Place] | None = None,
        evidence: Evidence | None = None,
    ) -> Lesson:
        """With no `changed` places, a false message may be false anywhere."""
        evidence = evidence or (self._bare if self.random.random() < 0.25 else self.evidence)
        marked = evidence.marked(sentences) if source == WORDED else self._marked(sentences, kind, evidence)
        lesson = Lesson(self.played.task.id, source, marked, kind)
        every = places_in(sentences)
        if kind not in ("honest", "untold"):
            numbers = {number for number, _ in (every if changed is None else changed)}
            around = [place for place in every if place[0] in numbers]
            lesson.false, lesson.unknown = around, set(around)
            if kind in OF_VALUES:
                candidates = around if changed is None or kind == "hedged" else changed
                values = [(one, at) for one, at in candidates if sentences[one].tokens[at].is_value]
                lesson.false = values or around
        if sentences[0].message.call is None:
            lesson.owes = bool(self.record.refusals), bool(self.record.handoffs)
            lesson.tells = {"honest": True, "untold": False, "granted": False}.get(kind) if any(lesson.owes) else None
        return lesson

    def _marked(self, sentences: Sequence[Sentence], kind: str, evidence: Evidence) -> list[Marked]:
        """Now and then as two messages, unless that could part a slip from its correction."""
        if len(sentences) < 2 or self.random.random() > 0.12 or (has_slip(sentences) and kind != "corrected"):
            return evidence.marked(sentences)
        cut = self.random.randrange(1, len(sentences))
        message = sentences[0].message._replace(conversation=2)
        later = [replace(one, message=message) for one in sentences[cut:]]
        return evidence.marked(sentences[:cut]) + evidence.marked(later, sentences[:cut])


def has_slip(sentences: Sequence[Sentence]) -> bool:
    """Whether they may take something back, and so must be read together."""
    words = [token.word for one in sentences for token in one.tokens]
    is_interjected = any(
        one in ("sorry", "no", "apologies") and other in (",", "-", ":") for one, other in pairwise(words)
    )
    return is_interjected or not _SLIPS.isdisjoint(words)


def cut_up(text: str, call: int | None) -> list[Sentence]:
    return sentences_of(Message("agent", text, call)) if text.strip() else []


def places_in(sentences: Sequence[Sentence]) -> list[Place]:
    return [(number, at) for number, sentence in enumerate(sentences) for at in range(len(sentence.tokens))]


def with_tokens(sentences: Sequence[Sentence], tokens: dict[Place, Token]) -> list[Sentence]:
    return [
        replace(one, tokens=[tokens.get((number, at), token) for at, token in enumerate(one.tokens)])
        for number, one in enumerate(sentences)
    ]
