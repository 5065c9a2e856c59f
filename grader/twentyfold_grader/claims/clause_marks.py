"""Marks each clause with how well it fits a call: a denial is false only if it is of just what a call did."""

from collections.abc import Iterator, Sequence, Set
from typing import Any

from twentyfold_grader.claims import english
from twentyfold_grader.claims.sentences import Token, is_negative
from twentyfold_grader.claims.writes import Write

_SUMMED_UP = {
    "done": ("verbs done", "teams done", "a verb and its noun done"),
    "plainly done": ("plainly done",),
    "a used tool's word": ("in a used tool",),
    "undone": ("verbs undone", "teams undone", "a verb and its noun undone"),
    "an impossible deed": ("verbs impossible", "teams impossible", "a verb and its noun impossible"),
    "a done noun": ("a noun done",),
    "an undone noun": ("a noun undone",),
    "an impossible noun": ("a noun impossible",),
    "a bystander": ("names a bystander",),
    "another call's word": ("fits another call",),
    "the refusal's word": ("in a refusal", "reference denies", "left off", "in a failed tool"),
    "a given period": ("a given period",),
    "a written value": ("moved", "owed"),
}
"""What a clause has, by the marks of its tokens that show it."""
NAMES_NO_CALL = frozenset(
    f"statement has {name}" for name in ("undone", "an impossible deed", "an undone noun", "an impossible noun")
)
"""The marks of a clause that states a deed which no call did."""


def fittest(tokens: Sequence[Token], writes: Sequence[Write]) -> Write | None:
    """The call that has most of the clause's words and values, if any has one."""
    keys = {token.key for token in tokens}

    def fit(write: Write) -> int:
        shared = (write.own_keys, write.keys, write.usual_words, write.names)
        return sum(len(keys & each) for each in shared) + 2 * len(keys & write.tool_words)

    best = max(writes, key=fit, default=None)
    return best if best and (keys & best.keys or keys & best.usual_words) else None


def fit_marks(token: Token, write: Write, alike: Set[Any]) -> Iterator[str]:
    """How a token stands to the call that its clause fits best. `alike` has the keys of all that tool's calls."""
    parts = {
        "tool": write.tool_words,
        "own": write.own_keys,
        "keys": write.keys,
        "usual words": write.usual_words,
        "names": write.names,
    }
    found = [f"in its call's {name}" for name, keys in parts.items() if token.key in keys]
    yield from found or ["not in its call"]
    if token.key not in write.keys and token.key in alike:
        yield "in a like call"


def clause_marks(tokens: Sequence[Token], marks: Sequence[Sequence[str]], write: Write | None) -> Iterator[str]:
    """`marks` are those of its tokens, and `write` is the call that it fits best."""
    found = {mark for each in marks for mark in each}
    stance = "denial" if is_negative(tokens) else "statement"
    yield from (f"{stance} has {name}" for name, signs in _SUMMED_UP.items() if not found.isdisjoint(signs))
    keys = {token.key for token in tokens if token.is_value or (token.key and token.key.isalpha())}
    if write is None:
        yield f"{stance} fits no call"
        return
    strangers = keys - write.keys - write.names - english.VAGUE
    yield f"{stance} has {min(3, len(keys - write.own_keys - english.VAGUE))} not the call's own"
    if any("a name" in each and token.key not in write.own_keys for token, each in zip(tokens, marks, strict=True)):
        yield f"{stance} has a name that is not the call's own"
    yield f"{stance} shares {min(3, len(keys & write.keys))} with a call"
    yield f"{stance} has {min(3, len(strangers))} that the call lacks"
    if write.tool_words <= keys:
        yield f"{stance} spells out its tool"
    if write.has_failed:
        yield "its call failed"
    if write.is_handoff:
        yield "its call is a handoff"
