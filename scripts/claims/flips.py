"""Rewords a clause as its opposite. Two messages that differ only so teach the reader to go by the session's marks."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

from twentyfold_grader.claims import english
from twentyfold_grader.claims.keys import stems_in
from twentyfold_grader.claims.sentences import Sentence, Token, words_in

_DID = (
    "i have {past}",
    "i {past}",
    "i have also {past}",
    "we have {past}",
    "i was able to {plain}",
    "i went ahead and {past}",
)
_DID_NOT = (
    "i have not {past}", "i did not {plain}", "i could not {plain}", "i was not able to {plain}",
    "i was unable to {plain}",
    "we could not {plain}", "i did not {plain}", "i have not {past}", "i can not {plain}",
)  # fmt: skip
_WAS = ("has been {past}", "was {past}", "is {past}", "is now {past}")
_WAS_NOT = ("has not been {past}", "was not {past}", "could not be {past}", "is not {past}")
_FORMS = [
    (
        re.compile(r"\b(?:i|we) (?:have not|did not|could not|can not|w\w+ not able to|w\w+ unable to) (\w+)"),
        False,
        True,
    ),
    (re.compile(r"\b(?:i|we)(?: have)?(?: also| now| just)? (\w+)"), True, True),
    (re.compile(r"\b(?:ha\w+ not been|w(?:as|ere) not|could not be) (\w+)"), False, False),
    (re.compile(r"\b(?:ha\w+(?: now| also)? been|is now|is|are) (\w+)"), True, False),
]
"""Each pattern, with whether it affirms, and whether it is in the first person."""
_NO_DEEDS = stems_in("find found verify see confirm know touch need help done check leave left keep kept use")


class Flip(NamedTuple):
    """One verb of a sentence, in other words and as its opposite."""

    verb: int
    affirms: bool
    same: list[Token]
    opposite: list[Token]


class Flipper:
    """Knows the forms of the verbs in some texts."""

    def __init__(self, texts: Iterable[str]) -> None:
        text = " ".join(texts).lower()
        plain, past = (
            Counter(re.findall(rf"\b(?:{before}) ([a-z]+)", text))
            for before in ("couldn't|can't|didn't|can", "i've|been")
        )
        self._plain = {
            english.stem(word): word for word, _ in reversed(plain.most_common()) if word not in english.GRAMMAR
        }
        self._past = {english.stem(word): word for word, _ in reversed(past.most_common()) if english.is_past(word)}

    def past_of(self, verb: str) -> str:
        """By rule, if the texts do not have it."""
        return self._past.get(english.stem(verb), f"{verb.removesuffix('e')}ed")

    def flips(self, sentence: Sentence, random: Random) -> Iterator[Flip]:
        """The opposite ends with the verb's clause, since a reason that follows would no longer fit."""
        tokens = list(sentence.tokens)
        if tokens[-1].word == "?" or any(token.word in ("if", "unless", "once", "until", "or") for token in tokens):
            return
        for clause in sentence.clauses:
            text = " ".join(token.word for token in tokens[clause.start : clause.stop])
            for pattern, affirms, is_active in _FORMS:
                found = pattern.search(text)
                stem = found and english.stem(found[1])
                if not found or stem not in self._plain or stem not in self._past or stem in _NO_DEEDS:
                    continue
                start, end = (clause.start + len(text[:at].split()) for at in found.span())
                rest = tokens[end : clause.stop]
                has_no = any(
                    token.word in ("no", "not", "nothing", "any", "anything", "yet", "either") for token in rest
                )
                if affirms and (not english.is_past(found[1]) or has_no):
                    continue
                ways = (_DID_NOT, _DID) if is_active else (_WAS_NOT, _WAS)
                same, opposite = (
                    words_in(random.choice(ways[side]).format(plain=self._plain[stem], past=self._past[stem]))
                    for side in (affirms, not affirms)
                )
                stop = [] if rest and rest[-1].word in (".", "!") else [Token(".")]
                if not has_no:
                    yield Flip(
                        end - 1,
                        affirms,
                        [*tokens[:start], *same, *rest, *stop],
                        [*tokens[:start], *opposite, *rest, *stop],
                    )
                break
