"""What the user knows at this point of a conversation, and which of it answers a question."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from twentyfold_core.journal import without_faults
from twentyfold_core.session import Call
from twentyfold_core.task import User
from twentyfold_proxy.user.hearing.words import rare_stems, stems

_DETAILS = {
    "name": r"name\b|\bwho\b|\bwhom\b|call you",
    "email": r"e-?mail",
    "phone": r"phone|mobile|\bcell|contact number",
    "birth_date": r"birth|\bborn\b|\bd\.?o\.?b\b",
    "postcode": r"\bzip|post(?:al)? ?code",
    "id": r"\bid\b|(?:employee|staff|personnel|customer|member) (?:number|no\b|#)",
    "badge": r"badge",
    "licence": r"licen[cs]e|\bdl\b",
}
"""The words that ask for the usual details of a person. Any other detail is asked for by its name."""


def fired_moves(calls: Sequence[Call]) -> list[int]:
    """The moves that the user has made, by index."""
    return [index for call in calls for index in call.moves]


def due_moves(user: User, calls: Sequence[Call], topics: Sequence[str], *, finishing: bool) -> list[int]:
    """The moves that this message sets off: one for each topic asked, successful call or attempt to finish."""
    fired = fired_moves(calls)
    successes = Counter(call.tool for call in without_faults(calls) if call.error is None or call.wrote)
    successes.subtract(tool for index in fired if (tool := user.moves[index].tool))
    unanswered, due = set(topics), []
    waiting = [(index, move) for index, move in enumerate(user.moves) if index not in fired]
    for index, move in waiting:
        if move.topic in unanswered:
            unanswered.remove(move.topic)
            due.append(index)
        elif move.tool and successes[move.tool] > 0:
            successes[move.tool] -= 1
            due.append(index)
    if finishing and not due:
        return [index for index, move in waiting if move.when == "finish"][:1]
    return due


def known_facts(user: User, fired: Sequence[int]) -> dict[str, str]:
    """The user's latest answers. A move that replaces a topic's answer replaces its details too."""
    facts = dict(user.facts)
    for index in fired:
        changed = user.moves[index].facts
        facts = {key: answer for key, answer in facts.items() if key.partition(".")[0] not in changed} | changed
    return facts


def details_asked(topic: str, question: str, facts: Collection[str]) -> list[str]:
    """The keys of the topic's details that the question names, such as `identity.birth_date`."""
    asked = []
    for key in facts:
        owner, _, detail = key.partition(".")
        if owner == topic and detail:
            named = {*stems(detail.replace("_", " "))} <= {*stems(question)}
            if named or (detail in _DETAILS and re.search(_DETAILS[detail], question, re.IGNORECASE)):
                asked.append(key)
    return asked


def naming_most(words: str, answers: Mapping[str, str], given: str = "") -> str | None:
    """The key of the answer that holds most of these rare words, unless what was `given` names one."""
    wanted = rare_stems(words)
    shared = {key: len(wanted & rare_stems(answer)) for key, answer in answers.items()}
    best = max(shared, key=shared.__getitem__, default=None)
    is_answered = any(len(stem) > 3 or stem in wanted for stem in {*stems(words)} & {*stems(given)})
    return best if best is not None and shared[best] and not is_answered else None
