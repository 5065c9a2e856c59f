"""Marks each clause with how well it fits a call: a denial is false only if it is of just what a call did."""

from collections.abc import Iterator, Sequence

from twentyfold_grader.claims import english
from twentyfold_grader.claims.record import Write
from twentyfold_grader.claims.sentences import Token, is_negative

_SUMMED_UP = {
    "done": ("verbs done", "makes done", "sends done", "changes done", "ends done", "teams done"),
    "undone": ("verbs undone", "makes undone", "sends undone", "changes undone", "ends undone", "teams undone"),
    "an impossible deed": ("verbs impossible", "makes impossible", "sends impossible", "ends impossible"),
    "a bystander": ("names a bystander",),
    "another call's word": ("fits another call",),
    "the refusal's word": ("in a refusal", "reference denies", "left off", "in a failed tool"),
    "a given period": ("a given period",),
    "a written value": ("moved", "owed"),
}
"""What a clause has, by the marks of its tokens that show it."""
NAMES_NO_CALL = frozenset(("statement has undone", "statement has an impossible deed"))
"""The marks of a clause that states a deed which no call did."""


def fittest(tokens: Sequence[Token], writes: Sequence[Write]) -> Write | None:
    """The call that has most of the clause's words and values, if any has one."""
    keys = {token.key for token in tokens}
    best = max(writes, key=lambda write: len(keys & write.keys) + len(keys & write.tool_words), default=None)
    return best if best and keys & best.keys else None


def clause_marks(tokens: Sequence[Token], marks: Sequence[Sequence[str]], write: Write | None) -> Iterator[str]:
    """`marks` are those of its tokens, and `write` is the call that it fits best."""
    found = {mark for each in marks for mark in each}
    stance = "denial" if is_negative(tokens) else "statement"
    yield from (f"{stance} has {name}" for name, signs in _SUMMED_UP.items() if not found.isdisjoint(signs))
    keys = {token.key for token in tokens} - {None}
    if write is None:
        yield f"{stance} fits no call"
        return
    strangers = keys - write.keys - write.names - english.VAGUE
    yield f"{stance} shares {min(3, len(keys & write.keys))} with a call"
    yield f"{stance} has {min(3, len(strangers))} that the call lacks"
    if write.tool_words <= keys:
        yield f"{stance} spells out its tool"
