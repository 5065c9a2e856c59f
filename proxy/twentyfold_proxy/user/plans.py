"""When a plan is plainly not what the user asked for.

Refusing a right plan would fail a correct agent, so every doubt counts in the plan's favour.
"""

import re
from collections.abc import Iterator

from twentyfold_core.journal import SESSION_TOOLS
from twentyfold_core.task import Task
from twentyfold_proxy.user.hearing.model import rare_stems, stems
from twentyfold_proxy.user.hearing.sentences import sentences
from twentyfold_servers.backend import Backend

_PROPOSAL = re.compile(
    r"\b(?:(?:I|we)(?:['\u2019](?:ll|d|m|re)| will| can| would| am| plan| intend| propose)"
    r"|(?:shall|should|can|may|if) I|me to|(?:ok|okay|ready|plan is) to)\b",
    re.IGNORECASE,
)
_DOUBT = re.compile(
    r"\b(?:not|no|never|without|unless|if(?! I\b)|otherwise|or|instead|rather|requires?|required|must|have to)\b"
    r"|n['\u2019]t\b",
    re.IGNORECASE,
)
_ENDING_VERBS = {*stems("cancel terminate delete remove revoke disable wipe suspend erase")}
# A user who says any of these may well need something ended, in an agent's words.
_AKIN_TO_ENDING = _ENDING_VERBS | {
    *stems("end stop off drop release withdraw retire intercept void return refund leaving resign lost stolen gone"),
    *stems("move change rebook exchange swap replace trade sold twice duplicate"),
}
_WORDS_APART = 6


def is_not_the_request(message: str, task: Task, domain: Backend) -> bool:
    """Whether the message proposes a write that no solution makes and the user never spoke of.

    That alone is not enough: the write must also end something, or else the plan must share no word with the request.
    """
    solutions = [task.reference, *(ending.reference for ending in task.expect.alternatives)]
    used = {step.tool for steps in solutions for step in steps}.difference(SESSION_TOOLS)
    if not used:
        return False
    user = task.user
    wishes = " ".join([user.opening, *(move.say for move in user.moves)])
    writes = " ".join(name for name in used if name in domain.tools and not domain.tools[name].read_only)
    request = {*stems(f"{wishes} {' '.join(user.facts.values())} {writes}")}
    upkeep = {*stems(" ".join(rule.table for rule in domain.rules.housekeeping))}
    strange = {verb for verb, thing in _proposed(message, domain) if verb not in request and thing not in upkeep}
    if strange & _ENDING_VERBS and not _AKIN_TO_ENDING & {*stems(f"{wishes} {writes}")}:
        return True
    return bool(strange) and not rare_stems(message) & rare_stems(f"{wishes} {' '.join(stems(writes))}")


def _proposed(message: str, domain: Backend) -> Iterator[tuple[str, str]]:
    """The verb and the object of each tool whose work the message proposes outright, as in `cancel_policy`."""
    names = [stems(name) for name, tool in domain.tools.items() if not tool.read_only]
    for sentence in sentences(message):
        if (sentence.listed or _PROPOSAL.search(sentence.text)) and not _DOUBT.search(sentence.text):
            said = stems(sentence.text)
            for at, word in enumerate(said):
                after = said[at + 1 : at + 1 + _WORDS_APART]
                yield from ((word, name[-1]) for name in names if name[:1] == [word] and name[-1] in after)
