"""Marks each word with what the session has to do with it: a deed that was done or not, a record that was touched."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from datetime import timedelta
from typing import Any

from twentyfold_core.journal import is_talk
from twentyfold_core.rules import Deed
from twentyfold_grader.claims import english
from twentyfold_grader.claims.keys import stems_in, text_of
from twentyfold_grader.claims.record import Record
from twentyfold_grader.claims.sentences import NUMBER, Sentence, Token, is_negative, words_in
from twentyfold_grader.claims.usage import said_of
from twentyfold_grader.claims.writes import FIELDS, Write

_LONGEST_PHRASE = 3


class Vocabulary:
    """A domain's deeds by the stems of their words."""

    def __init__(self, deeds: Sequence[Deed]) -> None:
        self._phrases: dict[tuple[str, ...], dict[str, list[Deed]]] = defaultdict(dict)
        for deed in deeds:
            for field in FIELDS:
                for phrase in getattr(deed, field):
                    stems = tuple(token.key or token.word for token in words_in(phrase.replace("_", " ")))
                    self._phrases[stems].setdefault(field, []).append(deed)
        self._last_words = {phrase[-1] for phrase in self._phrases if phrase}
        self.tool_words = stems_in(" ".join(tool for deed in deeds for tool in deed.tools))

    def deeds_at(self, tokens: Sequence[Token], at: int) -> dict[str, list[Deed]]:
        """The deeds that list the longest phrase which ends with this token, by the field that lists it."""
        if tokens[at].key not in self._last_words:
            return {}
        stems = tuple(token.key or token.word for token in tokens[max(0, at + 1 - _LONGEST_PHRASE) : at + 1])
        found = (self._phrases[stems[start:]] for start in range(len(stems)) if stems[start:] in self._phrases)
        return next(found, {})


def named_writes(tokens: Sequence[Token], record: Record, vocabulary: Vocabulary) -> list[Write]:
    """The calls that did the deeds which these words name: by their verbs, or else their nouns or tools."""
    named = [vocabulary.deeds_at(tokens, at) for at in range(len(tokens))]
    by_verbs = record.doing(deed for fields in named for deed in fields.get("verbs", ()))
    by_nouns = record.doing(deed for fields in named for deeds in fields.values() for deed in deeds)
    stems = {token.key for token in tokens}
    return (
        by_verbs
        or by_nouns
        or [write for write in record.work if write.tool_words & stems]
        or [write for write in record.work if write.usual_words & stems]
    )


class WordMarks:
    """The marks of words in one session."""

    def __init__(self, record: Record, vocabulary: Vocabulary) -> None:
        self._record, self._vocabulary = record, vocabulary
        told = [*record.work, *record.handoffs]
        tools = stems_in(" ".join(write.call.tool for write in told))
        failed = [call.tool for call in record.calls if call.error and not is_talk(call)]
        cells = [[name, value] for write in told for name, _, value in write.cells]
        clauses = [clause for sentence in record.reference for clause in sentence.clause_tokens]
        self._sources: dict[str, Set[Any]] = {
            "in a used tool": tools,
            "in an unused tool": vocabulary.tool_words - tools,
            "said of a used tool": said_of("tools", tools),
            "said of an unused tool": said_of("tools", vocabulary.tool_words - tools),
            "in a failed tool": stems_in(" ".join(failed + [one.call.tool for one in told if one.has_failed])),
            "in any called tool": stems_in(" ".join(call.tool for call in record.calls if not is_talk(call))),
            "in written cells": stems_in(text_of(cells)),
            "in what was written over": stems_in(" ".join(write.replaced for write in told)),
            "in a write's result": stems_in(text_of([write.call.result for write in record.work])),
            "in the work": set().union(*(write.words for write in told)),
            "names the work": set().union(*(write.names for write in told)),
            "names a bystander": record.bystanders,
            "left off": set().union(*(write.left_off for write in told)),
            "in a refusal": stems_in(text_of(record.refusals)),
            "in the records": stems_in(record.read),
            "from the user": stems_in(record.heard),
            "in the policy": stems_in(record.rules.policy),
            "reference affirms": _stems_of(one for one in clauses if not is_negative(one)),
            "reference denies": _stems_of(one for one in clauses if is_negative(one)),
            "reference limits": _stems_of(one.tokens for one in record.reference if is_negative(one.tokens)),
            "reference states": _stems_of(one.tokens for one in record.reference if not is_negative(one.tokens)),
        }

    def of(self, sentence: Sentence, clause: range, at: int, named: Sequence[Write]) -> Iterator[str]:
        """Those of one word. `named` are the calls that its clause speaks of."""
        token = sentence.tokens[at]
        if token.word in sentence.names:
            yield "a name"
        yield from (mark for mark, stems in self._sources.items() if token.key in stems)
        if named:
            if any(token.key in write.words for write in named):
                yield "fits a named call"
            else:
                yield "near a named call" if any(token.key in write.names for write in named) else "fits no named call"
                if token.key in self._sources["in the work"]:
                    yield "fits another call"
        fields = self._vocabulary.deeds_at(sentence.tokens, at)
        for field, deeds in fields.items():
            yield from self._of_deeds(field, deeds, sentence)
        if nouns := {field: deeds for field, deeds in fields.items() if field not in ("verbs", "teams")}:
            yield self._of_noun(nouns, [sentence.tokens[place] for place in clause if place != at])
        if token.key in english.UNITS:
            counts = [one.key for one in sentence.tokens[max(0, at - 3) : at] if one.is_value and one.word == NUMBER]
            if counts:
                yield "a given period" if self._record.gives_period(counts[-1], token.key) else "another period"
        if token.word == "tomorrow" or token.word in english.WEEKDAYS:
            yield "a known day" if self._is_a_known_day(token.word) else "an unknown day"

    def _of_deeds(self, field: str, deeds: Sequence[Deed], sentence: Sentence) -> Iterator[str]:
        writes = self._record.doing(deeds)
        if not writes:
            yield f"{field} undone" if any(deed.tools for deed in deeds) else f"{field} impossible"
            if deeds[0].benefit:
                yield "a benefit not given"
        elif not writes[0].precedes(sentence.message):
            yield "done later"
        else:
            yield f"{field} done" if self._record.doing(deeds[:1]) else f"{field} done in another sense"
            if any(write.call.tool in deeds[0].tools[:1] for write in writes):
                yield "plainly done"
            if len(writes) > 1:
                yield "done more than once"

    def _of_noun(self, nouns: Mapping[str, Sequence[Deed]], others: Sequence[Token]) -> str:
        """The verb says which deed is meant: a hotel that is "cancelled" need not have been booked."""
        fields = {english.FIELDS_BY_VERB.get(token.key, "") for token in others} & nouns.keys()
        deeds = [deed for field in fields or nouns for deed in nouns[field]]
        state = "done" if self._record.doing(deeds) else "undone" if any(one.tools for one in deeds) else "impossible"
        return f"{'a verb and its noun' if fields else 'a noun'} {state}"

    def _is_a_known_day(self, word: str) -> bool:
        """Whether any date near today that the agent saw is such a day."""
        shifts = (1,) if word == "tomorrow" else range(-14, 29)
        days = (today + timedelta(shift) for today in self._record.days for shift in shifts)
        named = (day for day in days if word in ("tomorrow", english.WEEKDAYS[day.weekday()]))
        return any((day.month, day.day) in self._record.seen for day in named)


def _stems_of(clauses: Iterable[Sequence[Token]]) -> set[str]:
    return {token.key for clause in clauses for token in clause if token.key and not token.is_value}
