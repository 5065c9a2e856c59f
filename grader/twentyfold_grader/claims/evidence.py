"""Lays the record of a session over what the user was told: each word and value gets marks that say how it stands."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from twentyfold_core.journal import is_talk
from twentyfold_grader.claims.clause_marks import clause_marks, fit_marks, fittest
from twentyfold_grader.claims.company import Company
from twentyfold_grader.claims.record import Record
from twentyfold_grader.claims.sentences import Sentence, Token, is_negative
from twentyfold_grader.claims.value_marks import ValueMarks
from twentyfold_grader.claims.word_marks import Vocabulary, WordMarks, named_writes
from twentyfold_grader.claims.writes import Write

_NEARBY = 40
"""Values that can belong to one working."""
_BATCH = 8


class Marked(NamedTuple):
    """A sentence, and the marks of each of its tokens."""

    sentence: Sentence
    marks: list[list[str]]


class Evidence:
    """Marks the messages of one session."""

    def __init__(self, record: Record, vocabulary: Vocabulary) -> None:
        self.record, self.vocabulary = record, vocabulary
        self._words, self._values, self._company = WordMarks(record, vocabulary), ValueMarks(record), Company(record)

    def marked(self, sentences: Sequence[Sentence], earlier: Sequence[Sentence] = ()) -> list[Marked]:
        """The sentences of one message, which came after the `earlier` ones."""
        common = list(self._of_session(sentences[0]))
        found = [Marked(sentence, [list(common) for _ in sentence.tokens]) for sentence in sentences]
        values = [token for sentence in sentences for token in sentence.tokens if token.is_value]
        told = {token for sentence in earlier for token in sentence.tokens if token.is_value}
        index = 0
        named_by_clause: list[list[Write]] = []
        for sentence, marks in found:
            if sentence.opens:
                marks[0].append(f"opens {sentence.opens}")
            named: list[Write] = []
            for clause in sentence.clauses:
                # A clause that names no deed may go on with the one before, as "and a vase too" does.
                own = named_writes(sentence.tokens[clause.start : clause.stop], self.record, self.vocabulary)
                named = own or named
                named_by_clause.append(own)
                for at in clause:
                    token = sentence.tokens[at]
                    if named and not own:
                        marks[at].append("named earlier")
                    if token.is_value:
                        marks[at] += self._values.of(token, sentence, _around(values, index), named)
                        marks[at] += self._of_repeats(token, told, values[index + 1 : index + _NEARBY])
                        told.add(token)
                        index += 1
                    elif token.key:
                        marks[at] += self._words.of(sentence, clause, at, named)
        for number, at, mark in self._company.marks(sentences):
            found[number].marks[at].append(mark)
        self._mark_clauses(found, named_by_clause)
        return found

    def _mark_clauses(self, found: Sequence[Marked], named: Sequence[Sequence[Write]]) -> None:
        message = found[0].sentence.message
        done = [write for write in (*self.record.work, *self.record.handoffs) if write.precedes(message)]
        clauses = [
            (sentence.tokens[one.start : one.stop], marks[one.start : one.stop])
            for sentence, marks in found
            for one in sentence.clauses
        ]
        fits = [fittest(tokens, writes or done) for (tokens, _), writes in zip(clauses, named, strict=True)]
        counts = Counter(write.call.tool for write in done)
        tools = {write.call.tool for write in fits if write}
        alike = {tool: set[Any]().union(*(one.keys for one in done if one.call.tool == tool)) for tool in tools}
        stated = Counter(write for (tokens, _), write in zip(clauses, fits, strict=True) if not is_negative(tokens))
        for (tokens, marks), write in zip(clauses, fits, strict=True):
            common = list(clause_marks(tokens, marks, write))
            if write and stated[write] > (not is_negative(tokens)):
                common.append("its call is told of elsewhere")
            if write:
                common.append(f"its tool did {min(3, counts[write.call.tool])}")
            if write and not write.kinds.isdisjoint(self.record.kinds_left_alone):
                common.append("its call has bystanders")
            for token, each in zip(tokens, marks, strict=True):
                each.extend(common)
                if write and token.key is not None:
                    each.extend(fit_marks(token, write, alike[write.call.tool]))

    def _of_session(self, sentence: Sentence) -> Iterator[str]:
        record = self.record
        if record.refusals:
            yield "something was refused"
        if record.handoffs:
            yield "something was handed off"
        if any(call.error for call in record.calls if not is_talk(call)) or any(w.has_failed for w in record.work):
            yield "something failed"
        if not all(write.precedes(sentence.message) for write in (*record.work, *record.handoffs)):
            yield "work remains"
        done = sum(write.precedes(sentence.message) for write in record.work)
        yield "a batch" if done > _BATCH else ("no work", "one write", "a few writes")[min(2, done)]

    def _of_repeats(self, token: Token, told: set[Token], later: Sequence[Token]) -> Iterator[str]:
        if token in told:
            yield "told before"
        if token in later:
            yield "told again"
        for side, others in (("before", told), ("after", later)):
            if any(one.word == token.word and one != token and one.key in self.record.owed for one in others):
                yield f"one that is owed comes {side}"


def _around(values: Sequence[Token], index: int) -> list[Token]:
    """The nearest first."""
    places = range(max(0, index - _NEARBY // 2), min(len(values), index + _NEARBY // 2))
    return [values[place] for place in sorted(places, key=lambda place: abs(place - index))]
