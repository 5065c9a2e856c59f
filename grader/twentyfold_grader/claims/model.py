"""The learned part: what a sentence says of one of its words or values.

A score is a sum of whole-number weights, so it is the same on every machine. scripts/claims/build.py fits them.
"""

import json
from collections.abc import Sequence
from functools import cache
from itertools import repeat
from pathlib import Path
from typing import Literal

from twentyfold_grader.claims import english
from twentyfold_grader.claims.sentences import Place, Token

Reading = Literal["done", "denied", "corrected", "promised", "refused"]
"""Of a token: that this session did or wrote it, that it was not done, that it replaces a value that was just given, or
that the user is to get it. Of a clause: that it may tell the user what they do not get."""

WEIGHTS = Path(__file__).with_name("weights.json")
SCALE = 100
"""A score is the logarithm of the odds, times this."""
SURE, LIKELY = 200, 100

_FILLING = frozenset(("A", "THE", "ALSO", "BEFORE", "word", "word-ing", "THING", "NUMBER", "MONEY", "ALL"))
_STANCES = frozenset(("NOT", "NO", "FAILED", "IF", "WOULD", "MAYBE", "SAID", "BEFORE", "SLIP", "WILL", "CAN", "OR"))
_REACH = 24


@cache
def weights() -> dict[Reading, dict[str, int]]:
    """The weight of each feature, for each reading."""
    loaded: dict[Reading, dict[str, int]] = json.loads(WEIGHTS.read_bytes())
    return loaded


def score(reading: Reading, place: Place, role: str = "") -> int:
    """How surely the sentence says so of the token. `role` tells how a noun stands to its verb."""
    found = clause_features(place) if reading == "refused" else features(place, role)
    return sum(map(weights()[reading].get, found, repeat(0)))


def claimed(place: Place, role: str = "") -> int:
    """How surely it is told as done. A clause that reads as a refusal is never a sure claim."""
    sureness = score("done", place, role)
    return LIKELY if sureness > LIKELY and score("refused", place) >= SURE else sureness


def clause_features(place: Place) -> set[str]:
    """The words of the token's clause and of the mark before it, alone and in pairs."""
    sentence, span = place.sentence, place.span
    tokens = sentence.tokens[max(0, span.start - 1) : span.stop]
    words = ["^", *(english.stem(_masked(token)) for token in tokens), "$"]
    kinds = ["^", *map(_kind, tokens), "$"]
    found = {f"asks {sentence.is_question}", *words, *kinds, *(f"lead {_masked(one)}" for one in sentence.lead)}
    for firsts, seconds in ((words, words), (kinds, kinds), (words, kinds), (kinds, words)):
        found.update(map(" ".join, zip(firsts, seconds[1:], strict=False)))
    return found


def _kind(token: Token) -> str:
    return "LIMIT" if token.tag.startswith("word") and english.is_a_limit(token.word) else token.tag


def features(place: Place, role: str = "") -> set[str]:
    """What is around the token. A domain's words and all values are masked, so the weights serve any domain."""
    sentence, at, span = place.sentence, place.at, place.span
    own = role or place.token.tag
    left, right = sentence.tokens[max(0, at - _REACH) : at][::-1], sentence.tokens[at + 1 : at + _REACH]
    found = {"", own, f"opens {sentence.tags[0]}", f"asks {sentence.is_question}"}
    for side, tokens, inside in (("<", left, at - span.start), (">", right, span.stop - at - 1)):
        # The frame is the grammar alone: "I've also issued you a travel" is I HAVE DO-ed YOU.
        frame = [*(token.tag for token in tokens if token.tag not in _FILLING), "."]
        words = [*map(_masked, tokens[:3]), "."]
        for length in range(1, 5 if side == "<" else 3):
            found |= {f"{own} {side} {' '.join(frame[:length])}", f"{side} {' '.join(frame[:length])}"}
            found.add(f"{own} {side}{side} {' '.join(words[:length])}")
        found |= {f"clause {side} {name}" for token in tokens[:inside] for name in (token.tag, _masked(token))}
        found |= {f"beyond {side} {name}" for name in _stances(tokens[inside:])}
    link = next((token.word for token in left[: at - span.start] if token.tag in ("FOR", "TO")), "")
    stances = sorted(_STANCES.intersection(sentence.tags[span.start : span.stop]))
    found |= {f"{own} after {link}", f"{own} in {' '.join(stances)}"}
    found |= {f"verbs {first} {second}" for first, second in _pairs(left)}
    return found | {f"lead {name}" for name in _stances(sentence.lead)}


def _masked(token: Token) -> str:
    return token.tag if token.tag.startswith(("DO", "THING")) else token.word


def _stances(tokens: Sequence[Token]) -> list[str]:
    return [name for token in tokens if token.tag in _STANCES for name in (token.tag, token.word)]


def _pairs(left: Sequence[Token]) -> list[tuple[str, str]]:
    """Who is the nearest subject on the left, with the word after it: its verb may be several clauses back."""
    tags = [token.tag for token in left if token.tag != "ALSO"]
    subjects = (at for at in range(1, len(tags)) if tags[at] in ("I", "YOU", "THEY", "IT"))
    return [(tags[at], tags[at - 1]) for at in subjects if tags[at + 1 : at + 2] != ["DO-ed"]][:1]
